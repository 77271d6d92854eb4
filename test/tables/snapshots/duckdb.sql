-- create_meta
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."meta" (
  "name" VARCHAR,
  "value" VARCHAR
);

-- create_merged_files
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."merged_files" (
  "record_name" VARCHAR,
  "folder" VARCHAR,
  "file_count" BIGINT,
  "checksum" BIGINT,
  "files" VARCHAR
);

-- create_links
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."links" (
  "user_point_id" VARCHAR,
  "ancestor_id" VARCHAR,
  "since_ts" TIMESTAMP,
  "relay" BOOLEAN,
  "survivor_id" VARCHAR,
  "link_ts" TIMESTAMP,
  "deleted_ts" TIMESTAMP,
  "family_deleted_ts" TIMESTAMP,
  "batch" BIGINT,
  "reread_batch" BIGINT
);

-- create_activity_days
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."activity_days" (
  "key_hash" BIGINT,
  "user_hash" BIGINT,
  "day" TIMESTAMP
);

-- create_new_ids
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."new_ids" (
  "table_name" VARCHAR,
  "user_point_id" VARCHAR,
  "batch" BIGINT,
  "key_hash" BIGINT,
  "day" TIMESTAMP
);

-- create_memory_user_point
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_point_parent
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_point_parent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "parent_user_point_id" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_segment
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_segment" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_profile
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_profile" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_account
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_account" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "expiration_ts" TIMESTAMP,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_email
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_email" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "email_hash" VARCHAR,
  "email" VARCHAR,
  "expiration_ts" TIMESTAMP,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_device_point
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_device_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "form_factor" VARCHAR,
  "os_family" VARCHAR,
  "browser_family" VARCHAR,
  "brand" VARCHAR,
  "model" VARCHAR,
  "agent_type" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_device_technical_id
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_device_technical_id" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "expiration_ts" TIMESTAMP,
  "registry_type" VARCHAR,
  "registry_id" BIGINT,
  "user_device_technical_id_value" VARCHAR,
  "last_seen_ts" TIMESTAMP,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_agent
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_agent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "vector_id" VARCHAR,
  "data" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_by_day_user_activity
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_by_day_user_activity" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "channel_id" VARCHAR,
  "user_identifiers" VARCHAR USING COMPRESSION zstd,
  "expiration_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  "batch" BIGINT,
  "reconcile_run" BIGINT,
  "day" TIMESTAMP,
  "key_hash" BIGINT
);

-- create_memory_by_day_user_event
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_by_day_user_event" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "event_id" VARCHAR,
  "channel_id" VARCHAR,
  "event_name" VARCHAR,
  "user_identifiers" VARCHAR USING COMPRESSION zstd,
  "expiration_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  "batch" BIGINT,
  "reconcile_run" BIGINT,
  "day" TIMESTAMP,
  "key_hash" BIGINT
);

-- create_memory_user_computed_field
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_computed_field" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "plugin_instance_id" BIGINT,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_memory_user_ml_function
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."memory_user_ml_function" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "ml_function_id" BIGINT,
  "field_type_name" VARCHAR,
  "data" VARCHAR,
  "batch" BIGINT,
  "reconcile_run" BIGINT
);

-- create_versions_user_segment
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."versions_user_segment" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  "batch" BIGINT,
  "reconcile_run" BIGINT,
  "id_hash_1" BIGINT,
  "id_hash_2" BIGINT
);

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'owner' AS "name", '"local"' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'views' AS "name", '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{},"log_read_at":0}' AS "value"
  UNION ALL SELECT 'memory:user_segment' AS "name", '{"counted":0,"added":0,"versions":"all"}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- create_martsync_changes
CREATE TABLE IF NOT EXISTS "main"."martsync_changes" (
  "table_name" VARCHAR,
  "user_point_id" VARCHAR,
  "merged_at" TIMESTAMP
);

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'table:user_point' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_point_parent' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_segment' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_profile' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_account' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_email' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_device_point' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_device_technical_id' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_agent' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_activity' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_event' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_computed_field' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
  UNION ALL SELECT 'table:user_ml_function' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- create_user_point
CREATE TABLE IF NOT EXISTS "main"."user_point" (
  "user_point_id" VARCHAR,
  "ts" TIMESTAMP
);

-- create_user_point_parent
CREATE TABLE IF NOT EXISTS "main"."user_point_parent" (
  "user_point_id" VARCHAR,
  "parent_user_point_id" VARCHAR,
  "ts" TIMESTAMP
);

-- create_user_segment
CREATE TABLE IF NOT EXISTS "main"."user_segment" (
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "ts" TIMESTAMP
);

-- create_user_profile
CREATE TABLE IF NOT EXISTS "main"."user_profile" (
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "data" JSON,
  "ts" TIMESTAMP
);

-- create_user_account
CREATE TABLE IF NOT EXISTS "main"."user_account" (
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "ts" TIMESTAMP
);

-- create_user_email
CREATE TABLE IF NOT EXISTS "main"."user_email" (
  "user_point_id" VARCHAR,
  "email_hash" VARCHAR,
  "email" VARCHAR,
  "ts" TIMESTAMP
);

-- create_user_device_point
CREATE TABLE IF NOT EXISTS "main"."user_device_point" (
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "brand" VARCHAR,
  "model" VARCHAR,
  "agent_type" VARCHAR,
  "browser_family" VARCHAR,
  "form_factor" VARCHAR,
  "os_family" VARCHAR,
  "ts" TIMESTAMP
);

-- create_user_device_technical_id
CREATE TABLE IF NOT EXISTS "main"."user_device_technical_id" (
  "user_point_id" VARCHAR,
  "user_device_technical_id" VARCHAR,
  "registry_type" VARCHAR,
  "registry_id" BIGINT,
  "id" VARCHAR,
  "user_device_point_id" BIGINT,
  "last_seen_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  "ts" TIMESTAMP
);

-- create_user_agent
CREATE TABLE IF NOT EXISTS "main"."user_agent" (
  "user_point_id" VARCHAR,
  "vector_id" VARCHAR,
  "data" JSON,
  "ts" TIMESTAMP
);

-- create_base_user_activity
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."base_user_activity" (
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "channel_id" VARCHAR,
  "user_identifiers" JSON USING COMPRESSION zstd,
  "expiration_ts" TIMESTAMP,
  "data" JSON USING COMPRESSION zstd,
  "ts" TIMESTAMP
);

-- create_overlay_user_activity
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."overlay_user_activity" (
  "user_point_id" VARCHAR,
  "survivor_id" VARCHAR,
  "family_deleted_ts" TIMESTAMP
);

-- define_views
CREATE OR REPLACE VIEW "main"."user_activity" AS
SELECT COALESCE(o."survivor_id", b."user_point_id") AS "user_point_id", b."activity_key", b."channel_id", b."user_identifiers", b."expiration_ts", b."data", b."ts"
FROM (
  SELECT "user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data", "ts" FROM "martsync_internal"."base_user_activity"
) AS b
LEFT JOIN "martsync_internal"."overlay_user_activity" AS o ON o."user_point_id" = b."user_point_id"
WHERE o."family_deleted_ts" IS NULL OR b."ts" > o."family_deleted_ts";
COMMENT ON VIEW "main"."user_activity" IS 'A user point''s visit or other activity, as of the last merge.';
COMMENT ON COLUMN "main"."user_activity"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_activity"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_activity"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_activity"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_activity"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_activity"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_activity"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';

-- create_base_user_event
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."base_user_event" (
  "user_point_id" VARCHAR,
  "event_id" VARCHAR,
  "activity_key" VARCHAR,
  "channel_id" VARCHAR,
  "event_name" VARCHAR,
  "user_identifiers" JSON USING COMPRESSION zstd,
  "expiration_ts" TIMESTAMP,
  "data" JSON USING COMPRESSION zstd,
  "ts" TIMESTAMP
);

-- create_overlay_user_event
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."overlay_user_event" (
  "user_point_id" VARCHAR,
  "survivor_id" VARCHAR,
  "family_deleted_ts" TIMESTAMP
);

-- define_views
CREATE OR REPLACE VIEW "main"."user_event" AS
SELECT COALESCE(o."survivor_id", b."user_point_id") AS "user_point_id", b."event_id", b."activity_key", b."channel_id", b."event_name", b."user_identifiers", b."expiration_ts", b."data", b."ts"
FROM (
  SELECT "user_point_id", "event_id", "activity_key", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data", "ts" FROM "martsync_internal"."base_user_event"
) AS b
LEFT JOIN "martsync_internal"."overlay_user_event" AS o ON o."user_point_id" = b."user_point_id"
WHERE o."family_deleted_ts" IS NULL OR b."ts" > o."family_deleted_ts";
COMMENT ON VIEW "main"."user_event" IS 'An event within an activity, as of the last merge.';
COMMENT ON COLUMN "main"."user_event"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_event"."event_id" IS 'The event, within its activity.';
COMMENT ON COLUMN "main"."user_event"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_event"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_event"."event_name" IS 'The name of the event, such as $page_view.';
COMMENT ON COLUMN "main"."user_event"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_event"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_event"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_event"."ts" IS 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.';

-- create_user_computed_field
CREATE TABLE IF NOT EXISTS "main"."user_computed_field" (
  "user_point_id" VARCHAR,
  "plugin_instance_id" BIGINT,
  "data" JSON,
  "ts" TIMESTAMP
);

-- create_user_ml_function
CREATE TABLE IF NOT EXISTS "main"."user_ml_function" (
  "user_point_id" VARCHAR,
  "ml_function_id" BIGINT,
  "field_type_name" VARCHAR,
  "data" JSON,
  "ts" TIMESTAMP
);

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'format_version' AS "name", '3' AS "value"
  UNION ALL SELECT 'merge' AS "name", '{"batch":0,"prefixes":"[[{\"prefix\":\"ins\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"net\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"dev\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tv\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tech\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"web\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"mum\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mob\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mov\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip4\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip6\",\"sign\":\"none\",\"registry\":false}]]"}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- read_fingerprints
SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
FROM "martsync_internal"."merged_files"
GROUP BY "record_name", "folder";

-- create_user_point_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_point_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_point";

-- create_user_point_parent_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_point_parent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "parent_user_point_id" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_point_parent_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_point_parent";

-- create_user_segment_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_segment" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_segment_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_segment";

-- create_user_profile_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_profile" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_profile_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_profile";

-- create_user_account_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_account" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_account_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_account";

-- create_user_email_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_email" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "email_hash" VARCHAR,
  "email" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_email_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_email";

-- create_user_device_point_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_device_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "creation_ts" TIMESTAMP,
  "form_factor" VARCHAR,
  "os_family" VARCHAR,
  "os_version" VARCHAR,
  "browser_family" VARCHAR,
  "brand" VARCHAR,
  "model" VARCHAR,
  "carrier" VARCHAR,
  "agent_type" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_device_point_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_device_point";

-- create_user_device_technical_id_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_device_technical_id" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "expiration_ts" TIMESTAMP,
  "registry_type" VARCHAR,
  "registry_id" BIGINT,
  "user_device_technical_id_value" VARCHAR,
  "last_seen_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_device_technical_id_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_device_technical_id";

-- create_user_agent_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_agent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "vector_id" VARCHAR,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_agent_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_agent";

-- create_user_activity_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_activity" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "channel_id" VARCHAR,
  "schema_id" VARCHAR,
  "user_identifiers" STRUCT("type" VARCHAR, "registry_type" VARCHAR, "registry_id" VARCHAR, "compartment_id" VARCHAR, "value" VARCHAR)[],
  "expiration_ts" TIMESTAMP,
  "schema_error" BOOLEAN,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_activity_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_activity";

-- create_user_event_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_event" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "event_id" VARCHAR,
  "channel_id" VARCHAR,
  "event_name" VARCHAR,
  "schema_id" VARCHAR,
  "user_identifiers" STRUCT("type" VARCHAR, "registry_type" VARCHAR, "registry_id" VARCHAR, "compartment_id" VARCHAR, "value" VARCHAR)[],
  "expiration_ts" TIMESTAMP,
  "schema_error" BOOLEAN,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_event_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_event";

-- create_user_computed_field_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_computed_field" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "plugin_instance_id" BIGINT,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_computed_field_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_computed_field";

-- create_user_ml_function_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_ml_function" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "ml_function_id" BIGINT,
  "field_type_name" VARCHAR,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_ml_function_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_ml_function";

-- count_link_changes
SELECT COUNT(*) AS "total" FROM (SELECT "user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > -1
UNION ALL SELECT "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > -1
UNION ALL SELECT "user_point_id" FROM "martsync_internal"."memory_user_point" WHERE "batch" > -1 AND "op" = 'DELETE'
UNION ALL SELECT "user_point_id" FROM "martsync_internal"."links") AS changed;

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'table:user_segment_history' AS "name", '{"clock":[null],"retained":[null],"batch":-1}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- create_user_segment_history
CREATE TABLE IF NOT EXISTS "main"."user_segment_history" (
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "valid_from" TIMESTAMP,
  "valid_to" TIMESTAMP,
  "end_reason" VARCHAR
);

