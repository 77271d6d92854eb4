import { openDatabricks } from "../../../shared/connectors/warehouse/databricks/driver.js";
import { openSnowflake } from "../../../shared/connectors/warehouse/snowflake/driver.js";
import { rulesOf } from "../../../shared/model/calls/rules.js";
import { startDatabricks } from "../../connectors/warehouse/databricks/server.js";
import { type Engine, instantTimer, warehouseContext } from "../../connectors/warehouse/remote/loopback.js";
import { startSnowflake } from "../../connectors/warehouse/snowflake/server.js";
import { testRuntime } from "../../support/workspace.js";
import { withAccessControl } from "./access.js";
import { type CloudDialect, openTranslatedDatabase } from "./database.js";
import { databricksEngine } from "./databricks-engine.js";
import { snowflakeEngine } from "./snowflake-engine.js";

export const CLOUD_DIALECTS: CloudDialect[] = ["snowflake", "databricks"];

function oneAtATime(engine: Engine): Engine {
  let turn: Promise<unknown> = Promise.resolve();
  return (sql) => {
    const answer = turn.then(() => engine(sql));
    turn = answer.catch(() => {});
    return answer;
  };
}

/**
 * Like `testRuntime`, but the real driver talks to a loopback server, which runs each statement's
 * translation on DuckDB. `server.ran` lists the statements, and `server.inject` adds faults.
 */
export async function translatedRuntime(dialect: CloudDialect, settings = {}, dir?: string) {
  const base = await testRuntime(settings, dir);
  const schemas = [
    "martsync",
    "martsync_internal",
    ...rulesOf(base.config.events).map((rule) => rule.schema),
  ];
  const copyHistory = new Set<string>();
  const timer = instantTimer();
  const { storage } = base.lake;

  async function start() {
    if (dialect === "snowflake") {
      const database = await openTranslatedDatabase(
        dialect,
        "ANALYTICS",
        schemas.map((name) => name.toUpperCase()),
      );
      const { access, engine } = withAccessControl(dialect, snowflakeEngine(database, storage, copyHistory));
      const server = await startSnowflake(oneAtATime(engine));
      return {
        server,
        access,
        open: () => openSnowflake(server.settings, warehouseContext(base, server.env), timer),
      };
    }
    const database = await openTranslatedDatabase(
      dialect,
      "spark_catalog",
      schemas.map((name) => name.toLowerCase()),
    );
    const { access, engine } = withAccessControl(dialect, databricksEngine(database, storage, copyHistory));
    const server = await startDatabricks(oneAtATime(engine));
    return {
      server,
      access,
      open: () => openDatabricks(server.settings, warehouseContext(base, server.env), timer),
    };
  }

  const { server, access, open } = await start();
  const config = { ...base.config, warehouse: server.settings };
  return { ...base, config, openWarehouse: async () => open(), server, access, copyHistory, timer };
}
