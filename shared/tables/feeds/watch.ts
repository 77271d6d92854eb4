import { messageOf } from "../../base/errors.js";
import { HOUR_MS } from "../../base/time.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { MergeOptions } from "../run/run.js";
import { describeSilence, recordArrivals } from "./arrivals.js";
import { sampleFields } from "./sample.js";

/** Just under an hour, so that an hourly load looks each time. */
const LISTING_INTERVAL_MS = HOUR_MS - 300_000;

/**
 * Looks at what has arrived, after a merge or a load. Only a whole merge samples fields. The loads run all day,
 * so they let the alert on silence fire between merges. Nothing here can fail the run.
 */
export async function watchFeeds(
  runtime: Runtime,
  { only, deadline = Infinity, signal }: MergeOptions,
): Promise<void> {
  const { logger, clock, wallClock } = runtime;
  const mayGoOn = (): boolean => wallClock() <= deadline && !signal?.aborted;
  const warning = (what: string) => (err: unknown) =>
    logger.warn({ event: "watch_failed", err }, `${what}: ${messageOf(err)}`);
  if (!mayGoOn()) return;
  try {
    for (const feed of await recordArrivals(runtime, only ? LISTING_INTERVAL_MS : 0))
      logger.warn(
        { event: "feed_silent", feed: `${feed.kind} ${feed.name}` },
        describeSilence(feed, clock()),
      );
  } catch (error) {
    warning("silence was not looked for")(error);
  }
  const warn = warning("fields were not sampled");
  if (!only) await sampleFields(runtime, mayGoOn, warn).catch(warn);
}
