// Brings one type's state up to date with memory, the links and one clock.

import { sqlTemplate, unionAll } from "../../connectors/warehouse/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { LINKS } from "../families/links.js";
import type { News } from "../families/news.js";
import { byFamily, EVERY_ROW, type Families, partOfFamilies, type Scope } from "../families/scope.js";
import { cutoffsAt } from "../memory/cutoffs.js";
import { inputsOf, isKeptByDay, memoryTable } from "../memory/tables.js";
import { inParts } from "../run/in-parts.js";
import type { Run } from "../run/run.js";
import { syncOverlay } from "./overlay.js";
import { removeUnmatchableRows, type StateOptions, syncState } from "./statements.js";
import { baseTables } from "./tables.js";
import { newestActivities } from "./winners.js";

export class StateUpdate {
  private readonly options: StateOptions;

  constructor(
    private readonly run: Run,
    private readonly type: DocumentType,
    now: number,
  ) {
    const { config, prefixes } = run.runtime;
    this.options = { cutoffs: cutoffsAt(config.merge, type, now), prefixes };
  }

  async ofFamilies(families: Families): Promise<void> {
    const { dialect } = this.run;
    await inParts(dialect, (part) =>
      this.sync(
        byFamily(dialect, this.type, part ? partOfFamilies(dialect, families.members, part) : families),
      ),
    );
  }

  async ofKeys(keys: Scope | undefined, { hasLinks }: News): Promise<void> {
    if (keys) await this.orEveryoneInParts(keys);
    if (hasLinks) await this.syncOverlay();
  }

  /** `isEmpty` says that this run has made the table. */
  async ofEveryone(isEmpty: boolean): Promise<void> {
    await this.orEveryoneInParts(EVERY_ROW, isEmpty);
    await this.ofNobody();
  }

  /** An overlay follows the links, whatever rows there are. */
  async ofNobody(): Promise<void> {
    if (isKeptByDay(this.type)) await this.syncOverlay();
  }

  /** Call it before `ofEveryone`, unless nobody else can have written to the table. */
  async mend(): Promise<void> {
    for (const statement of removeUnmatchableRows(this.run.dialect, this.type))
      await this.run.execute(statement, this.type.table);
  }

  private async syncOverlay(): Promise<void> {
    await this.run.execute(syncOverlay(this.run.dialect, this.type), this.type.table);
  }

  /** Parts go by user point, which a scope of activity keys says nothing of. */
  private orEveryoneInParts(scope: Scope, isEmpty = false): Promise<void> {
    const { type, run } = this;
    const { dialect } = run;
    const everyone = [...inputsOf(type).map(memoryTable), LINKS, ...baseTables(dialect, type)].map(
      (table) => sqlTemplate(dialect)`SELECT "user_point_id" FROM ${table}`,
    );
    return inParts(dialect, (part) =>
      part
        ? this.sync(byFamily(dialect, type, partOfFamilies(dialect, unionAll(everyone), part)))
        : this.sync(scope, isEmpty),
    );
  }

  private async sync(scope: Scope, isEmpty = false): Promise<void> {
    const { run, type } = this;
    const { dialect } = run;
    const activities = type === userEvent ? run.workTable("newest_activities") : undefined;
    if (activities) {
      const sql = dialect.createWorkTable(activities, newestActivities(dialect, scope.sources, scope.ctes));
      await run.execute({ step: "find_newest_activities", sql }, type.table);
    }
    const sources = { ...scope.sources, activities };
    for (const statement of syncState(dialect, type, { ...scope, sources }, this.options, isEmpty)) {
      const rows = await run.execute(statement, type.table);
      run.line(type.table).rows_changed += rows;
    }
  }
}
