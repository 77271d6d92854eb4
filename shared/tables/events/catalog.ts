import { LastingError } from "../../base/lasting.js";
import { asRequests } from "../../connectors/warehouse/dialect.js";
import { EVENT_COLUMN_DESCRIPTIONS, EVENT_DESCRIPTION } from "../../model/calls/descriptions.js";
import type { Rule } from "../../model/calls/rules.js";
import type { Run } from "../run/run.js";
import { createTable } from "../run/tables.js";
import { isDeclaredView } from "../typed/keep-views.js";
import { selectColumns } from "./statements.js";
import {
  EVENT_COLUMNS,
  type EventTable,
  listEventTables,
  qualifiedName,
  registerEventTable,
} from "./tables.js";

/** Why a table's events become dead letters. */
export interface Refusal {
  readonly code: "too_many_tables" | "table_taken";
  readonly reason: string;
}

/** The event tables, as one run knows them. The run holds the lease, so a rule's count can't be raced. */
export class Catalog {
  private readonly known = new Set<string>();
  private readonly counts = new Map<string, number>();
  private readonly checked = new Set<string>();
  private readonly listings = new Map<string, string[]>();

  private constructor(private readonly run: Run) {}

  static async read(run: Run): Promise<Catalog> {
    const catalog = new Catalog(run);
    for (const table of await listEventTables(run.warehouse)) {
      catalog.known.add(qualifiedName(table).toLowerCase());
      catalog.count(table.area.schema + table.madeBy);
    }
    return catalog;
  }

  has(table: EventTable): boolean {
    return this.known.has(qualifiedName(table).toLowerCase());
  }

  /** Makes the table ready for rows, or says why it won't be. */
  async admit(rule: Rule, table: EventTable): Promise<Refusal | undefined> {
    const name = qualifiedName(table);
    if (this.has(table)) {
      await this.checkPartition(table);
      return undefined;
    }
    if ((this.counts.get(rule.schema + rule.key) ?? 0) >= rule.max_tables) {
      const reason = `${name} would be one table more than its rule's max_tables of ${rule.max_tables}; raise that or drop a table, then replay`;
      return { code: "too_many_tables", reason };
    }
    if (isDeclaredView(this.run, table))
      return { code: "table_taken", reason: `${name} is a declared view; rename it in views, then replay` };
    const exists = await this.exists(table);
    if (exists && !(await this.hasEventColumns(table))) {
      return {
        code: "table_taken",
        reason: `${name} exists and is no event table; rename or drop it, then replay`,
      };
    }
    const { run } = this;
    await run.execute(registerEventTable(run.dialect, table, rule), name);
    // Counted first, since a creation that reports a failure may have happened.
    this.count(rule.schema + rule.key);
    if (exists) await this.checkPartition(table);
    else await run.execute({ ...createTable(run.dialect, table), step: "create_event_table" }, name);
    this.known.add(name.toLowerCase());
    if (!exists) await this.describe(table);
    return undefined;
  }

  private async describe(table: EventTable): Promise<void> {
    const described = { ...table, description: EVENT_DESCRIPTION, columns: EVENT_COLUMN_DESCRIPTIONS };
    for (const sql of asRequests(this.run.dialect, this.run.dialect.describeTable(described)))
      await this.run.execute({ step: "describe_event_table", sql }, qualifiedName(table));
  }

  private count(key: string): void {
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
  }

  private async exists({ area, name }: EventTable): Promise<boolean> {
    const names = this.listings.get(area.schema) ?? (await this.run.warehouse.listTables(area));
    this.listings.set(area.schema, names);
    return names.some((other) => other.toLowerCase() === name.toLowerCase());
  }

  private async hasEventColumns(table: EventTable): Promise<boolean> {
    let names: string[] = [];
    for await (const { columns } of this.run.warehouse.query(selectColumns(this.run.dialect, table))) {
      names = columns.map((name) => name.toLowerCase());
    }
    return EVENT_COLUMNS.every(({ name }) => names.includes(name));
  }

  private async checkPartition(table: EventTable): Promise<void> {
    const name = qualifiedName(table);
    if (this.checked.has(name)) return;
    const actual = await this.run.warehouse.partitionColumn?.(table);
    if (actual !== undefined && actual !== table.partitionBy) {
      throw new LastingError(
        `${name} is ${actual === null ? "not partitioned" : `partitioned on ${actual}`}, and its rule asks for ${table.partitionBy}, which can't be changed in place. Put partition_column back, or give the rule another table or schema; or drop the table and run "martsync merge --full", which refills it from the files that are still in the bucket`,
      );
    }
    this.checked.add(name);
  }
}
