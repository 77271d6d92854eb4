// A person's part of what was never stored as records: dead letters and quarantined files.
import { isUtf8 } from "node:buffer";
import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import type { Cell } from "../../connectors/warehouse/warehouse.js";
import { type DeadLetter, letterDigest, listDeadLetters } from "../../lake/dead-letters.js";
import { cleanQuarantined } from "../../lake/erasure/clean-quarantine.js";
import type { ErasureList } from "../../lake/erasure/erasure-list.js";
import { mentionsErased, namesSomeoneElse } from "../../lake/erasure/mentions.js";
import { REASON_SUFFIX } from "../../lake/quarantine.js";
import { itemsOf } from "../../model/calls/batch.js";
import type { Cells, PersonRecords } from "./person-records.js";

function contentOf(list: ErasureList, letter: DeadLetter, bytes: Buffer): Record<string, Cell> {
  if (!namesSomeoneElse(list, letter))
    return { reason: letter.reason, ...(isUtf8(bytes) ? { text: String(bytes) } : { base64: letter.data }) };
  const json = scanWholeJson(bytes);
  const calls = (json instanceof JsonNode && itemsOf(json, Infinity)) || [];
  const theirs = calls
    .map((call) => Buffer.from(call.text()))
    .filter(
      (call) =>
        mentionsErased(list, call) && !namesSomeoneElse(list, { ...letter, data: call.toString("base64") }),
    );
  return {
    withheld: "it also names someone else",
    ...(theirs.length > 0 ? { calls: theirs.map(String) } : {}),
  };
}

/** The dead letters that name them, without what they hold of other people. */
export async function* theirDeadLetters(
  { runtime, onStep }: PersonRecords,
  list: ErasureList,
  letters: readonly string[],
): AsyncGenerator<Cells> {
  for await (const letter of listDeadLetters(runtime.lake)) {
    await onStep("searching dead letters");
    const bytes = Buffer.from(letter.data, "base64");
    if (mentionsErased(list, bytes) || letters.includes(letterDigest(letter)))
      yield { file: letter.object, at: letter.at, code: letter.code, ...contentOf(list, letter, bytes) };
  }
}

/** The quarantined files that hold them, or are too damaged to say. They hold others too, so they are only named. */
export async function* theirQuarantine(
  { runtime, onStep }: PersonRecords,
  list: ErasureList,
): AsyncGenerator<Cells> {
  const { storage, layout } = runtime.lake;
  for await (const { name } of storage.list(layout.quarantine)) {
    await onStep("searching quarantine");
    const stored = name.endsWith(REASON_SUFFIX) ? undefined : await storage.read(name);
    const { removed = [], unsure = false } = stored ? await cleanQuarantined(list, stored.bytes) : {};
    if (removed.length > 0 || unsure) yield { file: name, records: removed.length, unreadable: unsure };
  }
}
