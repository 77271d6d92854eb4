import { expect, test } from "vitest";
import { Deletions } from "../../../shared/admin/person/deletions.js";
import { Links } from "../../../shared/admin/person/links.js";
import type { LogRecord } from "../../../shared/model/documents/fields.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";

// Quadratic work on so many takes minutes, far beyond a test's time.
const MANY = 100_000;
const all = Array.from({ length: MANY }, (_, n) => n);

function segment(op: string, id: number, ts: number) {
  return { op, user_point_id: `${id}`, segment_id: "1", ts: BigInt(ts) };
}

const held = (record: LogRecord) => ({ record, merged: true });

test("each entry into a segment ends with the next exit", () => {
  const deletions = new Deletions(new Links([]));
  for (const n of all.toReversed()) deletions.add(userSegment, held(segment("DELETE", 0, 2 * n + 1)));
  const endOf = (n: number) => deletions.deathOf(userSegment, segment("UPDATE", 0, 2 * n))?.by.record.ts;
  expect(all.filter((n) => endOf(n) !== BigInt(2 * n + 1))).toEqual([]);
});

test("a DELETE reaches down a chain of merges as far as the first that is later", () => {
  const late = 12_345;
  const link = (n: number) => ({
    ...segment("UPDATE", n, n === late ? 9 : 1),
    parent_user_point_id: `${n + 1}`,
  });
  const deletions = new Deletions(new Links(all.map(link)));
  deletions.add(userSegment, held(segment("DELETE", 90_000, 5)));
  const dead = all.filter((n) => deletions.deathOf(userSegment, segment("UPDATE", n, 0)));
  expect([dead[0], dead.at(-1), dead.length]).toEqual([late + 1, 90_000, 90_000 - late]);
});
