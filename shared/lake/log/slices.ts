import { fileKey, type LogFile } from "../layout.js";
import { runOfFolder } from "../reconcile-runs.js";
import { writesOf } from "./follow.js";
import type { PlannedFolder } from "./plan.js";

// These keep a slice's statements short, whatever its size in bytes.
const MAX_FOLDERS = 200;
const MAX_NAMED_FILES = 1000;
const MAX_FILES = 200_000;

/** Files that are taken in together, and then stay taken in. */
export interface Slice {
  readonly files: LogFile[];
  /** The keys of their writes that the consumer hasn't had. */
  readonly fresh: Set<string>;
}

export interface SliceOptions {
  readonly maxBytes: number;
  /** A warehouse that reads whole folders must not get one in pieces, or it would read it for each. */
  readonly byFile: boolean;
  readonly reread: boolean;
  /** How many files the warehouse can be given by name. */
  readonly maxNamed?: number;
}

export async function* slices(
  folders: AsyncIterable<PlannedFolder> | Iterable<PlannedFolder>,
  options: SliceOptions,
): AsyncGenerator<Slice> {
  const maxFiles = options.byFile ? (options.maxNamed ?? MAX_NAMED_FILES) : MAX_FILES;
  let slice: Slice = { files: [], fresh: new Set() };
  let [bytes, count] = [0, 0];
  const seen = new Set<string>();
  function* cut(): Generator<Slice> {
    if (slice.files.length > 0) yield slice;
    slice = { files: [], fresh: new Set() };
    [bytes, count] = [0, 0];
    seen.clear();
  }
  for await (const folder of folders) {
    // Consumers keep a reconcile run's DELETEs apart, so that they can be taken back.
    const alone = runOfFolder(folder.folder) !== undefined;
    if (alone) yield* cut();
    const fresh = new Set(folder.fresh);
    const files = options.reread ? folder.files : [...folder.fresh, ...(folder.recheck ?? [])];
    for (const [index, file] of files.entries()) {
      slice.files.push(file);
      for (const identity of fresh.has(file) ? writesOf(file) : [])
        if (!folder.had?.has(identity)) slice.fresh.add(fileKey({ ...file, identity }));
      count += writesOf(file).length;
      bytes += file.size;
      seen.add(folder.folder);
      if (!options.byFile && index < files.length - 1) continue;
      const full = slice.files.length >= maxFiles || count >= MAX_FILES;
      if (bytes >= options.maxBytes || seen.size >= MAX_FOLDERS || full) yield* cut();
    }
    if (alone) yield* cut();
  }
  yield* cut();
}
