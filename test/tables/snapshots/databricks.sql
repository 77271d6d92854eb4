-- create_meta
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`meta` (
  `name` STRING,
  `value` STRING
)
USING DELTA;
-- create_merged_files
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`merged_files` (
  `record_name` STRING,
  `folder` STRING,
  `file_count` BIGINT,
  `checksum` BIGINT,
  `files` STRING
)
USING DELTA
CLUSTER BY (`folder`);
-- create_links
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`links` (
  `user_point_id` STRING,
  `ancestor_id` STRING,
  `since_ts` TIMESTAMP,
  `relay` BOOLEAN,
  `survivor_id` STRING,
  `link_ts` TIMESTAMP,
  `deleted_ts` TIMESTAMP,
  `family_deleted_ts` TIMESTAMP,
  `batch` BIGINT,
  `reread_batch` BIGINT
)
USING DELTA;
-- create_activity_days
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`activity_days` (
  `key_hash` BIGINT,
  `user_hash` BIGINT,
  `day` TIMESTAMP
)
USING DELTA;
-- create_new_ids
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`new_ids` (
  `table_name` STRING,
  `user_point_id` STRING,
  `batch` BIGINT,
  `key_hash` BIGINT,
  `day` TIMESTAMP
)
USING DELTA;
-- create_memory_user_point 76b02d8198638d1d
-- create_memory_user_point_parent aeff2b0bbdb2dbc5
-- create_memory_user_segment
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_segment` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);
-- create_memory_user_profile 8b8d7d19b1a83277
-- create_memory_user_account 1815d93407e883c2
-- create_memory_user_email 4e1d5445654fa319
-- create_memory_user_device_point d554e295a19e22f7
-- create_memory_user_device_technical_id e762a13250616452
-- create_memory_user_agent 60ca195888541b1a
-- create_memory_by_day_user_activity 7caa587b9872d8df
-- create_memory_by_day_user_event
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_by_day_user_event` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `activity_key` STRING,
  `event_id` STRING,
  `channel_id` STRING,
  `event_name` STRING,
  `user_identifiers` STRING,
  `expiration_ts` TIMESTAMP,
  `data` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT,
  `day` TIMESTAMP,
  `key_hash` BIGINT
)
USING DELTA
CLUSTER BY (`day`);
-- create_memory_user_computed_field 24bd018ca265493c
-- create_memory_user_ml_function ee541a010d281cc1
-- create_versions_user_segment
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`versions_user_segment` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `batch` BIGINT,
  `reconcile_run` BIGINT,
  `id_hash_1` BIGINT,
  `id_hash_2` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);
-- write_meta 59cf75b92b4e6a17
-- write_meta 2c2d797b3df714e1
-- create_martsync_changes
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`martsync_changes` (
  `table_name` STRING,
  `user_point_id` STRING,
  `merged_at` TIMESTAMP
)
USING DELTA
CLUSTER BY (`merged_at`);
-- write_meta 37c8b555f53bb2ec
-- create_user_point 56f20def4d239479
-- create_user_point_parent 01f6af32e403a8e2
-- create_user_segment
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_segment` (
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`segment_id`);
-- create_user_profile b2659e3c4dd024ea
-- create_user_account ba56e6fa6ffd7122
-- create_user_email eabad0d718abe478
-- create_user_device_point 3e33439ca231b839
-- create_user_device_technical_id e38a8e71c570d3b8
-- create_user_agent b88738c30ad00453
-- create_base_user_activity 25ae8ddf0f8c0c12
-- create_overlay_user_activity 23ebfc1e64c0b531
-- define_views user_activity a2c3bdfb5666f630
-- create_base_user_event
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`base_user_event` (
  `user_point_id` STRING,
  `event_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `event_name` STRING,
  `user_identifiers` VARIANT,
  `expiration_ts` TIMESTAMP,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`ts`, `activity_key`);
-- create_overlay_user_event
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`overlay_user_event` (
  `user_point_id` STRING,
  `survivor_id` STRING,
  `family_deleted_ts` TIMESTAMP
)
USING DELTA;
-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_event` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `event_id` COMMENT 'The event, within its activity.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `event_name` COMMENT 'The name of the event, such as $page_view.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.'
)
COMMENT 'An event within an activity, as of the last merge.' AS
SELECT COALESCE(o.`survivor_id`, b.`user_point_id`) AS `user_point_id`, b.`event_id`, b.`activity_key`, b.`channel_id`, b.`event_name`, b.`user_identifiers`, b.`expiration_ts`, b.`data`, b.`ts`
FROM (
  SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my_catalog`.`martsync_internal`.`base_user_event`
) AS b
LEFT JOIN `my_catalog`.`martsync_internal`.`overlay_user_event` AS o ON o.`user_point_id` = b.`user_point_id`
WHERE o.`family_deleted_ts` IS NULL OR b.`ts` > o.`family_deleted_ts`;
-- create_user_computed_field f580be3a791879fc
-- create_user_ml_function 88a727e56348a8f6
-- write_meta 646a72175d7cf403
-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my_catalog`.`martsync_internal`.`merged_files`
GROUP BY `record_name`, `folder`;
-- create_user_point_log ce7200ef65bf642d
-- create_user_point_log 58ebae4b048adf31
-- create_user_point_parent_log 0eee6ce3083cfcbe
-- create_user_segment_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_segment_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `creation_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);
-- create_user_profile_log 4206969547491483
-- create_user_account_log fabfe1f268ea10ce
-- create_user_email_log 986d55ba78426214
-- create_user_device_point_log babe2a1747316d8e
-- create_user_device_technical_id_log ef66ff3dfe221ed9
-- create_user_agent_log d7ac410a79f59fb1
-- create_user_activity_log 7c94b25917f6954e
-- create_user_event_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_event_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `activity_key` STRING,
  `event_id` STRING,
  `channel_id` STRING,
  `event_name` STRING,
  `schema_id` STRING,
  `user_identifiers` ARRAY<STRUCT<`type`: STRING, `registry_type`: STRING, `registry_id`: STRING, `compartment_id`: STRING, `value`: STRING>>,
  `expiration_ts` TIMESTAMP,
  `schema_error` BOOLEAN,
  `data` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);
