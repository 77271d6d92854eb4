import { hash } from "node:crypto";
import { ContainerWriter } from "../../../base/avro/container-writer.js";
import { LastingError } from "../../../base/lasting.js";
import type { Timer } from "../../../base/retry.js";
import { fragment, type Sql } from "../../../base/sql.js";
import type { Lake } from "../../../lake/lake.js";
import type { LogFile } from "../../../lake/layout.js";
import { trackingEvent } from "../../../model/calls/record.js";
import { referenceSchemaOf } from "../../../model/documents/avro-schema.js";
import type { RecordType } from "../../../model/documents/fields.js";
import type { WarehouseContext } from "../context.js";
import type { LoadOptions, LogLoader } from "../log-loader.js";
import { selectFromHour } from "../remote/hour-columns.js";
import type { Statement } from "../sql.js";
import type { Api, TableDefinitions } from "./api.js";
import { bigqueryDialect } from "./dialect.js";
import { type ExternalTable, ExternalTables, MAX_URIS, schemaFileName } from "./external-tables.js";
import { JobFailed } from "./failures.js";
import { datasetOf, identifier, tablePath } from "./quoting.js";
import { RefreshBudget } from "./refresh-budget.js";
import type { BigQuerySettings } from "./settings.js";
import { surveyFiles } from "./survey.js";

// Refreshing a whole cache lists every file, but only that drops the files that were deleted.
const WHOLE_REFRESH_EVERY_MS = 3_600_000;
// A day's merge touches 25.
const MAX_NAMED_FOLDERS = 48;
// A query's files are kept for its statements, which follow at once.
const KEPT_SELECTS = 32;
const FILE_FAULT = /avro|while reading|not found: (?:files|uris)/i;

// Kept by bucket, because the warehouse is opened anew for each refresh.
const budgets = new WeakMap<Lake, Map<string, RefreshBudget>>();

interface JobRunner {
  run(statement: Statement, options?: { repeatable?: boolean }): Promise<unknown>;
}

/** BigQuery spells a connection's project and location in several ways. */
function connectionName(id: string | undefined): string | undefined {
  return id?.split(/[./]/).at(-1)?.toLowerCase();
}

/** Keeps a type's external tables in place and its metadata cache fresh. Nothing is copied. */
class ExternalLogs {
  readonly external: ExternalTables;
  private readonly selects = new Map<string, { type: RecordType; table: TableDefinitions[string] }>();
  private readonly schemasStored = new Set<RecordType>();

  constructor(
    private readonly api: Pick<Api, "table">,
    private readonly jobs: JobRunner,
    private readonly settings: BigQuerySettings,
    private readonly context: WarehouseContext,
    private readonly timer: Timer,
  ) {
    this.external = new ExternalTables(settings, context);
  }

  /** With no files named, it brings the table in line with whatever the bucket holds. */
  async load(type: RecordType, files: readonly LogFile[], options: LoadOptions = {}): Promise<void> {
    // Without files or `reload`, the caller only wants the table to exist.
    const { reload = false, forSelect = files.length === 0 && !reload } = options;
    try {
      await this.keepUp(type, files, { reload, forSelect });
    } catch (error) {
      if (!forSelect) throw error;
      this.context.logger.warn(
        { event: "log_table_stale", table: type.table, err: error },
        "a log table was not refreshed; the merge doesn't read it, and goes on",
      );
    }
  }

  select(type: RecordType, files: readonly LogFile[]): Sql {
    const table = this.external.temporary(type, files);
    const name = `files_${type.table}_${hash("md5", String(table.sourceUris)).slice(0, 16)}`;
    this.selects.delete(name);
    this.selects.set(name, { type, table });
    if (this.selects.size > KEPT_SELECTS) this.selects.delete(this.selects.keys().next().value ?? "");
    return fragment`SELECT * FROM ${identifier(name)}`;
  }

  async definitionsFor(sql: string): Promise<TableDefinitions | undefined> {
    const used = [...this.selects].filter(([name]) => sql.includes(identifier(name)));
    for (const [, { type }] of used) await this.storeSchema(type);
    return used.length > 0 ? Object.fromEntries(used.map(([name, { table }]) => [name, table])) : undefined;
  }

  restMs(type: RecordType): number {
    return this.budgetOf(type).delay(this.timer.now());
  }

  private async keepUp(
    type: RecordType,
    files: readonly LogFile[],
    { reload, forSelect }: LoadOptions,
  ): Promise<void> {
    // BigQuery can't create a partitioned table over no files.
    if (files.length === 0 && !(await this.hasFiles(type))) return;
    await this.storeSchema(type);
    if (type !== trackingEvent) await this.ensureTable(type, this.external.forLiveViews(type));
    const log = this.external.of(type);
    const created = await this.ensureTable(type, log);
    const budget = this.budgetOf(type);
    const now = this.timer.now();
    // A merge neither waits for its turn, nor lists the whole log just because the hour is up.
    if (!log.cached || (forSelect && budget.delay(now) > 0)) return;
    await this.timer.sleep(budget.delay(now));
    const due = !forSelect && now - budget.wholeAt >= WHOLE_REFRESH_EVERY_MS;

    const folders = [...new Set(files.map((file) => file.folder))];
    const whole = created || reload || due || folders.length === 0 || folders.length > MAX_NAMED_FOLDERS;
    if (!whole && (await this.refreshFolders(type, folders))) return;
    await this.refreshCache(type);
    budget.wholeAt = now;
  }