-- history_lives_user_segment
CREATE OR REPLACE TEMP TABLE temp."work_run_lives_user_segment" AS
WITH lookups AS (
  SELECT COALESCE(r."ancestor_id", m."user_point_id") AS "user_point_id",
    GREATEST(m."ts", COALESCE(r."since_ts", m."ts")) AS "ts",
    m."user_point_id" AS "own_id", m."ts" AS "own_ts", m."segment_id"
  FROM "martsync_internal"."versions_user_segment" AS m
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = CASE WHEN NOT side."itself" THEN m."user_point_id" END
  WHERE m."op" = 'UPDATE' AND (side."itself" OR r."ancestor_id" IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
  FROM (
    SELECT d."user_point_id", d."ts"
    FROM "martsync_internal"."memory_user_point" AS d
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
    WHERE d."op" = 'DELETE'
      AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
  WHERE side."itself" OR d."ts" >= r."since_ts"
), deletes_user_segment AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
  FROM (
    SELECT "user_point_id", "segment_id", "ts" FROM "martsync_internal"."versions_user_segment" WHERE "op" = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
  WHERE side."itself" OR d."ts" >= r."since_ts"
), deaths AS (
  SELECT "own_id" AS "user_point_id", "segment_id", "own_ts" AS "ts",
    MIN("killed") AS "killed", MIN(CASE WHEN "whole" = 1 THEN "killed" END) AS "user_point_killed"
  FROM (
    SELECT "own_id", "segment_id", "own_ts", "killed", 1 AS "whole"
    FROM (
      SELECT t.*, MIN(CASE WHEN "own_id" IS NULL THEN "ts" END) OVER (
        PARTITION BY "user_point_id" ORDER BY "ts" DESC
      ) AS "killed"
      FROM (
        SELECT l."user_point_id", l."ts", l."own_id", l."own_ts", l."segment_id"
        FROM lookups AS l
        JOIN (
          SELECT "user_point_id", MAX("ts") AS "ts" FROM (
            SELECT * FROM deletes_user_point
          ) AS deletes
          GROUP BY "user_point_id"
        ) AS d ON d."user_point_id" = l."user_point_id"
        WHERE d."ts" >= l."ts"
        UNION ALL
        SELECT "user_point_id", "ts", NULL, NULL, NULL FROM deletes_user_point
      ) AS t
    ) AS in_turn
    WHERE "own_id" IS NOT NULL
    UNION ALL SELECT "own_id", "segment_id", "own_ts", "killed", 0 AS "whole"
    FROM (
      SELECT t.*, MIN(CASE WHEN "own_id" IS NULL THEN "ts" END) OVER (
        PARTITION BY "user_point_id", "segment_id" ORDER BY "ts" DESC
      ) AS "killed"
      FROM (
        SELECT l."user_point_id", l."segment_id", l."ts", l."own_id", l."own_ts"
        FROM lookups AS l
        JOIN (
          SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
            SELECT * FROM deletes_user_segment
          ) AS deletes
          GROUP BY "user_point_id", "segment_id"
        ) AS d ON d."user_point_id" = l."user_point_id" AND d."segment_id" = l."segment_id"
        WHERE d."ts" >= l."ts"
        UNION ALL
        SELECT "user_point_id", "segment_id", "ts", NULL, NULL FROM deletes_user_segment
      ) AS t
    ) AS in_turn
    WHERE "own_id" IS NOT NULL
  ) AS kills
  GROUP BY "own_id", "segment_id", "own_ts"
)
SELECT m."survivor_id", m."segment_id", m."ts", m."killed", m."user_point_killed",
  CASE WHEN m."expiration_ts" <= TIMESTAMP '2026-06-30 12:00:00.000' THEN m."expiration_ts" END AS "expires", ROW_NUMBER() OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "place",
  LAG(m."ts") OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "next_ts", LAG(m."killed") OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "next_killed"
FROM (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.*, d."killed", d."user_point_killed"
  FROM "martsync_internal"."versions_user_segment" AS m
  LEFT JOIN deaths AS d ON d."user_point_id" = m."user_point_id" AND d."segment_id" = m."segment_id" AND d."ts" = m."ts"
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
  WHERE m."op" = 'UPDATE' AND (d."killed" IS NULL OR d."killed" > m."ts")
) AS m;

-- history_merge_user_segment
INSERT INTO "main"."user_segment_history" ("user_point_id", "segment_id", "valid_from", "valid_to", "end_reason")
SELECT s."user_point_id", s."segment_id", s."valid_from", s."valid_to", s."end_reason"
FROM (
  WITH comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r."killed", TIMESTAMP '9999-12-31 23:59:59.999999')) OVER (
        PARTITION BY r."survivor_id", r."segment_id", gap."place" ORDER BY r."place"
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap."killed") AS "since",
      LEAST(COALESCE(r."killed", gap."next_ts"), COALESCE(gap."next_ts", r."killed")) AS "until"
    FROM (SELECT * FROM temp."work_run_lives_user_segment" WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
    JOIN (SELECT * FROM temp."work_run_lives_user_segment" WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
      ON r."survivor_id" = gap."survivor_id" AND r."segment_id" = gap."segment_id"
    WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")
  ), winning AS (
    SELECT l.*, "ts" AS "since", LEAST(COALESCE("killed", "next_ts"), COALESCE("next_ts", "killed")) AS "until" FROM temp."work_run_lives_user_segment" AS l
    UNION ALL
    SELECT * FROM comebacks WHERE "since" < TIMESTAMP '9999-12-31 23:59:59.999999'
  ), shown AS (
    SELECT s.*, '' AS "content" FROM (
      SELECT w."survivor_id" AS "user_point_id",
        w."segment_id" AS "segment_id",
        w."since" AS "valid_from", LEAST(COALESCE(w."until", w."expires"), COALESCE(w."expires", w."until")) AS "valid_to", w."killed", w."user_point_killed"
      FROM winning AS w
    ) AS s
    WHERE "valid_to" IS NULL OR "valid_to" > "valid_from"
  ), adjacent AS (
    SELECT s.*,
      COALESCE(LAG("valid_to") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_from" AND LAG("content") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "content", FALSE) AS "continued",
      COALESCE(LEAD("valid_from") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_to" AND LEAD("content") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "content", FALSE) AS "continues",
      CASE WHEN LEAD("valid_from") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_to" THEN 'updated'
        WHEN "valid_to" = "user_point_killed" THEN 'user_point_deleted'
        WHEN "valid_to" = "killed" THEN 'deleted'
        WHEN "valid_to" IS NOT NULL THEN 'expired' END AS "end_reason"
    FROM shown AS s
  ), wanted AS (
    SELECT "user_point_id", "segment_id", "valid_from", "valid_to", "end_reason" FROM (
      SELECT "user_point_id", "segment_id", "valid_from", "continued",
        CASE WHEN "continues" THEN LEAD("valid_to") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") ELSE "valid_to" END AS "valid_to",
        CASE WHEN "continues" THEN LEAD("end_reason") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") ELSE "end_reason" END AS "end_reason"
      FROM adjacent
      WHERE NOT ("continued" AND "continues")
    ) AS periods
    WHERE NOT "continued" AND TRUE
  )
  SELECT * FROM wanted
) AS s;

-- create_erasure_list
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."erasure_list" (
  "digest" VARCHAR,
  "tag" BIGINT,
  "erased_until" BIGINT
);

-- create_id_names
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."id_names" (
  "kind" VARCHAR,
  "id" VARCHAR,
  "name" VARCHAR
);

-- define_views
COMMENT ON TABLE "main"."user_point" IS 'A person, as the platform knows them, as of the last merge.';
COMMENT ON COLUMN "main"."user_point"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_point"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_point_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_point AS (
  SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
  FROM (SELECT * FROM "martsync_internal"."records_user_point"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), living_user_point AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_point AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_point AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
  ), contested AS (
    SELECT hash(l."survivor_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id" ORDER BY l."ts" DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_point_live" IS 'A person, as the platform knows them, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_point_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_point_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_point_parent" IS 'A user point that was merged into another, as of the last merge.';
COMMENT ON COLUMN "main"."user_point_parent"."user_point_id" IS 'The user point that was merged away.';
COMMENT ON COLUMN "main"."user_point_parent"."parent_user_point_id" IS 'The user point that was kept, at the end of any chain of merges.';
COMMENT ON COLUMN "main"."user_point_parent"."ts" IS 'When it was merged away, in UTC.';
CREATE OR REPLACE VIEW "main"."user_point_parent_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), winners AS (
  SELECT s."user_point_id" AS "survivor_id", s."survivor_id" AS "parent_user_point_id", s."link_ts" AS "ts"
  FROM live_standings AS s
  WHERE s."link_ts" IS NOT NULL AND (s."deleted_ts" IS NULL OR s."link_ts" > s."deleted_ts")
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."parent_user_point_id" AS "parent_user_point_id",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "parent_user_point_id", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000)
  AND sha256(COALESCE('user_point:' || LOWER("parent_user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_point_parent_live" IS 'A user point that was merged into another, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_point_parent_live"."user_point_id" IS 'The user point that was merged away.';
COMMENT ON COLUMN "main"."user_point_parent_live"."parent_user_point_id" IS 'The user point that was kept, at the end of any chain of merges.';
COMMENT ON COLUMN "main"."user_point_parent_live"."ts" IS 'When it was merged away, in UTC.';
COMMENT ON TABLE "main"."user_segment" IS 'A user point''s membership of a segment, as of the last merge.';
COMMENT ON COLUMN "main"."user_segment"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_segment"."segment_id" IS 'The audience segment.';
COMMENT ON COLUMN "main"."user_segment"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_segment_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_segment AS (
  SELECT "ts", "op", "user_point_id", "segment_id", "expiration_ts", "last_modified_ts" FROM "martsync_internal"."memory_user_segment"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."segment_id" AS "segment_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts"
  FROM (SELECT * FROM "martsync_internal"."records_user_segment"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserSegmentOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserSegmentOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserSegmentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_segment AS (
  SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "segment_id", "ts" FROM all_user_segment WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."segment_id", d."ts"
    FROM all_user_segment AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
        FROM (
          SELECT "user_point_id", "segment_id", "ts" FROM all_user_segment WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "segment_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."segment_id" = m."segment_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "segment_id"
), living_user_segment AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_segment AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_segment AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."segment_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."segment_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."segment_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."segment_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_segment'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."segment_id" AS "segment_id",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "segment_id", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_segment_live" IS 'A user point''s membership of a segment, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_segment_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_segment_live"."segment_id" IS 'The audience segment.';
COMMENT ON COLUMN "main"."user_segment_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_profile" IS 'A user point''s profile in a compartment, as of the last merge.';
COMMENT ON COLUMN "main"."user_profile"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_profile"."compartment_id" IS 'The compartment, within which account ids are unique.';
COMMENT ON COLUMN "main"."user_profile"."user_account_id" IS 'The account that the profile belongs to, or NULL if it has none.';
COMMENT ON COLUMN "main"."user_profile"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_profile"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_profile_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_profile AS (
  SELECT "ts", "op", "user_point_id", "compartment_id", "user_account_id", "expiration_ts", "last_modified_ts", "data" FROM "martsync_internal"."memory_user_profile"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_profile"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserProfileOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserProfileOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserProfileOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_profile AS (
  SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM all_user_profile WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."compartment_id", m."user_account_id", d."ts"
    FROM all_user_profile AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."compartment_id", d."user_account_id", d."ts"
        FROM (
          SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM all_user_profile WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "compartment_id", "user_account_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."compartment_id" = m."compartment_id" AND COALESCE(d."user_account_id", '') = COALESCE(m."user_account_id", '') AND (d."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "compartment_id", "user_account_id"
), living_user_profile AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_profile AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_profile ON deleted_user_profile."user_point_id" = m."user_point_id" AND deleted_user_profile."compartment_id" = m."compartment_id" AND COALESCE(deleted_user_profile."user_account_id", '') = COALESCE(m."user_account_id", '') AND (deleted_user_profile."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_profile."ts" IS NULL OR m."ts" > deleted_user_profile."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_profile AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_profile ON deleted_user_profile."user_point_id" = m."user_point_id" AND deleted_user_profile."compartment_id" = m."compartment_id" AND COALESCE(deleted_user_profile."user_account_id", '') = COALESCE(m."user_account_id", '') AND (deleted_user_profile."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_profile."ts" IS NULL OR m."ts" > deleted_user_profile."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."compartment_id", l."user_account_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."compartment_id", l."user_account_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_profile'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."compartment_id" AS "compartment_id",
    w."user_account_id" AS "user_account_id",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "compartment_id", "user_account_id", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_profile_live" IS 'A user point''s profile in a compartment, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_profile_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_profile_live"."compartment_id" IS 'The compartment, within which account ids are unique.';
COMMENT ON COLUMN "main"."user_profile_live"."user_account_id" IS 'The account that the profile belongs to, or NULL if it has none.';
COMMENT ON COLUMN "main"."user_profile_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_profile_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_account" IS 'A user point''s account in a compartment, as of the last merge.';
COMMENT ON COLUMN "main"."user_account"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_account"."compartment_id" IS 'The compartment, within which account ids are unique.';
COMMENT ON COLUMN "main"."user_account"."user_account_id" IS 'The account id within the compartment.';
COMMENT ON COLUMN "main"."user_account"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_account_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_account AS (
  SELECT "ts", "op", "user_point_id", "compartment_id", "user_account_id", "expiration_ts" FROM "martsync_internal"."memory_user_account"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts"
  FROM (SELECT * FROM "martsync_internal"."records_user_account"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserAccountOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserAccountOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserAccountOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_account AS (
  SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM all_user_account WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."compartment_id", m."user_account_id", d."ts"
    FROM all_user_account AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."compartment_id", d."user_account_id", d."ts"
        FROM (
          SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM all_user_account WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "compartment_id", "user_account_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."compartment_id" = m."compartment_id" AND d."user_account_id" = m."user_account_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "compartment_id", "user_account_id"
), living_user_account AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_account AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_account ON deleted_user_account."user_point_id" = m."user_point_id" AND deleted_user_account."compartment_id" = m."compartment_id" AND deleted_user_account."user_account_id" = m."user_account_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_account."ts" IS NULL OR m."ts" > deleted_user_account."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_account AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_account ON deleted_user_account."user_point_id" = m."user_point_id" AND deleted_user_account."compartment_id" = m."compartment_id" AND deleted_user_account."user_account_id" = m."user_account_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_account."ts" IS NULL OR m."ts" > deleted_user_account."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."compartment_id", l."user_account_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."compartment_id", l."user_account_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_account'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."compartment_id" AS "compartment_id",
    w."user_account_id" AS "user_account_id",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_account_live" IS 'A user point''s account in a compartment, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_account_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_account_live"."compartment_id" IS 'The compartment, within which account ids are unique.';
COMMENT ON COLUMN "main"."user_account_live"."user_account_id" IS 'The account id within the compartment.';
COMMENT ON COLUMN "main"."user_account_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_email" IS 'A user point''s email address, as of the last merge.';
COMMENT ON COLUMN "main"."user_email"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_email"."email_hash" IS 'The hash by which the platform knows the address.';
COMMENT ON COLUMN "main"."user_email"."email" IS 'The address, if the platform sent it.';
COMMENT ON COLUMN "main"."user_email"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_email_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_email AS (
  SELECT "ts", "op", "user_point_id", "email_hash", "email", "expiration_ts" FROM "martsync_internal"."memory_user_email"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."email_hash" AS "email_hash", l."email" AS "email", l."expiration_ts" AS "expiration_ts"
  FROM (SELECT * FROM "martsync_internal"."records_user_email"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserEmailOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserEmailOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserEmailOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_email AS (
  SELECT "user_point_id", "email_hash", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "email_hash", "ts" FROM all_user_email WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."email_hash", d."ts"
    FROM all_user_email AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "email_hash", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."email_hash", d."ts"
        FROM (
          SELECT "user_point_id", "email_hash", "ts" FROM all_user_email WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "email_hash"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."email_hash" = m."email_hash"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "email_hash"
), living_user_email AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_email AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_email ON deleted_user_email."user_point_id" = m."user_point_id" AND deleted_user_email."email_hash" = m."email_hash"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_email."ts" IS NULL OR m."ts" > deleted_user_email."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_email AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_email ON deleted_user_email."user_point_id" = m."user_point_id" AND deleted_user_email."email_hash" = m."email_hash"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_email."ts" IS NULL OR m."ts" > deleted_user_email."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."email_hash") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."email_hash")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."email_hash")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."email_hash" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."email", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_email'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."email_hash" AS "email_hash",
    w."email" AS "email",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "email_hash", "email", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_email_live" IS 'A user point''s email address, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_email_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_email_live"."email_hash" IS 'The hash by which the platform knows the address.';
COMMENT ON COLUMN "main"."user_email_live"."email" IS 'The address, if the platform sent it.';
COMMENT ON COLUMN "main"."user_email_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_device_point" IS 'A user point''s device, as of the last merge.';
COMMENT ON COLUMN "main"."user_device_point"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_device_point"."user_device_point_id" IS 'The device.';
COMMENT ON COLUMN "main"."user_device_point"."brand" IS 'The maker of the device.';
COMMENT ON COLUMN "main"."user_device_point"."model" IS 'The model of the device.';
COMMENT ON COLUMN "main"."user_device_point"."agent_type" IS 'The kind of client, such as a browser or a mobile app.';
COMMENT ON COLUMN "main"."user_device_point"."browser_family" IS 'The browser, without its version.';
COMMENT ON COLUMN "main"."user_device_point"."form_factor" IS 'The kind of device, such as SMARTPHONE.';
COMMENT ON COLUMN "main"."user_device_point"."os_family" IS 'The operating system, without its version.';
COMMENT ON COLUMN "main"."user_device_point"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_device_point_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_device_point AS (
  SELECT "ts", "op", "user_point_id", "user_device_point_id", "form_factor", "os_family", "browser_family", "brand", "model", "agent_type" FROM "martsync_internal"."memory_user_device_point"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."form_factor" AS "form_factor", l."os_family" AS "os_family", l."browser_family" AS "browser_family", l."brand" AS "brand", l."model" AS "model", l."agent_type" AS "agent_type"
  FROM (SELECT * FROM "martsync_internal"."records_user_device_point"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDevicePointOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDevicePointOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserDevicePointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_device_point AS (
  SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "user_device_point_id", "ts" FROM all_user_device_point WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."user_device_point_id", d."ts"
    FROM all_user_device_point AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."ts"
        FROM (
          SELECT "user_point_id", "user_device_point_id", "ts" FROM all_user_device_point WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "user_device_point_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "user_device_point_id"
), living_user_device_point AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_device_point AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_device_point ON deleted_user_device_point."user_point_id" = m."user_point_id" AND deleted_user_device_point."user_device_point_id" = m."user_device_point_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_device_point."ts" IS NULL OR m."ts" > deleted_user_device_point."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_device_point AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_device_point ON deleted_user_device_point."user_point_id" = m."user_point_id" AND deleted_user_device_point."user_device_point_id" = m."user_device_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_device_point."ts" IS NULL OR m."ts" > deleted_user_device_point."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."user_device_point_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."user_device_point_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."form_factor", '-') || '|' || COALESCE('=' || l."os_family", '-') || '|' || COALESCE('=' || l."browser_family", '-') || '|' || COALESCE('=' || l."brand", '-') || '|' || COALESCE('=' || l."model", '-') || '|' || COALESCE('=' || l."agent_type", '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."user_device_point_id" AS "user_device_point_id",
    w."brand" AS "brand",
    w."model" AS "model",
    w."agent_type" AS "agent_type",
    w."browser_family" AS "browser_family",
    w."form_factor" AS "form_factor",
    w."os_family" AS "os_family",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "user_device_point_id", "brand", "model", "agent_type", "browser_family", "form_factor", "os_family", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_device_point_live" IS 'A user point''s device, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_device_point_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_device_point_live"."user_device_point_id" IS 'The device.';
COMMENT ON COLUMN "main"."user_device_point_live"."brand" IS 'The maker of the device.';
COMMENT ON COLUMN "main"."user_device_point_live"."model" IS 'The model of the device.';
COMMENT ON COLUMN "main"."user_device_point_live"."agent_type" IS 'The kind of client, such as a browser or a mobile app.';
COMMENT ON COLUMN "main"."user_device_point_live"."browser_family" IS 'The browser, without its version.';
COMMENT ON COLUMN "main"."user_device_point_live"."form_factor" IS 'The kind of device, such as SMARTPHONE.';
COMMENT ON COLUMN "main"."user_device_point_live"."os_family" IS 'The operating system, without its version.';
COMMENT ON COLUMN "main"."user_device_point_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_device_technical_id" IS 'An identifier of a user point''s device, as of the last merge.';
COMMENT ON COLUMN "main"."user_device_technical_id"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_device_technical_id"."user_device_technical_id" IS 'The identifier with its prefix, as the platform writes it.';
COMMENT ON COLUMN "main"."user_device_technical_id"."registry_type" IS 'The kind of identifier, such as MUM_ID.';
COMMENT ON COLUMN "main"."user_device_technical_id"."registry_id" IS 'The registry that issued the identifier.';
COMMENT ON COLUMN "main"."user_device_technical_id"."id" IS 'The identifier without its prefix.';
COMMENT ON COLUMN "main"."user_device_technical_id"."user_device_point_id" IS 'The device.';
COMMENT ON COLUMN "main"."user_device_technical_id"."last_seen_ts" IS 'When the identifier was last seen, in UTC.';
COMMENT ON COLUMN "main"."user_device_technical_id"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_device_technical_id"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_device_technical_id_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_device_technical_id AS (
  SELECT "ts", "op", "user_point_id", "user_device_point_id", "expiration_ts", "registry_type", "registry_id", "user_device_technical_id_value", "last_seen_ts" FROM "martsync_internal"."memory_user_device_technical_id"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."expiration_ts" AS "expiration_ts", l."registry_type" AS "registry_type", l."registry_id" AS "registry_id", l."user_device_technical_id_value" AS "user_device_technical_id_value", l."last_seen_ts" AS "last_seen_ts"
  FROM (SELECT * FROM "martsync_internal"."records_user_device_technical_id"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDeviceTechnicalIdOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDeviceTechnicalIdOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserDeviceTechnicalIdOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), all_user_device_point AS (
  SELECT "ts", "op", "user_point_id", "user_device_point_id", "form_factor", "os_family", "browser_family", "brand", "model", "agent_type" FROM "martsync_internal"."memory_user_device_point"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."form_factor" AS "form_factor", l."os_family" AS "os_family", l."browser_family" AS "browser_family", l."brand" AS "brand", l."model" AS "model", l."agent_type" AS "agent_type"
  FROM (SELECT * FROM "martsync_internal"."records_user_device_point"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDevicePointOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserDevicePointOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserDevicePointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_device_technical_id AS (
  SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "ts" FROM all_user_device_technical_id WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."user_device_point_id", m."registry_type", m."registry_id", m."user_device_technical_id_value", d."ts"
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."registry_type", d."registry_id", d."user_device_technical_id_value", d."ts"
        FROM (
          SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "ts" FROM all_user_device_technical_id WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id" AND d."registry_type" = m."registry_type" AND d."registry_id" = m."registry_id" AND d."user_device_technical_id_value" = m."user_device_technical_id_value"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"
), deleted_owner AS (
  SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "user_device_point_id", "ts" FROM all_user_device_point WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."user_device_point_id", d."ts"
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."ts"
        FROM (
          SELECT "user_point_id", "user_device_point_id", "ts" FROM all_user_device_point WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "user_device_point_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "user_device_point_id"
), living_user_device_technical_id AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_device_technical_id AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id."user_point_id" = m."user_point_id" AND deleted_user_device_technical_id."user_device_point_id" = m."user_device_point_id" AND deleted_user_device_technical_id."registry_type" = m."registry_type" AND deleted_user_device_technical_id."registry_id" = m."registry_id" AND deleted_user_device_technical_id."user_device_technical_id_value" = m."user_device_technical_id_value"
  LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."user_device_point_id" = m."user_device_point_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_device_technical_id."ts" IS NULL OR m."ts" > deleted_user_device_technical_id."ts")
    AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_device_technical_id AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id."user_point_id" = m."user_point_id" AND deleted_user_device_technical_id."user_device_point_id" = m."user_device_point_id" AND deleted_user_device_technical_id."registry_type" = m."registry_type" AND deleted_user_device_technical_id."registry_id" = m."registry_id" AND deleted_user_device_technical_id."user_device_technical_id_value" = m."user_device_technical_id_value"
    LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."user_device_point_id" = m."user_device_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_device_technical_id."ts" IS NULL OR m."ts" > deleted_user_device_technical_id."ts")
      AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value" ORDER BY l."ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_seen_ts") AS VARCHAR), '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_device_technical_id'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    (CASE WHEN w."registry_type" = 'INSTALLATION_ID' THEN 'ins:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'NETWORK_DEVICE_ID' THEN 'net:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'CUSTOM_DEVICE_ID' THEN 'dev:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'TV_ADVERTISING_ID' THEN 'tv:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'MUM_ID' AND SUBSTR(w."user_device_technical_id_value", 1, 5) = 'tech:' THEN '' WHEN w."registry_type" = 'MUM_ID' AND SUBSTR(w."user_device_technical_id_value", 1, 4) = 'web:' THEN '' WHEN w."registry_type" = 'MUM_ID' THEN 'mum:' WHEN w."registry_type" = 'MOBILE_ADVERTISING_ID' THEN 'mob:' WHEN w."registry_type" = 'MOBILE_VENDOR_ID' THEN 'mov:' WHEN w."registry_type" = 'IP_V4_ADDRESS_ID' THEN 'ip4:' WHEN w."registry_type" = 'IP_V6_ADDRESS_ID' THEN 'ip6:' END) || w."user_device_technical_id_value" AS "user_device_technical_id",
    w."registry_type" AS "registry_type",
    w."registry_id" AS "registry_id",
    w."user_device_technical_id_value" AS "id",
    w."user_device_point_id" AS "user_device_point_id",
    w."last_seen_ts" AS "last_seen_ts",
    w."expiration_ts" AS "expiration_ts",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "user_device_technical_id", "registry_type", "registry_id", "id", "user_device_point_id", "last_seen_ts", "expiration_ts", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_device_technical_id_live" IS 'An identifier of a user point''s device, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."user_device_technical_id" IS 'The identifier with its prefix, as the platform writes it.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."registry_type" IS 'The kind of identifier, such as MUM_ID.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."registry_id" IS 'The registry that issued the identifier.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."id" IS 'The identifier without its prefix.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."user_device_point_id" IS 'The device.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."last_seen_ts" IS 'When the identifier was last seen, in UTC.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_device_technical_id_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_agent" IS 'A user point''s browser or app, by its vector id, as of the last merge.';
COMMENT ON COLUMN "main"."user_agent"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_agent"."vector_id" IS 'The identifier of the browser or app.';
COMMENT ON COLUMN "main"."user_agent"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_agent"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_agent_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_agent AS (
  SELECT "ts", "op", "user_point_id", "vector_id", "data" FROM "martsync_internal"."memory_user_agent"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."vector_id" AS "vector_id", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_agent"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserAgentOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserAgentOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserAgentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_agent AS (
  SELECT "user_point_id", "vector_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "vector_id", "ts" FROM all_user_agent WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."vector_id", d."ts"
    FROM all_user_agent AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "vector_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."vector_id", d."ts"
        FROM (
          SELECT "user_point_id", "vector_id", "ts" FROM all_user_agent WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "vector_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."vector_id" = m."vector_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "vector_id"
), living_user_agent AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_agent AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_agent ON deleted_user_agent."user_point_id" = m."user_point_id" AND deleted_user_agent."vector_id" = m."vector_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_agent."ts" IS NULL OR m."ts" > deleted_user_agent."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_agent AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_agent ON deleted_user_agent."user_point_id" = m."user_point_id" AND deleted_user_agent."vector_id" = m."vector_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_agent."ts" IS NULL OR m."ts" > deleted_user_agent."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."vector_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."vector_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."vector_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."vector_id" ORDER BY l."ts" DESC, md5(CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."vector_id" AS "vector_id",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "vector_id", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_agent_live" IS 'A user point''s browser or app, by its vector id, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_agent_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_agent_live"."vector_id" IS 'The identifier of the browser or app.';
COMMENT ON COLUMN "main"."user_agent_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_agent_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_activity_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_activity AS (
  SELECT "ts", "op", "user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data" FROM "martsync_internal"."memory_by_day_user_activity"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", l."channel_id" AS "channel_id", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_activity"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserActivityOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserActivityOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserActivityOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_activity AS (
  SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
    FROM all_user_activity AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
        FROM (
          SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "activity_key"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "activity_key"
), living_user_activity AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_activity AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_activity AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."activity_key") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."activity_key" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."channel_id", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) || md5(COALESCE('=' || l."user_identifiers", '-')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_activity'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."activity_key" AS "activity_key",
    w."channel_id" AS "channel_id",
    TRY_CAST(w."user_identifiers" AS JSON) AS "user_identifiers",
    w."expiration_ts" AS "expiration_ts",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_activity_live" IS 'A user point''s visit or other activity, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_activity_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_activity_live"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_activity_live"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_activity_live"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_activity_live"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_activity_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_activity_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_event_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_event AS (
  SELECT "ts", "op", "user_point_id", "activity_key", "event_id", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data" FROM "martsync_internal"."memory_by_day_user_event"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", LOWER(l."event_id") AS "event_id", l."channel_id" AS "channel_id", l."event_name" AS "event_name", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_event"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserEventOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserEventOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserEventOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), all_user_activity AS (
  SELECT "ts", "op", "user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data" FROM "martsync_internal"."memory_by_day_user_activity"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", l."channel_id" AS "channel_id", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_activity"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserActivityOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserActivityOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserActivityOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_event AS (
  SELECT "user_point_id", "activity_key", "event_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "activity_key", "event_id", "ts" FROM all_user_event WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."activity_key", m."event_id", d."ts"
    FROM all_user_event AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "activity_key", "event_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."event_id", d."ts"
        FROM (
          SELECT "user_point_id", "activity_key", "event_id", "ts" FROM all_user_event WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "activity_key", "event_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key" AND d."event_id" = m."event_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "activity_key", "event_id"
), deleted_owner AS (
  SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
    FROM all_user_event AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
        FROM (
          SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "activity_key"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "activity_key"
), living_user_event AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_event AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_event ON deleted_user_event."user_point_id" = m."user_point_id" AND deleted_user_event."activity_key" = m."activity_key" AND deleted_user_event."event_id" = m."event_id"
  LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."activity_key" = m."activity_key"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_event."ts" IS NULL OR m."ts" > deleted_user_event."ts")
    AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_event AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_event ON deleted_user_event."user_point_id" = m."user_point_id" AND deleted_user_event."activity_key" = m."activity_key" AND deleted_user_event."event_id" = m."event_id"
    LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."activity_key" = m."activity_key"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_event."ts" IS NULL OR m."ts" > deleted_user_event."ts")
      AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."activity_key", l."event_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key", l."event_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key", l."event_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."activity_key", l."event_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."channel_id", '-') || '|' || COALESCE('=' || l."event_name", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) || md5(COALESCE('=' || l."user_identifiers", '-')) DESC) = 1
), not_superseded AS (
  SELECT e.* FROM newest AS e
  LEFT JOIN (
    WITH deleted_user_activity AS (
      SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
        SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
        UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
        FROM all_user_activity AS m
        JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
        JOIN (
          SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
            SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
            FROM (
              SELECT "user_point_id", "activity_key", "ts" FROM all_user_activity WHERE "op" = 'DELETE'
            ) AS d
            CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
            LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
            WHERE side."itself" OR d."ts" >= r."since_ts"
          ) AS deletes
          GROUP BY "user_point_id", "activity_key"
        ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
        WHERE d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "activity_key"
    ), living_user_activity AS (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_activity AS m
      LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
    )
    SELECT "survivor_id", "activity_key", MAX("ts") AS "ts" FROM living_user_activity
    GROUP BY "survivor_id", "activity_key"
  ) AS a ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
  WHERE a."ts" IS NULL OR a."ts" <= e."ts" OR SUBSTR(e."event_id", 15, 1) <> '5'
), winners AS (
  SELECT * FROM not_superseded WHERE ("expiration_ts" IS NULL OR "expiration_ts" > make_timestamp(COALESCE((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_event'), 0) - 0))
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."event_id" AS "event_id",
    w."activity_key" AS "activity_key",
    w."channel_id" AS "channel_id",
    w."event_name" AS "event_name",
    TRY_CAST(w."user_identifiers" AS JSON) AS "user_identifiers",
    w."expiration_ts" AS "expiration_ts",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "event_id", "activity_key", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_event_live" IS 'An event within an activity, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_event_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_event_live"."event_id" IS 'The event, within its activity.';
COMMENT ON COLUMN "main"."user_event_live"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_event_live"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_event_live"."event_name" IS 'The name of the event, such as $page_view.';
COMMENT ON COLUMN "main"."user_event_live"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_event_live"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_event_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_event_live"."ts" IS 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.';
COMMENT ON TABLE "main"."user_computed_field" IS 'The result of a computed field for a user point, as of the last merge.';
COMMENT ON COLUMN "main"."user_computed_field"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_computed_field"."plugin_instance_id" IS 'The computed field.';
COMMENT ON COLUMN "main"."user_computed_field"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_computed_field"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_computed_field_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_computed_field AS (
  SELECT "ts", "op", "user_point_id", "plugin_instance_id", "last_modified_ts", "data" FROM "martsync_internal"."memory_user_computed_field"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."plugin_instance_id" AS "plugin_instance_id", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_computed_field"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserComputedFieldOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserComputedFieldOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserComputedFieldOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_computed_field AS (
  SELECT "user_point_id", "plugin_instance_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "plugin_instance_id", "ts" FROM all_user_computed_field WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."plugin_instance_id", d."ts"
    FROM all_user_computed_field AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "plugin_instance_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."plugin_instance_id", d."ts"
        FROM (
          SELECT "user_point_id", "plugin_instance_id", "ts" FROM all_user_computed_field WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "plugin_instance_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."plugin_instance_id" = m."plugin_instance_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "plugin_instance_id"
), living_user_computed_field AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_computed_field AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field."user_point_id" = m."user_point_id" AND deleted_user_computed_field."plugin_instance_id" = m."plugin_instance_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_computed_field."ts" IS NULL OR m."ts" > deleted_user_computed_field."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_computed_field AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field."user_point_id" = m."user_point_id" AND deleted_user_computed_field."plugin_instance_id" = m."plugin_instance_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_computed_field."ts" IS NULL OR m."ts" > deleted_user_computed_field."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."plugin_instance_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."plugin_instance_id")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."plugin_instance_id")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."plugin_instance_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."plugin_instance_id" AS "plugin_instance_id",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "plugin_instance_id", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_computed_field_live" IS 'The result of a computed field for a user point, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_computed_field_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_computed_field_live"."plugin_instance_id" IS 'The computed field.';
COMMENT ON COLUMN "main"."user_computed_field_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_computed_field_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_ml_function" IS 'The result of an ML function for a user point, as of the last merge.';
COMMENT ON COLUMN "main"."user_ml_function"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_ml_function"."ml_function_id" IS 'The ML function.';
COMMENT ON COLUMN "main"."user_ml_function"."field_type_name" IS 'The type of the result in the schema.';
COMMENT ON COLUMN "main"."user_ml_function"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_ml_function"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
CREATE OR REPLACE VIEW "main"."user_ml_function_live" AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT "ts", "op", "user_point_id" FROM "martsync_internal"."memory_user_point"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), all_user_point_parent AS (
    SELECT "ts", "op", "user_point_id", "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent"
    UNION ALL
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) WHERE folder IN (
    SELECT l."folder"
    FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserPointParentOperationRecord/')) AS f GROUP BY "folder") AS l
    LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
    WHERE "record_name" = 'UserPointParentOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
    WHERE l."files" <> COALESCE(m."files", 0)
    ))) AS l
  ), own_links AS (
    SELECT o."user_point_id", o."user_point_id" AS "ancestor_id", o."user_point_id" AS "survivor_id", o."ts" AS "link_ts"
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY "user_point_id" ORDER BY "ts", "parent_user_point_id") AS "place"
      FROM all_user_point_parent AS p
      WHERE "op" = 'UPDATE' AND "parent_user_point_id" <> "user_point_id"
    ) AS o
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = o."parent_user_point_id"
    WHERE o."place" = 1 AND s."survivor_id" IS DISTINCT FROM o."user_point_id"
  ), deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  )
  SELECT COALESCE(s."user_point_id", x."user_point_id") AS "user_point_id",
    COALESCE(s."survivor_id", x."user_point_id") AS "survivor_id", s."link_ts", x."ts" AS "deleted_ts"
  FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
  FULL JOIN deleted_user_point AS x ON x."user_point_id" = s."user_point_id"
), all_user_ml_function AS (
  SELECT "ts", "op", "user_point_id", "ml_function_id", "field_type_name", "data" FROM "martsync_internal"."memory_user_ml_function"
  UNION ALL
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."ml_function_id" AS "ml_function_id", l."field_type_name" AS "field_type_name", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_ml_function"
  WHERE file_id IN (SELECT id FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserMlFunctionOperationRecord/')) WHERE folder IN (
  SELECT l."folder"
  FROM (SELECT "folder", COUNT(DISTINCT "identity") AS "files" FROM (SELECT id, identity, array_to_string(string_split(identity, '/')[2:5], '/') AS folder FROM "martsync_internal"."log_files" WHERE starts_with(identity, 'UserMlFunctionOperationRecord/')) AS f GROUP BY "folder") AS l
  LEFT JOIN (SELECT "folder", SUM("file_count") AS "files" FROM "martsync_internal"."merged_files"
  WHERE "record_name" = 'UserMlFunctionOperationRecord' GROUP BY "folder") AS m ON m."folder" = l."folder"
  WHERE l."files" <> COALESCE(m."files", 0)
  ))) AS l
), deleted_user_ml_function AS (
  SELECT "user_point_id", "ml_function_id", "field_type_name", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "ml_function_id", "field_type_name", "ts" FROM all_user_ml_function WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."ml_function_id", m."field_type_name", d."ts"
    FROM all_user_ml_function AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "ml_function_id", "field_type_name", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ml_function_id", d."field_type_name", d."ts"
        FROM (
          SELECT "user_point_id", "ml_function_id", "field_type_name", "ts" FROM all_user_ml_function WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "ml_function_id", "field_type_name"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."ml_function_id" = m."ml_function_id" AND d."field_type_name" = m."field_type_name"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "ml_function_id", "field_type_name"
), living_user_ml_function AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_ml_function AS m
  LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function."user_point_id" = m."user_point_id" AND deleted_user_ml_function."ml_function_id" = m."ml_function_id" AND deleted_user_ml_function."field_type_name" = m."field_type_name"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_ml_function."ts" IS NULL OR m."ts" > deleted_user_ml_function."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_ml_function AS m
    LEFT JOIN live_standings AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function."user_point_id" = m."user_point_id" AND deleted_user_ml_function."ml_function_id" = m."ml_function_id" AND deleted_user_ml_function."field_type_name" = m."field_type_name"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_ml_function."ts" IS NULL OR m."ts" > deleted_user_ml_function."ts")
  ), contested AS (
    SELECT hash(l."survivor_id", l."ml_function_id", l."field_type_name") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
  )
  SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."ml_function_id", l."field_type_name")
  UNION ALL
  SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."ml_function_id", l."field_type_name")
  QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."ml_function_id", l."field_type_name" ORDER BY l."ts" DESC, md5(CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w."survivor_id" AS "user_point_id",
    w."ml_function_id" AS "ml_function_id",
    w."field_type_name" AS "field_type_name",
    TRY_CAST(w."data" AS JSON) AS "data",
    w."ts" AS "ts"
  FROM winners AS w
)
SELECT "user_point_id", "ml_function_id", "field_type_name", "data", "ts" FROM wanted
WHERE sha256(COALESCE('user_point:' || LOWER("user_point_id"), '')) NOT IN (SELECT "digest" FROM "martsync_internal"."erasure_list" WHERE "erased_until" = 1000000000000000000);
COMMENT ON VIEW "main"."user_ml_function_live" IS 'The result of an ML function for a user point, with what has arrived since the last merge. Each read works it out anew.';
COMMENT ON COLUMN "main"."user_ml_function_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_ml_function_live"."ml_function_id" IS 'The ML function.';
COMMENT ON COLUMN "main"."user_ml_function_live"."field_type_name" IS 'The type of the result in the schema.';
COMMENT ON COLUMN "main"."user_ml_function_live"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_ml_function_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON TABLE "main"."user_segment_history" IS 'A user point''s membership of a segment, for each period in which it stayed the same.';
COMMENT ON COLUMN "main"."user_segment_history"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_segment_history"."segment_id" IS 'The audience segment.';
COMMENT ON COLUMN "main"."user_segment_history"."valid_from" IS 'The first moment of the period, in UTC.';
COMMENT ON COLUMN "main"."user_segment_history"."valid_to" IS 'The first moment after the period, in UTC, or NULL while the row is in state.';
COMMENT ON COLUMN "main"."user_segment_history"."end_reason" IS 'Why the period ended: updated, deleted, expired or user_point_deleted.';
CREATE OR REPLACE VIEW "main"."user_segment_daily" AS
WITH moves AS (
  SELECT "segment_id", "n", SUM("entered") AS "entered", SUM("exited") AS "exited" FROM (
    SELECT "segment_id", CAST((epoch_us("valid_from") - MOD(MOD(epoch_us("valid_from"), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS "n", 1 AS "entered", 0 AS "exited" FROM "main"."user_segment_history"
    UNION ALL
    SELECT "segment_id", CAST((epoch_us("valid_to") - MOD(MOD(epoch_us("valid_to"), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT), 0, 1 FROM "main"."user_segment_history" WHERE "valid_to" IS NOT NULL
  ) AS ends
  GROUP BY "segment_id", "n"
), today AS (
  SELECT CAST(("micros" - MOD(MOD("micros", 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS "n" FROM (SELECT (SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_segment') AS "micros") AS c
), digits AS (
  SELECT 0 AS "n"
  UNION ALL SELECT 1 AS "n"
  UNION ALL SELECT 2 AS "n"
  UNION ALL SELECT 3 AS "n"
  UNION ALL SELECT 4 AS "n"
  UNION ALL SELECT 5 AS "n"
  UNION ALL SELECT 6 AS "n"
  UNION ALL SELECT 7 AS "n"
  UNION ALL SELECT 8 AS "n"
  UNION ALL SELECT 9 AS "n"
), calendar AS (
  SELECT "n" FROM (
    SELECT t."n" - (a."n" + 10 * b."n" + 100 * c."n" + 1000 * d."n" + 10000 * e."n") AS "n"
    FROM today AS t
    CROSS JOIN digits AS a CROSS JOIN digits AS b CROSS JOIN digits AS c CROSS JOIN digits AS d CROSS JOIN digits AS e
  ) AS every_day
  WHERE "n" >= (SELECT MIN("n") FROM moves)
), counted AS (
  SELECT "segment_id", "n", SUM("entered") AS "entered", SUM("exited") AS "exited" FROM (
    SELECT "segment_id", "n", "entered", "exited" FROM moves WHERE "n" <= (SELECT "n" FROM today)
    UNION ALL
    SELECT s."segment_id", c."n", 0, 0
    FROM (SELECT "segment_id", MIN("n") AS "n" FROM moves GROUP BY "segment_id") AS s
    CROSS JOIN calendar AS c
    WHERE c."n" >= s."n"
  ) AS filled
  GROUP BY "segment_id", "n"
)
SELECT (DATE '1970-01-01' + CAST("n" AS INTEGER)) AS "day", "segment_id",
  CAST(SUM("entered" - "exited") OVER (PARTITION BY "segment_id" ORDER BY "n") AS BIGINT) AS "members",
  CAST("entered" AS BIGINT) AS "entered", CAST("exited" AS BIGINT) AS "exited"
FROM counted;
COMMENT ON VIEW "main"."user_segment_daily" IS 'The size of a segment on a day, from its first member to the last merge.';
COMMENT ON COLUMN "main"."user_segment_daily"."day" IS 'The day, in UTC.';
COMMENT ON COLUMN "main"."user_segment_daily"."segment_id" IS 'The audience segment.';
COMMENT ON COLUMN "main"."user_segment_daily"."members" IS 'Its members at the end of the day.';
COMMENT ON COLUMN "main"."user_segment_daily"."entered" IS 'The memberships that began that day.';
COMMENT ON COLUMN "main"."user_segment_daily"."exited" IS 'The memberships that ended that day.';
CREATE OR REPLACE VIEW "main"."user_identity" AS
SELECT DISTINCT * FROM (
  SELECT "user_point_id" AS "user_point_id", 'account' AS "kind", CAST("compartment_id" AS VARCHAR) AS "namespace", "user_account_id" AS "value" FROM "main"."user_account"
  UNION ALL SELECT "user_point_id" AS "user_point_id", 'email_hash' AS "kind", CAST(NULL AS VARCHAR) AS "namespace", "email_hash" AS "value" FROM "main"."user_email"
  UNION ALL SELECT "user_point_id" AS "user_point_id", 'device' AS "kind", "registry_type" AS "namespace", "user_device_technical_id" AS "value" FROM "main"."user_device_technical_id"
  UNION ALL SELECT "user_point_id" AS "user_point_id", 'device' AS "kind", 'USER_AGENT' AS "namespace", "vector_id" AS "value" FROM "main"."user_agent"
  UNION ALL SELECT "parent_user_point_id" AS "user_point_id", 'merged_user_point' AS "kind", CAST(NULL AS VARCHAR) AS "namespace", "user_point_id" AS "value" FROM "main"."user_point_parent"
) AS ids;
COMMENT ON VIEW "main"."user_identity" IS 'An identifier that leads to a user point, as of the last merge.';
COMMENT ON COLUMN "main"."user_identity"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_identity"."kind" IS 'account, email_hash, device or merged_user_point.';
COMMENT ON COLUMN "main"."user_identity"."namespace" IS 'The compartment of an account, or the registry type of a device. Otherwise NULL.';
COMMENT ON COLUMN "main"."user_identity"."value" IS 'The identifier. That of a device has its prefix.';
COMMENT ON TABLE "main"."martsync_changes" IS 'A user point whose rows in a state table a merge may have changed. Kept for 30 days.';
COMMENT ON COLUMN "main"."martsync_changes"."table_name" IS 'The state table.';
COMMENT ON COLUMN "main"."martsync_changes"."user_point_id" IS 'The user point, which may have been merged away or deleted.';
COMMENT ON COLUMN "main"."martsync_changes"."merged_at" IS 'The clock of the merge, in UTC.';
CREATE OR REPLACE VIEW "main"."martsync_names" AS
SELECT "kind", "id", "name" FROM "martsync_internal"."id_names";
COMMENT ON VIEW "main"."martsync_names" IS 'The name of an id, as given to martsync names.';
COMMENT ON COLUMN "main"."martsync_names"."kind" IS 'segment, channel or compartment.';
COMMENT ON COLUMN "main"."martsync_names"."id" IS 'The id, as text.';
COMMENT ON COLUMN "main"."martsync_names"."name" IS 'Its name.';
CREATE OR REPLACE VIEW "main"."martsync_freshness" AS
SELECT 'user_point' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_point')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_point") AS "newest_ts"
UNION ALL
SELECT 'user_point_parent' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_point_parent')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_point_parent") AS "newest_ts"
UNION ALL
SELECT 'user_segment' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_segment')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_segment") AS "newest_ts"
UNION ALL
SELECT 'user_profile' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_profile')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_profile") AS "newest_ts"
UNION ALL
SELECT 'user_account' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_account')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_account") AS "newest_ts"
UNION ALL
SELECT 'user_email' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_email')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_email") AS "newest_ts"
UNION ALL
SELECT 'user_device_point' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_device_point')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_device_point") AS "newest_ts"
UNION ALL
SELECT 'user_device_technical_id' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_device_technical_id')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_device_technical_id") AS "newest_ts"
UNION ALL
SELECT 'user_agent' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_agent')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_agent") AS "newest_ts"
UNION ALL
SELECT 'user_activity' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_activity')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_activity") AS "newest_ts"
UNION ALL
SELECT 'user_event' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_event')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_event") AS "newest_ts"
UNION ALL
SELECT 'user_computed_field' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_computed_field')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_computed_field") AS "newest_ts"
UNION ALL
SELECT 'user_ml_function' AS "table_name", make_timestamp((SELECT CAST(MAX("value") AS BIGINT) FROM "martsync_internal"."meta" WHERE "name" = 'merged_at:user_ml_function')) AS "merged_at",
  (SELECT MAX("ts") FROM "main"."user_ml_function") AS "newest_ts";
COMMENT ON VIEW "main"."martsync_freshness" IS 'How recent a state table is.';
COMMENT ON COLUMN "main"."martsync_freshness"."table_name" IS 'The state table.';
COMMENT ON COLUMN "main"."martsync_freshness"."merged_at" IS 'The clock of the last merge that brought it up to date, in UTC.';
COMMENT ON COLUMN "main"."martsync_freshness"."newest_ts" IS 'The greatest ts among its rows.';

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'typed_views:merge' AS "name", '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":""},{"area":"public","name":"user_event_detail","from":"user_event","stamp":""},{"area":"public","name":"user_event_item","from":"user_event","stamp":""}]' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- define_typed_view
CREATE OR REPLACE VIEW "main"."user_activity_detail" AS
SELECT s."user_point_id", s."activity_key", s."channel_id", s."user_identifiers", s."expiration_ts", s."data", s."ts",
  make_timestamp(COALESCE(CASE WHEN s."_3_0" BETWEEN -62135596800000000 AND 253402300799999999 THEN s."_3_0" END, CASE WHEN s."_3_1" BETWEEN -62135596800000 AND 253402300799999 AND s."_3_1" = FLOOR(s."_3_1") THEN CAST(s."_3_1" AS BIGINT) END * 1000)) AS "occurred_at",
  CASE WHEN s."_1_1" LIKE '"%' THEN json_extract_string(s."_0_1", '$') WHEN regexp_full_match(s."_1_1", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_1", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_1", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_1" END AS "type",
  CASE WHEN s."_1_2" LIKE '"%' THEN json_extract_string(s."_0_2", '$') WHEN regexp_full_match(s."_1_2", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_2", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_2", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_2" END AS "session_status",
  CASE WHEN s."_3_2" BETWEEN -9223372036854775808 AND 9223372036854775807 AND s."_3_2" = FLOOR(s."_3_2") THEN CAST(s."_3_2" AS BIGINT) END AS "session_duration",
  CASE WHEN s."_1_4" LIKE '"%' THEN json_extract_string(s."_0_4", '$') WHEN regexp_full_match(s."_1_4", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_4", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_4", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_4" END AS "site_id",
  CASE WHEN s."_1_5" LIKE '"%' THEN json_extract_string(s."_0_5", '$') WHEN regexp_full_match(s."_1_5", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_5", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_5", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_5" END AS "app_id",
  CASE WHEN s."_1_6" LIKE '"%' THEN json_extract_string(s."_0_6", '$') WHEN regexp_full_match(s."_1_6", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_6", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_6", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_6" END AS "channel",
  CASE WHEN s."_1_7" LIKE '"%' THEN json_extract_string(s."_0_7", '$') WHEN regexp_full_match(s."_1_7", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_7", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_7", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_7" END AS "source",
  CASE WHEN s."_1_8" LIKE '"%' THEN json_extract_string(s."_0_8", '$') WHEN regexp_full_match(s."_1_8", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_8", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_8", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_8" END AS "campaign_id",
  CASE WHEN s."_1_9" LIKE '"%' THEN json_extract_string(s."_0_9", '$') WHEN regexp_full_match(s."_1_9", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_9", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_9", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_9" END AS "campaign_name",
  CASE WHEN s."_1_10" LIKE '"%' THEN json_extract_string(s."_0_10", '$') WHEN regexp_full_match(s."_1_10", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_10", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_10", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_10" END AS "referral_path",
  CASE WHEN s."_1_11" LIKE '"%' THEN json_extract_string(s."_0_11", '$') WHEN regexp_full_match(s."_1_11", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_11", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_11", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_11" END AS "country",
  CASE WHEN s."_1_12" LIKE '"%' THEN json_extract_string(s."_0_12", '$') WHEN regexp_full_match(s."_1_12", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_12", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_12", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_12" END AS "region",
  CASE WHEN s."_1_13" LIKE '"%' THEN json_extract_string(s."_0_13", '$') WHEN regexp_full_match(s."_1_13", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_13", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_13", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_13" END AS "city",
  CASE WHEN s."_1_14" LIKE '"%' THEN json_extract_string(s."_0_14", '$') WHEN regexp_full_match(s."_1_14", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_14", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_14", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_14" END AS "zip_code"
FROM (
  SELECT s.*,
    CASE WHEN regexp_full_match(s."_2_0", '[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?') THEN CAST((TRY_CAST(SUBSTR(s."_2_0", 1, 10) AS DATE) - DATE '1970-01-01') AS BIGINT) * 86400000000 + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN regexp_full_match(s."_2_0", '.{16,}-.*') THEN 1 ELSE -1 END * (CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS "_3_0",
    CASE WHEN (regexp_full_match(s."_2_0", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_0", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_0" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_0", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_0", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) END AS "_3_1",
    CASE WHEN (regexp_full_match(s."_2_1", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_1", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_1" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_1" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_3", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_3", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_1" AS DECIMAL(38, 9)) END AS "_3_2"
  FROM (
    SELECT s.*,
      CASE WHEN s."_1_0" LIKE '"%' THEN json_extract_string(s."_0_0", '$') ELSE s."_1_0" END AS "_2_0",
      CASE WHEN s."_1_3" LIKE '"%' THEN json_extract_string(s."_0_3", '$') ELSE s."_1_3" END AS "_2_1"
    FROM (
      SELECT s.*,
        CAST(s."_0_0" AS VARCHAR) AS "_1_0",
        CAST(s."_0_1" AS VARCHAR) AS "_1_1",
        CAST(s."_0_2" AS VARCHAR) AS "_1_2",
        CAST(s."_0_3" AS VARCHAR) AS "_1_3",
        CAST(s."_0_4" AS VARCHAR) AS "_1_4",
        CAST(s."_0_5" AS VARCHAR) AS "_1_5",
        CAST(s."_0_6" AS VARCHAR) AS "_1_6",
        CAST(s."_0_7" AS VARCHAR) AS "_1_7",
        CAST(s."_0_8" AS VARCHAR) AS "_1_8",
        CAST(s."_0_9" AS VARCHAR) AS "_1_9",
        CAST(s."_0_10" AS VARCHAR) AS "_1_10",
        CAST(s."_0_11" AS VARCHAR) AS "_1_11",
        CAST(s."_0_12" AS VARCHAR) AS "_1_12",
        CAST(s."_0_13" AS VARCHAR) AS "_1_13",
        CAST(s."_0_14" AS VARCHAR) AS "_1_14"
      FROM (
        SELECT s.*,
          json_extract(s."data", '$."$ts"') AS "_0_0",
          json_extract(s."data", '$."$type"') AS "_0_1",
          json_extract(s."data", '$."$session_status"') AS "_0_2",
          json_extract(s."data", '$."$session_duration"') AS "_0_3",
          json_extract(s."data", '$."$site_id"') AS "_0_4",
          json_extract(s."data", '$."$app_id"') AS "_0_5",
          json_extract(s."data", '$."$origin"."$channel"') AS "_0_6",
          json_extract(s."data", '$."$origin"."$source"') AS "_0_7",
          json_extract(s."data", '$."$origin"."$campaign_id"') AS "_0_8",
          json_extract(s."data", '$."$origin"."$campaign_name"') AS "_0_9",
          json_extract(s."data", '$."$origin"."$referral_path"') AS "_0_10",
          json_extract(s."data", '$."$location"."$country"') AS "_0_11",
          json_extract(s."data", '$."$location"."$region"') AS "_0_12",
          json_extract(s."data", '$."$location"."$city"') AS "_0_13",
          json_extract(s."data", '$."$location"."$zip_code"') AS "_0_14"
        FROM (
          SELECT s."user_point_id", s."activity_key", s."channel_id", s."user_identifiers", s."expiration_ts", s."data", s."ts"
          FROM "main"."user_activity" AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;
COMMENT ON VIEW "main"."user_activity_detail" IS 'An activity, with its own time, origin and location as columns.';
COMMENT ON COLUMN "main"."user_activity_detail"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_activity_detail"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_activity_detail"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_activity_detail"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_activity_detail"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_activity_detail"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_activity_detail"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
COMMENT ON COLUMN "main"."user_activity_detail"."occurred_at" IS 'When the activity happened, in UTC. Group by this, since ts is when the platform last wrote it.';
COMMENT ON COLUMN "main"."user_activity_detail"."type" IS 'The kind of activity, such as SITE_VISIT.';
COMMENT ON COLUMN "main"."user_activity_detail"."session_status" IS 'Whether its session is open, or how it was closed.';
COMMENT ON COLUMN "main"."user_activity_detail"."session_duration" IS 'The length of its session.';
COMMENT ON COLUMN "main"."user_activity_detail"."site_id" IS 'The site.';
COMMENT ON COLUMN "main"."user_activity_detail"."app_id" IS 'The app.';
COMMENT ON COLUMN "main"."user_activity_detail"."channel" IS 'The marketing channel that led to it.';
COMMENT ON COLUMN "main"."user_activity_detail"."source" IS 'The source that led to it.';
COMMENT ON COLUMN "main"."user_activity_detail"."campaign_id" IS 'The campaign that led to it.';
COMMENT ON COLUMN "main"."user_activity_detail"."campaign_name" IS 'That campaign''s name.';
COMMENT ON COLUMN "main"."user_activity_detail"."referral_path" IS 'The page that led to it.';
COMMENT ON COLUMN "main"."user_activity_detail"."country" IS 'The country.';
COMMENT ON COLUMN "main"."user_activity_detail"."region" IS 'The region.';
COMMENT ON COLUMN "main"."user_activity_detail"."city" IS 'The city.';
COMMENT ON COLUMN "main"."user_activity_detail"."zip_code" IS 'The postal code.';

-- define_typed_view
CREATE OR REPLACE VIEW "main"."user_event_detail" AS
SELECT s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts",
  make_timestamp(COALESCE(CASE WHEN s."_3_0" BETWEEN -62135596800000000 AND 253402300799999999 THEN s."_3_0" END, CASE WHEN s."_3_1" BETWEEN -62135596800000 AND 253402300799999 AND s."_3_1" = FLOOR(s."_3_1") THEN CAST(s."_3_1" AS BIGINT) END * 1000)) AS "occurred_at",
  CASE WHEN s."_1_1" LIKE '"%' THEN json_extract_string(s."_0_1", '$') WHEN regexp_full_match(s."_1_1", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_1", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_1", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_1" END AS "transaction_id",
  CASE WHEN s."_1_2" LIKE '"%' THEN json_extract_string(s."_0_2", '$') WHEN regexp_full_match(s."_1_2", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_2", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_2", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_2" END AS "currency",
  CASE WHEN s."_1_3" LIKE '"%' THEN json_extract_string(s."_0_3", '$') WHEN regexp_full_match(s."_1_3", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_3", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_3", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_3" END AS "url",
  CASE WHEN s."_1_4" LIKE '"%' THEN json_extract_string(s."_0_4", '$') WHEN regexp_full_match(s."_1_4", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_4", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_4", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_4" END AS "referrer"
FROM (
  SELECT s.*,
    CASE WHEN regexp_full_match(s."_2_0", '[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?') THEN CAST((TRY_CAST(SUBSTR(s."_2_0", 1, 10) AS DATE) - DATE '1970-01-01') AS BIGINT) * 86400000000 + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN regexp_full_match(s."_2_0", '.{16,}-.*') THEN 1 ELSE -1 END * (CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS "_3_0",
    CASE WHEN (regexp_full_match(s."_2_0", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_0", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_0" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_0", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_0", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) END AS "_3_1"
  FROM (
    SELECT s.*,
      CASE WHEN s."_1_0" LIKE '"%' THEN json_extract_string(s."_0_0", '$') ELSE s."_1_0" END AS "_2_0"
    FROM (
      SELECT s.*,
        CAST(s."_0_0" AS VARCHAR) AS "_1_0",
        CAST(s."_0_1" AS VARCHAR) AS "_1_1",
        CAST(s."_0_2" AS VARCHAR) AS "_1_2",
        CAST(s."_0_3" AS VARCHAR) AS "_1_3",
        CAST(s."_0_4" AS VARCHAR) AS "_1_4"
      FROM (
        SELECT s.*,
          json_extract(s."data", '$."$ts"') AS "_0_0",
          json_extract(s."data", '$."$properties"."$transaction_id"') AS "_0_1",
          json_extract(s."data", '$."$properties"."$currency"') AS "_0_2",
          json_extract(s."data", '$."$properties"."$url"') AS "_0_3",
          json_extract(s."data", '$."$properties"."$referrer"') AS "_0_4"
        FROM (
          SELECT s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts"
          FROM "main"."user_event" AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;
COMMENT ON VIEW "main"."user_event_detail" IS 'An event, with its own time, page and order as columns.';
COMMENT ON COLUMN "main"."user_event_detail"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_event_detail"."event_id" IS 'The event, within its activity.';
COMMENT ON COLUMN "main"."user_event_detail"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_event_detail"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_event_detail"."event_name" IS 'The name of the event, such as $page_view.';
COMMENT ON COLUMN "main"."user_event_detail"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_event_detail"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_event_detail"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_event_detail"."ts" IS 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.';
COMMENT ON COLUMN "main"."user_event_detail"."occurred_at" IS 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.';
COMMENT ON COLUMN "main"."user_event_detail"."transaction_id" IS 'The order''s id.';
COMMENT ON COLUMN "main"."user_event_detail"."currency" IS 'The currency of its prices.';
COMMENT ON COLUMN "main"."user_event_detail"."url" IS 'The page.';
COMMENT ON COLUMN "main"."user_event_detail"."referrer" IS 'The page before it.';

-- define_typed_view
CREATE OR REPLACE VIEW "main"."user_event_item" AS
SELECT s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts",
  make_timestamp(COALESCE(CASE WHEN s."_3_0" BETWEEN -62135596800000000 AND 253402300799999999 THEN s."_3_0" END, CASE WHEN s."_3_1" BETWEEN -62135596800000 AND 253402300799999 AND s."_3_1" = FLOOR(s."_3_1") THEN CAST(s."_3_1" AS BIGINT) END * 1000)) AS "occurred_at",
  CASE WHEN s."_1_1" LIKE '"%' THEN json_extract_string(s."_0_1", '$') WHEN regexp_full_match(s."_1_1", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_1", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_1", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_1" END AS "transaction_id",
  CASE WHEN s."_1_2" LIKE '"%' THEN json_extract_string(s."_0_2", '$') WHEN regexp_full_match(s."_1_2", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_2", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_2", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_2" END AS "currency",
  CASE WHEN s."_1_3" LIKE '"%' THEN json_extract_string(s."_0_3", '$') WHEN regexp_full_match(s."_1_3", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_3", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_3", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_3" END AS "item_id",
  CASE WHEN s."_1_4" LIKE '"%' THEN json_extract_string(s."_0_4", '$') WHEN regexp_full_match(s."_1_4", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_4", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_4", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_4" END AS "item_name",
  s."_3_2" AS "price",
  s."_3_3" AS "quantity",
  CASE WHEN s."_1_7" LIKE '"%' THEN json_extract_string(s."_0_7", '$') WHEN regexp_full_match(s."_1_7", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_7", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_7", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_7" END AS "brand",
  CASE WHEN s."_1_8" LIKE '"%' THEN json_extract_string(s."_0_8", '$') WHEN regexp_full_match(s."_1_8", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_8", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_8", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_8" END AS "category1",
  CASE WHEN s."_1_9" LIKE '"%' THEN json_extract_string(s."_0_9", '$') WHEN regexp_full_match(s."_1_9", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_9", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_9", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_9" END AS "category2",
  CASE WHEN s."_1_10" LIKE '"%' THEN json_extract_string(s."_0_10", '$') WHEN regexp_full_match(s."_1_10", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_10", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_10", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_10" END AS "category3",
  CASE WHEN s."_1_11" LIKE '"%' THEN json_extract_string(s."_0_11", '$') WHEN regexp_full_match(s."_1_11", '-?[0-9]+[.]0+') THEN regexp_extract(s."_1_11", '(-?[0-9]+)', 1) WHEN regexp_full_match(s."_1_11", 'true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?') THEN s."_1_11" END AS "category4"
FROM (
  SELECT s.*,
    CASE WHEN regexp_full_match(s."_2_0", '[0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?') THEN CAST((TRY_CAST(SUBSTR(s."_2_0", 1, 10) AS DATE) - DATE '1970-01-01') AS BIGINT) * 86400000000 + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN regexp_full_match(s."_2_0", '.{16,}-.*') THEN 1 ELSE -1 END * (CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(TRY_CAST(regexp_extract(s."_2_0", '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS "_3_0",
    CASE WHEN (regexp_full_match(s."_2_0", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_0", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_0" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_0", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_0", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_0" AS DECIMAL(38, 9)) END AS "_3_1",
    CASE WHEN (regexp_full_match(s."_2_1", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_1", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_1" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_1" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_5", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_5", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_1" AS DECIMAL(38, 9)) END AS "_3_2",
    CASE WHEN (regexp_full_match(s."_2_2", '[+-]?[0-9]+([.][0-9]{1,9}0*)?') OR (regexp_full_match(s."_2_2", '[+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2}') AND TRY_CAST(CAST(TRY_CAST(s."_2_2" AS DECIMAL(38, 9)) AS VARCHAR) AS DOUBLE) = TRY_CAST(s."_2_2" AS DOUBLE))) AND NOT (regexp_full_match(s."_1_6", '-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*') AND NOT regexp_full_match(s."_1_6", '-?[0-9]{1,19}')) THEN TRY_CAST(s."_2_2" AS DECIMAL(38, 9)) END AS "_3_3"
  FROM (
    SELECT s.*,
      CASE WHEN s."_1_0" LIKE '"%' THEN json_extract_string(s."_0_0", '$') ELSE s."_1_0" END AS "_2_0",
      CASE WHEN s."_1_5" LIKE '"%' THEN json_extract_string(s."_0_5", '$') ELSE s."_1_5" END AS "_2_1",
      CASE WHEN s."_1_6" LIKE '"%' THEN json_extract_string(s."_0_6", '$') ELSE s."_1_6" END AS "_2_2"
    FROM (
      SELECT s.*,
        CAST(s."_0_0" AS VARCHAR) AS "_1_0",
        CAST(s."_0_1" AS VARCHAR) AS "_1_1",
        CAST(s."_0_2" AS VARCHAR) AS "_1_2",
        CAST(s."_0_3" AS VARCHAR) AS "_1_3",
        CAST(s."_0_4" AS VARCHAR) AS "_1_4",
        CAST(s."_0_5" AS VARCHAR) AS "_1_5",
        CAST(s."_0_6" AS VARCHAR) AS "_1_6",
        CAST(s."_0_7" AS VARCHAR) AS "_1_7",
        CAST(s."_0_8" AS VARCHAR) AS "_1_8",
        CAST(s."_0_9" AS VARCHAR) AS "_1_9",
        CAST(s."_0_10" AS VARCHAR) AS "_1_10",
        CAST(s."_0_11" AS VARCHAR) AS "_1_11"
      FROM (
        SELECT s.*,
          json_extract(s."data", '$."$ts"') AS "_0_0",
          json_extract(s."data", '$."$properties"."$transaction_id"') AS "_0_1",
          json_extract(s."data", '$."$properties"."$currency"') AS "_0_2",
          json_extract(s."item", '$."$id"') AS "_0_3",
          json_extract(s."item", '$."$name"') AS "_0_4",
          json_extract(s."item", '$."$price"') AS "_0_5",
          json_extract(s."item", '$."$qty"') AS "_0_6",
          json_extract(s."item", '$."$brand"') AS "_0_7",
          json_extract(s."item", '$."$category1"') AS "_0_8",
          json_extract(s."item", '$."$category2"') AS "_0_9",
          json_extract(s."item", '$."$category3"') AS "_0_10",
          json_extract(s."item", '$."$category4"') AS "_0_11"
        FROM (
          SELECT s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts", unnest(json_extract(json_extract(s."data", '$."$properties"."$items"'), '$[*]')) AS item
          FROM "main"."user_event" AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;
COMMENT ON VIEW "main"."user_event_item" IS 'An item of an event, such as a line of an order.';
COMMENT ON COLUMN "main"."user_event_item"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
COMMENT ON COLUMN "main"."user_event_item"."event_id" IS 'The event, within its activity.';
COMMENT ON COLUMN "main"."user_event_item"."activity_key" IS 'The activity.';
COMMENT ON COLUMN "main"."user_event_item"."channel_id" IS 'The site or app.';
COMMENT ON COLUMN "main"."user_event_item"."event_name" IS 'The name of the event, such as $page_view.';
COMMENT ON COLUMN "main"."user_event_item"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
COMMENT ON COLUMN "main"."user_event_item"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
COMMENT ON COLUMN "main"."user_event_item"."data" IS 'The document as the platform sent it, as JSON.';
COMMENT ON COLUMN "main"."user_event_item"."ts" IS 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.';
COMMENT ON COLUMN "main"."user_event_item"."occurred_at" IS 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.';
COMMENT ON COLUMN "main"."user_event_item"."transaction_id" IS 'The order''s id.';
COMMENT ON COLUMN "main"."user_event_item"."currency" IS 'The currency of its prices.';
COMMENT ON COLUMN "main"."user_event_item"."item_id" IS 'The product''s id.';
COMMENT ON COLUMN "main"."user_event_item"."item_name" IS 'The product''s name.';
COMMENT ON COLUMN "main"."user_event_item"."price" IS 'The price of one.';
COMMENT ON COLUMN "main"."user_event_item"."quantity" IS 'How many, or how much.';
COMMENT ON COLUMN "main"."user_event_item"."brand" IS 'The product''s brand.';
COMMENT ON COLUMN "main"."user_event_item"."category1" IS 'Its category at level 1.';
COMMENT ON COLUMN "main"."user_event_item"."category2" IS 'Its category at level 2.';
COMMENT ON COLUMN "main"."user_event_item"."category3" IS 'Its category at level 3.';
COMMENT ON COLUMN "main"."user_event_item"."category4" IS 'Its category at level 4.';

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'views' AS "name", '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"b96f29e1d630","user_event":"a3bd9cb57ade","user_point":"e90bec636c06","user_point_live":"3af80a46cf2e","user_point_parent":"a8e6d8593cab","user_point_parent_live":"f6462630a823","user_segment":"716506a422ee","user_segment_live":"1e5dc6667c8d","user_profile":"fbf7f05e7021","user_profile_live":"3b4529c8f7c4","user_account":"681839a54812","user_account_live":"ca1af91c6b76","user_email":"f7ed1379adec","user_email_live":"8d17530f6941","user_device_point":"eb98cac97556","user_device_point_live":"9a0ccdae56a4","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"26846edf86cd","user_agent":"e0b3468ff167","user_agent_live":"13116371edbd","user_activity_live":"a0e7c45262be","user_event_live":"cfa501ec4a77","user_computed_field":"b7618d110bb8","user_computed_field_live":"fed47d87a312","user_ml_function":"0774edbb340b","user_ml_function_live":"a9c959293fe0","user_segment_history":"2412d972d7c6","user_segment_daily":"c76df7f8cdef","user_identity":"1f0c5a268d19","martsync_changes":"2f7380614c14","martsync_names":"1fa5ae5ec3e3","martsync_freshness":"cafe98d42352"},"log_read_at":1782819900000}' AS "value"
  UNION ALL SELECT 'table:user_point' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_point_parent' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_segment' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_profile' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_account' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_email' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_device_point' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_device_technical_id' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_agent' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_activity' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_event' AS "name", '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_computed_field' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_ml_function' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'merge' AS "name", '{"batch":0,"prefixes":"[[{\"prefix\":\"ins\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"net\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"dev\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tv\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tech\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"web\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"mum\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mob\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mov\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip4\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip6\",\"sign\":\"none\",\"registry\":false}]]","finished_at":"2026-06-30T12:00:00.000Z"}' AS "value"
  UNION ALL SELECT 'table:user_segment_history' AS "name", '{"batch":0,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'typed_views:merge' AS "name", '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":"207d411abcdd"},{"area":"public","name":"user_event_detail","from":"user_event","stamp":"8fdabc4009eb"},{"area":"public","name":"user_event_item","from":"user_event","stamp":"651a3ee294fd"}]' AS "value"
  UNION ALL SELECT 'table:links' AS "name", '{"clock":[null],"retained":[null],"batch":0}' AS "value"
  UNION ALL SELECT 'merged_at:user_point' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_point_parent' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_segment' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_profile' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_account' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_email' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_device_point' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_device_technical_id' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_agent' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_activity' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_event' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_computed_field' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'merged_at:user_ml_function' AS "name", '1782820800000000' AS "value"
  UNION ALL SELECT 'names' AS "name", '"d751713988987e9331980363e24189ce"' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_lives_user_segment";

-- index_new_keys
INSERT INTO "martsync_internal"."activity_days" ("key_hash", "user_hash", "day")
SELECT s."key_hash", s."user_hash", s."day"
FROM (
  SELECT DISTINCT "key_hash", CAST(md5_number_lower("user_point_id") >> 1 AS BIGINT) AS "user_hash", "day"
  FROM (
    SELECT "key_hash", "user_point_id", "day" FROM "martsync_internal"."new_ids"
  ) AS m
  WHERE "key_hash" IS NOT NULL
) AS s;

-- clear_new_ids
DELETE FROM "martsync_internal"."new_ids" WHERE TRUE;

-- read_meta
SELECT "name", "value" FROM "martsync_internal"."meta";

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'merge' AS "name", '{"batch":0,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\"prefix\":\"ins\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"net\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"dev\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tv\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tech\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"web\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"mum\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mob\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mov\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip4\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip6\",\"sign\":\"none\",\"registry\":false}]]"}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- read_fingerprints
SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
FROM "martsync_internal"."merged_files"
GROUP BY "record_name", "folder";

-- create_user_point_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_point_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_point";

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'merge' AS "name", '{"batch":1,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\"prefix\":\"ins\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"net\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"dev\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tv\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tech\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"web\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"mum\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mob\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mov\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip4\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip6\",\"sign\":\"none\",\"registry\":false}]]"}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- list_new_user_point
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_point' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserPointOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_point
INSERT INTO "martsync_internal"."memory_user_point" ("ts", "op", "user_point_id", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id"
  FROM (SELECT * FROM "martsync_internal"."records_user_point"
  WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserPointOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
) AS r;

-- record_progress_user_point
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserPointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//1"]');

-- create_user_point_parent_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_point_parent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "parent_user_point_id" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_point_parent_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_point_parent";

-- reduce_user_point_parent
INSERT INTO "martsync_internal"."memory_user_point_parent" ("ts", "op", "user_point_id", "parent_user_point_id", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."parent_user_point_id",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT * FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."parent_user_point_id") AS "parent_user_point_id"
    FROM (SELECT * FROM "martsync_internal"."records_user_point_parent"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserPointParentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS d
  WHERE d."op" = 'UPDATE' AND d."parent_user_point_id" <> d."user_point_id"
) AS r;

-- record_progress_user_point_parent
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserPointParentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//2"]');

-- create_user_segment_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_segment" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_segment_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_segment";

-- list_new_user_segment
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_segment' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."segment_id", r."expiration_ts", r."last_modified_ts",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."segment_id" AS "segment_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_segment"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserSegmentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_segment
INSERT INTO "martsync_internal"."memory_user_segment" ("ts", "op", "user_point_id", "segment_id", "expiration_ts", "last_modified_ts", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."segment_id", r."expiration_ts", r."last_modified_ts",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."segment_id" AS "segment_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_segment"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserSegmentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "segment_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."segment_id" AS "segment_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts"
      FROM (SELECT * FROM "martsync_internal"."records_user_segment"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserSegmentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "segment_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."segment_id" = newest."segment_id" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- history_add_user_segment
INSERT INTO "martsync_internal"."versions_user_segment" ("ts", "op", "user_point_id", "segment_id", "expiration_ts", "last_modified_ts", "batch", "reconcile_run", "id_hash_1", "id_hash_2")
SELECT "ts", "op", "user_point_id", "segment_id", "expiration_ts", "last_modified_ts", "batch", "reconcile_run", CAST(NULL AS BIGINT) AS "id_hash_1", CAST(NULL AS BIGINT) AS "id_hash_2" FROM (
  SELECT r."ts", r."op", r."user_point_id", r."segment_id", r."expiration_ts", r."last_modified_ts",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."segment_id" AS "segment_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_segment"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserSegmentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS v
WHERE TRUE;

-- record_progress_user_segment
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');

-- create_user_profile_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_profile" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_profile_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_profile";

-- list_new_user_profile
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_profile' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."compartment_id", r."user_account_id", r."expiration_ts", r."last_modified_ts", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_profile"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserProfileOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_profile
INSERT INTO "martsync_internal"."memory_user_profile" ("ts", "op", "user_point_id", "compartment_id", "user_account_id", "expiration_ts", "last_modified_ts", "data", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."compartment_id", r."user_account_id", r."expiration_ts", r."last_modified_ts", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_profile"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserProfileOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "compartment_id", "user_account_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
      FROM (SELECT * FROM "martsync_internal"."records_user_profile"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserProfileOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "compartment_id", "user_account_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."compartment_id" = newest."compartment_id" AND COALESCE(l."user_account_id", '') = COALESCE(newest."user_account_id", '') AND (l."user_account_id" IS NULL) = (newest."user_account_id" IS NULL) AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_profile
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserProfileOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//4"]');

-- create_user_account_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_account" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "compartment_id" BIGINT,
  "user_account_id" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_account_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_account";

-- list_new_user_account
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_account' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."compartment_id", r."user_account_id", r."expiration_ts",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_account"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAccountOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_account
INSERT INTO "martsync_internal"."memory_user_account" ("ts", "op", "user_point_id", "compartment_id", "user_account_id", "expiration_ts", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."compartment_id", r."user_account_id", r."expiration_ts",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_account"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAccountOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "compartment_id", "user_account_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."compartment_id" AS "compartment_id", l."user_account_id" AS "user_account_id", l."expiration_ts" AS "expiration_ts"
      FROM (SELECT * FROM "martsync_internal"."records_user_account"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAccountOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "compartment_id", "user_account_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."compartment_id" = newest."compartment_id" AND l."user_account_id" = newest."user_account_id" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_account
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserAccountOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//5"]');

-- create_user_email_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_email" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "email_hash" VARCHAR,
  "email" VARCHAR,
  "creation_ts" TIMESTAMP,
  "expiration_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_email_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_email";

-- list_new_user_email
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_email' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."email_hash", r."email", r."expiration_ts",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."email_hash" AS "email_hash", l."email" AS "email", l."expiration_ts" AS "expiration_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_email"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserEmailOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_email
INSERT INTO "martsync_internal"."memory_user_email" ("ts", "op", "user_point_id", "email_hash", "email", "expiration_ts", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."email_hash", r."email", r."expiration_ts",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."email_hash" AS "email_hash", l."email" AS "email", l."expiration_ts" AS "expiration_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_email"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserEmailOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "email_hash", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."email_hash" AS "email_hash", l."email" AS "email", l."expiration_ts" AS "expiration_ts"
      FROM (SELECT * FROM "martsync_internal"."records_user_email"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserEmailOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "email_hash", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."email_hash" = newest."email_hash" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_email
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserEmailOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//6"]');

-- create_user_device_point_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_device_point" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "creation_ts" TIMESTAMP,
  "form_factor" VARCHAR,
  "os_family" VARCHAR,
  "os_version" VARCHAR,
  "browser_family" VARCHAR,
  "brand" VARCHAR,
  "model" VARCHAR,
  "carrier" VARCHAR,
  "agent_type" VARCHAR,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_device_point_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_device_point";

-- list_new_user_device_point
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_device_point' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."user_device_point_id", r."form_factor", r."os_family", r."browser_family", r."brand", r."model", r."agent_type",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."form_factor" AS "form_factor", l."os_family" AS "os_family", l."browser_family" AS "browser_family", l."brand" AS "brand", l."model" AS "model", l."agent_type" AS "agent_type"
    FROM (SELECT * FROM "martsync_internal"."records_user_device_point"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDevicePointOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_device_point
INSERT INTO "martsync_internal"."memory_user_device_point" ("ts", "op", "user_point_id", "user_device_point_id", "form_factor", "os_family", "browser_family", "brand", "model", "agent_type", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."user_device_point_id", r."form_factor", r."os_family", r."browser_family", r."brand", r."model", r."agent_type",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."form_factor" AS "form_factor", l."os_family" AS "os_family", l."browser_family" AS "browser_family", l."brand" AS "brand", l."model" AS "model", l."agent_type" AS "agent_type"
    FROM (SELECT * FROM "martsync_internal"."records_user_device_point"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDevicePointOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "user_device_point_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."form_factor" AS "form_factor", l."os_family" AS "os_family", l."browser_family" AS "browser_family", l."brand" AS "brand", l."model" AS "model", l."agent_type" AS "agent_type"
      FROM (SELECT * FROM "martsync_internal"."records_user_device_point"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDevicePointOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "user_device_point_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."user_device_point_id" = newest."user_device_point_id" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_device_point
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserDevicePointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//7"]');

-- create_user_device_technical_id_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_device_technical_id" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "user_device_point_id" BIGINT,
  "expiration_ts" TIMESTAMP,
  "registry_type" VARCHAR,
  "registry_id" BIGINT,
  "user_device_technical_id_value" VARCHAR,
  "last_seen_ts" TIMESTAMP,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_device_technical_id_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_device_technical_id";

-- list_new_user_device_technical_id
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_device_technical_id' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."user_device_point_id", r."expiration_ts", r."registry_type", r."registry_id", r."user_device_technical_id_value", r."last_seen_ts",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."expiration_ts" AS "expiration_ts", l."registry_type" AS "registry_type", l."registry_id" AS "registry_id", l."user_device_technical_id_value" AS "user_device_technical_id_value", l."last_seen_ts" AS "last_seen_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_device_technical_id"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDeviceTechnicalIdOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_device_technical_id
INSERT INTO "martsync_internal"."memory_user_device_technical_id" ("ts", "op", "user_point_id", "user_device_point_id", "expiration_ts", "registry_type", "registry_id", "user_device_technical_id_value", "last_seen_ts", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."user_device_point_id", r."expiration_ts", r."registry_type", r."registry_id", r."user_device_technical_id_value", r."last_seen_ts",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."expiration_ts" AS "expiration_ts", l."registry_type" AS "registry_type", l."registry_id" AS "registry_id", l."user_device_technical_id_value" AS "user_device_technical_id_value", l."last_seen_ts" AS "last_seen_ts"
    FROM (SELECT * FROM "martsync_internal"."records_user_device_technical_id"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDeviceTechnicalIdOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."user_device_point_id" AS "user_device_point_id", l."expiration_ts" AS "expiration_ts", l."registry_type" AS "registry_type", l."registry_id" AS "registry_id", l."user_device_technical_id_value" AS "user_device_technical_id_value", l."last_seen_ts" AS "last_seen_ts"
      FROM (SELECT * FROM "martsync_internal"."records_user_device_technical_id"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserDeviceTechnicalIdOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."user_device_point_id" = newest."user_device_point_id" AND l."registry_type" = newest."registry_type" AND l."registry_id" = newest."registry_id" AND l."user_device_technical_id_value" = newest."user_device_technical_id_value" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_device_technical_id
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserDeviceTechnicalIdOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//8"]');

-- create_user_agent_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_agent" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "vector_id" VARCHAR,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_agent_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_agent";

-- list_new_user_agent
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_agent' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."vector_id", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."vector_id" AS "vector_id", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_agent"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAgentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_agent
INSERT INTO "martsync_internal"."memory_user_agent" ("ts", "op", "user_point_id", "vector_id", "data", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."vector_id", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."vector_id" AS "vector_id", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_agent"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAgentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "vector_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."vector_id" AS "vector_id", l."data" AS "data"
      FROM (SELECT * FROM "martsync_internal"."records_user_agent"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserAgentOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "vector_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."vector_id" = newest."vector_id" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_agent
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserAgentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//9"]');

-- create_user_activity_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_activity" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "channel_id" VARCHAR,
  "schema_id" VARCHAR,
  "user_identifiers" STRUCT("type" VARCHAR, "registry_type" VARCHAR, "registry_id" VARCHAR, "compartment_id" VARCHAR, "value" VARCHAR)[],
  "expiration_ts" TIMESTAMP,
  "schema_error" BOOLEAN,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_activity_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_activity";

-- list_new_user_activity
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch", "key_hash", "day")
SELECT DISTINCT 'user_activity' AS "table_name", "user_point_id", "batch", "key_hash", "day"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."activity_key", r."channel_id", r."user_identifiers", r."expiration_ts", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run",
    make_timestamp(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000), CASE WHEN epoch_us(r."ts") >= 1703116800000000 AND epoch_us(r."ts") < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS "day",
    CAST(md5_number_lower(r."activity_key") >> 1 AS BIGINT) AS "key_hash"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", l."channel_id" AS "channel_id", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_activity"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserActivityOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_activity
INSERT INTO "martsync_internal"."memory_by_day_user_activity" ("ts", "op", "user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data", "batch", "reconcile_run", "day", "key_hash")
SELECT r."ts", r."op", r."user_point_id", r."activity_key", r."channel_id", r."user_identifiers", r."expiration_ts", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run",
  make_timestamp(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000), CASE WHEN epoch_us(r."ts") >= 1703116800000000 AND epoch_us(r."ts") < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS "day",
  CAST(md5_number_lower(r."activity_key") >> 1 AS BIGINT) AS "key_hash"
FROM (
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", l."channel_id" AS "channel_id", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_activity"
  WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserActivityOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
) AS r;

-- record_progress_user_activity
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserActivityOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//10"]');

-- create_user_event_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_event" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "activity_key" VARCHAR,
  "event_id" VARCHAR,
  "channel_id" VARCHAR,
  "event_name" VARCHAR,
  "schema_id" VARCHAR,
  "user_identifiers" STRUCT("type" VARCHAR, "registry_type" VARCHAR, "registry_id" VARCHAR, "compartment_id" VARCHAR, "value" VARCHAR)[],
  "expiration_ts" TIMESTAMP,
  "schema_error" BOOLEAN,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_event_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_event";

-- list_new_user_event
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch", "key_hash", "day")
SELECT DISTINCT 'user_event' AS "table_name", "user_point_id", "batch", "key_hash", "day"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."activity_key", r."event_id", r."channel_id", r."event_name", r."user_identifiers", r."expiration_ts", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run",
    make_timestamp(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000), CASE WHEN epoch_us(r."ts") >= 1703116800000000 AND epoch_us(r."ts") < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS "day",
    CAST(md5_number_lower(r."activity_key") >> 1 AS BIGINT) AS "key_hash"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", LOWER(l."event_id") AS "event_id", l."channel_id" AS "channel_id", l."event_name" AS "event_name", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_event"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserEventOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_event
INSERT INTO "martsync_internal"."memory_by_day_user_event" ("ts", "op", "user_point_id", "activity_key", "event_id", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data", "batch", "reconcile_run", "day", "key_hash")
SELECT r."ts", r."op", r."user_point_id", r."activity_key", r."event_id", r."channel_id", r."event_name", r."user_identifiers", r."expiration_ts", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run",
  make_timestamp(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(epoch_us(r."ts"), 1260748800000000), 2355609600000000), CASE WHEN epoch_us(r."ts") >= 1703116800000000 AND epoch_us(r."ts") < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS "day",
  CAST(md5_number_lower(r."activity_key") >> 1 AS BIGINT) AS "key_hash"
FROM (
  SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", LOWER(l."activity_key") AS "activity_key", LOWER(l."event_id") AS "event_id", l."channel_id" AS "channel_id", l."event_name" AS "event_name", CAST(CAST(l."user_identifiers" AS JSON) AS VARCHAR) AS "user_identifiers", l."expiration_ts" AS "expiration_ts", l."data" AS "data"
  FROM (SELECT * FROM "martsync_internal"."records_user_event"
  WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserEventOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
) AS r;

-- record_progress_user_event
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');

-- create_user_computed_field_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_computed_field" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "plugin_instance_id" BIGINT,
  "last_modified_ts" TIMESTAMP,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_computed_field_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_computed_field";

-- list_new_user_computed_field
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_computed_field' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."plugin_instance_id", r."last_modified_ts", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."plugin_instance_id" AS "plugin_instance_id", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_computed_field"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserComputedFieldOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_computed_field
INSERT INTO "martsync_internal"."memory_user_computed_field" ("ts", "op", "user_point_id", "plugin_instance_id", "last_modified_ts", "data", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."plugin_instance_id", r."last_modified_ts", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."plugin_instance_id" AS "plugin_instance_id", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_computed_field"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserComputedFieldOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "plugin_instance_id", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."plugin_instance_id" AS "plugin_instance_id", l."last_modified_ts" AS "last_modified_ts", l."data" AS "data"
      FROM (SELECT * FROM "martsync_internal"."records_user_computed_field"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserComputedFieldOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "plugin_instance_id", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."plugin_instance_id" = newest."plugin_instance_id" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_computed_field
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserComputedFieldOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//12"]');

-- create_user_ml_function_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_user_ml_function" (
  "ts" TIMESTAMP,
  "op" VARCHAR,
  "user_point_id" VARCHAR,
  "ml_function_id" BIGINT,
  "field_type_name" VARCHAR,
  "data" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."user_ml_function_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_ml_function";

-- list_new_user_ml_function
INSERT INTO "martsync_internal"."new_ids" ("table_name", "user_point_id", "batch")
SELECT DISTINCT 'user_ml_function' AS "table_name", "user_point_id", "batch"
FROM (
  SELECT r."ts", r."op", r."user_point_id", r."ml_function_id", r."field_type_name", r."data",
    CAST(1 AS BIGINT) AS "batch",
    CAST(NULL AS BIGINT) AS "reconcile_run"
  FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."ml_function_id" AS "ml_function_id", l."field_type_name" AS "field_type_name", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_ml_function"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserMlFunctionOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS r
) AS m;

-- reduce_user_ml_function
INSERT INTO "martsync_internal"."memory_user_ml_function" ("ts", "op", "user_point_id", "ml_function_id", "field_type_name", "data", "batch", "reconcile_run")
SELECT r."ts", r."op", r."user_point_id", r."ml_function_id", r."field_type_name", r."data",
  CAST(1 AS BIGINT) AS "batch",
  CAST(NULL AS BIGINT) AS "reconcile_run"
FROM (
  SELECT l.* FROM (
    SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."ml_function_id" AS "ml_function_id", l."field_type_name" AS "field_type_name", l."data" AS "data"
    FROM (SELECT * FROM "martsync_internal"."records_user_ml_function"
    WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserMlFunctionOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
  ) AS l
  JOIN (
    SELECT "user_point_id", "ml_function_id", "field_type_name", "op", MAX("ts") AS "ts" FROM (
      SELECT l."ts" AS "ts", l."op" AS "op", LOWER(l."user_point_id") AS "user_point_id", l."ml_function_id" AS "ml_function_id", l."field_type_name" AS "field_type_name", l."data" AS "data"
      FROM (SELECT * FROM "martsync_internal"."records_user_ml_function"
      WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('UserMlFunctionOperationRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l
    ) AS r GROUP BY "user_point_id", "ml_function_id", "field_type_name", "op"
  ) AS newest ON l."user_point_id" = newest."user_point_id" AND l."ml_function_id" = newest."ml_function_id" AND l."field_type_name" = newest."field_type_name" AND l."op" = newest."op" AND l."ts" = newest."ts"
) AS r;

-- record_progress_user_ml_function
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserMlFunctionOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//13"]');

-- count_link_changes
SELECT COUNT(*) AS "total" FROM (SELECT "user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > 0
UNION ALL SELECT "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > 0
UNION ALL SELECT "user_point_id" FROM "martsync_internal"."memory_user_point" WHERE "batch" > 0 AND "op" = 'DELETE') AS changed;

-- find_linked_families
CREATE OR REPLACE TEMP TABLE temp."work_run_linked" AS
SELECT DISTINCT COALESCE(m."user_point_id", t."survivor_id") AS "user_point_id"
FROM (
  SELECT DISTINCT COALESCE(s."survivor_id", t."user_point_id") AS "survivor_id"
  FROM (
    SELECT "user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > 0
    UNION ALL SELECT "parent_user_point_id" FROM "martsync_internal"."memory_user_point_parent" WHERE "batch" > 0
    UNION ALL SELECT "user_point_id" FROM "martsync_internal"."memory_user_point" WHERE "batch" > 0 AND "op" = 'DELETE'
  ) AS t
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = t."user_point_id"
) AS t
CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS m ON m."survivor_id" = CASE WHEN NOT side."itself" THEN t."survivor_id" END;

-- start_tree
CREATE OR REPLACE TEMP TABLE temp."work_run_tree" AS
SELECT l."user_point_id", l."parent_user_point_id" AS "parent_id", l."ts" AS "link_ts",
  l."parent_user_point_id" AS "top_id", l."user_point_id" AS "lowest_id",
  CAST(1 AS BIGINT) AS "depth", CAST(0 AS BIGINT) AS "height"
FROM (
  SELECT "ts", "op", "user_point_id", "parent_user_point_id", "batch", "reconcile_run" FROM (
    SELECT d.*, ROW_NUMBER() OVER (
      PARTITION BY d."user_point_id", d."op", d."reconcile_run"
      ORDER BY d."ts", d."parent_user_point_id"
    ) AS "place"
    FROM "martsync_internal"."memory_user_point_parent" AS d
    WHERE d."op" = 'UPDATE' AND d."parent_user_point_id" <> d."user_point_id"
  ) AS ranked
  WHERE "place" = 1
) AS l
JOIN temp."work_run_linked" AS f ON f."user_point_id" = l."user_point_id";

-- climb_tree
MERGE INTO temp."work_run_tree" AS t
USING (
  SELECT n."user_point_id", COALESCE(up."top_id", n."top_id") AS "top_id",
    LEAST(n."lowest_id", COALESCE(up."lowest_id", n."lowest_id")) AS "lowest_id",
    n."depth" + COALESCE(up."depth", 0) AS "depth", GREATEST(n."height", COALESCE(down."height", 0)) AS "height"
  FROM temp."work_run_tree" AS n
  LEFT JOIN temp."work_run_tree" AS up ON up."user_point_id" = n."top_id"
  LEFT JOIN (SELECT "top_id", MAX("depth" + "height") AS "height" FROM temp."work_run_tree" GROUP BY "top_id") AS down
    ON down."top_id" = n."user_point_id"
  WHERE up."user_point_id" IS NOT NULL OR down."top_id" IS NOT NULL
) AS s
ON t."user_point_id" = s."user_point_id"
WHEN MATCHED THEN
  UPDATE SET "top_id" = s."top_id", "lowest_id" = s."lowest_id", "depth" = s."depth", "height" = s."height";

-- start_paths
CREATE OR REPLACE TEMP TABLE temp."work_run_paths" AS
SELECT "user_point_id", "exit_id" AS "ancestor_id", "exit_ts" AS "since_ts", CAST(1 AS BIGINT) AS "steps",
  FALSE AS "relay", "survivor_id", "link_ts"
FROM (SELECT "user_point_id", "top_id" AS "survivor_id", "link_ts", "depth", "height", "parent_id" AS "exit_id", "link_ts" AS "exit_ts",
   CASE WHEN "height" >= 8 THEN "user_point_id" END AS "chain_id"
 FROM temp."work_run_tree") AS c;

-- apply_links
MERGE INTO "martsync_internal"."links" AS t
USING (
  WITH deleted_user_point AS (
    SELECT "user_point_id", MAX("ts") AS "ts" FROM (
      SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
      FROM (
        SELECT "user_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
          FROM (
            SELECT d."user_point_id", d."ts"
            FROM "martsync_internal"."memory_user_point" AS d
            LEFT JOIN (SELECT * FROM temp."work_run_paths" WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
            WHERE d."op" = 'DELETE'
              AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_paths" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id"
      ) AS d
      CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM temp."work_run_paths" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
      WHERE side."itself" OR d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id"
  ), people AS (
    SELECT f."user_point_id", COALESCE(n."survivor_id", f."user_point_id") AS "survivor_id", x."ts" AS "deleted_ts",
      COALESCE(o."survivor_id", f."user_point_id") AS "old_survivor_id", o."deleted_ts" AS "old_deleted_ts",
      o."batch" AS "old_batch", o."reread_batch"
    FROM temp."work_run_linked" AS f
    LEFT JOIN (SELECT * FROM temp."work_run_paths" WHERE "ancestor_id" = "survivor_id") AS n ON n."user_point_id" = f."user_point_id"
    LEFT JOIN deleted_user_point AS x ON x."user_point_id" = f."user_point_id"
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS o ON o."user_point_id" = f."user_point_id"
  ), compared AS (
    SELECT p.*,
      CASE WHEN COUNT("deleted_ts") OVER (PARTITION BY "survivor_id") = COUNT(*) OVER (PARTITION BY "survivor_id")
        THEN MIN("deleted_ts") OVER (PARTITION BY "survivor_id") END AS "family_deleted_ts",
      MIN("survivor_id") OVER (PARTITION BY "old_survivor_id")
        <> MAX("survivor_id") OVER (PARTITION BY "old_survivor_id") AS "split"
    FROM people AS p
  ), wanted AS (
    SELECT c."user_point_id", COALESCE(p."ancestor_id", c."user_point_id") AS "ancestor_id", p."since_ts",
      COALESCE(p."relay", FALSE) AS "relay", c."survivor_id", p."link_ts", c."deleted_ts", c."family_deleted_ts", 1 AS "batch",
      CASE WHEN c."split" OR c."deleted_ts" IS DISTINCT FROM c."family_deleted_ts"
          OR (c."old_deleted_ts" IS NOT NULL AND (c."deleted_ts" IS NULL OR c."deleted_ts" < c."old_deleted_ts"))
        THEN 1 ELSE c."reread_batch" END AS "reread_batch"
    FROM compared AS c
    LEFT JOIN temp."work_run_paths" AS p ON p."user_point_id" = c."user_point_id"
    WHERE p."user_point_id" IS NOT NULL OR c."deleted_ts" IS NOT NULL OR c."old_batch" IS NOT NULL OR c."split"
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."ancestor_id", c."ancestor_id") AS "ancestor_id",
    w."since_ts",
    w."relay",
    w."survivor_id",
    w."link_ts",
    w."deleted_ts",
    w."family_deleted_ts",
    w."batch",
    w."reread_batch",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "martsync_internal"."links" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM temp."work_run_linked")
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."ancestor_id" = c."ancestor_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."since_ts" IS DISTINCT FROM c."since_ts"
    OR w."relay" IS DISTINCT FROM c."relay"
    OR w."survivor_id" IS DISTINCT FROM c."survivor_id"
    OR w."link_ts" IS DISTINCT FROM c."link_ts"
    OR w."deleted_ts" IS DISTINCT FROM c."deleted_ts"
    OR w."family_deleted_ts" IS DISTINCT FROM c."family_deleted_ts"
    OR w."batch" IS DISTINCT FROM c."batch"
    OR w."reread_batch" IS DISTINCT FROM c."reread_batch"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "since_ts" = s."since_ts", "relay" = s."relay", "survivor_id" = s."survivor_id", "link_ts" = s."link_ts", "deleted_ts" = s."deleted_ts", "family_deleted_ts" = s."family_deleted_ts", "batch" = s."batch", "reread_batch" = s."reread_batch"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "ancestor_id", "since_ts", "relay", "survivor_id", "link_ts", "deleted_ts", "family_deleted_ts", "batch", "reread_batch")
  VALUES (s."user_point_id", s."ancestor_id", s."since_ts", s."relay", s."survivor_id", s."link_ts", s."deleted_ts", s."family_deleted_ts", s."batch", s."reread_batch");

-- read_batches
SELECT "table_name", MAX("batch") AS "batch" FROM "martsync_internal"."new_ids" GROUP BY "table_name"
UNION ALL SELECT 'links', COALESCE(MAX("batch"), -1) FROM "martsync_internal"."links";

-- count_crossings
SELECT 'memory_user_point' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_point"
UNION ALL SELECT 'memory_user_point_parent' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_point_parent"
UNION ALL SELECT 'memory_user_segment' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_segment"
UNION ALL SELECT 'versions_user_segment' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."versions_user_segment"
UNION ALL SELECT 'memory_user_profile' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_profile"
UNION ALL SELECT 'memory_user_account' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_account"
UNION ALL SELECT 'memory_user_email' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_email"
UNION ALL SELECT 'memory_user_device_point' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_device_point"
UNION ALL SELECT 'memory_user_device_technical_id' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_device_technical_id"
UNION ALL SELECT 'memory_user_agent' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_agent"
UNION ALL SELECT 'memory_by_day_user_activity' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_by_day_user_activity"
UNION ALL SELECT 'memory_by_day_user_event' AS "name", COUNT(*) AS "all_rows",
  COUNT(CASE WHEN "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000' THEN 1 END) AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_by_day_user_event"
UNION ALL SELECT 'memory_user_computed_field' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_computed_field"
UNION ALL SELECT 'memory_user_ml_function' AS "name", COUNT(*) AS "all_rows",
  0 AS "expired",
  0 AS "aged"
FROM "martsync_internal"."memory_user_ml_function";

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'table:user_segment' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_profile' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_account' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_email' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_device_technical_id' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_activity' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_event' AS "name", '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'changes' AS "name", '{"latest":1782907200000,"days":[20635]}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- find_changed_families
CREATE OR REPLACE TEMP TABLE temp."work_run_families" AS
SELECT DISTINCT t."table_name", COALESCE(m."user_point_id", t."survivor_id") AS "user_point_id"
FROM (
  SELECT DISTINCT t."table_name", COALESCE(s."survivor_id", t."user_point_id") AS "survivor_id"
  FROM (
    SELECT t."table_name", n."user_point_id"
    FROM (
      SELECT "table_name" AS "source", "user_point_id", "batch" FROM "martsync_internal"."new_ids"
      UNION ALL
      SELECT 'links', "user_point_id", "batch" FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS l WHERE "batch" > 0
    ) AS n
    JOIN (
      SELECT 'user_point' AS "table_name", 'user_point' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_point' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_point_parent' AS "table_name", 'user_point_parent' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_point_parent' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_segment' AS "table_name", 'user_segment' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_segment' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_profile' AS "table_name", 'user_profile' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_profile' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_account' AS "table_name", 'user_account' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_account' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_email' AS "table_name", 'user_email' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_email' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_device_point' AS "table_name", 'user_device_point' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_device_point' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'user_device_technical_id' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'user_device_point' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_agent' AS "table_name", 'user_agent' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_agent' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_computed_field' AS "table_name", 'user_computed_field' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_computed_field' AS "table_name", 'links' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_ml_function' AS "table_name", 'user_ml_function' AS "source", 0 AS "settled"
      UNION ALL SELECT 'user_ml_function' AS "table_name", 'links' AS "source", 0 AS "settled"
    ) AS t ON t."source" = n."source"
    WHERE n."batch" > t."settled"
  ) AS t
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = t."user_point_id"
) AS t
CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS m ON m."survivor_id" = CASE WHEN NOT side."itself" THEN t."survivor_id" END;

-- find_family_links
CREATE OR REPLACE TEMP TABLE temp."work_run_family_links" AS
SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" IN (SELECT "user_point_id" FROM temp."work_run_families");

-- merge_user_point
MERGE INTO "main"."user_point" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_point'
  ), records_user_point AS (
    SELECT * FROM "martsync_internal"."memory_user_point" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), living_user_point AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_point AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_point AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    ), contested AS (
      SELECT hash(l."survivor_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id" ORDER BY l."ts" DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_point" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "ts")
  VALUES (s."user_point_id", s."ts");

-- merge_user_point_parent
MERGE INTO "main"."user_point_parent" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_point_parent'
  ), family_links AS (
    SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), winners AS (
    SELECT s."user_point_id" AS "survivor_id", s."survivor_id" AS "parent_user_point_id", s."link_ts" AS "ts"
    FROM (SELECT * FROM family_links WHERE "ancestor_id" = "survivor_id") AS s
    WHERE s."link_ts" IS NOT NULL AND (s."deleted_ts" IS NULL OR s."link_ts" > s."deleted_ts")
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."parent_user_point_id" AS "parent_user_point_id",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    w."parent_user_point_id",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_point_parent" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."parent_user_point_id" IS DISTINCT FROM c."parent_user_point_id"
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "parent_user_point_id" = s."parent_user_point_id", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "parent_user_point_id", "ts")
  VALUES (s."user_point_id", s."parent_user_point_id", s."ts");

-- merge_user_segment
MERGE INTO "main"."user_segment" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_segment'
  ), records_user_segment AS (
    SELECT * FROM "martsync_internal"."memory_user_segment" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_segment AS (
    SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."segment_id", d."ts"
      FROM records_user_segment AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
          FROM (
            SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "segment_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."segment_id" = m."segment_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "segment_id"
  ), living_user_segment AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_segment AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_segment AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."segment_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."segment_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."segment_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."segment_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."segment_id" AS "segment_id",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."segment_id", c."segment_id") AS "segment_id",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_segment" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."segment_id" = c."segment_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "segment_id", "ts")
  VALUES (s."user_point_id", s."segment_id", s."ts");

-- history_lives_user_segment
CREATE OR REPLACE TEMP TABLE temp."work_run_lives_user_segment" AS
WITH family AS (
  SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_segment'
), records_user_segment AS (
  SELECT * FROM "martsync_internal"."versions_user_segment" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
), lookups AS (
  SELECT COALESCE(r."ancestor_id", m."user_point_id") AS "user_point_id",
    GREATEST(m."ts", COALESCE(r."since_ts", m."ts")) AS "ts",
    m."user_point_id" AS "own_id", m."ts" AS "own_ts", m."segment_id"
  FROM records_user_segment AS m
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = CASE WHEN NOT side."itself" THEN m."user_point_id" END
  WHERE m."op" = 'UPDATE' AND (side."itself" OR r."ancestor_id" IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
  FROM (
    SELECT d."user_point_id", d."ts"
    FROM "martsync_internal"."memory_user_point" AS d
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
    WHERE d."op" = 'DELETE'
      AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
  WHERE side."itself" OR d."ts" >= r."since_ts"
), deletes_user_segment AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
  FROM (
    SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
  WHERE side."itself" OR d."ts" >= r."since_ts"
), deaths AS (
  SELECT "own_id" AS "user_point_id", "segment_id", "own_ts" AS "ts",
    MIN("killed") AS "killed", MIN(CASE WHEN "whole" = 1 THEN "killed" END) AS "user_point_killed"
  FROM (
    SELECT "own_id", "segment_id", "own_ts", "killed", 1 AS "whole"
    FROM (
      SELECT t.*, MIN(CASE WHEN "own_id" IS NULL THEN "ts" END) OVER (
        PARTITION BY "user_point_id" ORDER BY "ts" DESC
      ) AS "killed"
      FROM (
        SELECT l."user_point_id", l."ts", l."own_id", l."own_ts", l."segment_id"
        FROM lookups AS l
        JOIN (
          SELECT "user_point_id", MAX("ts") AS "ts" FROM (
            SELECT * FROM deletes_user_point
          ) AS deletes
          GROUP BY "user_point_id"
        ) AS d ON d."user_point_id" = l."user_point_id"
        WHERE d."ts" >= l."ts"
        UNION ALL
        SELECT "user_point_id", "ts", NULL, NULL, NULL FROM deletes_user_point
      ) AS t
    ) AS in_turn
    WHERE "own_id" IS NOT NULL
    UNION ALL SELECT "own_id", "segment_id", "own_ts", "killed", 0 AS "whole"
    FROM (
      SELECT t.*, MIN(CASE WHEN "own_id" IS NULL THEN "ts" END) OVER (
        PARTITION BY "user_point_id", "segment_id" ORDER BY "ts" DESC
      ) AS "killed"
      FROM (
        SELECT l."user_point_id", l."segment_id", l."ts", l."own_id", l."own_ts"
        FROM lookups AS l
        JOIN (
          SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
            SELECT * FROM deletes_user_segment
          ) AS deletes
          GROUP BY "user_point_id", "segment_id"
        ) AS d ON d."user_point_id" = l."user_point_id" AND d."segment_id" = l."segment_id"
        WHERE d."ts" >= l."ts"
        UNION ALL
        SELECT "user_point_id", "segment_id", "ts", NULL, NULL FROM deletes_user_segment
      ) AS t
    ) AS in_turn
    WHERE "own_id" IS NOT NULL
  ) AS kills
  GROUP BY "own_id", "segment_id", "own_ts"
)
SELECT m."survivor_id", m."segment_id", m."ts", m."killed", m."user_point_killed",
  CASE WHEN m."expiration_ts" <= TIMESTAMP '2026-07-01 12:00:00.000' THEN m."expiration_ts" END AS "expires", ROW_NUMBER() OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "place",
  LAG(m."ts") OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "next_ts", LAG(m."killed") OVER (PARTITION BY m."survivor_id", m."segment_id" ORDER BY m."ts" DESC, m."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(m."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(m."last_modified_ts") AS VARCHAR), '-')) DESC, m."user_point_id") AS "next_killed"
FROM (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.*, d."killed", d."user_point_killed"
  FROM records_user_segment AS m
  LEFT JOIN deaths AS d ON d."user_point_id" = m."user_point_id" AND d."segment_id" = m."segment_id" AND d."ts" = m."ts"
  LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
  WHERE m."op" = 'UPDATE' AND (d."killed" IS NULL OR d."killed" > m."ts")
) AS m;

-- history_merge_user_segment
MERGE INTO "main"."user_segment_history" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_segment'
  ), comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r."killed", TIMESTAMP '9999-12-31 23:59:59.999999')) OVER (
        PARTITION BY r."survivor_id", r."segment_id", gap."place" ORDER BY r."place"
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap."killed") AS "since",
      LEAST(COALESCE(r."killed", gap."next_ts"), COALESCE(gap."next_ts", r."killed")) AS "until"
    FROM (SELECT * FROM temp."work_run_lives_user_segment" WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
    JOIN (SELECT * FROM temp."work_run_lives_user_segment" WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
      ON r."survivor_id" = gap."survivor_id" AND r."segment_id" = gap."segment_id"
    WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")
  ), winning AS (
    SELECT l.*, "ts" AS "since", LEAST(COALESCE("killed", "next_ts"), COALESCE("next_ts", "killed")) AS "until" FROM temp."work_run_lives_user_segment" AS l
    UNION ALL
    SELECT * FROM comebacks WHERE "since" < TIMESTAMP '9999-12-31 23:59:59.999999'
  ), shown AS (
    SELECT s.*, '' AS "content" FROM (
      SELECT w."survivor_id" AS "user_point_id",
        w."segment_id" AS "segment_id",
        w."since" AS "valid_from", LEAST(COALESCE(w."until", w."expires"), COALESCE(w."expires", w."until")) AS "valid_to", w."killed", w."user_point_killed"
      FROM winning AS w
    ) AS s
    WHERE "valid_to" IS NULL OR "valid_to" > "valid_from"
  ), adjacent AS (
    SELECT s.*,
      COALESCE(LAG("valid_to") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_from" AND LAG("content") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "content", FALSE) AS "continued",
      COALESCE(LEAD("valid_from") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_to" AND LEAD("content") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "content", FALSE) AS "continues",
      CASE WHEN LEAD("valid_from") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") = "valid_to" THEN 'updated'
        WHEN "valid_to" = "user_point_killed" THEN 'user_point_deleted'
        WHEN "valid_to" = "killed" THEN 'deleted'
        WHEN "valid_to" IS NOT NULL THEN 'expired' END AS "end_reason"
    FROM shown AS s
  ), wanted AS (
    SELECT "user_point_id", "segment_id", "valid_from", "valid_to", "end_reason" FROM (
      SELECT "user_point_id", "segment_id", "valid_from", "continued",
        CASE WHEN "continues" THEN LEAD("valid_to") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") ELSE "valid_to" END AS "valid_to",
        CASE WHEN "continues" THEN LEAD("end_reason") OVER (PARTITION BY "user_point_id", "segment_id" ORDER BY "valid_from") ELSE "end_reason" END AS "end_reason"
      FROM adjacent
      WHERE NOT ("continued" AND "continues")
    ) AS periods
    WHERE NOT "continued" AND TRUE
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."segment_id", c."segment_id") AS "segment_id",
    COALESCE(w."valid_from", c."valid_from") AS "valid_from",
    w."valid_to",
    w."end_reason",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_segment_history" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."segment_id" = c."segment_id" AND w."valid_from" = c."valid_from"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."valid_to" IS DISTINCT FROM c."valid_to"
    OR w."end_reason" IS DISTINCT FROM c."end_reason"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "valid_to" = s."valid_to", "end_reason" = s."end_reason"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "segment_id", "valid_from", "valid_to", "end_reason")
  VALUES (s."user_point_id", s."segment_id", s."valid_from", s."valid_to", s."end_reason");

-- merge_user_profile
MERGE INTO "main"."user_profile" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_profile'
  ), records_user_profile AS (
    SELECT * FROM "martsync_internal"."memory_user_profile" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_profile AS (
    SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM records_user_profile WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."compartment_id", m."user_account_id", d."ts"
      FROM records_user_profile AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."compartment_id", d."user_account_id", d."ts"
          FROM (
            SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM records_user_profile WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "compartment_id", "user_account_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."compartment_id" = m."compartment_id" AND COALESCE(d."user_account_id", '') = COALESCE(m."user_account_id", '') AND (d."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "compartment_id", "user_account_id"
  ), living_user_profile AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_profile AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_profile ON deleted_user_profile."user_point_id" = m."user_point_id" AND deleted_user_profile."compartment_id" = m."compartment_id" AND COALESCE(deleted_user_profile."user_account_id", '') = COALESCE(m."user_account_id", '') AND (deleted_user_profile."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_profile."ts" IS NULL OR m."ts" > deleted_user_profile."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_profile AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_profile ON deleted_user_profile."user_point_id" = m."user_point_id" AND deleted_user_profile."compartment_id" = m."compartment_id" AND COALESCE(deleted_user_profile."user_account_id", '') = COALESCE(m."user_account_id", '') AND (deleted_user_profile."user_account_id" IS NULL) = (m."user_account_id" IS NULL)
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_profile."ts" IS NULL OR m."ts" > deleted_user_profile."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."compartment_id", l."user_account_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."compartment_id", l."user_account_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."compartment_id" AS "compartment_id",
      w."user_account_id" AS "user_account_id",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."compartment_id", c."compartment_id") AS "compartment_id",
    COALESCE(w."user_account_id", c."user_account_id") AS "user_account_id",
    w."data",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_profile" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."compartment_id" = c."compartment_id" AND COALESCE(w."user_account_id", '') = COALESCE(c."user_account_id", '') AND (w."user_account_id" IS NULL) = (c."user_account_id" IS NULL)
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "data" = s."data", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "compartment_id", "user_account_id", "data", "ts")
  VALUES (s."user_point_id", s."compartment_id", s."user_account_id", s."data", s."ts");

-- merge_user_account
MERGE INTO "main"."user_account" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_account'
  ), records_user_account AS (
    SELECT * FROM "martsync_internal"."memory_user_account" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_account AS (
    SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM records_user_account WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."compartment_id", m."user_account_id", d."ts"
      FROM records_user_account AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "compartment_id", "user_account_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."compartment_id", d."user_account_id", d."ts"
          FROM (
            SELECT "user_point_id", "compartment_id", "user_account_id", "ts" FROM records_user_account WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "compartment_id", "user_account_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."compartment_id" = m."compartment_id" AND d."user_account_id" = m."user_account_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "compartment_id", "user_account_id"
  ), living_user_account AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_account AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_account ON deleted_user_account."user_point_id" = m."user_point_id" AND deleted_user_account."compartment_id" = m."compartment_id" AND deleted_user_account."user_account_id" = m."user_account_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_account."ts" IS NULL OR m."ts" > deleted_user_account."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_account AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_account ON deleted_user_account."user_point_id" = m."user_point_id" AND deleted_user_account."compartment_id" = m."compartment_id" AND deleted_user_account."user_account_id" = m."user_account_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_account."ts" IS NULL OR m."ts" > deleted_user_account."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."compartment_id", l."user_account_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."compartment_id", l."user_account_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."compartment_id", l."user_account_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."compartment_id" AS "compartment_id",
      w."user_account_id" AS "user_account_id",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."compartment_id", c."compartment_id") AS "compartment_id",
    COALESCE(w."user_account_id", c."user_account_id") AS "user_account_id",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_account" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."compartment_id" = c."compartment_id" AND w."user_account_id" = c."user_account_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "compartment_id", "user_account_id", "ts")
  VALUES (s."user_point_id", s."compartment_id", s."user_account_id", s."ts");

-- merge_user_email
MERGE INTO "main"."user_email" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_email'
  ), records_user_email AS (
    SELECT * FROM "martsync_internal"."memory_user_email" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_email AS (
    SELECT "user_point_id", "email_hash", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "email_hash", "ts" FROM records_user_email WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."email_hash", d."ts"
      FROM records_user_email AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "email_hash", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."email_hash", d."ts"
          FROM (
            SELECT "user_point_id", "email_hash", "ts" FROM records_user_email WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "email_hash"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."email_hash" = m."email_hash"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "email_hash"
  ), living_user_email AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_email AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_email ON deleted_user_email."user_point_id" = m."user_point_id" AND deleted_user_email."email_hash" = m."email_hash"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_email."ts" IS NULL OR m."ts" > deleted_user_email."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_email AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_email ON deleted_user_email."user_point_id" = m."user_point_id" AND deleted_user_email."email_hash" = m."email_hash"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_email."ts" IS NULL OR m."ts" > deleted_user_email."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."email_hash") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."email_hash")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."email_hash")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."email_hash" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."email", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."email_hash" AS "email_hash",
      w."email" AS "email",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."email_hash", c."email_hash") AS "email_hash",
    w."email",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_email" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."email_hash" = c."email_hash"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."email" IS DISTINCT FROM c."email"
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "email" = s."email", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "email_hash", "email", "ts")
  VALUES (s."user_point_id", s."email_hash", s."email", s."ts");

-- merge_user_device_point
MERGE INTO "main"."user_device_point" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_device_point'
  ), records_user_device_point AS (
    SELECT * FROM "martsync_internal"."memory_user_device_point" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_device_point AS (
    SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "user_device_point_id", "ts" FROM records_user_device_point WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."user_device_point_id", d."ts"
      FROM records_user_device_point AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."ts"
          FROM (
            SELECT "user_point_id", "user_device_point_id", "ts" FROM records_user_device_point WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "user_device_point_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "user_device_point_id"
  ), living_user_device_point AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_device_point AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_device_point ON deleted_user_device_point."user_point_id" = m."user_point_id" AND deleted_user_device_point."user_device_point_id" = m."user_device_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_device_point."ts" IS NULL OR m."ts" > deleted_user_device_point."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_device_point AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_device_point ON deleted_user_device_point."user_point_id" = m."user_point_id" AND deleted_user_device_point."user_device_point_id" = m."user_device_point_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_device_point."ts" IS NULL OR m."ts" > deleted_user_device_point."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."user_device_point_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."user_device_point_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."form_factor", '-') || '|' || COALESCE('=' || l."os_family", '-') || '|' || COALESCE('=' || l."browser_family", '-') || '|' || COALESCE('=' || l."brand", '-') || '|' || COALESCE('=' || l."model", '-') || '|' || COALESCE('=' || l."agent_type", '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."user_device_point_id" AS "user_device_point_id",
      w."brand" AS "brand",
      w."model" AS "model",
      w."agent_type" AS "agent_type",
      w."browser_family" AS "browser_family",
      w."form_factor" AS "form_factor",
      w."os_family" AS "os_family",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."user_device_point_id", c."user_device_point_id") AS "user_device_point_id",
    w."brand",
    w."model",
    w."agent_type",
    w."browser_family",
    w."form_factor",
    w."os_family",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_device_point" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."user_device_point_id" = c."user_device_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."brand" IS DISTINCT FROM c."brand"
    OR w."model" IS DISTINCT FROM c."model"
    OR w."agent_type" IS DISTINCT FROM c."agent_type"
    OR w."browser_family" IS DISTINCT FROM c."browser_family"
    OR w."form_factor" IS DISTINCT FROM c."form_factor"
    OR w."os_family" IS DISTINCT FROM c."os_family"
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "brand" = s."brand", "model" = s."model", "agent_type" = s."agent_type", "browser_family" = s."browser_family", "form_factor" = s."form_factor", "os_family" = s."os_family", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "user_device_point_id", "brand", "model", "agent_type", "browser_family", "form_factor", "os_family", "ts")
  VALUES (s."user_point_id", s."user_device_point_id", s."brand", s."model", s."agent_type", s."browser_family", s."form_factor", s."os_family", s."ts");

-- merge_user_device_technical_id
MERGE INTO "main"."user_device_technical_id" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_device_technical_id'
  ), records_user_device_technical_id AS (
    SELECT * FROM "martsync_internal"."memory_user_device_technical_id" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), records_user_device_point AS (
    SELECT * FROM "martsync_internal"."memory_user_device_point" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_device_technical_id AS (
    SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "ts" FROM records_user_device_technical_id WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."user_device_point_id", m."registry_type", m."registry_id", m."user_device_technical_id_value", d."ts"
      FROM records_user_device_technical_id AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."registry_type", d."registry_id", d."user_device_technical_id_value", d."ts"
          FROM (
            SELECT "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value", "ts" FROM records_user_device_technical_id WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id" AND d."registry_type" = m."registry_type" AND d."registry_id" = m."registry_id" AND d."user_device_technical_id_value" = m."user_device_technical_id_value"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"
  ), deleted_owner AS (
    SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "user_device_point_id", "ts" FROM records_user_device_point WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."user_device_point_id", d."ts"
      FROM records_user_device_technical_id AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "user_device_point_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."user_device_point_id", d."ts"
          FROM (
            SELECT "user_point_id", "user_device_point_id", "ts" FROM records_user_device_point WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "user_device_point_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."user_device_point_id" = m."user_device_point_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "user_device_point_id"
  ), living_user_device_technical_id AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_device_technical_id AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id."user_point_id" = m."user_point_id" AND deleted_user_device_technical_id."user_device_point_id" = m."user_device_point_id" AND deleted_user_device_technical_id."registry_type" = m."registry_type" AND deleted_user_device_technical_id."registry_id" = m."registry_id" AND deleted_user_device_technical_id."user_device_technical_id_value" = m."user_device_technical_id_value"
    LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."user_device_point_id" = m."user_device_point_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_device_technical_id."ts" IS NULL OR m."ts" > deleted_user_device_technical_id."ts")
      AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_device_technical_id AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id."user_point_id" = m."user_point_id" AND deleted_user_device_technical_id."user_device_point_id" = m."user_device_point_id" AND deleted_user_device_technical_id."registry_type" = m."registry_type" AND deleted_user_device_technical_id."registry_id" = m."registry_id" AND deleted_user_device_technical_id."user_device_technical_id_value" = m."user_device_technical_id_value"
      LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."user_device_point_id" = m."user_device_point_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_device_technical_id."ts" IS NULL OR m."ts" > deleted_user_device_technical_id."ts")
        AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."user_device_point_id", l."registry_type", l."registry_id", l."user_device_technical_id_value" ORDER BY l."ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_seen_ts") AS VARCHAR), '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      (CASE WHEN w."registry_type" = 'INSTALLATION_ID' THEN 'ins:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'NETWORK_DEVICE_ID' THEN 'net:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'CUSTOM_DEVICE_ID' THEN 'dev:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'TV_ADVERTISING_ID' THEN 'tv:' || CAST(w."registry_id" AS VARCHAR) || ':' WHEN w."registry_type" = 'MUM_ID' AND SUBSTR(w."user_device_technical_id_value", 1, 5) = 'tech:' THEN '' WHEN w."registry_type" = 'MUM_ID' AND SUBSTR(w."user_device_technical_id_value", 1, 4) = 'web:' THEN '' WHEN w."registry_type" = 'MUM_ID' THEN 'mum:' WHEN w."registry_type" = 'MOBILE_ADVERTISING_ID' THEN 'mob:' WHEN w."registry_type" = 'MOBILE_VENDOR_ID' THEN 'mov:' WHEN w."registry_type" = 'IP_V4_ADDRESS_ID' THEN 'ip4:' WHEN w."registry_type" = 'IP_V6_ADDRESS_ID' THEN 'ip6:' END) || w."user_device_technical_id_value" AS "user_device_technical_id",
      w."registry_type" AS "registry_type",
      w."registry_id" AS "registry_id",
      w."user_device_technical_id_value" AS "id",
      w."user_device_point_id" AS "user_device_point_id",
      w."last_seen_ts" AS "last_seen_ts",
      w."expiration_ts" AS "expiration_ts",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."registry_type", c."registry_type") AS "registry_type",
    COALESCE(w."registry_id", c."registry_id") AS "registry_id",
    COALESCE(w."id", c."id") AS "id",
    COALESCE(w."user_device_point_id", c."user_device_point_id") AS "user_device_point_id",
    w."user_device_technical_id",
    w."last_seen_ts",
    w."expiration_ts",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_device_technical_id" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."registry_type" = c."registry_type" AND w."registry_id" = c."registry_id" AND w."id" = c."id" AND w."user_device_point_id" = c."user_device_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."user_device_technical_id" IS DISTINCT FROM c."user_device_technical_id"
    OR w."last_seen_ts" IS DISTINCT FROM c."last_seen_ts"
    OR w."expiration_ts" IS DISTINCT FROM c."expiration_ts"
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "user_device_technical_id" = s."user_device_technical_id", "last_seen_ts" = s."last_seen_ts", "expiration_ts" = s."expiration_ts", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "user_device_technical_id", "registry_type", "registry_id", "id", "user_device_point_id", "last_seen_ts", "expiration_ts", "ts")
  VALUES (s."user_point_id", s."user_device_technical_id", s."registry_type", s."registry_id", s."id", s."user_device_point_id", s."last_seen_ts", s."expiration_ts", s."ts");

-- merge_user_agent
MERGE INTO "main"."user_agent" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_agent'
  ), records_user_agent AS (
    SELECT * FROM "martsync_internal"."memory_user_agent" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_agent AS (
    SELECT "user_point_id", "vector_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "vector_id", "ts" FROM records_user_agent WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."vector_id", d."ts"
      FROM records_user_agent AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "vector_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."vector_id", d."ts"
          FROM (
            SELECT "user_point_id", "vector_id", "ts" FROM records_user_agent WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "vector_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."vector_id" = m."vector_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "vector_id"
  ), living_user_agent AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_agent AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_agent ON deleted_user_agent."user_point_id" = m."user_point_id" AND deleted_user_agent."vector_id" = m."vector_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_agent."ts" IS NULL OR m."ts" > deleted_user_agent."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_agent AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_agent ON deleted_user_agent."user_point_id" = m."user_point_id" AND deleted_user_agent."vector_id" = m."vector_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_agent."ts" IS NULL OR m."ts" > deleted_user_agent."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."vector_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."vector_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."vector_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."vector_id" ORDER BY l."ts" DESC, md5(CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."vector_id" AS "vector_id",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."vector_id", c."vector_id") AS "vector_id",
    w."data",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_agent" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."vector_id" = c."vector_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "data" = s."data", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "vector_id", "data", "ts")
  VALUES (s."user_point_id", s."vector_id", s."data", s."ts");

-- find_activity_keys
CREATE OR REPLACE TEMP TABLE temp."work_run_activity_keys" AS
WITH every_key AS (
  SELECT "key_hash", "user_hash", "day" FROM "martsync_internal"."activity_days"
  UNION ALL SELECT DISTINCT "key_hash", CAST(md5_number_lower("user_point_id") >> 1 AS BIGINT) AS "user_hash", "day"
  FROM (
    SELECT "key_hash", "user_point_id", "day" FROM "martsync_internal"."new_ids"
  ) AS m
  WHERE "key_hash" IS NOT NULL
), changed AS (
  SELECT "key_hash" FROM "martsync_internal"."new_ids" WHERE "batch" > 0 AND "key_hash" IS NOT NULL
  UNION ALL SELECT "key_hash" FROM "martsync_internal"."memory_by_day_user_event" WHERE "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000'
  UNION ALL SELECT v."key_hash" FROM every_key AS v
  JOIN (
    SELECT v."key_hash", MAX(CASE WHEN s."reread_batch" > 0 THEN 1 ELSE 0 END) AS "reread"
    FROM every_key AS v
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON CAST(md5_number_lower(s."user_point_id") >> 1 AS BIGINT) = v."user_hash"
    WHERE s."batch" > 0
    GROUP BY v."key_hash"
  ) AS k ON k."key_hash" = v."key_hash"
  GROUP BY v."key_hash"
  HAVING MAX(k."reread") = 1 OR MIN(v."user_hash") <> MAX(v."user_hash")
)
SELECT DISTINCT "key_hash", "day" FROM every_key
WHERE "key_hash" IN (SELECT "key_hash" FROM changed);

-- read_activity_days
SELECT DISTINCT epoch_us("day") AS "micros" FROM temp."work_run_activity_keys";

-- merge_user_activity
MERGE INTO "martsync_internal"."base_user_activity" AS t
USING (
  WITH records_user_activity AS (
    SELECT * FROM "martsync_internal"."memory_by_day_user_activity"
    WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
      AND "key_hash" IN (SELECT "key_hash" FROM temp."work_run_activity_keys")
  ), deleted_user_activity AS (
    SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
      FROM records_user_activity AS m
      JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
          FROM (
            SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "activity_key"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "activity_key"
  ), living_user_activity AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_activity AS m
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_activity AS m
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."activity_key") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."activity_key" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."channel_id", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) || md5(COALESCE('=' || l."user_identifiers", '-')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."activity_key" AS "activity_key",
      w."channel_id" AS "channel_id",
      TRY_CAST(w."user_identifiers" AS JSON) AS "user_identifiers",
      w."expiration_ts" AS "expiration_ts",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."activity_key", c."activity_key") AS "activity_key",
    COALESCE(w."ts", c."ts") AS "ts",
    w."channel_id",
    w."user_identifiers",
    w."expiration_ts",
    w."data",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "martsync_internal"."base_user_activity" AS c
    WHERE (c."ts" >= TIMESTAMP '2026-07-01 00:00:00.000' AND c."ts" < TIMESTAMP '2026-07-02 00:00:00.000')
      AND c."activity_key" IN (SELECT "activity_key" FROM records_user_activity)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."activity_key" = c."activity_key" AND w."ts" = c."ts"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."channel_id" IS DISTINCT FROM c."channel_id"
    OR CAST(CAST(w."user_identifiers" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."user_identifiers" AS JSON) AS VARCHAR)
    OR w."expiration_ts" IS DISTINCT FROM c."expiration_ts"
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "channel_id" = s."channel_id", "user_identifiers" = s."user_identifiers", "expiration_ts" = s."expiration_ts", "data" = s."data"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "activity_key", "channel_id", "user_identifiers", "expiration_ts", "data", "ts")
  VALUES (s."user_point_id", s."activity_key", s."channel_id", s."user_identifiers", s."expiration_ts", s."data", s."ts");

-- overlay_user_activity
MERGE INTO "martsync_internal"."overlay_user_activity" AS t
USING (
  WITH wanted AS (
    SELECT "user_point_id", "survivor_id", "family_deleted_ts" FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
    WHERE "user_point_id" <> "survivor_id" OR "family_deleted_ts" IS NOT NULL
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    w."survivor_id",
    w."family_deleted_ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "martsync_internal"."overlay_user_activity" AS c
    WHERE TRUE
  ) AS c ON w."user_point_id" = c."user_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."survivor_id" IS DISTINCT FROM c."survivor_id"
    OR w."family_deleted_ts" IS DISTINCT FROM c."family_deleted_ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "survivor_id" = s."survivor_id", "family_deleted_ts" = s."family_deleted_ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "survivor_id", "family_deleted_ts")
  VALUES (s."user_point_id", s."survivor_id", s."family_deleted_ts");

-- find_newest_activities
CREATE OR REPLACE TEMP TABLE temp."work_run_newest_activities" AS
WITH records_user_event AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_event"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM temp."work_run_activity_keys")
), records_user_activity AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_activity"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM temp."work_run_activity_keys")
), deleted_user_activity AS (
  SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
    FROM records_user_activity AS m
    JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
        FROM (
          SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "activity_key"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "activity_key"
), living_user_activity AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_activity AS m
  LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_activity ON deleted_user_activity."user_point_id" = m."user_point_id" AND deleted_user_activity."activity_key" = m."activity_key"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_activity."ts" IS NULL OR m."ts" > deleted_user_activity."ts")
)
SELECT "survivor_id", "activity_key", MAX("ts") AS "ts" FROM living_user_activity
GROUP BY "survivor_id", "activity_key";

-- merge_user_event
MERGE INTO "martsync_internal"."base_user_event" AS t
USING (
  WITH records_user_event AS (
    SELECT * FROM "martsync_internal"."memory_by_day_user_event"
    WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
      AND "key_hash" IN (SELECT "key_hash" FROM temp."work_run_activity_keys")
  ), records_user_activity AS (
    SELECT * FROM "martsync_internal"."memory_by_day_user_activity"
    WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
      AND "key_hash" IN (SELECT "key_hash" FROM temp."work_run_activity_keys")
  ), deleted_user_event AS (
    SELECT "user_point_id", "activity_key", "event_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "activity_key", "event_id", "ts" FROM records_user_event WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."activity_key", m."event_id", d."ts"
      FROM records_user_event AS m
      JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "activity_key", "event_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."event_id", d."ts"
          FROM (
            SELECT "user_point_id", "activity_key", "event_id", "ts" FROM records_user_event WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "activity_key", "event_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key" AND d."event_id" = m."event_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "activity_key", "event_id"
  ), deleted_owner AS (
    SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."activity_key", d."ts"
      FROM records_user_event AS m
      JOIN (SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "activity_key", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."activity_key", d."ts"
          FROM (
            SELECT "user_point_id", "activity_key", "ts" FROM records_user_activity WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "activity_key"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."activity_key" = m."activity_key"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "activity_key"
  ), living_user_event AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_event AS m
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_event ON deleted_user_event."user_point_id" = m."user_point_id" AND deleted_user_event."activity_key" = m."activity_key" AND deleted_user_event."event_id" = m."event_id"
    LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."activity_key" = m."activity_key"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_event."ts" IS NULL OR m."ts" > deleted_user_event."ts")
      AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_event AS m
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_event ON deleted_user_event."user_point_id" = m."user_point_id" AND deleted_user_event."activity_key" = m."activity_key" AND deleted_user_event."event_id" = m."event_id"
      LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."activity_key" = m."activity_key"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_event."ts" IS NULL OR m."ts" > deleted_user_event."ts")
        AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."activity_key", l."event_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key", l."event_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."activity_key", l."event_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."activity_key", l."event_id" ORDER BY l."ts" DESC, md5(COALESCE('=' || l."channel_id", '-') || '|' || COALESCE('=' || l."event_name", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) || md5(COALESCE('=' || l."user_identifiers", '-')) DESC) = 1
  ), not_superseded AS (
    SELECT e.* FROM newest AS e
    LEFT JOIN temp."work_run_newest_activities" AS a ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
    WHERE a."ts" IS NULL OR a."ts" <= e."ts" OR SUBSTR(e."event_id", 15, 1) <> '5'
  ), winners AS (
    SELECT * FROM not_superseded WHERE ("expiration_ts" IS NULL OR "expiration_ts" > TIMESTAMP '2026-07-01 12:00:00.000')
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."event_id" AS "event_id",
      w."activity_key" AS "activity_key",
      w."channel_id" AS "channel_id",
      w."event_name" AS "event_name",
      TRY_CAST(w."user_identifiers" AS JSON) AS "user_identifiers",
      w."expiration_ts" AS "expiration_ts",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."event_id", c."event_id") AS "event_id",
    COALESCE(w."activity_key", c."activity_key") AS "activity_key",
    COALESCE(w."ts", c."ts") AS "ts",
    w."channel_id",
    w."event_name",
    w."user_identifiers",
    w."expiration_ts",
    w."data",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "martsync_internal"."base_user_event" AS c
    WHERE (c."ts" >= TIMESTAMP '2026-07-01 00:00:00.000' AND c."ts" < TIMESTAMP '2026-07-02 00:00:00.000')
      AND c."activity_key" IN (SELECT "activity_key" FROM records_user_event)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."event_id" = c."event_id" AND w."activity_key" = c."activity_key" AND w."ts" = c."ts"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."channel_id" IS DISTINCT FROM c."channel_id"
    OR w."event_name" IS DISTINCT FROM c."event_name"
    OR CAST(CAST(w."user_identifiers" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."user_identifiers" AS JSON) AS VARCHAR)
    OR w."expiration_ts" IS DISTINCT FROM c."expiration_ts"
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "channel_id" = s."channel_id", "event_name" = s."event_name", "user_identifiers" = s."user_identifiers", "expiration_ts" = s."expiration_ts", "data" = s."data"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "event_id", "activity_key", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data", "ts")
  VALUES (s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts");

-- overlay_user_event
MERGE INTO "martsync_internal"."overlay_user_event" AS t
USING (
  WITH wanted AS (
    SELECT "user_point_id", "survivor_id", "family_deleted_ts" FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s
    WHERE "user_point_id" <> "survivor_id" OR "family_deleted_ts" IS NOT NULL
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    w."survivor_id",
    w."family_deleted_ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "martsync_internal"."overlay_user_event" AS c
    WHERE TRUE
  ) AS c ON w."user_point_id" = c."user_point_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR w."survivor_id" IS DISTINCT FROM c."survivor_id"
    OR w."family_deleted_ts" IS DISTINCT FROM c."family_deleted_ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "survivor_id" = s."survivor_id", "family_deleted_ts" = s."family_deleted_ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "survivor_id", "family_deleted_ts")
  VALUES (s."user_point_id", s."survivor_id", s."family_deleted_ts");

-- merge_user_computed_field
MERGE INTO "main"."user_computed_field" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_computed_field'
  ), records_user_computed_field AS (
    SELECT * FROM "martsync_internal"."memory_user_computed_field" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_computed_field AS (
    SELECT "user_point_id", "plugin_instance_id", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "plugin_instance_id", "ts" FROM records_user_computed_field WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."plugin_instance_id", d."ts"
      FROM records_user_computed_field AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "plugin_instance_id", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."plugin_instance_id", d."ts"
          FROM (
            SELECT "user_point_id", "plugin_instance_id", "ts" FROM records_user_computed_field WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "plugin_instance_id"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."plugin_instance_id" = m."plugin_instance_id"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "plugin_instance_id"
  ), living_user_computed_field AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_computed_field AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field."user_point_id" = m."user_point_id" AND deleted_user_computed_field."plugin_instance_id" = m."plugin_instance_id"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_computed_field."ts" IS NULL OR m."ts" > deleted_user_computed_field."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_computed_field AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field."user_point_id" = m."user_point_id" AND deleted_user_computed_field."plugin_instance_id" = m."plugin_instance_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_computed_field."ts" IS NULL OR m."ts" > deleted_user_computed_field."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."plugin_instance_id") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."plugin_instance_id")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."plugin_instance_id")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."plugin_instance_id" ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."plugin_instance_id" AS "plugin_instance_id",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."plugin_instance_id", c."plugin_instance_id") AS "plugin_instance_id",
    w."data",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_computed_field" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."plugin_instance_id" = c."plugin_instance_id"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "data" = s."data", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "plugin_instance_id", "data", "ts")
  VALUES (s."user_point_id", s."plugin_instance_id", s."data", s."ts");

-- merge_user_ml_function
MERGE INTO "main"."user_ml_function" AS t
USING (
  WITH family AS (
    SELECT "user_point_id" FROM temp."work_run_families" WHERE "table_name" = 'user_ml_function'
  ), records_user_ml_function AS (
    SELECT * FROM "martsync_internal"."memory_user_ml_function" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
  ), deleted_user_ml_function AS (
    SELECT "user_point_id", "ml_function_id", "field_type_name", MAX("ts") AS "ts" FROM (
      SELECT "user_point_id", "ml_function_id", "field_type_name", "ts" FROM records_user_ml_function WHERE "op" = 'DELETE'
      UNION ALL SELECT m."user_point_id", m."ml_function_id", m."field_type_name", d."ts"
      FROM records_user_ml_function AS m
      JOIN (SELECT * FROM temp."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
      JOIN (
        SELECT "user_point_id", "ml_function_id", "field_type_name", MAX("ts") AS "ts" FROM (
          SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ml_function_id", d."field_type_name", d."ts"
          FROM (
            SELECT "user_point_id", "ml_function_id", "field_type_name", "ts" FROM records_user_ml_function WHERE "op" = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
          WHERE side."itself" OR d."ts" >= r."since_ts"
        ) AS deletes
        GROUP BY "user_point_id", "ml_function_id", "field_type_name"
      ) AS d ON d."user_point_id" = r."ancestor_id" AND d."ml_function_id" = m."ml_function_id" AND d."field_type_name" = m."field_type_name"
      WHERE d."ts" >= r."since_ts"
    ) AS deletes
    GROUP BY "user_point_id", "ml_function_id", "field_type_name"
  ), living_user_ml_function AS (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_ml_function AS m
    LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function."user_point_id" = m."user_point_id" AND deleted_user_ml_function."ml_function_id" = m."ml_function_id" AND deleted_user_ml_function."field_type_name" = m."field_type_name"
    WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
      AND (deleted_user_ml_function."ts" IS NULL OR m."ts" > deleted_user_ml_function."ts")
  ), newest AS (
    WITH candidates AS NOT MATERIALIZED (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_ml_function AS m
      LEFT JOIN (SELECT * FROM temp."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function."user_point_id" = m."user_point_id" AND deleted_user_ml_function."ml_function_id" = m."ml_function_id" AND deleted_user_ml_function."field_type_name" = m."field_type_name"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_ml_function."ts" IS NULL OR m."ts" > deleted_user_ml_function."ts")
    ), contested AS (
      SELECT hash(l."survivor_id", l."ml_function_id", l."field_type_name") AS key_hash FROM candidates AS l GROUP BY 1 HAVING COUNT(*) > 1
    )
    SELECT * FROM candidates AS l ANTI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."ml_function_id", l."field_type_name")
    UNION ALL
    SELECT * FROM candidates AS l SEMI JOIN contested ON contested.key_hash = hash(l."survivor_id", l."ml_function_id", l."field_type_name")
    QUALIFY ROW_NUMBER() OVER (PARTITION BY l."survivor_id", l."ml_function_id", l."field_type_name" ORDER BY l."ts" DESC, md5(CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) DESC) = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w."survivor_id" AS "user_point_id",
      w."ml_function_id" AS "ml_function_id",
      w."field_type_name" AS "field_type_name",
      TRY_CAST(w."data" AS JSON) AS "data",
      w."ts" AS "ts"
    FROM winners AS w
  )
  SELECT c."address",
    COALESCE(w."user_point_id", c."user_point_id") AS "user_point_id",
    COALESCE(w."ml_function_id", c."ml_function_id") AS "ml_function_id",
    COALESCE(w."field_type_name", c."field_type_name") AS "field_type_name",
    w."data",
    w."ts",
    (w."user_point_id" IS NULL) AS "gone"
  FROM wanted AS w
  FULL JOIN (
    SELECT c.rowid AS "address", c.* FROM "main"."user_ml_function" AS c
    WHERE c."user_point_id" IN (SELECT "user_point_id" FROM family)
  ) AS c ON w."user_point_id" = c."user_point_id" AND w."ml_function_id" = c."ml_function_id" AND w."field_type_name" = c."field_type_name"
  WHERE w."user_point_id" IS NULL
    OR c."user_point_id" IS NULL
    OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR)
    OR w."ts" IS DISTINCT FROM c."ts"
) AS s
ON t.rowid = s."address"
WHEN MATCHED AND s."gone" THEN DELETE
WHEN MATCHED THEN
  UPDATE SET "data" = s."data", "ts" = s."ts"
WHEN NOT MATCHED AND NOT s."gone" THEN
  INSERT ("user_point_id", "ml_function_id", "field_type_name", "data", "ts")
  VALUES (s."user_point_id", s."ml_function_id", s."field_type_name", s."data", s."ts");

-- name_changes
INSERT INTO "main"."martsync_changes" ("table_name", "user_point_id", "merged_at")
SELECT DISTINCT t."table_name", COALESCE(s."survivor_id", t."user_point_id") AS "user_point_id",
  TIMESTAMP '2026-07-01 12:00:00.000' AS "merged_at"
FROM (
  SELECT t."table_name", n."user_point_id"
  FROM (
    SELECT "table_name" AS "source", "user_point_id", "batch" FROM "martsync_internal"."new_ids"
    UNION ALL
    SELECT 'links', "user_point_id", "batch" FROM (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS l WHERE "batch" > 0
  ) AS n
  JOIN (
    SELECT 'user_point' AS "table_name", 'user_point' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_point' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_point_parent' AS "table_name", 'user_point_parent' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_point_parent' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_segment' AS "table_name", 'user_segment' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_segment' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_profile' AS "table_name", 'user_profile' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_profile' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_account' AS "table_name", 'user_account' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_account' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_email' AS "table_name", 'user_email' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_email' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_device_point' AS "table_name", 'user_device_point' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_device_point' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'user_device_technical_id' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'user_device_point' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_device_technical_id' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_agent' AS "table_name", 'user_agent' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_agent' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_activity' AS "table_name", 'user_activity' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_activity' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_event' AS "table_name", 'user_event' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_event' AS "table_name", 'user_activity' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_event' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_computed_field' AS "table_name", 'user_computed_field' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_computed_field' AS "table_name", 'links' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_ml_function' AS "table_name", 'user_ml_function' AS "source", 0 AS "settled"
    UNION ALL SELECT 'user_ml_function' AS "table_name", 'links' AS "source", 0 AS "settled"
  ) AS t ON t."source" = n."source"
  WHERE n."batch" > t."settled"
  UNION ALL SELECT 'user_event', "user_point_id" FROM "martsync_internal"."memory_by_day_user_event" WHERE "expiration_ts" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000'
) AS t
CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = CASE WHEN NOT side."itself" THEN t."user_point_id" END;

-- write_meta
MERGE INTO "martsync_internal"."meta" AS t
USING (
  SELECT 'views' AS "name", '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"b96f29e1d630","user_event":"a3bd9cb57ade","user_point":"e90bec636c06","user_point_live":"3af80a46cf2e","user_point_parent":"a8e6d8593cab","user_point_parent_live":"f6462630a823","user_segment":"716506a422ee","user_segment_live":"1e5dc6667c8d","user_profile":"fbf7f05e7021","user_profile_live":"3b4529c8f7c4","user_account":"681839a54812","user_account_live":"ca1af91c6b76","user_email":"f7ed1379adec","user_email_live":"8d17530f6941","user_device_point":"eb98cac97556","user_device_point_live":"9a0ccdae56a4","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"26846edf86cd","user_agent":"e0b3468ff167","user_agent_live":"13116371edbd","user_activity_live":"a0e7c45262be","user_event_live":"cfa501ec4a77","user_computed_field":"b7618d110bb8","user_computed_field_live":"fed47d87a312","user_ml_function":"0774edbb340b","user_ml_function_live":"a9c959293fe0","user_segment_history":"2412d972d7c6","user_segment_daily":"c76df7f8cdef","user_identity":"1f0c5a268d19","martsync_changes":"2f7380614c14","martsync_names":"1fa5ae5ec3e3","martsync_freshness":"cafe98d42352"},"log_read_at":1782906300000}' AS "value"
  UNION ALL SELECT 'table:user_point' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_point_parent' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_segment' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_profile' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_account' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_email' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_device_point' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_device_technical_id' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_agent' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_activity' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_event' AS "name", '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_computed_field' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:user_ml_function' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'merge' AS "name", '{"batch":1,"finished_at":"2026-07-01T12:00:00.000Z","prefixes":"[[{\"prefix\":\"ins\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"net\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"dev\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tv\",\"sign\":\"none\",\"registry\":true}],[{\"prefix\":\"tech\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"web\",\"sign\":\"kept_prefix\",\"registry\":false},{\"prefix\":\"mum\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mob\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"mov\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip4\",\"sign\":\"none\",\"registry\":false}],[{\"prefix\":\"ip6\",\"sign\":\"none\",\"registry\":false}]]"}' AS "value"
  UNION ALL SELECT 'table:user_segment_history' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'table:links' AS "name", '{"batch":1,"clock":[null],"retained":[null]}' AS "value"
  UNION ALL SELECT 'merged_at:user_point' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_point_parent' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_segment' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_profile' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_account' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_email' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_device_point' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_device_technical_id' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_agent' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_activity' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_event' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_computed_field' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'merged_at:user_ml_function' AS "name", '1782907200000000' AS "value"
  UNION ALL SELECT 'memory:user_point' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_point_parent' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_profile' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_account' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_email' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_device_point' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_device_technical_id' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_agent' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_activity' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_event' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_computed_field' AS "name", '{"counted":0,"added":0}' AS "value"
  UNION ALL SELECT 'memory:user_ml_function' AS "name", '{"counted":0,"added":0}' AS "value"
) AS s
ON t."name" = s."name"
WHEN MATCHED THEN UPDATE SET "value" = s."value"
WHEN NOT MATCHED THEN INSERT ("name", "value") VALUES (s."name", s."value");

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_linked";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_tree";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_paths";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_families";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_family_links";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_lives_user_segment";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_activity_keys";

-- drop_work_table
DROP TABLE IF EXISTS temp."work_run_newest_activities";

-- index_new_keys
INSERT INTO "martsync_internal"."activity_days" ("key_hash", "user_hash", "day")
SELECT s."key_hash", s."user_hash", s."day"
FROM (
  SELECT DISTINCT "key_hash", CAST(md5_number_lower("user_point_id") >> 1 AS BIGINT) AS "user_hash", "day"
  FROM (
    SELECT "key_hash", "user_point_id", "day" FROM "martsync_internal"."new_ids"
  ) AS m
  WHERE "key_hash" IS NOT NULL
) AS s;

-- clear_new_ids
DELETE FROM "martsync_internal"."new_ids" WHERE TRUE;

-- read_meta
SELECT "name", "value" FROM "martsync_internal"."meta";

-- create_event_tables
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."event_tables" (
  "schema_name" VARCHAR,
  "table_name" VARCHAR,
  "made_by" VARCHAR
);

-- read_fingerprints
SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
FROM "martsync_internal"."merged_files"
GROUP BY "record_name", "folder";

-- create_tracking_event_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
CREATE TABLE IF NOT EXISTS "martsync_internal"."records_tracking_event" (
  "ts" TIMESTAMP,
  "type" VARCHAR,
  "table_stem" VARCHAR,
  "undated" BOOLEAN,
  "id" VARCHAR,
  "workspace_id" VARCHAR,
  "write_key_id" VARCHAR,
  "write_key_name" VARCHAR,
  "user_id" VARCHAR,
  "anonymous_id" VARCHAR,
  "event" VARCHAR,
  "properties" VARCHAR USING COMPRESSION zstd,
  "traits" VARCHAR USING COMPRESSION zstd,
  "context" VARCHAR USING COMPRESSION zstd,
  "received_at" TIMESTAMP,
  "sent_at" TIMESTAMP,
  "group_id" VARCHAR,
  "name" VARCHAR,
  "category" VARCHAR,
  "server_ip" VARCHAR,
  "consent_string" VARCHAR,
  "us_privacy" VARCHAR,
  "consent_categories" VARCHAR USING COMPRESSION zstd,
  file_id BIGINT
);
CREATE VIEW IF NOT EXISTS "main"."tracking_event_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_tracking_event";

-- gather_events
CREATE OR REPLACE TEMP TABLE temp."events_work_run_batch" AS
SELECT l."ts", l."type", l."table_stem", l."undated", l."id", l."workspace_id", l."write_key_id", l."write_key_name", l."user_id", l."anonymous_id", l."event", l."properties", l."traits", l."context", l."received_at", l."sent_at", l."group_id", l."name", l."category", l."server_ip", l."consent_string", l."us_privacy", l."consent_categories"
FROM (SELECT * FROM "martsync_internal"."records_tracking_event"
WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('TrackingEventRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l;

-- read_source_hours
SELECT "write_key_id", MIN("micros") AS "first_micros", MAX("micros") AS "last_micros"
FROM (
  SELECT b."write_key_id", GREATEST(epoch_us(b."received_at"), 1782907200000000) AS "micros"
  FROM temp."events_work_run_batch" AS b
) AS d
GROUP BY "write_key_id", FLOOR("micros" / 3600000000);

-- read_event_days
SELECT "write_key_id", "table_stem",
  MIN("micros") AS "first_micros", MAX("micros") AS "last_micros", MAX("undated") AS "any_undated",
  "failed_filter", COUNT(*) AS "calls"
FROM (
  SELECT b."write_key_id", b."table_stem", epoch_us(b."ts") AS "micros",
    FLOOR(epoch_us(b."ts") / 86400000000) AS "day_number", CASE WHEN b."undated" AND (b."ts" = b."received_at" OR b."context" LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS "undated",
    '' AS "failed_filter"
  FROM temp."events_work_run_batch" AS b
) AS d
GROUP BY "write_key_id", "table_stem", "day_number", "failed_filter";

-- read_event_tables
SELECT "schema_name", "table_name", MIN("made_by") AS "made_by" FROM "martsync_internal"."event_tables"
GROUP BY "schema_name", "table_name"
ORDER BY "schema_name", "table_name";

-- register_event_table
INSERT INTO "martsync_internal"."event_tables" ("schema_name", "table_name", "made_by") VALUES ('signalsmith_events', 'tracks', '{}');

-- create_event_table
CREATE SCHEMA IF NOT EXISTS "signalsmith_events";
CREATE TABLE IF NOT EXISTS "signalsmith_events"."tracks" (
  "id" VARCHAR,
  "workspace_id" VARCHAR,
  "write_key_id" VARCHAR,
  "write_key_name" VARCHAR,
  "user_id" VARCHAR,
  "anonymous_id" VARCHAR,
  "event" VARCHAR,
  "properties" JSON USING COMPRESSION zstd,
  "traits" JSON USING COMPRESSION zstd,
  "context" JSON USING COMPRESSION zstd,
  "timestamp" TIMESTAMP,
  "received_at" TIMESTAMP,
  "sent_at" TIMESTAMP,
  "group_id" VARCHAR,
  "name" VARCHAR,
  "category" VARCHAR,
  "server_ip" VARCHAR,
  "consent_string" VARCHAR,
  "us_privacy" VARCHAR,
  "consent_categories" JSON USING COMPRESSION zstd
);

-- describe_event_table
COMMENT ON TABLE "signalsmith_events"."tracks" IS 'A tracking call.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."id" IS 'The messageId of the call, or a generated UUID.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."workspace_id" IS 'The workspace, from the configuration.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."write_key_id" IS 'The id of the source that sent it.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."write_key_name" IS 'The name of the source that sent it.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."user_id" IS 'The id of a known user.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."anonymous_id" IS 'The id that the SDK gave the browser or device.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."event" IS 'The name of the event, or else of a custom type of call.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."properties" IS 'The properties of the call, as JSON.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."traits" IS 'The traits of the user or group, as JSON.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."context" IS 'The context of the call and of its batch, as JSON.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."timestamp" IS 'When it happened, in UTC.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."received_at" IS 'When martsync received it, in UTC.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."sent_at" IS 'When the SDK sent it, by its own clock, in UTC.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."group_id" IS 'The group.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."name" IS 'The name of the page or screen.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."category" IS 'The category of the page or screen.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."server_ip" IS 'The address that the request came from.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."consent_string" IS 'The consent string that came with the call.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."us_privacy" IS 'The US privacy string that came with the call.';
COMMENT ON COLUMN "signalsmith_events"."tracks"."consent_categories" IS 'Whether each category of consent was granted, as JSON.';

-- insert_events
INSERT INTO "signalsmith_events"."tracks" ("id", "workspace_id", "write_key_id", "write_key_name", "user_id", "anonymous_id", "event", "properties", "traits", "context", "timestamp", "received_at", "sent_at", "group_id", "name", "category", "server_ip", "consent_string", "us_privacy", "consent_categories")
SELECT s."id", s."workspace_id", s."write_key_id", s."write_key_name", s."user_id", s."anonymous_id", s."event", TRY_CAST(s."properties" AS JSON), TRY_CAST(s."traits" AS JSON), TRY_CAST(s."context" AS JSON), s."ts", s."received_at", s."sent_at", s."group_id", s."name", s."category", s."server_ip", s."consent_string", s."us_privacy", TRY_CAST(s."consent_categories" AS JSON)
FROM (
  SELECT b.*, epoch_us(b."ts") AS "micros", CASE WHEN b."undated" AND (b."ts" = b."received_at" OR b."context" LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS "any_day",
    LAG(epoch_us(b."ts")) OVER (
      PARTITION BY b."write_key_id", b."id" ORDER BY b."ts", b."received_at"
    ) AS "previous_micros"
  FROM temp."events_work_run_batch" AS b
  WHERE b."ts" BETWEEN TIMESTAMP '2026-07-01 12:00:00.000' AND TIMESTAMP '2026-07-01 12:00:00.000'
    AND b."table_stem" IN ('tracks')
) AS s
LEFT JOIN (
  SELECT e."write_key_id", e."id", epoch_us(e."timestamp") AS "micros"
  FROM "signalsmith_events"."tracks" AS e
  WHERE "timestamp" BETWEEN TIMESTAMP '2026-06-30 12:00:00.000' AND TIMESTAMP '2026-07-02 12:00:00.000'
) AS t
  ON t."write_key_id" = s."write_key_id" AND t."id" = s."id"
  AND ABS(t."micros" - s."micros") * (1 - s."any_day") <= 86400000000
WHERE t."id" IS NULL
  AND (s."previous_micros" IS NULL OR (s."any_day" = 0 AND s."micros" - s."previous_micros" > 86400000000));

-- drop_work_table
DROP TABLE IF EXISTS temp."events_work_run_batch";

-- record_progress_tracking_event
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
