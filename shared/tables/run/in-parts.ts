// DuckDB works on 2,048 rows at once however wide they are, and can't spill those. So wide rows are taken a few at a time.
import { fragment, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { OutOfMemory } from "../../connectors/warehouse/warehouse.js";

const WAYS = 8;
const MAX_PARTS = WAYS ** 3;

/** A condition on a user point's id. */
export type Part = (id: Sql) => Sql;

/** Does `work` on everyone, and whatever runs out of memory again in parts. An id is in exactly one that succeeds. */
export async function inParts(dialect: Dialect, work: (part?: Part) => Promise<void>): Promise<void> {
  async function attempt(index: number, parts: number): Promise<void> {
    const part: Part = (id) =>
      fragment`MOD(${dialect.hash64(fragment`COALESCE(${id}, '')`)}, ${parts}) = ${index}`;
    try {
      await work(parts > 1 ? part : undefined);
    } catch (error) {
      if (!(error instanceof OutOfMemory) || parts === MAX_PARTS) throw error;
      for (let way = 0; way < WAYS; way++) await attempt(index + way * parts, WAYS * parts);
    }
  }
  await attempt(0, 1);
}
