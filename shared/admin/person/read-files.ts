import { type Block, openContainer } from "../../base/avro/container-reader.js";
import { inChunks } from "../../base/chunks.js";
import { allFinished } from "../../base/concurrency.js";
import { BadInput } from "../../base/errors.js";
import { type BlockSearch, searchFor } from "../../lake/erasure/file-search.js";
import type { LogFile } from "../../lake/layout.js";
import { following } from "../../lake/log/follow.js";
import { openLogFile } from "../../lake/log/reservations.js";
import { readRecords } from "../../lake/log-reader.js";
import type { LogRecord, RecordType } from "../../model/documents/fields.js";
import type { LocatedFile } from "./locate.js";
import type { PersonRecords } from "./person-records.js";

const FILES_AT_ONCE = 8;

export interface FileSearch {
  readonly type: RecordType;
  /** Each wanted record holds one of these texts. An undefined one may be anywhere. */
  readonly texts: readonly (string | undefined)[];
  readonly wants: (record: LogRecord) => boolean;
}

async function* matching(blocks: AsyncIterable<Block>, mayHold: BlockSearch): AsyncGenerator<Block> {
  for await (const block of blocks) if (mayHold(block)) yield block;
}

/** As far as they can be read. */
async function wantedIn(
  personRecords: PersonRecords,
  search: FileSearch,
  mayHold: BlockSearch,
  files: readonly LogFile[],
): Promise<LogRecord[]> {
  const wanted: LogRecord[] = [];
  for (const file of files) {
    const stream = await openLogFile(personRecords.runtime.lake.storage, file.name);
    try {
      const container = await openContainer(stream);
      for await (const records of readRecords(search.type, {
        ...container,
        blocks: matching(container.blocks, mayHold),
      }))
        for (const record of records) if (search.wants(record)) wanted.push(record);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      personRecords.noteDamage(file);
    } finally {
      await stream.close();
    }
  }
  return wanted;
}

/** Downloads the files, and gives each wanted record with its own. It changes nothing. */
export async function* readFiles(
  personRecords: PersonRecords,
  search: FileSearch,
  files: readonly LocatedFile[],
): AsyncGenerator<[LocatedFile, LogRecord]> {
  const mayHold = searchFor(search.texts);
  let done = 0;
  for (const some of inChunks(files, FILES_AT_ONCE)) {
    await personRecords.onStep(`searching the files of ${search.type.table}`, done, files.length);
    const read = (current: readonly LogFile[]): Promise<LogRecord[]> =>
      wantedIn(personRecords, search, mayHold, current);
    const found = await allFinished(
      some.map(({ file }) => following(personRecords.runtime.lake, [file], read)),
    );
    for (const [index, located] of some.entries())
      for (const record of found[index] ?? []) yield [located, record];
    done += some.length;
  }
}
