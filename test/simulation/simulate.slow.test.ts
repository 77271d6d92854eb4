import "./seeded-node.js";

import { expect, test } from "vitest";
import { simulate } from "./simulate.js";

test("a seed plays the same history each time, with faults and a compaction in it", async () => {
  const [first, second] = [await simulate(10), await simulate(10)];
  expect(second.scheduler.trace).toEqual(first.scheduler.trace);
  // A compacted file is named after its bytes.
  expect(first.scheduler.trace).toContainEqual(expect.stringMatching(/^compact \d+: create .*\.avro/));
  expect(new Set(first.scheduler.faults).size).toBeGreaterThan(2);
});
