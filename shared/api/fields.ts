import type { Drift } from "../tables/feeds/drift.js";
import type { FieldLine, FieldList } from "../tables/feeds/field-list.js";
import { requireBucket } from "./local-data.js";
import type { Session, WorkOptions } from "./session.js";

export type { Drift, FieldLine, FieldList };

export interface FieldsOptions extends Pick<WorkOptions, "signal"> {
  /** A state table, or an event table with or without its schema. */
  readonly table?: string;
}

export interface FieldsApi {
  /** The JSON paths that merges have sampled, and those that have drifted. It doesn't open the warehouse. */
  fields(options?: FieldsOptions): Promise<FieldList>;
}

export function fieldsApi(session: Session): FieldsApi {
  const { runtime } = session;
  return {
    fields: (options = {}) =>
      session.call(options, async () => {
        requireBucket(runtime);
        return (await import("../tables/feeds/field-list.js")).listFields(runtime, options.table);
      }),
  };
}
