import "./seeded-node.js";

import { expect, test } from "vitest";
import { simulate } from "./simulate.js";

test("a seed plays the same history each time, with faults in it and work that got done", async () => {
  const [first, second] = [await simulate(10), await simulate(10)];
  expect(second.scheduler.trace).toEqual(first.scheduler.trace);
  // A compacted file is named after its bytes.
  expect(first.scheduler.trace).toContainEqual(expect.stringMatching(/^compact \d+: create .*\.avro/));
  expect(new Set(first.scheduler.faults).size).toBeGreaterThan(2);
  // Any change to the code's calls plays a seed differently, so one history can't be relied on to have them all.
  const successes = [...first.successes, ...(await simulate(1)).successes, ...(await simulate(3)).successes];
  expect(successes).toEqual(expect.arrayContaining(["push", "drain", "refresh", "merge", "events", "erase"]));
});
