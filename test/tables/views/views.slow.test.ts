import { expect, test } from "vitest";
import { parse } from "yaml";
import { erase } from "../../../shared/admin/erase/erase.js";
import { UnsettledStatement } from "../../../shared/connectors/warehouse/warehouse.js";
import { loadLogs } from "../../../shared/tables/log/load-logs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { martsync } from "../../support/command.js";
import { SEGMENTS_ONLY, segmentIds } from "../../support/log-files.js";
import { A, B, HOUR, link, NOW, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOneConnection, withOverrides } from "../../support/workspace.js";
import { expectModelHistory } from "../history/checks.js";
import { longHistory, randomHistory, readState, writeEntries } from "../state/histories.js";
import { expectChangesNamed, expectModelLive, expectSummaries, isLink, playForAnalysts } from "./checks.js";

const SEEDS = Array.from({ length: Number(process.env.MARTSYNC_SEEDS ?? 1) }, (_, index) => index + 1);
// Set it to 1 to kill after every statement.
const STRIDE = Number(process.env.MARTSYNC_KILL_STRIDE ?? 5);
const DAY = 24 * HOUR;

const open = async (settings = {}) => withOneConnection(await testRuntime(settings));
const segment = (person, n, ts = T) => update("UserSegment", `${person}:${n}`, ts);
const watching = (runtime, watch) =>
  withOverrides(runtime, (real) => ({
    async execute(statement) {
      watch(statement);
      return real.execute(statement);
    },
  }));

test.each(SEEDS)(
  "every view equals its model in history %i, and dbt has the warehouse's descriptions",
  async (seed) => {
    const runtime = await open();
    await playForAnalysts(runtime, randomHistory(seed, { worlds: 15, steps: 2 }));
    await expectSummaries(runtime);

    const [{ tables }] = parse((await martsync(["dbt", "--dir", runtime.dir])).stdout).sources;
    const declared = tables.flatMap(({ name, description, columns }) =>
      columns.map((column) => [name, description, column.name, column.description].join("|")),
    );
    const stored = await query(
      runtime,
      `SELECT concat_ws('|', t.name, nullif(t.comment, ''), c.column_name, nullif(c.comment, '')) AS line
     FROM (SELECT table_name AS name, comment FROM duckdb_tables() UNION SELECT view_name, comment FROM duckdb_views()) AS t
     JOIN duckdb_columns() AS c ON c.table_name = t.name
     WHERE c.database_name = current_database() AND c.schema_name = 'main' AND NOT c.internal AND t.name NOT LIKE '%\\_log' ESCAPE '\\'`,
    );
    expect(stored.map(({ line }) => line).sort()).toEqual(declared.sort());
    expect(tables.find(({ name }) => name === "user_profile").config).toMatchObject({
      meta: { primary_key: ["user_point_id", "compartment_id", "user_account_id"] },
      loaded_at_query: expect.stringContaining("table_name = 'user_profile'"),
    });
  },
);

test.each([{}, { fromScratch: true }])(
  "a merge %o that dies leaves the live view right, and the next misses nothing",
  async (options) => {
    const runtime = await open(SEGMENTS_ONLY);
    const steps = randomHistory(5, { worlds: 8, steps: 60, messages: 400 });
    const log = steps.flatMap(({ entries }) => entries).filter(isLink);
    await writeEntries(runtime, log);
    await merge(runtime);
    let crashes = 0;
    for (let died = true; died; crashes++) {
      const entries = steps[crashes].entries.filter((entry) => !isLink(entry));
      const [before, clock] = [await readState(runtime), runtime.time.now];
      log.push(...entries);
      runtime.time.now += 1;
      await writeEntries(runtime, entries);
      await loadLogs(runtime);
      let left = (crashes + 1) * STRIDE;
      const dying = watching(runtime, () => {
        if (left-- === 0) throw new UnsettledStatement("killed");
      });
      died = await merge(dying, options).then(
        () => false,
        (error) => error instanceof UnsettledStatement || Promise.reject(error),
      );
      await expectModelLive(runtime, log, clock);
      await merge(runtime);
      await expectModelHistory(runtime, log);
      await expectChangesNamed(runtime, before, await readState(runtime), runtime.time.now);
    }
    expect(crashes * STRIDE).toBeGreaterThan(10);
  },
);

