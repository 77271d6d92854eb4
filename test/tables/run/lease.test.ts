import { expect, test } from "vitest";
import { UnsettledStatement } from "../../../shared/connectors/warehouse/warehouse.js";
import { Lease, LeaseHeld, LeaseLost } from "../../../shared/lake/lease.js";
import { FolderStorage } from "../../../shared/lake/storage/folder.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { HOUR } from "../../support/messages.js";
import { tempDir, testRuntime, withOverrides } from "../../support/workspace.js";

function setUp() {
  const time = { now: 0 };
  return {
    time,
    options: {
      storage: new FolderStorage(tempDir()),
      name: "l",
      clock: () => time.now,
      takeOver: false,
    },
  };
}

test("of many at once, one gets the lease", async () => {
  const { options, time } = setUp();
  for (const now of [0, 2 * HOUR]) {
    time.now = now;
    const outcomes = await Promise.allSettled(Array.from({ length: 8 }, () => Lease.acquire(options)));
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(1);
  }
});

test("it outlasts a request that is sent under it", async () => {
  const { options, time } = setUp();
  const lease = await Lease.acquire(options);
  time.now = HOUR / 2;
  await lease.cover();
  time.now += 299_000;
  await expect(Lease.acquire(options)).rejects.toThrow(LeaseHeld);
  await lease.release();
  await expect(Lease.acquire(options)).resolves.toBeDefined();
});

test("a holder that outslept its lease can neither go on nor release its successor's", async () => {
  const { options, time } = setUp();
  const sleeper = await Lease.acquire(options);
  time.now = 2 * HOUR;
  await Lease.acquire(options);
  await expect(sleeper.cover()).rejects.toThrow(LeaseLost);
  await sleeper.release();
  await expect(Lease.acquire(options)).rejects.toThrow(LeaseHeld);
});

test("a merge whose statement may still be running keeps the next one out until the lease ends", async () => {
  const local = await testRuntime({ replication: { documents: [] } });
  const shared = withOverrides(local, () => ({ exclusive: false }));
  const cutOff = withOverrides(shared, () => ({
    execute: () => Promise.reject(new UnsettledStatement("no answer")),
  }));
  await expect(merge(cutOff)).rejects.toThrow("no answer");
  await expect(merge(shared)).rejects.toThrow(LeaseHeld);
  expect(await merge({ ...shared, wallClock: () => Date.now() + HOUR })).toMatchObject({ complete: true });
});

test("a renewal whose answer comes after the lease has run out covers nothing", async () => {
  const { options, time } = setUp();
  const storage: FolderStorage = Object.create(options.storage);
  storage.replace = async (...renewal) => {
    const generation = await options.storage.replace(...renewal);
    time.now += 2 * HOUR;
    await Lease.acquire(options);
    return generation;
  };
  const lease = await Lease.acquire({ ...options, storage });
  time.now = HOUR / 2;
  await expect(lease.cover()).rejects.toThrow(LeaseLost);
});
