// BigQuery's REST API, through the official client's transport and credentials.
import { BigQuery, type BigQueryOptions } from "@google-cloud/bigquery";
import type types from "@google-cloud/bigquery/build/src/types.js";
import { retry } from "../../../base/retry.js";
import { apiFailure, isTransientRequest, RequestFailed } from "./failures.js";
import { BACKOFF, MAX_ATTEMPTS, type Pacing } from "./pacing.js";
import type { BigQuerySettings } from "./settings.js";

export type Job = types.default.IJob;
export type Table = types.default.ITable;
/** External tables that exist for one job, by the names that its SQL gives them. */
export type TableDefinitions = Record<string, types.default.IExternalDataConfiguration>;
type TableList = types.default.ITableList;
export type QueryResults = types.default.IGetQueryResultsResponse;
export type SchemaField = types.default.ITableFieldSchema;
export type Row = types.default.ITableRow;

type Parameters = Record<string, string | number | boolean | undefined>;

// Dummy credentials for an emulator, so that the client doesn't look for real ones.
const ANONYMOUS = { getRequestHeaders: async (): Promise<Headers> => new Headers() };

export class Api {
  private readonly client: BigQuery;

  constructor(
    { project_id, endpoint }: BigQuerySettings,
    private readonly pacing: Pacing,
  ) {
    const emulator = { apiEndpoint: endpoint, authClient: ANONYMOUS } as unknown as BigQueryOptions;
    // The client's own retries would hide from us that a job may have started.
    this.client = new BigQuery({ projectId: project_id, autoRetry: false, ...(endpoint ? emulator : {}) });
  }

  /** One attempt. `path` starts below the project. Throws `RequestFailed`. */
  request<T>(method: "GET" | "POST", path: string, parameters: Parameters = {}, body?: object): Promise<T> {
    const qs = Object.fromEntries(Object.entries(parameters).filter(([, value]) => value !== undefined));
    // As text, because the client replaces {{projectId}} wherever it finds it in an object, SQL included.
    const content = body && { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
    return new Promise((resolve, reject) => {
      // The client's transport ignores its own time-out.
      const timer = setTimeout(
        () => reject(new RequestFailed("BigQuery did not answer", { transient: true, inDoubt: true })),
        this.pacing.requestTimeoutMs,
      );
      this.client.request({ method, uri: path, qs, ...content }, (error, answer) => {
        clearTimeout(timer);
        if (error) reject(apiFailure(error));
        else if (typeof answer === "object" && answer !== null) resolve(answer as T);
        else reject(apiFailure(new Error("BigQuery's answer is not JSON")));
      });
    });
  }

  /** Retries transient failures. */
  get<T>(path: string, parameters: Parameters = {}): Promise<T> {
    return retry(() => this.request<T>("GET", path, parameters), {
      timer: this.pacing,
      backoff: BACKOFF,
      attempts: MAX_ATTEMPTS,
      shouldRetry: isTransientRequest,
    });
  }

  async table(dataset: string, name: string): Promise<Table | undefined> {
    try {
      return await this.get(`datasets/${encodeURIComponent(dataset)}/tables/${encodeURIComponent(name)}`);
    } catch (error) {
      if (error instanceof RequestFailed && error.status === 404) return undefined;
      throw error;
    }
  }

  /** Someone who may read only single tables can't learn it. */
  async defaultKey(dataset: string): Promise<string | undefined> {
    try {
      const found = await this.get<types.default.IDataset>(`datasets/${encodeURIComponent(dataset)}`);
      return found.defaultEncryptionConfiguration?.kmsKeyName;
    } catch (error) {
      if (error instanceof RequestFailed && [403, 404].includes(error.status ?? 0)) return undefined;
      throw error;
    }
  }

  async tableNames(dataset: string): Promise<string[]> {
    const names: string[] = [];
    let pageToken: string | undefined;
    do {
      const path = `datasets/${encodeURIComponent(dataset)}/tables`;
      const page: TableList = await this.get(path, { maxResults: 1000, pageToken });
      names.push(...(page.tables ?? []).flatMap((table) => table.tableReference?.tableId ?? []));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return names;
  }
}
