const WRITES = [
  "storage.objectCreator on bucket acme-data-martsync",
  "storage.objectViewer on bucket acme-data-martsync",
];
const READS = [
  "storage.legacyBucketReader on bucket acme-data-martsync",
  "storage.objectViewer on bucket acme-data-martsync",
];
const CHANGES = [
  "storage.legacyBucketReader on bucket acme-data-martsync",
  "storage.objectUser on bucket acme-data-martsync",
];
const datasets = (...ids: string[]) =>
  ids.flatMap((id) => [`bigquery.dataEditor on dataset ${id}`, `martsync_tables on dataset ${id}`]);
const TABLES = [
  "bigquery.connectionAdmin on connection martsync",
  ...datasets("martsync", "martsync_internal"),
];
const LOADS = [...CHANGES, ...TABLES, "bigquery.jobUser on project acme-data"];
const MERGES = [...LOADS, "martsync_job_reader on project acme-data"];
const EVENT_TABLES = datasets("signalsmith_events", "web_events");
const PUBLISHES = ["pubsub.publisher on topic operations", "pubsub.viewer on topic operations"];
const DELIVERS = [
  "iam.serviceAccountTokenCreator on account invoker",
  "iam.serviceAccountTokenCreator on account push",
  "pubsub.publisher on topic dead-letters",
  "pubsub.subscriber on subscription operations",
];
const COLLECTS = [
  "pubsub.publisher on topic events",
  "storage.objectViewer on bucket acme-data-martsync, on a condition",
];
const secrets = (...ids: string[]) => ids.map((id) => `secretmanager.secretAccessor on secret ${id}`);
const keys = (...ids: string[]) =>
  ids.map((id) => `cloudkms.cryptoKeyEncrypterDecrypter on key ${id}, on a condition`);

/** By run, then by holder. The first run lists every holder; the others, those that differ. */
export const EXPECTED_GRANTS: Record<string, Record<string, string[] | undefined>> = {
  push_by_default: {
    ingest: WRITES,
    drain: [...WRITES, "pubsub.subscriber on subscription dead-letters"],
    refresh: LOADS,
    merge: MERGES,
    push: ["run.invoker on function ingest"],
    invoker: [
      "eventarc.eventReceiver on project acme-data",
      "run.invoker on function drain",
      "run.invoker on function merge",
      "run.invoker on function refresh",
    ],
    build: [
      "artifactregistry.writer on repository martsync",
      "logging.logWriter on project acme-data",
      "storage.objectViewer on project acme-data, on a condition",
    ],
    platform: PUBLISHES,
    "bqcx-1234": READS,
    "gcp-sa-pubsub": DELIVERS,
    "gs-project-accounts": ["pubsub.publisher on project acme-data, on a condition"],
  },
  active_with_events: {
    collect: COLLECTS,
    ingest: [...WRITES, "pubsub.viewer on schema operations"],
    refresh: LOADS,
    merge: [...MERGES, ...EVENT_TABLES],
    "gcp-sa-pubsub": [...DELIVERS, "pubsub.subscriber on subscription events"],
    "group:data": [
      ...CHANGES,
      ...TABLES,
      ...EVENT_TABLES,
      ...PUBLISHES,
      "iam.serviceAccountUser on account push",
      "martsync_operator on project acme-data",
      "pubsub.editor on subscription dead-letters",
      "pubsub.editor on subscription events",
      "pubsub.editor on subscription operations",
      "pubsub.viewer on schema operations",
    ],
  },
  with_a_console: {
    console: [
      ...CHANGES,
      ...TABLES,
      ...PUBLISHES,
      ...secrets("pepper"),
      ...datasets("signalsmith_events"),
      "iam.serviceAccountUser on account push",
      "martsync_operator on project acme-data",
      "pubsub.editor on subscription dead-letters",
      "pubsub.editor on subscription events",
      "pubsub.editor on subscription operations",
    ],
    "gcp-sa-iap": ["run.invoker on service console"],
    "user:ann": ["iap.httpsResourceAccessor on service console"],
    "group:support": ["iap.httpsResourceAccessor on service console"],
  },
  pull_from_an_existing_topic: {
    drain: [
      "pubsub.subscriber on subscription dead-letters",
      "pubsub.subscriber on subscription operations",
      "pubsub.viewer on schema mics",
      "storage.objectCreator on bucket acme-data-crm-eu",
      "storage.objectViewer on bucket acme-data-crm-eu",
    ],
    ingest: undefined,
    push: undefined,
    platform: undefined,
  },
  platform_files: {
    platform: [
      ...PUBLISHES,
      "storage.legacyBucketReader on bucket acme-lake",
      "storage.objectUser on bucket acme-lake, on a condition",
    ],
  },
  in_a_strict_organisation: {
    "group:analysts": [
      "bigquery.dataViewer on dataset later",
      "bigquery.dataViewer on dataset signalsmith_events",
      "bigquery.dataViewer on project acme-data, on a condition",
      "martsync_analyst on project acme-data",
    ],
    collect: [...COLLECTS, ...secrets("pepper")],
    ingest: [...WRITES, ...secrets("pepper")],
    "bq-1234": keys("datasets", "old"),
    "gs-project-accounts": [
      "pubsub.publisher on project acme-data, on a condition",
      ...keys("bucket", "old"),
    ],
    "gcp-sa-pubsub": [...DELIVERS, "pubsub.subscriber on subscription events", ...keys("topics", "old")],
  },
  forwarding_by_connection_string: {
    forward: [
      ...WRITES,
      ...secrets("hub-key"),
      "pubsub.subscriber on subscription forward",
      "storage.objectUser on bucket acme-data-martsync, on a condition",
    ],
    ingest: WRITES,
  },
  snowflake: { snowflake: READS, ingest: WRITES, merge: [...CHANGES, ...secrets("snowflake-key")] },
  databricks: { databricks: READS, ingest: WRITES, refresh: [...CHANGES, ...secrets("databricks-secret")] },
  snowflake_on_s3: {
    ingest: secrets("key-id", "key-secret"),
    merge: secrets("key-id", "key-secret", "snowflake-key"),
    collect: ["pubsub.publisher on topic events"],
    "gs-project-accounts": undefined,
  },
  first_without_importing: {
    "gcp-sa-pubsub": [...DELIVERS, ...PUBLISHES, "iam.serviceAccountTokenCreator on account azure"],
    platform: undefined,
  },
};
