// History as docs/guides/analysts.md defines it: state, worked out again at every moment at which anything happens.
import { isDeepStrictEqual } from "node:util";
import type { Entry } from "../../../shared/lake/entries.js";
import { canonical } from "../state/histories.js";
import { modelState, type State } from "../state/model.js";

/** The state columns that aren't part of a row's key. */
const PAYLOAD = /^(ts|data|email|brand|model|agent_type|form_factor|(os|browser)_family|\w+_ts)$/;

type Row = State[string][number];

const millisOf = (micros: unknown) => Number((micros as bigint) / 1000n);
const iso = (millis: number) => new Date(millis).toISOString();
const keyOf = (row: Row) => JSON.stringify(Object.entries(row).filter(([name]) => !PAYLOAD.test(name)));
const contentOf = (row: Row) => canonical({ rows: [{ ...row, ts: null }] }).rows[0];

/** Splits the log into parts that no link connects, since the model's time grows with the square of its input. */
function unrelatedParts(log: readonly Entry[]) {
  const parents = new Map<unknown, unknown>();
  const top = (id: unknown): unknown => (parents.has(id) ? top(parents.get(id)) : id);
  for (const { record } of log) {
    const [a, b] = [top(record.user_point_id), top(record.parent_user_point_id ?? record.user_point_id)];
    if (a !== b) parents.set(a, b);
  }
  const parts = new Map<unknown, Entry[]>();
  for (const entry of log) {
    const part = top(entry.record.user_point_id);
    parts.set(part, [...(parts.get(part) ?? []), entry]);
  }
  return [...parts.values()];
}

function historyOf(log: readonly Entry[], table: string, now: number | undefined) {
  const clockAt = (moment: number) => (now === undefined ? now : Math.min(moment, now));
  const stateAt = (moment: number) => {
    const known = log.filter(
      (entry) => entry.type.table === "user_point_parent" || millisOf(entry.record.ts) <= moment,
    );
    return new Map(modelState(known, clockAt(moment))[table].map((row) => [keyOf(row), row]));
  };
  /** Whether the row would have outlasted the last instant before `moment`, but for these DELETEs at it. */
  const isKilled = (key: string, moment: number, counts: (table: string) => boolean) => {
    const earlier = log.filter(
      ({ type, record }) =>
        type.table === "user_point_parent" ||
        millisOf(record.ts) < moment ||
        (millisOf(record.ts) === moment && record.op === "DELETE" && counts(type.table)),
    );
    const [before, after] = [earlier.filter((entry) => !isDeleteAt(entry, moment)), earlier].map((records) =>
      modelState(records, undefined)[table].find((row) => keyOf(row) === key),
    );
    return !isDeepStrictEqual(before, after);
  };
  const reasonFor = (key: string, moment: number) => {
    if (isKilled(key, moment, (killer) => killer === "user_point")) return "user_point_deleted";
    return isKilled(key, moment, () => true) ? "deleted" : "expired";
  };

  const times = log.flatMap(({ record }) => [record.ts, record.expiration_ts ?? record.ts]).map(millisOf);
  const rows: Row[] = [];
  const open = new Map<string, { content: string; row: Row }>();
  for (const moment of [...new Set(times)].sort((a, b) => a - b)) {
    const state = stateAt(moment);
    for (const [key, { content, row }] of open) {
      const next = state.get(key);
      if (next && contentOf(next) === content) continue;
      Object.assign(row, { valid_to: iso(moment), end_reason: next ? "updated" : reasonFor(key, moment) });
      open.delete(key);
    }
    for (const [key, shown] of state) {
      if (open.has(key)) continue;
      const { ts: _, ...columns } = shown;
      const row = { ...columns, valid_from: iso(moment), valid_to: null, end_reason: null };
      open.set(key, { content: contentOf(shown), row });
      rows.push(row);
    }
  }
  return rows;
}

function isDeleteAt({ type, record }: Entry, moment: number) {
  return type.table !== "user_point_parent" && record.op === "DELETE" && millisOf(record.ts) === moment;
}

/** The rows of these state tables' history tables, under those tables' names. `now` is undefined when expired rows are kept. */
export function modelHistory(
  log: readonly Entry[],
  now: number | undefined,
  tables = ["user_segment"],
): State {
  const entries = tables.map((table) => {
    const inputs = [table, "user_point", "user_point_parent"];
    if (table === "user_device_technical_id") inputs.push("user_device_point");
    const parts = unrelatedParts(log.filter(({ type }) => inputs.includes(type.table)));
    return [`${table}_history`, parts.flatMap((part) => historyOf(part, table, now))];
  });
  return Object.fromEntries(entries);
}
