import { messageOf } from "../../../base/errors.js";
import { type Backoff, backoffMs, retry, type Timer } from "../../../base/retry.js";
import type { WarehouseContext } from "../context.js";
import { lostTrack, onlyReads, type Sent, StatementFailed, withoutData } from "../remote/failures.js";
import { BACKOFF, describe, isTransient, type Reply, send, withRetries } from "../remote/http.js";
import { tagComment, taggedText } from "../remote/tags.js";
import {
  type LeftStatement,
  type Limits,
  limitsOfLeft,
  limitsOfNew,
  StillRunning,
  TimedOut,
  type TrackedStatement,
} from "../warehouse.js";
import type { ColumnInfo } from "./cells.js";
import { OAuthTokens } from "./oauth.js";
import type { DatabricksSettings } from "./settings.js";

export type Row = readonly (string | null)[];

interface Chunk {
  readonly data_array?: readonly Row[];
  readonly next_chunk_index?: number;
  readonly external_links?: readonly {
    external_link: string;
    http_headers?: Record<string, string>;
    next_chunk_index?: number;
  }[];
}

export interface Execution {
  readonly statement_id: string;
  readonly status: { state: string; sql_state?: string; error?: { message?: string } };
  readonly manifest?: { schema?: { columns?: readonly ColumnInfo[] }; truncated?: boolean };
  readonly result?: Chunk;
}

type Disposition = "INLINE" | "EXTERNAL_LINKS";

interface History {
  readonly res?: readonly { query_id: string; query_text?: string; status: string; error_message?: string }[];
  readonly next_page_token?: string;
}

const PATH = "/api/2.0/sql/statements";
const HISTORY_PATH = "/api/2.0/sql/history/queries";
// The history's words for how a statement ended.
const ENDED: Record<string, string> = { FINISHED: "SUCCEEDED", FAILED: "FAILED", CANCELED: "CANCELED" };
const GIVE_UP_AFTER_MS = 60_000;
const MAX_CONFLICTS = 8;
const CONFLICT_BACKOFF: Backoff = { ...BACKOFF, firstMs: 1000 };
// Another writer committed first, so this statement changed nothing.
const CONFLICT =
  /DELTA_CONCURRENT_|DELTA_(?:PROTOCOL|METADATA)_CHANGED|Concurrent(?:Append|Delete|Transaction|Write)|DUPLICATED_FILES_COPY_NOT_ALLOWED|NON_BLIND_APPEND/;
const TOO_LARGE = /inline byte limit exceeded/i;

class WriteConflict extends Error {}

function executionOf({ status, body }: Reply): Execution | undefined {
  const execution = body as Partial<Execution> | null;
  return status === 200 && execution?.statement_id && execution.status ? (execution as Execution) : undefined;
}

function isRunning({ status }: Execution): boolean {
  return status.state === "PENDING" || status.state === "RUNNING";
}

/** Runs statements through Databricks' Statement Execution API. */
export class StatementApi {
  private readonly tokens: OAuthTokens;

  constructor(
    private readonly settings: DatabricksSettings,
    private readonly context: Pick<WarehouseContext, "env" | "statementTimeoutSeconds">,
    private readonly timer: Timer,
  ) {
    this.tokens = new OAuthTokens(settings, context.env, timer);
  }

  run(statement: TrackedStatement): Promise<Execution> {
    const limits = limitsOfNew(statement, this.context.statementTimeoutSeconds, this.timer.now());
    return retry(() => this.execute(statement, "INLINE", limits), {
      timer: this.timer,
      backoff: CONFLICT_BACKOFF,
      attempts: MAX_CONFLICTS + 1,
      deadline: limits.deadline,
      shouldRetry: (error) => error instanceof WriteConflict,
    });
  }

  /** Waits for the last statement that was sent with a tag, if any was. One that had ended comes without its result. */
  async rejoin(statement: LeftStatement): Promise<Execution | undefined> {
    const limits = limitsOfLeft(statement, this.timer.now());
    const found = await this.find(statement).catch((error: unknown) =>
      Promise.reject(lostTrack("Databricks", statement, messageOf(error))),
    );
    return found && this.succeeded(statement, await this.follow(statement, found, limits), limits);
  }

  /** The history lists the newest first. It outlasts the statement API, which forgets a statement after hours. */
  private async find({ tag, notBefore }: LeftStatement): Promise<Execution | undefined> {
    let page: Record<string, string> | undefined = {
      "filter_by.query_start_time_range.start_time_ms": String(notBefore),
    };
    while (page) {
      const query = new URLSearchParams({ ...page, max_results: "999" });
      const reply = await withRetries(this.timer, () => this.request(`${HISTORY_PATH}?${query}`));
      if (reply.status !== 200) throw new Error(`the query history gave ${describe(reply)}`);
      const { res = [], next_page_token } = reply.body as History;
      const found = res.find(({ query_text }) => query_text?.includes(tagComment(tag)));
      if (found) {
        const status = { state: ENDED[found.status] ?? "RUNNING", error: { message: found.error_message } };
        return { statement_id: found.query_id, status };
      }
      page = next_page_token ? { page_token: next_page_token } : undefined;
    }
    return undefined;
  }

