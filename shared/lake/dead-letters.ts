import { hash } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import type { BadInput } from "../base/errors.js";
import { RedactedProblem } from "../model/calls/bad-call.js";
import type { Attributes, Message, Place } from "../model/messages/message.js";
import type { Lake } from "./lake.js";
import { findObject, ObjectNotFound, type StoredObject } from "./storage/storage.js";
import { updateObject } from "./storage/update-object.js";

/** One line of a dead letter file. */
export interface DeadLetter {
  readonly at: string;
  readonly code: string;
  readonly reason: string;
  readonly place: Place;
  readonly attributes: Attributes;
  /** The original bytes, in base64. Of a source that redacts, what is left of them. */
  readonly data: string;
  /** The Avro schema that the message came with, without which its bytes can't be read. */
  readonly schema?: string;
  /** The input was too large or too damaged to keep whole; the rest is in the file that `place` names. */
  readonly truncated?: boolean;
}

export function deadLetterOf(message: Message, problem: BadInput, now: number): DeadLetter {
  const kept = problem instanceof RedactedProblem ? problem.kept : message;
  return {
    at: new Date(now).toISOString(),
    code: problem.code,
    reason: problem.message,
    place: message.place,
    attributes: kept.attributes,
    data: kept.data.toString("base64"),
    schema: message.schema?.text,
    truncated: kept.truncated,
  };
}

/** Knows a letter again, in whichever file. */
export function letterDigest({ data }: DeadLetter): string {
  return hash("sha256", data);
}

/** Not readline: on Node 24 it also breaks at U+2028 and U+2029, which JSON may hold as they are. */
async function* readLines(chunks: AsyncIterable<Buffer> | Iterable<Buffer>): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = decoder.write(chunk).split(/[\r\n]/);
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines.filter((line) => line !== "");
  }
  unfinished += decoder.end();
  if (unfinished !== "") yield unfinished;
}

function parseLetter(line: string): DeadLetter {
  const letter = JSON.parse(line) as Partial<DeadLetter> | null;
  const texts = [letter?.code, letter?.reason, letter?.data];
  if (texts.every((text) => typeof text === "string") && letter?.place && letter.attributes) {
    return letter as DeadLetter;
  }
  throw new Error("a line is not a dead letter");
}

export interface StoredLetter {
  readonly letter: DeadLetter;
  /** As the file has it. */
  readonly line: string;
}

function letterOf(line: string, file: StoredObject): DeadLetter {
  try {
    return parseLetter(line);
  } catch {
    return {
      at: new Date(file.createdAt).toISOString(),
      code: "damaged_letter",
      reason: "this line of a dead letter file can't be read",
      place: { file: file.name },
      attributes: {},
      data: Buffer.from(line).toString("base64"),
      truncated: true,
    };
  }
}

/** Yields a damaged line as a `damaged_letter`, so the rest is still read. A missing file yields nothing. */
export async function* readStoredLetters(
  { storage }: Lake,
  file: StoredObject,
): AsyncGenerator<StoredLetter> {
  try {
    for await (const line of readLines(storage.stream(file.name)))
      yield { letter: letterOf(line, file), line };
  } catch (error) {
    if (!(error instanceof ObjectNotFound)) throw error;
  }
}

/** Takes letters out of a file, whoever else is changing it, and returns how many. */
export async function removeLetters(
  { storage }: Lake,
  file: StoredObject,
  goes: (letter: DeadLetter) => boolean,
): Promise<number> {
  let removed = 0;
  await updateObject(storage, file.name, async (current) => {
    const kept: Buffer[] = [];
    removed = 0;
    for await (const line of readLines(current ? [current] : [])) {
      if (goes(letterOf(line, file))) removed++;
      else kept.push(Buffer.from(`${line}\n`));
    }
    return removed === 0 ? undefined : kept.length > 0 ? Buffer.concat(kept) : null;
  });
  return removed;
}

export async function* listDeadLetterFiles({ storage, layout }: Lake): AsyncGenerator<StoredObject> {
  for await (const file of storage.list(layout.deadLetters)) if (file.name.endsWith(".jsonl")) yield file;
}

export async function* listDeadLetters(lake: Lake): AsyncGenerator<DeadLetter & { object: string }> {
  for await (const file of listDeadLetterFiles(lake)) {
    for await (const { letter } of readStoredLetters(lake, file)) yield { ...letter, object: file.name };
  }
}

/** Leaves just these lines in a file. Returns false, and changes nothing, if someone else has changed it. */
export async function keepOnly(
  { storage }: Lake,
  file: StoredObject,
  lines: readonly string[],
): Promise<boolean> {
  if (lines.length > 0) {
    const bytes = Buffer.concat(lines.map((line) => Buffer.from(`${line}\n`)));
    return (await storage.replace(file.name, bytes, file.generation)) !== undefined;
  }
  await storage.delete(file.name, file.generation);
  return (await findObject(storage, file.name)) === undefined;
}
