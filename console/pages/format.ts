import { number } from "../../shared/base/numbers.js";
import type { Replication } from "../contract/replications.js";

export type Warehouse = NonNullable<Replication["type"]>;

export const WAREHOUSES: Record<Warehouse, string> = {
  duckdb: "DuckDB",
  bigquery: "BigQuery",
  snowflake: "Snowflake",
  databricks: "Databricks",
};

export function warehouseName(type: Replication["type"]): string {
  return type ? WAREHOUSES[type] : "Unknown";
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const RELATIVE = new Intl.RelativeTimeFormat("en-US");
const DAY = new Intl.DateTimeFormat("en-US", { month: "short", day: "numeric", timeZone: "UTC" });
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

export function compact(value: number): string {
  return COMPACT.format(value);
}

/** A count that stopped at a limit ends in a plus. */
export function atLeast({ count, more }: { count: number; more: boolean }): string {
  return `${number(count)}${more ? "+" : ""}`;
}

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), BYTE_UNITS.length - 1);
  return `${Number((count / 1024 ** power).toFixed(1))} ${BYTE_UNITS[power]}`;
}

export function duration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(seconds < 1 ? 2 : 1))} s`;
  return seconds < 3600
    ? `${Number((seconds / 60).toFixed(1))} min`
    : `${Number((seconds / 3600).toFixed(1))} h`;
}

export function day(time: string | number): string {
  return DAY.format(new Date(time));
}

export function utc(time: string | number): string {
  const date = new Date(time);
  // A record's own time may lie beyond what a Date holds.
  return Number.isNaN(+date) ? String(time) : date.toISOString().replace(/T(.{8}).*/, " $1 UTC");
}

export function relative(time: string, now: number): string {
  const minutes = Math.trunc((Date.parse(time) - now) / 60_000);
  if (minutes === 0) return "just now";
  if (Math.abs(minutes) < 60) return RELATIVE.format(minutes, "minute");
  const hours = Math.trunc(minutes / 60);
  return Math.abs(hours) < 48
    ? RELATIVE.format(hours, "hour")
    : RELATIVE.format(Math.trunc(hours / 24), "day");
}

/** The API words its messages as clauses. One that starts with a name, such as no_schema, keeps its case. */
export function sentence(clause: string): string {
  const text = clause.replace(/^(?!martsync|gcloud|terraform|duckdb|bigquery)[a-z](?=[a-z']*[ ,])/, (first) =>
    first.toUpperCase(),
  );
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** For a key of the API, such as log_files. */
export function label(key: string): string {
  return key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}