  private async execute(
    statement: TrackedStatement,
    disposition: Disposition,
    limits: Limits,
  ): Promise<Execution> {
    const execution = await this.follow(statement, await this.submit(statement, disposition), limits);
    const tooLarge = disposition === "INLINE" && TOO_LARGE.test(execution.status.error?.message ?? "");
    return tooLarge && this.timer.now() < limits.deadline
      ? this.execute(statement, "EXTERNAL_LINKS", limits)
      : this.succeeded(statement, execution, limits);
  }

  private succeeded({ step }: Sent, execution: Execution, { deadline }: Limits): Execution {
    const { state, sql_state, error } = execution.status;
    if (state === "SUCCEEDED") return execution;
    const trace = `statement ${execution.statement_id}`;
    if (state === "CANCELED" && this.timer.now() >= deadline)
      throw new TimedOut(step, this.context.statementTimeoutSeconds, trace);
    if (state !== "FAILED") throw new Error(`${step} ended as ${state} on Databricks (${trace})`);
    const message = error?.message ?? "no reason given";
    const failure = `${step} failed on Databricks: ${withoutData(message, sql_state)} (${trace})`;
    throw CONFLICT.test(message) ? new WriteConflict(failure) : new StatementFailed(failure, sql_state);
  }

  /** Yields at least one list of rows. */
  async *chunks({ statement_id, manifest, result }: Execution): AsyncGenerator<readonly Row[]> {
    if (manifest?.truncated) throw new Error(`Databricks cut the result of statement ${statement_id} short`);
    for (let chunk = result ?? {}; ; ) {
      yield chunk.data_array ?? [];
      const links = chunk.external_links ?? [];
      // A link is signed already, and the token must not go to the storage behind it.
      for (const { external_link: url, http_headers: headers } of links) {
        yield (await this.readPart(() => send({ url, headers }))) as Row[];
      }
      const next = chunk.next_chunk_index ?? links.at(-1)?.next_chunk_index;
      if (next === undefined) return;
      chunk = (await this.readPart(() => this.call(`/${statement_id}/result/chunks/${next}`))) as Chunk;
    }
  }

  private async readPart(request: () => Promise<Reply>): Promise<unknown> {
    const reply = await withRetries(this.timer, request);
    if (reply.status !== 200) throw new Error(`could not read part of a result: ${describe(reply)}`);
    return reply.body;
  }

  private async submit(statement: TrackedStatement, disposition: Disposition): Promise<Execution> {
    const { warehouse_id, catalog, schema } = this.settings;
    const body = {
      statement: taggedText(statement),
      warehouse_id,
      catalog,
      schema,
      disposition,
      format: "JSON_ARRAY",
      wait_timeout: "10s",
      on_wait_timeout: "CONTINUE",
    };
    // The API has no idempotency key, so a change that may have arrived is never sent again.
    const shouldRetry = (reply: Reply): boolean =>
      isTransient(reply) && (!reply.inDoubt || onlyReads(statement));
    const reply = await withRetries(this.timer, () => this.call("", body), shouldRetry);
    const execution = executionOf(reply);
    if (execution) return execution;
    if (reply.inDoubt || reply.status === 200) throw lostTrack("Databricks", statement, describe(reply));
    throw new Error(`Databricks did not take ${statement.step}: ${describe(reply)}`);
  }

  /** The API takes no time-out, so a statement is cancelled from here. */
  private async follow(statement: Sent, first: Execution, { deadline, leaveAt }: Limits): Promise<Execution> {
    const id = first.statement_id;
    const lost = (why: string): Error => lostTrack("Databricks", statement, `statement ${id}, ${why}`);
    const call = (path: string, body?: object): Promise<Reply> =>
      this.call(path, body).catch((error: unknown) => Promise.reject(lost(messageOf(error))));
    let execution = first;
    let cancelled = false;
    const started = this.timer.now();
    for (let polls = 1; isRunning(execution); polls++) {
      if (this.timer.now() >= deadline && !cancelled)
        cancelled = (await call(`/${id}/cancel`, {})).status === 200;
      await this.timer.sleep(backoffMs(BACKOFF, polls));
      const reply = await call(`/${id}`);
      const current = executionOf(reply);
      if (!current && !isTransient(reply)) throw lost(describe(reply));
      execution = current ?? execution;
      const now = this.timer.now();
      if (isRunning(execution) && now >= leaveAt && now < deadline) throw new StillRunning(statement.step);
      if (isRunning(execution) && now > Math.max(deadline, started) + GIVE_UP_AFTER_MS) {
        throw lost(current ? "still running after it was cancelled" : describe(reply));
      }
    }
    return execution;
  }

  private call(path: string, body?: object): Promise<Reply> {
    return this.request(PATH + path, body);
  }

  private async request(path: string, body?: object): Promise<Reply> {
    const request = async (): Promise<Reply> =>
      send({
        url: new URL(path, this.settings.host).href,
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: {
          authorization: `Bearer ${await this.tokens.get()}`,
          "content-type": "application/json",
          "user-agent": "martsync",
        },
      });
    const reply = await request();
    // An expired or revoked token gets 401 or 403.
    if (reply.status !== 401 && reply.status !== 403) return reply;
    this.tokens.forget();
    return request();
  }
}
