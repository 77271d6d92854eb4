import { realTimer, type Timer } from "../../../base/retry.js";
import type { WarehouseContext } from "../context.js";
import { copyingLogLoader } from "../remote/copy-loader.js";
import { changesRows } from "../remote/failures.js";
import { warehouseId } from "../remote/warehouse-id.js";
import { type Connection, queryRows, type Warehouse } from "../warehouse.js";
import { toCell } from "./cells.js";
import { snowflakeCopier } from "./copier.js";
import { snowflakeDialect } from "./dialect.js";
import { findStatement } from "./find-statement.js";
import { accountName, shownName, storedName } from "./names.js";
import type { SnowflakeSettings } from "./settings.js";
import { type ResultSet, SqlApi } from "./sql-api.js";
import { snowflakeTableAdmin } from "./table-admin.js";

function rowsChanged({ resultSetMetaData, data, stats }: ResultSet): number | undefined {
  const counts = resultSetMetaData.rowType.flatMap(({ name }, index) =>
    /^number of rows (?:inserted|updated|deleted)$/i.test(name) ? [Number(data?.[0]?.[index] ?? 0)] : [],
  );
  if (counts.length > 0) return counts.reduce((sum, count) => sum + count);
  return stats && (stats.numRowsInserted ?? 0) + (stats.numRowsUpdated ?? 0) + (stats.numRowsDeleted ?? 0);
}

export function openSnowflake(
  settings: SnowflakeSettings,
  context: WarehouseContext,
  timer: Timer = realTimer,
): Warehouse {
  const api = new SqlApi(settings, context, timer);
  const dialect = snowflakeDialect(settings);
  const { account, database, internal_schema } = settings;

  const connection: Connection = {
    dialect,

    async execute(statement) {
      const count = rowsChanged(await api.run(statement));
      // A made-up 0 would end the search for links too soon.
      if (count === undefined && changesRows(statement))
        throw new Error(`Snowflake did not count the rows of ${statement.step}`);
      return { rowsChanged: count ?? 0 };
    },

    async *query(statement) {
      const result = await api.run(statement);
      const { rowType } = result.resultSetMetaData;
      const columns = rowType.map(({ name }) => shownName(name));
      for await (const rows of api.partitions(result)) {
        yield {
          columns,
          rows: rows.map((row) => rowType.map(({ type }, i) => toCell(row[i] ?? null, type))),
        };
      }
    },
  };

  return {
    ...connection,
    logs: copyingLogLoader(connection, snowflakeCopier(connection, settings, context), context, timer),
    id: warehouseId("snowflake", [accountName(account), storedName(database), storedName(internal_schema)]),
    exclusive: false,
    tables: snowflakeTableAdmin(connection),

    finder: {
      sender: storedName(settings.user),
      async rejoin(statement) {
        const id = await findStatement(connection, settings, statement);
        return id ? { rowsChanged: rowsChanged(await api.rejoin(statement, id)) } : undefined;
      },
    },

    async listTables(area) {
      const rows = await queryRows(connection, { step: "list_tables", sql: dialect.selectTables(area) });
      // A table that someone quoted into lower case is not the one that our SQL would name.
      return rows
        .map(([name]) => String(name))
        .flatMap((name) => (name === name.toUpperCase() ? [name.toLowerCase()] : []));
    },

    // The API keeps no session.
    async close() {},
  };
}
