// How much a month of steady traffic uses of each thing that is billed.
import { REFRESHES_A_DAY } from "../../connectors/warehouse/bigquery/refresh-budget.js";
import type { Config } from "../../runtime/config/schema.js";
import { ASSUMED, DEPLOYED } from "./deployment.js";

const MONTH_DAYS = 30;
export const MONTH_SECONDS = MONTH_DAYS * 86_400;

export type Delivery = "push" | "pull";

export interface Traffic {
  readonly messages_per_second: number;
  /** A message's mean size on the topic. */
  readonly message_bytes: number;
  /** What it takes in the log. */
  readonly stored_bytes: number;
  /** How many log tables get files. */
  readonly tables: number;
}

interface Writing {
  readonly batches: number;
  readonly ingestSeconds: number;
  readonly drainSeconds: number;
  /** The most refreshes of one table that the files' timing can bring about. */
  readonly turns: number;
  /** How many `ingest` instances or drains work at once. */
  readonly writers: number;
}

export interface Quantities extends Writing {
  readonly messages: number;
  readonly files: number;
  /** By `refresh`, and by the scheduled load. */
  readonly refreshes: { readonly onArrival: number; readonly scheduled: number };
}

/** Any warehouse but these two is priced as BigQuery, which is what Terraform deploys unless told otherwise. */
export function isBigQuery({ warehouse }: Config): boolean {
  return warehouse.type !== "snowflake" && warehouse.type !== "databricks";
}

export function hasCache(config: Config): boolean {
  const { warehouse } = config;
  if (warehouse.type !== "bigquery") return isBigQuery(config);
  return warehouse.connection !== undefined && warehouse.metadata_cache;
}

/** How long a drain waits for a first message that doesn't come. */
function emptyDrainSeconds({ drain }: Config): number {
  return Math.max(drain.idle_seconds, drain.first_message_seconds ?? Math.min(40, 4 * drain.idle_seconds));
}

function pushed(config: Config, { messages_per_second: rate, message_bytes }: Traffic): Writing {
  const { max_messages, max_bytes, max_wait_seconds } = config.ingest;
  const writers = Math.ceil(rate / ASSUMED.pushesPerSecond);
  const each = rate / writers;
  // A batch is opened by one message, and takes those that come while it is held.
  const size = Math.min(1 + each * max_wait_seconds, max_messages, Math.ceil(max_bytes / message_bytes));
  const batches = (rate * MONTH_SECONDS) / size;
  return {
    writers,
    batches,
    // An instance is billed while it holds any request, so from a few messages a second that is all month.
    ingestSeconds: (batches * (size - 1)) / each,
    drainSeconds: (MONTH_SECONDS / DEPLOYED.everySeconds.drain.push) * emptyDrainSeconds(config),
    turns: MONTH_SECONDS / config.refresh.min_interval_seconds,
  };
}

function pulled(config: Config, { messages_per_second: rate, message_bytes }: Traffic): Writing {
  const { drain, refresh } = config;
  const { messages: mostMessages, bytes: mostBytes } = ASSUMED.drainedPerSecond;
  const ticks = MONTH_SECONDS / DEPLOYED.everySeconds.drain.pull;
  const backlog = rate * DEPLOYED.everySeconds.drain.pull;
  const reading = backlog / Math.min(mostMessages, mostBytes / message_bytes);
  const writers = Math.ceil(reading / drain.max_seconds);
  const size = Math.min(drain.max_messages, Math.ceil(drain.max_bytes / message_bytes));
  const withMessages = ticks * -Math.expm1(-backlog);
  return {
    writers,
    batches: withMessages * writers * Math.ceil(backlog / writers / size),
    ingestSeconds: 0,
    drainSeconds:
      ticks * reading +
      withMessages * writers * drain.idle_seconds +
      (ticks - withMessages) * emptyDrainSeconds(config),
    turns: withMessages * (1 + Math.floor(reading / writers / refresh.min_interval_seconds)),
  };
}

export function quantitiesOf(config: Config, delivery: Delivery, traffic: Traffic): Quantities {
  const writing = (delivery === "push" ? pushed : pulled)(config, traffic);
  const { tables } = traffic;
  const messages = traffic.messages_per_second * MONTH_SECONDS;
  // A batch has a file for each table that one of its messages is for, and each table is taken to be as likely.
  const filesOfTable = writing.batches * (1 - (1 - 1 / tables) ** (messages / writing.batches));
  const allowed = hasCache(config) ? REFRESHES_A_DAY * MONTH_DAYS : Infinity;
  return {
    ...writing,
    messages,
    files: tables * filesOfTable,
    refreshes: {
      onArrival:
        config.storage.type === "gcs_hmac" || config.storage.type === "s3"
          ? 0
          : tables * Math.min(filesOfTable, writing.turns, allowed),
      scheduled: tables * Math.min(filesOfTable, MONTH_SECONDS / DEPLOYED.everySeconds.logs),
    },
  };
}
