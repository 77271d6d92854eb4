import pRetry from "p-retry";
import { messageOf } from "../../../base/errors.js";
import { type Backoff, backoffMs, type Timer } from "../../../base/retry.js";

export interface Call {
  readonly url: string;
  readonly method?: "GET" | "POST";
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
}

export interface Reply {
  /** 0 when no complete response arrived. */
  readonly status: number;
  /** The parsed JSON, if it was JSON. */
  readonly body: unknown;
  /** Why no answer came. */
  readonly fault?: string;
  /** The server may have acted on the request, and this reply doesn't say. */
  readonly inDoubt: boolean;
  readonly retryAfterMs?: number;
}

// Snowflake holds a request for 45 s before it answers that the statement is still running.
const REQUEST_TIMEOUT_MS = 75_000;
// Short, since a statement that the next run can't find is taken never to have started.
const RETRY_FOR_MS = 60_000;
const NEVER_CONNECTED =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

/** For retries, and for polling a running statement. */
export const BACKOFF: Backoff = { firstMs: 250, maxMs: 5000 };

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** One request. A failure comes back as a reply, since the caller has to know whether it is in doubt. */
export async function send({ url, ...init }: Call): Promise<Reply> {
  try {
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    const response = await fetch(url, { ...init, redirect: "manual", signal });
    const { status, headers } = response;
    const body = parsed(await response.text());
    if (response.ok && body === undefined) return { status: 0, body, fault: "not JSON", inDoubt: true };
    const retryAfterMs = Number(headers.get("retry-after")) * 1000 || undefined;
    return { status, body, inDoubt: status >= 500, retryAfterMs };
  } catch (error) {
    const { code } = ((error as Error).cause ?? {}) as { code?: string };
    const inDoubt = !NEVER_CONNECTED.test(code ?? "");
    return { status: 0, body: undefined, fault: code ?? messageOf(error), inDoubt };
  }
}

/** Whether the same request may succeed later. */
export function isTransient({ status }: Reply): boolean {
  return status === 0 || status === 429 || status >= 500;
}

/** Asks p-retry for another attempt, since it retries only what throws. */
class TryAgain extends Error {}

/** Retries a request for a minute at most, honouring Retry-After. The last reply is in doubt if any was. */
export function withRetries(
  timer: Timer,
  request: (isRetry: boolean) => Promise<Reply>,
  shouldRetry: (reply: Reply) => boolean = isTransient,
): Promise<Reply> {
  const deadline = timer.now() + RETRY_FOR_MS;
  let inDoubt = false;
  return pRetry(
    async (attempt) => {
      const reply = await request(attempt > 1);
      inDoubt ||= reply.inDoubt;
      const wait = Math.max(reply.retryAfterMs ?? 0, backoffMs(BACKOFF, attempt));
      // A first request with no response is always retried, since its time-out alone exceeds the minute.
      const late = timer.now() + wait > deadline && (attempt > 1 || reply.status !== 0);
      if (!shouldRetry(reply) || late) return { ...reply, inDoubt };
      await timer.sleep(wait);
      throw new TryAgain();
    },
    { retries: Infinity, minTimeout: 0, shouldRetry: ({ error }) => error instanceof TryAgain },
  );
}

/** The status and the service's own words, for an error message. */
export function describe({ status, fault, body }: Reply): string {
  if (status === 0) return `no answer (${fault})`;
  const { message, error_description } = (body ?? {}) as Record<string, unknown>;
  const words = message ?? error_description;
  return typeof words === "string" ? `HTTP ${status}: ${words}` : `HTTP ${status}`;
}
