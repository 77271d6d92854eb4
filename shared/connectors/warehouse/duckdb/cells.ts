import {
  DuckDBBlobValue,
  DuckDBBlobVector,
  DuckDBDataChunk,
  DuckDBDecimalValue,
  type DuckDBResult,
  DuckDBTimestampMillisecondsValue,
  DuckDBTimestampNanosecondsValue,
  DuckDBTimestampSecondsValue,
  DuckDBTimestampTZValue,
  DuckDBTimestampValue,
  DuckDBTypeId,
  type DuckDBValue,
  type DuckDBValueConverter,
  JsonDuckDBValueConverter,
} from "@duckdb/node-api";
import bindings from "@duckdb/node-bindings";
import { formatMicros, MAX_MICROS, MIN_MICROS } from "../../../base/time.js";
import { type Cell, JsonText, type ResultPage } from "../warehouse.js";

// DuckDB's chunks go by rows, and one of wide rows would fill the heap.
const PAGE_CHARACTERS = 4_000_000;

function microsOf(value: DuckDBValue): bigint | undefined {
  if (value instanceof DuckDBTimestampValue || value instanceof DuckDBTimestampTZValue) return value.micros;
  if (value instanceof DuckDBTimestampMillisecondsValue) return value.millis * 1000n;
  if (value instanceof DuckDBTimestampSecondsValue) return value.seconds * 1_000_000n;
  return value instanceof DuckDBTimestampNanosecondsValue ? value.nanos / 1000n : undefined;
}

export const toCell: DuckDBValueConverter<Cell> = (value, type, converter) => {
  if (typeof value === "string") return type.alias === "JSON" ? new JsonText(value) : value;
  if (value instanceof DuckDBDecimalValue) return value.toString();
  const micros = microsOf(value);
  if (micros !== undefined && micros >= MIN_MICROS && micros <= MAX_MICROS) return formatMicros(micros);
  return (JsonDuckDBValueConverter as DuckDBValueConverter<Cell>)(value, type, converter);
};

// The client's own decoder drops a leading U+FEFF, which may be part of a key.
const UTF_8 = new TextDecoder("utf-8", { ignoreBOM: true });

function columnReader(chunk: DuckDBDataChunk, column: number): (row: number) => DuckDBValue {
  const values = chunk.getColumnVector(column);
  if (values.type.typeId !== DuckDBTypeId.VARCHAR) return (row) => values.getItem(row);
  const raw = bindings.data_chunk_get_vector(chunk.chunk, column);
  const texts = DuckDBBlobVector.fromRawVector(raw, chunk.rowCount);
  return (row) => {
    const bytes = texts.getItemBytes(row);
    return bytes && UTF_8.decode(bytes);
  };
}

export async function* pagesOf(result: DuckDBResult): AsyncGenerator<ResultPage> {
  const columns = result.deduplicatedColumnNames();
  yield { columns, rows: [] };
  // The result's types know which columns are JSON; those of its chunks don't.
  const types = result.columnTypes();
  let size = 0;
  const measured: DuckDBValueConverter<Cell> = (value, type) => {
    size +=
      typeof value === "string" ? value.length : value instanceof DuckDBBlobValue ? value.bytes.length : 8;
    return toCell(value, type, measured);
  };
  for await (const chunk of result) {
    for (let index = 0, count = chunk.rowCount; index < count; size = 0) {
      // A view of its own for each page, since a chunk keeps every value that was read from it.
      const view = new DuckDBDataChunk(chunk.chunk);
      const readers = types.map((type, i) => ({ type, read: columnReader(view, i) }));
      const rows: Cell[][] = [];
      for (; index < count && size < PAGE_CHARACTERS; index++)
        rows.push(readers.map(({ type, read }) => measured(read(index), type, measured)));
      yield { columns, rows };
    }
  }
}
