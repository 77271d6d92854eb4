import { ContainerWriter } from "../base/avro/container-writer.js";
import { avroSchemaOf } from "../model/documents/avro-schema.js";
import type { LogRecord, RecordType } from "../model/documents/fields.js";
import { readLogFile } from "./log-reader.js";
import { recordEncoder } from "./record-encoder.js";
import type { Storage } from "./storage/storage.js";

/** Another writer's file in our schema, without the records that `omit` picks. Throws `BadInput` if it is broken. */
export async function convertLogFile(
  storage: Storage,
  type: RecordType,
  name: string,
  omit: (record: LogRecord) => boolean,
): Promise<Buffer> {
  const copy = new ContainerWriter(avroSchemaOf(type), recordEncoder(type.fields));
  for await (const records of readLogFile(storage, type, name)) {
    for (const record of records) if (!omit(record)) copy.add(record);
    await copy.keepPace();
  }
  return copy.finish();
}
