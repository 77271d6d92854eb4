import type { Drift } from "../tables/feeds/drift.js";
import type { FieldLine, FieldList } from "../tables/feeds/field-list.js";
import type { SuggestedView } from "../tables/typed/suggest.js";
import { requireBucket } from "./local-data.js";
import type { Session, WorkOptions } from "./session.js";

export type { Drift, FieldLine, FieldList, SuggestedView };

export interface FieldsOptions extends Pick<WorkOptions, "signal"> {
  /** A state table, or an event table with or without its schema. */
  readonly table?: string;
}

export interface FieldsApi {
  /** The JSON paths that merges have sampled, and those that have drifted. It doesn't open the warehouse. */
  fields(options?: FieldsOptions): Promise<FieldList>;
  /** A `views` section of the configuration for those paths. */
  suggestViews(options?: FieldsOptions): Promise<{ views: Record<string, SuggestedView> }>;
}

export function fieldsApi(session: Session): FieldsApi {
  const { runtime } = session;
  return {
    fields: (options = {}) =>
      session.call(options, async () => {
        requireBucket(runtime);
        return (await import("../tables/feeds/field-list.js")).listFields(runtime, options.table);
      }),
    suggestViews: (options = {}) =>
      session.call(options, async () => {
        requireBucket(runtime);
        const groups = await (await import("../tables/feeds/field-list.js")).readGroups(
          runtime,
          options.table,
        );
        return { views: (await import("../tables/typed/suggest.js")).suggestViews(groups) };
      }),
  };
}
