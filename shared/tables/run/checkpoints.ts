// How far each table and job has got. A checkpoint is one row of `meta`, and its value is JSON of a declared shape.
// Any number of them are saved in one statement, so a crash never leaves some without the others.

import type * as z from "zod";
import { LastingError } from "../../base/lasting.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { constantRows, type Statement, sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { fromOlderFormats } from "./older-checkpoints.js";
import { META } from "./tables.js";

/** Of the internal tables. Raise it, with a migration, when their meaning changes. */
export const FORMAT_VERSION = 3;

/** Every release reads this row first, and refuses a format that it doesn't know. */
const FORMAT = "format_version";

export interface Change {
  readonly name: string;
  value(current: Checkpoints): unknown;
}

/** Each is changed under one lease only, since a change rewrites the whole row. */
export class Checkpoint<T> {
  /** `shape` also says what one that was never saved holds. */
  constructor(
    readonly name: string,
    readonly shape: z.ZodType<T>,
  ) {}

  set(value: T): Change {
    return { name: this.name, value: () => value };
  }

  /** Leaves the other fields as they are. */
  update(fields: Partial<T>): Change {
    return { name: this.name, value: (current) => ({ ...current.get(this), ...fields }) };
  }
}

export const CURRENT_FORMAT: Change = { name: FORMAT, value: () => FORMAT_VERSION };

export class Checkpoints {
  static readonly NONE = new Checkpoints(new Map(), new Map());

  private constructor(
    /** As `meta` has them. */
    private readonly stored: ReadonlyMap<string, string>,
    /** What the rows of an older format come to, until they are migrated. */
    private readonly older: ReadonlyMap<string, unknown>,
  ) {}

  static of(rows: readonly (readonly [name: string, value: string])[]): Checkpoints {
    const stored = new Map(rows);
    const version = stored.get(FORMAT) ?? FORMAT_VERSION;
    if (!(Number(version) <= FORMAT_VERSION)) {
      throw new LastingError(
        `the warehouse is in internal format ${version}, and this martsync knows format ${FORMAT_VERSION} at most; upgrade martsync`,
      );
    }
    try {
      return new Checkpoints(stored, fromOlderFormats(stored));
    } catch (cause) {
      throw new LastingError("the internal table meta is damaged; restore that table", { cause });
    }
  }

  /** Absent until the first merge has begun. */
  get format(): number | undefined {
    return this.stored.has(FORMAT) ? Number(this.stored.get(FORMAT)) : undefined;
  }

  get rows(): [name: string, value: string][] {
    return [...this.stored];
  }

  /** The changes that store, in today's form, what only the rows of an older format say. */
  get migrated(): Change[] {
    return [...this.older].flatMap(([name, value]) =>
      this.stored.has(name) ? [] : { name, value: () => value },
    );
  }

  get<T>({ name, shape }: Checkpoint<T>): T {
    const text = this.stored.get(name);
    try {
      return shape.parse(text === undefined ? this.older.get(name) : JSON.parse(text));
    } catch (cause) {
      throw new LastingError(`the row ${name} of the internal table meta is damaged; restore that table`, {
        cause,
      });
    }
  }

  with(changes: readonly Change[]): Checkpoints {
    const stored = new Map(this.stored);
    const next = new Checkpoints(stored, this.older);
    for (const change of changes) stored.set(change.name, JSON.stringify(change.value(next)));
    return next;
  }

  /** The statement that saves what differs from `before`, if anything does. */
  savingSince(before: Checkpoints, dialect: Dialect): Statement | undefined {
    const rows = this.rows
      .filter(([name, value]) => before.stored.get(name) !== value)
      .map((row) => row.map((text) => dialect.string(text)));
    if (rows.length === 0) return undefined;
    return {
      step: "write_meta",
      sql: sqlTemplate(dialect)`
        MERGE INTO ${META} AS t
        USING (
          ${constantRows(dialect, ["name", "value"], rows)}
        ) AS s
        ON t."name" = s."name"
        WHEN MATCHED THEN UPDATE SET "value" = s."value"
        WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value")`,
    };
  }
}

/** Refuses a format that this version doesn't know. `tables` are those of the internal area, if they are known. */
export async function readCheckpoints(
  warehouse: Pick<Warehouse, "query" | "dialect" | "listTables">,
  tables?: readonly string[],
): Promise<Checkpoints> {
  if (!(tables ?? (await warehouse.listTables("internal"))).includes(META.name)) return Checkpoints.NONE;
  const sql = sqlTemplate(warehouse.dialect)`SELECT "name", "value" FROM ${META}`;
  const rows = await queryRows(warehouse, { step: "read_meta", sql });
  return Checkpoints.of(rows.map(([name, value]) => [String(name), String(value)]));
}
