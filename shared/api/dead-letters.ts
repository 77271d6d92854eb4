import { counted, number } from "../base/numbers.js";
import type { Outcome } from "../base/outcome.js";
import type { Counts } from "../ingest/intake.js";
import { type DeadLetter, listDeadLetters } from "../lake/dead-letters.js";
import { isTrackingMessage } from "../model/calls/call-metadata.js";
import { type CallDescription, describeCall } from "../model/calls/describe-call.js";
import type { Streams } from "../model/calls/streams.js";
import { readStreams } from "../runtime/live-streams.js";
import type { Runtime } from "../runtime/runtime.js";
import { type MartsyncError, typedError } from "./errors.js";
import { requireBucket } from "./local-data.js";
import { replayOutcome } from "./outcomes.js";
import type { Session, Work, WorkOptions } from "./session.js";

export type { CallDescription, DeadLetter };

export interface ListedDeadLetter extends DeadLetter {
  /** Of a tracking call. */
  readonly call?: CallDescription;
}

export interface DeadLetterOptions extends WorkOptions {
  /** Only the letters with these codes, such as `no_schema`. Default: all. */
  readonly codes?: readonly string[];
}

export interface ReplayOptions extends DeadLetterOptions {
  /** Called for each letter that stays. */
  readonly onKept?: (letter: DeadLetter, reason: string) => void;
  /**
   * Called when Pub/Sub still holds messages that it gave up on: with the error if they could not be fetched,
   * and without if there were too many for one call. Without this, the error is thrown after the replay.
   */
  readonly onUndeliveredLeft?: (error?: MartsyncError) => void;
}

export interface DiscardOptions extends DeadLetterOptions {
  /** Called with the number found, if any, before they are removed. Throw to stop there. */
  readonly approve?: (plan: { readonly dead_letters: number }) => void | Promise<void>;
}

export interface DeadLettersApi {
  readonly deadLetters: {
    list(options?: Omit<DeadLetterOptions, "onProgress">): AsyncGenerator<ListedDeadLetter, void>;
    /** Sends them through today's configuration, and removes those that get through. */
    replay(options?: ReplayOptions): Promise<Counts & Outcome>;
    /** Removes them for good. */
    discard(options?: DiscardOptions): Promise<{ discarded: number }>;
  };
}

function requireLetterSource(runtime: Runtime): void {
  // With a subscription, letters may be waiting there for a bucket that is still empty.
  if (!runtime.config.pubsub) requireBucket(runtime);
}

async function* list(runtime: Runtime, { codes }: DeadLetterOptions): AsyncGenerator<ListedDeadLetter, void> {
  requireLetterSource(runtime);
  let streams: Streams | undefined;
  for await (const letter of listDeadLetters(runtime.lake)) {
    if (codes && !codes.includes(letter.code)) continue;
    if (!isTrackingMessage(letter)) {
      yield letter;
      continue;
    }
    streams ??= await readStreams(runtime);
    const message = { data: Buffer.from(letter.data, "base64"), attributes: letter.attributes };
    yield { ...letter, call: describeCall(streams, message, letter.code) };
  }
}

/** Returns nothing if Pub/Sub has no more. `failure` is one that the caller has not been told of. */
async function fetchUndelivered(
  runtime: Runtime,
  { onUndeliveredLeft }: ReplayOptions,
  { signal, onProgress }: Work,
): Promise<{ failure?: MartsyncError } | undefined> {
  const { keepUndelivered } = await import("../ingest/drain/undelivered.js");
  onProgress("fetching what Pub/Sub gave up on");
  let failure: MartsyncError | undefined;
  try {
    if ((await keepUndelivered(runtime, signal))?.outcome !== "unfinished") return undefined;
  } catch (error) {
    failure = typedError(error);
  }
  signal?.throwIfAborted();
  if (!onUndeliveredLeft) return { failure };
  onUndeliveredLeft(failure);
  return {};
}

async function replayLetters(
  runtime: Runtime,
  options: ReplayOptions,
  work: Work,
): Promise<Counts & Outcome> {
  const { codes, onKept } = options;
  requireLetterSource(runtime);
  const { replay } = await import("../admin/replay/replay.js");
  await (await import("../runtime/selection.js")).requireSameSelection(runtime);
  // What is in the bucket can be replayed even while Pub/Sub can't be reached.
  const wantsUndelivered = codes?.includes("undelivered") ?? true;
  const left = wantsUndelivered ? await fetchUndelivered(runtime, options, work) : undefined;
  const counts = await replay(runtime, {
    codes,
    onKept,
    signal: work.signal,
    onProgress: ({ received }) => work.onProgress(counted(received, "dead letter"), received),
  });
  if (left?.failure) throw left.failure;
  return { ...counts, ...replayOutcome(counts, left !== undefined) };
}

async function discardLetters(
  runtime: Runtime,
  { codes, approve }: DiscardOptions,
  { signal, onProgress }: Work,
): Promise<{ discarded: number }> {
  requireLetterSource(runtime);
  const { discard, findLetters } = await import("../admin/replay/discard.js");
  const afterFile: Work["onProgress"] = (...progress) => {
    onProgress(...progress);
    signal?.throwIfAborted();
  };
  const found = await findLetters(runtime.lake, codes, (count) => afterFile(`found ${number(count)}`, count));
  if (found.count > 0) await approve?.({ dead_letters: found.count });
  signal?.throwIfAborted();
  return {
    discarded: await discard(runtime.lake, found, (count) => afterFile("discarding", count, found.count)),
  };
}

export function deadLettersApi(session: Session): DeadLettersApi {
  const { runtime } = session;
  return {
    deadLetters: {
      list: (options = {}) => session.iterate(options, () => list(runtime, options)),
      replay: (options = {}) => session.call(options, (work) => replayLetters(runtime, options, work)),
      discard: (options = {}) => session.call(options, (work) => discardLetters(runtime, options, work)),
    },
  };
}
