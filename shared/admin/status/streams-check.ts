import { messageOf } from "../../base/errors.js";
import { readEventLoadRecord } from "../../lake/event-load-record.js";
import { RESTORE_STREAMS, readStoredStreams, StreamsLost } from "../../lake/stored-streams.js";
import { rulesOf } from "../../model/calls/rules.js";
import { sourcesWithoutRule } from "../../model/calls/sources.js";
import type { Streams } from "../../model/calls/streams.js";
import { hasLiveChanges, readStreams } from "../../runtime/live-streams.js";
import { prefixWarnings } from "../../tables/events/prefixes.js";
import type { StatusCheck } from "./findings.js";

export const checkStreams: StatusCheck = async (runtime) => {
  const { config, lake } = runtime;
  let streams: Streams;
  let isUnread: boolean;
  try {
    streams = await readStreams(runtime);
    isUnread = !hasLiveChanges(config) && (await readStoredStreams(lake)) !== undefined;
  } catch (error) {
    const problem =
      error instanceof StreamsLost
        ? { cause: `${error.fault}, so no tracking call is taken or loaded`, fix: RESTORE_STREAMS }
        : { cause: messageOf(error), fix: "check your access to the bucket" };
    return { problems: [{ part: "sources and rules", ...problem }] };
  }
  return {
    warnings: [
      ...sourcesWithoutRule(streams).map(
        ({ id }) =>
          `no rule takes the source ${id}, so its calls are logged but reach no table; run "martsync rules add", then "martsync merge --only events --full"`,
      ),
      ...(streams.ignored ?? []).map(
        ({ kind, id, reason }) =>
          `the stored ${kind} ${id} is ignored: ${reason}; see "martsync ${kind}s remove"`,
      ),
      ...(isUnread
        ? ["events.live_changes is off, so the stored sources, rules and revocations don't apply"]
        : []),
      ...prefixWarnings(rulesOf(streams), (await readEventLoadRecord(lake)).prefixes),
    ],
  };
};
