// The places that can hold a person, for reading only: it takes no lease, and merges nothing.

import { UsageError } from "../../base/errors.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import { parseIsoTime } from "../../base/time.js";
import type { Dialect, TableDefinition, TableRef } from "../../connectors/warehouse/dialect.js";
import type { LogSurvey } from "../../connectors/warehouse/log-loader.js";
import { type Cell, JsonText, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../lake/erasure/erasure-match.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { type HourFolder, listHourFolders } from "../../lake/lake.js";
import type { LogFile } from "../../lake/layout.js";
import { START } from "../../lake/log/cursor.js";
import type { Field, FieldValue, LogRecord, RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import type { Runtime } from "../../runtime/runtime.js";
import { ROWS_IN_GRACE } from "../../tables/events/grace-tables.js";
import { EVENT_COLUMNS, listEventTables, qualifiedName } from "../../tables/events/tables.js";
import { Checkpoints, FORMAT_VERSION, readCheckpoints } from "../../tables/run/checkpoints.js";
import { Progress } from "../../tables/run/progress.js";
import type { MergeOptions } from "../../tables/run/run.js";
import { stateTable } from "../../tables/state/tables.js";
import { CHANGES, ownedTables } from "../../tables/views/changes.js";
import { IDS_PER_STATEMENT, idsIn, whereErased } from "./id-sql.js";
import { type LocatedFile, locateFiles, NO_SURVEY, surveyLog } from "./locate.js";

export type ReadOptions = Pick<MergeOptions, "onProgress" | "signal">;
export type Cells = Record<string, Cell>;

/** A table that users query. */
export interface ShownTable {
  readonly label: string;
  readonly part: "state" | "history" | "changes" | "events" | "kept";
  readonly table: TableRef & Pick<TableDefinition, "columns">;
}

/** Which rows to read. */
export interface Where {
  readonly sql: Sql;
  /** Leaves out the rows that an earlier condition gave. */
  readonly isRepeat?: (row: Cells) => boolean;
}

function fieldValue(field: Field, cell: Cell | undefined): FieldValue {
  if (cell === null || cell === undefined) return field.type === "list" ? [] : null;
  if (field.type === "boolean") return cell === true;
  const text = cell instanceof JsonText ? cell.text : String(cell);
  if (field.type === "long") return BigInt(text);
  if (field.type === "timestamp") return parseIsoTime(text) ?? null;
  if (field.type !== "list") return field.type === "uuid" ? text.toLowerCase() : text;
  return ((JSON.parse(text) ?? []) as Cells[]).map((item) => recordOfRow(field.items ?? [], item));
}

/** A row of a log table or of memory, as a log file gives it. */
export function recordOfRow(fields: readonly Field[], row: Cells): LogRecord {
  return Object.fromEntries(fields.map((field) => [field.name, fieldValue(field, row[field.name])]));
}

/** The conditions for these people's own rows in a table with these columns: a link into them is its sender's. */
export function whereTheirs(
  dialect: Dialect,
  columns: readonly { name: string }[],
  everyone: readonly HashedId[],
): Where[] {
  const owner = columns.filter(({ name }) => name === "user_point_id");
  if (owner.length > 0) return whereErased(dialect, owner, everyone).map((sql) => ({ sql }));
  const ids = idsIn(columns, everyone);
  return whereErased(dialect, columns, ids).map((sql, index) => {
    const earlier = ErasureList.EMPTY.with(ids.slice(0, index * IDS_PER_STATEMENT));
    return { sql, isRepeat: (row) => matchesErasureList(earlier, row) };
  });
}

export class PersonRecords {
  /** The log files that could not be read to their end. */
  readonly damaged = new Set<string>();
  private readonly listings = new Map<RecordType, HourFolder[]>();

  private constructor(
    readonly runtime: Runtime,
    /** Absent when there is none yet. */
    readonly warehouse: Warehouse | undefined,
    readonly options: ReadOptions,
    readonly checkpoints: Checkpoints,
    /** Absent unless the warehouse has been merged in today's format. The bucket then stands in for memory. */
    readonly progress: Progress | undefined,
    private readonly tables: Readonly<Record<"public" | "internal", readonly string[]>>,
  ) {}

  static async open(
    runtime: Runtime,
    warehouse: Warehouse | undefined,
    options: ReadOptions = {},
  ): Promise<PersonRecords> {
    const tables = {
      public: (await warehouse?.listTables("public")) ?? [],
      internal: (await warehouse?.listTables("internal")) ?? [],
    };
    const checkpoints: Checkpoints = warehouse
      ? await readCheckpoints(warehouse, tables.internal)
      : Checkpoints.NONE;
    const isCurrent = warehouse && checkpoints.format === FORMAT_VERSION;
    const progress = isCurrent ? await Progress.read(warehouse, runtime.lake) : undefined;
    return new PersonRecords(runtime, warehouse, options, checkpoints, progress, tables);
  }

  /** Is called before each piece of work, with how many of that step's files are done, and how many there are. */
  readonly onStep = async (what: string, done = 0, total = 0): Promise<void> => {
    this.options.signal?.throwIfAborted();
    this.options.onProgress?.(what, done, total);
  };

  /** For what needs memory or the merge's progress, which an older format keeps elsewhere. */
  requireMigrated(): void {
    if (this.checkpoints.format && !this.progress)
      throw new UsageError('the warehouse is in an older format; run "martsync merge" first');
  }

  noteDamage({ name }: LogFile): void {
    if (this.damaged.has(name)) return;
    this.damaged.add(name);
    this.runtime.logger.warn(
      { event: "file_not_searched", name },
      `${name} is damaged, and was searched only in part`,
    );
  }

  has({ area, name }: TableRef): boolean {
    return typeof area === "string" && this.tables[area].includes(name);
  }

  /** The table that has a copy of a type's log. */
  logCopy(type: RecordType): TableRef | undefined {
    const table = this.warehouse?.logs.copyOf?.(type);
    return table && this.has(table) ? table : undefined;
  }

  /** Those that can hold one of these ids, whatever is selected today. */
  async shownTables(ids: readonly Pick<HashedId, "kind">[]): Promise<ShownTable[]> {
    const userPoints = ids.filter(({ kind }) => kind === "user_point").length;
    const ofUserPoints = (part: ShownTable["part"], tables: readonly TableDefinition[]): ShownTable[] =>
      tables
        .filter((table) => userPoints > 0 && this.has(table))
        .map((table) => ({ label: table.name, part, table }));
    const owned = ownedTables(this.checkpoints);
    const events = this.warehouse && userPoints < ids.length ? await listEventTables(this.warehouse) : [];
    return [
      ...ofUserPoints("state", DOCUMENT_TYPES.map(stateTable)),
      ...ofUserPoints(
        "history",
        owned.filter((table) => table !== CHANGES),
      ),
      ...ofUserPoints(
        "changes",
        owned.filter((table) => table === CHANGES),
      ),
      ...events.map((table) => ({
        label: qualifiedName(table),
        part: "events" as const,
        table: { ...table, columns: EVENT_COLUMNS },
      })),
      ...(userPoints < ids.length && this.has(ROWS_IN_GRACE)
        ? [{ label: ROWS_IN_GRACE.name, part: "kept" as const, table: ROWS_IN_GRACE }]
        : []),
    ];
  }

  /** `columns` may be a log's fields: a list then comes as JSON text. `where` is given the dialect. */
  async *rows(
    /** `select` stands for the table. */
    table: TableRef & { readonly select?: Sql },
    columns: readonly { name: string; type?: string }[],
    where: (dialect: Dialect) => readonly Where[],
    { distinct = false, orderBy = [] as readonly string[] } = {},
  ): AsyncGenerator<Cells> {
    if (!this.warehouse) return;
    const { dialect } = this.warehouse;
    const selected = columns.map(({ name, type }) => {
      const column = dialect.identifier(name);
      return type === "list" ? fragment`${dialect.jsonText(column)} AS ${column}` : column;
    });
    const order = joined(
      orderBy.map((name) => dialect.identifier(name)),
      ", ",
    );
    for (const { sql: condition, isRepeat } of where(dialect)) {
      const sql = joined(
        [
          fragment`SELECT ${distinct ? fragment`DISTINCT ` : ""}${selected} FROM ${table.select ? fragment`(${table.select})` : dialect.table(table)} AS held`,
          fragment`WHERE ${condition}${order && fragment` ORDER BY ${order}`}`,
        ],
        "\n",
      );
      await this.onStep(`searching ${table.name}`);
      for await (const { rows } of this.warehouse.query({ step: "find_person", sql })) {
        this.options.signal?.throwIfAborted();
        for (const cells of rows) {
          const row = Object.fromEntries(columns.map(({ name }, index) => [name, cells[index] ?? null]));
          if (!isRepeat?.(row)) yield row;
        }
      }
    }
  }

  /** These people's rows of a table, oldest first. */
  rowsOf({ table }: ShownTable, ids: readonly HashedId[]): AsyncGenerator<Cells> {
    const { columns } = table;
    const orderBy = columns.flatMap(({ name }) => (/^(?:ts|timestamp|valid_from)$/.test(name) ? name : []));
    return this.rows(table, columns, (dialect) => whereTheirs(dialect, columns, ids), { orderBy });
  }

  /**
   * A type's log files that may have a row which meets one of the conditions. Without conditions, those that wait for
   * the merge. The bucket is listed once.
   */
  async files(type: RecordType, where?: (dialect: Dialect) => readonly Where[]): Promise<LocatedFile[]> {
    const { warehouse, progress, runtime } = this;
    const listed = await this.listing(type);
    let survey: LogSurvey = where ? NO_SURVEY : { folders: [], verdictOn: () => "clear" };
    if (where && warehouse && progress) {
      await this.onStep(`searching ${type.table}_log`);
      survey = await surveyLog(
        runtime.lake,
        warehouse,
        this.tables.public,
        type,
        where(warehouse.dialect).map(({ sql }) => sql),
      );
    }
    const found: LocatedFile[][] = [];
    for await (const { files } of locateFiles(runtime.lake, listed, progress?.cursor(type) ?? START, survey))
      found.push(files);
    return found.flat();
  }

  async logBytes(type: RecordType): Promise<number> {
    return (await this.listing(type)).flatMap(({ files }) => files).reduce((sum, { size }) => sum + size, 0);
  }

  private async listing(type: RecordType): Promise<HourFolder[]> {
    const listed = this.listings.get(type) ?? [];
    if (!this.listings.has(type))
      for await (const hour of listHourFolders(this.runtime.lake, type)) listed.push(hour);
    this.listings.set(type, listed);
    return listed;
  }
}
