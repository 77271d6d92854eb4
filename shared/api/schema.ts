import type { InferredSchema } from "../admin/schema/inferred.js";
import type { Inputs } from "./input-files.js";
import { requireBucket } from "./local-data.js";
import type { Session, WorkOptions } from "./session.js";

export type { InferredSchema };

export interface SchemaApi {
  /**
   * Works out the Version 2 schema from files of messages, or without any from the `no_schema` dead letters.
   * It applies nothing. If they don't settle it, `OperationFailed` says what is lacking.
   */
  inferSchema(inputs?: Inputs, options?: WorkOptions): Promise<InferredSchema>;
}

export function schemaApi(session: Session): SchemaApi {
  const { runtime } = session;
  return {
    inferSchema: (inputs = [], options = {}) =>
      session.call(options, async (work) => {
        const { inferSchema, messagesWithoutSchema } = await import("../admin/schema/infer.js");
        if ([inputs].flat().length === 0) {
          requireBucket(runtime);
          return inferSchema(messagesWithoutSchema(runtime.lake, work.signal), "the no_schema dead letters");
        }
        const { findInputFiles, readInputFiles } = await import("./input-files.js");
        return inferSchema(readInputFiles(await findInputFiles(inputs), work), "these files");
      }),
  };
}
