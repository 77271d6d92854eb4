import type { LogFile } from "../../lake/layout.js";
import { unaccountedFor } from "../../lake/log/follow.js";
import { originalOf } from "../../lake/quarantine.js";
import type { StatusCheck } from "./findings.js";

/** A file of ours holds acknowledged messages, so it is missed until it is back in the log or given up. */
export const checkFiles: StatusCheck = async ({ lake }) => {
  const moved: LogFile[] = [];
  for await (const object of lake.storage.list(lake.layout.quarantine)) {
    const file = originalOf(lake, object);
    if (file) moved.push(file);
  }
  const [first, ...more] = await unaccountedFor(lake, moved);
  if (!first) return {};
  const which = more.length > 0 ? `${first.name} and ${more.length} more` : first.name;
  return {
    warnings: [
      `the records of a damaged file that martsync wrote are unaccounted for, so state may lack updates and deletes: ${which}. Put a sound copy back under that name, or have the documents sent again and delete the file from ${lake.layout.quarantine}`,
    ],
  };
};
