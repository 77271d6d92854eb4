-- attach_work_tables
ATTACH IF NOT EXISTS ':memory:' AS "martsync.work";
-- create_meta
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_meta
CREATE TABLE IF NOT EXISTS "martsync_internal"."meta" (
  "name" VARCHAR,
  "value" VARCHAR
);
-- create_merged_files
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_merged_files
CREATE TABLE IF NOT EXISTS "martsync_internal"."merged_files" (
  "record_name" VARCHAR,
  "folder" VARCHAR,
  "file_count" BIGINT,
  "checksum" BIGINT,
  "files" VARCHAR
);
-- create_links
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_links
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
-- create_activity_days
CREATE TABLE IF NOT EXISTS "martsync_internal"."activity_days" (
  "key_hash" BIGINT,
  "user_hash" BIGINT,
  "day" TIMESTAMP
);
-- create_new_ids
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_new_ids
CREATE TABLE IF NOT EXISTS "martsync_internal"."new_ids" (
  "table_name" VARCHAR,
  "user_point_id" VARCHAR,
  "batch" BIGINT,
  "key_hash" BIGINT,
  "day" TIMESTAMP
);
-- create_memory_user_point 5c7332ffdf86d0d4
-- create_memory_user_point 80a02eb387c4d890
-- create_memory_user_point_parent 5c7332ffdf86d0d4
-- create_memory_user_point_parent 10af7b5954d7af8c
-- create_memory_user_segment
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_memory_user_segment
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
-- create_memory_user_profile 5c7332ffdf86d0d4
-- create_memory_user_profile 9e555095aa11ea22
-- create_memory_user_account 5c7332ffdf86d0d4
-- create_memory_user_account 2576b390a755e3f3
-- create_memory_user_email 5c7332ffdf86d0d4
-- create_memory_user_email f00fab38bbb8cc62
-- create_memory_user_device_point 5c7332ffdf86d0d4
-- create_memory_user_device_point 9d9e0e073524dd96
-- create_memory_user_device_technical_id 5c7332ffdf86d0d4
-- create_memory_user_device_technical_id 4e29a1263def1295
-- create_memory_user_agent 5c7332ffdf86d0d4
-- create_memory_user_agent 068b60b21bdcc9b0
-- create_memory_by_day_user_activity 5c7332ffdf86d0d4
-- create_memory_by_day_user_activity fdb8881c9bcef830
-- create_memory_by_day_user_event
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_memory_by_day_user_event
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
-- create_memory_user_computed_field 5c7332ffdf86d0d4
-- create_memory_user_computed_field 4f4dd75e8e34dc65
-- create_memory_user_ml_function 5c7332ffdf86d0d4
-- create_memory_user_ml_function 05af184231f569b7
-- create_versions_user_segment
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_versions_user_segment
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
-- write_meta 6f8c677bcb3a2317
-- write_meta bc22fc4c05339791
-- create_martsync_changes
CREATE TABLE IF NOT EXISTS "main"."martsync_changes" (
  "table_name" VARCHAR,
  "user_point_id" VARCHAR,
  "merged_at" TIMESTAMP
);
-- write_meta 2e95d8368051de9c
-- create_user_point eb8d1054077dfd14
-- create_user_point_parent c8dd4ee0c3e48607
-- create_user_segment
CREATE TABLE IF NOT EXISTS "main"."user_segment" (
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "ts" TIMESTAMP
);
-- create_user_profile cbcba883ee645a0a
-- create_user_account a1b27badf02bcada
-- create_user_email c4d1beb28a94e049
-- create_user_device_point fb25d5a3915e6b78
-- create_user_device_technical_id ac3cd8fed830c32a
-- create_user_agent 36d7db54e922de5e
-- create_base_user_activity 5c7332ffdf86d0d4
-- create_base_user_activity d0129cac456dab5a
-- create_overlay_user_activity 5c7332ffdf86d0d4
-- create_overlay_user_activity 02f961952f50fc6c
-- define_views user_activity 7078c0b8b82cf41b
-- define_views user_activity 2b4a3feaf914c5ec
-- define_views user_activity 5858bae97510e35b
-- define_views user_activity 1c36a244aec5c17c
-- define_views user_activity c043411aadf7af9b
-- define_views user_activity bc2cbb7d22db8a7a
-- define_views user_activity 1aeb2aad4a521608
-- define_views user_activity 7c5a9a18557be802
-- define_views user_activity f9871ec9969e010d
-- create_base_user_event
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_base_user_event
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
-- create_overlay_user_event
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
-- define_views
COMMENT ON VIEW "main"."user_event" IS 'An event within an activity, as of the last merge.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."event_id" IS 'The event, within its activity.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."activity_key" IS 'The activity.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."channel_id" IS 'The site or app.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."event_name" IS 'The name of the event, such as $page_view.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."user_identifiers" IS 'The identifiers that came with the activity, as a JSON array.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."expiration_ts" IS 'When the row expires, in UTC, or NULL if it never does.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."data" IS 'The document as the platform sent it, as JSON.';
-- define_views
COMMENT ON COLUMN "main"."user_event"."ts" IS 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.';
-- create_user_computed_field 3b47209cba5d07d2
-- create_user_ml_function ba22f8c971ad8146
-- write_meta 873de7fb9061db70
-- read_fingerprints
SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
FROM "martsync_internal"."merged_files"
GROUP BY "record_name", "folder";
-- create_user_point_log 5c7332ffdf86d0d4
-- create_user_point_log 08e516fe1612e66e
-- create_user_point_log ec658b23b38caf89
-- create_user_point_log 0139eeae8cf5ded5
-- create_user_point_parent_log 5c7332ffdf86d0d4
-- create_user_point_parent_log 08e516fe1612e66e
-- create_user_point_parent_log d220a1f8e0a9ea71
-- create_user_point_parent_log c72c12b4aee9567f
-- create_user_segment_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_user_segment_log
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
-- create_user_segment_log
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
-- create_user_segment_log
CREATE VIEW IF NOT EXISTS "main"."user_segment_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_segment";
-- create_user_profile_log 5c7332ffdf86d0d4
-- create_user_profile_log 08e516fe1612e66e
-- create_user_profile_log 67b0a4523c1ab925
-- create_user_profile_log 68168b94a69db200
-- create_user_account_log 5c7332ffdf86d0d4
-- create_user_account_log 08e516fe1612e66e
-- create_user_account_log ea98baa78f7b8e38
-- create_user_account_log daae7d29d6d40284
-- create_user_email_log 5c7332ffdf86d0d4
-- create_user_email_log 08e516fe1612e66e
-- create_user_email_log 582553c68c15fe17
-- create_user_email_log 998c5acd3a16748b
-- create_user_device_point_log 5c7332ffdf86d0d4
-- create_user_device_point_log 08e516fe1612e66e
-- create_user_device_point_log dddff4afbf5da90c
-- create_user_device_point_log 31300f964274dd83
-- create_user_device_technical_id_log 5c7332ffdf86d0d4
-- create_user_device_technical_id_log 08e516fe1612e66e
-- create_user_device_technical_id_log eade1318a265adef
-- create_user_device_technical_id_log d7c8a3babdfb8a2b
-- create_user_agent_log 5c7332ffdf86d0d4
-- create_user_agent_log 08e516fe1612e66e
-- create_user_agent_log f3386d4026c1019b
-- create_user_agent_log fb6a29c2e81aa10f
-- create_user_activity_log 5c7332ffdf86d0d4
-- create_user_activity_log 08e516fe1612e66e
-- create_user_activity_log 5139a37ff47bc204
-- create_user_activity_log 55488506cffb9a6c
-- create_user_event_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_user_event_log
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
-- create_user_event_log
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
-- create_user_event_log
CREATE VIEW IF NOT EXISTS "main"."user_event_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_user_event";
-- create_user_computed_field_log 5c7332ffdf86d0d4
-- create_user_computed_field_log 08e516fe1612e66e
-- create_user_computed_field_log 69e3339892b5369d
-- create_user_computed_field_log 9e015fd8ef10d0f2
-- create_user_ml_function_log 5c7332ffdf86d0d4
-- create_user_ml_function_log 08e516fe1612e66e
-- create_user_ml_function_log 3852023fe5a26900
-- create_user_ml_function_log 8187bdac2db5f869
-- count_link_changes memory_user_point_parent b2f0cfb1e636b2d9
-- write_meta 63a6faed10077130
-- create_user_segment_history
CREATE TABLE IF NOT EXISTS "main"."user_segment_history" (
  "user_point_id" VARCHAR,
  "segment_id" BIGINT,
  "valid_from" TIMESTAMP,
  "valid_to" TIMESTAMP,
  "end_reason" VARCHAR
);
-- history_lives_user_segment
CREATE OR REPLACE TABLE "martsync.work".main."work_run_lives_user_segment" AS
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
    FROM (SELECT * FROM "martsync.work".main."work_run_lives_user_segment" WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
    JOIN (SELECT * FROM "martsync.work".main."work_run_lives_user_segment" WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
      ON r."survivor_id" = gap."survivor_id" AND r."segment_id" = gap."segment_id"
    WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")
  ), winning AS (
    SELECT l.*, "ts" AS "since", LEAST(COALESCE("killed", "next_ts"), COALESCE("next_ts", "killed")) AS "until" FROM "martsync.work".main."work_run_lives_user_segment" AS l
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
) AS s
ORDER BY s.user_point_id;
-- create_erasure_list
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_erasure_list
CREATE TABLE IF NOT EXISTS "martsync_internal"."erasure_list" (
  "digest" VARCHAR,
  "tag" BIGINT,
  "erased_until" BIGINT
);
-- create_id_names
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_id_names
CREATE TABLE IF NOT EXISTS "martsync_internal"."id_names" (
  "kind" VARCHAR,
  "id" VARCHAR,
  "name" VARCHAR
);
-- define_views user_point 3f171f9f0bac837a
-- define_views user_point 88ead48b841a146b
-- define_views user_point ea6727dd52f01835
-- define_views user_point_live 19325d7e5dbfea40
-- define_views user_point_live 48fb7b73fc020caa
-- define_views user_point_live cb587ed9fe07047e
-- define_views user_point_live 37e949e20c51fd4a
-- define_views user_point_parent a65dcb7dd8becaf7
-- define_views user_point_parent 09b03d8190e24945
-- define_views user_point_parent 536aba5734603fdc
-- define_views user_point_parent b44ec87f32d6a9c1
-- define_views user_point_parent_live bc475701bf2df5a2
-- define_views user_point_parent_live 1ad887911ebfde57
-- define_views user_point_parent_live aab757a3412343e1
-- define_views user_point_parent_live 31c9e73f6b228d7b
-- define_views user_point_parent_live 78d3ceb5edd19076
-- define_views
COMMENT ON TABLE "main"."user_segment" IS 'A user point''s membership of a segment, as of the last merge.';
-- define_views
COMMENT ON COLUMN "main"."user_segment"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
-- define_views
COMMENT ON COLUMN "main"."user_segment"."segment_id" IS 'The audience segment.';
-- define_views
COMMENT ON COLUMN "main"."user_segment"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
-- define_views
CREATE OR REPLACE VIEW "main"."user_segment_live" AS
WITH live_members AS (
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
  LEFT JOIN live_members AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
), newest AS (
  WITH candidates AS NOT MATERIALIZED (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM all_user_segment AS m
    LEFT JOIN live_members AS s ON s."user_point_id" = m."user_point_id"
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
-- define_views
COMMENT ON VIEW "main"."user_segment_live" IS 'A user point''s membership of a segment, with what has arrived since the last merge. Each read works it out anew.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_live"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_live"."segment_id" IS 'The audience segment.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_live"."ts" IS 'When the platform made the operation that this row comes from, in UTC.';
-- define_views user_profile 3505ba5f8f345bc2
-- define_views user_profile 1be63a701716b8c4
-- define_views user_profile eb6b964ac0603097
-- define_views user_profile 32101841fef8e020
-- define_views user_profile 2caecf7d8b97e365
-- define_views user_profile ca17234b055346c0
-- define_views user_profile_live c4a8b4fc086cd2dd
-- define_views user_profile_live adbd19e6382f81c3
-- define_views user_profile_live 536889fd7cbe0f7c
-- define_views user_profile_live aae5fffaf4e066a5
-- define_views user_profile_live af957b27d84bbf93
-- define_views user_profile_live 694f09babb3f421f
-- define_views user_profile_live aca2efb20ae10ecc
-- define_views user_account 64ce9ad11965d149
-- define_views user_account 7e28b374d5bae8bf
-- define_views user_account 793b039ef4f7caa8
-- define_views user_account 67b6fefb96b79f41
-- define_views user_account 5017911478db8f55
-- define_views user_account_live 3cffb1cfd08121f1
-- define_views user_account_live 14a356390ec7f30a
-- define_views user_account_live ba70432766502050
-- define_views user_account_live 9a81a2d29053f331
-- define_views user_account_live 173a989da7f279c8
-- define_views user_account_live 22e89f4121066eb0
-- define_views user_email 8276940cd2dbe39d
-- define_views user_email 5eb983374d7dcd0f
-- define_views user_email 485cc0596266399a
-- define_views user_email 5631680d9578913d
-- define_views user_email 48ce8e475ad40f74
-- define_views user_email_live 6a64f8b0804f20c4
-- define_views user_email_live d8d62bf52e3d321a
-- define_views user_email_live 96df5ecf3f9dcadf
-- define_views user_email_live 5b5914728e2c0226
-- define_views user_email_live 28603bf4483ce0e7
-- define_views user_email_live b14e14aeb3690839
-- define_views user_device_point 449d2b47ea7d1902
-- define_views user_device_point 07f75a8dbc9d2d1b
-- define_views user_device_point 87b48b2a001aa4e2
-- define_views user_device_point aeeaaca6a2215ab0
-- define_views user_device_point f6e8f080b6bde0ce
-- define_views user_device_point 57b2db91b0c6319f
-- define_views user_device_point abccd5f798385963
-- define_views user_device_point 7033a24c988258a3
-- define_views user_device_point 1527eaed7add4bad
-- define_views user_device_point b43ffa4980e074ed
-- define_views user_device_point_live 290eb87a4c1858a2
-- define_views user_device_point_live 88896a6d7de68ad3
-- define_views user_device_point_live 64c69dfaeea9aaae
-- define_views user_device_point_live 2b78ab1d9187f010
-- define_views user_device_point_live 7fbc218e88510866
-- define_views user_device_point_live 7f461ac5d7d3f047
-- define_views user_device_point_live f6e762b36cdebd07
-- define_views user_device_point_live 007a3f389621cb63
-- define_views user_device_point_live 4b00ac68ce6eb409
-- define_views user_device_point_live ac8c904dcc66a938
-- define_views user_device_point_live 18c3163db5b73612
-- define_views user_device_technical_id 5c3c70c6f6f66bb8
-- define_views user_device_technical_id 2bd20ce885159c2b
-- define_views user_device_technical_id a76106cb4f13f8b7
-- define_views user_device_technical_id a2af740489477fee
-- define_views user_device_technical_id 36d32f8b2638b454
-- define_views user_device_technical_id 7e76e3322671c6d5
-- define_views user_device_technical_id f1f40061890ec190
-- define_views user_device_technical_id b0d29a0b7c54948c
-- define_views user_device_technical_id 43f96a117d45d277
-- define_views user_device_technical_id 85aab8dc0a22ee9c
-- define_views user_device_technical_id_live 1066480f7a11e492
-- define_views user_device_technical_id_live e793c6bc27ab8076
-- define_views user_device_technical_id_live 8aac57b96d6a446d
-- define_views user_device_technical_id_live b60ad1319e74ef90
-- define_views user_device_technical_id_live fe3ecc83dfeddb84
-- define_views user_device_technical_id_live ed67b35690206aec
-- define_views user_device_technical_id_live e0e6fcd23b6d1d53
-- define_views user_device_technical_id_live 36a208c204faff45
-- define_views user_device_technical_id_live c7ff715d0d15cd0b
-- define_views user_device_technical_id_live db75bd95fecb77a5
-- define_views user_device_technical_id_live a77e67c7470d6c3c
-- define_views user_agent 4e58b8eaa3ec70e4
-- define_views user_agent 806ce7d4d408fc35
-- define_views user_agent 7f4dd79cba270a8e
-- define_views user_agent 1c1995a55f776643
-- define_views user_agent a02a28d0dd618573
-- define_views user_agent_live c3698618ef73ec02
-- define_views user_agent_live 2c3e15f5946a42d5
-- define_views user_agent_live 3d8e38ba38055810
-- define_views user_agent_live 740222ad558fa4ff
-- define_views user_agent_live 051651374b919bf8
-- define_views user_agent_live 47091ffd8ea1e6d8
-- define_views user_activity_live b37c9bbd7e8673ed
-- define_views user_activity_live 3db054eaace7b632
-- define_views user_activity_live d8dbe27ffe58e067
-- define_views user_activity_live b879c0f74487d760
-- define_views user_activity_live f07edba035c6e9f8
-- define_views user_activity_live ff77f9ecab02cbd0
-- define_views user_activity_live 88e81895d84e40b8
-- define_views user_activity_live 1beeb65953f7f629
-- define_views user_activity_live f8580ac7a04004b3
-- define_views user_event_live 8314781597df4e41
-- define_views user_event_live 431665a27618daaa
-- define_views user_event_live 53ae4993adf0bac0
-- define_views user_event_live afab026da309dfb7
-- define_views user_event_live 99feca7d2465f841
-- define_views user_event_live 6648d402bba490fa
-- define_views user_event_live a93989cadd6b64e5
-- define_views user_event_live dbf5f7594f10b7ef
-- define_views user_event_live 8f01ec0cb5412343
-- define_views user_event_live b4f85c3be4e96856
-- define_views user_event_live 3177fdaa71911a4f
-- define_views user_computed_field 6b0cdbc676a7b30a
-- define_views user_computed_field dd823797fc1e0aad
-- define_views user_computed_field 8d946148a1a5dc92
-- define_views user_computed_field e535c0fb4bdd0cb9
-- define_views user_computed_field 919d2d5387d5c5d3
-- define_views user_computed_field_live 06117f8d5a1f2102
-- define_views user_computed_field_live 80e065100c099b2c
-- define_views user_computed_field_live a7802b74229c08c4
-- define_views user_computed_field_live a47c64618a84d087
-- define_views user_computed_field_live 541f61ea4e66f2cd
-- define_views user_computed_field_live 7c29764097253308
-- define_views user_ml_function 9782d45037de7920
-- define_views user_ml_function 4319ce37f535706d
-- define_views user_ml_function 2a655e17f4033ab6
-- define_views user_ml_function ba90e28cbf4e0fbc
-- define_views user_ml_function fbf24c5dfc9b649b
-- define_views user_ml_function 5c6e5361afe28adf
-- define_views user_ml_function_live 68d726c735bb2c3b
-- define_views user_ml_function_live 0eb15a0308bc3d83
-- define_views user_ml_function_live 00267d901729dbae
-- define_views user_ml_function_live 4e7c9d397c515eb1
-- define_views user_ml_function_live e20e158453109182
-- define_views user_ml_function_live daf81af3e3bf2683
-- define_views user_ml_function_live 447a20004018bfca
-- define_views
COMMENT ON TABLE "main"."user_segment_history" IS 'A user point''s membership of a segment, for each period in which it stayed the same.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_history"."user_point_id" IS 'The user point. After a user point merge, the one that was kept.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_history"."segment_id" IS 'The audience segment.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_history"."valid_from" IS 'The first moment of the period, in UTC.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_history"."valid_to" IS 'The first moment after the period, in UTC, or NULL while the row is in state.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_history"."end_reason" IS 'Why the period ended: updated, deleted, expired or user_point_deleted.';
-- define_views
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
-- define_views
COMMENT ON VIEW "main"."user_segment_daily" IS 'The size of a segment on a day, from its first member to the last merge.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_daily"."day" IS 'The day, in UTC.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_daily"."segment_id" IS 'The audience segment.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_daily"."members" IS 'Its members at the end of the day.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_daily"."entered" IS 'The memberships that began that day.';
-- define_views
COMMENT ON COLUMN "main"."user_segment_daily"."exited" IS 'The memberships that ended that day.';
-- define_views user_identity b05b0b3d175fe3c9
-- define_views user_identity bbd7b8e866af0d0c
-- define_views user_identity 621f90c987960519
-- define_views user_identity 06b2e36e96854610
-- define_views user_identity 95e0d6ac022bf5af
-- define_views user_identity 3a7d2278c41604bc
-- define_views
COMMENT ON TABLE "main"."martsync_changes" IS 'A user point whose rows in a state table a merge may have changed. Kept for 30 days.';
-- define_views
COMMENT ON COLUMN "main"."martsync_changes"."table_name" IS 'The state table.';
-- define_views
COMMENT ON COLUMN "main"."martsync_changes"."user_point_id" IS 'The user point, which may have been merged away or deleted.';
-- define_views
COMMENT ON COLUMN "main"."martsync_changes"."merged_at" IS 'The clock of the merge, in UTC.';
-- define_views
CREATE OR REPLACE VIEW "main"."martsync_names" AS
SELECT "kind", "id", "name" FROM "martsync_internal"."id_names";
-- define_views
COMMENT ON VIEW "main"."martsync_names" IS 'The name of an id, as given to martsync names.';
-- define_views
COMMENT ON COLUMN "main"."martsync_names"."kind" IS 'segment, channel or compartment.';
-- define_views
COMMENT ON COLUMN "main"."martsync_names"."id" IS 'The id, as text.';
-- define_views
COMMENT ON COLUMN "main"."martsync_names"."name" IS 'Its name.';
-- define_views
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
-- define_views
COMMENT ON VIEW "main"."martsync_freshness" IS 'How recent a state table is.';
-- define_views
COMMENT ON COLUMN "main"."martsync_freshness"."table_name" IS 'The state table.';
-- define_views
COMMENT ON COLUMN "main"."martsync_freshness"."merged_at" IS 'The clock of the last merge that brought it up to date, in UTC.';
-- define_views
COMMENT ON COLUMN "main"."martsync_freshness"."newest_ts" IS 'The greatest ts among its rows.';
-- write_meta f1cdd81fad262cfc
-- define_typed_view user_activity_detail ebef71894d0f7e86
-- define_typed_view user_activity_detail c87c6357bf5fbc1d
-- define_typed_view user_activity_detail 708ab3841a2f8089
-- define_typed_view user_activity_detail 933e2b7baa0e6923
-- define_typed_view user_activity_detail 5bb811cf5f81b1e3
-- define_typed_view user_activity_detail 9f25c8fd7b313784
-- define_typed_view user_activity_detail 551713309122e3dc
-- define_typed_view user_activity_detail b1960e918298b436
-- define_typed_view user_activity_detail 9e0ab18209de4885
-- define_typed_view user_activity_detail 5c34ecd4c98ead6c
-- define_typed_view user_activity_detail 097079eefae9a775
-- define_typed_view user_activity_detail 4a4a4ce69cc6b31b
-- define_typed_view user_activity_detail 5c62fae8362ec3b0
-- define_typed_view user_activity_detail 13c42b6862b4c32d
-- define_typed_view user_activity_detail 64168aa445e00dde
-- define_typed_view user_activity_detail d3bbe8c948821d16
-- define_typed_view user_activity_detail f7ced8c00cc86ac1
-- define_typed_view user_activity_detail acd1cd9c50bd1171
-- define_typed_view user_activity_detail 57153c708bab1ab6
-- define_typed_view user_activity_detail c9858c3ca501ead3
-- define_typed_view user_activity_detail 554f8e9d16381fd5
-- define_typed_view user_activity_detail bfbd63352b99c6a3
-- define_typed_view user_activity_detail 67e0f9c26426daf7
-- define_typed_view user_activity_detail 571246516f9d4a77
-- define_typed_view user_event_detail fbd6bdeb04a6a913
-- define_typed_view user_event_detail 2dd9d823b6989bc9
-- define_typed_view user_event_detail 6d72ff1b81eefc56
-- define_typed_view user_event_detail 95fa236e59731ace
-- define_typed_view user_event_detail e9904e4a982c8891
-- define_typed_view user_event_detail fcb467911426211d
-- define_typed_view user_event_detail bf6f71398a8213c0
-- define_typed_view user_event_detail a08290697caf8901
-- define_typed_view user_event_detail c0eeb6229cfb03a5
-- define_typed_view user_event_detail a36f5706f2c74872
-- define_typed_view user_event_detail 8ad13f78376dac74
-- define_typed_view user_event_detail 8bd8e4bf7e9365a0
-- define_typed_view user_event_detail 0570ac5bea485fee
-- define_typed_view user_event_detail f33ae9ce0a96e084
-- define_typed_view user_event_detail bf1dd2d5fe563c61
-- define_typed_view user_event_detail 3aaace8e01ef8f4f
-- define_typed_view user_event_item de84531c31fe9107
-- define_typed_view user_event_item 00caa5e32284df42
-- define_typed_view user_event_item eb8fa44099453e3a
-- define_typed_view user_event_item da6653bca52f19d4
-- define_typed_view user_event_item e9bd05a4205606be
-- define_typed_view user_event_item ae9c5cd814f20aef
-- define_typed_view user_event_item 3f3c7e9b998c4f9c
-- define_typed_view user_event_item c68ac633d4fcf58b
-- define_typed_view user_event_item 128d599eea8d268f
-- define_typed_view user_event_item fffba5ddc88d410e
-- define_typed_view user_event_item 912ce159a58db5da
-- define_typed_view user_event_item 198542b432bfdcee
-- define_typed_view user_event_item 9638c21058991d3c
-- define_typed_view user_event_item 8abef3b6483b09c0
-- define_typed_view user_event_item fcd89cc5513866fb
-- define_typed_view user_event_item e6121ea7c35faafe
-- define_typed_view user_event_item aa439fd75ca39d13
-- define_typed_view user_event_item eb2013890b8fa3c6
-- define_typed_view user_event_item 6711abd861f95238
-- define_typed_view user_event_item 6979561a3c1c610a
-- define_typed_view user_event_item 8dc009bdc571c6f2
-- define_typed_view user_event_item 4c105d2dd1672013
-- define_typed_view user_event_item 394fb35280b19ed2
-- write_meta e34c854b2d6aefa2
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_lives_user_segment";
-- index_new_keys user_hash 1423e9ce34597844
-- clear_new_ids
DELETE FROM "martsync_internal"."new_ids" WHERE TRUE;
-- read_meta
SELECT "name", "value" FROM "martsync_internal"."meta";
-- write_meta 4ae2b94fff64f334
-- read_fingerprints
SELECT "record_name", "folder", SUM("file_count") AS "file_count", SUM("checksum") AS "checksum"
FROM "martsync_internal"."merged_files"
GROUP BY "record_name", "folder";
-- create_user_point_log 5c7332ffdf86d0d4
-- create_user_point_log 08e516fe1612e66e
-- create_user_point_log ec658b23b38caf89
-- create_user_point_log 0139eeae8cf5ded5
-- write_meta 9b0f9c560c0c1a49
-- list_new_user_point 821bd12c2ecdac7f
-- reduce_user_point 0c611b0203488997
-- record_progress_user_point e34851a95d6b5395
-- create_user_point_parent_log 5c7332ffdf86d0d4
-- create_user_point_parent_log 08e516fe1612e66e
-- create_user_point_parent_log d220a1f8e0a9ea71
-- create_user_point_parent_log c72c12b4aee9567f
-- reduce_user_point_parent 4a322f45df4c624b
-- record_progress_user_point_parent b9f1b0d14acc902e
-- create_user_segment_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_user_segment_log
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
-- create_user_segment_log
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
-- create_user_segment_log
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
SELECT s."ts", s."op", s."user_point_id", s."segment_id", s."expiration_ts", s."last_modified_ts", s."batch", s."reconcile_run"
FROM (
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
  ) AS r
) AS s
ORDER BY s.user_point_id;
-- history_add_user_segment
INSERT INTO "martsync_internal"."versions_user_segment" ("ts", "op", "user_point_id", "segment_id", "expiration_ts", "last_modified_ts", "batch", "reconcile_run", "id_hash_1", "id_hash_2")
SELECT s."ts", s."op", s."user_point_id", s."segment_id", s."expiration_ts", s."last_modified_ts", s."batch", s."reconcile_run", s."id_hash_1", s."id_hash_2"
FROM (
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
  WHERE TRUE
) AS s
ORDER BY s.user_point_id;
-- record_progress_user_segment
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');
-- create_user_profile_log 5c7332ffdf86d0d4
-- create_user_profile_log 08e516fe1612e66e
-- create_user_profile_log 67b0a4523c1ab925
-- create_user_profile_log 68168b94a69db200
-- list_new_user_profile 55f2af5d7e3597d7
-- reduce_user_profile fffe95ccb34ddf40
-- record_progress_user_profile 50049d5d1fe6691a
-- create_user_account_log 5c7332ffdf86d0d4
-- create_user_account_log 08e516fe1612e66e
-- create_user_account_log ea98baa78f7b8e38
-- create_user_account_log daae7d29d6d40284
-- list_new_user_account 32a992d2e3b6d961
-- reduce_user_account ffd487b76a9b4822
-- record_progress_user_account eaf8807441be38f4
-- create_user_email_log 5c7332ffdf86d0d4
-- create_user_email_log 08e516fe1612e66e
-- create_user_email_log 582553c68c15fe17
-- create_user_email_log 998c5acd3a16748b
-- list_new_user_email 40339414eab8bdb5
-- reduce_user_email 5ea69941bb55a549
-- record_progress_user_email 7c0f8f32a6a2e4d4
-- create_user_device_point_log 5c7332ffdf86d0d4
-- create_user_device_point_log 08e516fe1612e66e
-- create_user_device_point_log dddff4afbf5da90c
-- create_user_device_point_log 31300f964274dd83
-- list_new_user_device_point 872fa5360ad2077d
-- reduce_user_device_point b12e17d047653ba8
-- record_progress_user_device_point 104c6f8a349307d0
-- create_user_device_technical_id_log 5c7332ffdf86d0d4
-- create_user_device_technical_id_log 08e516fe1612e66e
-- create_user_device_technical_id_log eade1318a265adef
-- create_user_device_technical_id_log d7c8a3babdfb8a2b
-- list_new_user_device_technical_id db769e59dd2bad8f
-- reduce_user_device_technical_id 36733b3b8672fa82
-- record_progress_user_device_technical_id 0d10a4eeef13cdcb
-- create_user_agent_log 5c7332ffdf86d0d4
-- create_user_agent_log 08e516fe1612e66e
-- create_user_agent_log f3386d4026c1019b
-- create_user_agent_log fb6a29c2e81aa10f
-- list_new_user_agent 66ca063f9037a5dc
-- reduce_user_agent 7f4d8d49422d3759
-- record_progress_user_agent d99be22578fcf8e4
-- create_user_activity_log 5c7332ffdf86d0d4
-- create_user_activity_log 08e516fe1612e66e
-- create_user_activity_log 5139a37ff47bc204
-- create_user_activity_log 55488506cffb9a6c
-- list_new_user_activity fcf3a6b873fcb11f
-- reduce_user_activity 0385e452d7f033b1
-- record_progress_user_activity ffef9638ab256371
-- create_user_event_log
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_user_event_log
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
-- create_user_event_log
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
-- create_user_event_log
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
SELECT s."ts", s."op", s."user_point_id", s."activity_key", s."event_id", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."batch", s."reconcile_run", s."day", s."key_hash"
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
) AS s;
-- record_progress_user_event
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');
-- create_user_computed_field_log 5c7332ffdf86d0d4
-- create_user_computed_field_log 08e516fe1612e66e
-- create_user_computed_field_log 69e3339892b5369d
-- create_user_computed_field_log 9e015fd8ef10d0f2
-- list_new_user_computed_field 5fb6c0b5bab0966c
-- reduce_user_computed_field 0bc2ff94702d178f
-- record_progress_user_computed_field 603df991465abac7
-- create_user_ml_function_log 5c7332ffdf86d0d4
-- create_user_ml_function_log 08e516fe1612e66e
-- create_user_ml_function_log 3852023fe5a26900
-- create_user_ml_function_log 8187bdac2db5f869
-- list_new_user_ml_function f8364ad55a40b102
-- reduce_user_ml_function 25239a100fef3d31
-- record_progress_user_ml_function 1489b1eb7a489c62
-- count_link_changes memory_user_point_parent 9cc4e9fd1410a840
-- find_linked_families
CREATE OR REPLACE TABLE "martsync.work".main."work_run_linked" AS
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
CREATE OR REPLACE TABLE "martsync.work".main."work_run_tree" AS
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
JOIN "martsync.work".main."work_run_linked" AS f ON f."user_point_id" = l."user_point_id";
-- climb_tree
MERGE INTO "martsync.work".main."work_run_tree" AS t
USING (
  SELECT n."user_point_id", COALESCE(up."top_id", n."top_id") AS "top_id",
    LEAST(n."lowest_id", COALESCE(up."lowest_id", n."lowest_id")) AS "lowest_id",
    n."depth" + COALESCE(up."depth", 0) AS "depth", GREATEST(n."height", COALESCE(down."height", 0)) AS "height"
  FROM "martsync.work".main."work_run_tree" AS n
  LEFT JOIN "martsync.work".main."work_run_tree" AS up ON up."user_point_id" = n."top_id"
  LEFT JOIN (SELECT "top_id", MAX("depth" + "height") AS "height" FROM "martsync.work".main."work_run_tree" GROUP BY "top_id") AS down
    ON down."top_id" = n."user_point_id"
  WHERE up."user_point_id" IS NOT NULL OR down."top_id" IS NOT NULL
) AS s
ON t."user_point_id" = s."user_point_id"
WHEN MATCHED THEN
  UPDATE SET "top_id" = s."top_id", "lowest_id" = s."lowest_id", "depth" = s."depth", "height" = s."height";
-- start_paths
CREATE OR REPLACE TABLE "martsync.work".main."work_run_paths" AS
SELECT "user_point_id", "exit_id" AS "ancestor_id", "exit_ts" AS "since_ts", CAST(1 AS BIGINT) AS "steps",
  FALSE AS "relay", "survivor_id", "link_ts"
FROM (SELECT "user_point_id", "top_id" AS "survivor_id", "link_ts", "depth", "height", "parent_id" AS "exit_id", "link_ts" AS "exit_ts",
   CASE WHEN "height" >= 8 THEN "user_point_id" END AS "chain_id"
 FROM "martsync.work".main."work_run_tree") AS c;
-- apply_links
CREATE OR REPLACE TEMP TABLE differing AS
WITH deleted_user_point AS (
  SELECT "user_point_id", MAX("ts") AS "ts" FROM (
    SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
    FROM (
      SELECT "user_point_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
        FROM (
          SELECT d."user_point_id", d."ts"
          FROM "martsync_internal"."memory_user_point" AS d
          LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_paths" WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
          WHERE d."op" = 'DELETE'
            AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_paths" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id"
    ) AS d
    CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
    LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_paths" WHERE "user_point_id" <> "ancestor_id") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
    WHERE side."itself" OR d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id"
), people AS (
  SELECT f."user_point_id", COALESCE(n."survivor_id", f."user_point_id") AS "survivor_id", x."ts" AS "deleted_ts",
    COALESCE(o."survivor_id", f."user_point_id") AS "old_survivor_id", o."deleted_ts" AS "old_deleted_ts",
    o."batch" AS "old_batch", o."reread_batch"
  FROM "martsync.work".main."work_run_linked" AS f
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_paths" WHERE "ancestor_id" = "survivor_id") AS n ON n."user_point_id" = f."user_point_id"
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
  LEFT JOIN "martsync.work".main."work_run_paths" AS p ON p."user_point_id" = c."user_point_id"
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
  WHERE c."user_point_id" IN (SELECT "user_point_id" FROM "martsync.work".main."work_run_linked")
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
  OR w."reread_batch" IS DISTINCT FROM c."reread_batch";
-- apply_links
DELETE FROM "martsync_internal"."links" WHERE rowid IN (SELECT "address" FROM differing);
-- apply_links
INSERT INTO "martsync_internal"."links" ("user_point_id", "ancestor_id", "since_ts", "relay", "survivor_id", "link_ts", "deleted_ts", "family_deleted_ts", "batch", "reread_batch")
SELECT s."user_point_id", s."ancestor_id", s."since_ts", s."relay", s."survivor_id", s."link_ts", s."deleted_ts", s."family_deleted_ts", s."batch", s."reread_batch"
FROM (
  SELECT * FROM differing WHERE NOT "gone"
) AS s;
-- apply_links
DELETE FROM differing;
-- read_batches
SELECT "table_name", MAX("batch") AS "batch" FROM "martsync_internal"."new_ids" GROUP BY "table_name"
UNION ALL SELECT 'links', COALESCE(MAX("batch"), -1) FROM "martsync_internal"."links";
-- count_crossings memory_user_point d22956a9d5a35b24
-- write_meta 0912841217d085e7
-- find_changed_families
CREATE OR REPLACE TABLE "martsync.work".main."work_run_families" AS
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
CREATE OR REPLACE TABLE "martsync.work".main."work_run_family_links" AS
SELECT * FROM "martsync_internal"."links" WHERE "user_point_id" IN (SELECT "user_point_id" FROM "martsync.work".main."work_run_families");
-- merge_user_point fc67db2269f2247b
-- merge_user_point 5b69bb490ceb1047
-- merge_user_point dd845a74e095f00e
-- merge_user_point 95ee1617dad25d32
-- merge_user_point_parent 290a760e3eacb2ca
-- merge_user_point_parent 6af0b967a2e4c530
-- merge_user_point_parent 8af52d0b7e4c1234
-- merge_user_point_parent 95ee1617dad25d32
-- merge_user_segment
CREATE OR REPLACE TEMP TABLE differing AS
WITH family AS (
  SELECT "user_point_id" FROM "martsync.work".main."work_run_families" WHERE "table_name" = 'user_segment'
), records_user_segment AS (
  SELECT * FROM "martsync_internal"."memory_user_segment" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
), deleted_user_segment AS (
  SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
    SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
    UNION ALL SELECT m."user_point_id", m."segment_id", d."ts"
    FROM records_user_segment AS m
    JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = m."user_point_id"
    JOIN (
      SELECT "user_point_id", "segment_id", MAX("ts") AS "ts" FROM (
        SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
        FROM (
          SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
        WHERE side."itself" OR d."ts" >= r."since_ts"
      ) AS deletes
      GROUP BY "user_point_id", "segment_id"
    ) AS d ON d."user_point_id" = r."ancestor_id" AND d."segment_id" = m."segment_id"
    WHERE d."ts" >= r."since_ts"
  ) AS deletes
  GROUP BY "user_point_id", "segment_id"
), living_user_segment AS (
  SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_segment AS m
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
  LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
  WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
    AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l."survivor_id", l."segment_id"
      ORDER BY l."ts" DESC, l."last_modified_ts" DESC, md5(COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || COALESCE('=' || CAST(epoch_us(l."last_modified_ts") AS VARCHAR), '-')) DESC
    ) AS "place"
    FROM (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_segment AS m
      LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_segment ON deleted_user_segment."user_point_id" = m."user_point_id" AND deleted_user_segment."segment_id" = m."segment_id"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_segment."ts" IS NULL OR m."ts" > deleted_user_segment."ts")
    ) AS l
  ) AS ranked
  WHERE "place" = 1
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
  OR w."ts" IS DISTINCT FROM c."ts";
-- merge_user_segment
DELETE FROM "main"."user_segment" WHERE rowid IN (SELECT "address" FROM differing);
-- merge_user_segment
INSERT INTO "main"."user_segment" ("user_point_id", "segment_id", "ts")
SELECT s."user_point_id", s."segment_id", s."ts"
FROM (
  SELECT * FROM differing WHERE NOT "gone"
) AS s;
-- merge_user_segment
DELETE FROM differing;
-- history_lives_user_segment
CREATE OR REPLACE TABLE "martsync.work".main."work_run_lives_user_segment" AS
WITH family AS (
  SELECT "user_point_id" FROM "martsync.work".main."work_run_families" WHERE "table_name" = 'user_segment'
), records_user_segment AS (
  SELECT * FROM "martsync_internal"."versions_user_segment" WHERE "user_point_id" IN (SELECT "user_point_id" FROM family)
), lookups AS (
  SELECT COALESCE(r."ancestor_id", m."user_point_id") AS "user_point_id",
    GREATEST(m."ts", COALESCE(r."since_ts", m."ts")) AS "ts",
    m."user_point_id" AS "own_id", m."ts" AS "own_ts", m."segment_id"
  FROM records_user_segment AS m
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "user_point_id" <> "ancestor_id") AS r ON r."user_point_id" = CASE WHEN NOT side."itself" THEN m."user_point_id" END
  WHERE m."op" = 'UPDATE' AND (side."itself" OR r."ancestor_id" IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."ts"
  FROM (
    SELECT d."user_point_id", d."ts"
    FROM "martsync_internal"."memory_user_point" AS d
    LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS own ON own."user_point_id" = d."user_point_id"
    WHERE d."op" = 'DELETE'
      AND NOT (own."link_ts" IS NOT NULL AND epoch_us(d."ts") >= epoch_us(own."link_ts") - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
  WHERE side."itself" OR d."ts" >= r."since_ts"
), deletes_user_segment AS (
  SELECT COALESCE(r."user_point_id", d."user_point_id") AS "user_point_id", d."segment_id", d."ts"
  FROM (
    SELECT "user_point_id", "segment_id", "ts" FROM records_user_segment WHERE "op" = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS "itself" UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "relay") AS r ON r."ancestor_id" = CASE WHEN NOT side."itself" THEN d."user_point_id" END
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
  LEFT JOIN (SELECT * FROM "martsync.work".main."work_run_family_links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
  WHERE m."op" = 'UPDATE' AND (d."killed" IS NULL OR d."killed" > m."ts")
) AS m;
-- history_merge_user_segment
CREATE OR REPLACE TEMP TABLE differing AS
WITH family AS (
  SELECT "user_point_id" FROM "martsync.work".main."work_run_families" WHERE "table_name" = 'user_segment'
), comebacks AS (
  SELECT r.*, COALESCE(MAX(COALESCE(r."killed", TIMESTAMP '9999-12-31 23:59:59.999999')) OVER (
      PARTITION BY r."survivor_id", r."segment_id", gap."place" ORDER BY r."place"
      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ), gap."killed") AS "since",
    LEAST(COALESCE(r."killed", gap."next_ts"), COALESCE(gap."next_ts", r."killed")) AS "until"
  FROM (SELECT * FROM "martsync.work".main."work_run_lives_user_segment" WHERE "killed" < "next_ts" OR ("killed" IS NOT NULL AND "next_ts" IS NULL)) AS gap
  JOIN (SELECT * FROM "martsync.work".main."work_run_lives_user_segment" WHERE "next_killed" < "killed" OR ("next_killed" IS NOT NULL AND "killed" IS NULL)) AS r
    ON r."survivor_id" = gap."survivor_id" AND r."segment_id" = gap."segment_id"
  WHERE r."place" > gap."place" AND (r."killed" IS NULL OR r."killed" > gap."killed")
), winning AS (
  SELECT l.*, "ts" AS "since", LEAST(COALESCE("killed", "next_ts"), COALESCE("next_ts", "killed")) AS "until" FROM "martsync.work".main."work_run_lives_user_segment" AS l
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
  OR w."end_reason" IS DISTINCT FROM c."end_reason";
-- history_merge_user_segment
DELETE FROM "main"."user_segment_history" WHERE rowid IN (SELECT "address" FROM differing);
-- history_merge_user_segment
INSERT INTO "main"."user_segment_history" ("user_point_id", "segment_id", "valid_from", "valid_to", "end_reason")
SELECT s."user_point_id", s."segment_id", s."valid_from", s."valid_to", s."end_reason"
FROM (
  SELECT * FROM differing WHERE NOT "gone"
) AS s;
-- history_merge_user_segment
DELETE FROM differing;
-- merge_user_profile 31e377fc306be381
-- merge_user_profile bb8d0efc38e3f1f1
-- merge_user_profile ab906a2811721992
-- merge_user_profile 95ee1617dad25d32
-- merge_user_account d314adde27e056e3
-- merge_user_account dc1f7f1180b2d187
-- merge_user_account e767365b6d9d2537
-- merge_user_account 95ee1617dad25d32
-- merge_user_email bd24702be76cf35e
-- merge_user_email d8245484185b0ed2
-- merge_user_email c7f1fb33c61c210c
-- merge_user_email 95ee1617dad25d32
-- merge_user_device_point c6fc8733299b30ef
-- merge_user_device_point c09d86ee3f665d84
-- merge_user_device_point c8005798cd72c7cc
-- merge_user_device_point 95ee1617dad25d32
-- merge_user_device_technical_id 3fe126791d5abc49
-- merge_user_device_technical_id aec54cfdd427d9f4
-- merge_user_device_technical_id 06768def72248848
-- merge_user_device_technical_id 95ee1617dad25d32
-- merge_user_agent fe1c164242861c04
-- merge_user_agent 1c13f5eb15dbe2ee
-- merge_user_agent 9aa9aa28ee755580
-- merge_user_agent 95ee1617dad25d32
-- find_activity_keys
CREATE OR REPLACE TABLE "martsync.work".main."work_run_activity_keys" AS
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
SELECT DISTINCT epoch_us("day") AS "micros" FROM "martsync.work".main."work_run_activity_keys";
-- merge_user_activity be9dd7766e9b652e
-- merge_user_activity 6c5cc0d68fb67035
-- merge_user_activity 4b9f87093a137df7
-- merge_user_activity 95ee1617dad25d32
-- overlay_user_activity 7a519c5fed45bfe2
-- overlay_user_activity 3d79014d23425928
-- overlay_user_activity 3280ae34859bf6e8
-- overlay_user_activity 95ee1617dad25d32
-- find_newest_activities
CREATE OR REPLACE TABLE "martsync.work".main."work_run_newest_activities" AS
WITH records_user_event AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_event"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM "martsync.work".main."work_run_activity_keys")
), records_user_activity AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_activity"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM "martsync.work".main."work_run_activity_keys")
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
CREATE OR REPLACE TEMP TABLE differing AS
WITH records_user_event AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_event"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM "martsync.work".main."work_run_activity_keys")
), records_user_activity AS (
  SELECT * FROM "martsync_internal"."memory_by_day_user_activity"
  WHERE ("day" >= TIMESTAMP '2026-07-01 00:00:00.000' AND "day" < TIMESTAMP '2026-07-02 00:00:00.000')
    AND "key_hash" IN (SELECT "key_hash" FROM "martsync.work".main."work_run_activity_keys")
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
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l."survivor_id", l."activity_key", l."event_id"
      ORDER BY l."ts" DESC, md5(COALESCE('=' || l."channel_id", '-') || '|' || COALESCE('=' || l."event_name", '-') || '|' || COALESCE('=' || CAST(epoch_us(l."expiration_ts") AS VARCHAR), '-') || '|' || CASE WHEN l."data" IS NULL THEN '-' ELSE '=' END || COALESCE(l."data", '')) || md5(COALESCE('=' || l."user_identifiers", '-')) DESC
    ) AS "place"
    FROM (
      SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m.* FROM records_user_event AS m
      LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
      LEFT JOIN deleted_user_event ON deleted_user_event."user_point_id" = m."user_point_id" AND deleted_user_event."activity_key" = m."activity_key" AND deleted_user_event."event_id" = m."event_id"
      LEFT JOIN deleted_owner ON deleted_owner."user_point_id" = m."user_point_id" AND deleted_owner."activity_key" = m."activity_key"
      WHERE m."op" = 'UPDATE' AND (s."deleted_ts" IS NULL OR m."ts" > s."deleted_ts")
        AND (deleted_user_event."ts" IS NULL OR m."ts" > deleted_user_event."ts")
        AND (deleted_owner."ts" IS NULL OR m."ts" > deleted_owner."ts")
    ) AS l
  ) AS ranked
  WHERE "place" = 1
), fed_twice AS (
  SELECT * FROM (
    SELECT COALESCE(s."survivor_id", m."user_point_id") AS "survivor_id", m."activity_key",
      MAX(CASE WHEN SUBSTR(m."event_id", 15, 1) = '5' THEN m."ts" END) AS "derived_ts",
      MAX(CASE WHEN NOT SUBSTR(m."event_id", 15, 1) = '5' THEN m."ts" END) AS "other_ts"
    FROM records_user_event AS m
    LEFT JOIN (SELECT * FROM "martsync_internal"."links" WHERE "ancestor_id" = "survivor_id") AS s ON s."user_point_id" = m."user_point_id"
    WHERE m."op" = 'UPDATE'
    GROUP BY COALESCE(s."survivor_id", m."user_point_id"), m."activity_key"
  ) AS kinds
  WHERE "derived_ts" IS NOT NULL AND "other_ts" IS NOT NULL
), not_superseded AS (
  SELECT e.* FROM newest AS e
  LEFT JOIN "martsync.work".main."work_run_newest_activities" AS a ON a."survivor_id" = e."survivor_id" AND a."activity_key" = e."activity_key"
  LEFT JOIN fed_twice AS f ON f."survivor_id" = e."survivor_id" AND f."activity_key" = e."activity_key"
  WHERE CASE WHEN SUBSTR(e."event_id", 15, 1) = '5' THEN NOT (COALESCE(a."ts" > e."ts", FALSE) OR COALESCE(f."other_ts" > e."ts", FALSE))
    ELSE f."derived_ts" IS NULL OR COALESCE(a."ts" > f."derived_ts", FALSE) OR COALESCE(f."other_ts" > f."derived_ts", FALSE) END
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
  OR CAST(CAST(w."data" AS JSON) AS VARCHAR) IS DISTINCT FROM CAST(CAST(c."data" AS JSON) AS VARCHAR);
-- merge_user_event
DELETE FROM "martsync_internal"."base_user_event" WHERE rowid IN (SELECT "address" FROM differing);
-- merge_user_event
INSERT INTO "martsync_internal"."base_user_event" ("user_point_id", "event_id", "activity_key", "channel_id", "event_name", "user_identifiers", "expiration_ts", "data", "ts")
SELECT s."user_point_id", s."event_id", s."activity_key", s."channel_id", s."event_name", s."user_identifiers", s."expiration_ts", s."data", s."ts"
FROM (
  SELECT * FROM differing WHERE NOT "gone"
) AS s;
-- merge_user_event
DELETE FROM differing;
-- overlay_user_event
CREATE OR REPLACE TEMP TABLE differing AS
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
  OR w."family_deleted_ts" IS DISTINCT FROM c."family_deleted_ts";
-- overlay_user_event
DELETE FROM "martsync_internal"."overlay_user_event" WHERE rowid IN (SELECT "address" FROM differing);
-- overlay_user_event
INSERT INTO "martsync_internal"."overlay_user_event" ("user_point_id", "survivor_id", "family_deleted_ts")
SELECT s."user_point_id", s."survivor_id", s."family_deleted_ts"
FROM (
  SELECT * FROM differing WHERE NOT "gone"
) AS s;
-- overlay_user_event
DELETE FROM differing;
-- merge_user_computed_field 5141eb773bb67168
-- merge_user_computed_field 5772ff50f77e1e85
-- merge_user_computed_field 46a69c9866fa0744
-- merge_user_computed_field 95ee1617dad25d32
-- merge_user_ml_function 78677e279f278544
-- merge_user_ml_function 29fad9ece8cb28ed
-- merge_user_ml_function a56a1c1e52eda31a
-- merge_user_ml_function 95ee1617dad25d32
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
-- write_meta 18dde57215ceab8c
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_linked";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_tree";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_paths";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_families";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_family_links";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_lives_user_segment";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_activity_keys";
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."work_run_newest_activities";
-- index_new_keys user_hash 1423e9ce34597844
-- clear_new_ids
DELETE FROM "martsync_internal"."new_ids" WHERE TRUE;
-- read_meta
SELECT "name", "value" FROM "martsync_internal"."meta";
-- create_event_tables
CREATE SCHEMA IF NOT EXISTS "martsync_internal";
-- create_event_tables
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
-- create_tracking_event_log
CREATE TABLE IF NOT EXISTS "martsync_internal"."log_files" (id BIGINT, name VARCHAR, identity VARCHAR);
-- create_tracking_event_log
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
-- create_tracking_event_log
CREATE VIEW IF NOT EXISTS "main"."tracking_event_log" AS SELECT * EXCLUDE (file_id) FROM "martsync_internal"."records_tracking_event";
-- gather_events
CREATE OR REPLACE TABLE "martsync.work".main."events_work_run_batch" AS
SELECT l."ts", l."type", l."table_stem", l."undated", l."id", l."workspace_id", l."write_key_id", l."write_key_name", l."user_id", l."anonymous_id", l."event", l."properties", l."traits", l."context", l."received_at", l."sent_at", l."group_id", l."name", l."category", l."server_ip", l."consent_string", l."us_privacy", l."consent_categories"
FROM (SELECT * FROM "martsync_internal"."records_tracking_event"
WHERE file_id IN (SELECT id FROM "martsync_internal"."log_files" WHERE identity IN ('TrackingEventRecord/year=2026/month=07/day=01/hour=12/100000000000_0'))) AS l;
-- read_source_hours
SELECT "write_key_id", MIN("micros") AS "first_micros", MAX("micros") AS "last_micros"
FROM (
  SELECT b."write_key_id", GREATEST(epoch_us(b."received_at"), 1782907200000000) AS "micros"
  FROM "martsync.work".main."events_work_run_batch" AS b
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
  FROM "martsync.work".main."events_work_run_batch" AS b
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
-- create_event_table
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
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."id" IS 'The messageId of the call, or a generated UUID.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."workspace_id" IS 'The workspace, from the configuration.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."write_key_id" IS 'The id of the source that sent it.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."write_key_name" IS 'The name of the source that sent it.';
-- describe_event_table user_id 2f2fbd799b0c546e
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."anonymous_id" IS 'The id that the SDK gave the browser or device.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."event" IS 'The name of the event, or else of a custom type of call.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."properties" IS 'The properties of the call, as JSON.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."traits" IS 'The traits of the user or group, as JSON.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."context" IS 'The context of the call and of its batch, as JSON.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."timestamp" IS 'When it happened, in UTC.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."received_at" IS 'When martsync received it, in UTC.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."sent_at" IS 'When the SDK sent it, by its own clock, in UTC.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."group_id" IS 'The group.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."name" IS 'The name of the page or screen.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."category" IS 'The category of the page or screen.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."server_ip" IS 'The address that the request came from.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."consent_string" IS 'The consent string that came with the call.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."us_privacy" IS 'The US privacy string that came with the call.';
-- describe_event_table
COMMENT ON COLUMN "signalsmith_events"."tracks"."consent_categories" IS 'Whether each category of consent was granted, as JSON.';
-- insert_events user_id 65fe2695b346bdd6
-- drop_work_table
DROP TABLE IF EXISTS "martsync.work".main."events_work_run_batch";
-- record_progress_tracking_event
INSERT INTO "martsync_internal"."merged_files" ("record_name", "folder", "file_count", "checksum", "files")
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
