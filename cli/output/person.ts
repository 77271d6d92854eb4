import type { Explanation, ExportScan, ExportSummary, PersonReport, Row, Who } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { fitTable } from "./fit-table.js";
import { formatTable } from "./table.js";
import { plain } from "./text.js";

const PEOPLE_SHOWN = 20;
const UUIDS = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

export function countPeople(count: number): string {
  return count === 1 ? "1 person" : `${number(count)} people`;
}

function flagOf(kind: string): string {
  return kind.replace("_", "-");
}

function shellWord(text: string): string {
  return /^[\w@.:+][\w@.:+-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A sentence for each, with the command that would take it. */
export function describeDoubtful(
  { doubtful = [] }: Partial<Pick<PersonReport, "doubtful">>,
  command: string,
): string[] {
  return doubtful.map(({ id, reason, flag, code }) => {
    const remedy = flag
      ? `If it is theirs: martsync ${command} ${flag} ${shellWord(id)}`
      : `See it with "martsync dead-letters list --code ${code}". To remove all of those: martsync dead-letters discard --code ${code}`;
    return plain(`${JSON.stringify(id)} is doubtful, and is left alone: ${reason}. ${remedy}`);
  });
}

/** The tracking ids that the request has led to. */
function describeTracked({ taken = [] }: Partial<Pick<PersonReport, "taken">>): string[] {
  const tracked = taken.filter(({ kind }) => kind !== "user_point");
  const lines = tracked
    .slice(0, PEOPLE_SHOWN)
    .map(({ kind, id, reason }) => plain(`${kind === "user" ? "User id" : "Anonymous id"} ${id}: ${reason}`));
  return tracked.length > PEOPLE_SHOWN
    ? [...lines, `and ${number(tracked.length - PEOPLE_SHOWN)} more`]
    : lines;
}

function describePeople({ people, merges, leads }: Omit<Who, "user_points">): string[] {
  const lines = people.slice(0, PEOPLE_SHOWN).flatMap(({ survivor, user_points }) => {
    const family = new Set(user_points);
    const own = merges.filter(({ from }) => family.has(from));
    return [
      `User point ${survivor}`,
      ...leads
        .filter(({ value, survivors }) => survivors.includes(survivor) && value !== survivor)
        .map(({ kind, value }) => plain(`  found by ${flagOf(kind)} ${value}`)),
      ...own
        .slice(0, PEOPLE_SHOWN)
        .map(({ from, into, at }) => `  ${from} was merged into ${into === survivor ? "it" : into} at ${at}`),
      ...(own.length > PEOPLE_SHOWN ? [`  and ${counted(own.length - PEOPLE_SHOWN, "more merge")}`] : []),
    ];
  });
  const rest = people.length - PEOPLE_SHOWN;
  return [...lines, ...(rest > 0 ? [`and ${number(rest)} more`] : [])];
}

export function describePlan(plan: Partial<Who & Pick<PersonReport, "taken">>): string {
  const { people = [], merges = [], leads = [] } = plan;
  return [...describePeople({ people, merges, leads }), ...describeTracked(plan)].join("\n");
}

function layOut(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const { isTTY, columns } = process.stdout;
  return isTTY ? fitTable(header, rows, columns || Infinity) : formatTable(header, rows);
}

function cellText(value: Row[string] | undefined): string {
  return typeof value === "string" ? value : value === null ? "NULL" : JSON.stringify(value);
}

function paragraphs(...parts: string[]): string {
  return parts.filter((part) => part !== "").join("\n\n");
}

export function describeRows(report: PersonReport): string {
  const tables: string[] = [];
  for (const [name, rows] of Object.entries(report.tables)) {
    if (rows.length === 0) continue;
    const isOneOwner =
      report.people.length === 1 && rows.every((row) => row.user_point_id === report.user_points[0]);
    const header = Object.keys(rows[0] ?? {}).filter(
      (column) => !(column === "user_point_id" && isOneOwner) && rows.some((row) => row[column] !== null),
    );
    const total = report.row_counts[name] ?? 0;
    const heading = `${plain(name)}: ${counted(total, "row")}${total > rows.length ? `, of which the first ${rows.length}; --json gives all` : ""}`;
    const cells = rows.map((row) => header.map((column) => cellText(row[column])));
    tables.push(`${heading}\n${layOut(header, cells)}`);
  }
  const none =
    "No table has a row of theirs, but the log or a dead letter does; --explain and --export show it.";
  return paragraphs(describePlan(report), ...(tables.length > 0 ? tables : [none]));
}

/** Cuts each UUID to its first part, where that tells it from the others. */
function shortened(rows: readonly string[][]): string[][] {
  const uuids = new Set(rows.flat().flatMap((cell) => cell.match(UUIDS) ?? []));
  const starts = new Map<string, number>();
  for (const uuid of uuids) starts.set(uuid.slice(0, 8), (starts.get(uuid.slice(0, 8)) ?? 0) + 1);
  const cut = (uuid: string): string => (starts.get(uuid.slice(0, 8)) === 1 ? `${uuid.slice(0, 8)}…` : uuid);
  return rows.map((row) => row.map((cell) => cell.replace(UUIDS, cut)));
}

export function describeRecords(explanation: Explanation): string {
  const several = explanation.user_points.length > 1;
  const rows = explanation.records.map(({ number, ts, op, table, key, user_point_id, explanation }) => [
    String(number),
    ts,
    op,
    [table, ...Object.values(key).filter((value) => value !== null)].join(" "),
    ...(several ? [user_point_id ?? ""] : []),
    explanation,
  ]);
  const header = ["record", "ts", "op", "document", ...(several ? ["under"] : []), "fate"];
  return paragraphs(
    describePlan(explanation),
    rows.length > 0
      ? formatTable(header, shortened(rows))
      : "The log has no record of theirs; --export shows what else is held.",
  );
}

function megabytes(bytes: number): string {
  return `${number(Math.ceil(bytes / 1e6))} MB`;
}

export function describeScan({ tables, bytes, log_files, log_bytes }: ExportScan): string {
  const size = bytes === null ? "" : `, which hold ${megabytes(bytes)}`;
  return plain(
    `This scans ${counted(tables.length, "table")} in the warehouse${size} (${tables.join(", ")}), and downloads ${counted(log_files, "log file")} (${megabytes(log_bytes)}).`,
  );
}

export function describeExport(summary: ExportSummary, file: string): string {
  const rows = Object.entries(summary.counts).map(([from, count]) => [from, number(count)]);
  return paragraphs(describePlan(summary), formatTable(["from", "exported"], rows), plain(`Wrote ${file}.`));
}