test.each(SEEDS)("changes name old activities that follow their user point, in history %i", async (seed) => {
  const runtime = await open({
    replication: { documents: ["UserActivity", "UserPointParent"] },
  });
  await merge(runtime);
  for (const { entries, now } of longHistory(seed, { worlds: 5, steps: 4 })) {
    const before = await readState(runtime);
    runtime.time.now = now + 1;
    await writeEntries(runtime, entries);
    await merge(runtime);
    expect(await expectChangesNamed(runtime, before, await readState(runtime), now + 1)).toBeGreaterThan(0);
  }
});

test("a new link is not applied live, and its clean-up removes nothing", async () => {
  const runtime = await open(SEGMENTS_ONLY);
  await ingest(runtime, [segment(B, 1)]);
  await merge(runtime);
  await ingest(runtime, [link(B, A, T + 5), remove("UserPoint", B, T + 6)]);
  await loadLogs(runtime);
  expect(await query(runtime, "FROM user_segment_live")).toMatchObject([{ user_point_id: B }]);
});

test("a live view doesn't show an erased person's records that reach the log table", async () => {
  const runtime = await open(SEGMENTS_ONLY);
  await merge(runtime);
  await erase(runtime, [{ kind: "user_point", id: A }]);
  await ingest(runtime, [segment(B, 1), segment(B, 2)]);
  await loadLogs(runtime);
  await query(
    runtime,
    `UPDATE martsync_internal.records_user_segment SET user_point_id = '${A}' WHERE segment_id = 1`,
  );
  expect(await segmentIds(runtime, "user_segment_live")).toEqual([2]);
});

test("a day's merge names only what changed, defines nothing, and drops changes after 30 days", async () => {
  const runtime = { ...(await open(SEGMENTS_ONLY)), wallClock: () => NOW + 99 * DAY };
  await ingest(runtime, [segment(A, 1)]);
  await merge(runtime);
  const named = async () =>
    (await query(runtime, "FROM martsync_changes ORDER BY merged_at")).map((row) => row.user_point_id);
  const steps = [];
  runtime.time.now += 30 * DAY;
  await ingest(runtime, [segment(B, 1)]);
  await merge(watching(runtime, ({ step }) => steps.push(step)));
  expect([await named(), steps.includes("define_views")]).toEqual([[A, B], false]);
  runtime.time.now += DAY;
  await merge(runtime);
  expect(await named()).toEqual([B]);
});

test("the user's tables of the same names are left alone, even by erase, until they are dropped", async () => {
  const runtime = await open(SEGMENTS_ONLY);
  const names = ["martsync_changes", "user_identity", "user_segment_history", "user_segment_live"];
  for (const name of names)
    await query(runtime, `CREATE TABLE ${name.toUpperCase()} AS SELECT '${A}' AS user_point_id`);
  await ingest(runtime, [segment(A, 1), segment(B, 2)]);
  expect(await merge(runtime)).toMatchObject({ complete: true });
  expect(
    runtime.logs
      .filter(({ event }) => event === "name_taken")
      .map(({ table }) => table)
      .sort(),
  ).toEqual(names);
  await erase(runtime, [{ kind: "user_point", id: A }]);
  for (const name of names) {
    expect(await query(runtime, `FROM ${name}`)).toEqual([{ user_point_id: A }]);
    await query(runtime, `DROP TABLE ${name}`);
  }
  await merge(runtime);
  for (const name of names.slice(2)) expect(await segmentIds(runtime, name)).toEqual([2]);
});

test("a role that may not make views still merges, with a warning, and gets them later", async () => {
  const runtime = await open(SEGMENTS_ONLY);
  await ingest(runtime, [segment(A, 1)]);
  const refusing = watching(runtime, ({ sql }) => {
    if (sql.includes("CREATE OR REPLACE VIEW")) throw new Error("insufficient privileges");
  });
  expect(await merge(refusing)).toMatchObject({ complete: true });
  expect(runtime.logs.filter(({ event }) => event === "definition_failed")).toHaveLength(5);
  await query(runtime, "CREATE VIEW user_identity AS SELECT 1 AS mine");
  await merge(runtime);
  expect(await segmentIds(runtime, "user_segment_live")).toEqual([1]);
  expect(await query(runtime, "FROM user_identity")).toEqual([{ mine: 1 }]);
});
