// Keeps a warehouse in step with the log's expiry, whichever warehouse on the bucket brought that about.
import * as z from "zod";
import { inChunks } from "../../base/chunks.js";
import { LastingError } from "../../base/lasting.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import {
  type ExpiredFolder,
  type Expiry,
  expiryHours,
  finishStep,
  lackedBy,
  readExpiry,
  readStep,
} from "../../lake/log/expiry.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { RecordType } from "../../model/documents/fields.js";
import { Checkpoint } from "./checkpoints.js";
import { Progress } from "./progress.js";
import type { LeaseName, Run } from "./run.js";

const FOLDERS_PER_STATEMENT = 200;

/** The last step of the expiry that a lease's tables have followed, and the end of its last hour. */
const followedShape = z.object({ step: z.int().default(0), before: z.number().optional() }).prefault({});

function followedBy(lease: LeaseName): Checkpoint<z.infer<typeof followedShape>> {
  return new Checkpoint(`expiry:${lease}`, followedShape);
}

function typesOf({ lease, runtime }: Run): readonly RecordType[] {
  return lease === "events" ? [trackingEvent] : runtime.selection.logged;
}

/** Those of the folders in which a consumer of one of these types still lacks something, with what it lacks. */
export async function unmergedAmong(
  progress: Progress,
  types: readonly RecordType[],
  folders: readonly ExpiredFolder[],
): Promise<ExpiredFolder[]> {
  const unmerged: ExpiredFolder[] = [];
  for (const type of types) {
    const behind = progress.cursor(type, type === trackingEvent ? progress.backlogKeys : []).folders;
    const ofType = folders.filter(({ recordName }) => recordName === type.recordName);
    unmerged.push(...ofType.filter(({ folder }) => behind.has(folder)));
    for (const some of inChunks(
      ofType.filter(({ folder }) => !behind.has(folder)),
      FOLDERS_PER_STATEMENT,
    ))
      unmerged.push(...(await lackedBy(progress.cursor(type), some)));
  }
  return unmerged;
}

/** What has expired since a lease's tables last looked. */
export interface NewlyExpired {
  readonly expiry: Expiry;
  /** Of the run's types. */
  readonly folders: readonly Omit<ExpiredFolder, "writes">[];
  /** How many files of those the warehouse never had. One for each step that is too old to tell. */
  readonly missed: number;
}

/** Changes nothing. */
export async function readNewlyExpired(run: Run): Promise<NewlyExpired | undefined> {
  const { lake } = run.runtime;
  const expiry = await readExpiry(lake);
  const followed = run.checkpoints.get(followedBy(run.lease)).step;
  if (!expiry || expiry.step === followed) return undefined;
  const types = typesOf(run).filter(({ recordName }) => expiry.types.includes(recordName));
  const found = { expiry, folders: [] as Omit<ExpiredFolder, "writes">[], missed: 0 };
  if (types.length === 0) return found;
  const progress = await Progress.readIfAny(run.warehouse, lake);
  for (let step = expiry.step; step > followed; step--) {
    const folders = await readStep(lake, expiry, step);
    if (!folders) return { ...found, missed: found.missed + step - followed };
    for (const { writes } of await unmergedAmong(progress, types, folders)) found.missed += writes.length;
    found.folders.push(...folders.map(({ recordName, folder }) => ({ recordName, folder })));
  }
  return found;
}

export function refuseIfMissed(run: Run, expired: NewlyExpired | undefined): void {
  if (!expired?.missed || run.options.acceptMissingFiles) return;
  const lost =
    run.lease === "events"
      ? "its event tables would lack those calls"
      : "its state would lack their rows, and could show rows that they deleted";
  throw new LastingError(
    `the log has expired up to ${expired.expiry.before}, and this warehouse has not merged all of that, so ${lost}. To go on with what is left, run "martsync merge --accept-missing-files", and have the platform synchronise again`,
  );
}

/** Finishes the last step if its process died, and takes the expired hours out of the log tables. It may be repeated. */
export async function followExpiry(
  run: Run,
  { expiry, folders }: NewlyExpired,
  forSelect = true,
): Promise<void> {
  const { warehouse, runtime } = run;
  const { lake } = runtime;
  await finishStep(lake, expiry);
  const checkpoint = followedBy(run.lease);
  const [from, before] = [run.checkpoints.get(checkpoint).before ?? -Infinity, Date.parse(expiry.before)];
  const [existing, progress] = [await warehouse.listTables("public"), await Progress.read(warehouse, lake)];
  const hourOf = expiryHours(lake);
  for (const type of typesOf(run).filter((type) => existing.includes(logTable(type).name))) {
    const gone = new Set(
      folders.flatMap(({ recordName, folder }) => (recordName === type.recordName ? folder : [])),
    );
    if (!warehouse.logs.dropFolders) {
      // Its cached list of files still names theirs.
      if (gone.size > 0) await warehouse.logs.load(type, [], { reload: true, forSelect });
      continue;
    }
    // Hours whose files had gone in some other way are as old.
    for (const folder of progress.cursor(type).folders) {
      const hour = (await hourOf(folder)) ?? Infinity;
      if (hour >= from && hour < before) gone.add(folder);
    }
    for (const some of inChunks([...gone], FOLDERS_PER_STATEMENT))
      for (const sql of warehouse.logs.dropFolders(type, some))
        await run.execute({ step: `expire_log_${type.table}`, sql }, type.table);
  }
  await run.save(checkpoint.set({ step: expiry.step, before }));
}
