import { UsageError } from "../../base/errors.js";
import { number } from "../../base/numbers.js";
import type { Config } from "../../runtime/config/schema.js";
import type { Runtime } from "../../runtime/runtime.js";
import { type Bill, billOf } from "./bill.js";
import { ASSUMED } from "./deployment.js";
import type { MeasuredTraffic } from "./measure-traffic.js";
import { PRICES } from "./prices.js";
import { type Delivery, isBigQuery, type Traffic } from "./quantities.js";

// What 20 drains, the most that Terraform starts, take of messages of the assumed size.
const MAX_RATE = 100_000;
// Pub/Sub's limit.
const MAX_MESSAGE_BYTES = 10_000_000;

export interface EstimateOptions {
  /** The mean over a month. Without it, the rate and the sizes are those of the replication's last seven days. */
  readonly messagesPerSecond?: number;
  /** With `messagesPerSecond`: a message's mean size. */
  readonly messageBytes?: number;
}

export interface Estimate {
  readonly traffic: Traffic | MeasuredTraffic;
  readonly push: Bill;
  readonly pull: Bill;
  /** The cheaper one. */
  readonly choose: Delivery;
  readonly prices_date: string;
  readonly note: string;
  readonly not_included: string[];
}

export function assumedTraffic(rate: number, bytes: number = ASSUMED.messageBytes): Traffic {
  return {
    messages_per_second: rate,
    message_bytes: bytes,
    stored_bytes: Math.ceil(bytes / ASSUMED.compression),
    tables: ASSUMED.tables,
  };
}

export function estimateFor(config: Config, traffic: Traffic): Estimate {
  const [push, pull] = [billOf(config, "push", traffic), billOf(config, "pull", traffic)];
  return {
    traffic,
    push,
    pull,
    choose: push.total <= pull.total ? "push" : "pull",
    prices_date: PRICES.date,
    note: `These figures are computed, not billed. They use Google Cloud's US list prices of ${PRICES.date}, without free tiers or discounts.`,
    not_included: [
      isBigQuery(config) ? "the daily merge, which grows with the log" : "the warehouse's compute",
      "the warehouse's storage and your queries",
      "collecting and loading tracking calls",
      "erasures, and the scheduled looks for unfinished ones",
      "logs and metrics",
    ],
  };
}

export async function estimate(
  runtime: Runtime,
  { messagesPerSecond: rate, messageBytes: bytes }: EstimateOptions,
  signal?: AbortSignal,
): Promise<Estimate> {
  if (rate === undefined) {
    if (bytes !== undefined) throw new UsageError("--message-bytes goes with --messages-per-second");
    const { measureTraffic } = await import("./measure-traffic.js");
    return estimateFor(runtime.config, await measureTraffic(runtime, signal));
  }
  if (!(rate > 0 && rate <= MAX_RATE))
    throw new UsageError(`--messages-per-second must be above 0 and at most ${number(MAX_RATE)}`);
  if (bytes !== undefined && !(bytes >= 1 && bytes <= MAX_MESSAGE_BYTES))
    throw new UsageError(`--message-bytes must be from 1 to ${number(MAX_MESSAGE_BYTES)}`);
  return estimateFor(runtime.config, assumedTraffic(rate, bytes));
}
