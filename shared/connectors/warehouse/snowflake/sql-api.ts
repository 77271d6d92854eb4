import { randomUUID } from "node:crypto";
import { backoffMs, type Timer } from "../../../base/retry.js";
import type { WarehouseContext } from "../context.js";
import { lostTrack, type Sent, StatementFailed, withoutData } from "../remote/failures.js";
import { BACKOFF, describe, isTransient, type Reply, send, withRetries } from "../remote/http.js";
import { taggedText } from "../remote/tags.js";
import {
  type LeftStatement,
  type Limits,
  limitsOfLeft,
  limitsOfNew,
  StillRunning,
  TimedOut,
  type TrackedStatement,
} from "../warehouse.js";
import { keyPairTokens } from "./key-pair.js";
import { storedName } from "./names.js";
import type { SnowflakeSettings } from "./settings.js";

export type Row = readonly (string | null)[];

export interface ResultSet {
  readonly statementHandle: string;
  readonly resultSetMetaData: {
    readonly rowType: readonly { name: string; type: string }[];
    readonly partitionInfo?: readonly unknown[];
  };
  /** The first partition. */
  readonly data?: readonly Row[];
  readonly stats?: { numRowsInserted?: number; numRowsUpdated?: number; numRowsDeleted?: number };
}

interface Status {
  readonly statementHandle?: string;
  readonly code?: string;
  readonly sqlState?: string;
  readonly message?: string;
}

// Snowflake enforces the statement's time-out. These count from it, in case Snowflake reports no end.
const CANCEL_AFTER_MS = 15_000;
const GIVE_UP_AFTER_MS = 60_000;
const TIMED_OUT = "000630";

/** 408 is a statement that its time-out stopped, and 422 one that failed. A proxy's 408 has no code. */
function hasEnded({ status, body }: Reply): boolean {
  return (
    status === 200 || status === 422 || (status === 408 && (body as Status | undefined)?.code !== undefined)
  );
}

export function queryTag(step: string): string {
  return `martsync:${step}`;
}

/** Runs statements through Snowflake's SQL API. */
export class SqlApi {
  private readonly url: string;
  private readonly token: () => Promise<string>;

  constructor(
    private readonly settings: SnowflakeSettings,
    private readonly context: Pick<WarehouseContext, "env" | "statementTimeoutSeconds">,
    private readonly timer: Timer,
  ) {
    const host = `${settings.account.toLowerCase().replaceAll("_", "-")}.snowflakecomputing.com`;
    this.url = new URL("/api/v2/statements", settings.endpoint ?? `https://${host}`).href;
    this.token = keyPairTokens(settings, context.env, () => timer.now());
  }

  async run(statement: TrackedStatement): Promise<ResultSet> {
    const limits = limitsOfNew(statement, this.context.statementTimeoutSeconds, this.timer.now());
    const reply = await this.submit(statement);
    const handle = reply.status === 202 ? (reply.body as Status).statementHandle : undefined;
    return this.resultOf(statement, handle ? await this.follow(statement, handle, limits) : reply);
  }

  /** Waits for a statement that another process has sent. */
  async rejoin(statement: LeftStatement, handle: string): Promise<ResultSet> {
    const reply = await this.follow(statement, handle, limitsOfLeft(statement, this.timer.now()));
    return this.resultOf(statement, reply);
  }

  private resultOf(statement: Sent, reply: Reply): ResultSet {
    if (reply.status === 200) {
      const result = reply.body as Partial<ResultSet> | null;
      if (result?.resultSetMetaData) return result as ResultSet;
      throw lostTrack("Snowflake", statement, "the answer holds no result");
    }
    const { code, sqlState, message = "", statementHandle } = (reply.body ?? {}) as Status;
    if (hasEnded(reply)) {
      const trace = `code ${code}, query ${statementHandle}`;
      if (reply.status === 408 || code === TIMED_OUT)
        throw new TimedOut(statement.step, this.context.statementTimeoutSeconds, trace);
      const failure = `${statement.step} failed on Snowflake: ${withoutData(message, sqlState)} (${trace})`;
      // Class 57 is a statement that was stopped.
      throw sqlState?.startsWith("57") ? new Error(failure) : new StatementFailed(failure, sqlState);
    }
    if (reply.inDoubt) throw lostTrack("Snowflake", statement, describe(reply));
    const hint =
      reply.status === 401 ? "; check warehouse.account, warehouse.user and the user's public key" : "";
    throw new Error(`Snowflake did not take ${statement.step}: ${describe(reply)}${hint}`);
  }

  /** Yields at least one list of rows. */
  async *partitions(result: ResultSet): AsyncGenerator<readonly Row[]> {
    yield result.data ?? [];
    const count = result.resultSetMetaData.partitionInfo?.length ?? 1;
    for (let index = 1; index < count; index++) {
      const reply = await withRetries(this.timer, () =>
        this.call(`/${result.statementHandle}?partition=${index}`),
      );
      const rows = reply.status === 200 ? (reply.body as Partial<ResultSet>).data : undefined;
      if (!rows)
        throw new Error(`could not read part ${index + 1} of ${count} of a result: ${describe(reply)}`);
      yield rows;
    }
  }

  private submit(statement: TrackedStatement): Promise<Reply> {
    const { database, schema, warehouse, role } = this.settings;
    const body = {
      statement: taggedText(statement),
      timeout: this.context.statementTimeoutSeconds,
      database: storedName(database),
      schema: storedName(schema),
      warehouse: storedName(warehouse),
      role: role && storedName(role),
      parameters: { timezone: "UTC", query_tag: queryTag(statement.step) },
    };
    // Given the same id and retry=true, Snowflake returns the first request's result and doesn't run it again.
    const id = randomUUID();
    return withRetries(this.timer, (isRetry) =>
      this.call(`?requestId=${id}${isRetry ? "&retry=true" : ""}`, body),
    );
  }

  private async follow(
    statement: Sent,
    statementHandle: string,
    { deadline, leaveAt }: Limits,
  ): Promise<Reply> {
    let cancelled = false;
    for (let polls = 1; ; polls++) {
      await this.timer.sleep(backoffMs(BACKOFF, polls));
      const reply = await this.call(`/${statementHandle}`);
      if (hasEnded(reply)) return reply;
      const late = this.timer.now() - deadline;
      if (late < 0 && this.timer.now() >= leaveAt) throw new StillRunning(statement.step);
      if (late > GIVE_UP_AFTER_MS || !(reply.status === 202 || isTransient(reply))) {
        throw lostTrack("Snowflake", statement, `query ${statementHandle}, ${describe(reply)}`);
      }
      if (late > CANCEL_AFTER_MS && !cancelled) {
        cancelled = (await this.call(`/${statementHandle}/cancel`, {})).status === 200;
      }
    }
  }

  private async call(path: string, body?: object): Promise<Reply> {
    return send({
      url: this.url + path,
      method: body ? "POST" : "GET",
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${await this.token()}`,
        "x-snowflake-authorization-token-type": "KEYPAIR_JWT",
        "content-type": "application/json",
        accept: "application/json",
        "user-agent": "martsync",
      },
    });
  }
}
