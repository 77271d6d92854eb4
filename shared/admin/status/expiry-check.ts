import { DAY_MS } from "../../base/time.js";
import { oldestHourEnd } from "../../lake/log/expiry.js";
import { trackingEvent } from "../../model/calls/record.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import { dueBy, TOLERATED_DELAY_MS } from "../compact/expire.js";
import type { StatusCheck } from "./findings.js";

/** It goes by the files that are there, so it also notices that `compact` isn't running at all. */
export const checkExpiry: StatusCheck = async (runtime) => {
  const due = dueBy(runtime);
  if (due === undefined) return {};
  const ends = [...DOCUMENT_TYPES, trackingEvent].map(({ recordName }) =>
    oldestHourEnd(runtime.lake, recordName),
  );
  const oldest = Math.min(...(await Promise.all(ends)));
  if (due - oldest <= TOLERATED_DELAY_MS) return {};
  return {
    problems: [
      {
        part: "log expiry",
        cause: `the log still has files from before ${new Date(oldest).toISOString()}, which were due to expire ${Math.floor((due - oldest) / DAY_MS)} days ago`,
        fix: 'run "martsync merge" and then "martsync compact", which says what holds them back',
      },
    ],
  };
};
