import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectNoTrace } from "../../admin/erase/checks.js";
import { id, pushBody } from "../../support/messages.js";
import { martsyncProcess, post, startFunction } from "../../support/processes.js";
import { testRuntime } from "../../support/workspace.js";
import { smallDisk } from "./small-disk.js";
import { inLog, inState, lines, range, segment } from "./stored.js";

const KB = 1024;
const NO_ROOM = { status: 1, stderr: expect.stringMatching(/no space left on device/i) };
const DONE = { status: 0 };

const ingest = (dir: string, ids: number[]) =>
  martsyncProcess(["ingest", "-", "--dir", dir], { input: lines(ids) });
const merge = (dir: string) => martsyncProcess(["merge", "--dir", dir]);

test("ingest fails when its file doesn't fit, and leaves no part of it", async () => {
  const { dir, fill, makeRoom } = smallDisk();
  expect(await ingest(dir, range(10))).toMatchObject(DONE);
  fill(8 * KB);
  expect(await ingest(dir, range(5000, 10))).toMatchObject({ ...NO_ROOM, stdout: "" });
  expect(await inLog(dir)).toEqual(range(10));
  expect(readdirSync(join(dir, "bucket/.staging"))).toEqual([]);
  makeRoom();
  expect(await ingest(dir, range(5000, 10))).toMatchObject(DONE);
  expect(await inLog(dir)).toEqual(range(5010));
});

test("the push function acknowledges nothing while the disk is full, and goes on once there is room", async () => {
  const { dir, fill, makeRoom } = smallDisk();
  const { url, output } = await startFunction("ingest", {
    storage: { type: "folder", path: join(dir, "bucket") },
    warehouse: { type: "duckdb", path: join(dir, "warehouse.duckdb") },
    ingest: { max_wait_seconds: 0.05 },
  });
  const push = async (ids: number[]) =>
    new Set(await Promise.all(ids.map(async (n) => (await post(url, pushBody(segment(n)))).status)));
  expect(await push(range(20))).toEqual(new Set([204]));
  fill();
  expect(await push(range(20, 20))).toEqual(new Set([503]));
  expect(await inLog(dir)).toEqual(range(20));
  makeRoom();
  expect(await push(range(20, 20))).toEqual(new Set([204]));
  expect(await inLog(dir)).toEqual(range(40));
  expect(output.stdout + output.stderr).toMatch(/batch_failed.*no space left on device/);
});

test.each([0, 8, 64])("a first merge with %i KB of room fails, and the next one works", async (room) => {
  const { dir, fill, makeRoom } = smallDisk();
  await ingest(dir, range(3000));
  fill(room * KB);
  expect(await merge(dir)).toMatchObject(NO_ROOM);
  makeRoom();
  expect(await merge(dir)).toMatchObject(DONE);
  expect(await inState(dir)).toEqual(range(3000));
});

test("later merges that run out of room at different points are finished by the next", async () => {
  const { dir, fill, makeRoom } = smallDisk();
  await martsyncProcess(["run", "-", "--dir", dir], { input: lines(range(100)) });
  await ingest(dir, range(5000, 100));
  for (const room of [0, 64, 700]) {
    fill(room * KB);
    expect(await merge(dir)).toMatchObject(NO_ROOM);
  }
  makeRoom();
  expect(await merge(dir)).toMatchObject(DONE);
  expect(await inState(dir)).toEqual(range(5100));
});

test("an erasure that runs out of room says so, harms nobody else, and is finished when run again", async () => {
  const { dir, fill, makeRoom } = smallDisk();
  await martsyncProcess(["run", "-", "--dir", dir], { input: lines(range(5000)) });
  const erase = () => martsyncProcess(["erase", "--user-point", id(7), "--yes", "--dir", dir]);
  const others = range(5000).filter((n) => n % 50 !== 7);
  // No room for the lease; none for the cleaned log file; none for the new database file.
  for (const room of [0, 32, 600]) {
    fill(room * KB);
    expect(await erase()).toMatchObject(NO_ROOM);
    expect((await inLog(dir)).filter((n) => n % 50 !== 7)).toEqual(others);
  }
  makeRoom();
  expect(await erase()).toMatchObject(DONE);
  expect([await inLog(dir), await inState(dir)]).toEqual([others, others]);
  await expectNoTrace(await testRuntime({}, dir), [id(7)]);
  expect(readdirSync(dir).sort()).toEqual(["bucket", "warehouse.duckdb"]);
  expect(readFileSync(join(dir, "warehouse.duckdb")).includes(id(7))).toBe(false);
});
