import { type Container, mapBlock, openContainer } from "../base/avro/container-reader.js";
import type { LogRecord, RecordType } from "../model/documents/fields.js";
import { checkTime } from "../model/documents/values/times.js";
import { openLogFile } from "./log/reservations.js";
import { recordConverter } from "./record-check.js";
import type { Storage } from "./storage/storage.js";

/** An open log file's records, in groups. Throws `BadInput` at anything that would break a query. */
export async function* readRecords(
  type: RecordType,
  { schema, blocks }: Container,
): AsyncGenerator<LogRecord[]> {
  const times = type.fields.filter((field) => field.type === "timestamp").map((field) => field.name);
  const convert = recordConverter(type, schema);
  for await (const block of blocks) {
    yield* mapBlock(schema, block, (datum) => {
      const record = convert(datum);
      for (const time of times) if (record[time] !== null) checkTime(record[time] as bigint, time);
      return record;
    });
  }
}

export async function* readLogFile(
  storage: Storage,
  type: RecordType,
  name: string,
): AsyncGenerator<LogRecord[]> {
  const stream = await openLogFile(storage, name);
  try {
    yield* readRecords(type, await openContainer(stream));
  } finally {
    await stream.close();
  }
}
