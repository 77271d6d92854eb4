/** Google Cloud's list prices in US regions, in dollars, without free tiers or discounts. */
export const PRICES = {
  date: "2026-12",
  /** Charged for publishing, and again for delivery. */
  pubsubPerTib: 40,
  /** The least that one Pub/Sub request is billed as. */
  pubsubMinimumBytes: 1000,
  requestsPerMillion: 0.4,
  cpuSecond: 0.000024,
  gibSecond: 0.0000025,
  /** Cloud Run rounds an instance's busy time up to this. */
  minimumSeconds: 0.1,
  /** Cloud Storage's writes and listings. */
  classAPerMillion: 5,
  /** Its reads. */
  classBPerMillion: 0.4,
  storagePerGibMonth: 0.02,
  bigqueryPerTib: 6.25,
  /** The least that BigQuery bills a statement. */
  bigqueryMinimumBytes: 10 * 1024 ** 2,
} as const;
