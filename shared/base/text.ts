import { TextDecoder } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { hasCode } from "./errors.js";

export const NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8";

/**
 * For a user's file that begins with `head`: UTF-8, or what its byte order mark says.
 * Bad bytes throw, since a garbled name or id matches nothing, and nobody would notice.
 */
export function textDecoderFor(head: Uint8Array): TextDecoder {
  return new TextDecoder(getBOMEncoding(head) ?? "utf-8", { fatal: true });
}

export function isBadText(error: unknown): boolean {
  return hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA");
}
