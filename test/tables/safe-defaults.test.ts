// Settings and clocks that would give a wrong result are refused before anything changes.
import { describe, expect, test } from "vitest";
import { open } from "../../shared/api.js";
import { loadLogs } from "../../shared/tables/log/load-logs.js";
import { Refresher } from "../../shared/tables/log/refresher.js";
import { merge } from "../../shared/tables/merge/merge.js";
import { openFixture } from "../formats/fixtures.js";
import { martsync } from "../support/command.js";
import { SEGMENTS_ONLY } from "../support/log-files.js";
import { A, B, HOUR, NOW, remove, T, update } from "../support/messages.js";
import { collect, ingest, objectNames, query, tempDir, testRuntime } from "../support/workspace.js";

test("merged_at never goes backwards, whatever the clock does", async () => {
  const runtime = await testRuntime(SEGMENTS_ONLY);
  for (const [person, now] of [
    [A, NOW + 24 * HOUR],
    [B, NOW],
  ] as const) {
    runtime.time.now = now;
    await ingest(runtime, [update("UserSegment", `${person}:1`)]);
    await merge(runtime);
  }
  const newer = `SELECT DISTINCT user_point_id FROM martsync_changes WHERE merged_at > epoch_ms(${NOW + 24 * HOUR})`;
  expect(await query(runtime, newer)).toEqual([{ user_point_id: B }]);
});

test("a clock more than a day ahead may read, and may not write", async () => {
  const dir = tempDir();
  const today = await open({ dir, config: SEGMENTS_ONLY, now: Date.now() + 23 * HOUR });
  await today.merge();
  const ahead = await open({ dir, config: SEGMENTS_ONLY, now: Date.now() + 25 * HOUR });
  for (const write of [() => ahead.merge(), () => ahead.ingest(["examples/sample.jsonl"])])
    await expect(write()).rejects.toThrow("more than a day ahead");
  expect(await ahead.status()).toMatchObject({ waiting: { files: 0 } });
  for (const command of [["ingest", "examples/sample.jsonl"], ["merge"], ["dev"]])
    expect(await martsync([...command, "--dir", tempDir(), "--now", "2171-01-01"])).toMatchObject({
      status: 2,
    });
});

test("merge.old_rows is refused with the upgrade step", async () => {
  await expect(testRuntime({ merge: { old_rows: { after_days: 7 } } })).rejects.toThrow(
    /merge.old_rows.*remove it/,
  );
});

describe("a warehouse belongs to one replication", () => {
  const as = (id: string, dir?: string) =>
    testRuntime({ replication: { ...SEGMENTS_ONLY.replication, id } }, dir);

  test("until another takes it over", async () => {
    const first = await as("first");
    const second = await as("second", first.dir);
    await ingest(first, [update("UserSegment", `${A}:1`)]);
    await ingest(second, [update("UserSegment", `${B}:1`)]);
    await merge(first);
    await expect(merge(second)).rejects.toThrow(/belongs to the replication "first".*--take-over/);
    expect(await query(first, "SELECT user_point_id FROM user_segment_log")).toEqual([{ user_point_id: A }]);
    await merge(second, { takeOver: true });
    expect(await merge(second)).toMatchObject({ complete: true });
    await expect(merge(first)).rejects.toThrow('"second"');
  });

  test("from its first log table on, whatever loads it", async () => {
    const first = await as("first");
    const second = await as("second", first.dir);
    async function refresh(runtime, person: string) {
      await ingest(runtime, [update("UserSegment", `${person}:1`)]);
      const [file] = await collect(runtime.lake.storage.list(`${runtime.lake.layout.root}type=`));
      await new Refresher(runtime).fileArrived(file);
    }
    await refresh(first, A);
    await expect(refresh(second, B)).rejects.toThrow('belongs to the replication "first"');
    await expect(loadLogs(second)).rejects.toThrow('belongs to the replication "first"');
    expect(await query(first, "SELECT user_point_id FROM user_segment_log")).toEqual([{ user_point_id: A }]);
  });

  test("also one that an earlier format has stored", async () => {
    const { runtime } = await openFixture(2);
    await expect(merge(await as("second", runtime.dir))).rejects.toThrow("another replication in the bucket");
  });
});

describe("a prefix whose ids are stored", () => {
  const ID = `${A}:udp:1:mob:x`;
  const withPrefixes = (technical_id_prefixes: object, dir?: string) =>
    testRuntime({ replication: { documents: ["UserDeviceTechnicalId"], technical_id_prefixes } }, dir);
  const VENDOR = { registry_type: "MOBILE_VENDOR_ID", has_registry_id: false };

  test("keeps its meaning, while others may change", async () => {
    const runtime = await withPrefixes({});
    await ingest(runtime, [update("UserDeviceTechnicalId", ID)]);
    const changed = await withPrefixes({ mob: VENDOR }, runtime.dir);
    const deletion = [remove("UserDeviceTechnicalId", ID, T + 1)];
    const before = await objectNames(runtime);
    await expect(ingest(changed, deletion)).rejects.toThrow('prefix "mob"');
    await expect(merge(changed)).rejects.toThrow('prefix "mob"');
    expect(await objectNames(runtime)).toEqual(before);

    const harmless = await withPrefixes({ ip4: VENDOR, own: VENDOR }, runtime.dir);
    await ingest(harmless, deletion);
    await merge(harmless);
    expect(await query(runtime, "FROM user_device_technical_id")).toEqual([]);
  });

  test("is known after a migration", async () => {
    const { runtime } = await openFixture(2);
    await merge(runtime);
    const [{ prefix }] = await query(
      runtime,
      "SELECT split_part(user_device_technical_id, ':', 1) AS prefix FROM user_device_technical_id",
    );
    const settings = {
      replication: { technical_id_prefixes: { [prefix]: { ...VENDOR, registry_type: "IP_V6_ADDRESS_ID" } } },
    };
    await expect(merge(await testRuntime(settings, runtime.dir))).rejects.toThrow(`prefix "${prefix}"`);
  });
});
