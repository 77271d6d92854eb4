import { UsageError } from "./errors.js";

/** A failure that comes again at every attempt, until a person changes something. */
export class LastingError extends Error {}

/**
 * Whether trying again can't help. An error may also say so with `transient: false`.
 * One of unknown kind is worth another try, since that costs less than a day of stale tables.
 */
export function isLasting(error: unknown): boolean {
  if (error instanceof LastingError || error instanceof UsageError) return true;
  if (!(error instanceof Error)) return false;
  return "transient" in error ? error.transient === false : isLasting(error.cause);
}
