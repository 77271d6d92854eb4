import { BadInput, BadSettings, Busy, NotFound, UsageError } from "../../shared/api.js";
import { withoutSecrets } from "../../shared/base/redact.js";
import type { Failure } from "../contract/common.js";

type RefusalStatus = 400 | 401 | 403 | 404 | 409 | 413 | 500 | 503;

/** An answer that isn't a success. */
export class Refusal extends Error {
  constructor(
    readonly status: RefusalStatus,
    message: string,
    readonly details: Omit<Failure, "error"> = {},
  ) {
    super(message);
  }
}

export function badFields(fields: Record<string, string>): Refusal {
  const faults = Object.entries(fields).map(([path, fault]) => [path, fault].filter(Boolean).join(": "));
  return new Refusal(400, faults.join("; "), { fields });
}

export function textOf(error: unknown): string {
  return withoutSecrets(error instanceof Error ? error.message : String(error));
}

export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof NotFound) return new Refusal(404, textOf(error));
  if (error instanceof Busy) return new Refusal(409, textOf(error));
  if (error instanceof BadSettings) return badFields(error.fields);
  return new Refusal(error instanceof UsageError || error instanceof BadInput ? 400 : 500, textOf(error));
}

/** For a `catch`. A replication that has had no message has no bucket or warehouse yet, and so holds nothing. */
export function ifNoBucket<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof NotFound) return answer;
    throw error;
  };
}
