// A rewrite first takes its name with a reservation: a valid Avro file without records, which it then replaces on
// condition that it is still there. Whoever deletes the reservation stops the rewrite, however late its upload lands.
import { randomBytes } from "node:crypto";
import { ByteWriter } from "../../base/avro/byte-writer.js";
import { MAGIC, SYNC_BYTES } from "../../base/avro/container-format.js";
import { ByteStream } from "../../base/byte-stream.js";
import { avroSchemaOf } from "../../model/documents/avro-schema.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { LogFile } from "../layout.js";
import { ObjectNotFound, type Storage } from "../storage/storage.js";

// All have this size, so that a listing shows which few files may be one.
const RESERVATION_BYTES = 8191;

function opening(): ByteWriter {
  const writer = new ByteWriter();
  writer.raw(MAGIC);
  writer.int(2);
  writer.string("martsync.reserved");
  return writer;
}

const OPENING = Buffer.from(opening().bytes());

export function reservationFor(type: RecordType): Buffer {
  const padded = (length: number): Buffer => {
    const writer = opening();
    for (const text of [" ".repeat(length), "avro.schema", avroSchemaOf(type)]) writer.string(text);
    writer.int(0);
    // Random, since S3 tells two versions of an object apart by their content.
    return Buffer.concat([writer.bytes(), randomBytes(SYNC_BYTES)]);
  };
  // From 64 bytes on, the padding's length takes two bytes.
  return padded(64 + RESERVATION_BYTES - padded(64).length);
}

export function isReservation(bytes: Buffer): boolean {
  return OPENING.equals(bytes.subarray(0, OPENING.length));
}

/** The listed file as it is now, and whether it is only a reservation. */
export async function inspect(
  storage: Storage,
  file: LogFile,
): Promise<{ file: LogFile; reserved: boolean }> {
  const stored = file.size === RESERVATION_BYTES ? await storage.read(file.name) : undefined;
  if (!stored) return { file, reserved: false };
  const { bytes, generation } = stored;
  return { file: { ...file, size: bytes.length, generation }, reserved: isReservation(bytes) };
}

export function mayBeReservation({ size }: LogFile): boolean {
  return size === RESERVATION_BYTES;
}

/** Throws `ObjectNotFound` for a reservation too: the file of that name is gone, and a late rewrite has taken it again. */
export async function openLogFile(
  storage: Pick<Storage, "stream">,
  name: string,
  wantedBytes?: number,
): Promise<ByteStream> {
  const stream = new ByteStream(storage.stream(name, wantedBytes));
  if (!isReservation(await stream.peek(OPENING.length))) return stream;
  await stream.close();
  throw new ObjectNotFound(name);
}
