// The one way in which compaction and erasure put a new file into the log.
import type { Logger } from "../../base/logger.js";
import type { Clock } from "../../base/time.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { ErasureList, Erasures } from "../erasure/erasure-list.js";
import { type HourFolder, type Lake, listFolder, type Place } from "../lake.js";
import type { LogFile } from "../layout.js";
import { findObject } from "../storage/storage.js";
import { isTrusted } from "./file-names.js";
import { isReservation, reservationFor } from "./reservations.js";

/** What it takes to change the log. */
export interface LogAccess {
  readonly lake: Lake;
  readonly erasures: Erasures;
  readonly logger: Logger;
  readonly clock: Clock;
}

export interface Replacement {
  readonly type: RecordType;
  /** One of the files that it was made from. It goes into the same folder. */
  readonly input: LogFile;
  readonly baseName: string;
  readonly bytes: Buffer;
  /** The erasure list that its records were filtered with. */
  readonly list: ErasureList;
}

/**
 * Stores the file, unless someone has been erased or the input has left the log since it was read. Whoever does
 * either later finds the reservation or the file. The caller then deletes the inputs.
 */
export async function storeReplacement(
  { lake: { storage, layout }, erasures }: LogAccess,
  { type, input, baseName, bytes, list }: Replacement,
): Promise<LogFile | undefined> {
  const name = input.name.slice(0, -input.baseName.length) + baseName;
  const stored = (generation: string | undefined, size = bytes.length): LogFile | undefined =>
    generation === undefined
      ? undefined
      : layout.parseLogFile({ name, size, generation, createdAt: input.createdAt });

  let reservation = await storage.create(name, reservationFor(type));
  if (reservation === undefined) {
    // The name follows from the inputs and the list, so an earlier attempt or a rival has set out to do the same.
    const found = await storage.read(name);
    if (!found || !isReservation(found.bytes)) return stored(found?.generation, found?.bytes.length);
    reservation = found.generation;
  }
  const isCurrent =
    (await erasures.refresh()).version === list.version &&
    (await findObject(storage, input.name))?.generation === input.generation;
  if (isCurrent) return stored(await storage.replace(name, bytes, reservation));
  await storage.delete(name, reservation);
  return undefined;
}

/** Lists a folder once no rewrite that began before this version of the erasure list can still add to it. */
export async function listAfterStaleRewrites(
  lake: Lake,
  place: Place,
  { version }: ErasureList,
): Promise<HourFolder> {
  for (;;) {
    const listed = await listFolder(lake, place);
    const stale = listed.reserved.filter(({ baseName }) => !isTrusted(baseName, version));
    if (stale.length === 0) return listed;
    for (const { name, generation } of stale) await lake.storage.delete(name, generation);
  }
}
