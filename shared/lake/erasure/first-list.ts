// The list that a replication starts with, when its control folder holds nothing yet.

import type { Lake } from "../lake.js";
import { ErasureList, Erasures } from "./erasure-list.js";
import { erasureVersionOf } from "./name-versions.js";
import { otherReplications } from "./other-replications.js";
import { listName, markVersion } from "./stored-list.js";

// This runs in a function's cold start. Past it, the warehouse is what notices a lost list.
const NAMES_AT_START = 50_000;

/** Takes over the lists of the bucket's other replications. Throws if its own files show that it had a list. */
export async function startErasureList(lake: Lake): Promise<void> {
  const erasures = new Erasures(lake);
  if ((await erasures.refresh()).version > 0) return;
  const shown = await erasureVersionOf(lake, NAMES_AT_START);
  if (shown > 0) {
    // Another process may have started the list meanwhile, and written files.
    if ((await erasures.refresh()).version === 0) await markVersion(lake, shown);
  } else {
    let inherited = ErasureList.EMPTY;
    for (const other of await otherReplications(lake)) {
      const { entries, identifiers } = await new Erasures(other).read();
      inherited = inherited.joined(entries, identifiers);
    }
    if (inherited.version === 0) return;
    // Whoever gets there first has read the same lists.
    await lake.storage.create(
      listName(lake),
      ErasureList.of(1, inherited.entries, inherited.identifiers).toBytes(),
    );
  }
  await erasures.refresh();
}
