// The library, `martsync/api`. Each file of api/ that is named here holds one area's methods and types.
// An area imports its heavy modules on first use, so that a command loads only what it runs.

import { checksApi } from "./api/checks.js";
import { consoleApi } from "./api/console.js";
import { deadLettersApi } from "./api/dead-letters.js";
import { typedError } from "./api/errors.js";
import { fieldsApi } from "./api/fields.js";
import { filesApi } from "./api/files.js";
import { ingestApi } from "./api/ingest.js";
import { lifecycleApi } from "./api/lifecycle.js";
import { mergeRunsApi } from "./api/merge-runs.js";
import { namesApi } from "./api/names.js";
import { type OpenOptions, openRuntime } from "./api/open-runtime.js";
import { peopleApi } from "./api/people.js";
import { personApi } from "./api/person.js";
import { publishingApi } from "./api/publishing.js";
import { reconcileApi } from "./api/reconcile.js";
import { schemaApi } from "./api/schema.js";
import { Session } from "./api/session.js";
import { setupApi } from "./api/setup.js";
import { streamsApi } from "./api/streams.js";
import { tablesApi } from "./api/tables.js";
import type { Config } from "./runtime/config/schema.js";

export type * from "./api/checks.js";
export type * from "./api/console.js";
export type * from "./api/dead-letters.js";
export type * from "./api/decode.js";
export { createDecoder, decode } from "./api/decode.js";
export {
  Aborted,
  BadInput,
  BadSettings,
  Busy,
  MartsyncError,
  NotFound,
  OperationFailed,
  UsageError,
} from "./api/errors.js";
export type * from "./api/fields.js";
export type * from "./api/files.js";
export type * from "./api/ingest.js";
export type * from "./api/lifecycle.js";
export type * from "./api/merge-runs.js";
export type * from "./api/names.js";
export type * from "./api/people.js";
export type * from "./api/person.js";
export type * from "./api/publishing.js";
export type * from "./api/reconcile.js";
export type * from "./api/schema.js";
export type { Progress, WorkOptions } from "./api/session.js";
export type * from "./api/setup.js";
export type * from "./api/streams.js";
export type * from "./api/tables.js";
export type { Outcome } from "./base/outcome.js";
export { JsonText } from "./connectors/warehouse/warehouse.js";
export type { Place } from "./model/messages/message.js";
export type { Config, OpenOptions };

function createMart(session: Session) {
  return {
    /** With every default filled in. */
    config: session.runtime.config as Readonly<Config>,
    /** The bucket's path or URL. */
    bucket: session.runtime.lake.storage.location,
    ...checksApi(session),
    ...consoleApi(session),
    ...deadLettersApi(session),
    ...ingestApi(session),
    ...lifecycleApi(session),
    ...mergeRunsApi(session),
    ...namesApi(session),
    ...peopleApi(session),
    ...personApi(session),
    ...publishingApi(session),
    ...reconcileApi(session),
    ...schemaApi(session),
    ...streamsApi(session),
    ...setupApi(session),
    ...fieldsApi(session),
    ...filesApi(session),
    ...tablesApi(session),
    /** Ends unfinished iterations and waits for running calls. Later calls are refused. */
    close: (): Promise<void> => session.close(),
  };
}

/** One replication. Each method returns what its command prints with `--json`. */
export type Mart = ReturnType<typeof createMart>;

/** Reads and checks the configuration. The warehouse is opened by each call that needs it. */
export async function open(options: OpenOptions = {}): Promise<Mart> {
  try {
    return createMart(new Session(await openRuntime(options)));
  } catch (error) {
    throw typedError(error);
  }
}
