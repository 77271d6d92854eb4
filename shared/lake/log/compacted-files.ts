// Compaction joins files into one, and lists them in a manifest. That is written first, and outlasts erasures.
import * as z from "zod";
import { ControlObject } from "../control.js";
import { type Lake, type Place, placeKey } from "../lake.js";
import { type FileRecord, fileKey, type LogFile } from "../layout.js";
import { isCompacted } from "./file-names.js";

const manifestShape = z.object({
  baseName: z.string(),
  /** The CRC-32 of its records, uncompressed. */
  checksum: z.number(),
  members: z.array(
    z.object({ identity: z.string(), baseName: z.string(), size: z.number(), checksum: z.number() }),
  ),
});

export type Manifest = z.infer<typeof manifestShape>;

export function manifestOf(lake: Lake, file: Place & Pick<LogFile, "identity">): ControlObject<Manifest> {
  return new ControlObject(lake, `joined/${fileKey(file)}.json`, manifestShape);
}

/** For a folder that has no files left. */
export async function deleteManifests({ storage, layout }: Lake, place: Place): Promise<void> {
  for await (const { name } of storage.list(layout.control(`joined/${placeKey(place)}/`)))
    await storage.delete(name);
}

/** How many files each compacted hour has become, without listing them. */
export async function countCompactedFiles(
  { storage, layout }: Lake,
  recordName: string,
): Promise<Map<string, number>> {
  const prefix = layout.control(`joined/${recordName}/`);
  const counts = new Map<string, number>();
  for await (const { name } of storage.list(prefix)) {
    const folder = name.slice(prefix.length, name.lastIndexOf("/"));
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  return counts;
}

/** The files, as they were first written, whose records this one holds. */
export function originalsOf(file: LogFile): readonly FileRecord[] {
  return file.members ?? [file];
}

/** A compacted file whose manifest is lost stands for itself, and so is merged as a new one. */
export async function withMembers(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const known: LogFile[] = [];
  for (const file of files) {
    const manifest =
      file.members || !isCompacted(file.identity) ? undefined : await manifestOf(lake, file).read();
    known.push(manifest ? { ...file, members: manifest.members } : file);
  }
  return known;
}

/** Leaves out the files that a compacted one among them holds, which compaction has yet to remove. */
export function withoutLeftovers(files: readonly LogFile[]): LogFile[] {
  const replaced = new Set<string>();
  for (const { recordName, folder, members = [] } of files)
    for (const { identity } of members) replaced.add(fileKey({ recordName, folder, identity }));
  return files.filter((file) => replaced.size === 0 || !replaced.has(fileKey(file)));
}
