// A letter leaves its file only after its records are durable, and a file changes only if nobody else has
// changed it. So a replay that dies, or runs beside another, can repeat a record but can't lose or double a letter.
import { BadInput } from "../../base/errors.js";
import { createIntake } from "../../ingest/create-intake.js";
import { addCounts, Batch, type Counts, type Intake, noCounts } from "../../ingest/intake.js";
import { topicSchemas, type WithSchema } from "../../ingest/topic-schemas.js";
import {
  type DeadLetter,
  keepOnly,
  listDeadLetterFiles,
  readStoredLetters,
} from "../../lake/dead-letters.js";
import type { Entry } from "../../lake/entries.js";
import type { Lake } from "../../lake/lake.js";
import { findObject, type StoredObject } from "../../lake/storage/storage.js";
import { RedactedProblem } from "../../model/calls/bad-call.js";
import type { Message } from "../../model/messages/message.js";
import type { Runtime } from "../../runtime/runtime.js";
import { letterMessages, messageInside, whyNotReplayable } from "./letter-message.js";

// Small files of letters are taken together, so that they don't become as many small log files.
const BATCH_BYTES = 32 * 1024 * 1024;
const BATCH_FILES = 1000;

export interface ReplayOptions {
  /** Letters with other codes are left alone, and not counted. */
  readonly codes?: readonly string[];
  /** Checked before each file. Letters whose records are not durable yet stay where they are. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (counts: Counts) => void;
  readonly onKept?: (letter: DeadLetter, reason: string) => void;
}

/** A file whose letters have been tried. */
interface Tried {
  readonly file: StoredObject;
  readonly counts: Counts;
  readonly kept: string[];
  changed: boolean;
}

/** A letter from before its source began to redact is redacted now. */
function withProblem(letter: DeadLetter, problem: BadInput): DeadLetter {
  const updated = { ...letter, code: problem.code, reason: problem.message };
  // Bytes that can't be redacted may be the only copy, so only `discard` removes them.
  if (!(problem instanceof RedactedProblem) || problem.kept.truncated) return updated;
  return { ...updated, attributes: problem.kept.attributes, data: problem.kept.data.toString("base64") };
}

class Replay {
  readonly counts = noCounts();
  private readonly messageOf = letterMessages();
  private entries: readonly Entry[] = [];

  constructor(
    private readonly lake: Lake,
    private readonly intake: Intake,
    private readonly withSchema: WithSchema,
    private readonly options: ReplayOptions,
  ) {}

  async replayFiles(files: readonly StoredObject[]): Promise<void> {
    await this.intake.writer.erasures.refresh();
    // The batch gets only what has been decoded already, so it never writes a second letter.
    const batch = new Batch({ ...this.intake, decode: () => this.entries });
    const tried: Tried[] = [];
    for (const file of files) tried.push(await this.tryFile(file, batch));
    await batch.commit();
    const again: StoredObject[] = [];
    for (const { file, counts, kept, changed } of tried) {
      if (!changed || (await keepOnly(this.lake, file, kept))) addCounts(this.counts, counts);
      else again.push(...[await findObject(this.lake.storage, file.name)].filter((now) => now !== undefined));
    }
    this.options.onProgress?.(this.counts);
    if (again.length > 0) await this.replayFiles(again);
  }

  private async tryFile(file: StoredObject, batch: Batch): Promise<Tried> {
    const { codes, onKept, signal } = this.options;
    signal?.throwIfAborted();
    const tried: Tried = { file, counts: noCounts(), kept: [], changed: false };
    for await (const { letter, line } of readStoredLetters(this.lake, file)) {
      if (codes && !codes.includes(letter.code)) {
        tried.kept.push(line);
        continue;
      }
      tried.counts.received++;
      const { written } = batch.counts;
      const outcome = whyNotReplayable(letter) ?? (await this.send(letter, batch));
      if (outcome === undefined) {
        tried.counts[batch.counts.written > written ? "written" : "filtered"]++;
        tried.changed = true;
        continue;
      }
      const updated = outcome instanceof BadInput ? withProblem(letter, outcome) : letter;
      const same = JSON.stringify(updated) === JSON.stringify(letter);
      tried.kept.push(same ? line : JSON.stringify(updated));
      tried.changed ||= !same;
      tried.counts.dead_letters++;
      onKept?.(letter, outcome instanceof BadInput ? outcome.message : outcome);
    }
    return tried;
  }

  private async send(letter: DeadLetter, batch: Batch): Promise<BadInput | undefined> {
    let message: Message;
    try {
      const outer = this.messageOf(letter);
      message = await this.withSchema(messageInside(outer) ?? outer);
      this.entries = this.intake.decode(message);
    } catch (error) {
      if (error instanceof BadInput) return error;
      throw error;
    }
    batch.add(message);
    await batch.keepPace();
    return undefined;
  }
}

/** Sends the dead letters through today's configuration. `dead_letters` counts those that stay. */
export async function replay(runtime: Runtime, options: ReplayOptions = {}): Promise<Counts> {
  const run = new Replay(runtime.lake, await createIntake(runtime), topicSchemas(runtime), options);
  let files: StoredObject[] = [];
  let bytes = 0;
  for await (const file of listDeadLetterFiles(runtime.lake)) {
    files.push(file);
    bytes += file.size;
    if (bytes < BATCH_BYTES && files.length < BATCH_FILES) continue;
    await run.replayFiles(files);
    [files, bytes] = [[], 0];
  }
  await run.replayFiles(files);
  return run.counts;
}
