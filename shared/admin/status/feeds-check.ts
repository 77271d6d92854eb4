import { messageOf } from "../../base/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import { describeSilence, findSilentFeeds } from "../../tables/feeds/arrivals.js";
import { listFields } from "../../tables/feeds/field-list.js";

const DRIFTS_SHOWN = 20;

async function silenceWarnings(runtime: Runtime): Promise<string[]> {
  return (await findSilentFeeds(runtime)).map((feed) => describeSilence(feed, runtime.clock()));
}

async function driftWarnings(runtime: Runtime): Promise<string[]> {
  const { drift } = await listFields(runtime);
  const more = drift.length - DRIFTS_SHOWN;
  return [
    ...drift.slice(0, DRIFTS_SHOWN).map(({ message }) => message),
    ...(more > 0 ? [`${more} more fields have changed; "martsync fields" lists them`] : []),
  ];
}

/** What has changed upstream. Not knowing it stops no data, so that too is only a warning. */
export async function upstreamWarnings(runtime: Runtime, paused: boolean): Promise<string[]> {
  const found = await Promise.all([
    paused ? [] : silenceWarnings(runtime).catch((error) => [`silence can't be seen: ${messageOf(error)}`]),
    driftWarnings(runtime).catch((error) => [`drift can't be seen: ${messageOf(error)}`]),
  ]);
  return found.flat();
}
