import { UsageError } from "../../base/errors.js";
import type { Lake } from "../../lake/lake.js";
import { readSettingsFile } from "../../runtime/config/load.js";
import { NAME_KINDS, type NamedId, storedNames } from "../../tables/views/names.js";
import { readNames } from "./read-names.js";

const MAX_NAMES = 100_000;

export interface NamesReport {
  readonly kind: NamedId["kind"];
  added: number;
  changed: number;
  unchanged: number;
  /** Ids that the file gives no name. They keep the one that they had. */
  without_name: number;
}

/** Updates the names that the file has, and keeps the others. */
export async function importNames(lake: Lake, file: string, kind: NamedId["kind"]): Promise<NamesReport> {
  if (!NAME_KINDS.includes(kind)) throw new UsageError(`--kind must be one of ${NAME_KINDS.join(", ")}`);
  const given = readNames(await readSettingsFile(file, "the names"), kind, file);
  const none = { kind, added: 0, changed: 0, unchanged: 0, without_name: 0 };
  let report: NamesReport = none;
  await storedNames(lake).update((stored) => {
    report = { ...none };
    const names = new Map(stored?.names.map((one) => [`${one.kind} ${one.id}`, one]));
    for (const [id, name] of given) {
      const before = names.get(`${kind} ${id}`)?.name;
      report[!name ? "without_name" : !before ? "added" : before === name ? "unchanged" : "changed"]++;
      if (name) names.set(`${kind} ${id}`, { kind, id, name });
    }
    if (names.size > MAX_NAMES)
      throw new UsageError(`${file}: a replication keeps at most ${MAX_NAMES} names`);
    return { names: [...names.values()] };
  });
  return report;
}
