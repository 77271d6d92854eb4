import { LastingError } from "../../../base/lasting.js";
import type { WarehouseContext } from "../context.js";
import type { StatementResult, TrackedStatement, Warehouse } from "../warehouse.js";
import { Api, type Job, type QueryResults } from "./api.js";
import { toCells } from "./cells.js";
import { bigqueryDialect } from "./dialect.js";
import { RequestFailed } from "./failures.js";
import { Jobs } from "./jobs.js";
import { bigqueryLogLoader } from "./log-loader.js";
import { type Pacing, REAL_TIME } from "./pacing.js";
import { datasetOf } from "./quoting.js";
import type { BigQuerySettings } from "./settings.js";
import { bigqueryTableAdmin } from "./table-admin.js";

const PAGE_ROWS = 20_000;

/** BigQuery refuses a key with a script, DML or DDL. */
function takesKey(sql: string): boolean {
  const words = sql.replace(/'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|(?:--|#)[^\n]*|\/\*.*?\*\//gs, " ");
  return /^[\s(]*(?:SELECT|WITH|FROM)\b[^;]*[;\s]*$/i.test(words);
}

function resultOf({ statistics }: Job): StatementResult {
  return {
    rowsChanged: Number(statistics?.query?.numDmlAffectedRows ?? 0),
    bytesBilled: Number(statistics?.query?.totalBytesBilled ?? 0),
  };
}

export function openBigQuery(
  settings: BigQuerySettings,
  context: WarehouseContext,
  pacing: Pacing = REAL_TIME,
): Warehouse {
  const api = new Api(settings, pacing);
  const jobs = new Jobs(api, settings, context, pacing);
  const logs = bigqueryLogLoader(api, jobs, settings, context, pacing);
  const run = async (statement: TrackedStatement, kmsKeyName?: string): Promise<Job> =>
    jobs.run({ ...statement, kmsKeyName, tableDefinitions: await logs.definitionsFor(statement.sql) });
  let encryption: { key: string | undefined } | undefined;

  return {
    dialect: bigqueryDialect(settings),
    logs,
    tables: bigqueryTableAdmin(api, settings),
    id: `bigquery-${settings.project_id}-${settings.internal_dataset}`.replace(/[^\w-]/g, "_"),
    exclusive: false,

    execute: async (statement) => resultOf(await run(statement)),

    finder: {
      async rejoin(statement) {
        const job = await jobs.rejoin(statement);
        return job && resultOf(job);
      },
    },

    async *query(statement) {
      // BigQuery keeps a result for a day, under Google's key unless the job names another.
      encryption ??= { key: await api.defaultKey(settings.dataset) };
      const id = (await run(statement, takesKey(statement.sql) ? encryption.key : undefined)).jobReference
        ?.jobId;
      let schema: QueryResults["schema"];
      let pageToken: string | undefined;
      do {
        const page: QueryResults = await api.get(`queries/${id}`, {
          location: settings.location,
          maxResults: PAGE_ROWS,
          "formatOptions.useInt64Timestamp": true,
          pageToken,
        });
        // Such an answer has no rows, and must not pass for an empty result.
        if (page.jobComplete === false) throw new Error(`BigQuery job ${id} is done, but has no result yet`);
        schema ??= page.schema;
        const fields = schema?.fields ?? [];
        yield {
          columns: fields.map((field) => field.name ?? ""),
          rows: (page.rows ?? []).map((row) => toCells(fields, row)),
        };
        pageToken = page.pageToken;
      } while (pageToken);
    },

    async listTables(area) {
      try {
        return await api.tableNames(datasetOf(settings, area));
      } catch (error) {
        if (!(error instanceof RequestFailed && error.status === 404)) throw error;
        if (typeof area === "object") return [];
        const key = area === "public" ? "dataset" : "internal_dataset";
        throw new LastingError(`${error.message}; create it, or correct warehouse.${key}`);
      }
    },

    async partitionColumn({ area, name }) {
      const table = await api.table(datasetOf(settings, area), name);
      if (table?.timePartitioning) return table.timePartitioning.field ?? "_PARTITIONTIME";
      return table?.rangePartitioning?.field ?? null;
    },

    // Every request stands alone.
    close: async () => {},
  };
}
