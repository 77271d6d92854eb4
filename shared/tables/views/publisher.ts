import { hash } from "node:crypto";
import type { Sql } from "../../base/sql.js";
import { asRequests, logTable } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { historyTable } from "../history/tables.js";
import type { Change } from "../run/checkpoints.js";
import { ERASED } from "../run/erased-rows.js";
import { endsTheRun } from "../run/leased-warehouse.js";
import { type PublicNames, VIEWS } from "../run/public-names.js";
import type { Round } from "../run/round.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { type Published, publishedTables } from "./catalog.js";
import type { LiveLog } from "./live.js";

// A file is named after the hour in which it was begun, and may reach the bucket in the next.
const UPLOAD_MS = 15 * 60_000;

interface Definition {
  readonly name: string;
  readonly statements: readonly Sql[];
}

function stampOf({ statements }: Definition): string {
  return hash("md5", statements.join()).slice(0, 12);
}

/** Keeps the views and descriptions as they should be. It sends only what differs from last time. */
export class Publisher {
  private readonly tables: readonly Published[];

  constructor(
    private readonly run: Run,
    private readonly names: PublicNames,
    private readonly withHistory: readonly DocumentType[],
  ) {
    this.tables = publishedTables(run.runtime, withHistory).filter(
      ({ name, stateOf }) => stateOf || names.mayUse(name),
    );
  }

  /** Before memory is emptied: the live views read the whole log meanwhile, or state if the log tables are emptied too. */
  async doWithoutMemory(withLog: boolean): Promise<void> {
    const views = this.liveViews;
    const unknown = Object.fromEntries(views.map(({ name }) => [name, ""]));
    // First, so that a crash can't leave a view that the next merge takes for right.
    await this.run.save(VIEWS.update({ definitions: { ...this.known, ...unknown }, log_read_at: 0 }));
    const log = withLog || !this.run.warehouse.logs.copyOf ? await this.liveLog(0) : undefined;
    await this.send(views.map((view) => this.definitionOf(view, log)));
  }

  /** Has the live views read the log tables that there now are. The next merge defines them again, so this needs no lease. */
  async readNewLogTables(): Promise<void> {
    const log = await this.liveLog(this.run.checkpoints.get(VIEWS).log_read_at);
    await this.sendEach(this.liveViews.map((view) => this.definitionOf(view, log)));
  }

  /** Call while memory is whole. Returns what to save. */
  async publish(round: Round): Promise<Change[]> {
    const { run, known } = this;
    const { selection, wallClock } = run.runtime;
    const readAt = selection.logged.every(({ table }) => round.hasRead(table))
      ? Math.min(round.now, wallClock()) - UPLOAD_MS
      : run.checkpoints.get(VIEWS).log_read_at;
    const log = await this.liveLog(readAt);
    // A history table is made when its state table is first merged, which may have failed.
    const made = this.withHistory.filter((type) => this.names.existsByNow(historyTable(type).name));
    const ready = publishedTables(run.runtime, made).map(({ name }) => name);
    const changed = this.tables
      .filter(({ name }) => ready.includes(name))
      .map((table) => this.definitionOf(table, log))
      .filter(
        (definition) => known[definition.name] !== stampOf(definition) || !this.names.exists(definition.name),
      );
    // The live views read the erasure list, and must not wait for the first erasure.
    if (changed.some(({ name }) => !known[name])) await run.execute(createTable(run.dialect, ERASED));
    const failed = await this.sendEach(changed);
    for (const definition of changed)
      known[definition.name] = failed.includes(definition) ? "" : stampOf(definition);
    const allMade = failed.length === 0 && made.length === this.withHistory.length;
    const claims = allMade ? [] : [await this.names.claimsThatExist()];
    return [VIEWS.update({ definitions: known, log_read_at: readAt }), ...claims];
  }

  private get liveViews(): Published[] {
    return this.tables.filter(({ name }) => name.endsWith("_live") && this.names.exists(name));
  }

  private get known(): Record<string, string> {
    return { ...this.run.checkpoints.get(VIEWS).definitions };
  }

  private definitionOf(table: Published, log: LiveLog | undefined): Definition {
    const { dialect } = this.run;
    const showsState = table.stateOf || table.name.endsWith("_live");
    const extra = showsState ? dialect.extraStateColumns.map(({ name }) => [name, "The day of ts."]) : [];
    const described = { ...table, columns: { ...table.columns, ...Object.fromEntries(extra) } };
    const statements = table.select
      ? dialect.replaceView(described, table.select(dialect, log))
      : dialect.describeTable(described);
    return { name: table.name, statements };
  }

  private async liveLog(mergedAt: number): Promise<LiveLog> {
    const { warehouse, runtime } = this.run;
    const absent = runtime.selection.logged.filter((type) => !this.names.exists(logTable(type).name));
    const existing = absent.length > 0 ? await warehouse.listTables("public") : [];
    const types = runtime.selection.logged.filter(
      (type) => !absent.includes(type) || existing.includes(logTable(type).name),
    );
    return { loader: warehouse.logs, types, mergedAt };
  }

  private async send(definitions: readonly Definition[]): Promise<void> {
    const { run } = this;
    const statements = definitions.flatMap(({ statements }) => statements);
    for (const sql of asRequests(run.dialect, statements)) await run.execute({ step: "define_views", sql });
  }

  /** Returns those that failed. That only warns, since a role that may not make views can still merge. */
  private async sendEach(definitions: readonly Definition[]): Promise<Definition[]> {
    const { run } = this;
    if (definitions.length === 1 || run.dialect.runsScripts) {
      try {
        await this.send(definitions);
        return [];
      } catch (error) {
        if (endsTheRun(error) || run.options.signal?.aborted) throw error;
        if (definitions.length === 1) {
          run.runtime.logger.warn(
            { event: "definition_failed", table: definitions[0]?.name, err: error },
            "a view or a description could not be set; the next merge tries again",
          );
          return [...definitions];
        }
      }
    }
    const failed: Definition[] = [];
    for (const definition of definitions) failed.push(...(await this.sendEach([definition])));
    return failed;
  }
}
