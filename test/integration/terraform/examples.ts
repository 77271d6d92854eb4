// Settings that Terraform hands on to the functions. Both must accept the good ones and refuse the bad.
import { readFileSync } from "node:fs";

const SCHEMA = JSON.parse(readFileSync("examples/operation.avsc", "utf8"));
const WEB = { id: "web", name: "Web", write_keys: ["key-1"] };
const APP = { id: "app", name: "App", write_keys: ["key-2"] };
const SNOWFLAKE = { account: "org-1.eu", user: "u", warehouse: "w", database: "d", storage_integration: "i" };
const DATABRICKS = { host: "https://acme.example", warehouse_id: "w", client_id: "c", catalog: "main" };

const schema = (fields: unknown) => ({ replication: { schema: JSON.stringify({ ...SCHEMA, fields }) } });
const prefix = (name: string, registry_type: string) => ({
  replication: { technical_id_prefixes: { [name]: { registry_type, has_registry_id: true } } },
});
const source = (more: object) => ({ events: { sources: [{ ...WEB, ...more }] } });
const rules = (...rules: object[]) => ({ events: { sources: [WEB, APP], rules } });
const only = (filter: unknown) => rules({ only: JSON.stringify(filter) });
const where = (path: string, op: string, value?: unknown) => only({ where: [{ path, op, value }] });
const merge = (merge: object) => ({ settings: { merge } });
const snowflake = (more: object) => ({ snowflake: { ...SNOWFLAKE, private_key_secret: "key", ...more } });
const databricks = (more: object) => ({
  databricks: { ...DATABRICKS, client_secret_secret: "key", ...more },
});
const view = (more: object, name = "v") => ({
  views: { [name]: { from: "user_profile", columns: { a: { path: "a.b", type: "string" } }, ...more } },
});
const column = (path: unknown, type = "string", name = "a") => view({ columns: { [name]: { path, type } } });

