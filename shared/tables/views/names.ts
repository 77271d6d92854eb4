// The names of segments, channels and compartments. The bucket keeps them, and each merge copies what has changed.
import { hash } from "node:crypto";
import * as z from "zod";
import { inChunks } from "../../base/chunks.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";
import { type Change, Checkpoint } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { createTable, internalTable } from "../run/tables.js";
import { triedToSet } from "../typed/define.js";

export const NAME_KINDS = ["segment", "channel", "compartment"] as const;
const ROWS_A_STATEMENT = 500;

const namedId = z.object({ kind: z.enum(NAME_KINDS), id: z.string(), name: z.string() });
export type NamedId = z.infer<typeof namedId>;

/** Behind a view, since replacing a table would drop its grants. */
const NAMES = internalTable("id_names", { kind: "string", id: "string", name: "string" });
/** A hash of what the table holds. Empty until it is made. */
const COPIED = new Checkpoint("names", z.string().default(""));

export function storedNames(lake: Lake): ControlObject<{ names: NamedId[] }> {
  return new ControlObject(lake, "names.json", z.object({ names: z.array(namedId) }));
}

export function selectNames(dialect: Dialect): Sql {
  return sqlTemplate(dialect)`SELECT "kind", "id", "name" FROM ${NAMES}`;
}

/** By way of a work table, so that readers see the old names or the new. */
function replaceNames(run: Run, names: readonly NamedId[]): Promise<void> {
  const { dialect } = run;
  const sql = sqlTemplate(dialect);
  const send = (sql: Sql): Promise<number> => run.execute({ step: "copy_names", sql });
  return run.withWorkTable("names", async (work) => {
    await send(dialect.createWorkTable(work, sql`${selectNames(dialect)} WHERE FALSE`));
    for (const some of inChunks(names, ROWS_A_STATEMENT)) {
      const rows = some.map(
        ({ kind, id, name }) => fragment`(${[kind, id, name].map((text) => dialect.string(text))})`,
      );
      await send(sql`INSERT INTO ${work} ("kind", "id", "name") VALUES\n${joined(rows, ",\n")}`);
    }
    await send(dialect.replaceTable(NAMES, sql`SELECT "kind", "id", "name" FROM ${work}`));
  });
}

/** Returns what to save. */
export async function copyNames(run: Run): Promise<Change[]> {
  const changes: Change[] = [];
  async function copy(): Promise<void> {
    const copied = run.checkpoints.get(COPIED);
    const { names = [] } = (await storedNames(run.runtime.lake).read()) ?? {};
    const stamp = hash("md5", JSON.stringify(names));
    if (stamp === copied && !run.options.full) return;
    await run.execute(createTable(run.dialect, NAMES));
    if (names.length > 0 || (copied && copied !== stamp)) await replaceNames(run, names);
    changes.push(COPIED.set(stamp));
  }
  await triedToSet(run, "martsync_names", copy());
  return changes;
}
