import { cpSync } from "node:fs";
import { expect } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { checkErasures } from "../../../shared/admin/status/erasure-check.js";
import { openDuckDb } from "../../../shared/connectors/warehouse/duckdb/driver.js";
import { Erasures } from "../../../shared/lake/erasure/erasure-list.js";
import { listReceipts } from "../../../shared/lake/erasure/requests.js";
import { MemoryStorage } from "../../../shared/lake/storage/memory.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { shared } from "../../simulation/shared-database.js";
import { call, collected, WEB, write } from "../../support/calls.js";
import { A, B, C, link } from "../../support/messages.js";
import { ingest, query, tempDir, testRuntime } from "../../support/workspace.js";
import { ERASE_SETTINGS, expectNoTrace, FAMILY, STAYS, TRAFFIC, userPoint } from "./checks.js";

const SETTINGS = { ...ERASE_SETTINGS, events: { sources: [WEB] } };
const REQUEST = [userPoint(C), { kind: "user", id: "leaver" }] as const;
export const UNFINISHED = [expect.stringContaining("erase --resume")];

async function onBucket(storage: MemoryStorage, dir?: string) {
  const base = await testRuntime(SETTINGS, dir);
  const lake = { ...base.lake, storage };
  const real = await openDuckDb(base.config.warehouse, { lake, logger: base.logger });
  const warehouse = { ...shared(real), exclusive: true };
  const runtime = { ...base, lake, erasures: new Erasures(lake), openWarehouse: async () => warehouse };
  return { runtime, close: () => real.close() };
}

/** Returns what makes copies of a merged replication, with a link and a device's calls that wait for the next merge. */
async function prepare() {
  const { runtime, close } = await onBucket(new MemoryStorage());
  await ingest(runtime, [...TRAFFIC, `broken ${A}`]);
  await write(runtime, [collected(call("1", { userId: "leaver", anonymousId: "own-phone" }))]);
  await mergeEverything(runtime);
  await ingest(runtime, [link(C, B)]);
  await write(runtime, [collected(call("2", { userId: null, anonymousId: "own-phone" }))]);
  await close();
  return async () => {
    const [storage, dir] = [new MemoryStorage(), tempDir()];
    for await (const { name } of runtime.lake.storage.list(""))
      await storage.create(name, (await runtime.lake.storage.read(name)).bytes);
    cpSync(runtime.dir, dir, { recursive: true });
    return onBucket(storage, dir);
  };
}

/** A process that makes this many changes to the bucket and the warehouse, and then no more. */
export function dyingAfter(runtime, changes: number) {
  let left = changes;
  const mortal = (real, methods: string[]) => {
    const copy = Object.create(real);
    for (const method of methods)
      copy[method] = (...args) => (left-- > 0 ? real[method](...args) : Promise.reject(new Error("killed")));
    return copy;
  };
  const lake = { ...runtime.lake, storage: mortal(runtime.lake.storage, ["create", "replace", "delete"]) };
  async function openWarehouse() {
    const real = await runtime.openWarehouse();
    return { ...real, ...mortal(real, ["execute"]), logs: { ...real.logs, ...mortal(real.logs, ["load"]) } };
  }
  return { ...runtime, lake, erasures: new Erasures(lake), openWarehouse };
}

/** Kills an erasure after each of its changes, each time from the start. Returns the number of kills. */
export async function playKills() {
  const copy = await prepare();
  let kills = 0;
  for (let changes = 1, died = true; died; changes++) {
    const { runtime, close } = await copy();
    died = await erase(dyingAfter(runtime, changes), REQUEST).then(
      () => false,
      (error) => {
        expect(error.message).toContain("killed");
        return true;
      },
    );
    const where = `after ${changes} changes`;
    expect((await checkErasures(runtime)).warnings, where).toEqual(died ? UNFINISHED : []);
    if (died) {
      kills++;
      // The scheduled merge may come first, and must not take away what leads to the rest of the family.
      if (changes % 2 === 0) await mergeEverything(runtime);
      await erase(runtime, []);
    }
    await expectNoTrace(runtime, [...FAMILY, "leaver", "own-phone"]);
    expect(await query(runtime, "FROM user_segment"), where).toMatchObject([{ user_point_id: STAYS }]);
    expect(await listReceipts(runtime.lake), where).toHaveLength(1);
    expect(await checkErasures(runtime), where).toEqual({ problems: [], warnings: [] });
    await close();
  }
  return kills;
}