/** Variables, by the example's name. In a bad one, the first variable is at fault. */
export const EXAMPLES: Record<"good" | "bad", Record<string, object>> = {
  good: {
    nothing: {},
    views_of_several_shapes: {
      views: {
        customers: {
          from: "user_profile_history",
          columns: {
            tier: { path: ["level", "it's.$tier"], type: "string" },
            n: { path: "n", type: "integer" },
          },
        },
        lines: {
          from: "signalsmith_events.tracks",
          events: ["Order Completed"],
          each: "properties.products",
          columns: { name: { path: "name", type: "string" }, whole: { path: ".", type: "json" } },
        },
        orders: {
          from: "signalsmith_events.tracks",
          columns: { n: { path: "properties.n", type: "decimal" } },
        },
      },
    },
    analysts_on_snowflake: snowflake({ analysts: ["analyst"] }),
    the_example_schema: schema(SCHEMA.fields),
    a_prefix: prefix("ctv", "TV_ADVERTISING_ID"),
    origins: source({
      allowed_origins: ["*", "https://*.example.com", "HTTP://localhost:3000", "app+x://a"],
    }),
    half_an_event_a_second: source({ max_events_per_second: 0.5 }),
    no_proxy: { events: { proxy_hops: 0 } },
    a_rule_for_all_and_for_each: rules({}, { source: "web" }, { source: "app" }),
    two_sources_in_one_table: rules({ source: "web", table: "hits" }, { source: "app", table: "hits" }),
    one_table_name_in_two_schemas: rules({ table: "hits" }, { table: "hits", schema: "other" }),
    events_in_the_default_dataset_of_another: {
      ...rules({ schema: "martsync" }),
      bigquery: { dataset: "crm" },
    },
    retention: merge({ retention_days: { USER_ACTIVITY: 400 } }),
    a_statement_of_six_hours: merge({ statement_timeout_seconds: 21_600 }),
    a_filter_of_every_kind: only({
      types: ["track"],
      events: ["Order Completed"],
      where: [
        { path: "userId", op: "exists" },
        { path: "traits.plan", op: "ne", value: 'a "b", c' },
        { path: "properties.a.b", op: "in", value: ["x", -1.5, true] },
        { path: "context.n", op: "lt", value: -3 },
      ],
    }),
    hashing: { events: { hash_secret: "pepper", sources: [{ ...WEB, redact: { hash: ["traits.email"] } }] } },
    one_name_and_two_prefixes: {
      events: {
        sources: [WEB, { ...APP, name: "Web", table_prefix: "app" }],
        rules: [{ source: "web" }, { source: "app" }],
      },
    },
    drain_waits: { settings: { drain: { idle_seconds: 0.5, first_message_seconds: 60 } } },
    snowflake: snowflake({}),
    databricks: databricks({}),
  },
  bad: {
    a_view_with_an_unknown_key: view({ where: "1" }),
    a_view_of_the_log: view({ from: "user_profile_log" }),
    a_view_of_an_internal_table: view({ from: "martsync_internal.meta", each: "properties.a" }),
    a_view_named_like_state: view({}, "user_segment_live"),
    a_view_named_like_an_event_table: view(
      { from: "signalsmith_events.tracks", each: "properties.a" },
      "pages",
    ),
    events_of_profiles: view({ events: ["a"] }),
    a_column_of_no_type: column("a", "int"),
    a_column_named_ts: column("a", "string", "ts"),
    a_path_with_an_index: column("a[0]"),
    a_path_outside_the_json: view({ from: "signalsmith_events.tracks" }),
    a_schema_with_no_fields: schema([]),
    a_schema_that_leaves_fields_out: schema(undefined),
    a_schema_without_op: schema(SCHEMA.fields.filter(({ name }) => name !== "op")),
    a_field_twice: schema([...SCHEMA.fields, SCHEMA.fields[0]]),
    a_field_without_a_type: schema([...SCHEMA.fields, { name: "more" }]),
    a_prefix_with_its_colon: prefix("ctv:", "TV_ADVERTISING_ID"),
    an_unknown_registry: prefix("ctv", "TV"),
    an_origin_with_a_closing_slash: source({ allowed_origins: ["https://example.com/"] }),
    an_origin_without_a_scheme: source({ allowed_origins: ["example.com"] }),
    no_write_key: source({ write_keys: [] }),
    an_empty_write_key: source({ write_keys: [""] }),
    a_colon_in_a_write_key: source({ write_keys: ["a:b"] }),
    a_long_name: source({ name: "x".repeat(201) }),
    an_empty_type: source({ allowed_types: [""] }),
    no_events_a_second: source({ max_events_per_second: 0 }),
    an_empty_workspace: { events: { workspace_id: "" } },
    a_compartment_by_name: { events: { user_id_compartment: "customers" } },
    negative_hops: { events: { proxy_hops: -1 } },
    half_a_table: rules({ max_tables: 1.5 }),
    a_hyphen_in_a_table: rules({ table: "page-views" }),
    events_among_state: rules({ schema: "MartSync" }),
    events_among_memory: rules({ schema: "martsync_internal" }),
    events_among_snowflakes_state: { ...rules({ schema: "state" }), ...snowflake({ schema: "STATE" }) },
    schemas_that_differ_in_case: rules({ schema: "web" }, { schema: "Web", table: "hits" }),
    a_rule_twice: rules({}, {}),
    a_table_that_a_rule_makes: rules({ source: "web" }, { table: "web_pages" }),
    one_table_for_all_and_for_one: rules({ table: "hits" }, { source: "web", table: "hits" }),
    one_table_partitioned_twice: rules(
      { source: "web", table: "hits" },
      { source: "app", table: "hits", partition_column: "sent_at" },
    ),
    sources_with_one_prefix: {
      events: { sources: [WEB, { ...APP, name: "WEB!" }], rules: [{ source: "web" }, { source: "app" }] },
    },
    a_capital_in_a_prefix: source({ table_prefix: "Web" }),
    redacting_an_id: source({ redact: { drop: ["userId"] } }),
    hashing_an_address: source({ redact: { ip: "hash" } }),
    hashing_without_a_secret: source({ redact: { hash: ["traits.email"] } }),
    one_id_for_two_rules: rules({ id: "a" }, { id: "a", source: "web" }),
    no_days_of_events: rules({ retention_days: 0 }),
    any_consent: rules({ require_consent: ["*"] }),
    an_empty_filter: only({}),
    a_mistyped_filter: only({ type: ["track"] }),
    a_type_outside_a_list: only({ types: "track" }),
    an_unknown_op: where("event", "like", "a"),
    an_unknown_path: where("total", "eq", 1),
    a_comparison_with_text: where("properties.total", "gt", "100"),
    a_comparison_of_a_name: where("event", "gt", 1),
    in_without_a_list: where("event", "in", "a"),
    eq_without_a_value: where("event", "eq"),
    no_bytes_billed: { bigquery: { max_bytes_billed: 0 } },
    half_a_byte: merge({ slice_bytes: 0.5 }),
    no_idle_time: { settings: { drain: { idle_seconds: 0 } } },
    no_time_for_a_statement: merge({ statement_timeout_seconds: 0 }),
    no_days_kept: merge({ retention_days: { UserActivity: 0 } }),
    kept_for_ever: merge({ retention_days: { UserActivity: 99_999 } }),
    retention_of_user_points: merge({ retention_days: { UserPoint: 30 } }),
    history_of_activities: merge({ history: ["UserActivity"] }),
    a_url_for_an_account: snowflake({ account: "org-1.snowflakecomputing.com" }),
    an_empty_role: snowflake({ role: "" }),
    an_empty_catalog: databricks({ catalog: "" }),
  },
};
