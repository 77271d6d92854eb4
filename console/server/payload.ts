import { isUtf8 } from "node:buffer";
import { describePlace } from "../../shared/api/formats.js";
import type { DeadLetter as StoredLetter } from "../../shared/api.js";
import type { DeadLetter } from "../contract/dead-letters.js";

const TEXT_CHARACTERS = 20_000;
const HEX_BYTES = 1024;
const ROW_BYTES = 16;
const SECRET_NAME = /write_?key$|authorization/i;
const WRITE_KEY = /(write_?key\\?["']?\s*[:=]\s*\\?["']?)[^\s"'\\&,}]+/gi;

/** Stars, so that a hex dump keeps its offsets. */
function withoutWriteKeys(text: string): string {
  return text.replace(WRITE_KEY, (whole, name: string) => name.padEnd(whole.length, "*"));
}

function hexDump(bytes: Buffer): string {
  const rows: string[] = [];
  for (let start = 0; start < bytes.length; start += ROW_BYTES) {
    const row = bytes.subarray(start, start + ROW_BYTES);
    const hex = row
      .toString("hex")
      .replace(/../g, "$& ")
      .padEnd(3 * ROW_BYTES);
    rows.push(
      `${start.toString(16).padStart(4, "0")}  ${hex} ${row.toString("latin1").replace(/[^ -~]/g, ".")}`,
    );
  }
  return rows.join("\n");
}

/** A dead letter as a person can read it. */
export function readable({ at, code, reason, place, attributes, data, truncated }: StoredLetter): DeadLetter {
  const bytes = Buffer.from(withoutWriteKeys(Buffer.from(data, "base64").toString("latin1")), "latin1");
  const text = isUtf8(bytes) ? bytes.toString() : undefined;
  const isText = text !== undefined && !/[^\P{Cc}\t\r\n]/u.test(text);
  return {
    at,
    code,
    reason: withoutWriteKeys(reason),
    place: describePlace(place),
    attributes: Object.fromEntries(
      Object.entries(attributes).map(([name, value]) => [
        name,
        SECRET_NAME.test(name) ? "[hidden]" : String(value),
      ]),
    ),
    payload: isText ? text.slice(0, TEXT_CHARACTERS) : hexDump(bytes.subarray(0, HEX_BYTES)),
    encoding: isText ? "text" : "hex",
    bytes: bytes.length,
    truncated: truncated === true || (isText ? text.length > TEXT_CHARACTERS : bytes.length > HEX_BYTES),
  };
}
