// The object that holds the sources, keys and rules that change while running. A copy is written after each
// change. It shows that the object existed and how far it had got, so that a loss can't bring revoked keys back.
import { NOTHING_STORED, type StoredStreams, storedStreams } from "../model/calls/streams.js";
import { ControlObject, DamagedRecord } from "./control.js";
import type { Lake } from "./lake.js";

export const STREAMS_OBJECT = "streams.json";
// The name is fixed, since `collect` may read these two objects but not list the bucket.
export const STREAMS_COPY = "streams.copy.json";

export const RESTORE_STREAMS = 'run "martsync sources restore"';

/** The object is missing, damaged or older than it once was. */
export class StreamsLost extends Error {
  constructor(readonly fault: string) {
    super(
      `${fault}. Revoked keys could work again, so no call is taken until it is restored: ${RESTORE_STREAMS}`,
    );
  }
}

function controlObject(lake: Lake, name: string): ControlObject<StoredStreams> {
  return new ControlObject(lake, name, storedStreams);
}

type Found = StoredStreams | "missing" | "damaged";

async function find(lake: Lake, name: string): Promise<Found> {
  try {
    return (await controlObject(lake, name).read()) ?? "missing";
  } catch (error) {
    if (error instanceof DamagedRecord) return "damaged";
    throw error;
  }
}

function versionOf(found: Found): number {
  return typeof found === "string" ? 0 : found.version;
}

function faultOf(stored: Found, copy: Found, seenVersion = 0): string | undefined {
  if (stored === "damaged") return "is damaged";
  const isBehind = versionOf(stored) < Math.max(versionOf(copy), seenVersion);
  if (stored === "missing") return isBehind || copy === "damaged" ? "is gone" : undefined;
  return isBehind ? "is older than it once was" : undefined;
}

function requireWhole(
  lake: Lake,
  stored: Found,
  copy: Found,
  seenVersion?: number,
): StoredStreams | undefined {
  const fault = faultOf(stored, copy, seenVersion);
  if (fault)
    throw new StreamsLost(`${lake.layout.control(STREAMS_OBJECT)} in ${lake.storage.location} ${fault}`);
  return typeof stored === "string" ? undefined : stored;
}

/** The copy is written last and read first, so a change in between can't look like a loss. */
async function findBoth(lake: Lake): Promise<{ stored: Found; copy: Found }> {
  const copy = await find(lake, STREAMS_COPY);
  return { copy, stored: await find(lake, STREAMS_OBJECT) };
}

/** Nothing if there has never been one. Throws `StreamsLost`, also if it is older than `seenVersion`. */
export async function readStoredStreams(
  lake: Lake,
  seenVersion?: number,
): Promise<StoredStreams | undefined> {
  const { stored, copy } = await findBoth(lake);
  return requireWhole(lake, stored, copy, seenVersion);
}

async function updateCopy(lake: Lake, stored: StoredStreams): Promise<void> {
  const copy = controlObject(lake, STREAMS_COPY);
  try {
    await copy.update((current) => (current && current.version >= stored.version ? undefined : stored));
  } catch (error) {
    if (!(error instanceof DamagedRecord)) throw error;
    await copy.write(stored);
  }
}

/** Makes up for a copy that a crash or an earlier release didn't write. */
export async function copyStoredStreams(lake: Lake): Promise<void> {
  const stored = await readStoredStreams(lake);
  if (stored) await updateCopy(lake, stored);
}

/** Makes the object and its copy, with nothing in them, unless they exist or are lost. */
export async function createStoredStreams(lake: Lake): Promise<void> {
  if (!(await readStoredStreams(lake))) await controlObject(lake, STREAMS_OBJECT).create(NOTHING_STORED);
  await copyStoredStreams(lake);
}

/** If someone else writes first, `edit` is run again on what they wrote. */
export async function changeStoredStreams(
  lake: Lake,
  now: number,
  edit: (draft: StoredStreams) => void | Promise<void>,
): Promise<StoredStreams> {
  const seenVersion = (await readStoredStreams(lake))?.version;
  const changed = await controlObject(lake, STREAMS_OBJECT).update(async (current) => {
    const draft =
      requireWhole(lake, current ?? "missing", "missing", seenVersion) ?? structuredClone(NOTHING_STORED);
    await edit(draft);
    draft.version = Math.max(draft.version + 1, now);
    return draft;
  });
  await updateCopy(lake, changed);
  return changed;
}

export type Restoration = "restored" | "not_lost" | "no_copy";

/** Puts `given`, or else the copy, in the place of a lost object. A key that any of them revokes stays revoked. */
export async function restoreStoredStreams(
  lake: Lake,
  now: number,
  given?: StoredStreams,
): Promise<Restoration> {
  const { stored, copy } = await findBoth(lake);
  // If the copy went with the object, only the user knows that there was one.
  if (!faultOf(stored, copy) && (!given || versionOf(stored) > 0))
    return versionOf(stored) > 0 ? "not_lost" : "no_copy";
  const known = [stored, copy, given].filter((found) => typeof found === "object");
  const source = given ?? copy;
  if (typeof source === "string") return "no_copy";
  const restored = {
    ...source,
    revoked: Object.fromEntries(known.flatMap(({ revoked }) => Object.entries(revoked))),
    version: Math.max(now, ...known.map(({ version }) => version + 1)),
  };
  await controlObject(lake, STREAMS_OBJECT).write(restored);
  await updateCopy(lake, restored);
  return "restored";
}
