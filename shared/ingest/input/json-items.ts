import type { ByteStream } from "../../base/byte-stream.js";
import { BadInput } from "../../base/errors.js";
import { JsonNode } from "../../base/json/node.js";
import { isSpace, scanJson, skipSpace } from "../../base/json/scan.js";
import { MAX_ENVELOPE_BYTES } from "../../base/limits.js";
import { NOT_UTF8 } from "../../base/text.js";
import { type Message, NO_ATTRIBUTES, type Place } from "../../model/messages/message.js";
import { BrokenItemEnd, JunkEnd, scanUpTo } from "./broken-item.js";

const NEWLINE = 0x0a;
const COMMA = 0x2c;
const OPEN_OBJECT = 0x7b;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const RECORD_SEPARATOR = 0x1e;
const BOM = Buffer.from([0xef, 0xbb, 0xbf]);
// Small groups are freed in V8's young generation, where garbage collection is cheap.
const GROUP_SIZE = 256;
const LOOKAHEAD = 1024;
const KEPT_OF_OVERSIZED = 64 * 1024;
// After this many unclosed items, scans are bounded. Each runs on through later items, which is quadratic.
const MAX_UNCLOSED = 3;
const MAX_BROKEN_IN_A_ROW = 100_000;

function countLines(bytes: Buffer, start: number, end: number): number {
  let lines = 0;
  const first = bytes.subarray(0, end).indexOf(NEWLINE, start);
  for (let at = first < 0 ? end : first; at < end; at++) if (bytes[at] === NEWLINE) lines++;
  return lines;
}

/** Where the last line starts, or the buffer's end if that line is too long to search. */
function startOfLastLine(bytes: Buffer): number {
  const from = Math.max(0, bytes.length - 4 * LOOKAHEAD);
  const found = bytes.subarray(from).lastIndexOf(NEWLINE);
  return found < 0 ? bytes.length : from + found + 1;
}

function trimEnd(bytes: Buffer): Buffer {
  let end = bytes.length;
  while (end > 0 && isSpace(bytes[end - 1])) end--;
  return bytes.subarray(0, end);
}

function notUtf8(data: Buffer, place: Place): Message {
  return { data, attributes: NO_ATTRIBUTES, place, problem: new BadInput("bad_json", NOT_UTF8) };
}

/** Why a pass over the buffered bytes stopped: it needs this many ahead, or it met a broken item. */
type Stop = number | BadInput;

/** Cuts JSON Lines, arrays of objects and pretty-printed objects into one message each. */
export class JsonItems {
  private line = 1;
  /** The indentation of the line that the next item starts on. */
  private indent = 0;
  private atLineStart = true;
  private arrayLine: number | undefined;
  private unclosed = 0;
  private brokenInARow = 0;

  constructor(
    private readonly stream: ByteStream,
    private readonly file: string,
  ) {}

  async *read(): AsyncGenerator<Message[]> {
    for (let want = LOOKAHEAD; ; ) {
      const bytes = await this.stream.peek(want);
      if (bytes.length === 0) break;
      const group: Message[] = [];
      const stop = this.takeItems(bytes, bytes.length < want, group);
      if (group.length > 0) {
        this.brokenInARow = 0;
        yield group;
      }
      if (stop instanceof BadInput) yield [await this.takeBroken(stop)];
      want = stop instanceof BadInput ? LOOKAHEAD : stop;
    }
    if (this.arrayLine !== undefined) {
      const problem = new BadInput(
        "unreadable_file",
        "this array is never closed, so the file may be cut short",
      );
      const place = { file: this.file, line: this.arrayLine };
      yield [{ data: Buffer.alloc(0), attributes: NO_ATTRIBUTES, place, problem, truncated: true }];
    }
  }

