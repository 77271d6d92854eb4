// The client's errors are replaced, not wrapped: they hold the request, with its token and SQL that contains ids.
import { messageOf } from "../../../base/errors.js";

const RATE_LIMITS = ["rateLimitExceeded", "userRateLimitExceeded", "jobRateLimitExceeded"];
const SERVER_FAULTS = ["backendError", "internalError", "jobBackendError", "jobInternalError"];
const NEVER_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"];

// These have no reason code of their own.
const CONTENTION = /could not serialize access|too many DML statements|another metadata cache refresh job/i;

export class RequestFailed extends Error {
  readonly status: number | undefined;
  /** The same request may succeed later. */
  readonly transient: boolean;
  /** BigQuery may have acted on the request despite the failure. */
  readonly inDoubt: boolean;

  constructor(message: string, facts: { status?: number; transient: boolean; inDoubt: boolean }) {
    super(message);
    this.status = facts.status;
    this.transient = facts.transient;
    this.inDoubt = facts.inDoubt;
  }
}

export function isTransientRequest(error: Error): boolean {
  return error instanceof RequestFailed && error.transient;
}

export function apiFailure(error: Error): RequestFailed {
  const { code, errors } = error as { code?: unknown; errors?: { reason?: string }[] };
  const message = messageOf(error);
  if (typeof code === "number" && code >= 400 && code < 500 && code !== 408) {
    const limited = code === 429 || RATE_LIMITS.includes(errors?.[0]?.reason ?? "");
    return new RequestFailed(message, { status: code, transient: limited, inDoubt: false });
  }
  if (/credentials|invalid_grant/i.test(message)) {
    return new RequestFailed(message, { transient: false, inDoubt: false });
  }
  return new RequestFailed(message, { transient: true, inDoubt: !NEVER_SENT.includes(String(code)) });
}

/** A job that ended with an error, and so changed nothing. */
export class JobFailed extends Error {
  readonly reason: string;
  /** A new job with the same statement may succeed. */
  readonly transient: boolean;

  /** `limit` names the setting that stopped it. BigQuery's message comes last, since logs truncate. */
  constructor(jobId: string, error: { reason?: string; message?: string }, limit?: string) {
    const { reason = "unknown", message = "" } = error;
    super(`BigQuery job ${jobId} failed (${reason}${limit ? `, over ${limit}` : ""}): ${message}`);
    this.reason = reason;
    this.transient =
      !limit && (RATE_LIMITS.includes(reason) || SERVER_FAULTS.includes(reason) || CONTENTION.test(message));
  }
}
