import type { Statement } from "../sql.js";
import { UnsettledStatement } from "../warehouse.js";

// A lost connection, a conflict, a want of resources, a statement that someone stopped, and the warehouse's own faults.
const PASSING_STATES = /^(?:08|40|53|57|58|XX)/;

/** The warehouse rejected the statement, and nothing changed. */
export class StatementFailed extends Error {
  /** The same statement may succeed later. */
  readonly transient: boolean;

  constructor(message: string, sqlState?: string) {
    super(message);
    this.transient = !sqlState || PASSING_STATES.test(sqlState);
  }
}

/** A statement, or only its step if another process has sent it. */
export type Sent = Pick<Statement, "step"> & Partial<Statement>;

export function onlyReads({ sql }: Sent): boolean {
  return /^\s*(?:SELECT|SHOW|DESCRIBE)\b/i.test(sql ?? "");
}

export function changesRows({ sql }: Statement): boolean {
  return /^\s*(?:INSERT|UPDATE|DELETE|MERGE)\b/i.test(sql);
}

/** The error for a statement whose outcome is unknown. A read isn't unsettled, since it can change nothing. */
export function lostTrack(warehouse: string, statement: Sent, why: string): Error {
  const message = `could not learn how ${statement.step} ended on ${warehouse}: ${why}`;
  return onlyReads(statement) ? new Error(message) : new UnsettledStatement(message);
}

/** Removes the rows, values and SQL that a warehouse quotes in an error message, since errors are logged. */
export function withoutData(message: string, sqlState = ""): string {
  const head = message.replace(/\s*(?:Row Values:|== SQL).*/s, "").replace(/\s*\n\s*/g, " ");
  // SQLSTATE class 22 is a data exception, whose message quotes the value.
  return sqlState.startsWith("22") ? head.replace(/['"{].*['"}]/, "…") : head;
}
