// Rewrites the folders of the stored parts. It holds no lease, so merges go on, and many processes may do it at once.
import { randomInt } from "node:crypto";
import { searchFor } from "../../lake/erasure/file-search.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { listParts, type Part } from "../../lake/erasure/plans.js";
import { type Removal, recordRemovals } from "../../lake/erasure/removals.js";
import { cleanFolder } from "../../lake/log/clean-folder.js";
import type { Runtime } from "../../runtime/runtime.js";
import { CachedFileList } from "../compact/file-list.js";
import { idsIn } from "../person/id-sql.js";
import { LOG_TYPES } from "./plan-parts.js";
import type { EraseOptions } from "./report.js";

export interface PartOptions extends EraseOptions {
  /** At this version of the list, nobody else on it is in a file that a merge has read. Their ids spare most decoding. */
  readonly only?: { readonly version: number; readonly people: readonly HashedId[] };
  readonly onRemoved?: (removals: readonly Removal[]) => void;
}

/** So that processes which know nothing of each other seldom take the same part. */
function shuffled<T>(items: readonly T[]): T[] {
  const keyed = items.map((item) => ({ item, key: randomInt(2 ** 32) }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/** Says whether no part is left. It begins none after the deadline, but always one. */
export async function runParts(runtime: Runtime, options: PartOptions): Promise<boolean> {
  const { lake, wallClock } = runtime;
  const { only, onRemoved, onProgress, signal, deadline = Infinity } = options;
  const logs = LOG_TYPES.map((type) => ({
    type,
    fileList: new CachedFileList(runtime, type),
    blocks: only && {
      version: only.version,
      mayHold: searchFor(idsIn(type.fields, only.people).map(({ id }) => id)),
    },
  }));
  for (const { fileList } of logs) await fileList.open();

  async function runPart(part: Part, done: number, total: number): Promise<void> {
    const removals: Removal[] = [];
    function onErased(records: readonly string[][]): void {
      for (const digests of records) removals.push({ from: "log_records", digests, count: 1 });
      removals.push({ from: "log_files", digests: [...new Set(records.flat())], count: 1 });
    }
    for (const [index, { recordName, folder, files, sound }] of part.entries()) {
      const log = logs.find(({ type }) => type.recordName === recordName);
      if (!log)
        throw new Error(`an erasure names ${recordName}, which this martsync doesn't know; upgrade martsync`);
      const isSound = new Set(sound);
      onProgress?.(`cleaning ${log.type.table} ${folder}`, done * part.length + index, total * part.length);
      await cleanFolder(runtime, log.type, folder, {
        among: files,
        async willClean(file) {
          signal?.throwIfAborted();
          await log.fileList.willChange(file);
          return { onErased, only: isSound.has(file.identity) ? log.blocks : undefined };
        },
      });
      await log.fileList.refreshIfDue();
    }
    await recordRemovals(lake, removals);
    onRemoved?.(removals);
  }

  let worked = false;
  const isLate = (): boolean => worked && wallClock() > deadline;
  let parts = await listParts(lake);
  for (; parts.length > 0 && !isLate(); parts = await listParts(lake)) {
    for (const [index, stored] of shuffled(parts).entries()) {
      if (isLate()) break;
      const part = await stored.read();
      if (!part) continue;
      await runPart(part, index, parts.length);
      await stored.delete();
      worked = true;
    }
  }
  for (const { fileList } of logs) await fileList.refresh();
  return parts.length === 0;
}
