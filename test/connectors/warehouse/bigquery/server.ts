// The part of BigQuery's REST API that the driver uses, on loopback. An engine gives the jobs their outcomes.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type {
  Job,
  Row,
  SchemaField,
  Table,
  TableDefinitions,
} from "../../../../shared/connectors/warehouse/bigquery/api.js";
import { holding } from "../remote/loopback.js";

export const PROJECT = "test-project";
export const LOCATION = "europe-west1";

export class JobError extends Error {
  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export interface Outcome {
  fields?: SchemaField[];
  rows?: Row[];
  rowsChanged?: number;
  bytesBilled?: number;
}

export interface Engine {
  /** Throws `JobError` to end the job with that error. */
  run(sql: string, defaultDataset?: string, definitions?: TableDefinitions): Promise<Outcome> | Outcome;
  /** Throws if the statement would be refused. */
  plan?(sql: string): Promise<unknown>;
  /** By name. Nothing for a dataset that doesn't exist. */
  tables(dataset: string): Record<string, Table> | undefined;
}

export interface Request {
  method: string;
  /** Below the project. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: Job;
}

export type Answer = { status: number; body: object | string } | "reset" | "silence";

export function refusal(status: number, reason: string, message = reason): Answer {
  return { status, body: { error: { code: status, message, errors: [{ reason, message }] } } };
}

export async function startServer(engine: Engine) {
  const jobs = new Map<string, { job: Job; looksLeft: number; outcome?: Outcome }>();
  const server = {
    endpoint: "",
    requests: [] as Request[],
    /** The text of each job that was started. */
    statements: [] as string[],
    pageSize: 1000,
    /** How many looks a job stays running for. */
    runsFor: 0,
    hold: holding(),
    /** The default key of every dataset. */
    kmsKeyName: undefined as string | undefined,
    /** Whether a running job gives way to a cancellation. */
    cancels: true,
    /** Replace it to inject faults, before or after the request has had its effect. */
    intercept: (_: Request, serve: () => Promise<Answer>): Promise<Answer> | Answer => serve(),
  };
  // By SQL, so that a test which wraps `engine.run` to inject a fault needn't pass them on.
  const definitions = new Map<string, TableDefinitions | undefined>();
  const run = engine.run.bind(engine);
  engine.run = (sql, dataset) => run(sql, dataset, definitions.get(sql));
  const ok = (body: object): Answer => ({ status: 200, body });

  function page<T>(items: T[], query: URLSearchParams) {
    const start = Number(query.get("pageToken") ?? 0);
    const end = start + Math.min(server.pageSize, Number(query.get("maxResults") ?? Infinity));
    const some = items.slice(start, end);
    return { items: some.length > 0 ? some : undefined, next: end < items.length ? String(end) : undefined };
  }

  async function look(id: string) {
    const entry = jobs.get(id);
    const { job } = entry;
    if (server.hold.holds(job.configuration.query.query) || entry.looksLeft-- !== 0) return job;
    const { query, defaultDataset, maximumBytesBilled, tableDefinitions } = job.configuration.query;
    job.statistics = { query: { statementType: /^CALL|;/.test(query) ? "SCRIPT" : query.split(/\s/)[0] } };
    try {
      definitions.set(query, tableDefinitions);
      entry.outcome = await engine.run(query, defaultDataset?.datasetId);
      const { rowsChanged, bytesBilled = 0 } = entry.outcome;
      if (bytesBilled > Number(maximumBytesBilled ?? Infinity))
        throw new JobError("bytesBilledLimitExceeded", "Query exceeded limit for bytes billed");
      job.statistics.query.numDmlAffectedRows = rowsChanged?.toString();
      job.statistics.query.totalBytesBilled = String(bytesBilled);
      job.status = { state: "DONE" };
    } catch (error) {
      const errorResult = { reason: error.reason ?? "invalidQuery", message: error.message };
      job.status = { state: "DONE", errorResult, errors: [errorResult] };
    }
    return job;
  }

