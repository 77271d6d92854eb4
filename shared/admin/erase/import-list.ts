// Adds a copy of an erasure list to the bucket's, or puts it in the place of one that is lost.

import { UsageError } from "../../base/errors.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { erasureVersionOf } from "../../lake/erasure/name-versions.js";
import { listReceipts, newRequest, recordRequest } from "../../lake/erasure/requests.js";
import { findListObjects, listName, parseList } from "../../lake/erasure/stored-list.js";
import type { Lake } from "../../lake/lake.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import { readListCopy } from "../../tables/run/erasure-copy.js";
import { finishRequests } from "./erase.js";
import type { EraseOptions, EraseReport } from "./report.js";

export interface ImportOptions extends EraseOptions {
  /** Restore from a copy that is older than the lost list. Whoever was erased since must be erased again. */
  readonly acceptOlder?: boolean;
  /** Called with the number of ids in the copy, before anything is changed. Throw to stop there. */
  readonly approve?: (plan: { readonly ids: number }) => void | Promise<void>;
}

export interface ImportReport extends EraseReport {
  /** The list as it is now. */
  readonly list: { readonly version: number; readonly ids: number };
}

/** What is left of the bucket's list, and the newest version that anything there shows. */
async function readRemains(lake: Lake): Promise<{ own: ErasureList; generation?: string; shown: number }> {
  const { versions } = await findListObjects(lake);
  const read = await lake.storage.read(listName(lake));
  const stored = read && parseList(listName(lake), read.bytes.toString());
  const own = stored ? new ErasureList(stored) : ErasureList.EMPTY;
  const receipts = (await listReceipts(lake)).map(({ list_version }) => list_version);
  const shown = [...versions, ...receipts].reduce((a, b) => Math.max(a, b), read ? 1 : 0);
  const inNames = own.version > 0 && own.version >= shown ? 0 : await erasureVersionOf(lake);
  return { own, generation: read?.generation, shown: Math.max(shown, inNames) };
}

async function takeCopy(
  runtime: Runtime,
  action: "import_list" | "restore_list",
  copy: ErasureList,
  source: string,
  options: ImportOptions,
): Promise<ImportReport> {
  const { lake, erasures } = runtime;
  const { own, shown } = await readRemains(lake);
  const lost = own.version < shown;
  if (lost && copy.version < shown && !options.acceptOlder) {
    const has = copy.version > 0 ? `has version ${copy.version}` : "has no whole copy with a version";
    throw new Error(
      `${source} ${has}, and the bucket shows that the erasure list had reached ${shown}, so people could come back. ` +
        "Restore it from a newer copy; if there is none, add --accept-older, and repeat the later requests",
    );
  }
  if (!lost && copy.entries.length === 0) throw new UsageError(`${source} holds no erased id`);
  await options.approve?.({ ids: copy.entries.length });

  // A new replication takes over the lists of the others in its bucket first.
  if (!lost) await requireSameSelection(runtime);
  const request = newRequest(action, [], runtime.clock(), options.reference);
  await recordRequest(lake, request);
  const { own: base, generation } = await readRemains(lake);
  // What is left of a lost list is the older of the two, so it doesn't say who is allowed again.
  const joined = lost
    ? ErasureList.of(0, [...base.entries, ...copy.entries], base.joined([], copy.identifiers).identifiers)
    : base.joined(
        copy.entries.filter(({ digest }) => action === "import_list" || base.until(digest) === undefined),
        copy.identifiers,
      );
  const isCopy = joined.stamp === copy.stamp && copy.version >= shown && copy.version > base.version;
  if (isCopy || joined !== base) {
    const version = isCopy ? copy.version : Math.max(shown, base.version, copy.version) + 1;
    await erasures.write(ErasureList.of(version, joined.entries, joined.identifiers), generation);
  }

  const report = await finishRequests(runtime, options, request);
  return { ...report, list: { version: erasures.current.version, ids: erasures.current.entries.length } };
}

/** `text` is an exported list, or any replication's `erased.json`. Its people are then erased here. */
export async function importList(
  runtime: Runtime,
  name: string,
  text: string,
  options: ImportOptions = {},
): Promise<ImportReport> {
  const stored = parseList(name, text);
  if (!stored)
    throw new UsageError(`${name} is not a whole erasure list; "martsync erase --export-list" writes one`);
  return takeCopy(runtime, "import_list", new ErasureList(stored), name, options);
}

export async function restoreList(runtime: Runtime, options: ImportOptions = {}): Promise<ImportReport> {
  const copy = await withWarehouse(runtime, readListCopy);
  return takeCopy(runtime, "restore_list", copy, "the warehouse", options);
}
