// As much of Cloud Storage and BigQuery as `refresh` calls, on loopback, with a delay on each answer and each job.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const SELECTION = JSON.stringify({ documents: null });
const MISSING = { error: { code: 404, message: "No such object" } };

export interface Delays {
  readonly answerMs: number;
  readonly jobMs: number;
}

export interface LoopbackCloud {
  /** A deployment's configuration that points at it. */
  readonly config: object;
  /** How many metadata caches have been refreshed. */
  refreshes(): number;
  close(): void;
}

export async function startCloud({ answerMs, jobMs }: Delays): Promise<LoopbackCloud> {
  const endsAt = new Map<string, number>();
  const tables = new Map<string, object>();
  let refreshes = 0;

  function job(jobId: string): object {
    const state = performance.now() < (endsAt.get(jobId) ?? 0) ? "RUNNING" : "DONE";
    return { jobReference: { jobId }, status: { state } };
  }

  function insert(body: string): object {
    const { jobReference, configuration } = JSON.parse(body) as {
      jobReference: { jobId: string };
      configuration: { query: { query: string } };
    };
    const { query } = configuration.query;
    const [, table, uri] = /EXTERNAL TABLE.*?`[^.]+\.([\w.]+)`[\s\S]*uris = \[.(.+?).\]/.exec(query) ?? [];
    if (table) {
      const metadataCacheMode = query.includes("MANUAL") ? "MANUAL" : undefined;
      tables.set(table, {
        externalDataConfiguration: { sourceUris: [uri], connectionId: "lake", metadataCacheMode },
      });
    }
    if (query.startsWith("CALL")) {
      refreshes++;
      endsAt.set(jobReference.jobId, performance.now() + jobMs);
    }
    return job(jobReference.jobId);
  }

  function bigquery(path: string, body: string): object {
    const [kind, id = "", , name] = path.split("/");
    if (kind === "jobs") return id ? job(id) : insert(body);
    if (kind === "queries") return { jobComplete: true };
    return name ? (tables.get(`${id}.${name}`) ?? MISSING) : {};
  }

  /** It has the selected types and the reference schemas, and nobody has been erased. */
  function bucket({ pathname, searchParams }: URL): object | string {
    if (pathname.endsWith("/o")) return {};
    if (!/selection|schemas/.test(pathname)) return MISSING;
    return searchParams.has("alt") ? SELECTION : { generation: "1", size: SELECTION.length };
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    const [, path] = url.pathname.split("/bigquery/v2/projects/bench/");
    const [body] = await Promise.all([text(request), sleep(answerMs)]);
    const answer = path ? bigquery(path, body) : bucket(url);
    response.writeHead(answer === MISSING ? 404 : 200, { "content-type": "application/json" });
    response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const place = { project_id: "bench", endpoint };
  return {
    config: {
      storage: { type: "gcs", bucket: "bench", ...place },
      warehouse: {
        type: "bigquery",
        location: "EU",
        dataset: "a",
        internal_dataset: "b",
        connection: "bench.eu.lake",
        ...place,
      },
    },
    refreshes: () => refreshes,
    close: () => server.close().closeAllConnections(),
  };
}
