// A BigQuery table whose rows lie in DuckDB, and the logical bytes of each column in each partition.
import type { DuckDBConnection } from "@duckdb/node-api";
import { type Column, logicalBytes, quote } from "./columns.js";
import type { Bounds, Range } from "./pruning.js";

export const HIVE_KEYS = ["year", "month", "day", "hour"];
const DAY_MICROS = 86_400_000_000n;

export interface Partition {
  readonly bounds: Bounds;
  readonly rows: number;
  readonly bytes: ReadonlyMap<string, number>;
}

export function sum(values: Iterable<number>): number {
  return [...values].reduce((total, value) => total + value, 0);
}

export class Table {
  private sizes: ReadonlyMap<string, Partition> | undefined;

  /** `keys` are the partition columns: none, one timestamp, or an external table's folder keys. */
  constructor(
    private readonly db: DuckDBConnection,
    readonly path: string,
    readonly columns: readonly Column[],
    readonly keys: readonly string[],
    readonly external = false,
  ) {}

  /** SQL for the name of a row's partition. */
  get partitionName(): string {
    return `concat_ws('/', 'p'${this.keyValues.map((value) => `, ${value}`).join("")})`;
  }

  private get keyValues(): string[] {
    return this.keys.map((key) => (this.external ? quote(key) : `epoch_us(${quote(key)}::DATE::TIMESTAMP)`));
  }

  /** Call it whenever rows have changed. */
  forgetSizes(): void {
    this.sizes = undefined;
  }

  async partitions(): Promise<ReadonlyMap<string, Partition>> {
    this.sizes ??= await this.measure();
    return this.sizes;
  }

  private range(value: bigint | null): Range {
    if (value === null) return null;
    return [value, this.external ? value : value + DAY_MICROS - 1n];
  }

  private async measure(): Promise<Map<string, Partition>> {
    const { keys } = this;
    const stored = this.columns.filter(({ name }) => !(this.external && keys.includes(name)));
    const sums = stored.map(({ name, type }) => `sum(${logicalBytes(quote(name), type)})`);
    const result = await this.db.runAndReadAll(
      `SELECT ${[...this.keyValues, "count(*)", ...sums]} FROM ${quote(this.path)} GROUP BY ALL`,
    );
    return new Map(
      (result.getRows() as (bigint | null)[][]).map((row) => {
        const values = row.slice(0, keys.length);
        const [rows = 0, ...bytes] = row.slice(keys.length).map(Number);
        const partition = {
          bounds: Object.fromEntries(keys.map((key, index) => [key, this.range(values[index] ?? null)])),
          rows,
          bytes: new Map(stored.map(({ name }, index) => [name, bytes[index] ?? 0])),
        };
        return [["p", ...values.filter((value) => value !== null)].join("/"), partition];
      }),
    );
  }
}
