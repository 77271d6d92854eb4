import { expect } from "vitest";
import type { Entry } from "../../../shared/lake/entries.js";
import { type Runtime, withWarehouse } from "../../../shared/runtime/runtime.js";
import { loadLogs } from "../../../shared/tables/log/load-logs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { rowsOf, type TestRuntime } from "../../support/workspace.js";
import { expectModelHistory } from "../history/checks.js";
import { canonical, readState, type Step, writeEntries } from "../state/histories.js";
import { modelState, type State } from "../state/model.js";

function readPublic(runtime: Runtime, name: string) {
  return withWarehouse(runtime, (warehouse) =>
    rowsOf(warehouse, `SELECT * FROM ${warehouse.dialect.table({ area: "public", name })}`),
  );
}

/** Each live view's rows, under its state table's name. */
async function readLive(runtime: Runtime) {
  const live: State = {};
  for (const { table } of runtime.selection.selected)
    live[table] = (await readPublic(runtime, `${table}_live`)).map(({ partition_date: _, ...row }) => row);
  return live;
}

export async function expectModelLive(runtime: Runtime, log: readonly Entry[], clock: number) {
  const live = await readLive(runtime);
  expect(canonical(live)).toEqual(canonical(modelState(log, clock), Object.keys(live)));
  return live;
}

/** Fails unless the merges at or after `since` name every user point whose rows differ. Returns how many do. */
export async function expectChangesNamed(runtime: Runtime, before: State, after: State, since: number) {
  const named = (await readPublic(runtime, "martsync_changes"))
    .filter((row) => Date.parse(row.merged_at) >= since)
    .map((row) => `${row.table_name} ${row.user_point_id}`);
  const [old, current] = [canonical(before), canonical(after)];
  const changed = Object.keys(after).flatMap((table) =>
    [...old[table], ...current[table]]
      .filter((row) => !old[table].includes(row) || !current[table].includes(row))
      .map((row) => `${table} ${JSON.parse(row).user_point_id}`),
  );
  expect(changed.filter((change) => !named.includes(change))).toEqual([]);
  return new Set(changed).size;
}

export const isLink = ({ type }: Entry) => type.table === "user_point_parent";

/**
 * Merges the first step, and holds what analysts get to the models around the second's merge.
 * Its links come a merge earlier, as a live view applies no new link.
 */
export async function playForAnalysts(runtime: TestRuntime, [first, second]: readonly Step[]) {
  const log = [...first.entries, ...second.entries];
  runtime.time.now = first.now;
  await writeEntries(runtime, [...first.entries, ...second.entries.filter(isLink)]);
  await merge(runtime);
  const before = await readState(runtime);

  runtime.time.now = first.now + 2 * 3_600_000;
  await writeEntries(
    runtime,
    second.entries.filter((entry) => !isLink(entry)),
  );
  await loadLogs(runtime);
  expect(canonical(await expectModelLive(runtime, log, first.now))).not.toEqual(canonical(before));

  expect(await merge(runtime)).toMatchObject({ complete: true, failures: [] });
  await expectModelHistory(runtime, log);
  expect(
    await expectChangesNamed(runtime, before, await readState(runtime), runtime.time.now),
  ).toBeGreaterThan(0);
  expect(runtime.logs.filter(({ event }) => event === "definition_failed")).toEqual([]);
  return log;
}

/** The views that rearrange state and history, against the same done here. */
export async function expectSummaries(runtime: Runtime) {
  const state = await readState(runtime);
  const history = await readPublic(runtime, "user_segment_history");
  const now = new Date(runtime.clock()).toISOString();
  const days = [];
  for (const segment_id of new Set(history.map((row) => row.segment_id))) {
    const rows = history.filter((row) => row.segment_id === segment_id);
    const first = Math.min(...rows.map((row) => Date.parse(row.valid_from.slice(0, 10))));
    for (let start = first; start <= runtime.clock(); start += 86_400_000) {
      const [day, end] = [
        new Date(start).toISOString().slice(0, 10),
        new Date(start + 86_399_999).toISOString(),
      ];
      const count = (matches) => String(rows.filter(matches).length);
      days.push({
        day,
        segment_id,
        members: count((row) => row.valid_from <= end && (row.valid_to === null || end < row.valid_to)),
        entered: count((row) => row.valid_from.startsWith(day)),
        exited: count((row) => row.valid_to?.startsWith(day)),
      });
    }
  }
  const identities = (table: string, identify) =>
    (state[table] ?? []).map((row) => {
      const [kind, namespace, value, user_point_id = row.user_point_id] = identify(row);
      return JSON.stringify({ user_point_id, kind, namespace, value });
    });
  const expected = {
    user_segment_daily: days,
    user_identity: [
      ...new Set([
        ...identities("user_account", (row) => ["account", row.compartment_id, row.user_account_id]),
        ...identities("user_email", (row) => ["email_hash", null, row.email_hash]),
        ...identities("user_device_technical_id", (row) => [
          "device",
          row.registry_type,
          row.user_device_technical_id,
        ]),
        ...identities("user_agent", (row) => ["device", "USER_AGENT", row.vector_id]),
        ...identities("user_point_parent", (row) => [
          "merged_user_point",
          null,
          row.user_point_id,
          row.parent_user_point_id,
        ]),
      ]),
    ].map((row) => JSON.parse(row)),
    martsync_freshness: Object.entries(state).map(([table_name, rows]) => ({
      table_name,
      merged_at: now,
      newest_ts:
        rows
          .map(({ ts }) => ts)
          .sort()
          .at(-1) ?? null,
    })),
  };
  const found: State = {};
  for (const name of Object.keys(expected)) found[name] = await readPublic(runtime, name);
  expect(canonical(found)).toEqual(canonical(expected));
  expect(Object.values(found).every((rows) => rows.length > 0)).toBe(true);
}
