import * as z from "zod";
import type { TableDefinition } from "../../connectors/warehouse/dialect.js";
import { type Change, Checkpoint, type Checkpoints } from "./checkpoints.js";
import type { Run } from "./run.js";
import { createTable } from "./tables.js";

export const VIEWS = new Checkpoint(
  "views",
  z
    .object({
      owned: z.array(z.string()).default([]),
      /** A hash of the SQL that each name was last defined or described by. */
      definitions: z.record(z.string(), z.string()).default({}),
      /** Memory has every file that was in the bucket at this time. */
      log_read_at: z.number().default(0),
    })
    .prefault({}),
);

/** The tables and views for analysts that martsync made. Any other of such a name is the user's. */
export function ownedNames(checkpoints: Checkpoints): string[] {
  return checkpoints.get(VIEWS).owned;
}

/** Which of the public area's names one merge may use. */
export class PublicNames {
  private readonly used = new Set<string>();
  private readonly made = new Set<string>();
  private readonly refused = new Set<string>();

  constructor(
    private readonly run: Run,
    private readonly existing: readonly string[],
  ) {}

  /** Whether it was there when the merge began. */
  exists(name: string): boolean {
    return this.existing.some((other) => other.toLowerCase() === name);
  }

  existsByNow(name: string): boolean {
    return this.exists(name) || this.made.has(name);
  }

  noteMade(name: string): void {
    this.made.add(name);
  }

  /** Warns once of a name that is taken. */
  mayUse(name: string): boolean {
    const free = !this.exists(name) || ownedNames(this.run.checkpoints).includes(name);
    if (!free && !this.refused.has(name)) {
      this.run.runtime.logger.warn(
        { event: "name_taken", table: name },
        `${name} was not made by this replication, and is left alone; rename or drop it to get martsync's`,
      );
    }
    (free ? this.used : this.refused).add(name);
    return free;
  }

  /** To save before any of the names is created, so that a crash can't make one look like the user's. */
  claims(): Change {
    const kept = ownedNames(this.run.checkpoints).filter((name) => this.exists(name));
    return VIEWS.update({ owned: [...new Set([...kept, ...this.used])].sort() });
  }

  /** Lets go of the names that could not be made, so that the user may yet take them. */
  async claimsThatExist(): Promise<Change> {
    const existing = await this.run.warehouse.listTables("public");
    return VIEWS.update({
      owned: ownedNames(this.run.checkpoints).filter((name) => existing.includes(name)),
    });
  }

  /** Says whether it had to be made. */
  async createTable(table: TableDefinition): Promise<boolean> {
    if (this.exists(table.name)) return false;
    await this.run.execute(createTable(this.run.dialect, table));
    this.noteMade(table.name);
    return true;
  }
}