  private takeItems(bytes: Buffer, last: boolean, group: Message[]): Stop {
    let at = 0;
    const cutLine = last ? bytes.length : startOfLastLine(bytes);
    const stopFor = (stop: Stop): Stop => {
      this.stream.skip(at);
      return stop;
    };
    while (at < bytes.length && group.length < GROUP_SIZE) {
      const byte = bytes[at];
      if (isSpace(byte)) {
        this.space(byte);
        at++;
      } else if (byte === OPEN_OBJECT) {
        // Reads more before scanning a line that the chunk cuts off: the scan would fail, and deoptimise the scanner.
        if (at >= cutLine) return stopFor(bytes.length - at + 1);
        const json =
          this.unclosed < MAX_UNCLOSED ? scanJson(bytes, at) : scanUpTo(this.endFinder(), bytes, at);
        if (json instanceof JsonNode) {
          const data = bytes.subarray(at, json.end);
          const place = { file: this.file, line: this.line };
          group.push(json.isUtf8 ? { data, attributes: NO_ATTRIBUTES, place, json } : notUtf8(data, place));
          this.line += json.lineBreaks;
          this.atLineStart = false;
          at = json.end;
          continue;
        }
        const ahead = bytes.length - at;
        // Doubling keeps the rescans of a long item linear.
        if (json.cutShort && !last && ahead <= MAX_ENVELOPE_BYTES) {
          return stopFor(Math.min(2 * ahead, MAX_ENVELOPE_BYTES + 1));
        }
        return stopFor(new BadInput("bad_json", `not valid JSON: ${json.reason}`));
      } else if (!last && bytes.length - at < LOOKAHEAD) {
        break;
      } else {
        const size = this.punctuation(bytes, at);
        if (size === 0) return stopFor(new BadInput("bad_json", "not a JSON object"));
        at += size;
      }
    }
    return stopFor(LOOKAHEAD);
  }

  private space(byte: number | undefined): void {
    if (byte === NEWLINE) {
      this.line++;
      this.indent = 0;
      this.atLineStart = true;
    } else if (this.atLineStart) this.indent++;
  }

  /** The size of what may stand between items at `at`, or 0. */
  private punctuation(bytes: Buffer, at: number): number {
    const byte = bytes[at];
    // Files that were joined end to end have a BOM at each seam.
    if (BOM.equals(bytes.subarray(at, at + BOM.length))) return BOM.length;
    if (byte === CLOSE_ARRAY && this.arrayLine !== undefined) {
      this.arrayLine = undefined;
    } else if (byte === OPEN_ARRAY && this.arrayLine === undefined) {
      const inside = skipSpace(bytes, at + 1);
      // Anything else is more likely a log line such as "[INFO] started".
      if (!/^(?:[{\]"]|null\b|$)/.test(bytes.toString("latin1", inside, inside + 5))) return 0;
      this.arrayLine = this.line;
    } else if (byte !== COMMA && byte !== RECORD_SEPARATOR) return 0;
    this.atLineStart = false;
    return 1;
  }

  private endFinder(): BrokenItemEnd {
    return new BrokenItemEnd(this.indent, this.arrayLine !== undefined);
  }

  /** Scans a broken item alone for its error, since the first scan may have failed inside a later item. */
  private problemOf(data: Buffer, found: BadInput): BadInput {
    const alone = data[0] === OPEN_OBJECT ? scanJson(data, 0) : undefined;
    if (!alone || alone instanceof JsonNode || !alone.cutShort) return found;
    this.unclosed++;
    return new BadInput("bad_json", `not valid JSON: ${alone.reason}`);
  }

  private async takeBroken(problem: BadInput): Promise<Message> {
    const place = { file: this.file, line: this.line };
    const junk = ++this.brokenInARow > MAX_BROKEN_IN_A_ROW;
    const finder = junk ? new JunkEnd() : this.endFinder();
    const parts: Buffer[] = [];
    let size = 0;
    for (let end = -1; end < 0; ) {
      const bytes = await this.stream.peek(1);
      if (bytes.length === 0) break;
      end = finder.find(bytes);
      const part = end < 0 ? bytes : bytes.subarray(0, end);
      this.stream.skip(part.length);
      const visible = trimEnd(part).length;
      this.line += countLines(part, 0, visible);
      if (visible > 0) this.atLineStart = false;
      for (let at = visible; at < part.length; at++) this.space(part[at]);
      if (size <= MAX_ENVELOPE_BYTES) parts.push(part);
      size += part.length;
    }
    if (size <= MAX_ENVELOPE_BYTES) {
      const data = trimEnd(Buffer.concat(parts));
      return { data, attributes: NO_ATTRIBUTES, place, problem: this.problemOf(data, problem) };
    }
    const what = junk ? "this run of broken lines" : "this item";
    return {
      data: Buffer.concat(parts, KEPT_OF_OVERSIZED),
      attributes: NO_ATTRIBUTES,
      place,
      problem: new BadInput(
        "too_large",
        `${what} has ${size} bytes, and the limit is 10 MB; its start is kept`,
      ),
      truncated: true,
    };
  }
}
