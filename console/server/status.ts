// A replication's status as the pages show it: one check for all who ask at once, never waited on for long.
import { setTimeout as sleep } from "node:timers/promises";
import type { Mart } from "../../shared/api.js";
import { withoutSecrets } from "../../shared/base/redact.js";
import type { Problem } from "../contract/common.js";
import type { Replication } from "../contract/replications.js";
import { textOf } from "./refusal.js";

export type Health = Omit<Replication, "id" | "name" | "type" | "bucket" | "config_file" | "documents">;

// A check lists the bucket, and a cloud bucket charges for each page of names.
const CLOUD_MS = 30_000;
const PATIENCE_MS = 10_000;

export function unknownHealth(problem: Problem, checked_at: string | null): Health {
  return {
    status: "ERROR",
    checked_at,
    problems: [problem],
    warnings: [],
    last_arrival: null,
    last_merge: null,
    warehouse_known: false,
    next_merge: null,
    next_sync: null,
    waiting: null,
    dead_letters: null,
    quarantined_files: null,
    tables: [],
    event_tables: [],
  };
}

const UNANSWERED = unknownHealth(
  {
    part: "status",
    cause: "its bucket, warehouse or subscriptions have not answered yet",
    fix: "wait for the check to finish; if it doesn't, check your connection and credentials",
  },
  null,
);

export function shownProblems(problems: readonly Problem[]): Problem[] {
  return problems.map((problem) => ({ ...problem, cause: withoutSecrets(problem.cause) }));
}

export class StatusCache {
  private last: Health | undefined;
  private check: Promise<Health> | undefined;
  private goodUntil = 0;
  private askWarehouse = false;

  constructor(private readonly mart: Mart) {}

  read(): Promise<Health> {
    if (!this.check || Date.now() >= this.goodUntil) {
      this.goodUntil = Infinity;
      const keptMs = this.mart.config.storage.type === "folder" ? 0 : CLOUD_MS;
      const check: Promise<Health> = this.checkNow()
        // One replication's failure mustn't take the list down.
        .catch((error) =>
          unknownHealth(
            { part: "status", cause: textOf(error), fix: 'run "martsync doctor"' },
            new Date().toISOString(),
          ),
        )
        .finally(() => {
          if (this.check === check) this.goodUntil = Date.now() + keptMs;
        });
      this.check = check;
    }
    return Promise.race([this.check, sleep(PATIENCE_MS, this.last ?? UNANSWERED, { ref: false })]);
  }

  /** With `warehouse`, the next check asks a cloud warehouse too, which bills. */
  forget({ warehouse = false } = {}): void {
    this.check = undefined;
    this.askWarehouse ||= warehouse;
  }

  private async checkNow(): Promise<Health> {
    const checked_at = new Date().toISOString();
    const fresh = this.askWarehouse;
    this.askWarehouse = false;
    const status = await this.mart.console.status({ fresh });
    const problems = [...status.problems];
    const next_sync = await this.mart.console.nextSync().catch((error: Error) => {
      if (problems.length === 0)
        problems.push({ part: "bucket", cause: error.message, fix: "check the bucket" });
      return null;
    });
    // While a merge holds DuckDB, the figures from before it are better than none.
    const before = status.warehouse_held_by && this.last?.warehouse_known ? this.last : undefined;
    const arrivals = status.tables.flatMap(({ last_arrival }) => last_arrival ?? []);
    this.last = {
      ...status,
      status: problems.length > 0 ? "ERROR" : status.status,
      checked_at,
      next_sync,
      problems: shownProblems(problems),
      warnings: status.warnings.map((warning) =>
        before && warning.startsWith("the warehouse is held")
          ? "the warehouse is in use, so rows and the last merge are as they were before"
          : withoutSecrets(warning),
      ),
      last_arrival: arrivals.sort().at(-1) ?? null,
      last_merge: status.last_merge ?? before?.last_merge ?? null,
      warehouse_known: status.warehouse_held_by
        ? before !== undefined
        : problems.every(({ part }) => part !== "warehouse"),
      event_tables: before?.event_tables ?? status.event_tables,
      tables: status.tables.map((line) => {
        const { state_rows, merged_at } = before?.tables.find(({ table }) => table === line.table) ?? line;
        return { ...line, state_rows, merged_at };
      }),
    };
    return this.last;
  }
}
