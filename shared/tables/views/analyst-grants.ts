// On Snowflake and Databricks, a grant on the public schema would include the log tables, with every deleted
// payload. So the merge grants each of the other tables and views, as it makes them.
import * as z from "zod";
import { messageOf } from "../../base/errors.js";
import { bare, fragment } from "../../base/sql.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { trackingEvent } from "../../model/calls/record.js";
import { type Change, Checkpoint } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { failureOf } from "../typed/define.js";

const grant = z.object({ name: z.string(), kind: z.enum(["TABLE", "VIEW"]), analyst: z.string() });
type AnalystGrant = z.infer<typeof grant>;
export type Readable = Omit<AnalystGrant, "analyst">;

const GRANTED = new Checkpoint("analysts", z.array(grant).default([]));

/** Says whether it worked. */
async function change(
  run: Run,
  verb: "GRANT" | "REVOKE",
  { name, kind, analyst }: AnalystGrant,
): Promise<boolean> {
  const { dialect } = run;
  const grantee = fragment`${dialect.name === "snowflake" ? fragment`ROLE ` : ""}${dialect.identifier(analyst)}`;
  const table = dialect.table({ area: "public", name });
  const sql = sqlTemplate(
    dialect,
  )`${bare(verb)} SELECT ON ${bare(kind)} ${table} ${bare(verb === "GRANT" ? "TO" : "FROM")} ${grantee}`;
  const err = await failureOf(
    run,
    run.execute({ step: "grant_analyst", sql }).then(() => {}),
  );
  if (err)
    run.runtime.logger.warn(
      { event: "analyst_grant_failed", table: name, err },
      `could not ${verb.toLowerCase()} SELECT on ${name} for ${analyst}, and the next merge tries again: ${messageOf(err)}`,
    );
  return !err;
}

/** Takes the log tables back from analysts who got them with the whole schema. */
async function closeLogTables(
  run: Run,
  analysts: readonly string[],
  existed: (name: string) => boolean,
): Promise<void> {
  const { runtime, warehouse } = run;
  const logTables = [...runtime.selection.logged, trackingEvent]
    .flatMap((type) => warehouse.logs.copyOf?.(type) ?? [])
    .filter(({ name }) => existed(name));
  const among = (readers: readonly string[] = []): string[] =>
    analysts.filter((analyst) => readers.some((reader) => reader.toLowerCase() === analyst.toLowerCase()));
  for (const table of logTables) {
    const readers = (await warehouse.tables?.grants(table))?.map(({ grantee }) => grantee);
    for (const analyst of among(readers))
      await change(run, "REVOKE", { name: table.name, kind: "TABLE", analyst });
  }
  for (const analyst of among(logTables[0] && (await warehouse.tables?.inheritedReaders?.(logTables[0]))))
    runtime.logger.warn(
      { event: "analyst_grant_failed" },
      `${analyst} may read the log tables, with every deleted payload, by a grant on their schema or catalog. Only its owner can revoke that`,
    );
}

/** `existed` says whether a name was there when the merge began: one that was made anew has lost its grants. */
export async function grantToAnalysts(
  run: Run,
  readable: readonly Readable[],
  existed: (name: string) => boolean,
): Promise<Change[]> {
  const { warehouse } = run.runtime.config;
  const analysts =
    ("analysts" in warehouse && warehouse.type === run.dialect.name && warehouse.analysts) || [];
  const err = analysts.length > 0 && (await failureOf(run, closeLogTables(run, analysts, existed)));
  if (err)
    run.runtime.logger.warn(
      { event: "analyst_grant_failed", err },
      `could not see who may read the log tables, and the next merge tries again: ${messageOf(err)}`,
    );
  const before = run.checkpoints.get(GRANTED);
  const keyOf = ({ name, analyst }: AnalystGrant): string => `${name} ${analyst}`;
  const held = new Map(before.filter(({ name }) => existed(name)).map((one) => [keyOf(one), one]));
  for (const [key, one] of held)
    if (!analysts.includes(one.analyst) && (await change(run, "REVOKE", one))) held.delete(key);
  for (const one of analysts.flatMap((analyst) => readable.map((table) => ({ ...table, analyst }))))
    if ((run.options.full || !held.has(keyOf(one))) && (await change(run, "GRANT", one)))
      held.set(keyOf(one), one);
  return before.length + held.size > 0 ? [GRANTED.set([...held.values()])] : [];
}
