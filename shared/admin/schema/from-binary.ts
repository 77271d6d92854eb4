// Tries every layout on every message, and answers only if those that are left agree.
import { counted, number } from "../../base/numbers.js";
import { DOCUMENT_TYPES, findDocumentType } from "../../model/documents/registry.js";
import { describePlace, type Message } from "../../model/messages/message.js";
import { Candidate } from "./candidate.js";
import { CannotInfer, type Inference, type InferredSchema, operationSchema, symbolOf } from "./inferred.js";
import { describeLayout, type FieldLayout, layoutsOf } from "./layouts.js";

const SENT_TYPES = DOCUMENT_TYPES.filter(({ fromOperation }) => fromOperation);
// By the digits of a time since 2001.
const UNITS: Readonly<Record<number, string>> = { 13: "timestamp-millis", 16: "timestamp-micros" };
const OTHER_UNITS: Readonly<Record<number, string>> = { 10: "seconds", 19: "nanoseconds" };

/** What keeps a candidate from being a schema. */
function lackOf(candidate: Candidate): string | undefined {
  const meanings = [...candidate.ops.keys()].map((found) => candidate.opOf(found));
  // With one op alone, its bytes can't be told from others that never change.
  if (candidate.ops.size === 1 || (meanings[0] && meanings.every((op) => op === meanings[0])))
    return "every message has the same op; add some so that there are both UPDATEs and DELETEs, such as after a user has left a segment";
  if (meanings.includes(undefined))
    return "op is an enum, and DELETE is known by its messages carrying no value, but here both ops carry one or neither does; add a profile's or an activity's UPDATE, or ask the vendor which symbol comes first";
  if ([...candidate.types.values()].some(({ name }) => name === undefined))
    return "doc_type is an enum, and only the doc_type attribute can name its symbols; give the messages with their attributes, as push bodies or as gcloud pulls them";
  return undefined;
}

function timeType({ timeDigits }: Candidate): object {
  const [[digits = 0] = []] = [...timeDigits].sort(([, a], [, b]) => b - a);
  const logicalType = UNITS[digits];
  if (logicalType) return { type: "long", logicalType };
  const found = OTHER_UNITS[digits] ? `in ${OTHER_UNITS[digits]}` : "no time of these years";
  throw new CannotInfer(`ts is ${found}, and martsync reads milliseconds and microseconds`);
}

/** An index that no message has had gets a name that can't be taken for a type or an op. */
function enumType(name: string, known: ReadonlyMap<unknown, string | undefined>, least: number): object {
  const length = Math.max(least, ...[...known.keys()].map((index) => Number(index) + 1));
  const symbols = Array.from({ length }, (_, index) => symbolOf(known.get(index) ?? `UNSEEN_${index}`));
  return { type: "enum", name, symbols };
}

function branchType(candidate: Candidate, { name, kind }: FieldLayout): unknown {
  if (kind === "long") return timeType(candidate);
  if (kind === "fixed") return { type: "fixed", name: "Uuid", size: 16 };
  if (kind !== "enum") return kind;
  return name === "op"
    ? enumType("Op", new Map([...candidate.ops.keys()].map((index) => [index, candidate.opOf(index)])), 2)
    : enumType(
        "DocumentType",
        new Map([...candidate.types].map(([index, type]) => [index, type.name])),
        SENT_TYPES.length,
      );
}

function fieldType(candidate: Candidate, field: FieldLayout): unknown {
  const type = branchType(candidate, field);
  return field.nullAt === undefined ? type : field.nullAt === 0 ? ["null", type] : [type, "null"];
}

function evidenceOf(candidate: Candidate, layouts: number): string[] {
  const { layout, types, ops } = candidate;
  const isEnum = (field: string): boolean =>
    layout.some(({ name, kind }) => name === field && kind === "enum");
  const seen = [...types.values()];
  const unseen = SENT_TYPES.filter((type) => !seen.some(({ name = "" }) => findDocumentType(name) === type));
  const opCounts = [...ops].map(([found, { messages }]) => `${number(messages)} ${candidate.opOf(found)}`);
  return [
    layouts === 1
      ? `One layout explains every byte: ${describeLayout(layout)}.`
      : `${counted(layouts, "layout")} explain every byte, and decode every message alike. This is one: ${describeLayout(layout)}. Messages of more types would narrow them down.`,
    `Ops: ${opCounts.join(", ")}.${isEnum("op") ? " DELETE is the one whose messages carry no value." : ""}`,
    `Types: ${seen.map(({ name, messages }) => `${number(messages)} ${name}`).join(", ")}.`,
    ...(isEnum("doc_type") && unseen.length > 0
      ? [
          `Not seen: ${unseen.map(({ docType }) => docType).join(", ")}. Such a message will be a schema_mismatch dead letter, which says what UNSEEN symbol to rename.`,
        ]
      : []),
  ];
}

export class BinaryInference implements Inference {
  private candidates: Candidate[] | undefined;
  private explained = 0;

  add(message: Message): void {
    const tried = this.candidates ?? layoutsOf(message.data).map((layout) => new Candidate(layout));
    this.candidates = tried.filter((candidate) => candidate.takes(message));
    if (this.candidates.length === 0) {
      const before =
        this.explained === 0 ? "" : ` together with the ${counted(this.explained, "message")} before it`;
      throw new CannotInfer(
        `no layout of ts, doc_type, ctx_id, doc_id, op and value explains ${describePlace(message.place)}${before}; leave it out if it isn't the platform's, or else ask the vendor for the schema`,
      );
    }
    this.explained++;
  }

  finish(): InferredSchema {
    const { candidates = [] } = this;
    const [chosen] = candidates;
    if (!chosen) throw new Error("no message was added");
    const lacks = candidates.map(lackOf);
    if (lacks[0] && lacks.every(Boolean)) throw new CannotInfer(lacks[0]);
    const rival = candidates.find((other) => other.signature() !== chosen.signature());
    if (rival) {
      throw new CannotInfer(
        `two layouts explain every byte, but decode the messages differently; add messages of more types, with their attributes\n  ${describeLayout(chosen.layout)}\n  ${describeLayout(rival.layout)}`,
      );
    }
    return {
      schema: operationSchema(
        chosen.layout.map((field) => ({ name: field.name, type: fieldType(chosen, field) })),
      ),
      evidence: evidenceOf(chosen, candidates.length),
    };
  }
}
