// Quantities times prices.
import { number } from "../../base/numbers.js";
import { selectTypes } from "../../model/documents/registry.js";
import type { Config } from "../../runtime/config/schema.js";
import { ASSUMED, DEPLOYED } from "./deployment.js";
import { PRICES } from "./prices.js";
import {
  type Delivery,
  hasCache,
  isBigQuery,
  MONTH_SECONDS,
  type Quantities,
  quantitiesOf,
  type Traffic,
} from "./quantities.js";

const GIB = 1024 ** 3;
const TIB = 1024 ** 4;
const LISTED_AT_ONCE = 1000;

export interface BillLine {
  readonly item: string;
  /** What it is charged for, in words. */
  readonly quantity: string;
  readonly dollars: number;
}

/** Dollars for a month of 30 days. Push and pull have the same lines. */
export interface Bill {
  readonly lines: BillLine[];
  readonly total: number;
  /** The Terraform settings that this rate needs. */
  readonly needs: string[];
}

type Charge = readonly [quantity: string, dollars: number];

const count = (amount: number, unit: string): string => `${number(Math.round(amount))} ${unit}`;
const cents = (dollars: number): number => Math.round(dollars * 100) / 100;

function gibibytes(bytes: number, dollars: number): Charge {
  return [count(Math.ceil(bytes / GIB), "GiB"), dollars];
}

function running(seconds: number, memoryGib: number): Charge {
  return [count(seconds, "s"), seconds * (PRICES.cpuSecond + memoryGib * PRICES.gibSecond)];
}

function calls(amount: number, unit: string, perMillion: number): Charge {
  return [count(amount, unit), (amount / 1e6) * perMillion];
}

/** Each event is taken to be billed alone. In fact those of one batch overlap, and share the instance's time. */
function refreshSeconds(events: number, refreshes: number): number {
  return Math.min(MONTH_SECONDS, events * PRICES.minimumSeconds + refreshes * ASSUMED.refreshSeconds);
}

function charges(
  config: Config,
  delivery: Delivery,
  traffic: Traffic,
  used: Quantities,
): Record<string, Charge> {
  const { memoryGib, everySeconds } = DEPLOYED;
  const { messages, files, refreshes } = used;
  const { message_bytes, tables } = traffic;
  // A push is a request of its own, as a publish is taken to be. A pull brings many messages in one.
  const alone = Math.max(message_bytes, PRICES.pubsubMinimumBytes);
  const carried = messages * (alone + (delivery === "push" ? alone : message_bytes));
  const stored = messages * traffic.stored_bytes;
  const events = refreshes.onArrival > 0 ? files : 0;
  const [loads, compactions] = [MONTH_SECONDS / everySeconds.logs, MONTH_SECONDS / everySeconds.compact];
  const { compactedPerSecond: speed, scheduledRunSeconds } = ASSUMED;
  const compacting = compactions * scheduledRunSeconds + files / speed.files + stored / speed.bytes;
  // A compacted log has about a file for each table and hour, and the last two hours are still in pieces.
  const pieces = (files * 2 * 3600) / MONTH_SECONDS;
  const listed = tables * ASSUMED.logHours + pieces;
  // The hourly look for silent feeds lists a page of each type and of tracking calls, then each table's day.
  const types = selectTypes(config.replication.documents).logged.length + 1;
  const looks = (MONTH_SECONDS / 3600) * (types + tables + pieces / LISTED_AT_ONCE);
  // Each batch lists the erasure list's versions before it is written.
  const listings = used.batches + looks + ((loads + compactions) * listed) / LISTED_AT_ONCE;
  const statements =
    (hasCache(config) ? refreshes.onArrival + refreshes.scheduled : 0) +
    (isBigQuery(config) ? loads * ASSUMED.logLoadStatements + 2 * refreshes.scheduled : 0);
  return {
    "Pub/Sub": gibibytes(carried, (carried / TIB) * PRICES.pubsubPerTib),
    "Push requests": calls(delivery === "push" ? messages : 0, "requests", PRICES.requestsPerMillion),
    "ingest's time": running(used.ingestSeconds, memoryGib.ingest),
    "drain's time": running(used.drainSeconds, memoryGib.drain[delivery]),
    "Finalize events": calls(events, "requests", PRICES.requestsPerMillion),
    "refresh's time": running(refreshSeconds(events, refreshes.onArrival), memoryGib.refresh),
    "Log loads' and compaction's time": running(loads * scheduledRunSeconds + compacting, memoryGib.merge),
    "Bucket writes and listings": calls(files + listings, "calls", PRICES.classAPerMillion),
    "Bucket reads": calls(2 * files, "calls", PRICES.classBPerMillion),
    "Bucket storage": gibibytes(stored, (stored / GIB) * PRICES.storagePerGibMonth),
    "BigQuery, for log tables": [
      count(statements, "statements"),
      ((statements * PRICES.bigqueryMinimumBytes) / TIB) * PRICES.bigqueryPerTib,
    ],
  };
}

function needsOf(delivery: Delivery, { writers }: Quantities): string[] {
  if (delivery === "pull" && writers > DEPLOYED.mostDrains)
    return [`${writers} drains, and parallel_drains is at most ${DEPLOYED.mostDrains}`];
  if (delivery === "pull") return writers > 1 ? [`parallel_drains = ${writers}`] : [];
  return writers > DEPLOYED.ingestInstances ? [`functions.ingest.max_instances = ${writers}`] : [];
}

export function billOf(config: Config, delivery: Delivery, traffic: Traffic): Bill {
  const used = quantitiesOf(config, delivery, traffic);
  const lines = Object.entries(charges(config, delivery, traffic, used)).map(
    ([item, [quantity, dollars]]) => ({
      item,
      quantity,
      dollars: cents(dollars),
    }),
  );
  const total = cents(lines.reduce((sum, { dollars }) => sum + dollars, 0));
  return { lines, total, needs: needsOf(delivery, used) };
}
