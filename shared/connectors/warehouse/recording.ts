// A warehouse that runs nothing. The real dialect and log loader write to it, and it keeps what they send.

import { realTimer } from "../../base/retry.js";
import { bigqueryDialect, PLACEHOLDER_SETTINGS } from "./bigquery/dialect.js";
import { bigqueryLogLoader } from "./bigquery/log-loader.js";
import type { WarehouseContext } from "./context.js";
import { databricksCopier } from "./databricks/copier.js";
import { PLACEHOLDER_NAMES as DATABRICKS_NAMES, databricksDialect } from "./databricks/dialect.js";
import type { Dialect } from "./dialect.js";
import { ATTACH_WORK, duckdbDialect } from "./duckdb/dialect.js";
import { duckdbLogLoader } from "./duckdb/log-tables.js";
import type { DialectName, WarehouseSettings } from "./registry.js";
import { type Copier, copyingLogLoader } from "./remote/copy-loader.js";
import { snowflakeCopier } from "./snowflake/copier.js";
import { PLACEHOLDER_NAMES as SNOWFLAKE_NAMES, snowflakeDialect } from "./snowflake/dialect.js";
import type { Statement } from "./sql.js";
import type { Connection, ResultPage, Warehouse } from "./warehouse.js";

export interface RecordingWarehouse extends Warehouse {
  readonly statements: readonly Statement[];
}

type Adapters = Connection & Pick<Warehouse, "logs">;

/** Nothing answers a COPY here, so each is taken to have loaded its files. */
function succeeding(copier: Copier): Copier {
  return {
    ...copier,
    copy: async (type, files, force) => ({ ...(await copier.copy(type, files, force)), loaded: files }),
  };
}

function adapters(
  name: DialectName,
  settings: WarehouseSettings,
  context: WarehouseContext,
  connect: (dialect: Dialect) => Connection,
): Adapters {
  const copying = (connection: Connection, copier: Copier): Adapters => ({
    ...connection,
    logs: copyingLogLoader(connection, succeeding(copier), context, realTimer),
  });
  switch (name) {
    case "duckdb": {
      const connection = connect(duckdbDialect);
      return { ...connection, logs: duckdbLogLoader(connection, async () => []) };
    }
    case "bigquery": {
      const names = settings.type === name ? settings : PLACEHOLDER_SETTINGS;
      const connection = connect(bigqueryDialect(names));
      const api = { table: async () => undefined };
      const jobs = { run: connection.execute };
      return { ...connection, logs: bigqueryLogLoader(api, jobs, names, context, realTimer) };
    }
    case "snowflake": {
      const names = settings.type === name ? settings : SNOWFLAKE_NAMES;
      const connection = connect(snowflakeDialect(names));
      return copying(connection, snowflakeCopier(connection, names, context));
    }
    case "databricks": {
      const connection = connect(databricksDialect(settings.type === name ? settings : DATABRICKS_NAMES));
      return copying(connection, databricksCopier(connection, context));
    }
  }
}

/** The step that makes a table is named after it. One step may make many views. */
function namesMadeBy({ step, sql }: Statement): string[] {
  const names = [
    ...step.matchAll(/^create_(.+)/g),
    ...sql.matchAll(/^CREATE (?:OR REPLACE )?VIEW .*?(\w+)["`] /gm),
  ];
  return names.map(([, name = ""]) => name.toLowerCase());
}

/** Unless `settings` are that warehouse's, its names are placeholders. `answer` gives each query's rows. */
export function openRecording(
  name: DialectName,
  settings: WarehouseSettings,
  context: WarehouseContext,
  answer: (query: Statement) => ResultPage["rows"] = () => [],
): RecordingWarehouse {
  const statements: Statement[] = name === "duckdb" ? [ATTACH_WORK] : [];
  const connect = (dialect: Dialect): Connection => ({
    dialect,
    async execute(statement) {
      statements.push(statement);
      return { rowsChanged: 0 };
    },
    async *query(statement) {
      statements.push(statement);
      yield { columns: [], rows: answer(statement) };
    },
  });
  return {
    ...adapters(name, settings, context, connect),
    statements,
    id: `recording-${name}`,
    exclusive: true,
    listTables: async () => statements.flatMap(namesMadeBy),
    close: async () => {},
  };
}
