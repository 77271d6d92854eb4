import type { LeftAlone, ReconcileReport, ReconcileRun } from "../../shared/api.js";
import { number } from "../../shared/base/numbers.js";
import { formatTable } from "./table.js";
import { plain } from "./text.js";

const REASONS: Record<LeftAlone, string> = {
  not_asked: "not in --documents",
  dead_letters: "dead letters may hold its UPDATEs",
  quarantined_files: "quarantined files may hold its UPDATEs",
  nothing_arrived: "no UPDATE arrived",
};

export function describePlan({ since, tables, objections }: ReconcileReport): string {
  const rows = tables
    .filter(({ rows, left_alone, with_owner }) => (left_alone === "not_asked" ? with_owner : rows) > 0)
    .map(({ table, rows, stale, with_owner, left_alone }) => [
      table,
      ...[rows, stale, with_owner].map(number),
      left_alone ? REASONS[left_alone] : "",
    ]);
  const examples = tables.flatMap(({ table, examples }) =>
    examples.map((key) => {
      const values = Object.entries(key).map(([name, value]) => `${name}=${value}`);
      return plain(`stale in ${table}: ${values.join(" ")}`);
    }),
  );
  return [
    `Held against what has arrived since ${since}:`,
    rows.length > 0
      ? formatTable(["table", "rows", "stale", "go with an owner", "left alone"], rows)
      : "State has no rows.",
    ...examples,
    ...objections.map((objection) => `Needs --force: ${objection}.`),
  ].join("\n");
}

export function describeRuns(runs: readonly ReconcileRun[]): string {
  if (runs.length === 0) return "No run has written DELETEs.";
  const rows = runs.map(({ run, at, since, deletes, undone }) => [
    String(run),
    at,
    since,
    number(Object.values(deletes).reduce((sum, count) => sum + count, 0)),
    undone ? "yes" : "no",
  ]);
  return formatTable(["run", "at", "since", "DELETEs", "undone"], rows);
}
