// Our partition ids have 18 digits: a random writer id of 12, a checksum of 3, and the last 3 of the
// erasure list's version that the file was filtered with. The platform counts its partitions from 0.
// A compacted file's writer id begins with 9, which no other does, and its offset is the tally of its members.
import { hash, randomInt } from "node:crypto";

const OWN_BASE_NAME = /^data_(\d{12})(\d{3})(\d{3})_offset_(\d+)\.avro$/;
const MIN_WRITER = 1e11;
const WRITERS = 8e11;
const VERSIONS = 1000;
const COMPACTED = /^9\d{11}_(\d+)(\d{5})$/;

function threeDigits(value: number): string {
  return String(value).padStart(3, "0");
}

function checksumOf(writer: string): string {
  return threeDigits((Number(writer) * 7 + 123) % 997);
}

export function randomWriterId(): string {
  return String(MIN_WRITER + randomInt(WRITERS));
}

export function partitionId(writer: string, erasureVersion: number): string {
  return writer + checksumOf(writer) + threeDigits(erasureVersion % VERSIONS);
}

export function dataBaseName(partition: string, fromOffset: number | string): string {
  return `data_${partition}_offset_${fromOffset}.avro`;
}

function ownParts(baseName: string): { writer: string; version: number; offset: string } | undefined {
  const [, writer, check, version, offset] = OWN_BASE_NAME.exec(baseName) ?? [];
  return writer && offset && check === checksumOf(writer)
    ? { writer, version: Number(version), offset }
    : undefined;
}

export function isOwn(baseName: string): boolean {
  return ownParts(baseName) !== undefined;
}

/** Whether martsync wrote this file, knowing of every erasure up to this version. */
export function isTrusted(baseName: string, erasureVersion: number): boolean {
  return ownParts(baseName)?.version === erasureVersion % VERSIONS;
}

/** The same for a file of dead letters. */
export function lettersAreTrusted(name: string, erasureVersion: number): boolean {
  return (
    /\/letters_\d{15}(\d{3})_offset_\d+\.jsonl$/.exec(name)?.[1] === threeDigits(erasureVersion % VERSIONS)
  );
}

/** `<writer>_<offset>`. Another writer's file gets a made-up writer, and a new one each time it is overwritten. */
export function identityOf(baseName: string, generation: string): string {
  const own = ownParts(baseName);
  if (own) return `${own.writer}_${own.offset}`;
  const digest = hash("md5", `${baseName}/${generation}`);
  const writer = MIN_WRITER + (Number.parseInt(digest.slice(0, 12), 16) % WRITERS);
  return `${writer}_${Number.parseInt(digest.slice(12, 18), 16)}`;
}

/** A new name with the same identity. */
export function cleanedBaseName(
  file: { baseName: string; identity: string },
  erasureVersion: number,
): string {
  const [writer = "", offset = ""] = file.identity.split("_");
  const name = dataBaseName(partitionId(writer, erasureVersion), offset);
  return name === file.baseName ? cleanedBaseName(file, erasureVersion + 1) : name;
}

/** How many files, and the sum of their identities' checksums. */
export interface Tally {
  readonly count: number;
  readonly checksum: number;
}

export function isCompacted(identity: string): boolean {
  return COMPACTED.test(identity);
}

/** A compacted file counts as its members, so compaction leaves a folder's tally as it was. */
export function tallyOf(files: readonly { identity: string }[]): Tally {
  let [count, checksum] = [0, 0];
  for (const { identity } of files) {
    const [, sum, members] = COMPACTED.exec(identity) ?? [];
    count += Number(members ?? 1);
    checksum += sum ? Number(sum) : Number.parseInt(hash("md5", identity).slice(0, 8), 16);
  }
  return { count, checksum };
}

/** The same files and list give the same name, so two compactions at once write one file. */
export function compactedBaseName(
  members: readonly { identity: string; baseName: string; checksum: number }[],
  erasureVersion: number,
): string {
  const parts = members.map(({ baseName, checksum }) => `${baseName}/${checksum}`);
  const digest = Number.parseInt(hash("md5", `${erasureVersion} ${parts.join()}`).slice(0, 12), 16);
  const writer = String(MIN_WRITER + WRITERS + (digest % MIN_WRITER));
  const { count, checksum } = tallyOf(members);
  return dataBaseName(partitionId(writer, erasureVersion), checksum + String(count).padStart(5, "0"));
}
