// Compaction joins files into one, and lists them in a manifest. That is written first, and outlasts erasures.
import * as z from "zod";
import { ControlObject } from "./control.js";
import { isJoined } from "./file-names.js";
import { type Lake, listFolder } from "./lake.js";
import { fileKey, type LogFile, originalKeys } from "./layout.js";

const manifestShape = z.object({
  baseName: z.string(),
  /** The CRC-32 of its records, uncompressed. */
  checksum: z.number(),
  members: z.array(
    z.object({ identity: z.string(), baseName: z.string(), size: z.number(), checksum: z.number() }),
  ),
});

export type Manifest = z.infer<typeof manifestShape>;

function manifestName(file: LogFile): string {
  return `joined/${fileKey(file)}.json`;
}

export async function readManifest(lake: Lake, file: LogFile): Promise<Manifest | undefined> {
  if (!isJoined(file.identity)) return undefined;
  return new ControlObject(lake, manifestName(file), manifestShape).read();
}

export async function writeManifest(lake: Lake, file: LogFile, manifest: Manifest): Promise<void> {
  await new ControlObject(lake, manifestName(file), manifestShape).create(manifest);
}

export function deleteManifest({ storage, layout }: Lake, file: LogFile): Promise<void> {
  return storage.delete(layout.control(manifestName(file)));
}

/** A joined file whose manifest is lost stands for itself, and so is merged as a new one. */
export async function withMembers(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const known: LogFile[] = [];
  for (const file of files) {
    const manifest = file.members || !isJoined(file.identity) ? undefined : await readManifest(lake, file);
    known.push(manifest ? { ...file, members: manifest.members } : file);
  }
  return known;
}

/** Leaves out the files that a joined one among them holds, which compaction has yet to remove. */
export function withoutLeftovers(files: readonly LogFile[]): LogFile[] {
  const joined = new Set(files.filter((file) => file.members).flatMap(originalKeys));
  return files.filter((file) => joined.size === 0 || !joined.has(fileKey(file)));
}

/** The files that hold these files' records now: themselves, cleaned copies or joined files. */
export async function findSuccessors(lake: Lake, files: readonly LogFile[]): Promise<LogFile[]> {
  const wanted = new Set(files.flatMap(originalKeys));
  const successors: LogFile[] = [];
  for (const place of new Map(files.map((file) => [`${file.recordName}/${file.folder}`, file])).values()) {
    for (const file of withoutLeftovers(await withMembers(lake, await listFolder(lake, place))))
      if (originalKeys(file).some((key) => wanted.has(key))) successors.push(file);
  }
  return successors;
}
