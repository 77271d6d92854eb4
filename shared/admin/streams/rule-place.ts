// Whether a rule may write to the schema and table that it names.
import { BadSettings } from "../../base/errors.js";
import { whySchemaIsMissing } from "../../connectors/warehouse/missing-schema.js";
import { isKeyOfNamedTable, type RuleSettings, ruleKey } from "../../model/calls/rules.js";
import { whyReserved } from "../../runtime/config/reserved-schemas.js";
import { glance } from "../../runtime/glance.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { listEventTables, qualifiedName } from "../../tables/events/tables.js";

async function requireSchema(runtime: Runtime, schema: string): Promise<void> {
  const { warehouse } = runtime.config;
  const reason =
    whyReserved(warehouse, schema) ??
    (await whySchemaIsMissing(warehouse, schema, (work) => withWarehouse(runtime, work)));
  if (reason) throw BadSettings.of("schema", reason);
}

/** Callers' types name the tables of a rule without `table`, so only the warehouse knows which those are. */
async function requireOwnTable(runtime: Runtime, rule: RuleSettings, before?: RuleSettings): Promise<void> {
  const name = `${rule.schema}.${rule.table}`;
  const tables = await glance(runtime, listEventTables, { ifNone: [] });
  const found = tables.find((table) => qualifiedName(table).toLowerCase() === name.toLowerCase());
  if (!found || isKeyOfNamedTable(found.madeBy)) return;
  if (before?.schema === rule.schema && ruleKey(before) === found.madeBy) return;
  throw BadSettings.of(
    "table",
    `${name} holds the calls of one type, which another rule put there. This rule would take those rows over without its filters, and its retention would delete them. Choose another name or schema`,
  );
}

/** Throws unless the rule may write where it says. `before` is the rule that it replaces, whose place was checked. */
export async function requirePlace(
  runtime: Runtime,
  rule: RuleSettings,
  before?: RuleSettings,
): Promise<void> {
  const hasMoved = rule.schema !== before?.schema;
  if (hasMoved) await requireSchema(runtime, rule.schema);
  if (rule.table !== undefined && (hasMoved || rule.table !== before?.table))
    await requireOwnTable(runtime, rule, before);
}