-- create_user_computed_field_log 352f1d68396b1b8d
-- create_user_ml_function_log 3890adf14387b518
-- count_link_changes memory_user_point_parent 1be160d1efd4fc50
-- write_meta 4aa9edd3bd933674
-- create_user_segment_history
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_segment_history` (
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `valid_from` TIMESTAMP,
  `valid_to` TIMESTAMP,
  `end_reason` STRING
)
USING DELTA
CLUSTER BY (`segment_id`);
-- history_lives_user_segment
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` USING DELTA AS
WITH lookups AS (
  SELECT COALESCE(r.`ancestor_id`, m.`user_point_id`) AS `user_point_id`,
    GREATEST(m.`ts`, COALESCE(r.`since_ts`, m.`ts`)) AS `ts`,
    m.`user_point_id` AS `own_id`, m.`ts` AS `own_ts`, m.`segment_id`
  FROM `my_catalog`.`martsync_internal`.`versions_user_segment` AS m
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = CASE WHEN NOT side.`itself` THEN m.`user_point_id` END
  WHERE m.`op` = 'UPDATE' AND (side.`itself` OR r.`ancestor_id` IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
  FROM (
    SELECT d.`user_point_id`, d.`ts`
    FROM `my_catalog`.`martsync_internal`.`memory_user_point` AS d
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
    WHERE d.`op` = 'DELETE'
      AND NOT (own.`link_ts` IS NOT NULL AND unix_micros(d.`ts`) >= unix_micros(own.`link_ts`) - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deletes_user_segment AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
  FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM `my_catalog`.`martsync_internal`.`versions_user_segment` WHERE `op` = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deaths AS (
  SELECT `own_id` AS `user_point_id`, `segment_id`, `own_ts` AS `ts`,
    MIN(`killed`) AS `killed`, MIN(CASE WHEN `whole` = 1 THEN `killed` END) AS `user_point_killed`
  FROM (
    SELECT `own_id`, `segment_id`, `own_ts`, `killed`, 1 AS `whole`
    FROM (
      SELECT t.*, MIN(CASE WHEN `own_id` IS NULL THEN `ts` END) OVER (
        PARTITION BY `user_point_id` ORDER BY `ts` DESC
      ) AS `killed`
      FROM (
        SELECT l.`user_point_id`, l.`ts`, l.`own_id`, l.`own_ts`, l.`segment_id`
        FROM lookups AS l
        JOIN (
          SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
            SELECT * FROM deletes_user_point
          ) AS deletes
          GROUP BY `user_point_id`
        ) AS d ON d.`user_point_id` = l.`user_point_id`
        WHERE d.`ts` >= l.`ts`
        UNION ALL
        SELECT `user_point_id`, `ts`, NULL, NULL, NULL FROM deletes_user_point
      ) AS t
    ) AS in_turn
    WHERE `own_id` IS NOT NULL
    UNION ALL SELECT `own_id`, `segment_id`, `own_ts`, `killed`, 0 AS `whole`
    FROM (
      SELECT t.*, MIN(CASE WHEN `own_id` IS NULL THEN `ts` END) OVER (
        PARTITION BY `user_point_id`, `segment_id` ORDER BY `ts` DESC
      ) AS `killed`
      FROM (
        SELECT l.`user_point_id`, l.`segment_id`, l.`ts`, l.`own_id`, l.`own_ts`
        FROM lookups AS l
        JOIN (
          SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
            SELECT * FROM deletes_user_segment
          ) AS deletes
          GROUP BY `user_point_id`, `segment_id`
        ) AS d ON d.`user_point_id` = l.`user_point_id` AND d.`segment_id` = l.`segment_id`
        WHERE d.`ts` >= l.`ts`
        UNION ALL
        SELECT `user_point_id`, `segment_id`, `ts`, NULL, NULL FROM deletes_user_segment
      ) AS t
    ) AS in_turn
    WHERE `own_id` IS NOT NULL
  ) AS kills
  GROUP BY `own_id`, `segment_id`, `own_ts`
)
SELECT m.`survivor_id`, m.`segment_id`, m.`ts`, m.`killed`, m.`user_point_killed`,
  CASE WHEN m.`expiration_ts` <= TIMESTAMP '2026-06-30T12:00:00.000Z' THEN m.`expiration_ts` END AS `expires`, ROW_NUMBER() OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `place`,
  LAG(m.`ts`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `next_ts`, LAG(m.`killed`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `next_killed`
FROM (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.*, d.`killed`, d.`user_point_killed`
  FROM `my_catalog`.`martsync_internal`.`versions_user_segment` AS m
  LEFT JOIN deaths AS d ON d.`user_point_id` = m.`user_point_id` AND d.`segment_id` = m.`segment_id` AND d.`ts` = m.`ts`
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (d.`killed` IS NULL OR d.`killed` > m.`ts`)
) AS m;
-- history_merge_user_segment
MERGE INTO `my_catalog`.`martsync`.`user_segment_history` AS t
USING (
  WITH comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r.`killed`, TIMESTAMP '9999-12-31T23:59:59.999999Z')) OVER (
        PARTITION BY r.`survivor_id`, r.`segment_id`, gap.`place` ORDER BY r.`place`
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap.`killed`) AS `since`,
      LEAST(COALESCE(r.`killed`, gap.`next_ts`), COALESCE(gap.`next_ts`, r.`killed`)) AS `until`
    FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` WHERE `killed` < `next_ts` OR (`killed` IS NOT NULL AND `next_ts` IS NULL)) AS gap
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` WHERE `next_killed` < `killed` OR (`next_killed` IS NOT NULL AND `killed` IS NULL)) AS r
      ON r.`survivor_id` = gap.`survivor_id` AND r.`segment_id` = gap.`segment_id`
    WHERE r.`place` > gap.`place` AND (r.`killed` IS NULL OR r.`killed` > gap.`killed`)
  ), winning AS (
    SELECT l.*, `ts` AS `since`, LEAST(COALESCE(`killed`, `next_ts`), COALESCE(`next_ts`, `killed`)) AS `until` FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` AS l
    UNION ALL
    SELECT * FROM comebacks WHERE `since` < TIMESTAMP '9999-12-31T23:59:59.999999Z'
  ), shown AS (
    SELECT s.*, '' AS `content` FROM (
      SELECT w.`survivor_id` AS `user_point_id`,
        w.`segment_id` AS `segment_id`,
        w.`since` AS `valid_from`, LEAST(COALESCE(w.`until`, w.`expires`), COALESCE(w.`expires`, w.`until`)) AS `valid_to`, w.`killed`, w.`user_point_killed`
      FROM winning AS w
    ) AS s
    WHERE `valid_to` IS NULL OR `valid_to` > `valid_from`
  ), adjacent AS (
    SELECT s.*,
      COALESCE(LAG(`valid_to`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_from` AND LAG(`content`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `content`, FALSE) AS `continued`,
      COALESCE(LEAD(`valid_from`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_to` AND LEAD(`content`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `content`, FALSE) AS `continues`,
      CASE WHEN LEAD(`valid_from`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_to` THEN 'updated'
        WHEN `valid_to` = `user_point_killed` THEN 'user_point_deleted'
        WHEN `valid_to` = `killed` THEN 'deleted'
        WHEN `valid_to` IS NOT NULL THEN 'expired' END AS `end_reason`
    FROM shown AS s
  ), wanted AS (
    SELECT `user_point_id`, `segment_id`, `valid_from`, `valid_to`, `end_reason` FROM (
      SELECT `user_point_id`, `segment_id`, `valid_from`, `continued`,
        CASE WHEN `continues` THEN LEAD(`valid_to`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) ELSE `valid_to` END AS `valid_to`,
        CASE WHEN `continues` THEN LEAD(`end_reason`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) ELSE `end_reason` END AS `end_reason`
      FROM adjacent
      WHERE NOT (`continued` AND `continues`)
    ) AS periods
    WHERE NOT `continued` AND TRUE
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`segment_id`, c.`segment_id`) AS `segment_id`,
    COALESCE(w.`valid_from`, c.`valid_from`) AS `valid_from`,
    w.`valid_to`,
    w.`end_reason`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync`.`user_segment_history` AS c
    WHERE TRUE
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`segment_id` = c.`segment_id` AND w.`valid_from` = c.`valid_from`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`valid_to` IS DISTINCT FROM c.`valid_to`
    OR w.`end_reason` IS DISTINCT FROM c.`end_reason`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`segment_id` = s.`segment_id` AND t.`valid_from` = s.`valid_from`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `valid_to` = s.`valid_to`, `end_reason` = s.`end_reason`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `segment_id`, `valid_from`, `valid_to`, `end_reason`)
  VALUES (s.`user_point_id`, s.`segment_id`, s.`valid_from`, s.`valid_to`, s.`end_reason`);
-- create_erasure_list
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`erasure_list` (
  `digest` STRING,
  `tag` BIGINT,
  `erased_until` BIGINT
)
USING DELTA;
-- create_id_names
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`id_names` (
  `kind` STRING,
  `id` STRING,
  `name` STRING
)
USING DELTA;
-- define_views user_point a4d0e4019507266d
-- define_views user_point 1213290a4b881da8
-- define_views user_point_live 0decdff3f17c6067
-- define_views user_point_parent d1e8c3adf7eb2dbe
-- define_views user_point_parent f06167e258f57de2
-- define_views user_point_parent_live 18a148a355ddca1a
-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_segment` IS 'A user point\'s membership of a segment, as of the last merge.';
-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_segment` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `segment_id` COMMENT 'The audience segment.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';
-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_segment_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `segment_id` COMMENT 'The audience segment.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s membership of a segment, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_members AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_point_log` AS r
    JOIN (
      SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
      FROM (
        SELECT l.`folder`
        FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_point_log') AS f GROUP BY `folder`) AS l
        LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
        WHERE `record_name` = 'UserPointOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
        WHERE l.`files` <> COALESCE(m.`files`, 0)
      ) AS u
    ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_point_parent_log` AS r
    JOIN (
      SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
        CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
      FROM (
        SELECT l.`folder`
        FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_point_parent_log') AS f GROUP BY `folder`) AS l
        LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
        WHERE `record_name` = 'UserPointParentOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
        WHERE l.`files` <> COALESCE(m.`files`, 0)
      ) AS u
    ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
    WHERE o.`place` = 1 AND s.`survivor_id` IS DISTINCT FROM o.`user_point_id`
  ), deleted_user_point AS (
    SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
      FROM (
        SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
          FROM (
            SELECT d.`user_point_id`, d.`ts`
            FROM all_user_point AS d
            LEFT JOIN (SELECT * FROM own_links WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
            WHERE d.`op` = 'DELETE'
              AND NOT (own.`link_ts` IS NOT NULL AND unix_micros(d.`ts`) >= unix_micros(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_segment AS (
  SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts` FROM `my_catalog`.`martsync_internal`.`memory_user_segment`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_segment_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_segment_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserSegmentOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_segment AS (
  SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`segment_id`, d.`ts`
    FROM all_user_segment AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `segment_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`segment_id` = m.`segment_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `segment_id`
), living_user_segment AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
  LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`segment_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-')) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
      LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_segment'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`segment_id` AS `segment_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `segment_id`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);
-- define_views user_profile 7e61f3e1f4bcecf4
-- define_views user_profile befea08e8c23b745
-- define_views user_profile_live c21314a9eba101f0
-- define_views user_account 6400273ac6306c15
-- define_views user_account 49fdbd1bb4bec55d
-- define_views user_account_live 4b572526e2e0f404
-- define_views user_email 0e86b2cc8d489776
-- define_views user_email 2d21554ff74639b4
-- define_views user_email_live 6f41013e32cc39a4
-- define_views user_device_point 764928df38d169ee
-- define_views user_device_point 866809111288c238
-- define_views user_device_point_live 0b0da58db67ac913
-- define_views user_device_technical_id 8a45dd9347eccc4a
-- define_views user_device_technical_id 46b25b593fff1b83
-- define_views user_device_technical_id_live 5f84e33510800402
-- define_views user_agent c1764d8381dd45c3
-- define_views user_agent 5d1a82b8e875656d
-- define_views user_agent_live 277a945216d94dac
-- define_views user_activity_live b85ffa926a485345
-- define_views user_event_live b8d16613253e8d98
-- define_views user_computed_field 9ebe4c1ac95ee444
-- define_views user_computed_field 8a182410b13be416
-- define_views user_computed_field_live d253bed79b3d3b24
-- define_views user_ml_function 2a368a513aae11f5
-- define_views user_ml_function 9d8345dd30339a79
-- define_views user_ml_function_live 18e26a37d911cb60
-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_segment_history` IS 'A user point\'s membership of a segment, for each period in which it stayed the same.';
-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_segment_history` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `segment_id` COMMENT 'The audience segment.',
  `valid_from` COMMENT 'The first moment of the period, in UTC.',
  `valid_to` COMMENT 'The first moment after the period, in UTC, or NULL while the row is in state.',
  `end_reason` COMMENT 'Why the period ended: updated, deleted, expired or user_point_deleted.';
-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_segment_daily` (
  `day` COMMENT 'The day, in UTC.',
  `segment_id` COMMENT 'The audience segment.',
  `members` COMMENT 'Its members at the end of the day.',
  `entered` COMMENT 'The memberships that began that day.',
  `exited` COMMENT 'The memberships that ended that day.'
)
COMMENT 'The size of a segment on a day, from its first member to the last merge.' AS
WITH moves AS (
  SELECT `segment_id`, `n`, SUM(`entered`) AS `entered`, SUM(`exited`) AS `exited` FROM (
    SELECT `segment_id`, CAST((unix_micros(`valid_from`) - MOD(MOD(unix_micros(`valid_from`), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS `n`, 1 AS `entered`, 0 AS `exited` FROM `my_catalog`.`martsync`.`user_segment_history`
    UNION ALL
    SELECT `segment_id`, CAST((unix_micros(`valid_to`) - MOD(MOD(unix_micros(`valid_to`), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT), 0, 1 FROM `my_catalog`.`martsync`.`user_segment_history` WHERE `valid_to` IS NOT NULL
  ) AS ends
  GROUP BY `segment_id`, `n`
), today AS (
  SELECT CAST((`micros` - MOD(MOD(`micros`, 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS `n` FROM (SELECT (SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_segment') AS `micros`) AS c
), digits AS (
  SELECT 0 AS `n`
  UNION ALL SELECT 1 AS `n`
  UNION ALL SELECT 2 AS `n`
  UNION ALL SELECT 3 AS `n`
  UNION ALL SELECT 4 AS `n`
  UNION ALL SELECT 5 AS `n`
  UNION ALL SELECT 6 AS `n`
  UNION ALL SELECT 7 AS `n`
  UNION ALL SELECT 8 AS `n`
  UNION ALL SELECT 9 AS `n`
), calendar AS (
  SELECT `n` FROM (
    SELECT t.`n` - (a.`n` + 10 * b.`n` + 100 * c.`n` + 1000 * d.`n` + 10000 * e.`n`) AS `n`
    FROM today AS t
    CROSS JOIN digits AS a CROSS JOIN digits AS b CROSS JOIN digits AS c CROSS JOIN digits AS d CROSS JOIN digits AS e
  ) AS every_day
  WHERE `n` >= (SELECT MIN(`n`) FROM moves)
), counted AS (
  SELECT `segment_id`, `n`, SUM(`entered`) AS `entered`, SUM(`exited`) AS `exited` FROM (
    SELECT `segment_id`, `n`, `entered`, `exited` FROM moves WHERE `n` <= (SELECT `n` FROM today)
    UNION ALL
    SELECT s.`segment_id`, c.`n`, 0, 0
    FROM (SELECT `segment_id`, MIN(`n`) AS `n` FROM moves GROUP BY `segment_id`) AS s
    CROSS JOIN calendar AS c
    WHERE c.`n` >= s.`n`
  ) AS filled
  GROUP BY `segment_id`, `n`
)
SELECT (DATE '1970-01-01' + CAST(`n` AS INT)) AS `day`, `segment_id`,
  CAST(SUM(`entered` - `exited`) OVER (PARTITION BY `segment_id` ORDER BY `n`) AS BIGINT) AS `members`,
  CAST(`entered` AS BIGINT) AS `entered`, CAST(`exited` AS BIGINT) AS `exited`
FROM counted;
-- define_views user_identity 54bc662e9d63637f
-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`martsync_changes` IS 'A user point whose rows in a state table a merge may have changed. Kept for 30 days.';
-- define_views
ALTER TABLE `my_catalog`.`martsync`.`martsync_changes` ALTER COLUMN
  `table_name` COMMENT 'The state table.',
  `user_point_id` COMMENT 'The user point, which may have been merged away or deleted.',
  `merged_at` COMMENT 'The clock of the merge, in UTC.';
-- define_views
CREATE VIEW `my_catalog`.`martsync`.`martsync_names` (
  `kind` COMMENT 'segment, channel or compartment.',
  `id` COMMENT 'The id, as text.',
  `name` COMMENT 'Its name.'
)
COMMENT 'The name of an id, as given to martsync names.' AS
SELECT `kind`, `id`, `name` FROM `my_catalog`.`martsync_internal`.`id_names`;
-- define_views
CREATE VIEW `my_catalog`.`martsync`.`martsync_freshness` (
  `table_name` COMMENT 'The state table.',
  `merged_at` COMMENT 'The clock of the last merge that brought it up to date, in UTC.',
  `newest_ts` COMMENT 'The greatest ts among its rows.'
)
COMMENT 'How recent a state table is.' AS
SELECT 'user_point' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_point')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_point`) AS `newest_ts`
UNION ALL
SELECT 'user_point_parent' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_point_parent')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_point_parent`) AS `newest_ts`
UNION ALL
SELECT 'user_segment' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_segment')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_segment`) AS `newest_ts`
UNION ALL
SELECT 'user_profile' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_profile')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_profile`) AS `newest_ts`
UNION ALL
SELECT 'user_account' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_account')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_account`) AS `newest_ts`
UNION ALL
SELECT 'user_email' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_email')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_email`) AS `newest_ts`
UNION ALL
SELECT 'user_device_point' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_device_point')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_device_point`) AS `newest_ts`
UNION ALL
SELECT 'user_device_technical_id' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_device_technical_id')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_device_technical_id`) AS `newest_ts`
UNION ALL
SELECT 'user_agent' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_agent')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_agent`) AS `newest_ts`
UNION ALL
SELECT 'user_activity' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_activity')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_activity`) AS `newest_ts`
UNION ALL
SELECT 'user_event' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_event')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_event`) AS `newest_ts`
UNION ALL
SELECT 'user_computed_field' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_computed_field')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_computed_field`) AS `newest_ts`
UNION ALL
SELECT 'user_ml_function' AS `table_name`, timestamp_micros((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_ml_function')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my_catalog`.`martsync`.`user_ml_function`) AS `newest_ts`;
-- write_meta f0f05bacdbe64ed2
-- define_typed_view user_activity_detail ed67fc5a445b678a
-- define_typed_view user_event_detail fe0857c21e85a931
-- define_typed_view user_event_item 83898183a70de6c0
-- write_meta a2f3cfd97891db08
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_lives_user_segment`;
-- index_new_keys user_hash 5cefb56d192f6cf8
-- clear_new_ids
DELETE FROM `my_catalog`.`martsync_internal`.`new_ids` WHERE TRUE;
-- read_meta
SELECT `name`, `value` FROM `my_catalog`.`martsync_internal`.`meta`;
-- write_meta b5c4fc4292daecd1
-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my_catalog`.`martsync_internal`.`merged_files`
GROUP BY `record_name`, `folder`;
-- read_loaded_user_point 33726a5cc6838b4c
-- load_user_point 27d40426747a067a
-- record_loaded_user_point cf6cfa483525a2e3
-- write_meta 393573fa6b38cae0
-- list_new_user_point d4a3db8c31a49166
-- reduce_user_point 6912e840ccc2ecbd
-- record_progress_user_point ef62f912e06302d0
-- read_loaded_user_point_parent 3712328804717f33
-- load_user_point_parent 2592293a97c7e2fb
-- record_loaded_user_point_parent f9a3db8e6364e374
-- reduce_user_point_parent 46f1e68da1f6b331
-- record_progress_user_point_parent d940095ce8112a04
-- read_loaded_user_segment
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_segment_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');
-- load_user_segment
COPY INTO `my_catalog`.`martsync`.`user_segment_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `segment_id`,
    `creation_ts`,
    `expiration_ts`,
    `last_modified_ts`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserSegmentOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserSegmentOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"segment_id","type":"long"},{"name":"creation_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"last_modified_ts","type":{"type":"long","logicalType":"timestamp-micros"}}]}')
COPY_OPTIONS ('force' = 'false');
-- record_loaded_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_segment_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);
-- list_new_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_segment' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_segment_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;
-- reduce_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`)
SELECT s.`ts`, s.`op`, s.`user_point_id`, s.`segment_id`, s.`expiration_ts`, s.`last_modified_ts`, s.`batch`, s.`reconcile_run`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT * FROM (
      SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`segment_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
      FROM (
        SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
        FROM (SELECT * FROM `my_catalog`.`martsync`.`user_segment_log`
        WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ) AS r
) AS s;
-- history_add_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`versions_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, `id_hash_1`, `id_hash_2`)
SELECT s.`ts`, s.`op`, s.`user_point_id`, s.`segment_id`, s.`expiration_ts`, s.`last_modified_ts`, s.`batch`, s.`reconcile_run`, s.`id_hash_1`, s.`id_hash_2`
FROM (
  SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, CAST(NULL AS BIGINT) AS `id_hash_1`, CAST(NULL AS BIGINT) AS `id_hash_2` FROM (
    SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
      CAST(1 AS BIGINT) AS `batch`,
      CAST(NULL AS BIGINT) AS `reconcile_run`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_segment_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS r
  ) AS v
  WHERE TRUE
) AS s;
-- record_progress_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');
-- read_loaded_user_profile 2780a2cbae93a56e
-- load_user_profile 986f82b02f724971
-- record_loaded_user_profile e1ee99190214bc10
-- list_new_user_profile afbe456d283c1586
-- reduce_user_profile d03edf0612733ee7
-- record_progress_user_profile a25f351486a3f5b8
-- read_loaded_user_account 0969b8928384804b
-- load_user_account b83573997b587815
-- record_loaded_user_account 7e258073637dbaf2
-- list_new_user_account b8d0736d2d315f4b
-- reduce_user_account a0684b4e16aad7ca
-- record_progress_user_account 6897e9ad79f6f69a
-- read_loaded_user_email 0e037f9174fffc41
-- load_user_email 8bd5982cca94bd23
-- record_loaded_user_email ff8bc75d15ccf2ed
-- list_new_user_email e0ccfb57a8e0f2f3
-- reduce_user_email 6954ae6b7ce9579d
-- record_progress_user_email 8d3befc3eb1b65f2
-- read_loaded_user_device_point b09869a9294c60a8
-- load_user_device_point f79aea8a7e314ac9
-- record_loaded_user_device_point 279501cbf63d0dfc
-- list_new_user_device_point 321810751f716bd4
-- reduce_user_device_point 2319ee81b264bb3d
-- record_progress_user_device_point 078aacbd7db52096
-- read_loaded_user_device_technical_id 0f2f209cf53beece
-- load_user_device_technical_id 42afcc1e586fb93b
-- record_loaded_user_device_technical_id 662ef20bd625d98c
-- list_new_user_device_technical_id 9a2407a31f6591c5
-- reduce_user_device_technical_id 460212f7feb8a31a
-- record_progress_user_device_technical_id 36927f509e42ecf6
-- read_loaded_user_agent 07a4366c4b3d2d01
-- load_user_agent c3eccefbbdaf09a6
-- record_loaded_user_agent cbf92b9f94195810
-- list_new_user_agent 0edacb443358f47d
-- reduce_user_agent f358d75b5cbe1da0
-- record_progress_user_agent 4bfad7c28d869c16
-- read_loaded_user_activity 0d6f1ba453277b81
-- load_user_activity 01a890bdc773ba2b
-- record_loaded_user_activity 1f7e655cd8339c0a
-- list_new_user_activity 69bd8145bc913b52
-- reduce_user_activity b0bd67c10118b2ce
-- record_progress_user_activity 5d6017186afd399b
-- read_loaded_user_event
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_event_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');
-- load_user_event
COPY INTO `my_catalog`.`martsync`.`user_event_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `activity_key`,
    `event_id`,
    `channel_id`,
    `event_name`,
    `schema_id`,
    `user_identifiers`,
    `expiration_ts`,
    `schema_error`,
    `data`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserEventOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserEventOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"activity_key","type":{"type":"string","logicalType":"uuid"}},{"name":"event_id","type":{"type":"string","logicalType":"uuid"}},{"name":"channel_id","type":["null","string"],"default":null},{"name":"event_name","type":["null","string"],"default":null},{"name":"schema_id","type":["null","string"],"default":null},{"name":"user_identifiers","type":{"type":"array","items":{"name":"UserIdentifier","type":"record","fields":[{"name":"type","type":{"name":"UserIdentifierType","type":"enum","symbols":["EMAIL_HASH","USER_ACCOUNT_ID","USER_DEVICE_TECHNICAL_ID"]}},{"name":"registry_type","type":["null",{"name":"RegistryType","type":"enum","symbols":["INSTALLATION_ID","MUM_ID","NETWORK_DEVICE_ID","CUSTOM_DEVICE_ID","MOBILE_ADVERTISING_ID","MOBILE_VENDOR_ID","TV_ADVERTISING_ID","IP_V4_ADDRESS_ID","IP_V6_ADDRESS_ID"]}],"default":null},{"name":"registry_id","type":["null","string"],"default":null},{"name":"compartment_id","type":["null","string"],"default":null},{"name":"value","type":"string"}]}}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"schema_error","type":["null","boolean"],"default":null},{"name":"data","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');
-- record_loaded_user_event
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_event_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);
-- list_new_user_event
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`, `key_hash`, `day`)
SELECT DISTINCT 'user_event' AS `table_name`, `user_point_id`, `batch`, `key_hash`, `day`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`event_id`, r.`channel_id`, r.`event_name`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`,
    timestamp_micros(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN unix_micros(r.`ts`) >= 1703116800000000 AND unix_micros(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
    xxhash64(r.`activity_key`) AS `key_hash`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_event_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;
-- reduce_user_event
INSERT INTO `my_catalog`.`martsync_internal`.`memory_by_day_user_event` (`ts`, `op`, `user_point_id`, `activity_key`, `event_id`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `batch`, `reconcile_run`, `day`, `key_hash`)
SELECT s.`ts`, s.`op`, s.`user_point_id`, s.`activity_key`, s.`event_id`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`batch`, s.`reconcile_run`, s.`day`, s.`key_hash`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`event_id`, r.`channel_id`, r.`event_name`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`,
    timestamp_micros(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN unix_micros(r.`ts`) >= 1703116800000000 AND unix_micros(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
    xxhash64(r.`activity_key`) AS `key_hash`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_event_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS s;
-- record_progress_user_event
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');
-- read_loaded_user_computed_field 068714edd784d2ed
-- load_user_computed_field a21953cf1ae5d75f
-- record_loaded_user_computed_field 21d103312479e973
-- list_new_user_computed_field d8f671f46e4b4635
-- reduce_user_computed_field 96225bd312ee7f92
-- record_progress_user_computed_field 5fb4a5db240791fc
-- read_loaded_user_ml_function aae25fe4a9683946
-- load_user_ml_function 51a43a5a42b62f06
-- record_loaded_user_ml_function 47ee6367ab241b7c
-- list_new_user_ml_function 7321d362e03746f8
-- reduce_user_ml_function c51a691a235a0dc1
-- record_progress_user_ml_function 129a8e803460e760
-- count_link_changes memory_user_point_parent cb4a44f552a72c89
-- find_linked_families
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_linked` USING DELTA AS
SELECT DISTINCT COALESCE(m.`user_point_id`, t.`survivor_id`) AS `user_point_id`
FROM (
  SELECT DISTINCT COALESCE(s.`survivor_id`, t.`user_point_id`) AS `survivor_id`
  FROM (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > 0
    UNION ALL SELECT `parent_user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > 0
    UNION ALL SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point` WHERE `batch` > 0 AND `op` = 'DELETE'
  ) AS t
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = t.`user_point_id`
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS m ON m.`survivor_id` = CASE WHEN NOT side.`itself` THEN t.`survivor_id` END;
-- start_tree
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_tree` USING DELTA AS
SELECT l.`user_point_id`, l.`parent_user_point_id` AS `parent_id`, l.`ts` AS `link_ts`,
  l.`parent_user_point_id` AS `top_id`, l.`user_point_id` AS `lowest_id`,
  CAST(1 AS BIGINT) AS `depth`, CAST(0 AS BIGINT) AS `height`
FROM (
  SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id`, `batch`, `reconcile_run` FROM (
    SELECT d.*, ROW_NUMBER() OVER (
      PARTITION BY d.`user_point_id`, d.`op`, d.`reconcile_run`
      ORDER BY d.`ts`, d.`parent_user_point_id`
    ) AS `place`
    FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` AS d
    WHERE d.`op` = 'UPDATE' AND d.`parent_user_point_id` <> d.`user_point_id`
  ) AS ranked
  WHERE `place` = 1
) AS l
JOIN `my_catalog`.`martsync_internal`.`work_run_linked` AS f ON f.`user_point_id` = l.`user_point_id`;
-- climb_tree
MERGE INTO `my_catalog`.`martsync_internal`.`work_run_tree` AS t
USING (
  SELECT n.`user_point_id`, COALESCE(up.`top_id`, n.`top_id`) AS `top_id`,
    LEAST(n.`lowest_id`, COALESCE(up.`lowest_id`, n.`lowest_id`)) AS `lowest_id`,
    n.`depth` + COALESCE(up.`depth`, 0) AS `depth`, GREATEST(n.`height`, COALESCE(down.`height`, 0)) AS `height`
  FROM `my_catalog`.`martsync_internal`.`work_run_tree` AS n
  LEFT JOIN `my_catalog`.`martsync_internal`.`work_run_tree` AS up ON up.`user_point_id` = n.`top_id`
  LEFT JOIN (SELECT `top_id`, MAX(`depth` + `height`) AS `height` FROM `my_catalog`.`martsync_internal`.`work_run_tree` GROUP BY `top_id`) AS down
    ON down.`top_id` = n.`user_point_id`
  WHERE up.`user_point_id` IS NOT NULL OR down.`top_id` IS NOT NULL
) AS s
ON t.`user_point_id` = s.`user_point_id`
WHEN MATCHED THEN
  UPDATE SET `top_id` = s.`top_id`, `lowest_id` = s.`lowest_id`, `depth` = s.`depth`, `height` = s.`height`;
-- start_paths
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_paths` USING DELTA AS
SELECT `user_point_id`, `exit_id` AS `ancestor_id`, `exit_ts` AS `since_ts`, CAST(1 AS BIGINT) AS `steps`,
  FALSE AS `relay`, `survivor_id`, `link_ts`
FROM (SELECT `user_point_id`, `top_id` AS `survivor_id`, `link_ts`, `depth`, `height`, `parent_id` AS `exit_id`, `link_ts` AS `exit_ts`,
   CASE WHEN `height` >= 8 THEN `user_point_id` END AS `chain_id`
 FROM `my_catalog`.`martsync_internal`.`work_run_tree`) AS c;
-- apply_links
MERGE INTO `my_catalog`.`martsync_internal`.`links` AS t
USING (
  WITH deleted_user_point AS (
    SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
      FROM (
        SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
          FROM (
            SELECT d.`user_point_id`, d.`ts`
            FROM `my_catalog`.`martsync_internal`.`memory_user_point` AS d
            LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_paths` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
            WHERE d.`op` = 'DELETE'
              AND NOT (own.`link_ts` IS NOT NULL AND unix_micros(d.`ts`) >= unix_micros(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_paths` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_paths` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  ), people AS (
    SELECT f.`user_point_id`, COALESCE(n.`survivor_id`, f.`user_point_id`) AS `survivor_id`, x.`ts` AS `deleted_ts`,
      COALESCE(o.`survivor_id`, f.`user_point_id`) AS `old_survivor_id`, o.`deleted_ts` AS `old_deleted_ts`,
      o.`batch` AS `old_batch`, o.`reread_batch`
    FROM `my_catalog`.`martsync_internal`.`work_run_linked` AS f
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_paths` WHERE `ancestor_id` = `survivor_id`) AS n ON n.`user_point_id` = f.`user_point_id`
    LEFT JOIN deleted_user_point AS x ON x.`user_point_id` = f.`user_point_id`
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS o ON o.`user_point_id` = f.`user_point_id`
  ), compared AS (
    SELECT p.*,
      CASE WHEN COUNT(`deleted_ts`) OVER (PARTITION BY `survivor_id`) = COUNT(*) OVER (PARTITION BY `survivor_id`)
        THEN MIN(`deleted_ts`) OVER (PARTITION BY `survivor_id`) END AS `family_deleted_ts`,
      MIN(`survivor_id`) OVER (PARTITION BY `old_survivor_id`)
        <> MAX(`survivor_id`) OVER (PARTITION BY `old_survivor_id`) AS `split`
    FROM people AS p
  ), wanted AS (
    SELECT c.`user_point_id`, COALESCE(p.`ancestor_id`, c.`user_point_id`) AS `ancestor_id`, p.`since_ts`,
      COALESCE(p.`relay`, FALSE) AS `relay`, c.`survivor_id`, p.`link_ts`, c.`deleted_ts`, c.`family_deleted_ts`, 1 AS `batch`,
      CASE WHEN c.`split` OR c.`deleted_ts` IS DISTINCT FROM c.`family_deleted_ts`
          OR (c.`old_deleted_ts` IS NOT NULL AND (c.`deleted_ts` IS NULL OR c.`deleted_ts` < c.`old_deleted_ts`))
        THEN 1 ELSE c.`reread_batch` END AS `reread_batch`
    FROM compared AS c
    LEFT JOIN `my_catalog`.`martsync_internal`.`work_run_paths` AS p ON p.`user_point_id` = c.`user_point_id`
    WHERE p.`user_point_id` IS NOT NULL OR c.`deleted_ts` IS NOT NULL OR c.`old_batch` IS NOT NULL OR c.`split`
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`ancestor_id`, c.`ancestor_id`) AS `ancestor_id`,
    w.`since_ts`,
    w.`relay`,
    w.`survivor_id`,
    w.`link_ts`,
    w.`deleted_ts`,
    w.`family_deleted_ts`,
    w.`batch`,
    w.`reread_batch`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync_internal`.`links` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_linked`)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`ancestor_id` = c.`ancestor_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`since_ts` IS DISTINCT FROM c.`since_ts`
    OR w.`relay` IS DISTINCT FROM c.`relay`
    OR w.`survivor_id` IS DISTINCT FROM c.`survivor_id`
    OR w.`link_ts` IS DISTINCT FROM c.`link_ts`
    OR w.`deleted_ts` IS DISTINCT FROM c.`deleted_ts`
    OR w.`family_deleted_ts` IS DISTINCT FROM c.`family_deleted_ts`
    OR w.`batch` IS DISTINCT FROM c.`batch`
    OR w.`reread_batch` IS DISTINCT FROM c.`reread_batch`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`ancestor_id` = s.`ancestor_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `since_ts` = s.`since_ts`, `relay` = s.`relay`, `survivor_id` = s.`survivor_id`, `link_ts` = s.`link_ts`, `deleted_ts` = s.`deleted_ts`, `family_deleted_ts` = s.`family_deleted_ts`, `batch` = s.`batch`, `reread_batch` = s.`reread_batch`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `ancestor_id`, `since_ts`, `relay`, `survivor_id`, `link_ts`, `deleted_ts`, `family_deleted_ts`, `batch`, `reread_batch`)
  VALUES (s.`user_point_id`, s.`ancestor_id`, s.`since_ts`, s.`relay`, s.`survivor_id`, s.`link_ts`, s.`deleted_ts`, s.`family_deleted_ts`, s.`batch`, s.`reread_batch`);
-- read_batches
SELECT `table_name`, MAX(`batch`) AS `batch` FROM `my_catalog`.`martsync_internal`.`new_ids` GROUP BY `table_name`
UNION ALL SELECT 'links', COALESCE(MAX(`batch`), -1) FROM `my_catalog`.`martsync_internal`.`links`;
-- count_crossings memory_user_point 2b89f239decf966f
-- write_meta 8655aa4fa9a80b7c
-- find_changed_families
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_families` USING DELTA AS
SELECT DISTINCT t.`table_name`, COALESCE(m.`user_point_id`, t.`survivor_id`) AS `user_point_id`
FROM (
  SELECT DISTINCT t.`table_name`, COALESCE(s.`survivor_id`, t.`user_point_id`) AS `survivor_id`
  FROM (
    SELECT t.`table_name`, n.`user_point_id`
    FROM (
      SELECT `table_name` AS `source`, `user_point_id`, `batch` FROM `my_catalog`.`martsync_internal`.`new_ids`
      UNION ALL
      SELECT 'links', `user_point_id`, `batch` FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS l WHERE `batch` > 0
    ) AS n
    JOIN (
      SELECT 'user_point' AS `table_name`, 'user_point' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_point' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_point_parent' AS `table_name`, 'user_point_parent' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_point_parent' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_segment' AS `table_name`, 'user_segment' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_segment' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_profile' AS `table_name`, 'user_profile' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_profile' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_account' AS `table_name`, 'user_account' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_account' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_email' AS `table_name`, 'user_email' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_email' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_device_point' AS `table_name`, 'user_device_point' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_device_point' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'user_device_technical_id' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'user_device_point' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_agent' AS `table_name`, 'user_agent' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_agent' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_computed_field' AS `table_name`, 'user_computed_field' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_computed_field' AS `table_name`, 'links' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_ml_function' AS `table_name`, 'user_ml_function' AS `source`, 0 AS `settled`
      UNION ALL SELECT 'user_ml_function' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    ) AS t ON t.`source` = n.`source`
    WHERE n.`batch` > t.`settled`
  ) AS t
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = t.`user_point_id`
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS m ON m.`survivor_id` = CASE WHEN NOT side.`itself` THEN t.`survivor_id` END;
-- find_family_links
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_family_links` USING DELTA AS
SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` IN (SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families`);
-- merge_user_point 1c334b7d09bf7181
-- merge_user_point_parent 841210a5d47d393d
-- merge_user_segment
MERGE INTO `my_catalog`.`martsync`.`user_segment` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_segment'
  ), records_user_segment AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_segment` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_segment AS (
    SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`segment_id`, d.`ts`
      FROM records_user_segment AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `segment_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`segment_id` = m.`segment_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `segment_id`
  ), living_user_segment AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_segment AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`segment_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_segment AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`segment_id` AS `segment_id`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`segment_id`, c.`segment_id`) AS `segment_id`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync`.`user_segment` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`segment_id` = c.`segment_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`segment_id` = s.`segment_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `segment_id`, `ts`)
  VALUES (s.`user_point_id`, s.`segment_id`, s.`ts`);
-- history_lives_user_segment
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` USING DELTA AS
WITH family AS (
  SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_segment'
), records_user_segment AS (
  SELECT * FROM `my_catalog`.`martsync_internal`.`versions_user_segment` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
), lookups AS (
  SELECT COALESCE(r.`ancestor_id`, m.`user_point_id`) AS `user_point_id`,
    GREATEST(m.`ts`, COALESCE(r.`since_ts`, m.`ts`)) AS `ts`,
    m.`user_point_id` AS `own_id`, m.`ts` AS `own_ts`, m.`segment_id`
  FROM records_user_segment AS m
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = CASE WHEN NOT side.`itself` THEN m.`user_point_id` END
  WHERE m.`op` = 'UPDATE' AND (side.`itself` OR r.`ancestor_id` IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
  FROM (
    SELECT d.`user_point_id`, d.`ts`
    FROM `my_catalog`.`martsync_internal`.`memory_user_point` AS d
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
    WHERE d.`op` = 'DELETE'
      AND NOT (own.`link_ts` IS NOT NULL AND unix_micros(d.`ts`) >= unix_micros(own.`link_ts`) - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deletes_user_segment AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
  FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deaths AS (
  SELECT `own_id` AS `user_point_id`, `segment_id`, `own_ts` AS `ts`,
    MIN(`killed`) AS `killed`, MIN(CASE WHEN `whole` = 1 THEN `killed` END) AS `user_point_killed`
  FROM (
    SELECT `own_id`, `segment_id`, `own_ts`, `killed`, 1 AS `whole`
    FROM (
      SELECT t.*, MIN(CASE WHEN `own_id` IS NULL THEN `ts` END) OVER (
        PARTITION BY `user_point_id` ORDER BY `ts` DESC
      ) AS `killed`
      FROM (
        SELECT l.`user_point_id`, l.`ts`, l.`own_id`, l.`own_ts`, l.`segment_id`
        FROM lookups AS l
        JOIN (
          SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
            SELECT * FROM deletes_user_point
          ) AS deletes
          GROUP BY `user_point_id`
        ) AS d ON d.`user_point_id` = l.`user_point_id`
        WHERE d.`ts` >= l.`ts`
        UNION ALL
        SELECT `user_point_id`, `ts`, NULL, NULL, NULL FROM deletes_user_point
      ) AS t
    ) AS in_turn
    WHERE `own_id` IS NOT NULL
    UNION ALL SELECT `own_id`, `segment_id`, `own_ts`, `killed`, 0 AS `whole`
    FROM (
      SELECT t.*, MIN(CASE WHEN `own_id` IS NULL THEN `ts` END) OVER (
        PARTITION BY `user_point_id`, `segment_id` ORDER BY `ts` DESC
      ) AS `killed`
      FROM (
        SELECT l.`user_point_id`, l.`segment_id`, l.`ts`, l.`own_id`, l.`own_ts`
        FROM lookups AS l
        JOIN (
          SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
            SELECT * FROM deletes_user_segment
          ) AS deletes
          GROUP BY `user_point_id`, `segment_id`
        ) AS d ON d.`user_point_id` = l.`user_point_id` AND d.`segment_id` = l.`segment_id`
        WHERE d.`ts` >= l.`ts`
        UNION ALL
        SELECT `user_point_id`, `segment_id`, `ts`, NULL, NULL FROM deletes_user_segment
      ) AS t
    ) AS in_turn
    WHERE `own_id` IS NOT NULL
  ) AS kills
  GROUP BY `own_id`, `segment_id`, `own_ts`
)
SELECT m.`survivor_id`, m.`segment_id`, m.`ts`, m.`killed`, m.`user_point_killed`,
  CASE WHEN m.`expiration_ts` <= TIMESTAMP '2026-07-01T12:00:00.000Z' THEN m.`expiration_ts` END AS `expires`, ROW_NUMBER() OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `place`,
  LAG(m.`ts`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `next_ts`, LAG(m.`killed`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(m.`last_modified_ts`) AS STRING), '-')) DESC, m.`user_point_id`) AS `next_killed`
FROM (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.*, d.`killed`, d.`user_point_killed`
  FROM records_user_segment AS m
  LEFT JOIN deaths AS d ON d.`user_point_id` = m.`user_point_id` AND d.`segment_id` = m.`segment_id` AND d.`ts` = m.`ts`
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (d.`killed` IS NULL OR d.`killed` > m.`ts`)
) AS m;
-- history_merge_user_segment
MERGE INTO `my_catalog`.`martsync`.`user_segment_history` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_segment'
  ), comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r.`killed`, TIMESTAMP '9999-12-31T23:59:59.999999Z')) OVER (
        PARTITION BY r.`survivor_id`, r.`segment_id`, gap.`place` ORDER BY r.`place`
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap.`killed`) AS `since`,
      LEAST(COALESCE(r.`killed`, gap.`next_ts`), COALESCE(gap.`next_ts`, r.`killed`)) AS `until`
    FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` WHERE `killed` < `next_ts` OR (`killed` IS NOT NULL AND `next_ts` IS NULL)) AS gap
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` WHERE `next_killed` < `killed` OR (`next_killed` IS NOT NULL AND `killed` IS NULL)) AS r
      ON r.`survivor_id` = gap.`survivor_id` AND r.`segment_id` = gap.`segment_id`
    WHERE r.`place` > gap.`place` AND (r.`killed` IS NULL OR r.`killed` > gap.`killed`)
  ), winning AS (
    SELECT l.*, `ts` AS `since`, LEAST(COALESCE(`killed`, `next_ts`), COALESCE(`next_ts`, `killed`)) AS `until` FROM `my_catalog`.`martsync_internal`.`work_run_lives_user_segment` AS l
    UNION ALL
    SELECT * FROM comebacks WHERE `since` < TIMESTAMP '9999-12-31T23:59:59.999999Z'
  ), shown AS (
    SELECT s.*, '' AS `content` FROM (
      SELECT w.`survivor_id` AS `user_point_id`,
        w.`segment_id` AS `segment_id`,
        w.`since` AS `valid_from`, LEAST(COALESCE(w.`until`, w.`expires`), COALESCE(w.`expires`, w.`until`)) AS `valid_to`, w.`killed`, w.`user_point_killed`
      FROM winning AS w
    ) AS s
    WHERE `valid_to` IS NULL OR `valid_to` > `valid_from`
  ), adjacent AS (
    SELECT s.*,
      COALESCE(LAG(`valid_to`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_from` AND LAG(`content`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `content`, FALSE) AS `continued`,
      COALESCE(LEAD(`valid_from`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_to` AND LEAD(`content`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `content`, FALSE) AS `continues`,
      CASE WHEN LEAD(`valid_from`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) = `valid_to` THEN 'updated'
        WHEN `valid_to` = `user_point_killed` THEN 'user_point_deleted'
        WHEN `valid_to` = `killed` THEN 'deleted'
        WHEN `valid_to` IS NOT NULL THEN 'expired' END AS `end_reason`
    FROM shown AS s
  ), wanted AS (
    SELECT `user_point_id`, `segment_id`, `valid_from`, `valid_to`, `end_reason` FROM (
      SELECT `user_point_id`, `segment_id`, `valid_from`, `continued`,
        CASE WHEN `continues` THEN LEAD(`valid_to`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) ELSE `valid_to` END AS `valid_to`,
        CASE WHEN `continues` THEN LEAD(`end_reason`) OVER (PARTITION BY `user_point_id`, `segment_id` ORDER BY `valid_from`) ELSE `end_reason` END AS `end_reason`
      FROM adjacent
      WHERE NOT (`continued` AND `continues`)
    ) AS periods
    WHERE NOT `continued` AND TRUE
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`segment_id`, c.`segment_id`) AS `segment_id`,
    COALESCE(w.`valid_from`, c.`valid_from`) AS `valid_from`,
    w.`valid_to`,
    w.`end_reason`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync`.`user_segment_history` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`segment_id` = c.`segment_id` AND w.`valid_from` = c.`valid_from`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`valid_to` IS DISTINCT FROM c.`valid_to`
    OR w.`end_reason` IS DISTINCT FROM c.`end_reason`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`segment_id` = s.`segment_id` AND t.`valid_from` = s.`valid_from`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `valid_to` = s.`valid_to`, `end_reason` = s.`end_reason`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `segment_id`, `valid_from`, `valid_to`, `end_reason`)
  VALUES (s.`user_point_id`, s.`segment_id`, s.`valid_from`, s.`valid_to`, s.`end_reason`);
-- merge_user_profile 3a8b6f09bb34c96c
-- merge_user_account 0777232243ddb970
-- merge_user_email 671956bafca0a993
-- merge_user_device_point c7a4ef28a29bcc5e
-- merge_user_device_technical_id cae0fabeb5cb3782
-- merge_user_agent 4b1990587df2c08a
-- find_activity_keys
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_activity_keys` USING DELTA AS
WITH every_key AS (
  SELECT `key_hash`, `user_hash`, `day` FROM `my_catalog`.`martsync_internal`.`activity_days`
  UNION ALL SELECT DISTINCT `key_hash`, xxhash64(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my_catalog`.`martsync_internal`.`new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
), changed AS (
  SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`new_ids` WHERE `batch` > 0 AND `key_hash` IS NOT NULL
  UNION ALL SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event` WHERE `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z'
  UNION ALL SELECT v.`key_hash` FROM every_key AS v
  JOIN (
    SELECT v.`key_hash`, MAX(CASE WHEN s.`reread_batch` > 0 THEN 1 ELSE 0 END) AS `reread`
    FROM every_key AS v
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON xxhash64(s.`user_point_id`) = v.`user_hash`
    WHERE s.`batch` > 0
    GROUP BY v.`key_hash`
  ) AS k ON k.`key_hash` = v.`key_hash`
  GROUP BY v.`key_hash`
  HAVING MAX(k.`reread`) = 1 OR MIN(v.`user_hash`) <> MAX(v.`user_hash`)
)
SELECT DISTINCT `key_hash`, `day` FROM every_key
WHERE `key_hash` IN (SELECT `key_hash` FROM changed);
-- read_activity_days
SELECT DISTINCT unix_micros(`day`) AS `micros` FROM `my_catalog`.`martsync_internal`.`work_run_activity_keys`;
-- merge_user_activity 1e6b5f4361379b82
-- overlay_user_activity 7470c51f4dbe5193
-- find_newest_activities
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`work_run_newest_activities` USING DELTA AS
WITH records_user_event AS (
  SELECT * FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event`
  WHERE (`day` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND `day` < TIMESTAMP '2026-07-02T00:00:00.000Z')
    AND `key_hash` IN (SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`work_run_activity_keys`)
), records_user_activity AS (
  SELECT * FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_activity`
  WHERE (`day` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND `day` < TIMESTAMP '2026-07-02T00:00:00.000Z')
    AND `key_hash` IN (SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`work_run_activity_keys`)
), deleted_user_activity AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM records_user_activity AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_activity AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_activity AS m
  LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
)
SELECT `survivor_id`, `activity_key`, MAX(`ts`) AS `ts` FROM living_user_activity
GROUP BY `survivor_id`, `activity_key`;
-- merge_user_event
MERGE INTO `my_catalog`.`martsync_internal`.`base_user_event` AS t
USING (
  WITH records_user_event AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event`
    WHERE (`day` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND `day` < TIMESTAMP '2026-07-02T00:00:00.000Z')
      AND `key_hash` IN (SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`work_run_activity_keys`)
  ), records_user_activity AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_activity`
    WHERE (`day` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND `day` < TIMESTAMP '2026-07-02T00:00:00.000Z')
      AND `key_hash` IN (SELECT `key_hash` FROM `my_catalog`.`martsync_internal`.`work_run_activity_keys`)
  ), deleted_user_event AS (
    SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM records_user_event WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`activity_key`, m.`event_id`, d.`ts`
      FROM records_user_event AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`event_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM records_user_event WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `activity_key`, `event_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key` AND d.`event_id` = m.`event_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `activity_key`, `event_id`
  ), deleted_owner AS (
    SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
      FROM records_user_event AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
          FROM (
            SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `activity_key`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `activity_key`
  ), living_user_event AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_event AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
    LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
      AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`activity_key`, l.`event_id`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || l.`event_name`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) || md5(COALESCE('=' || l.`user_identifiers`, '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_event AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
        LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
          AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), fed_twice AS (
    SELECT * FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.`activity_key`,
        MAX(CASE WHEN SUBSTR(m.`event_id`, 15, 1) = '5' THEN m.`ts` END) AS `derived_ts`,
        MAX(CASE WHEN NOT SUBSTR(m.`event_id`, 15, 1) = '5' THEN m.`ts` END) AS `other_ts`
      FROM records_user_event AS m
      LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
      WHERE m.`op` = 'UPDATE'
      GROUP BY COALESCE(s.`survivor_id`, m.`user_point_id`), m.`activity_key`
    ) AS kinds
    WHERE `derived_ts` IS NOT NULL AND `other_ts` IS NOT NULL
  ), not_superseded AS (
    SELECT e.* FROM newest AS e
    LEFT JOIN `my_catalog`.`martsync_internal`.`work_run_newest_activities` AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
    LEFT JOIN fed_twice AS f ON f.`survivor_id` = e.`survivor_id` AND f.`activity_key` = e.`activity_key`
    WHERE CASE WHEN SUBSTR(e.`event_id`, 15, 1) = '5' THEN NOT (COALESCE(a.`ts` > e.`ts`, FALSE) OR COALESCE(f.`other_ts` > e.`ts`, FALSE))
      ELSE f.`derived_ts` IS NULL OR COALESCE(a.`ts` > f.`derived_ts`, FALSE) OR COALESCE(f.`other_ts` > f.`derived_ts`, FALSE) END
  ), winners AS (
    SELECT * FROM not_superseded WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`event_id` AS `event_id`,
      w.`activity_key` AS `activity_key`,
      w.`channel_id` AS `channel_id`,
      w.`event_name` AS `event_name`,
      coalesce(try_parse_json(w.`user_identifiers`), try_cast(get_json_object(w.`user_identifiers`, '$') AS VARIANT)) AS `user_identifiers`,
      w.`expiration_ts` AS `expiration_ts`,
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`event_id`, c.`event_id`) AS `event_id`,
    COALESCE(w.`activity_key`, c.`activity_key`) AS `activity_key`,
    COALESCE(w.`ts`, c.`ts`) AS `ts`,
    w.`channel_id`,
    w.`event_name`,
    w.`user_identifiers`,
    w.`expiration_ts`,
    w.`data`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync_internal`.`base_user_event` AS c
    WHERE (c.`ts` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND c.`ts` < TIMESTAMP '2026-07-02T00:00:00.000Z')
      AND c.`activity_key` IN (SELECT `activity_key` FROM records_user_event)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`event_id` = c.`event_id` AND w.`activity_key` = c.`activity_key` AND w.`ts` = c.`ts`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`channel_id` IS DISTINCT FROM c.`channel_id`
    OR w.`event_name` IS DISTINCT FROM c.`event_name`
    OR to_json(w.`user_identifiers`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`user_identifiers`, map('ignoreNullFields', 'false'))
    OR w.`expiration_ts` IS DISTINCT FROM c.`expiration_ts`
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`event_id` = s.`event_id` AND t.`activity_key` = s.`activity_key` AND t.`ts` = s.`ts`
  AND (t.`ts` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND t.`ts` < TIMESTAMP '2026-07-02T00:00:00.000Z')
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `channel_id` = s.`channel_id`, `event_name` = s.`event_name`, `user_identifiers` = s.`user_identifiers`, `expiration_ts` = s.`expiration_ts`, `data` = s.`data`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`);
-- overlay_user_event
MERGE INTO `my_catalog`.`martsync_internal`.`overlay_user_event` AS t
USING (
  WITH wanted AS (
    SELECT `user_point_id`, `survivor_id`, `family_deleted_ts` FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s
    WHERE `user_point_id` <> `survivor_id` OR `family_deleted_ts` IS NOT NULL
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    w.`survivor_id`,
    w.`family_deleted_ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my_catalog`.`martsync_internal`.`overlay_user_event` AS c
    WHERE TRUE
  ) AS c ON w.`user_point_id` = c.`user_point_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`survivor_id` IS DISTINCT FROM c.`survivor_id`
    OR w.`family_deleted_ts` IS DISTINCT FROM c.`family_deleted_ts`
) AS s
ON t.`user_point_id` = s.`user_point_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `survivor_id` = s.`survivor_id`, `family_deleted_ts` = s.`family_deleted_ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `survivor_id`, `family_deleted_ts`)
  VALUES (s.`user_point_id`, s.`survivor_id`, s.`family_deleted_ts`);
-- merge_user_computed_field c8a47705c7c7eeaa
-- merge_user_ml_function 3cce8dd69f049d41
-- name_changes
INSERT INTO `my_catalog`.`martsync`.`martsync_changes` (`table_name`, `user_point_id`, `merged_at`)
SELECT DISTINCT t.`table_name`, COALESCE(s.`survivor_id`, t.`user_point_id`) AS `user_point_id`,
  TIMESTAMP '2026-07-01T12:00:00.000Z' AS `merged_at`
FROM (
  SELECT t.`table_name`, n.`user_point_id`
  FROM (
    SELECT `table_name` AS `source`, `user_point_id`, `batch` FROM `my_catalog`.`martsync_internal`.`new_ids`
    UNION ALL
    SELECT 'links', `user_point_id`, `batch` FROM (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS l WHERE `batch` > 0
  ) AS n
  JOIN (
    SELECT 'user_point' AS `table_name`, 'user_point' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_point' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_point_parent' AS `table_name`, 'user_point_parent' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_point_parent' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_segment' AS `table_name`, 'user_segment' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_segment' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_profile' AS `table_name`, 'user_profile' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_profile' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_account' AS `table_name`, 'user_account' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_account' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_email' AS `table_name`, 'user_email' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_email' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_device_point' AS `table_name`, 'user_device_point' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_device_point' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'user_device_technical_id' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'user_device_point' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_device_technical_id' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_agent' AS `table_name`, 'user_agent' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_agent' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_activity' AS `table_name`, 'user_activity' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_activity' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_event' AS `table_name`, 'user_event' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_event' AS `table_name`, 'user_activity' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_event' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_computed_field' AS `table_name`, 'user_computed_field' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_computed_field' AS `table_name`, 'links' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_ml_function' AS `table_name`, 'user_ml_function' AS `source`, 0 AS `settled`
    UNION ALL SELECT 'user_ml_function' AS `table_name`, 'links' AS `source`, 0 AS `settled`
  ) AS t ON t.`source` = n.`source`
  WHERE n.`batch` > t.`settled`
  UNION ALL SELECT 'user_event', `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event` WHERE `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z'
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = CASE WHEN NOT side.`itself` THEN t.`user_point_id` END;
-- write_meta 9dccc25ede987b6e
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_linked`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_tree`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_paths`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_families`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_family_links`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_lives_user_segment`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_activity_keys`;
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_newest_activities`;
-- index_new_keys user_hash 5cefb56d192f6cf8
-- clear_new_ids
DELETE FROM `my_catalog`.`martsync_internal`.`new_ids` WHERE TRUE;
-- read_meta
SELECT `name`, `value` FROM `my_catalog`.`martsync_internal`.`meta`;
-- create_event_tables
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`event_tables` (
  `schema_name` STRING,
  `table_name` STRING,
  `made_by` STRING
)
USING DELTA;
-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my_catalog`.`martsync_internal`.`merged_files`
GROUP BY `record_name`, `folder`;
-- create_tracking_event_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`tracking_event_log` (
  `ts` TIMESTAMP,
  `type` STRING,
  `table_stem` STRING,
  `undated` BOOLEAN,
  `id` STRING,
  `workspace_id` STRING,
  `write_key_id` STRING,
  `write_key_name` STRING,
  `user_id` STRING,
  `anonymous_id` STRING,
  `event` STRING,
  `properties` STRING,
  `traits` STRING,
  `context` STRING,
  `received_at` TIMESTAMP,
  `sent_at` TIMESTAMP,
  `group_id` STRING,
  `name` STRING,
  `category` STRING,
  `server_ip` STRING,
  `consent_string` STRING,
  `us_privacy` STRING,
  `consent_categories` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);
-- read_loaded_tracking_event
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'tracking_event_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');
-- load_tracking_event
COPY INTO `my_catalog`.`martsync`.`tracking_event_log`
FROM (
  SELECT `ts`,
    `type`,
    `table_stem`,
    `undated`,
    `id`,
    `workspace_id`,
    `write_key_id`,
    `write_key_name`,
    `user_id`,
    `anonymous_id`,
    `event`,
    `properties`,
    `traits`,
    `context`,
    `received_at`,
    `sent_at`,
    `group_id`,
    `name`,
    `category`,
    `server_ip`,
    `consent_string`,
    `us_privacy`,
    `consent_categories`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=TrackingEventRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"TrackingEventRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"type","type":"string"},{"name":"table_stem","type":"string"},{"name":"undated","type":"boolean"},{"name":"id","type":"string"},{"name":"workspace_id","type":"string"},{"name":"write_key_id","type":"string"},{"name":"write_key_name","type":"string"},{"name":"user_id","type":["null","string"],"default":null},{"name":"anonymous_id","type":["null","string"],"default":null},{"name":"event","type":["null","string"],"default":null},{"name":"properties","type":["null","string"],"default":null},{"name":"traits","type":["null","string"],"default":null},{"name":"context","type":["null","string"],"default":null},{"name":"received_at","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"sent_at","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"group_id","type":["null","string"],"default":null},{"name":"name","type":["null","string"],"default":null},{"name":"category","type":["null","string"],"default":null},{"name":"server_ip","type":["null","string"],"default":null},{"name":"consent_string","type":["null","string"],"default":null},{"name":"us_privacy","type":["null","string"],"default":null},{"name":"consent_categories","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');
-- record_loaded_tracking_event
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('tracking_event_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);
-- gather_events
CREATE OR REPLACE TABLE `my_catalog`.`martsync_internal`.`events_work_run_batch` USING DELTA AS
SELECT l.`ts`, l.`type`, l.`table_stem`, l.`undated`, l.`id`, l.`workspace_id`, l.`write_key_id`, l.`write_key_name`, l.`user_id`, l.`anonymous_id`, l.`event`, l.`properties`, l.`traits`, l.`context`, l.`received_at`, l.`sent_at`, l.`group_id`, l.`name`, l.`category`, l.`server_ip`, l.`consent_string`, l.`us_privacy`, l.`consent_categories`
FROM (SELECT * FROM `my_catalog`.`martsync`.`tracking_event_log`
WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l;
-- read_source_hours
SELECT `write_key_id`, MIN(`micros`) AS `first_micros`, MAX(`micros`) AS `last_micros`
FROM (
  SELECT b.`write_key_id`, GREATEST(unix_micros(b.`received_at`), 1782907200000000) AS `micros`
  FROM `my_catalog`.`martsync_internal`.`events_work_run_batch` AS b
) AS d
GROUP BY `write_key_id`, FLOOR(`micros` / 3600000000);
-- read_event_days
SELECT `write_key_id`, `table_stem`,
  MIN(`micros`) AS `first_micros`, MAX(`micros`) AS `last_micros`, MAX(`undated`) AS `any_undated`,
  `failed_filter`, COUNT(*) AS `calls`
FROM (
  SELECT b.`write_key_id`, b.`table_stem`, unix_micros(b.`ts`) AS `micros`,
    FLOOR(unix_micros(b.`ts`) / 86400000000) AS `day_number`, CASE WHEN b.`undated` AND (b.`ts` = b.`received_at` OR b.`context` LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS `undated`,
    '' AS `failed_filter`
  FROM `my_catalog`.`martsync_internal`.`events_work_run_batch` AS b
) AS d
GROUP BY `write_key_id`, `table_stem`, `day_number`, `failed_filter`;
-- read_event_tables
SELECT `schema_name`, `table_name`, MIN(`made_by`) AS `made_by` FROM `my_catalog`.`martsync_internal`.`event_tables`
GROUP BY `schema_name`, `table_name`
ORDER BY `schema_name`, `table_name`;
-- register_event_table
INSERT INTO `my_catalog`.`martsync_internal`.`event_tables` (`schema_name`, `table_name`, `made_by`) VALUES ('signalsmith_events', 'tracks', '{}');
-- create_event_table
CREATE TABLE IF NOT EXISTS `my_catalog`.`signalsmith_events`.`tracks` (
  `id` STRING,
  `workspace_id` STRING,
  `write_key_id` STRING,
  `write_key_name` STRING,
  `user_id` STRING,
  `anonymous_id` STRING,
  `event` STRING,
  `properties` VARIANT,
  `traits` VARIANT,
  `context` VARIANT,
  `timestamp` TIMESTAMP,
  `received_at` TIMESTAMP,
  `sent_at` TIMESTAMP,
  `group_id` STRING,
  `name` STRING,
  `category` STRING,
  `server_ip` STRING,
  `consent_string` STRING,
  `us_privacy` STRING,
  `consent_categories` VARIANT
)
USING DELTA
CLUSTER BY (`timestamp`);
-- describe_event_table
COMMENT ON TABLE `my_catalog`.`signalsmith_events`.`tracks` IS 'A tracking call.';
-- describe_event_table
ALTER TABLE `my_catalog`.`signalsmith_events`.`tracks` ALTER COLUMN
  `id` COMMENT 'The messageId of the call, or a generated UUID.',
  `workspace_id` COMMENT 'The workspace, from the configuration.',
  `write_key_id` COMMENT 'The id of the source that sent it.',
  `write_key_name` COMMENT 'The name of the source that sent it.',
  `user_id` COMMENT 'The id of a known user.',
  `anonymous_id` COMMENT 'The id that the SDK gave the browser or device.',
  `event` COMMENT 'The name of the event, or else of a custom type of call.',
  `properties` COMMENT 'The properties of the call, as JSON.',
  `traits` COMMENT 'The traits of the user or group, as JSON.',
  `context` COMMENT 'The context of the call and of its batch, as JSON.',
  `timestamp` COMMENT 'When it happened, in UTC.',
  `received_at` COMMENT 'When martsync received it, in UTC.',
  `sent_at` COMMENT 'When the SDK sent it, by its own clock, in UTC.',
  `group_id` COMMENT 'The group.',
  `name` COMMENT 'The name of the page or screen.',
  `category` COMMENT 'The category of the page or screen.',
  `server_ip` COMMENT 'The address that the request came from.',
  `consent_string` COMMENT 'The consent string that came with the call.',
  `us_privacy` COMMENT 'The US privacy string that came with the call.',
  `consent_categories` COMMENT 'Whether each category of consent was granted, as JSON.';
-- insert_events user_id d350b9f792492790
-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`events_work_run_batch`;
-- record_progress_tracking_event
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
