import { readDigits } from "../int64.js";
import { Span, type Text } from "../span.js";
import { indexOfName, MemberName } from "./member-name.js";

export const Kind = { Null: 0, Boolean: 1, Number: 2, String: 3, Array: 4, Object: 5 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/** A tape entry is three integers: start, end, and `size << 4 | flags`. The size includes its
 * children. A member's name has its length there instead. */
export const ENTRY = 3;
export const ESCAPED = 8;
const KIND_MASK = 7;

/** One scanned JSON text: its bytes, and where each value in them lies. */
export interface JsonSource {
  readonly bytes: Buffer;
  /** A view of the same bytes. */
  readonly words: DataView;
  readonly tape: Int32Array;
  readonly start: number;
  readonly end: number;
  readonly lineBreaks: number;
  readonly isAscii: boolean;
  readonly isUtf8: boolean;
  readonly hasSurrogateEscapes: boolean;
  readonly hasEscapedNames: boolean;
  /** Caches an ASCII text as one string, so that later slices need no decoding. */
  ascii: string | undefined;
}

const ESCAPES = /\\(?:ud[89ab]..\\ud[c-f]..|(ud[89a-f]..)|.)/gi;

/** A JSON value that still knows its own text, so numbers of any width pass through unchanged. */
export class JsonNode {
  constructor(
    private readonly source: JsonSource,
    private readonly index: number,
  ) {}

  get kind(): Kind {
    return (this.word(this.index + 2) & KIND_MASK) as Kind;
  }

  /** The byte offset just past this value. */
  get end(): number {
    return this.word(this.index + 1);
  }

  /** The number of line breaks in the whole scanned text, not just in this value. */
  get lineBreaks(): number {
    return this.source.lineBreaks;
  }

  /** Of the whole scanned text, too. */
  get isUtf8(): boolean {
    return this.source.isUtf8;
  }

  /** The value as it was written, except that invalid UTF-8 and lone surrogates are U+FFFD. */
  text(): string {
    const text = this.slice(this.word(this.index), this.end);
    if (!this.source.hasSurrogateEscapes) return text;
    return text.replace(ESCAPES, (sequence, lone) => (lone ? "\ufffd" : sequence));
  }

  /** Like `text`, but without copying if no character needs replacing. */
  textInPlace(): Text {
    const { bytes, words, isUtf8, hasSurrogateEscapes } = this.source;
    return isUtf8 && !hasSurrogateEscapes
      ? new Span(bytes, words, this.word(this.index), this.end)
      : this.text();
  }

  /** A string's content, or a number's or boolean's text. */
  scalar(): string | undefined {
    const kind = this.kind;
    if (kind === Kind.String) return this.stringAt(this.index);
    return kind === Kind.Number || kind === Kind.Boolean ? this.text() : undefined;
  }

  /** Like `scalar`, but without copying if it is a valid string with no escapes. */
  scalarInPlace(): Text | undefined {
    const { bytes, words, isUtf8 } = this.source;
    if (!isUtf8 || !this.isPlainString) return this.scalar();
    return new Span(bytes, words, this.word(this.index) + 1, this.end - 1);
  }

  /** The same as `scalar`, but quicker when it is one of these. */
  scalarAmong(likely: readonly MemberName[]): string | undefined {
    if (!this.isPlainString) return this.scalar();
    const start = this.word(this.index) + 1;
    const which = indexOfName(likely, this.source.words, start, this.end - 1 - start);
    return which < 0 ? this.scalar() : likely[which]?.text;
  }

  /** A number's value, when it is nothing but up to 15 digits. */
  digits(): number | undefined {
    const { bytes, tape } = this.source;
    const start = tape[this.index] as number;
    const end = tape[this.index + 1] as number;
    return readDigits(bytes, start, end);
  }

  /** The member with this name. It is the last of that name, as JSON.parse has it. Null counts as absent. */
  get(name: string | MemberName): JsonNode | undefined {
    const { source, index } = this;
    const { words, tape, hasEscapedNames } = source;
    const head = tape[index + 2] as number;
    if ((head & KIND_MASK) !== Kind.Object) return undefined;
    const member = typeof name === "string" ? MemberName.of(name) : name;
    const wanted = (member.length << 4) | Kind.String;
    const stop = index + (head >>> 4);
    let found = -1;
    for (let key = index + ENTRY; key < stop; key += ENTRY + ((tape[key + ENTRY + 2] as number) >>> 4)) {
      if (tape[key + 2] === wanted) {
        if (member.isAt(words, (tape[key] as number) + 1)) found = key + ENTRY;
      } else if (hasEscapedNames && this.stringAt(key) === member.text) found = key + ENTRY;
    }
    if (found < 0 || ((tape[found + 2] as number) & KIND_MASK) === Kind.Null) return undefined;
    return new JsonNode(source, found);
  }

  /** The same as `get` for each name, in one pass. */
  pick(names: readonly MemberName[]): (JsonNode | undefined)[] {
    const { source, index } = this;
    if (source.hasEscapedNames || this.kind !== Kind.Object) return names.map((name) => this.get(name));
    const { words, tape } = source;
    const found = new Array<JsonNode | undefined>(names.length);
    const stop = this.after(index);
    for (let key = index + ENTRY; key < stop; key += ENTRY + ((tape[key + ENTRY + 2] as number) >>> 4)) {
      const which = indexOfName(names, words, (tape[key] as number) + 1, (tape[key + 2] as number) >>> 4);
      if (which < 0) continue;
      const isNull = ((tape[key + ENTRY + 2] as number) & KIND_MASK) === Kind.Null;
      found[which] = isNull ? undefined : new JsonNode(source, key + ENTRY);
    }
    return found;
  }

  /** An object's members in order, nulls and repeated names included; the first `limit` of them. */
  entries(limit = Infinity): [string, JsonNode][] {
    const entries: [string, JsonNode][] = [];
    if (this.kind !== Kind.Object) return entries;
    const stop = this.after(this.index);
    for (let key = this.index + ENTRY; key < stop && entries.length < limit; key = this.after(key + ENTRY)) {
      entries.push([this.stringAt(key), new JsonNode(this.source, key + ENTRY)]);
    }
    return entries;
  }

  *items(): Generator<JsonNode> {
    if (this.kind !== Kind.Array) return;
    const stop = this.after(this.index);
    for (let item = this.index + ENTRY; item < stop; item = this.after(item)) {
      yield new JsonNode(this.source, item);
    }
  }

  private get isPlainString(): boolean {
    return (this.word(this.index + 2) & (ESCAPED | KIND_MASK)) === Kind.String;
  }

  private word(index: number): number {
    return this.source.tape[index] as number;
  }

  private after(index: number): number {
    return index + (this.word(index + 2) >>> 4);
  }

  private slice(start: number, end: number): string {
    const { source } = this;
    if (!source.isAscii) return source.bytes.toString("utf8", start, end);
    source.ascii ??= source.bytes.toString("latin1", source.start, source.end);
    return source.ascii.slice(start - source.start, end - source.start);
  }

  private stringAt(index: number): string {
    const start = this.word(index);
    const end = this.word(index + 1);
    if ((this.word(index + 2) & ESCAPED) === 0) return this.slice(start + 1, end - 1);
    return (JSON.parse(this.slice(start, end)) as string).toWellFormed();
  }
}
