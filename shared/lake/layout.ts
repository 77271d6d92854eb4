import type { RecordType } from "../model/documents/fields.js";
import { dataBaseName, identityOf } from "./log/file-names.js";
import type { StoredObject } from "./storage/storage.js";

/** What is kept about a file, to know it again. Older records have only its identity and name. */
export interface FileRecord {
  readonly identity: string;
  readonly baseName: string;
  readonly size?: number;
  /** The CRC-32 of its bytes, where they were read. */
  readonly checksum?: number;
  readonly generation?: string;
}

/** An object inside the layout of the log. */
export interface LogFile extends StoredObject {
  readonly recordName: string;
  /** `year=YYYY/month=MM/day=DD/hour=HH` */
  readonly folder: string;
  readonly baseName: string;
  /** Unique in its folder, and shared with the cleaned copies that erasing makes of it. Digits and `_`. */
  readonly identity: string;
  /** For the catalogue alone. Of a compacted file, once looked up: the files whose records it holds. */
  readonly members?: readonly FileRecord[];
}

const LOG_NAME = /^type=(\w+)\/(year=\d{1,4}\/month=\d\d?\/day=\d\d?\/hour=\d\d?)\/([^/]+\.avro)$/;

/** Unique in a replication's log, and the same for a file and its cleaned copies. */
export function fileKey({
  recordName,
  folder,
  identity,
}: Pick<LogFile, "recordName" | "folder" | "identity">): string {
  return `${recordName}/${folder}/${identity}`;
}

export function hourFolder(millis: number): string {
  const [year, month, day, hour] = new Date(millis).toISOString().split(/[-T:]/);
  return `year=${year}/month=${month}/day=${day}/hour=${hour}`;
}

export function parseHourFolder(folder: string): { year: number; month: number; day: number; hour: number } {
  const [year = 0, month = 0, day = 0, hour = 0] = (folder.match(/\d+/g) ?? []).map(Number);
  return { year, month, day, hour };
}

/** The names of everything that one replication keeps in its bucket. */
export class Layout {
  /** Empty, or ending in a slash. */
  readonly root: string;

  constructor(path: string) {
    this.root = path === "" ? "" : `${path}/`;
  }

  get deadLetters(): string {
    return `${this.root}dead-letters/`;
  }

  get quarantine(): string {
    return `${this.root}quarantine/`;
  }

  control(name: string): string {
    return `${this.root}control/${name}`;
  }

  logPrefix(type: RecordType): string {
    return `${this.root}type=${type.recordName}/`;
  }

  logName(type: RecordType, millis: number, partitionId: string, fromOffset: number): string {
    return `${this.logPrefix(type)}${hourFolder(millis)}/${dataBaseName(partitionId, fromOffset)}`;
  }

  deadLetterName(millis: number, partitionId: string, fromOffset: number): string {
    return `${this.deadLetters}${hourFolder(millis)}/letters_${partitionId}_offset_${fromOffset}.jsonl`;
  }

  parseLogFile(object: StoredObject): LogFile | undefined {
    if (!object.name.startsWith(this.root)) return undefined;
    const [, recordName, folder, baseName] = LOG_NAME.exec(object.name.slice(this.root.length)) ?? [];
    if (!recordName || !folder || !baseName) return undefined;
    // Not spread, which takes several times as long, for each file of each listing.
    const { name, size, generation, createdAt } = object;
    return {
      name,
      size,
      generation,
      createdAt,
      recordName,
      folder,
      baseName,
      identity: identityOf(baseName, generation),
    };
  }
}