  async function insert(job: Job) {
    const { jobId, location } = job.jobReference;
    const { query, labels = {} } = job.configuration;
    if (job.configuration.dryRun)
      return engine.plan(query.query).then(
        () => ok({ status: { state: "DONE" } }),
        (error) => refusal(400, "invalidQuery", error.message),
      );
    if (query.destinationEncryptionConfiguration && /^(CREATE|DROP|ALTER|CALL)|;\s*\w/.test(query.query))
      return refusal(400, "invalid", "Cannot set kms key name in jobs with DDL statements or scripts");
    if (!/^[\w-]{1,1024}$/.test(jobId)) return refusal(400, "invalid", "Invalid job ID");
    const badLabel = Object.entries(labels).some((pair) =>
      pair.some((part) => !/^[a-z\d_-]{1,63}$/.test(part)),
    );
    if (badLabel) return refusal(400, "invalid", "Invalid label");
    if (query.useLegacySql !== false) return refusal(400, "invalid", "Legacy SQL is the default");
    if (query.query.length > 1024 * 1024) return refusal(400, "invalid", "The query is too large");
    if (location !== LOCATION)
      return refusal(404, "notFound", `Dataset was not found in location ${location}`);
    if (jobs.has(jobId)) return refusal(409, "duplicate", `Already Exists: Job ${jobId}`);
    jobs.set(jobId, { job: { ...job, status: { state: "RUNNING" } }, looksLeft: server.runsFor });
    server.statements.push(query.query);
    return ok(await look(jobId));
  }

  async function serve({ method, path, query, body }: Request): Promise<Answer> {
    const [kind, id, action, name] = path.split("/").map(decodeURIComponent);
    if (method === "POST" && path === "jobs") return insert(body);
    if (kind === "datasets") {
      const tables = engine.tables(id);
      if (!tables) return refusal(404, "notFound", `Not found: Dataset ${PROJECT}:${id}`);
      if (!action) return ok({ defaultEncryptionConfiguration: { kmsKeyName: server.kmsKeyName } });
      if (name?.endsWith(":getIamPolicy") || path.endsWith("/rowAccessPolicies")) return ok({});
      if (name) return tables[name] ? ok(tables[name]) : refusal(404, "notFound", `Not found: Table ${name}`);
      const { items, next } = page(Object.keys(tables), query);
      return ok({ tables: items?.map((tableId) => ({ tableReference: { tableId } })), nextPageToken: next });
    }
    // A regional job is found only with its location.
    const entry = query.get("location") === LOCATION ? jobs.get(id) : undefined;
    if (!entry) return refusal(404, "notFound", `Not found: Job ${id}`);
    if (method === "POST" && action === "cancel") {
      if (server.cancels && entry.job.status.state !== "DONE") {
        entry.looksLeft = -1;
        entry.job.status = {
          state: "DONE",
          errorResult: { reason: "stopped", message: "Job was cancelled" },
        };
      }
      return ok({ job: entry.job });
    }
    if (kind === "jobs") return ok(await look(id));
    if (!entry.outcome) return ok({ jobComplete: false });
    if (query.get("formatOptions.useInt64Timestamp") !== "true")
      return refusal(400, "invalid", "this server gives timestamps only as integers");
    const { fields, rows = [] } = entry.outcome;
    const { items, next } = page(rows, query);
    return ok({ jobComplete: true, schema: fields && { fields }, rows: items, pageToken: next });
  }

  const http = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, server.endpoint);
    const content = await text(incoming);
    const request = {
      method: incoming.method,
      path: url.pathname.replace(`/bigquery/v2/projects/${PROJECT}/`, ""),
      query: url.searchParams,
      headers: incoming.headers,
      body:
        incoming.headers["content-type"] === "application/json" && content ? JSON.parse(content) : undefined,
    };
    server.requests.push(request);
    const answer = await server.intercept(request, () => serve(request));
    if (answer === "reset") return response.destroy();
    if (answer === "silence") return;
    const isText = typeof answer.body === "string";
    response.writeHead(answer.status, { "content-type": isText ? "text/html" : "application/json" });
    response.end(isText ? answer.body : JSON.stringify(answer.body));
  });
  // A busy test must not find that its idle connection was closed.
  http.keepAliveTimeout = 0;
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    http.close();
    http.closeAllConnections();
  });
  server.endpoint = `http://127.0.0.1:${(http.address() as AddressInfo).port}`;
  return server;
}
