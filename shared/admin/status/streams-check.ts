import { messageOf } from "../../base/errors.js";
import { readEventLoadRecord } from "../../lake/event-load-record.js";
import { readStoredStreams } from "../../lake/stored-streams.js";
import { rulesOf } from "../../model/calls/rules.js";
import { sourcesWithoutRule } from "../../model/calls/sources.js";
import type { Streams } from "../../model/calls/streams.js";
import { hasLiveChanges, readStreams } from "../../runtime/live-streams.js";
import { prefixWarnings } from "../../tables/events/prefixes.js";
import type { StatusCheck } from "./findings.js";

const FIX =
  "restore it from an earlier version; deleting it forgets the stored sources and rules, and makes revoked keys good again";

export const checkStreams: StatusCheck = async (runtime) => {
  const { config, lake } = runtime;
  let streams: Streams;
  try {
    streams = await readStreams(runtime);
  } catch (error) {
    return { problems: [{ part: "sources and rules", cause: messageOf(error), fix: FIX }] };
  }
  const isUnread = !hasLiveChanges(config) && (await readStoredStreams(lake)) !== undefined;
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
