import { createHash } from "node:crypto";
import { findDocumentType, foldName } from "../../model/documents/registry.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Message } from "../../model/messages/message.js";
import { type Layout, type Reading, readWith } from "./layouts.js";

export type Op = "UPDATE" | "DELETE";

/** What has been seen of one value of `op` or `doc_type`. */
export interface Seen {
  /** Which of the field's values it was to appear. */
  readonly order: number;
  messages: number;
}

interface SeenType extends Seen {
  /** Of an enum's index, unknown until a message has the attribute. */
  name: string | undefined;
}

interface SeenOp extends Seen {
  /** The most that its messages have carried. */
  content: Content;
  readonly types: Set<SeenType>;
}

// An empty object is more than nothing: it may be a segment's UPDATE, or stand for no value.
const Content = { nothing: 0, emptyObject: 1, something: 2 } as const;
type Content = (typeof Content)[keyof typeof Content];

function contentOf(value: string): Content {
  if (/^\s*(?:null\s*)?$/.test(value)) return Content.nothing;
  return /^\s*\{\s*\}\s*$/.test(value) ? Content.emptyObject : Content.something;
}

function sameType(a: string, b: string): boolean {
  return (findDocumentType(a) ?? a) === (findDocumentType(b) ?? b);
}

/** A layout that has explained every message so far, and what it has made of them. It keeps no message. */
export class Candidate {
  readonly types = new Map<Reading["doc_type"], SeenType>();
  readonly ops = new Map<Reading["op"], SeenOp>();
  /** How many times had each number of digits, which tells their unit. */
  readonly timeDigits = new Map<number, number>();
  private readonly readings = createHash("sha256");

  constructor(readonly layout: Layout) {}

  /** Whether the layout explains this message too. After false, the candidate is of no more use. */
  takes({ data, attributes }: Pick<Message, "data" | "attributes">): boolean {
    const reading = readWith(this.layout, data);
    const type = reading && this.noteType(reading.doc_type, attributes.doc_type);
    if (!reading || !type) return false;
    const { ts, ctx_id, doc_id, value } = reading;
    // A merge's ctx_id may be the user point that is kept.
    const mayDiffer = type.name === undefined || findDocumentType(type.name) === userPointParent;
    if (!mayDiffer && !doc_id.toLowerCase().startsWith(ctx_id.toLowerCase())) return false;
    const op = this.ops.get(reading.op) ?? {
      order: this.ops.size,
      messages: 0,
      content: Content.nothing,
      types: new Set(),
    };
    this.ops.set(reading.op, op);
    op.messages++;
    op.types.add(type);
    op.content = Math.max(op.content, contentOf(value)) as Content;
    this.timeDigits.set(ts.length, (this.timeDigits.get(ts.length) ?? 0) + 1);
    this.readings.update(JSON.stringify([ts, type.order, ctx_id, doc_id, op.order, value]));
    return typeof reading.op === "string" || this.ops.size <= 2;
  }

  /** Each index has one name, and each name one index. */
  private noteType(found: Reading["doc_type"], attribute: string | undefined): SeenType | undefined {
    const type = this.types.get(found) ?? {
      order: this.types.size,
      messages: 0,
      name: typeof found === "string" ? found : undefined,
    };
    this.types.set(found, type);
    type.messages++;
    if (attribute === undefined) return type;
    if (type.name !== undefined) return sameType(type.name, attribute) ? type : undefined;
    if ([...this.types.values()].some(({ name }) => name !== undefined && sameType(name, attribute)))
      return undefined;
    type.name = attribute;
    return type;
  }

  /** What a value of `op` means. Of an enum's two, DELETE is the one whose messages carry no value. */
  opOf(found: Reading["op"]): Op | undefined {
    if (typeof found === "string") return foldName(found) === "delete" ? "DELETE" : "UPDATE";
    const own = this.ops.get(found);
    const other = [...this.ops.values()].find((op) => op !== own);
    if (!own || !other || own.content === other.content) return undefined;
    // An empty object shows an UPDATE only beside a message of its own type that has less.
    const hasValue = Math.max(own.content, other.content) === Content.something;
    if (!hasValue && ![...own.types].some((type) => other.types.has(type))) return undefined;
    return own.content < other.content ? "DELETE" : "UPDATE";
  }

  /** Equal for two candidates that decode every message alike. */
  signature(): string {
    const types = [...this.types.values()].map(({ name = "" }) => findDocumentType(name)?.docType ?? name);
    const ops = [...this.ops.keys()].map((found) => this.opOf(found));
    return JSON.stringify([types, ops, this.readings.copy().digest("hex")]);
  }
}
