import { realTimer, type Timer } from "../../../base/retry.js";
import { fragment } from "../../../base/sql.js";
import type { WarehouseContext } from "../context.js";
import { copyingLogLoader } from "../remote/copy-loader.js";
import { changesRows } from "../remote/failures.js";
import { warehouseId } from "../remote/warehouse-id.js";
import { type Connection, queryRows, type Warehouse } from "../warehouse.js";
import { toCell } from "./cells.js";
import { databricksCopier } from "./copier.js";
import { databricksDialect } from "./dialect.js";
import type { DatabricksSettings } from "./settings.js";
import { type Execution, StatementApi } from "./statement-api.js";
import { databricksTableAdmin } from "./table-admin.js";

/** One of the counts that a change answers with. A change of nothing may answer with no row. */
function countOf({ manifest, result }: Execution, column: string): number | undefined {
  const index = manifest?.schema?.columns?.findIndex(({ name }) => name === column) ?? -1;
  // A DELETE of whole files may say -1.
  return index < 0 ? undefined : Math.max(0, Number(result?.data_array?.[0]?.[index] ?? 0));
}

export function openDatabricks(
  settings: DatabricksSettings,
  context: WarehouseContext,
  timer: Timer = realTimer,
): Warehouse {
  const api = new StatementApi(settings, context, timer);
  const dialect = databricksDialect(settings);
  const place = [new URL(settings.host).host, settings.catalog, settings.internal_schema];

  const connection: Connection = {
    dialect,

    async execute(statement) {
      const count = countOf(await api.run(statement), "num_affected_rows");
      // A made-up 0 would end the search for links too soon.
      if (count === undefined && changesRows(statement)) {
        throw new Error(`Databricks did not count the rows of ${statement.step}`);
      }
      return { rowsChanged: count ?? 0 };
    },

    async *query(statement) {
      const execution = await api.run(statement);
      const types = execution.manifest?.schema?.columns ?? [];
      const columns = types.map(({ name }) => name);
      for await (const rows of api.chunks(execution)) {
        yield { columns, rows: rows.map((row) => types.map((type, i) => toCell(row[i] ?? null, type))) };
      }
    },
  };

  return {
    ...connection,
    logs: copyingLogLoader(connection, databricksCopier(connection, context), context, timer),
    id: warehouseId(
      "databricks",
      place.map((name) => name.toLowerCase()),
    ),
    exclusive: false,
    tables: databricksTableAdmin(connection, dialect),

    finder: {
      sender: settings.client_id,
      async rejoin(statement) {
        const execution = await api.rejoin(statement);
        return execution && { rowsChanged: countOf(execution, "num_affected_rows") };
      },
    },

    async listTables(area) {
      const sql = fragment`SELECT table_name FROM ${dialect.catalogView("tables")} WHERE table_schema = ${dialect.storedSchema(area)}`;
      const rows = await queryRows(connection, { step: "list_tables", sql });
      return rows.map(([name]) => String(name));
    },

    // The API keeps no session.
    async close() {},
  };
}
