import { expect, test } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import { JobError } from "../../connectors/warehouse/bigquery/server.js";
import { A, HOUR, NOW, remove, T, update } from "../../support/messages.js";
import { collect, ingest, query, testRuntime } from "../../support/workspace.js";
import {
  canonical,
  expectModelState,
  longHistory,
  playHistory,
  randomHistory,
  readState,
} from "../../tables/state/histories.js";
import { bigqueryRuntime } from "./runtime.js";

const SEGMENTS = { replication: { documents: ["UserSegment"] } };
const segments = async (runtime) =>
  (await query(runtime, "SELECT segment_id FROM user_segment ORDER BY 1")).map((row) => row.segment_id);

test("a seeded history gives the rows of the model and of DuckDB, and so do both kinds of rebuild", async () => {
  const history = randomHistory(2, { worlds: 12 });
  const runtime = await bigqueryRuntime();
  const seen = await playHistory(runtime, history);
  const onDuckDb = await playHistory(await testRuntime(), history);
  expect(seen.map(({ state }) => canonical(state))).toEqual(onDuckDb.map(({ state }) => canonical(state)));
  const { state, log } = seen.at(-1);
  expect(Object.values(state).every((rows) => rows.length > 0)).toBe(true);

  await query(runtime, "DELETE FROM user_profile WHERE TRUE");
  await query(runtime, "INSERT INTO user_segment SELECT * FROM user_segment");
  await query(runtime, "UPDATE user_email SET email = 'wrong' WHERE TRUE");
  expect(canonical(await readState(runtime))).not.toEqual(canonical(state));
  for (const options of [{ full: true }, { fromScratch: true }]) {
    expect(await merge(runtime, options)).toMatchObject({ complete: true, failures: [] });
    await expectModelState(runtime, log);
  }
  expect(
    Object.keys(runtime.engine.tables("mart_internal")).filter((name) => name.startsWith("work_")),
  ).toEqual([]);
});

test("a row goes when the clock crosses its expiry, with no file read", async () => {
  const runtime = await bigqueryRuntime(SEGMENTS);
  await ingest(runtime, [
    update("UserSegment", `${A}:1`, T, { $expiration_ts: NOW + HOUR }),
    update("UserSegment", `${A}:2`),
  ]);
  await merge(runtime);
  expect(await segments(runtime)).toEqual(["1", "2"]);
  runtime.engine.filesRead.length = 0;
  runtime.time.now = NOW + HOUR;
  expect((await merge(runtime)).tables).toContainEqual(
    expect.objectContaining({ table: "user_segment", rows_changed: 1 }),
  );
  expect(await segments(runtime)).toEqual(["2"]);
  expect(runtime.engine.filesRead).toEqual([]);
});

test("a merge reads only the folders that changed, and a DELETE outlives its file", async () => {
  const runtime = await bigqueryRuntime(SEGMENTS);
  const { storage, layout } = runtime.lake;
  const files = async () => (await collect(storage.list(`${layout.root}type=`))).map(({ name }) => name);
  await ingest(runtime, [remove("UserSegment", `${A}:1`, T + 1)]);
  await merge(runtime);
  const [old] = await files();
  for (const [n, hours] of [1, 2, 24 * 400].entries()) {
    runtime.time.now = NOW + hours * HOUR;
    await ingest(runtime, [update("UserSegment", `${A}:${n + 1}`)]);
  }
  runtime.engine.filesRead.length = 0;
  await merge(runtime);
  const fresh = (await files()).filter((name) => name !== old);
  // Once each for the list of new ids, memory and history.
  expect(runtime.engine.filesRead).toEqual([...fresh, ...fresh, ...fresh]);
  expect(
    runtime.logs.findLast(({ event, table }) => event === "table_merged" && table === "user_segment"),
  ).toSatisfy((entry) => entry.files_read === 3 && entry.rows_changed === 2 && entry.bytes_billed > 0);

  await storage.delete(old);
  await expect(merge(runtime, { fromScratch: true })).rejects.toThrow("gone from the bucket");
  expect(await merge(runtime, { full: true })).toMatchObject({ complete: true });
  expect(await segments(runtime)).toEqual(["2", "3"]);
});

test("a job that ends with an error fails the run but not the other tables, and the next run makes it good", async () => {
  const runtime = await bigqueryRuntime({ replication: { documents: ["UserSegment", "UserEmail"] } });
  await ingest(runtime, [update("UserSegment", `${A}:1`), update("UserEmail", `${A}:h`)]);
  const { engine } = runtime;
  const run = engine.run.bind(engine);
  engine.run = (sql, dataset) =>
    /^(MERGE|INSERT) INTO `test-project.mart.user_segment`/.test(sql)
      ? Promise.reject(new JobError("resourcesExceeded", "Resources exceeded"))
      : run(sql, dataset);
  expect(await merge(runtime)).toMatchObject({ complete: false, failures: [{ table: "user_segment" }] });
  expect(await readState(runtime)).toMatchObject({ user_segment: [], user_email: [{ email_hash: "h" }] });
  engine.run = run;
  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect(await segments(runtime)).toEqual(["1"]);
});

const ACTIVITIES = { replication: { documents: ["UserActivity", "UserEvent"] } };

test("rows change days and families form long lines, and outlying times get no partition", async () => {
  const runtime = await bigqueryRuntime(ACTIVITIES);
  await playHistory(runtime, longHistory(1, { worlds: 3, steps: 4 }));
  // Times that are far from today would use up the table's partitions.
  const years = async (table: string) =>
    (await query(runtime, `SELECT DISTINCT EXTRACT(YEAR FROM ts) AS y FROM \`mart_internal.${table}\``)).map(
      ({ y }) => Number(y),
    );
  expect(await years("base_user_event")).toEqual([2026]);
  expect(await years("base_user_event_outlying")).toContain(2001);
});
