export type Outcome =
  | { readonly status: "passed"; readonly cause: string; readonly fix: null }
  | { readonly status: "failed" | "skipped"; readonly cause: string; readonly fix: string };

/** `cause` is what was found. A skipped check proved nothing, and its `fix` says how to have it made. */
export type Check = Outcome & {
  readonly name: string;
  /** How long a hop of the canary took. */
  readonly seconds?: number;
};

export interface DoctorReport {
  /** No check failed. Some may have been skipped. */
  readonly ok: boolean;
  readonly checks: Check[];
}

/** What a deployment may use that needs more of its project. */
export const FEATURES = ["events", "console", "platform-files", "snowflake", "databricks"] as const;
export type Feature = (typeof FEATURES)[number];
