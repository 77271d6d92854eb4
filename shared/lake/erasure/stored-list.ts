// The erasure list as it lies in the bucket. Beside it, an object is named after its version, so that
// one listing shows a list that is gone or was put back to an older one.
import * as z from "zod";
import { LastingError } from "../../base/lasting.js";
import type { Lake } from "../lake.js";
import type { StoredObject } from "../storage/storage.js";

const STEM = "erased.";
export const LIST_FORMAT = 2;

const digest = z.string().regex(/^[\da-f]{64}$/);
/** An address or account that was erased, so that a late record can't bring it back under another user point. */
export const erasedIdentifier = z.object({
  /** Of an account. */
  compartment: z.string().optional(),
  /** The SHA-256 of its normal form, and for an address that of each of its hashes. */
  values: z.array(digest),
  /** The user points that were known to have had it. */
  holders: z.array(digest),
  /** When it was erased, in epoch milliseconds. */
  until: z.int(),
});
export type ErasedIdentifier = z.infer<typeof erasedIdentifier>;

const storedList = z.object({
  format: z.number(),
  version: z.int().nonnegative(),
  /** Maps the SHA-256 of `<kind>:<id>` to the id's tag. */
  ids: z.record(digest, z.int()),
  /** Absent in format 1. For those of `ids` that were allowed again: the last time that stays erased, in epoch milliseconds. */
  allowed: z.record(digest, z.int()).optional(),
  identifiers: z.array(erasedIdentifier).optional(),
});
export type StoredList = z.infer<typeof storedList>;

export const RESTORE_ADVICE =
  'run "martsync erase --restore-list" to take the warehouse\'s copy, or "martsync erase --import-list FILE"';

/** The list is missing, unreadable or older than it once was. */
export class ErasureListLost extends LastingError {
  constructor(readonly fault: string) {
    super(
      `${fault}. Erased people could come back, so nothing is written or merged until it is restored: ${RESTORE_ADVICE}`,
    );
  }
}

export function listName({ layout }: Lake): string {
  return layout.control(`${STEM}json`);
}

/** Undefined if it is damaged. */
export function parseList(name: string, text: string): StoredList | undefined {
  let json: { format?: unknown } | null;
  try {
    json = JSON.parse(text);
  } catch {
    return undefined;
  }
  if (typeof json?.format === "number" && json.format > LIST_FORMAT)
    throw new LastingError(`${name} is in a format that this martsync doesn't know; upgrade martsync`);
  return storedList.safeParse(json).data;
}

export interface ListObjects {
  readonly list: StoredObject | undefined;
  /** The versions that the list is known to have reached. */
  readonly versions: readonly number[];
}

function markerName({ layout }: Lake, version: number): string {
  return layout.control(`${STEM}version-${version}`);
}

export async function findListObjects(lake: Lake): Promise<ListObjects> {
  let list: StoredObject | undefined;
  const versions: number[] = [];
  for await (const object of lake.storage.list(lake.layout.control(STEM))) {
    const version = /\.version-(\d+)$/.exec(object.name)?.[1];
    if (version) versions.push(Number(version));
    else if (object.name === listName(lake)) list = object;
  }
  return { list, versions };
}

/** Creating is all that it takes, which the ingest functions may do too. */
export async function markVersion(lake: Lake, version: number): Promise<void> {
  await lake.storage.create(markerName(lake, version), Buffer.from(`${version}\n`));
}

export async function dropMarkersBefore(lake: Lake, version: number): Promise<void> {
  for (const older of (await findListObjects(lake)).versions)
    if (older < version) await lake.storage.delete(markerName(lake, older));
}
