import type { NamesReport } from "../admin/names/import-names.js";
import type { NamedId } from "../tables/views/names.js";
import type { Session, WorkOptions } from "./session.js";

export type { NamedId, NamesReport };

type Options = Pick<WorkOptions, "signal">;

export interface NamesApi {
  /** Keeps the names in a file of CSV or of the platform's JSON. The next merge shows them as `martsync_names`. */
  importNames(file: string, options: Options & Pick<NamedId, "kind">): Promise<NamesReport>;
  /** The names that the bucket keeps. It doesn't open the warehouse. */
  names(options?: Options & Partial<Pick<NamedId, "kind">>): Promise<NamedId[]>;
}

export function namesApi(session: Session): NamesApi {
  const { lake } = session.runtime;
  return {
    importNames: (file, options) =>
      session.call(options, async () =>
        (await import("../admin/names/import-names.js")).importNames(lake, file, options.kind),
      ),
    names: (options = {}) =>
      session.call(options, async () => {
        const stored = await (await import("../tables/views/names.js")).storedNames(lake).read();
        return stored?.names.filter(({ kind }) => kind === (options.kind ?? kind)) ?? [];
      }),
  };
}
