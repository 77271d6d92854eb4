// A technical id's key comes from what its prefix means. If that changed, later DELETEs would miss the stored rows for
// good. So each prefix's meaning is recorded before its first id is stored, and another is refused from then on.

import * as z from "zod";
import { UsageError } from "../base/errors.js";
import type { PrefixMeaning, TechnicalIdPrefixes } from "../model/documents/values/technical-ids.js";
import { ControlObject } from "./control.js";
import type { Lake } from "./lake.js";

const meaningShape = z.object({
  registry_type: z.string(),
  has_registry_id: z.boolean(),
  keep_prefix: z.boolean(),
});
type Recorded = z.infer<typeof meaningShape>;

// One object each, since the functions that write the log may create objects, and not replace them.
const nameOf = (prefix: string): string => `prefixes/${encodeURIComponent(prefix)}.json`;

function asRecorded({ registry_type, has_registry_id, keep_prefix = false }: PrefixMeaning): Recorded {
  return { registry_type, has_registry_id, keep_prefix };
}

async function compare(lake: Lake, prefix: string, meaning: PrefixMeaning): Promise<void> {
  const recorded = JSON.stringify(await new ControlObject(lake, nameOf(prefix), meaningShape).read());
  if (recorded === undefined || recorded === JSON.stringify(asRecorded(meaning))) return;
  throw new UsageError(
    `ids with the prefix "${prefix}" are stored already, and replication.technical_id_prefixes would give them another key, so that later DELETEs missed them. ` +
      `Set "${prefix}" back to ${recorded}, or make a new replication, with its own id and tables`,
  );
}

/** Throws if the configuration gives a stored id's prefix another meaning. */
export async function compareUsedPrefixes(lake: Lake, prefixes: TechnicalIdPrefixes): Promise<void> {
  await Promise.all([...prefixes].map(([prefix, meaning]) => compare(lake, prefix, meaning)));
}

export async function recordPrefix(lake: Lake, prefix: string, meaning: PrefixMeaning): Promise<void> {
  const isNew = await new ControlObject(lake, nameOf(prefix), meaningShape).create(asRecorded(meaning));
  if (!isNew) await compare(lake, prefix, meaning);
}

/** Prefixes for a decoder, which keep track of those that it looks up. */
export class UsedPrefixes extends Map<string, PrefixMeaning> {
  private readonly used = new Map<string, PrefixMeaning>();
  private readonly recorded = new Set<string>();

  override get(prefix: string): PrefixMeaning | undefined {
    const meaning = super.get(prefix);
    if (meaning) this.used.set(prefix, meaning);
    return meaning;
  }

  /** Call it before writing what was decoded. */
  async record(lake: Lake): Promise<void> {
    for (const [prefix, meaning] of this.used) {
      if (!this.recorded.has(prefix)) await recordPrefix(lake, prefix, meaning);
      this.recorded.add(prefix);
    }
  }
}
