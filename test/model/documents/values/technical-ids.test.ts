import { expect, test } from "vitest";
import {
  formatTechnicalId,
  parseTechnicalId,
  technicalIdPrefixes,
} from "../../../../shared/model/documents/values/technical-ids.js";
import { merge } from "../../../../shared/tables/merge/merge.js";
import { A, asMessage, B, decoder, T, update } from "../../../support/messages.js";
import { ingest, query, testRuntime } from "../../../support/workspace.js";

const IDS = ["mum:-700", "tech:goo:CAESE_1", "web:1001:a.b-c", "tv:4:x", "net:0:y", "mob:z"];
const mum = (has_registry_id: boolean) => ({ registry_type: "MUM_ID" as const, has_registry_id });

test.each([
  ["no prefix is configured", {}, []],
  ["partners' prefixes are", { tech: mum(false), web: mum(true) }, []],
  [
    "others share their types",
    {
      tech: mum(false),
      web: mum(false),
      ctv: { registry_type: "TV_ADVERTISING_ID", has_registry_id: false },
      idfa: { registry_type: "MOBILE_ADVERTISING_ID", has_registry_id: false },
    },
    ["ctv:abc"],
  ],
])("ids come out of state as they went in when %s", async (_, technical_id_prefixes, more) => {
  const runtime = await testRuntime({
    replication: { documents: ["UserDeviceTechnicalId"], technical_id_prefixes },
  });
  const ids = [...IDS, ...more].sort();
  await ingest(
    runtime,
    [...ids, "vec:-700"].map((id) => update("UserDeviceTechnicalId", `${A}:udp:1:${id}`)),
  );
  await merge(runtime);
  const rows = await query(runtime, "SELECT user_device_technical_id AS id FROM user_device_technical_id");
  expect(rows.map(({ id }) => id).sort()).toEqual(ids);
  expect(
    ids.map((id) => formatTechnicalId(parseTechnicalId(id, runtime.prefixes), runtime.prefixes)),
  ).toEqual(ids);
});

test("a configured prefix gives the keys that stored rows have", () => {
  const prefixes = technicalIdPrefixes({ tech: mum(false), web: mum(true) });
  expect(["tech:goo:x", "web:1001:y"].map((id) => parseTechnicalId(id, prefixes))).toEqual([
    { registryType: "MUM_ID", registryId: 0n, value: "goo:x" },
    { registryType: "MUM_ID", registryId: 1001n, value: "y" },
  ]);
});

test.each([
  [
    { $user_identifiers: [], $user_agent_id: "vec:700" },
    { registry_type: "MUM_ID", value: "700" },
  ],
  [
    { $user_identifiers: [{ $type: "OTHER" }], $user_account_id: "a" },
    { type: "USER_ACCOUNT_ID", value: "a" },
  ],
  [{ $email_hash: "ab12cd" }, { type: "EMAIL_HASH", value: "ab12cd" }],
  [{ $user_agent_id: "web:1001:a.b-c" }, { registry_type: "MUM_ID", value: "web:1001:a.b-c" }],
])("the activity %j has its identifier", (value, identifier) => {
  const [{ record }] = decoder()(asMessage(update("UserActivity", `${A}:${B}`, T, value)));
  expect(record.user_identifiers).toMatchObject([identifier]);
});
