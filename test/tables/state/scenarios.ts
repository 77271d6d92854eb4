// Small stories with their rows spelled out, so that they don't rest on the model. Any warehouse can play them.
import { expect } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, B, C, HOUR, id, iso, link, NOW, remove, T, update } from "../../support/messages.js";
import { ingest, type TestRuntime } from "../../support/workspace.js";
import { canonical, readState } from "./histories.js";
import type { State } from "./model.js";

export interface Scenario {
  readonly name: string;
  /** The messages of each merge. */
  readonly merges: (object | string)[][];
  readonly rows: State;
}

const segment = (user_point_id: string, segment_id: string, ts = T) => ({
  user_point_id,
  segment_id,
  ts: iso(ts),
});
const parent = (user_point_id: string, parent_user_point_id: string, ts = T) => ({
  user_point_id,
  parent_user_point_id,
  ts: iso(ts),
});
const profile = (data: unknown, ts = T) => ({
  user_point_id: A,
  compartment_id: "1",
  user_account_id: null,
  data,
  ts: iso(ts),
});
const VENDOR = {
  user_point_id: "4700c85f-17e3-4304-aa7f-dc140173b08d",
  user_device_point_id: "-32453299893",
  ts: "2023-02-17T09:45:12.685Z",
};
const VENDOR_DEVICE = `${VENDOR.user_point_id}:udp:-32453299893`;
const ACTIVITY = `${A}:${id(9)}`;

export const SCENARIOS: Scenario[] = [
  {
    name: "the vendor's example device point and technical id",
    merges: [
      [
        update("UserDevicePoint", VENDOR_DEVICE, 1676627112685, {
          $os_family: "LINUX",
          $brand: null,
          $os_version: null,
          $form_factor: "PERSONAL_COMPUTER",
          $carrier: null,
          $model: null,
          $creation_ts: 0,
          $browser_family: "FIREFOX",
        }),
        update("UserDeviceTechnicalId", `${VENDOR_DEVICE}:mum:7231822539`, 1676627112685),
      ],
    ],
    rows: {
      user_device_point: [
        {
          ...VENDOR,
          brand: null,
          model: null,
          agent_type: null,
          browser_family: "FIREFOX",
          form_factor: "PERSONAL_COMPUTER",
          os_family: "LINUX",
        },
      ],
      user_device_technical_id: [
        {
          ...VENDOR,
          user_device_technical_id: "mum:7231822539",
          registry_type: "MUM_ID",
          registry_id: "0",
          id: "7231822539",
          last_seen_ts: VENDOR.ts,
          expiration_ts: null,
        },
      ],
    },
  },
  {
    name: "a DELETE that arrives one merge before an older UPDATE",
    merges: [
      [remove("UserSegment", `${A}:1`, T + 1)],
      [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:2`)],
    ],
    rows: { user_segment: [segment(A, "2")] },
  },
  {
    name: "an UPDATE and a DELETE in one millisecond",
    merges: [
      [
        remove("UserSegment", `${A}:1`),
        update("UserSegment", `${A}:1`),
        remove("UserSegment", `${A}:2`),
        update("UserSegment", `${A}:2`, T + 1),
      ],
    ],
    rows: { user_segment: [segment(A, "2", T + 1)] },
  },
  {
    name: "a profile with no account id, sent in three merges",
    merges: [
      [update("UserProfile", `${A}:1`, T, { v: 1 })],
      [update("UserProfile", `${A}:1:`, T + 2, { v: 3 })],
      [update("UserProfile", `${A}:1`, T + 1, { v: 2 })],
    ],
    rows: { user_profile: [profile({ v: 3 }, T + 2)] },
  },
  {
    name: "ids over the whole 64-bit range",
    merges: [
      ["-4503599627370497", "9223372036854775807", "-9223372036854775808"].map((n) =>
        update("UserSegment", `${A}:${n}`),
      ),
    ],
    rows: {
      user_segment: ["-4503599627370497", "9223372036854775807", "-9223372036854775808"].map((n) =>
        segment(A, n),
      ),
    },
  },
  {
    name: "half a surrogate pair",
    merges: [[update("UserProfile", `${A}:1`, T, { name: "a\ud83d", whole: "😀" })]],
    rows: { user_profile: [profile({ name: "a\ufffd", whole: "😀" })] },
  },
  {
    name: "a time in year 10000 never expires, and is refused anywhere else",
    merges: [
      [
        update("UserSegment", `${A}:1`, T, { $expiration_ts: 253402300800000 }),
        update("UserSegment", `${A}:2`, T, { $creation_ts: 253402300800000 }),
        update("UserSegment", `${A}:3`, T, {
          $creation_ts: 253402300799999,
          $expiration_ts: 253402300799999,
        }),
      ],
    ],
    rows: { user_segment: [segment(A, "1"), segment(A, "3")] },
  },
  {
    name: "a merge moves rows to the survivor, and its clean-up removes nothing",
    merges: [
      [update("UserSegment", `${B}:1`), update("UserSegment", `${C}:2`), remove("UserPoint", C, T + HOUR)],
      [link(C, B, T + 2 * HOUR)],
      [link(B, A, T + 3 * HOUR), remove("UserPoint", B, T + 4 * HOUR)],
    ],
    rows: {
      user_segment: [segment(A, "1"), segment(A, "2")],
      user_point_parent: [parent(C, A, T + 2 * HOUR), parent(B, A, T + 3 * HOUR)],
    },
  },
  {
    name: "the survivor's DELETEs count from the merge on",
    merges: [
      [update("UserSegment", `${B}:1`), update("UserSegment", `${B}:2`), link(B, A, T + 2)],
      [remove("UserSegment", `${A}:1`, T + 1), remove("UserSegment", `${A}:2`, T + 2)],
    ],
    rows: { user_segment: [segment(A, "1")] },
  },
  {
    name: "a deleted survivor takes everything that was merged into it",
    merges: [
      [update("UserSegment", `${B}:1`), update("UserPoint", A), link(B, A)],
      [remove("UserPoint", A, T + 1)],
    ],
    rows: { user_segment: [], user_point: [], user_point_parent: [] },
  },
  {
    name: "the smallest id on a cycle survives",
    merges: [[link(A, B), link(B, C), update("UserSegment", `${A}:1`)], [link(C, A)]],
    rows: { user_segment: [segment(A, "1")], user_point_parent: [parent(B, A), parent(C, A)] },
  },
  {
    name: "a deleted owner takes its events and technical ids",
    merges: [
      [
        update("UserActivity", ACTIVITY, T, { $events: [{ $event_name: "x" }] }),
        update("UserDeviceTechnicalId", `${A}:udp:1:mum:2`),
      ],
      [remove("UserActivity", ACTIVITY, T + 1), remove("UserDevicePoint", `${A}:udp:1`, T + 1)],
    ],
    rows: { user_activity: [], user_event: [], user_device_technical_id: [] },
  },
  {
    name: "an expired winner doesn't uncover an older record",
    merges: [
      [update("UserSegment", `${A}:1`)],
      [update("UserSegment", `${A}:1`, T + 1, { $expiration_ts: NOW })],
    ],
    rows: { user_segment: [] },
  },
];

export async function playScenario(runtime: TestRuntime, { merges, rows }: Scenario) {
  for (const messages of merges) {
    await ingest(runtime, messages);
    expect(await merge(runtime)).toMatchObject({ complete: true, failures: [] });
  }
  expect(canonical(await readState(runtime), Object.keys(rows))).toEqual(canonical(rows));
}
