import { expect, test } from "vitest";
import * as z from "zod";
import { ControlObject, DamagedRecord } from "../../shared/lake/control.js";
import { Layout } from "../../shared/lake/layout.js";
import { readMergeRuns, recordMergeRun } from "../../shared/lake/merge-runs.js";
import { MemoryStorage } from "../../shared/lake/storage/memory.js";

function setUp() {
  const lake = { storage: new MemoryStorage(), layout: new Layout("") };
  return { lake, counter: new ControlObject(lake, "counter.json", z.object({ count: z.number() })) };
}

test("of many changes at once, none is lost", async () => {
  const { lake } = setUp();
  const run = {
    started_at: "",
    outcome: "complete",
    files_read: 0,
    rows_changed: 0,
    bytes_billed: 0,
  } as const;
  await Promise.all(Array.from({ length: 20 }, (_, seconds) => recordMergeRun(lake, { ...run, seconds })));
  expect(new Set((await readMergeRuns(lake)).map(({ seconds }) => seconds)).size).toBe(20);
});

test("a change that changes nothing, or throws, writes nothing", async () => {
  const { lake, counter } = setUp();
  await counter.create({ count: 1 });
  const before = await lake.storage.read("control/counter.json");
  expect(await counter.update((current) => current)).toEqual({ count: 1 });
  await counter.update(() => undefined);
  await expect(counter.update(() => Promise.reject(new Error("no")))).rejects.toThrow("no");
  expect(await counter.create({ count: 2 })).toBe(false);
  expect(await lake.storage.read("control/counter.json")).toEqual(before);
});

test("a damaged record is never built on, but can be written over", async () => {
  const { lake, counter } = setUp();
  await lake.storage.create("control/counter.json", Buffer.from("{"));
  await expect(counter.update(() => ({ count: 1 }))).rejects.toThrow(DamagedRecord);
  await counter.write({ count: 2 });
  expect(await counter.read()).toEqual({ count: 2 });
});