  private budgetOf(type: RecordType): RefreshBudget {
    const path = tablePath(this.settings, this.external.of(type));
    const byTable = budgets.get(this.context.lake) ?? new Map<string, RefreshBudget>();
    const budget = byTable.get(path) ?? new RefreshBudget();
    budgets.set(this.context.lake, byTable.set(path, budget));
    return budget;
  }

  private async hasFiles(type: RecordType): Promise<boolean> {
    const { storage, layout } = this.context.lake;
    for await (const object of storage.list(layout.logPrefix(type)))
      if (layout.parseLogFile(object)) return true;
    return false;
  }

  private async storeSchema(type: RecordType): Promise<void> {
    const { storage, layout } = this.context.lake;
    const name = schemaFileName(layout, type);
    if (this.schemasStored.has(type)) return;
    if (!(await storage.read(name)))
      await storage.create(name, await new ContainerWriter(referenceSchemaOf(type), () => {}).finish());
    this.schemasStored.add(type);
  }

  /** Says whether it made the table. One whose connection or cache no longer fits the settings is replaced. */
  private async ensureTable(type: RecordType, table: ExternalTable): Promise<boolean> {
    const existing = await this.api.table(datasetOf(this.settings, table.area), table.name);
    if (existing) {
      const { sourceUris = [], connectionId, metadataCacheMode } = existing.externalDataConfiguration ?? {};
      const uri = this.external.sourceUri(type);
      if (sourceUris.join() !== uri) {
        throw new LastingError(
          `${tablePath(this.settings, table)} exists, but is not an external table over ${uri}; drop it, or use another dataset`,
        );
      }
      const mode = metadataCacheMode?.replace("METADATA_CACHE_MODE_UNSPECIFIED", "") ?? "";
      const sameConnection = connectionName(connectionId) === connectionName(this.settings.connection);
      const reference = existing.externalDataConfiguration?.referenceFileSchemaUri;
      const sameSchema = reference?.endsWith(schemaFileName(this.context.layout, type)) ?? true;
      if (sameConnection && sameSchema && mode === (table.cached ? "MANUAL" : "")) return false;
    }
    const sql = this.external.create(type, table, existing !== undefined);
    await this.jobs.run({ step: `create_${table.name}`, sql });
    return true;
  }

  /** Says whether BigQuery took it. A folder that has been emptied, for one, may be refused. */
  private async refreshFolders(type: RecordType, folders: readonly string[]): Promise<boolean> {
    try {
      await this.refreshCache(type, folders);
      return true;
    } catch (error) {
      if (!(error instanceof JobFailed) || error.transient) throw error;
      this.context.logger.warn(
        { event: "folder_refresh_refused", table: type.table, err: error },
        "refreshing the whole metadata cache instead",
      );
      return false;
    }
  }

  /** Losing to a concurrent refresh means another try, since the winner may have listed before our files came. */
  private async refreshCache(type: RecordType, folders?: readonly string[]): Promise<void> {
    const sql = this.external.refreshCache(type, folders);
    this.budgetOf(type).spend(this.timer.now());
    await this.jobs.run({ step: `refresh_${type.table}`, sql }, { repeatable: true });
  }
}

export interface BigQueryLogLoader extends LogLoader {
  /** The tables that a job must define, if its SQL holds a query from `select`. */
  definitionsFor(sql: string): Promise<TableDefinitions | undefined>;
}

export function bigqueryLogLoader(...parts: ConstructorParameters<typeof ExternalLogs>): BigQueryLogLoader {
  const logs = new ExternalLogs(...parts);
  const [, , settings] = parts;
  // The live views' table is named as the log table is, in the other dataset.
  const inInternal = bigqueryDialect({ ...settings, dataset: settings.internal_dataset });
  return {
    readsByFile: true,
    maxNamedFiles: MAX_URIS,
    // Files are read in place, so none is refused here.
    async load(type, files, options) {
      await logs.load(type, files, options);
      return [];
    },
    select: (type, files) => logs.select(type, files),
    selectUnmerged: (type, { at }) => selectFromHour(inInternal, type, at),
    liveSource: (type) => logs.external.forLiveViews(type),
    restMs: (type) => logs.restMs(type),
    survey: surveyFiles,
    definitionsFor: (sql) => logs.definitionsFor(sql),
    blamesFiles: (error) => error instanceof JobFailed && FILE_FAULT.test(error.message),
  };
}
