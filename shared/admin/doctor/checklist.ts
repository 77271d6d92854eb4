import { messageOf } from "../../base/errors.js";
import { STATUS } from "../../connectors/pubsub/client.js";
import { FixableError } from "../lifecycle/problem.js";
import type { Check, Outcome } from "./report.js";

export const passed = (cause: string): Outcome => ({ status: "passed", cause, fix: null });
export const failed = (cause: string, fix: string): Outcome => ({ status: "failed", cause, fix });
export const skipped = (cause: string, fix: string): Outcome => ({ status: "skipped", cause, fix });

// Google answers 403 to these too, though the caller's rights are not at fault.
const NOT_THE_CALLER = /globbing|bigquery-condel|billing|quota|rate ?limit|has not been used|is disabled/i;
const WAREHOUSE_DENIAL = /insufficient.privileges|insufficient.permissions|permission_denied/i;

/** Whether a service refused the caller, in any client's way of saying so. */
export function isDenied(error: unknown): boolean {
  if (!(error instanceof Error) || NOT_THE_CALLER.test(error.message)) return false;
  const { code, status, reason, $metadata } = error as Error & {
    code?: unknown;
    status?: unknown;
    reason?: unknown;
    $metadata?: { httpStatusCode?: number };
  };
  return (
    [code, status, $metadata?.httpStatusCode].includes(403) ||
    code === STATUS.permissionDenied ||
    reason === "accessDenied" ||
    WAREHOUSE_DENIAL.test(error.message) ||
    isDenied(error.cause)
  );
}

export interface Advice {
  /** For a failure that brings no fix of its own. */
  readonly fix: string;
  /** What the caller needs in order to make the check. */
  readonly right: string;
}

export function outcomeOf(error: unknown, { fix, right }: Advice): Outcome {
  if (error instanceof FixableError) return failed(error.message, error.fix);
  return isDenied(error)
    ? skipped(`you have no right to check this: ${messageOf(error)}`, `run it with ${right}`)
    : failed(messageOf(error), fix);
}

/** Runs checks one after another, whichever fail. */
export class Checklist {
  readonly checks: Check[] = [];

  /** `onStep` may throw, to stop before a check. */
  constructor(private readonly onStep: (name: string) => void) {}

  /** Says whether it passed. */
  async run(name: string, advice: Advice, check: () => Promise<Outcome>): Promise<boolean> {
    this.onStep(name);
    const outcome = await check().catch((error: unknown) => outcomeOf(error, advice));
    this.add(name, outcome);
    return outcome.status === "passed";
  }

  add(name: string, outcome: Outcome & Pick<Check, "seconds">): void {
    this.checks.push({ name, ...outcome });
  }

  /** Shows only if throw-away objects may have been left. */
  async cleanUp(what: string, remove: () => Promise<unknown>): Promise<void> {
    await remove().catch((error: unknown) =>
      this.add("clean-up", failed(messageOf(error), `delete ${what}`)),
    );
  }

  skipAfter(earlier: string, ...names: string[]): void {
    for (const name of names) this.add(name, skipped(`"${earlier}" did not pass`, `see "${earlier}"`));
  }
}
