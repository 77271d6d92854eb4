// Looks at what has arrived, beside a merge or a load. Nothing here can fail the run.
import { messageOf } from "../../base/errors.js";
import { HOUR_MS } from "../../base/time.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { MergeOptions } from "../run/run.js";
import { describeSilence, recordArrivals } from "./arrivals.js";
import { sampleFields } from "./sample.js";

/** Just under an hour, so that an hourly load looks each time. */
const LISTING_INTERVAL_MS = HOUR_MS - 300_000;

function mayGoOn({ wallClock }: Runtime, { deadline = Infinity, signal }: MergeOptions): boolean {
  return wallClock() <= deadline && !signal?.aborted;
}

function warning({ logger }: Runtime, what: string): (err: unknown) => void {
  return (err) => logger.warn({ event: "watch_failed", err }, `${what}: ${messageOf(err)}`);
}

/** The loads run all day, so they let the alert on silence fire between merges. */
export async function watchForSilence(runtime: Runtime, options: MergeOptions): Promise<void> {
  if (!mayGoOn(runtime, options)) return;
  try {
    for (const feed of await recordArrivals(runtime, options.only ? LISTING_INTERVAL_MS : 0))
      runtime.logger.warn(
        { event: "feed_silent", feed: `${feed.kind} ${feed.name}` },
        describeSilence(feed, runtime.clock()),
      );
  } catch (error) {
    warning(runtime, "silence was not looked for")(error);
  }
}

export async function watchFields(runtime: Runtime, options: MergeOptions): Promise<void> {
  if (!mayGoOn(runtime, options)) return;
  const warn = warning(runtime, "fields were not sampled");
  await sampleFields(runtime, () => mayGoOn(runtime, options), warn).catch(warn);
}
