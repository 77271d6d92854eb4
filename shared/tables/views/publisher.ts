import { asRequests } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { historyTable } from "../history/tables.js";
import type { Change } from "../run/checkpoints.js";
import { ERASED } from "../run/erased-rows.js";
import { restoreGrants } from "../run/kept-grants.js";
import { typesWithoutSource } from "../run/log-sources.js";
import { type PublicNames, VIEWS } from "../run/public-names.js";
import type { Round } from "../run/round.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { type Definition, failureOf, replacing, stampOf, triedToSet } from "../typed/define.js";
import { keepTypedViews } from "../typed/keep-views.js";
import { grantToAnalysts, type Readable } from "./analyst-grants.js";
import { type Published, publishedTables } from "./catalog.js";
import type { LiveLog } from "./live.js";
import { copyNames } from "./names.js";

// A file is named after the hour in which it was begun, and may reach the bucket in the next.
const UPLOAD_MS = 15 * 60_000;

/** Keeps the views and descriptions as they should be. It sends only what differs from last time. */
export class Publisher {
  private readonly tables: readonly Published[];
  /** The stamps of what this run has defined ahead of `publish`. */
  private readonly early: Record<string, string> = {};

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
    for (const view of views) await this.define(this.definitionOf(view, log));
  }

  /** Defines the view of a type that is kept by day. Unlike any other view's, its failure is thrown. */
  async defineState(type: DocumentType): Promise<void> {
    for (const view of this.tables.filter(({ stateOf }) => stateOf === type)) {
      const definition = this.definitionOf(view, undefined);
      await this.define(definition);
      this.early[view.name] = stampOf(definition);
    }
  }

  /** Has the live views read the log tables that there now are. The next merge defines them again, so this needs no lease. */
  async readNewLogTables(): Promise<void> {
    const log = await this.liveLog(this.run.checkpoints.get(VIEWS).log_read_at);
    await this.sendEach(
      this.liveViews.map((view) => this.definitionOf(view, log)),
      (view) => this.send([view]),
    );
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
        (definition) =>
          known[definition.table.name] !== stampOf(definition) ||
          !this.names.existsByNow(definition.table.name),
      );
    // The live views read the erasure list, and must not wait for the first erasure.
    if (changed.some(({ table }) => !known[table.name])) await run.execute(createTable(run.dialect, ERASED));
    const copied = await copyNames(run);
    const failed = await this.sendEach(changed, (definition) => this.define(definition));
    const served = await this.serveAnalysts(ready);
    for (const definition of changed)
      known[definition.table.name] = failed.includes(definition) ? "" : stampOf(definition);
    const allMade = failed.length === 0 && made.length === this.withHistory.length;
    const claims = allMade ? [] : [await this.names.claimsThatExist()];
    return [VIEWS.update({ definitions: known, log_read_at: readAt }), ...claims, ...copied, ...served];
  }

  private get liveViews(): Published[] {
    return this.tables.filter(({ name }) => name.endsWith("_live") && this.names.exists(name));
  }

  private get known(): Record<string, string> {
    return { ...this.run.checkpoints.get(VIEWS).definitions, ...this.early };
  }

  private definitionOf(table: Published, log: LiveLog | undefined): Definition {
    const { dialect } = this.run;
    const showsState = table.stateOf || table.name.endsWith("_live");
    const extra = showsState ? dialect.extraStateColumns.map(({ name }) => [name, "The day of ts."]) : [];
    const described = { ...table, columns: { ...table.columns, ...Object.fromEntries(extra) } };
    return { table: described, select: table.select?.(dialect, log) };
  }

  private async liveLog(mergedAt: number): Promise<LiveLog> {
    const { warehouse, runtime } = this.run;
    const { logged } = runtime.selection;
    const waiting = await typesWithoutSource(warehouse, logged);
    return { loader: warehouse.logs, types: logged.filter((type) => !waiting.includes(type)), mergedAt };
  }

  private async send(definitions: readonly Definition[]): Promise<void> {
    const { run, names } = this;
    const statements = definitions.flatMap(({ table, select }) =>
      select
        ? run.dialect.defineView(table, select, names.existsByNow(table.name))
        : run.dialect.describeTable(table),
    );
    for (const sql of asRequests(run.dialect, statements)) await run.execute({ step: "define_views", sql });
    for (const { table } of definitions) names.noteMade(table.name);
  }

  private define(definition: Definition): Promise<void> {
    return replacing(this.run, definition, () => this.send([definition]));
  }

  /** Returns those that failed. */
  private async sendEach(
    definitions: readonly Definition[],
    sendOne: (definition: Definition) => Promise<void>,
  ): Promise<Definition[]> {
    const { run } = this;
    // One by one only if a script of them all fails, to learn which.
    if (run.dialect.runsScripts && definitions.length > 1 && !(await failureOf(run, this.send(definitions))))
      return [];
    const failed: Definition[] = [];
    for (const definition of definitions)
      if (!(await triedToSet(run, definition.table.name, sendOne(definition)))) failed.push(definition);
    return failed;
  }

  /** The typed views, which read the others, and then the grants on all. `ready` are the others' names. */
  private async serveAnalysts(ready: readonly string[]): Promise<Change[]> {
    const { run, names } = this;
    const ours = this.tables.filter(({ name }) => ready.includes(name) && names.existsByNow(name));
    const typed = await keepTypedViews(run, {
      exists: ({ name }) => names.exists(name),
      sourceOf: ({ source }) => ours.find(({ name }) => name === source.name),
    });
    const readable: Readable[] = [
      ...ours.map(({ name, select }) => ({ name, kind: select ? "VIEW" : "TABLE" }) as const),
      ...typed.names.map((name) => ({ name, kind: "VIEW" }) as const),
    ];
    await restoreGrants(
      run,
      readable.map(({ name }) => name),
    );
    return [...typed.changes, ...(await grantToAnalysts(run, readable, (name) => names.exists(name)))];
  }
}
