import type { TextDecoder } from "node:util";
import { createGunzip } from "node:zlib";
import { ByteStream } from "../../base/byte-stream.js";
import { BadInput } from "../../base/errors.js";
import { isBadText, NOT_UTF8, textDecoderFor } from "../../base/text.js";

const UNSUPPORTED: [magic: string, what: string, unpack?: string][] = [
  ["504b0304", "a zip archive"],
  ["28b52ffd", "compressed with zstd", "zstd -dc"],
  ["fd377a58", "compressed with xz", "xz -dc"],
  ["425a68", "compressed with bzip2", "bzip2 -dc"],
  ["50415231", "a Parquet file"],
  ["fffe0000", "in UTF-32"],
  ["0000feff", "in UTF-32"],
];
const MAX_GZIP_LAYERS = 3;

// Deflate expands a thousandfold at most, so this bounds what one step can put in memory.
const GZIP_STEP_BYTES = 16 * 1024;
// Layers multiply that, but gzipping a real file again gains next to nothing.
const MAX_EXPANSION = 1100;

type OnDamage = (reason: string) => void;

/** How much of the stored file has been read, before any decompression. */
interface Progress {
  bytesRead: number;
}

async function onlyZeros(head: Buffer, rest: ByteStream): Promise<boolean> {
  if (head.some(Boolean)) return false;
  for await (const chunk of rest.rest()) if (chunk.some(Boolean)) return false;
  return true;
}

// Writes to zlib directly, since a piped stream that fails discards the good output that it has buffered.
async function* gunzip(
  stream: ByteStream,
  onDamage: OnDamage,
  outer: Progress,
  layer: number,
): AsyncGenerator<Buffer> {
  const inflater = createGunzip({ chunkSize: 256 * 1024 });
  const output: Buffer[] = [];
  let ended = false;
  let [fed, inflated] = [0, 0];
  let wake = (): void => {};
  inflater.on("data", (chunk: Buffer) => {
    output.push(chunk);
    inflated += chunk.length;
  });
  inflater.on("error", (error) => onDamage(`the gzip data is damaged: ${error.message}`));
  inflater.on("close", () => {
    ended = true;
    wake();
  });
  try {
    while (!ended) {
      const input = (await stream.peek(1)).subarray(0, GZIP_STEP_BYTES);
      stream.skip(input.length);
      fed += input.length;
      if (layer === 0) outer.bytesRead = fed;
      await new Promise<void>((resolve) => {
        wake = resolve;
        if (ended) resolve();
        else if (input.length === 0) inflater.end();
        else inflater.write(input, (error) => error || resolve());
      });
      yield* output.splice(0);
      if (inflated > MAX_EXPANSION * Math.max(outer.bytesRead, GZIP_STEP_BYTES)) {
        return onDamage("it is gzip inside gzip that expands over a thousandfold");
      }
      // zlib silently stops at a zero byte after a gzip member, so check that only padding follows.
      const unread = fed - inflater.bytesWritten;
      if (unread > 0 && !inflater.errored) {
        if (!(await onlyZeros(input.subarray(-unread), stream)))
          onDamage("more follows the end of the gzip data");
        break;
      }
    }
    yield* output;
  } finally {
    inflater.destroy();
  }
}

async function* toUtf8(stream: ByteStream, decoder: TextDecoder, onDamage: OnDamage): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of stream.rest()) yield Buffer.from(decoder.decode(chunk, { stream: true }));
    yield Buffer.from(decoder.decode());
  } catch (error) {
    if (!isBadText(error)) throw error;
    onDamage(NOT_UTF8);
  }
}

/** Undoes gzip and UTF-16, going by content and not by file name. Damage ends the stream early. */
export async function decodeInput(
  stream: ByteStream,
  onDamage: OnDamage,
  layers = 0,
  outer: Progress = { bytesRead: 0 },
): Promise<ByteStream> {
  const head = (await stream.peek(4)).subarray(0, 4);
  const hex = head.toString("hex");
  if (hex.startsWith("1f8b")) {
    if (layers === MAX_GZIP_LAYERS)
      throw new BadInput("unreadable_file", "it is gzip inside gzip, over and over");
    return decodeInput(new ByteStream(gunzip(stream, onDamage, outer, layers)), onDamage, layers + 1, outer);
  }
  const unsupported = UNSUPPORTED.find(([magic]) => hex.startsWith(magic));
  if (unsupported) {
    const [, what, unpack] = unsupported;
    const pipe = unpack ? `, or run "${unpack} FILE | martsync ingest -"` : "";
    throw new BadInput("unreadable_file", `it is ${what}; give JSON or Avro, plain or gzipped${pipe}`);
  }
  const decoder = textDecoderFor(head);
  // Avro passes as it is, and so does UTF-8, which is checked item by item so that a bad byte costs only its own.
  return decoder.encoding === "utf-8" ? stream : new ByteStream(toUtf8(stream, decoder, onDamage));
}
