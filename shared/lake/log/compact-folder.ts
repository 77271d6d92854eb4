// A compacted file is never withdrawn, and an input goes only once it is durable. So no step needs a lease.
import { forEachAtOnce } from "../../base/concurrency.js";
import { HOUR_MS } from "../../base/time.js";
import type { RecordType } from "../../model/documents/fields.js";
import { Sieve, storeMergedLetters } from "../erasure/sieve.js";
import type { HourFolder } from "../lake.js";
import type { LogFile } from "../layout.js";
import type { QuarantinedFile } from "../quarantine.js";
import { runOfFolder } from "../reconcile-runs.js";
import { ObjectNotFound } from "../storage/storage.js";
import { cleanFile, moveToQuarantine } from "./clean-file.js";
import { manifestOf, withMembers, withoutLeftovers } from "./compacted-files.js";
import { agree, compactedIsIntact } from "./file-damage.js";
import { compactedBaseName, identityOf, isCompacted, isOwn } from "./file-names.js";
import { draftJoins, UnreadableFile } from "./join-files.js";
import { type LogAccess, storeReplacement } from "./replace.js";

// Keeps a manifest small, and the tally in a name within 64 bits.
const MAX_MEMBERS = 10_000;
const DELETES_AT_ONCE = 16;

/** The work on one type's log. */
export interface Compaction {
  readonly access: LogAccess;
  readonly type: RecordType;
  /** The most that the inputs of one file may add up to. */
  readonly maxBytes: number;
  readonly counts: { files_joined: number; files_written: number };
  readonly quarantined: QuarantinedFile[];
  readonly signal: AbortSignal | undefined;
  /** Begins a piece of work, if there is time. */
  mayContinue(): boolean;
  /** Is called before files leave this one's folder. */
  willChange(file: LogFile): Promise<void>;
}

/** A file that stands beside its cleaned copy is left to the erasure. */
function planJoins(files: readonly LogFile[], maxBytes: number): LogFile[][] {
  const counts = new Map<string, number>();
  for (const { identity } of files) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  const groups: LogFile[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    const { baseName, identity, size } = file;
    if (!isOwn(baseName) || isCompacted(identity) || counts.get(identity) !== 1 || size >= maxBytes / 2)
      continue;
    if (bytes + size > maxBytes || groups.at(-1)?.length === MAX_MEMBERS) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)?.push(file);
    bytes += size;
  }
  return groups.filter((group) => group.length > 1);
}

/** A file that isn't what was joined under its name may be a restored one, and stays. */
function membersAmong(compacted: LogFile, files: readonly LogFile[]): LogFile[] {
  const members = new Map(compacted.members?.map((member) => [member.identity, member]));
  return files.filter((file) => {
    const member = members.get(file.identity);
    return member !== undefined && agree(file, member);
  });
}

async function removeMembers(work: Compaction, members: readonly LogFile[]): Promise<void> {
  await forEachAtOnce(members, DELETES_AT_ONCE, async ({ name, generation }) => {
    work.signal?.throwIfAborted();
    await work.access.lake.storage.delete(name, generation);
    work.counts.files_joined++;
  });
}

/** Goes on where a dead run stopped, between writing a compacted file and removing its inputs. */
async function finishJoin(work: Compaction, compacted: LogFile, members: readonly LogFile[]): Promise<void> {
  const { access, type } = work;
  await work.willChange(compacted);
  if (!(await compactedIsIntact(access.lake, type, compacted))) {
    const reason = "it doesn't hold the records that were joined into it";
    work.quarantined.push(...(await moveToQuarantine(access, { file: compacted, reason })));
    return;
  }
  // Its inputs' cleaned copies may be the only sign that an erasure has missed it.
  await access.erasures.refresh();
  const { good, quarantined } = await cleanFile(access, type, compacted);
  work.quarantined.push(...quarantined);
  if (good.length > 0) await removeMembers(work, members);
}

async function join(work: Compaction, files: readonly LogFile[]): Promise<void> {
  const { access, type } = work;
  const [first] = files;
  if (!first || files.length < 2) return;
  const list = await access.erasures.refresh();
  const sieve = new Sieve(list);
  let drafts: Awaited<ReturnType<typeof draftJoins>>;
  try {
    drafts = await draftJoins(access.lake, sieve, files, work.signal);
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    await work.willChange(first);
    work.quarantined.push(...(await moveToQuarantine(access, { file: error.file, reason: error.message })));
    return join(
      work,
      files.filter((file) => file !== error.file),
    );
  }
  await storeMergedLetters(access, sieve.merged);
  for (const { container, members, checksum } of drafts) {
    const baseName = compactedBaseName(members, list.version);
    const inputs = membersAmong({ ...first, members }, files);
    const [bytes, input = first] = [await container.finish(), inputs[0]];
    await work.willChange(input);
    await manifestOf(access.lake, { ...input, identity: identityOf(baseName, "") }).create({
      baseName,
      checksum,
      members,
    });
    if (!(await storeReplacement(access, { type, input, baseName, bytes, list }))) return;
    work.counts.files_written++;
    await removeMembers(work, inputs);
  }
}

/** The next run finds whatever has taken the place of a file that someone else has just replaced. */
async function unlessReplaced(step: Promise<void>): Promise<void> {
  await step.catch((error: unknown) => {
    if (!(error instanceof ObjectNotFound)) throw error;
  });
}

/** Joins the small files that martsync wrote into a closed hour. `now` is the real time. */
export async function compactFolder(work: Compaction, hour: HourFolder, now: number): Promise<void> {
  const { lake } = work.access;
  for (const dead of hour.reserved.filter(({ createdAt }) => createdAt < now - HOUR_MS)) {
    await work.willChange(dead);
    await lake.storage.delete(dead.name, dead.generation);
  }
  // An undo removes a reconcile run's files, and a compacted one could bring them back.
  if (runOfFolder(hour.folder) !== undefined) return;
  // The usual case, which costs no look at a manifest.
  if (!hour.files.some(({ baseName, identity }) => isOwn(baseName) && !isCompacted(identity))) return;
  const files = await withMembers(lake, hour.files);
  for (const compacted of files.filter((file) => file.members)) {
    const members = membersAmong(compacted, files);
    if (members.length > 0 && work.mayContinue()) await unlessReplaced(finishJoin(work, compacted, members));
  }
  for (const group of planJoins(withoutLeftovers(files), work.maxBytes))
    if (work.mayContinue()) await unlessReplaced(join(work, group));
}
