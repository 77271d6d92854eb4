// Makes the bytes of compacted files. Records keep their bytes, so only files of one schema go together.
import { crc32 } from "node:zlib";
import { openContainer, readBlock } from "../../base/avro/container-reader.js";
import { ContainerWriter } from "../../base/avro/container-writer.js";
import { ByteStream } from "../../base/byte-stream.js";
import { inChunks } from "../../base/chunks.js";
import { allFinished } from "../../base/concurrency.js";
import { BadInput } from "../../base/errors.js";
import type { Sieve } from "../erasure/sieve.js";
import type { Lake } from "../lake.js";
import type { LogFile } from "../layout.js";
import { ObjectNotFound } from "../storage/storage.js";
import type { Manifest } from "./compacted-files.js";
import { isReservation } from "./reservations.js";

const DOWNLOADS_AT_ONCE = 16;

interface Draft {
  readonly container: ContainerWriter<Buffer>;
  readonly members: Manifest["members"];
  checksum: number;
}

export class UnreadableFile extends Error {
  constructor(
    readonly file: LogFile,
    cause: BadInput,
  ) {
    super(cause.message, { cause });
  }
}

async function addFile(
  drafts: Map<string, Draft>,
  sieve: Sieve,
  file: LogFile,
  bytes: Buffer,
): Promise<void> {
  const { schema, blocks } = await openContainer(new ByteStream([bytes]));
  const draft = drafts.get(schema.text) ?? {
    container: new ContainerWriter<Buffer>(schema.text, (writer, record) => writer.raw(record)),
    members: [],
    checksum: 0,
  };
  drafts.set(schema.text, draft);
  for await (const block of blocks) {
    readBlock(schema, block, (record, start, end) => {
      if (sieve.drops(record)) return;
      const kept = block.bytes.subarray(start, end);
      draft.container.add(kept);
      draft.checksum = crc32(kept, draft.checksum);
    });
    await draft.container.keepPace();
  }
  const { identity, baseName } = file;
  draft.members.push({ identity, baseName, size: bytes.length, checksum: crc32(bytes) });
}

/** Throws `ObjectNotFound` if one of the files has gone, since someone else is then at work in the folder. */
export async function draftJoins(
  { storage }: Lake,
  sieve: Sieve,
  files: readonly LogFile[],
  signal?: AbortSignal,
): Promise<Draft[]> {
  const drafts = new Map<string, Draft>();
  for (const some of inChunks(files, DOWNLOADS_AT_ONCE)) {
    signal?.throwIfAborted();
    const contents = await allFinished(some.map(({ name }) => storage.read(name)));
    for (const [index, file] of some.entries()) {
      const stored = contents[index];
      if (!stored || isReservation(stored.bytes)) throw new ObjectNotFound(file.name);
      await addFile(drafts, sieve, file, stored.bytes).catch((error: unknown) => {
        throw error instanceof BadInput ? new UnreadableFile(file, error) : error;
      });
    }
  }
  return [...drafts.values()].filter(({ members }) => members.length > 1);
}
