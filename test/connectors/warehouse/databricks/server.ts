// Databricks' token endpoint and Statement Execution API, as their references describe them.
import { randomUUID } from "node:crypto";
import { databricksSettings } from "../../../../shared/connectors/warehouse/databricks/settings.js";
import {
  type Answer,
  type Engine,
  holding,
  outcomeOf,
  type Request,
  type Response,
  SqlError,
  startLoopback,
  untagged,
} from "../remote/loopback.js";

const SECRET = "not-a-real-secret";

interface Execution {
  readonly outcome: Promise<Answer | SqlError>;
  readonly inline: boolean;
  readonly text: string;
  pollsLeft: number;
  cancelled?: boolean;
}

export async function startDatabricks(engine: Engine, now: () => number = Date.now) {
  /** `polls` is how often a statement is reported as running. */
  const behaviour = { polls: 0, chunkRows: 500, inlineRows: Infinity };
  const ran: string[] = [];
  const hold = holding();
  const tokens = new Map<string, number>();
  const executions = new Map<string, Execution>();

  function grant({ headers, body }: Request): Response {
    const known = headers.authorization === `Basic ${btoa(`principal:${SECRET}`)}`;
    if (!known || body.toString() !== "grant_type=client_credentials&scope=all-apis") {
      return {
        status: 401,
        body: { error: "invalid_client", error_description: "Client authentication failed" },
      };
    }
    const token = randomUUID();
    tokens.set(`Bearer ${token}`, now() + 3_600_000);
    return { body: { access_token: token, token_type: "Bearer", expires_in: 3600 } };
  }

  async function rowsOf(id: string, index: number) {
    const { rows } = (await (executions.get(id) as Execution).outcome) as Answer;
    const end = (index + 1) * behaviour.chunkRows;
    return {
      rows: rows.slice(index * behaviour.chunkRows, end),
      next: end < rows.length ? index + 1 : undefined,
    };
  }

  async function chunk(id: string, index: number) {
    const { rows, next: next_chunk_index } = await rowsOf(id, index);
    if (rows.length === 0) return {};
    if (executions.get(id)?.inline) return { data_array: rows, next_chunk_index };
    return { external_links: [{ external_link: `${server.url}/storage/${id}/${index}`, next_chunk_index }] };
  }

  async function report(statement_id: string): Promise<Response> {
    const execution = executions.get(statement_id);
    if (!execution) return { status: 404, body: { message: "no such statement" } };
    const answer = (status: object, more = {}) => ({ body: { statement_id, status, ...more } });
    if (execution.cancelled) return answer({ state: "CANCELED" });
    if (hold.holds(untagged(execution.text))) return answer({ state: "RUNNING" });
    if (execution.pollsLeft-- > 0) return answer({ state: execution.pollsLeft % 2 ? "PENDING" : "RUNNING" });
    let outcome = await execution.outcome;
    if (execution.inline && "rows" in outcome && outcome.rows.length > behaviour.inlineRows) {
      outcome = new SqlError("Inline byte limit exceeded.");
    }
    if (outcome instanceof SqlError) {
      return answer({ state: "FAILED", sql_state: outcome.sqlState, error: { message: outcome.message } });
    }
    const columns = outcome.columns.map(({ name, type }) => ({ name, type_text: type }));
    return answer(
      { state: "SUCCEEDED" },
      { manifest: { schema: { columns } }, result: await chunk(statement_id, 0) },
    );
  }

  /** The newest first, in small pages. */
  async function history(query: URLSearchParams): Promise<Response> {
    const start = Number(query.get("page_token") ?? 0);
    const page = [...executions].reverse().slice(start, start + 5);
    const res = page.map(async ([query_id, { text, cancelled, outcome }]) => {
      const entry = { query_id, query_text: text };
      if (cancelled || hold.holds(untagged(text)))
        return { ...entry, status: cancelled ? "CANCELED" : "RUNNING" };
      const ended = await outcome;
      return ended instanceof SqlError
        ? { ...entry, status: "FAILED", error_message: ended.message }
        : { ...entry, status: "FINISHED" };
    });
    const next_page_token = start + 5 < executions.size ? String(start + 5) : undefined;
    return { body: { res: await Promise.all(res), next_page_token } };
  }

  const server = await startLoopback(async (request): Promise<Response> => {
    const { url, headers } = request;
    if (url.pathname === "/oidc/v1/token") return grant(request);
    const [id, action, , index] = url.pathname
      .replace(/^\/(?:api\/2.0\/sql\/statements|storage)\/?/, "")
      .split("/");
    if (url.pathname.startsWith("/storage/")) {
      return headers.authorization ? { status: 400 } : { body: (await rowsOf(id, Number(action))).rows };
    }
    if ((tokens.get(String(headers.authorization)) ?? 0) < now())
      return { status: 403, body: { message: "Invalid Token" } };
    if (url.pathname === "/api/2.0/sql/history/queries") return history(url.searchParams);
    if (action === "cancel") {
      Object.assign(executions.get(id) ?? {}, { cancelled: true });
      return { body: {} };
    }
    if (id) return action ? { body: await chunk(id, Number(index)) } : report(id);
    const { statement: text, disposition } = JSON.parse(request.body.toString());
    const [fresh, sql] = [randomUUID(), untagged(text)];
    ran.push(sql);
    const run = () => (execution.cancelled ? undefined : outcomeOf(engine, sql));
    const outcome = hold.holds(sql) ? hold.released.then(run) : outcomeOf(engine, sql);
    const execution: Execution = {
      outcome,
      text,
      inline: disposition === "INLINE",
      pollsLeft: behaviour.polls,
    };
    executions.set(fresh, execution);
    return report(fresh);
  });

  const settings = databricksSettings.parse({
    type: "databricks",
    host: server.url,
    warehouse_id: "w1",
    client_id: "principal",
    // The one catalog that plain Spark has.
    catalog: "spark_catalog",
  });
  return {
    ...server,
    behaviour,
    hold,
    ran,
    tokens,
    settings,
    env: { MARTSYNC_DATABRICKS_CLIENT_SECRET: SECRET },
  };
}
