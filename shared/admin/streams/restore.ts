import * as z from "zod";
import { messageOf, UsageError } from "../../base/errors.js";
import { restoreStoredStreams, STREAMS_COPY, STREAMS_OBJECT } from "../../lake/stored-streams.js";
import { type StoredStreams, storedStreams } from "../../model/calls/streams.js";
import { readSettingsFile } from "../../runtime/config/load.js";
import type { Runtime } from "../../runtime/runtime.js";

async function readSaved(file: string): Promise<StoredStreams> {
  const text = await readSettingsFile(file, "the sources and rules");
  try {
    return storedStreams.parse(JSON.parse(text));
  } catch (cause) {
    const fault = cause instanceof z.ZodError ? z.prettifyError(cause) : messageOf(cause);
    throw new UsageError(`${file} is no saved ${STREAMS_OBJECT}: ${fault}`, { cause });
  }
}

/** Brings back lost sources, keys and rules, from `file` or else from their copy. Says whether they were lost. */
export async function restoreStreams({ lake, logger, wallClock }: Runtime, file?: string): Promise<boolean> {
  const outcome = await restoreStoredStreams(
    lake,
    wallClock(),
    file === undefined ? undefined : await readSaved(file),
  );
  if (outcome === "no_copy") {
    throw new UsageError(
      `${lake.layout.control(STREAMS_COPY)} holds nothing to restore from; take the last good ${STREAMS_OBJECT} from the bucket's deleted objects or a backup, and give it as a file`,
    );
  }
  if (outcome === "restored") logger.info({ event: "streams_changed" }, "restored the sources and rules");
  return outcome === "restored";
}
