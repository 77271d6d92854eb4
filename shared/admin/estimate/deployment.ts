// What an estimate takes for given, besides the configuration and the prices.

/** Terraform's defaults. A test holds them against what it deploys. Every function has one CPU. */
export const DEPLOYED = {
  memoryGib: { ingest: 1, refresh: 1, merge: 2, drain: { push: 1, pull: 2 } },
  everySeconds: { logs: 900, compact: 3600, drain: { push: 3600, pull: 900 } },
  ingestInstances: 5,
  mostDrains: 20,
} as const;

/** Speeds and sizes that only a real bill could settle. docs/guides/costs.md lists them. */
export const ASSUMED = {
  /** Cloud Run's limit for one instance. */
  pushesPerSecond: 800,
  /** For one drain: the slower of the two counts. */
  drainedPerSecond: { messages: 25_000, bytes: 10_000_000 },
  refreshSeconds: 5,
  /** Of a scheduled log load, and of a compaction, that finds little to do. */
  scheduledRunSeconds: 30,
  /** For each log load, and two more for each table. */
  logLoadStatements: 3,
  compactedPerSecond: { files: 50, bytes: 20_000_000 },
  /** The log's age, which decides how long its listing is. */
  logHours: 365 * 24,
  messageBytes: 1000,
  /** A message's size, divided by what it takes in the log. */
  compression: 5,
  tables: 5,
} as const;
