-- create_meta
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.meta` (
  `name` STRING,
  `value` STRING
);

-- create_merged_files
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.merged_files` (
  `record_name` STRING,
  `folder` STRING,
  `file_count` INT64,
  `checksum` INT64,
  `files` STRING
)
CLUSTER BY `folder`;

-- create_links
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.links` (
  `user_point_id` STRING,
  `ancestor_id` STRING,
  `since_ts` TIMESTAMP,
  `relay` BOOL,
  `survivor_id` STRING,
  `link_ts` TIMESTAMP,
  `deleted_ts` TIMESTAMP,
  `family_deleted_ts` TIMESTAMP,
  `batch` INT64,
  `reread_batch` INT64
);

-- create_activity_days
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.activity_days` (
  `key_hash` INT64,
  `user_hash` INT64,
  `day` TIMESTAMP
);

-- create_new_ids
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.new_ids` (
  `table_name` STRING,
  `user_point_id` STRING,
  `batch` INT64,
  `key_hash` INT64,
  `day` TIMESTAMP
);

-- create_memory_user_point
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_point` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_point_parent
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_point_parent` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `parent_user_point_id` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_segment
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_segment` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `segment_id` INT64,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_profile
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_profile` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` INT64,
  `user_account_id` STRING,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_account
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_account` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` INT64,
  `user_account_id` STRING,
  `expiration_ts` TIMESTAMP,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_email
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_email` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `email_hash` STRING,
  `email` STRING,
  `expiration_ts` TIMESTAMP,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_device_point
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_device_point` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` INT64,
  `form_factor` STRING,
  `os_family` STRING,
  `browser_family` STRING,
  `brand` STRING,
  `model` STRING,
  `agent_type` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_device_technical_id
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_device_technical_id` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` INT64,
  `expiration_ts` TIMESTAMP,
  `registry_type` STRING,
  `registry_id` INT64,
  `user_device_technical_id_value` STRING,
  `last_seen_ts` TIMESTAMP,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_agent
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_agent` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `vector_id` STRING,
  `data` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_by_day_user_activity
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_by_day_user_activity` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `user_identifiers` STRING,
  `expiration_ts` TIMESTAMP,
  `data` STRING,
  `batch` INT64,
  `reconcile_run` INT64,
  `day` TIMESTAMP,
  `key_hash` INT64
)
PARTITION BY DATE(`day`);

-- create_memory_by_day_user_event
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_by_day_user_event` (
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
  `batch` INT64,
  `reconcile_run` INT64,
  `day` TIMESTAMP,
  `key_hash` INT64
)
PARTITION BY DATE(`day`);

-- create_memory_user_computed_field
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_computed_field` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `plugin_instance_id` INT64,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_memory_user_ml_function
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.memory_user_ml_function` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `ml_function_id` INT64,
  `field_type_name` STRING,
  `data` STRING,
  `batch` INT64,
  `reconcile_run` INT64
)
CLUSTER BY `user_point_id`;

-- create_versions_user_segment
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.versions_user_segment` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `segment_id` INT64,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `batch` INT64,
  `reconcile_run` INT64,
  `id_hash_1` INT64,
  `id_hash_2` INT64
)
CLUSTER BY `user_point_id`;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'owner' AS `name`, '"local"' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{},"log_read_at":0}' AS `value`
  UNION ALL SELECT 'memory:user_segment' AS `name`, '{"counted":0,"added":0,"versions":"all"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- create_martsync_changes
CREATE TABLE IF NOT EXISTS `my-project.martsync.martsync_changes` (
  `table_name` STRING,
  `user_point_id` STRING,
  `merged_at` TIMESTAMP
)
PARTITION BY DATE(`merged_at`);

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'table:user_point' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_point_parent' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_segment' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_profile' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_account' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_email' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_device_point' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_device_technical_id' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_agent' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_activity' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_event' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_computed_field' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
  UNION ALL SELECT 'table:user_ml_function' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- create_user_point
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_point` (
  `user_point_id` STRING,
  `ts` TIMESTAMP
);

-- create_user_point_parent
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_point_parent` (
  `user_point_id` STRING,
  `parent_user_point_id` STRING,
  `ts` TIMESTAMP
);

-- create_user_segment
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_segment` (
  `user_point_id` STRING,
  `segment_id` INT64,
  `ts` TIMESTAMP
)
CLUSTER BY `segment_id`;

-- create_user_profile
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_profile` (
  `user_point_id` STRING,
  `compartment_id` INT64,
  `user_account_id` STRING,
  `data` JSON,
  `ts` TIMESTAMP
)
CLUSTER BY `compartment_id`;

-- create_user_account
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_account` (
  `user_point_id` STRING,
  `compartment_id` INT64,
  `user_account_id` STRING,
  `ts` TIMESTAMP
)
CLUSTER BY `compartment_id`;

-- create_user_email
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_email` (
  `user_point_id` STRING,
  `email_hash` STRING,
  `email` STRING,
  `ts` TIMESTAMP
);

-- create_user_device_point
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_device_point` (
  `user_point_id` STRING,
  `user_device_point_id` INT64,
  `brand` STRING,
  `model` STRING,
  `agent_type` STRING,
  `browser_family` STRING,
  `form_factor` STRING,
  `os_family` STRING,
  `ts` TIMESTAMP
);

-- create_user_device_technical_id
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_device_technical_id` (
  `user_point_id` STRING,
  `user_device_technical_id` STRING,
  `registry_type` STRING,
  `registry_id` INT64,
  `id` STRING,
  `user_device_point_id` INT64,
  `last_seen_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `ts` TIMESTAMP
)
CLUSTER BY `registry_id`;

-- create_user_agent
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_agent` (
  `user_point_id` STRING,
  `vector_id` STRING,
  `data` JSON,
  `ts` TIMESTAMP
);

-- create_base_user_activity_outlying
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.base_user_activity_outlying` (
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `user_identifiers` JSON,
  `expiration_ts` TIMESTAMP,
  `data` JSON,
  `ts` TIMESTAMP
)
CLUSTER BY `ts`;

-- create_base_user_activity
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.base_user_activity` (
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `user_identifiers` JSON,
  `expiration_ts` TIMESTAMP,
  `data` JSON,
  `ts` TIMESTAMP
)
PARTITION BY DATE(`ts`);

-- create_overlay_user_activity
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.overlay_user_activity` (
  `user_point_id` STRING,
  `survivor_id` STRING,
  `family_deleted_ts` TIMESTAMP
);

-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.user_activity` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s visit or other activity, as of the last merge.') AS
SELECT COALESCE(o.`survivor_id`, b.`user_point_id`) AS `user_point_id`, b.`activity_key`, b.`channel_id`, b.`user_identifiers`, b.`expiration_ts`, b.`data`, b.`ts`
FROM (
  SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my-project.martsync_internal.base_user_activity_outlying`
  UNION ALL SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my-project.martsync_internal.base_user_activity`
) AS b
LEFT JOIN `my-project.martsync_internal.overlay_user_activity` AS o ON o.`user_point_id` = b.`user_point_id`
WHERE o.`family_deleted_ts` IS NULL OR b.`ts` > o.`family_deleted_ts`;

-- create_base_user_event_outlying
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.base_user_event_outlying` (
  `user_point_id` STRING,
  `event_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `event_name` STRING,
  `user_identifiers` JSON,
  `expiration_ts` TIMESTAMP,
  `data` JSON,
  `ts` TIMESTAMP
)
CLUSTER BY `ts`;

-- create_base_user_event
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.base_user_event` (
  `user_point_id` STRING,
  `event_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `event_name` STRING,
  `user_identifiers` JSON,
  `expiration_ts` TIMESTAMP,
  `data` JSON,
  `ts` TIMESTAMP
)
PARTITION BY DATE(`ts`)
CLUSTER BY `activity_key`;

-- create_overlay_user_event
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.overlay_user_event` (
  `user_point_id` STRING,
  `survivor_id` STRING,
  `family_deleted_ts` TIMESTAMP
);

-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.user_event` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `event_id` OPTIONS (description = 'The event, within its activity.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `event_name` OPTIONS (description = 'The name of the event, such as $page_view.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.')
)
OPTIONS (description = 'An event within an activity, as of the last merge.') AS
SELECT COALESCE(o.`survivor_id`, b.`user_point_id`) AS `user_point_id`, b.`event_id`, b.`activity_key`, b.`channel_id`, b.`event_name`, b.`user_identifiers`, b.`expiration_ts`, b.`data`, b.`ts`
FROM (
  SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my-project.martsync_internal.base_user_event_outlying`
  UNION ALL SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my-project.martsync_internal.base_user_event`
) AS b
LEFT JOIN `my-project.martsync_internal.overlay_user_event` AS o ON o.`user_point_id` = b.`user_point_id`
WHERE o.`family_deleted_ts` IS NULL OR b.`ts` > o.`family_deleted_ts`;

-- create_user_computed_field
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_computed_field` (
  `user_point_id` STRING,
  `plugin_instance_id` INT64,
  `data` JSON,
  `ts` TIMESTAMP
)
CLUSTER BY `plugin_instance_id`;

-- create_user_ml_function
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_ml_function` (
  `user_point_id` STRING,
  `ml_function_id` INT64,
  `field_type_name` STRING,
  `data` JSON,
  `ts` TIMESTAMP
);

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'format_version' AS `name`, '3' AS `value`
  UNION ALL SELECT 'merge' AS `name`, '{"batch":0,"prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my-project.martsync_internal.merged_files`
GROUP BY `record_name`, `folder`;

-- count_link_changes
SELECT COUNT(*) AS `total` FROM (SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > -1
UNION ALL SELECT `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > -1
UNION ALL SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point` WHERE `batch` > -1 AND `op` = 'DELETE'
UNION ALL SELECT `user_point_id` FROM `my-project.martsync_internal.links`) AS changed;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'table:user_segment_history' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- create_user_segment_history
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_segment_history` (
  `user_point_id` STRING,
  `segment_id` INT64,
  `valid_from` TIMESTAMP,
  `valid_to` TIMESTAMP,
  `end_reason` STRING
)
CLUSTER BY `segment_id`;

-- history_lives_user_segment
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_lives_user_segment`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
WITH lookups AS (
  SELECT COALESCE(r.`ancestor_id`, m.`user_point_id`) AS `user_point_id`,
    GREATEST(m.`ts`, COALESCE(r.`since_ts`, m.`ts`)) AS `ts`,
    m.`user_point_id` AS `own_id`, m.`ts` AS `own_ts`, m.`segment_id`
  FROM `my-project.martsync_internal.versions_user_segment` AS m
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = CASE WHEN NOT side.`itself` THEN m.`user_point_id` END
  WHERE m.`op` = 'UPDATE' AND (side.`itself` OR r.`ancestor_id` IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
  FROM (
    SELECT d.`user_point_id`, d.`ts`
    FROM `my-project.martsync_internal.memory_user_point` AS d
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
    WHERE d.`op` = 'DELETE'
      AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deletes_user_segment AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
  FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM `my-project.martsync_internal.versions_user_segment` WHERE `op` = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
  CASE WHEN m.`expiration_ts` <= TIMESTAMP '2026-06-30 12:00:00.000+00' THEN m.`expiration_ts` END AS `expires`, ROW_NUMBER() OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `place`,
  LAG(m.`ts`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `next_ts`, LAG(m.`killed`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `next_killed`
FROM (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.*, d.`killed`, d.`user_point_killed`
  FROM `my-project.martsync_internal.versions_user_segment` AS m
  LEFT JOIN deaths AS d ON d.`user_point_id` = m.`user_point_id` AND d.`segment_id` = m.`segment_id` AND d.`ts` = m.`ts`
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (d.`killed` IS NULL OR d.`killed` > m.`ts`)
) AS m;

-- history_merge_user_segment
MERGE INTO `my-project.martsync.user_segment_history` AS t
USING (
  WITH comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r.`killed`, TIMESTAMP '9999-12-31 23:59:59.999999+00')) OVER (
        PARTITION BY r.`survivor_id`, r.`segment_id`, gap.`place` ORDER BY r.`place`
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap.`killed`) AS `since`,
      LEAST(COALESCE(r.`killed`, gap.`next_ts`), COALESCE(gap.`next_ts`, r.`killed`)) AS `until`
    FROM (SELECT * FROM `my-project.martsync_internal.work_run_lives_user_segment` WHERE `killed` < `next_ts` OR (`killed` IS NOT NULL AND `next_ts` IS NULL)) AS gap
    JOIN (SELECT * FROM `my-project.martsync_internal.work_run_lives_user_segment` WHERE `next_killed` < `killed` OR (`next_killed` IS NOT NULL AND `killed` IS NULL)) AS r
      ON r.`survivor_id` = gap.`survivor_id` AND r.`segment_id` = gap.`segment_id`
    WHERE r.`place` > gap.`place` AND (r.`killed` IS NULL OR r.`killed` > gap.`killed`)
  ), winning AS (
    SELECT l.*, `ts` AS `since`, LEAST(COALESCE(`killed`, `next_ts`), COALESCE(`next_ts`, `killed`)) AS `until` FROM `my-project.martsync_internal.work_run_lives_user_segment` AS l
    UNION ALL
    SELECT * FROM comebacks WHERE `since` < TIMESTAMP '9999-12-31 23:59:59.999999+00'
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
    SELECT c.* FROM `my-project.martsync.user_segment_history` AS c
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
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.erasure_list` (
  `digest` STRING,
  `tag` INT64,
  `erased_until` INT64
);

-- create_id_names
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.id_names` (
  `kind` STRING,
  `id` STRING,
  `name` STRING
);

-- define_views
ALTER TABLE `my-project.martsync.user_point` SET OPTIONS (description = 'A person, as the platform knows them, as of the last merge.');
ALTER TABLE `my-project.martsync.user_point`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_point_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A person, as the platform knows them, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_point AS (
  SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
), living_user_point AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_point AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`
      ORDER BY l.`ts` DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_point AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_point_parent` SET OPTIONS (description = 'A user point that was merged into another, as of the last merge.');
ALTER TABLE `my-project.martsync.user_point_parent`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point that was merged away.'),
  ALTER COLUMN `parent_user_point_id` SET OPTIONS (description = 'The user point that was kept, at the end of any chain of merges.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When it was merged away, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_point_parent_live` (
  `user_point_id` OPTIONS (description = 'The user point that was merged away.'),
  `parent_user_point_id` OPTIONS (description = 'The user point that was kept, at the end of any chain of merges.'),
  `ts` OPTIONS (description = 'When it was merged away, in UTC.')
)
OPTIONS (description = 'A user point that was merged into another, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), winners AS (
  SELECT s.`user_point_id` AS `survivor_id`, s.`survivor_id` AS `parent_user_point_id`, s.`link_ts` AS `ts`
  FROM live_standings AS s
  WHERE s.`link_ts` IS NOT NULL AND (s.`deleted_ts` IS NULL OR s.`link_ts` > s.`deleted_ts`)
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`parent_user_point_id` AS `parent_user_point_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `parent_user_point_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000)
  AND TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`parent_user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_segment` SET OPTIONS (description = 'A user point\'s membership of a segment, as of the last merge.');
ALTER TABLE `my-project.martsync.user_segment`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `segment_id` SET OPTIONS (description = 'The audience segment.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_segment_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `segment_id` OPTIONS (description = 'The audience segment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s membership of a segment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_segment AS (
  SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts` FROM `my-project.martsync_internal.memory_user_segment`
), deleted_user_segment AS (
  SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`segment_id`, d.`ts`
    FROM all_user_segment AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `segment_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`segment_id` = m.`segment_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `segment_id`
), living_user_segment AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`segment_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_segment'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`segment_id` AS `segment_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `segment_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_profile` SET OPTIONS (description = 'A user point\'s profile in a compartment, as of the last merge.');
ALTER TABLE `my-project.martsync.user_profile`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `compartment_id` SET OPTIONS (description = 'The compartment, within which account ids are unique.'),
  ALTER COLUMN `user_account_id` SET OPTIONS (description = 'The account that the profile belongs to, or NULL if it has none.'),
  ALTER COLUMN `data` SET OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_profile_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `compartment_id` OPTIONS (description = 'The compartment, within which account ids are unique.'),
  `user_account_id` OPTIONS (description = 'The account that the profile belongs to, or NULL if it has none.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s profile in a compartment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_profile AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `last_modified_ts`, `data` FROM `my-project.martsync_internal.memory_user_profile`
), deleted_user_profile AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_profile AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND COALESCE(d.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (d.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
), living_user_profile AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_profile AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_profile AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_profile'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_account` SET OPTIONS (description = 'A user point\'s account in a compartment, as of the last merge.');
ALTER TABLE `my-project.martsync.user_account`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `compartment_id` SET OPTIONS (description = 'The compartment, within which account ids are unique.'),
  ALTER COLUMN `user_account_id` SET OPTIONS (description = 'The account id within the compartment.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_account_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `compartment_id` OPTIONS (description = 'The compartment, within which account ids are unique.'),
  `user_account_id` OPTIONS (description = 'The account id within the compartment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s account in a compartment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_account AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts` FROM `my-project.martsync_internal.memory_user_account`
), deleted_user_account AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_account AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND d.`user_account_id` = m.`user_account_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
), living_user_account AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_account AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_account AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_account'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_email` SET OPTIONS (description = 'A user point\'s email address, as of the last merge.');
ALTER TABLE `my-project.martsync.user_email`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `email_hash` SET OPTIONS (description = 'The hash by which the platform knows the address.'),
  ALTER COLUMN `email` SET OPTIONS (description = 'The address, if the platform sent it.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_email_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `email_hash` OPTIONS (description = 'The hash by which the platform knows the address.'),
  `email` OPTIONS (description = 'The address, if the platform sent it.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s email address, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_email AS (
  SELECT `ts`, `op`, `user_point_id`, `email_hash`, `email`, `expiration_ts` FROM `my-project.martsync_internal.memory_user_email`
), deleted_user_email AS (
  SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`email_hash`, d.`ts`
    FROM all_user_email AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`email_hash`, d.`ts`
        FROM (
          SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `email_hash`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`email_hash` = m.`email_hash`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `email_hash`
), living_user_email AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_email AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`email_hash`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`email`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_email AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_email'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`email_hash` AS `email_hash`,
    w.`email` AS `email`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `email_hash`, `email`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_device_point` SET OPTIONS (description = 'A user point\'s device, as of the last merge.');
ALTER TABLE `my-project.martsync.user_device_point`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `user_device_point_id` SET OPTIONS (description = 'The device.'),
  ALTER COLUMN `brand` SET OPTIONS (description = 'The maker of the device.'),
  ALTER COLUMN `model` SET OPTIONS (description = 'The model of the device.'),
  ALTER COLUMN `agent_type` SET OPTIONS (description = 'The kind of client, such as a browser or a mobile app.'),
  ALTER COLUMN `browser_family` SET OPTIONS (description = 'The browser, without its version.'),
  ALTER COLUMN `form_factor` SET OPTIONS (description = 'The kind of device, such as SMARTPHONE.'),
  ALTER COLUMN `os_family` SET OPTIONS (description = 'The operating system, without its version.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_device_point_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `user_device_point_id` OPTIONS (description = 'The device.'),
  `brand` OPTIONS (description = 'The maker of the device.'),
  `model` OPTIONS (description = 'The model of the device.'),
  `agent_type` OPTIONS (description = 'The kind of client, such as a browser or a mobile app.'),
  `browser_family` OPTIONS (description = 'The browser, without its version.'),
  `form_factor` OPTIONS (description = 'The kind of device, such as SMARTPHONE.'),
  `os_family` OPTIONS (description = 'The operating system, without its version.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s device, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my-project.martsync_internal.memory_user_device_point`
), deleted_user_device_point AS (
  SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
    FROM all_user_device_point AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`
), living_user_device_point AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_point AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`user_device_point_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`form_factor`, '-') || '|' || COALESCE('=' || l.`os_family`, '-') || '|' || COALESCE('=' || l.`browser_family`, '-') || '|' || COALESCE('=' || l.`brand`, '-') || '|' || COALESCE('=' || l.`model`, '-') || '|' || COALESCE('=' || l.`agent_type`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_point AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`user_device_point_id` AS `user_device_point_id`,
    w.`brand` AS `brand`,
    w.`model` AS `model`,
    w.`agent_type` AS `agent_type`,
    w.`browser_family` AS `browser_family`,
    w.`form_factor` AS `form_factor`,
    w.`os_family` AS `os_family`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `user_device_point_id`, `brand`, `model`, `agent_type`, `browser_family`, `form_factor`, `os_family`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_device_technical_id` SET OPTIONS (description = 'An identifier of a user point\'s device, as of the last merge.');
ALTER TABLE `my-project.martsync.user_device_technical_id`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `user_device_technical_id` SET OPTIONS (description = 'The identifier with its prefix, as the platform writes it.'),
  ALTER COLUMN `registry_type` SET OPTIONS (description = 'The kind of identifier, such as MUM_ID.'),
  ALTER COLUMN `registry_id` SET OPTIONS (description = 'The registry that issued the identifier.'),
  ALTER COLUMN `id` SET OPTIONS (description = 'The identifier without its prefix.'),
  ALTER COLUMN `user_device_point_id` SET OPTIONS (description = 'The device.'),
  ALTER COLUMN `last_seen_ts` SET OPTIONS (description = 'When the identifier was last seen, in UTC.'),
  ALTER COLUMN `expiration_ts` SET OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_device_technical_id_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `user_device_technical_id` OPTIONS (description = 'The identifier with its prefix, as the platform writes it.'),
  `registry_type` OPTIONS (description = 'The kind of identifier, such as MUM_ID.'),
  `registry_id` OPTIONS (description = 'The registry that issued the identifier.'),
  `id` OPTIONS (description = 'The identifier without its prefix.'),
  `user_device_point_id` OPTIONS (description = 'The device.'),
  `last_seen_ts` OPTIONS (description = 'When the identifier was last seen, in UTC.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'An identifier of a user point\'s device, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_device_technical_id AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `expiration_ts`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `last_seen_ts` FROM `my-project.martsync_internal.memory_user_device_technical_id`
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my-project.martsync_internal.memory_user_device_point`
), deleted_user_device_technical_id AS (
  SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, m.`registry_type`, m.`registry_id`, m.`user_device_technical_id_value`, d.`ts`
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`registry_type`, d.`registry_id`, d.`user_device_technical_id_value`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id` AND d.`registry_type` = m.`registry_type` AND d.`registry_id` = m.`registry_id` AND d.`user_device_technical_id_value` = m.`user_device_technical_id_value`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
), deleted_owner AS (
  SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`
), living_user_device_technical_id AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_technical_id AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
  LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
    AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_seen_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_technical_id AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
      LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
        AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_device_technical_id'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    (CASE WHEN w.`registry_type` = 'INSTALLATION_ID' THEN 'ins:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'NETWORK_DEVICE_ID' THEN 'net:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'CUSTOM_DEVICE_ID' THEN 'dev:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'TV_ADVERTISING_ID' THEN 'tv:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 5) = 'tech:' THEN '' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 4) = 'web:' THEN '' WHEN w.`registry_type` = 'MUM_ID' THEN 'mum:' WHEN w.`registry_type` = 'MOBILE_ADVERTISING_ID' THEN 'mob:' WHEN w.`registry_type` = 'MOBILE_VENDOR_ID' THEN 'mov:' WHEN w.`registry_type` = 'IP_V4_ADDRESS_ID' THEN 'ip4:' WHEN w.`registry_type` = 'IP_V6_ADDRESS_ID' THEN 'ip6:' END) || w.`user_device_technical_id_value` AS `user_device_technical_id`,
    w.`registry_type` AS `registry_type`,
    w.`registry_id` AS `registry_id`,
    w.`user_device_technical_id_value` AS `id`,
    w.`user_device_point_id` AS `user_device_point_id`,
    w.`last_seen_ts` AS `last_seen_ts`,
    w.`expiration_ts` AS `expiration_ts`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `user_device_technical_id`, `registry_type`, `registry_id`, `id`, `user_device_point_id`, `last_seen_ts`, `expiration_ts`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_agent` SET OPTIONS (description = 'A user point\'s browser or app, by its vector id, as of the last merge.');
ALTER TABLE `my-project.martsync.user_agent`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `vector_id` SET OPTIONS (description = 'The identifier of the browser or app.'),
  ALTER COLUMN `data` SET OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_agent_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `vector_id` OPTIONS (description = 'The identifier of the browser or app.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s browser or app, by its vector id, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_agent AS (
  SELECT `ts`, `op`, `user_point_id`, `vector_id`, `data` FROM `my-project.martsync_internal.memory_user_agent`
), deleted_user_agent AS (
  SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`vector_id`, d.`ts`
    FROM all_user_agent AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`vector_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `vector_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`vector_id` = m.`vector_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `vector_id`
), living_user_agent AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_agent AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`vector_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_agent AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`vector_id` AS `vector_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `vector_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_activity_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s visit or other activity, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_activity`
), deleted_user_activity AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_activity AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_activity AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`activity_key`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_activity'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`activity_key` AS `activity_key`,
    w.`channel_id` AS `channel_id`,
    SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
    w.`expiration_ts` AS `expiration_ts`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_event_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `event_id` OPTIONS (description = 'The event, within its activity.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `event_name` OPTIONS (description = 'The name of the event, such as $page_view.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.')
)
OPTIONS (description = 'An event within an activity, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_event AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `event_id`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_event`
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_activity`
), deleted_user_event AS (
  SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, m.`event_id`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`event_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`, `event_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key` AND d.`event_id` = m.`event_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`, `event_id`
), deleted_owner AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_event AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_event AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
  LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
    AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`activity_key`, l.`event_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || l.`event_name`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_event AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
      LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
        AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), not_superseded AS (
  SELECT e.* FROM newest AS e
  LEFT JOIN (
    WITH deleted_user_activity AS (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
        FROM all_user_activity AS m
        JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
        JOIN (
          SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
            SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
            FROM (
              SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
            ) AS d
            CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
            LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
            WHERE side.`itself` OR d.`ts` >= r.`since_ts`
          ) AS deletes
          GROUP BY `user_point_id`, `activity_key`
        ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
        WHERE d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ), living_user_activity AS (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
    )
    SELECT `survivor_id`, `activity_key`, MAX(`ts`) AS `ts` FROM living_user_activity
    GROUP BY `survivor_id`, `activity_key`
  ) AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
  WHERE a.`ts` IS NULL OR a.`ts` <= e.`ts` OR SUBSTR(e.`event_id`, 15, 1) <> '5'
), winners AS (
  SELECT * FROM not_superseded WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_event'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`event_id` AS `event_id`,
    w.`activity_key` AS `activity_key`,
    w.`channel_id` AS `channel_id`,
    w.`event_name` AS `event_name`,
    SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
    w.`expiration_ts` AS `expiration_ts`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_computed_field` SET OPTIONS (description = 'The result of a computed field for a user point, as of the last merge.');
ALTER TABLE `my-project.martsync.user_computed_field`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `plugin_instance_id` SET OPTIONS (description = 'The computed field.'),
  ALTER COLUMN `data` SET OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_computed_field_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `plugin_instance_id` OPTIONS (description = 'The computed field.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'The result of a computed field for a user point, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_computed_field AS (
  SELECT `ts`, `op`, `user_point_id`, `plugin_instance_id`, `last_modified_ts`, `data` FROM `my-project.martsync_internal.memory_user_computed_field`
), deleted_user_computed_field AS (
  SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`plugin_instance_id`, d.`ts`
    FROM all_user_computed_field AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`plugin_instance_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `plugin_instance_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`plugin_instance_id` = m.`plugin_instance_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `plugin_instance_id`
), living_user_computed_field AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_computed_field AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`plugin_instance_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_computed_field AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`plugin_instance_id` AS `plugin_instance_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `plugin_instance_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_ml_function` SET OPTIONS (description = 'The result of an ML function for a user point, as of the last merge.');
ALTER TABLE `my-project.martsync.user_ml_function`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `ml_function_id` SET OPTIONS (description = 'The ML function.'),
  ALTER COLUMN `field_type_name` SET OPTIONS (description = 'The type of the result in the schema.'),
  ALTER COLUMN `data` SET OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.user_ml_function_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `ml_function_id` OPTIONS (description = 'The ML function.'),
  `field_type_name` OPTIONS (description = 'The type of the result in the schema.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'The result of an ML function for a user point, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_ml_function AS (
  SELECT `ts`, `op`, `user_point_id`, `ml_function_id`, `field_type_name`, `data` FROM `my-project.martsync_internal.memory_user_ml_function`
), deleted_user_ml_function AS (
  SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`ml_function_id`, m.`field_type_name`, d.`ts`
    FROM all_user_ml_function AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ml_function_id`, d.`field_type_name`, d.`ts`
        FROM (
          SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`ml_function_id` = m.`ml_function_id` AND d.`field_type_name` = m.`field_type_name`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
), living_user_ml_function AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_ml_function AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`ml_function_id`, l.`field_type_name`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_ml_function AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`ml_function_id` AS `ml_function_id`,
    w.`field_type_name` AS `field_type_name`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
ALTER TABLE `my-project.martsync.user_segment_history` SET OPTIONS (description = 'A user point\'s membership of a segment, for each period in which it stayed the same.');
ALTER TABLE `my-project.martsync.user_segment_history`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `segment_id` SET OPTIONS (description = 'The audience segment.'),
  ALTER COLUMN `valid_from` SET OPTIONS (description = 'The first moment of the period, in UTC.'),
  ALTER COLUMN `valid_to` SET OPTIONS (description = 'The first moment after the period, in UTC, or NULL while the row is in state.'),
  ALTER COLUMN `end_reason` SET OPTIONS (description = 'Why the period ended: updated, deleted, expired or user_point_deleted.');
CREATE OR REPLACE VIEW `my-project.martsync.user_segment_daily` (
  `day` OPTIONS (description = 'The day, in UTC.'),
  `segment_id` OPTIONS (description = 'The audience segment.'),
  `members` OPTIONS (description = 'Its members at the end of the day.'),
  `entered` OPTIONS (description = 'The memberships that began that day.'),
  `exited` OPTIONS (description = 'The memberships that ended that day.')
)
OPTIONS (description = 'The size of a segment on a day, from its first member to the last merge.') AS
WITH moves AS (
  SELECT `segment_id`, `n`, SUM(`entered`) AS `entered`, SUM(`exited`) AS `exited` FROM (
    SELECT `segment_id`, CAST((UNIX_MICROS(`valid_from`) - MOD(MOD(UNIX_MICROS(`valid_from`), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS `n`, 1 AS `entered`, 0 AS `exited` FROM `my-project.martsync.user_segment_history`
    UNION ALL
    SELECT `segment_id`, CAST((UNIX_MICROS(`valid_to`) - MOD(MOD(UNIX_MICROS(`valid_to`), 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT), 0, 1 FROM `my-project.martsync.user_segment_history` WHERE `valid_to` IS NOT NULL
  ) AS ends
  GROUP BY `segment_id`, `n`
), today AS (
  SELECT CAST((`micros` - MOD(MOD(`micros`, 86400000000) + 86400000000, 86400000000)) / 86400000000 AS BIGINT) AS `n` FROM (SELECT (SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_segment') AS `micros`) AS c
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
SELECT DATE_FROM_UNIX_DATE(`n`) AS `day`, `segment_id`,
  CAST(SUM(`entered` - `exited`) OVER (PARTITION BY `segment_id` ORDER BY `n`) AS BIGINT) AS `members`,
  CAST(`entered` AS BIGINT) AS `entered`, CAST(`exited` AS BIGINT) AS `exited`
FROM counted;
CREATE OR REPLACE VIEW `my-project.martsync.user_identity` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `kind` OPTIONS (description = 'account, email_hash, device or merged_user_point.'),
  `namespace` OPTIONS (description = 'The compartment of an account, or the registry type of a device. Otherwise NULL.'),
  `value` OPTIONS (description = 'The identifier. That of a device has its prefix.')
)
OPTIONS (description = 'An identifier that leads to a user point, as of the last merge.') AS
SELECT DISTINCT * FROM (
  SELECT `user_point_id` AS `user_point_id`, 'account' AS `kind`, CAST(`compartment_id` AS STRING) AS `namespace`, `user_account_id` AS `value` FROM `my-project.martsync.user_account`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'email_hash' AS `kind`, CAST(NULL AS STRING) AS `namespace`, `email_hash` AS `value` FROM `my-project.martsync.user_email`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'device' AS `kind`, `registry_type` AS `namespace`, `user_device_technical_id` AS `value` FROM `my-project.martsync.user_device_technical_id`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'device' AS `kind`, 'USER_AGENT' AS `namespace`, `vector_id` AS `value` FROM `my-project.martsync.user_agent`
  UNION ALL SELECT `parent_user_point_id` AS `user_point_id`, 'merged_user_point' AS `kind`, CAST(NULL AS STRING) AS `namespace`, `user_point_id` AS `value` FROM `my-project.martsync.user_point_parent`
) AS ids;
ALTER TABLE `my-project.martsync.martsync_changes` SET OPTIONS (description = 'A user point whose rows in a state table a merge may have changed. Kept for 30 days.');
ALTER TABLE `my-project.martsync.martsync_changes`
  ALTER COLUMN `table_name` SET OPTIONS (description = 'The state table.'),
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point, which may have been merged away or deleted.'),
  ALTER COLUMN `merged_at` SET OPTIONS (description = 'The clock of the merge, in UTC.');
CREATE OR REPLACE VIEW `my-project.martsync.martsync_names` (
  `kind` OPTIONS (description = 'segment, channel or compartment.'),
  `id` OPTIONS (description = 'The id, as text.'),
  `name` OPTIONS (description = 'Its name.')
)
OPTIONS (description = 'The name of an id, as given to martsync names.') AS
SELECT `kind`, `id`, `name` FROM `my-project.martsync_internal.id_names`;
CREATE OR REPLACE VIEW `my-project.martsync.martsync_freshness` (
  `table_name` OPTIONS (description = 'The state table.'),
  `merged_at` OPTIONS (description = 'The clock of the last merge that brought it up to date, in UTC.'),
  `newest_ts` OPTIONS (description = 'The greatest ts among its rows.')
)
OPTIONS (description = 'How recent a state table is.') AS
SELECT 'user_point' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_point')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_point`) AS `newest_ts`
UNION ALL
SELECT 'user_point_parent' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_point_parent')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_point_parent`) AS `newest_ts`
UNION ALL
SELECT 'user_segment' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_segment')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_segment`) AS `newest_ts`
UNION ALL
SELECT 'user_profile' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_profile')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_profile`) AS `newest_ts`
UNION ALL
SELECT 'user_account' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_account')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_account`) AS `newest_ts`
UNION ALL
SELECT 'user_email' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_email')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_email`) AS `newest_ts`
UNION ALL
SELECT 'user_device_point' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_device_point')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_device_point`) AS `newest_ts`
UNION ALL
SELECT 'user_device_technical_id' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_device_technical_id')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_device_technical_id`) AS `newest_ts`
UNION ALL
SELECT 'user_agent' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_agent')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_agent`) AS `newest_ts`
UNION ALL
SELECT 'user_activity' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_activity')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_activity`) AS `newest_ts`
UNION ALL
SELECT 'user_event' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_event')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_event`) AS `newest_ts`
UNION ALL
SELECT 'user_computed_field' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_computed_field')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_computed_field`) AS `newest_ts`
UNION ALL
SELECT 'user_ml_function' AS `table_name`, TIMESTAMP_MICROS((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_ml_function')) AS `merged_at`,
  (SELECT MAX(`ts`) FROM `my-project.martsync.user_ml_function`) AS `newest_ts`;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'typed_views:merge' AS `name`, '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":""},{"area":"public","name":"user_event_detail","from":"user_event","stamp":""},{"area":"public","name":"user_event_item","from":"user_event","stamp":""}]' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- define_typed_view
CREATE OR REPLACE VIEW `my-project.martsync.user_activity_detail` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.'),
  `occurred_at` OPTIONS (description = 'When the activity happened, in UTC. Group by this, since ts is when the platform last wrote it.'),
  `type` OPTIONS (description = 'The kind of activity, such as SITE_VISIT.'),
  `session_status` OPTIONS (description = 'Whether its session is open, or how it was closed.'),
  `session_duration` OPTIONS (description = 'The length of its session.'),
  `site_id` OPTIONS (description = 'The site.'),
  `app_id` OPTIONS (description = 'The app.'),
  `channel` OPTIONS (description = 'The marketing channel that led to it.'),
  `source` OPTIONS (description = 'The source that led to it.'),
  `campaign_id` OPTIONS (description = 'The campaign that led to it.'),
  `campaign_name` OPTIONS (description = 'That campaign\'s name.'),
  `referral_path` OPTIONS (description = 'The page that led to it.'),
  `country` OPTIONS (description = 'The country.'),
  `region` OPTIONS (description = 'The region.'),
  `city` OPTIONS (description = 'The city.'),
  `zip_code` OPTIONS (description = 'The postal code.')
)
OPTIONS (description = 'An activity, with its own time, origin and location as columns.') AS
SELECT s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  TIMESTAMP_MICROS(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN JSON_VALUE(s.`_0_1`) WHEN REGEXP_CONTAINS(s.`_1_1`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_1`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_1`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_1` END AS `type`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN JSON_VALUE(s.`_0_2`) WHEN REGEXP_CONTAINS(s.`_1_2`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_2`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_2`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_2` END AS `session_status`,
  CASE WHEN s.`_3_2` BETWEEN -9223372036854775808 AND 9223372036854775807 AND s.`_3_2` = FLOOR(s.`_3_2`) THEN CAST(s.`_3_2` AS BIGINT) END AS `session_duration`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN JSON_VALUE(s.`_0_4`) WHEN REGEXP_CONTAINS(s.`_1_4`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_4`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_4`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_4` END AS `site_id`,
  CASE WHEN s.`_1_5` LIKE '"%' THEN JSON_VALUE(s.`_0_5`) WHEN REGEXP_CONTAINS(s.`_1_5`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_5`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_5`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_5` END AS `app_id`,
  CASE WHEN s.`_1_6` LIKE '"%' THEN JSON_VALUE(s.`_0_6`) WHEN REGEXP_CONTAINS(s.`_1_6`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_6`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_6`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_6` END AS `channel`,
  CASE WHEN s.`_1_7` LIKE '"%' THEN JSON_VALUE(s.`_0_7`) WHEN REGEXP_CONTAINS(s.`_1_7`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_7`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_7`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_7` END AS `source`,
  CASE WHEN s.`_1_8` LIKE '"%' THEN JSON_VALUE(s.`_0_8`) WHEN REGEXP_CONTAINS(s.`_1_8`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_8`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_8`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_8` END AS `campaign_id`,
  CASE WHEN s.`_1_9` LIKE '"%' THEN JSON_VALUE(s.`_0_9`) WHEN REGEXP_CONTAINS(s.`_1_9`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_9`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_9`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_9` END AS `campaign_name`,
  CASE WHEN s.`_1_10` LIKE '"%' THEN JSON_VALUE(s.`_0_10`) WHEN REGEXP_CONTAINS(s.`_1_10`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_10`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_10`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_10` END AS `referral_path`,
  CASE WHEN s.`_1_11` LIKE '"%' THEN JSON_VALUE(s.`_0_11`) WHEN REGEXP_CONTAINS(s.`_1_11`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_11`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_11`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_11` END AS `country`,
  CASE WHEN s.`_1_12` LIKE '"%' THEN JSON_VALUE(s.`_0_12`) WHEN REGEXP_CONTAINS(s.`_1_12`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_12`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_12`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_12` END AS `region`,
  CASE WHEN s.`_1_13` LIKE '"%' THEN JSON_VALUE(s.`_0_13`) WHEN REGEXP_CONTAINS(s.`_1_13`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_13`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_13`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_13` END AS `city`,
  CASE WHEN s.`_1_14` LIKE '"%' THEN JSON_VALUE(s.`_0_14`) WHEN REGEXP_CONTAINS(s.`_1_14`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_14`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_14`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_14` END AS `zip_code`
FROM (
  SELECT s.*,
    CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)$') THEN CAST(UNIX_DATE(SAFE_CAST(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{11}([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{14}([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16}:([0-9.]{2,9})') AS NUMERIC), 0) * 1000000 AS BIGINT) + CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^(.{16,}-.*)$') THEN 1 ELSE -1 END * (CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-]([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_0` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_0` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_0`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_0`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_0` AS NUMERIC) END AS `_3_1`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_1`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_1`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_1` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_1` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_3`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_3`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_1` AS NUMERIC) END AS `_3_2`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN JSON_VALUE(s.`_0_0`) ELSE s.`_1_0` END AS `_2_0`,
      CASE WHEN s.`_1_3` LIKE '"%' THEN JSON_VALUE(s.`_0_3`) ELSE s.`_1_3` END AS `_2_1`
    FROM (
      SELECT s.*,
        TO_JSON_STRING(s.`_0_0`) AS `_1_0`,
        TO_JSON_STRING(s.`_0_1`) AS `_1_1`,
        TO_JSON_STRING(s.`_0_2`) AS `_1_2`,
        TO_JSON_STRING(s.`_0_3`) AS `_1_3`,
        TO_JSON_STRING(s.`_0_4`) AS `_1_4`,
        TO_JSON_STRING(s.`_0_5`) AS `_1_5`,
        TO_JSON_STRING(s.`_0_6`) AS `_1_6`,
        TO_JSON_STRING(s.`_0_7`) AS `_1_7`,
        TO_JSON_STRING(s.`_0_8`) AS `_1_8`,
        TO_JSON_STRING(s.`_0_9`) AS `_1_9`,
        TO_JSON_STRING(s.`_0_10`) AS `_1_10`,
        TO_JSON_STRING(s.`_0_11`) AS `_1_11`,
        TO_JSON_STRING(s.`_0_12`) AS `_1_12`,
        TO_JSON_STRING(s.`_0_13`) AS `_1_13`,
        TO_JSON_STRING(s.`_0_14`) AS `_1_14`
      FROM (
        SELECT s.*,
          JSON_QUERY(s.`data`, '$."$ts"') AS `_0_0`,
          JSON_QUERY(s.`data`, '$."$type"') AS `_0_1`,
          JSON_QUERY(s.`data`, '$."$session_status"') AS `_0_2`,
          JSON_QUERY(s.`data`, '$."$session_duration"') AS `_0_3`,
          JSON_QUERY(s.`data`, '$."$site_id"') AS `_0_4`,
          JSON_QUERY(s.`data`, '$."$app_id"') AS `_0_5`,
          JSON_QUERY(s.`data`, '$."$origin"."$channel"') AS `_0_6`,
          JSON_QUERY(s.`data`, '$."$origin"."$source"') AS `_0_7`,
          JSON_QUERY(s.`data`, '$."$origin"."$campaign_id"') AS `_0_8`,
          JSON_QUERY(s.`data`, '$."$origin"."$campaign_name"') AS `_0_9`,
          JSON_QUERY(s.`data`, '$."$origin"."$referral_path"') AS `_0_10`,
          JSON_QUERY(s.`data`, '$."$location"."$country"') AS `_0_11`,
          JSON_QUERY(s.`data`, '$."$location"."$region"') AS `_0_12`,
          JSON_QUERY(s.`data`, '$."$location"."$city"') AS `_0_13`,
          JSON_QUERY(s.`data`, '$."$location"."$zip_code"') AS `_0_14`
        FROM (
          SELECT s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`
          FROM `my-project.martsync.user_activity` AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- define_typed_view
CREATE OR REPLACE VIEW `my-project.martsync.user_event_detail` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `event_id` OPTIONS (description = 'The event, within its activity.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `event_name` OPTIONS (description = 'The name of the event, such as $page_view.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.'),
  `occurred_at` OPTIONS (description = 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.'),
  `transaction_id` OPTIONS (description = 'The order\'s id.'),
  `currency` OPTIONS (description = 'The currency of its prices.'),
  `url` OPTIONS (description = 'The page.'),
  `referrer` OPTIONS (description = 'The page before it.')
)
OPTIONS (description = 'An event, with its own time, page and order as columns.') AS
SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  TIMESTAMP_MICROS(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN JSON_VALUE(s.`_0_1`) WHEN REGEXP_CONTAINS(s.`_1_1`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_1`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_1`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_1` END AS `transaction_id`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN JSON_VALUE(s.`_0_2`) WHEN REGEXP_CONTAINS(s.`_1_2`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_2`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_2`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_2` END AS `currency`,
  CASE WHEN s.`_1_3` LIKE '"%' THEN JSON_VALUE(s.`_0_3`) WHEN REGEXP_CONTAINS(s.`_1_3`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_3`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_3`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_3` END AS `url`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN JSON_VALUE(s.`_0_4`) WHEN REGEXP_CONTAINS(s.`_1_4`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_4`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_4`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_4` END AS `referrer`
FROM (
  SELECT s.*,
    CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)$') THEN CAST(UNIX_DATE(SAFE_CAST(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{11}([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{14}([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16}:([0-9.]{2,9})') AS NUMERIC), 0) * 1000000 AS BIGINT) + CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^(.{16,}-.*)$') THEN 1 ELSE -1 END * (CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-]([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_0` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_0` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_0`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_0`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_0` AS NUMERIC) END AS `_3_1`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN JSON_VALUE(s.`_0_0`) ELSE s.`_1_0` END AS `_2_0`
    FROM (
      SELECT s.*,
        TO_JSON_STRING(s.`_0_0`) AS `_1_0`,
        TO_JSON_STRING(s.`_0_1`) AS `_1_1`,
        TO_JSON_STRING(s.`_0_2`) AS `_1_2`,
        TO_JSON_STRING(s.`_0_3`) AS `_1_3`,
        TO_JSON_STRING(s.`_0_4`) AS `_1_4`
      FROM (
        SELECT s.*,
          JSON_QUERY(s.`data`, '$."$ts"') AS `_0_0`,
          JSON_QUERY(s.`data`, '$."$properties"."$transaction_id"') AS `_0_1`,
          JSON_QUERY(s.`data`, '$."$properties"."$currency"') AS `_0_2`,
          JSON_QUERY(s.`data`, '$."$properties"."$url"') AS `_0_3`,
          JSON_QUERY(s.`data`, '$."$properties"."$referrer"') AS `_0_4`
        FROM (
          SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`
          FROM `my-project.martsync.user_event` AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- define_typed_view
CREATE OR REPLACE VIEW `my-project.martsync.user_event_item` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `event_id` OPTIONS (description = 'The event, within its activity.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `event_name` OPTIONS (description = 'The name of the event, such as $page_view.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.'),
  `occurred_at` OPTIONS (description = 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.'),
  `transaction_id` OPTIONS (description = 'The order\'s id.'),
  `currency` OPTIONS (description = 'The currency of its prices.'),
  `item_id` OPTIONS (description = 'The product\'s id.'),
  `item_name` OPTIONS (description = 'The product\'s name.'),
  `price` OPTIONS (description = 'The price of one.'),
  `quantity` OPTIONS (description = 'How many, or how much.'),
  `brand` OPTIONS (description = 'The product\'s brand.'),
  `category1` OPTIONS (description = 'Its category at level 1.'),
  `category2` OPTIONS (description = 'Its category at level 2.'),
  `category3` OPTIONS (description = 'Its category at level 3.'),
  `category4` OPTIONS (description = 'Its category at level 4.')
)
OPTIONS (description = 'An item of an event, such as a line of an order.') AS
SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  TIMESTAMP_MICROS(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN JSON_VALUE(s.`_0_1`) WHEN REGEXP_CONTAINS(s.`_1_1`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_1`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_1`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_1` END AS `transaction_id`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN JSON_VALUE(s.`_0_2`) WHEN REGEXP_CONTAINS(s.`_1_2`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_2`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_2`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_2` END AS `currency`,
  CASE WHEN s.`_1_3` LIKE '"%' THEN JSON_VALUE(s.`_0_3`) WHEN REGEXP_CONTAINS(s.`_1_3`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_3`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_3`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_3` END AS `item_id`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN JSON_VALUE(s.`_0_4`) WHEN REGEXP_CONTAINS(s.`_1_4`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_4`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_4`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_4` END AS `item_name`,
  s.`_3_2` AS `price`,
  s.`_3_3` AS `quantity`,
  CASE WHEN s.`_1_7` LIKE '"%' THEN JSON_VALUE(s.`_0_7`) WHEN REGEXP_CONTAINS(s.`_1_7`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_7`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_7`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_7` END AS `brand`,
  CASE WHEN s.`_1_8` LIKE '"%' THEN JSON_VALUE(s.`_0_8`) WHEN REGEXP_CONTAINS(s.`_1_8`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_8`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_8`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_8` END AS `category1`,
  CASE WHEN s.`_1_9` LIKE '"%' THEN JSON_VALUE(s.`_0_9`) WHEN REGEXP_CONTAINS(s.`_1_9`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_9`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_9`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_9` END AS `category2`,
  CASE WHEN s.`_1_10` LIKE '"%' THEN JSON_VALUE(s.`_0_10`) WHEN REGEXP_CONTAINS(s.`_1_10`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_10`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_10`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_10` END AS `category3`,
  CASE WHEN s.`_1_11` LIKE '"%' THEN JSON_VALUE(s.`_0_11`) WHEN REGEXP_CONTAINS(s.`_1_11`, '^(-?[0-9]+[.]0+)$') THEN REGEXP_EXTRACT(s.`_1_11`, '(-?[0-9]+)') WHEN REGEXP_CONTAINS(s.`_1_11`, '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)$') THEN s.`_1_11` END AS `category4`
FROM (
  SELECT s.*,
    CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)$') THEN CAST(UNIX_DATE(SAFE_CAST(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{11}([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{14}([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16}:([0-9.]{2,9})') AS NUMERIC), 0) * 1000000 AS BIGINT) + CASE WHEN REGEXP_CONTAINS(s.`_2_0`, '^(.{16,}-.*)$') THEN 1 ELSE -1 END * (CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-]([0-9]{2})') AS NUMERIC), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(SAFE_CAST(REGEXP_EXTRACT(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})') AS NUMERIC), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_0`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_0` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_0` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_0`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_0`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_0` AS NUMERIC) END AS `_3_1`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_1`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_1`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_1` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_1` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_5`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_5`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_1` AS NUMERIC) END AS `_3_2`,
    CASE WHEN (REGEXP_CONTAINS(s.`_2_2`, '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)$') OR (REGEXP_CONTAINS(s.`_2_2`, '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})$') AND SAFE_CAST(CAST(SAFE_CAST(s.`_2_2` AS NUMERIC) AS STRING) AS FLOAT64) = SAFE_CAST(s.`_2_2` AS FLOAT64))) AND NOT (REGEXP_CONTAINS(s.`_1_6`, '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)$') AND NOT REGEXP_CONTAINS(s.`_1_6`, '^(-?[0-9]{1,19})$')) THEN SAFE_CAST(s.`_2_2` AS NUMERIC) END AS `_3_3`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN JSON_VALUE(s.`_0_0`) ELSE s.`_1_0` END AS `_2_0`,
      CASE WHEN s.`_1_5` LIKE '"%' THEN JSON_VALUE(s.`_0_5`) ELSE s.`_1_5` END AS `_2_1`,
      CASE WHEN s.`_1_6` LIKE '"%' THEN JSON_VALUE(s.`_0_6`) ELSE s.`_1_6` END AS `_2_2`
    FROM (
      SELECT s.*,
        TO_JSON_STRING(s.`_0_0`) AS `_1_0`,
        TO_JSON_STRING(s.`_0_1`) AS `_1_1`,
        TO_JSON_STRING(s.`_0_2`) AS `_1_2`,
        TO_JSON_STRING(s.`_0_3`) AS `_1_3`,
        TO_JSON_STRING(s.`_0_4`) AS `_1_4`,
        TO_JSON_STRING(s.`_0_5`) AS `_1_5`,
        TO_JSON_STRING(s.`_0_6`) AS `_1_6`,
        TO_JSON_STRING(s.`_0_7`) AS `_1_7`,
        TO_JSON_STRING(s.`_0_8`) AS `_1_8`,
        TO_JSON_STRING(s.`_0_9`) AS `_1_9`,
        TO_JSON_STRING(s.`_0_10`) AS `_1_10`,
        TO_JSON_STRING(s.`_0_11`) AS `_1_11`
      FROM (
        SELECT s.*,
          JSON_QUERY(s.`data`, '$."$ts"') AS `_0_0`,
          JSON_QUERY(s.`data`, '$."$properties"."$transaction_id"') AS `_0_1`,
          JSON_QUERY(s.`data`, '$."$properties"."$currency"') AS `_0_2`,
          JSON_QUERY(s.`item`, '$."$id"') AS `_0_3`,
          JSON_QUERY(s.`item`, '$."$name"') AS `_0_4`,
          JSON_QUERY(s.`item`, '$."$price"') AS `_0_5`,
          JSON_QUERY(s.`item`, '$."$qty"') AS `_0_6`,
          JSON_QUERY(s.`item`, '$."$brand"') AS `_0_7`,
          JSON_QUERY(s.`item`, '$."$category1"') AS `_0_8`,
          JSON_QUERY(s.`item`, '$."$category2"') AS `_0_9`,
          JSON_QUERY(s.`item`, '$."$category3"') AS `_0_10`,
          JSON_QUERY(s.`item`, '$."$category4"') AS `_0_11`
        FROM (
          SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`, `item`
          FROM `my-project.martsync.user_event` AS s CROSS JOIN UNNEST(JSON_QUERY_ARRAY(JSON_QUERY(s.`data`, '$."$properties"."$items"'))) AS `item`
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"e1b1ac5981e1","user_event":"a63627892ea9","user_point":"e90bec636c06","user_point_live":"71e774c7d04c","user_point_parent":"a8e6d8593cab","user_point_parent_live":"5049a9cee45b","user_segment":"716506a422ee","user_segment_live":"2d8c928ed7f6","user_profile":"fbf7f05e7021","user_profile_live":"d956326bd8cc","user_account":"681839a54812","user_account_live":"31ccadc1534e","user_email":"f7ed1379adec","user_email_live":"d67ed9fb9df3","user_device_point":"eb98cac97556","user_device_point_live":"b9a1f8d2d405","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"59b3dd47aeb2","user_agent":"e0b3468ff167","user_agent_live":"6fd651fb6dce","user_activity_live":"ff07b1c7c01d","user_event_live":"5e93638d3471","user_computed_field":"b7618d110bb8","user_computed_field_live":"ba1142009c0f","user_ml_function":"0774edbb340b","user_ml_function_live":"b3bb263e1f28","user_segment_history":"2412d972d7c6","user_segment_daily":"55763b7e57c1","user_identity":"01cb16c86e11","martsync_changes":"2f7380614c14","martsync_names":"d7e3e519c51b","martsync_freshness":"680dc535640a"},"log_read_at":1782819900000}' AS `value`
  UNION ALL SELECT 'table:user_point' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_point_parent' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_segment' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_profile' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_account' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_email' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_device_point' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_device_technical_id' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_agent' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_activity' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_event' AS `name`, '{"batch":0,"clock":["1782820800000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_computed_field' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_ml_function' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'merge' AS `name`, '{"batch":0,"prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]","finished_at":"2026-06-30T12:00:00.000Z"}' AS `value`
  UNION ALL SELECT 'table:user_segment_history' AS `name`, '{"batch":0,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'typed_views:merge' AS `name`, '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":"9b08b52d510c"},{"area":"public","name":"user_event_detail","from":"user_event","stamp":"ccc134237eb1"},{"area":"public","name":"user_event_item","from":"user_event","stamp":"b0220818425d"}]' AS `value`
  UNION ALL SELECT 'table:links' AS `name`, '{"clock":[null],"retained":[null],"batch":0}' AS `value`
  UNION ALL SELECT 'merged_at:user_point' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_point_parent' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_segment' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_profile' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_account' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_email' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_device_point' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_device_technical_id' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_agent' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_activity' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_event' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_computed_field' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'merged_at:user_ml_function' AS `name`, '1782820800000000' AS `value`
  UNION ALL SELECT 'names' AS `name`, '"d751713988987e9331980363e24189ce"' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_lives_user_segment`;

-- index_new_keys
INSERT INTO `my-project.martsync_internal.activity_days` (`key_hash`, `user_hash`, `day`)
SELECT s.`key_hash`, s.`user_hash`, s.`day`
FROM (
  SELECT DISTINCT `key_hash`, FARM_FINGERPRINT(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my-project.martsync_internal.new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
) AS s;

-- clear_new_ids
DELETE FROM `my-project.martsync_internal.new_ids` WHERE TRUE;

-- read_meta
SELECT `name`, `value` FROM `my-project.martsync_internal.meta`;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'merge' AS `name`, '{"batch":0,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my-project.martsync_internal.merged_files`
GROUP BY `record_name`, `folder`;

-- create_user_point_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_point_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserPointOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserPointOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserPointOperationRecord-3c803b19.avro',
  enable_logical_types = TRUE
);

-- create_user_point_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_point_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserPointOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserPointOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserPointOperationRecord-3c803b19.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_point
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_point_log');

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'merge' AS `name`, '{"batch":1,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- list_new_user_point
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_point' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `files_user_point_1202bc550013ae8a`) AS l
  ) AS r
) AS m;

-- reduce_user_point
INSERT INTO `my-project.martsync_internal.memory_user_point` (`ts`, `op`, `user_point_id`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
  FROM (SELECT * FROM `files_user_point_1202bc550013ae8a`) AS l
) AS r;

-- record_progress_user_point
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserPointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//1"]');

-- create_user_point_parent_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_point_parent_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserPointParentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserPointParentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserPointParentOperationRecord-9f4d3bf1.avro',
  enable_logical_types = TRUE
);

-- create_user_point_parent_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_point_parent_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserPointParentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserPointParentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserPointParentOperationRecord-9f4d3bf1.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_point_parent
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_point_parent_log');

-- reduce_user_point_parent
INSERT INTO `my-project.martsync_internal.memory_user_point_parent` (`ts`, `op`, `user_point_id`, `parent_user_point_id`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`parent_user_point_id`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `files_user_point_parent_25681b5ebc5c07db`) AS l
  ) AS d
  WHERE d.`op` = 'UPDATE' AND d.`parent_user_point_id` <> d.`user_point_id`
) AS r;

-- record_progress_user_point_parent
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserPointParentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//2"]');

-- create_user_segment_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_segment_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserSegmentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserSegmentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserSegmentOperationRecord-2420afa8.avro',
  enable_logical_types = TRUE
);

-- create_user_segment_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_segment_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserSegmentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserSegmentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserSegmentOperationRecord-2420afa8.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_segment
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_segment_log');

-- list_new_user_segment
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_segment' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
    FROM (SELECT * FROM `files_user_segment_1985d6477af39a6b`) AS l
  ) AS r
) AS m;

-- reduce_user_segment
INSERT INTO `my-project.martsync_internal.memory_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`segment_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
      FROM (SELECT * FROM `files_user_segment_1985d6477af39a6b`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- history_add_user_segment
INSERT INTO `my-project.martsync_internal.versions_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, `id_hash_1`, `id_hash_2`)
SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, FARM_FINGERPRINT(`user_point_id` || '#0') AS `id_hash_1`, FARM_FINGERPRINT(`user_point_id` || '#1') AS `id_hash_2` FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
    FROM (SELECT * FROM `files_user_segment_1985d6477af39a6b`) AS l
  ) AS r
) AS v
WHERE TRUE;

-- record_progress_user_segment
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');

-- create_user_profile_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_profile_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserProfileOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserProfileOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserProfileOperationRecord-f605d04e.avro',
  enable_logical_types = TRUE
);

-- create_user_profile_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_profile_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserProfileOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserProfileOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserProfileOperationRecord-f605d04e.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_profile
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_profile_log');

-- list_new_user_profile
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_profile' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`, r.`last_modified_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_profile_96c29e8a89cd2519`) AS l
  ) AS r
) AS m;

-- reduce_user_profile
INSERT INTO `my-project.martsync_internal.memory_user_profile` (`ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `last_modified_ts`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`, r.`last_modified_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`compartment_id`, l.`user_account_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
      FROM (SELECT * FROM `files_user_profile_96c29e8a89cd2519`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_profile
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserProfileOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//4"]');

-- create_user_account_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_account_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserAccountOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserAccountOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserAccountOperationRecord-b9270a93.avro',
  enable_logical_types = TRUE
);

-- create_user_account_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_account_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserAccountOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserAccountOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserAccountOperationRecord-b9270a93.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_account
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_account_log');

-- list_new_user_account
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_account' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
    FROM (SELECT * FROM `files_user_account_0970f837574c7851`) AS l
  ) AS r
) AS m;

-- reduce_user_account
INSERT INTO `my-project.martsync_internal.memory_user_account` (`ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`compartment_id`, l.`user_account_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
      FROM (SELECT * FROM `files_user_account_0970f837574c7851`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_account
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserAccountOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//5"]');

-- create_user_email_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_email_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserEmailOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserEmailOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserEmailOperationRecord-4c62f1a4.avro',
  enable_logical_types = TRUE
);

-- create_user_email_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_email_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserEmailOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserEmailOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserEmailOperationRecord-4c62f1a4.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_email
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_email_log');

-- list_new_user_email
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_email' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`email_hash`, r.`email`, r.`expiration_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
    FROM (SELECT * FROM `files_user_email_7c9ab9b875b8e987`) AS l
  ) AS r
) AS m;

-- reduce_user_email
INSERT INTO `my-project.martsync_internal.memory_user_email` (`ts`, `op`, `user_point_id`, `email_hash`, `email`, `expiration_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`email_hash`, r.`email`, r.`expiration_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`email_hash`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
      FROM (SELECT * FROM `files_user_email_7c9ab9b875b8e987`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_email
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEmailOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//6"]');

-- create_user_device_point_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_device_point_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserDevicePointOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserDevicePointOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserDevicePointOperationRecord-e1ecaa25.avro',
  enable_logical_types = TRUE
);

-- create_user_device_point_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_device_point_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserDevicePointOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserDevicePointOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserDevicePointOperationRecord-e1ecaa25.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_device_point
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_device_point_log');

-- list_new_user_device_point
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_device_point' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`form_factor`, r.`os_family`, r.`browser_family`, r.`brand`, r.`model`, r.`agent_type`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
    FROM (SELECT * FROM `files_user_device_point_a4d23b22ed7d54a5`) AS l
  ) AS r
) AS m;

-- reduce_user_device_point
INSERT INTO `my-project.martsync_internal.memory_user_device_point` (`ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`form_factor`, r.`os_family`, r.`browser_family`, r.`brand`, r.`model`, r.`agent_type`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`user_device_point_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
      FROM (SELECT * FROM `files_user_device_point_a4d23b22ed7d54a5`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_device_point
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserDevicePointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//7"]');

-- create_user_device_technical_id_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_device_technical_id_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserDeviceTechnicalIdOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserDeviceTechnicalIdOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserDeviceTechnicalIdOperationRecord-8c3161d6.avro',
  enable_logical_types = TRUE
);

-- create_user_device_technical_id_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_device_technical_id_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserDeviceTechnicalIdOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserDeviceTechnicalIdOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserDeviceTechnicalIdOperationRecord-8c3161d6.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_device_technical_id
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_device_technical_id_log');

-- list_new_user_device_technical_id
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_device_technical_id' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`expiration_ts`, r.`registry_type`, r.`registry_id`, r.`user_device_technical_id_value`, r.`last_seen_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
    FROM (SELECT * FROM `files_user_device_technical_id_78a8bcaf21cdd131`) AS l
  ) AS r
) AS m;

-- reduce_user_device_technical_id
INSERT INTO `my-project.martsync_internal.memory_user_device_technical_id` (`ts`, `op`, `user_point_id`, `user_device_point_id`, `expiration_ts`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `last_seen_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`expiration_ts`, r.`registry_type`, r.`registry_id`, r.`user_device_technical_id_value`, r.`last_seen_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
      FROM (SELECT * FROM `files_user_device_technical_id_78a8bcaf21cdd131`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_device_technical_id
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserDeviceTechnicalIdOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//8"]');

-- create_user_agent_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_agent_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserAgentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserAgentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserAgentOperationRecord-00923f0e.avro',
  enable_logical_types = TRUE
);

-- create_user_agent_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_agent_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserAgentOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserAgentOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserAgentOperationRecord-00923f0e.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_agent
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_agent_log');

-- list_new_user_agent
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_agent' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`vector_id`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_agent_6a2de14b4698f5ec`) AS l
  ) AS r
) AS m;

-- reduce_user_agent
INSERT INTO `my-project.martsync_internal.memory_user_agent` (`ts`, `op`, `user_point_id`, `vector_id`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`vector_id`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`vector_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
      FROM (SELECT * FROM `files_user_agent_6a2de14b4698f5ec`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_agent
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserAgentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//9"]');

-- create_user_activity_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_activity_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserActivityOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserActivityOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserActivityOperationRecord-a78e0d6b.avro',
  enable_logical_types = TRUE
);

-- create_user_activity_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_activity_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserActivityOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserActivityOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserActivityOperationRecord-a78e0d6b.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_activity
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_activity_log');

-- list_new_user_activity
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`, `key_hash`, `day`)
SELECT DISTINCT 'user_activity' AS `table_name`, `user_point_id`, `batch`, `key_hash`, `day`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`channel_id`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`,
    TIMESTAMP_MICROS(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN UNIX_MICROS(r.`ts`) >= 1703116800000000 AND UNIX_MICROS(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
    FARM_FINGERPRINT(r.`activity_key`) AS `key_hash`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_activity_75385da377035ed0`) AS l
  ) AS r
) AS m;

-- reduce_user_activity
INSERT INTO `my-project.martsync_internal.memory_by_day_user_activity` (`ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `batch`, `reconcile_run`, `day`, `key_hash`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`channel_id`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`,
  TIMESTAMP_MICROS(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN UNIX_MICROS(r.`ts`) >= 1703116800000000 AND UNIX_MICROS(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
  FARM_FINGERPRINT(r.`activity_key`) AS `key_hash`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `files_user_activity_75385da377035ed0`) AS l
) AS r;

-- record_progress_user_activity
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserActivityOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//10"]');

-- create_user_event_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_event_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserEventOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserEventOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserEventOperationRecord-465733aa.avro',
  enable_logical_types = TRUE
);

-- create_user_event_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_event_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserEventOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserEventOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserEventOperationRecord-465733aa.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_event
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_event_log');

-- list_new_user_event
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`, `key_hash`, `day`)
SELECT DISTINCT 'user_event' AS `table_name`, `user_point_id`, `batch`, `key_hash`, `day`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`event_id`, r.`channel_id`, r.`event_name`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`,
    TIMESTAMP_MICROS(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN UNIX_MICROS(r.`ts`) >= 1703116800000000 AND UNIX_MICROS(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
    FARM_FINGERPRINT(r.`activity_key`) AS `key_hash`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_event_3449bf733184ddb4`) AS l
  ) AS r
) AS m;

-- reduce_user_event
INSERT INTO `my-project.martsync_internal.memory_by_day_user_event` (`ts`, `op`, `user_point_id`, `activity_key`, `event_id`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `batch`, `reconcile_run`, `day`, `key_hash`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`event_id`, r.`channel_id`, r.`event_name`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`,
  TIMESTAMP_MICROS(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(UNIX_MICROS(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN UNIX_MICROS(r.`ts`) >= 1703116800000000 AND UNIX_MICROS(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
  FARM_FINGERPRINT(r.`activity_key`) AS `key_hash`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `files_user_event_3449bf733184ddb4`) AS l
) AS r;

-- record_progress_user_event
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');

-- create_user_computed_field_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_computed_field_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserComputedFieldOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserComputedFieldOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserComputedFieldOperationRecord-b836fe5c.avro',
  enable_logical_types = TRUE
);

-- create_user_computed_field_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_computed_field_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserComputedFieldOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserComputedFieldOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserComputedFieldOperationRecord-b836fe5c.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_computed_field
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_computed_field_log');

-- list_new_user_computed_field
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_computed_field' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`plugin_instance_id`, r.`last_modified_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_computed_field_7854f12b7c377061`) AS l
  ) AS r
) AS m;

-- reduce_user_computed_field
INSERT INTO `my-project.martsync_internal.memory_user_computed_field` (`ts`, `op`, `user_point_id`, `plugin_instance_id`, `last_modified_ts`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`plugin_instance_id`, r.`last_modified_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`plugin_instance_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
      FROM (SELECT * FROM `files_user_computed_field_7854f12b7c377061`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_computed_field
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserComputedFieldOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//12"]');

-- create_user_ml_function_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync_internal.user_ml_function_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserMlFunctionOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserMlFunctionOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserMlFunctionOperationRecord-adadd9da.avro',
  enable_logical_types = TRUE
);

-- create_user_ml_function_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.user_ml_function_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=UserMlFunctionOperationRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=UserMlFunctionOperationRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/UserMlFunctionOperationRecord-adadd9da.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_user_ml_function
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.user_ml_function_log');

-- list_new_user_ml_function
INSERT INTO `my-project.martsync_internal.new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_ml_function' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`ml_function_id`, r.`field_type_name`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
    FROM (SELECT * FROM `files_user_ml_function_b3b04f8b2fb1f55c`) AS l
  ) AS r
) AS m;

-- reduce_user_ml_function
INSERT INTO `my-project.martsync_internal.memory_user_ml_function` (`ts`, `op`, `user_point_id`, `ml_function_id`, `field_type_name`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`ml_function_id`, r.`field_type_name`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`ml_function_id`, l.`field_type_name`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
      FROM (SELECT * FROM `files_user_ml_function_b3b04f8b2fb1f55c`) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_ml_function
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserMlFunctionOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//13"]');

-- count_link_changes
SELECT COUNT(*) AS `total` FROM (SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > 0
UNION ALL SELECT `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > 0
UNION ALL SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point` WHERE `batch` > 0 AND `op` = 'DELETE') AS changed;

-- find_linked_families
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_linked`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT DISTINCT COALESCE(m.`user_point_id`, t.`survivor_id`) AS `user_point_id`
FROM (
  SELECT DISTINCT COALESCE(s.`survivor_id`, t.`user_point_id`) AS `survivor_id`
  FROM (
    SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > 0
    UNION ALL SELECT `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent` WHERE `batch` > 0
    UNION ALL SELECT `user_point_id` FROM `my-project.martsync_internal.memory_user_point` WHERE `batch` > 0 AND `op` = 'DELETE'
  ) AS t
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = t.`user_point_id`
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS m ON m.`survivor_id` = CASE WHEN NOT side.`itself` THEN t.`survivor_id` END;

-- start_tree
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_tree`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT l.`user_point_id`, l.`parent_user_point_id` AS `parent_id`, l.`ts` AS `link_ts`,
  l.`parent_user_point_id` AS `top_id`, l.`user_point_id` AS `lowest_id`,
  CAST(1 AS BIGINT) AS `depth`, CAST(0 AS BIGINT) AS `height`
FROM (
  SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id`, `batch`, `reconcile_run` FROM (
    SELECT d.*, ROW_NUMBER() OVER (
      PARTITION BY d.`user_point_id`, d.`op`, d.`reconcile_run`
      ORDER BY d.`ts`, d.`parent_user_point_id`
    ) AS `place`
    FROM `my-project.martsync_internal.memory_user_point_parent` AS d
    WHERE d.`op` = 'UPDATE' AND d.`parent_user_point_id` <> d.`user_point_id`
  ) AS ranked
  WHERE `place` = 1
) AS l
JOIN `my-project.martsync_internal.work_run_linked` AS f ON f.`user_point_id` = l.`user_point_id`;

-- climb_tree
MERGE INTO `my-project.martsync_internal.work_run_tree` AS t
USING (
  SELECT n.`user_point_id`, COALESCE(up.`top_id`, n.`top_id`) AS `top_id`,
    LEAST(n.`lowest_id`, COALESCE(up.`lowest_id`, n.`lowest_id`)) AS `lowest_id`,
    n.`depth` + COALESCE(up.`depth`, 0) AS `depth`, GREATEST(n.`height`, COALESCE(down.`height`, 0)) AS `height`
  FROM `my-project.martsync_internal.work_run_tree` AS n
  LEFT JOIN `my-project.martsync_internal.work_run_tree` AS up ON up.`user_point_id` = n.`top_id`
  LEFT JOIN (SELECT `top_id`, MAX(`depth` + `height`) AS `height` FROM `my-project.martsync_internal.work_run_tree` GROUP BY `top_id`) AS down
    ON down.`top_id` = n.`user_point_id`
  WHERE up.`user_point_id` IS NOT NULL OR down.`top_id` IS NOT NULL
) AS s
ON t.`user_point_id` = s.`user_point_id`
WHEN MATCHED THEN
  UPDATE SET `top_id` = s.`top_id`, `lowest_id` = s.`lowest_id`, `depth` = s.`depth`, `height` = s.`height`;

-- start_paths
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_paths`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT `user_point_id`, `exit_id` AS `ancestor_id`, `exit_ts` AS `since_ts`, CAST(1 AS BIGINT) AS `steps`,
  FALSE AS `relay`, `survivor_id`, `link_ts`
FROM (SELECT `user_point_id`, `top_id` AS `survivor_id`, `link_ts`, `depth`, `height`, `parent_id` AS `exit_id`, `link_ts` AS `exit_ts`,
   CASE WHEN `height` >= 8 THEN `user_point_id` END AS `chain_id`
 FROM `my-project.martsync_internal.work_run_tree`) AS c;

-- apply_links
MERGE INTO `my-project.martsync_internal.links` AS t
USING (
  WITH deleted_user_point AS (
    SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
      FROM (
        SELECT `user_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
          FROM (
            SELECT d.`user_point_id`, d.`ts`
            FROM `my-project.martsync_internal.memory_user_point` AS d
            LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_paths` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
            WHERE d.`op` = 'DELETE'
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_paths` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_paths` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  ), people AS (
    SELECT f.`user_point_id`, COALESCE(n.`survivor_id`, f.`user_point_id`) AS `survivor_id`, x.`ts` AS `deleted_ts`,
      COALESCE(o.`survivor_id`, f.`user_point_id`) AS `old_survivor_id`, o.`deleted_ts` AS `old_deleted_ts`,
      o.`batch` AS `old_batch`, o.`reread_batch`
    FROM `my-project.martsync_internal.work_run_linked` AS f
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_paths` WHERE `ancestor_id` = `survivor_id`) AS n ON n.`user_point_id` = f.`user_point_id`
    LEFT JOIN deleted_user_point AS x ON x.`user_point_id` = f.`user_point_id`
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS o ON o.`user_point_id` = f.`user_point_id`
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
    LEFT JOIN `my-project.martsync_internal.work_run_paths` AS p ON p.`user_point_id` = c.`user_point_id`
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
    SELECT c.* FROM `my-project.martsync_internal.links` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_linked`)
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
SELECT `table_name`, MAX(`batch`) AS `batch` FROM `my-project.martsync_internal.new_ids` GROUP BY `table_name`
UNION ALL SELECT 'links', COALESCE(MAX(`batch`), -1) FROM `my-project.martsync_internal.links`;

-- count_crossings
SELECT 'memory_user_point' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_point`
UNION ALL SELECT 'memory_user_point_parent' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_point_parent`
UNION ALL SELECT 'memory_user_segment' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_segment`
UNION ALL SELECT 'versions_user_segment' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.versions_user_segment`
UNION ALL SELECT 'memory_user_profile' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_profile`
UNION ALL SELECT 'memory_user_account' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_account`
UNION ALL SELECT 'memory_user_email' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_email`
UNION ALL SELECT 'memory_user_device_point' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_device_point`
UNION ALL SELECT 'memory_user_device_technical_id' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_device_technical_id`
UNION ALL SELECT 'memory_user_agent' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_agent`
UNION ALL SELECT 'memory_by_day_user_activity' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_by_day_user_activity`
UNION ALL SELECT 'memory_by_day_user_event' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_by_day_user_event`
UNION ALL SELECT 'memory_user_computed_field' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_computed_field`
UNION ALL SELECT 'memory_user_ml_function' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my-project.martsync_internal.memory_user_ml_function`;

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'table:user_segment' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_profile' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_account' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_email' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_device_technical_id' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_activity' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_event' AS `name`, '{"batch":0,"clock":["1782820800000000","1782820800000000","1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'changes' AS `name`, '{"latest":1782907200000,"days":[20635]}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- find_changed_families
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_families`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT DISTINCT t.`table_name`, COALESCE(m.`user_point_id`, t.`survivor_id`) AS `user_point_id`
FROM (
  SELECT DISTINCT t.`table_name`, COALESCE(s.`survivor_id`, t.`user_point_id`) AS `survivor_id`
  FROM (
    SELECT t.`table_name`, n.`user_point_id`
    FROM (
      SELECT `table_name` AS `source`, `user_point_id`, `batch` FROM `my-project.martsync_internal.new_ids`
      UNION ALL
      SELECT 'links', `user_point_id`, `batch` FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS l WHERE `batch` > 0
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
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = t.`user_point_id`
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS m ON m.`survivor_id` = CASE WHEN NOT side.`itself` THEN t.`survivor_id` END;

-- find_family_links
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_family_links`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` IN (SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families`);

-- merge_user_point
MERGE INTO `my-project.martsync.user_point` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_point'
  ), records_user_point AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), living_user_point AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_point AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`
        ORDER BY l.`ts` DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_point AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_point` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `ts`)
  VALUES (s.`user_point_id`, s.`ts`);

-- merge_user_point_parent
MERGE INTO `my-project.martsync.user_point_parent` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_point_parent'
  ), family_links AS (
    SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), winners AS (
    SELECT s.`user_point_id` AS `survivor_id`, s.`survivor_id` AS `parent_user_point_id`, s.`link_ts` AS `ts`
    FROM (SELECT * FROM family_links WHERE `ancestor_id` = `survivor_id`) AS s
    WHERE s.`link_ts` IS NOT NULL AND (s.`deleted_ts` IS NULL OR s.`link_ts` > s.`deleted_ts`)
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`parent_user_point_id` AS `parent_user_point_id`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    w.`parent_user_point_id`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_point_parent` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`parent_user_point_id` IS DISTINCT FROM c.`parent_user_point_id`
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `parent_user_point_id` = s.`parent_user_point_id`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `parent_user_point_id`, `ts`)
  VALUES (s.`user_point_id`, s.`parent_user_point_id`, s.`ts`);

-- merge_user_segment
MERGE INTO `my-project.martsync.user_segment` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_segment'
  ), records_user_segment AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_segment` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_segment AS (
    SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`segment_id`, d.`ts`
      FROM records_user_segment AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `segment_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`segment_id` = m.`segment_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `segment_id`
  ), living_user_segment AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_segment AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`segment_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_segment AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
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
    SELECT c.* FROM `my-project.martsync.user_segment` AS c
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
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_lives_user_segment`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
WITH family AS (
  SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_segment'
), records_user_segment AS (
  SELECT f.`user_point_id`, v.`ts`, v.`op`, v.`segment_id`, v.`expiration_ts`, v.`last_modified_ts`
  FROM `my-project.martsync_internal.versions_user_segment` AS v
  JOIN (SELECT `user_point_id`, FARM_FINGERPRINT(`user_point_id` || '#0') AS `id_hash_1`, FARM_FINGERPRINT(`user_point_id` || '#1') AS `id_hash_2` FROM family) AS f ON f.`id_hash_1` = v.`id_hash_1` AND f.`id_hash_2` = v.`id_hash_2`
), lookups AS (
  SELECT COALESCE(r.`ancestor_id`, m.`user_point_id`) AS `user_point_id`,
    GREATEST(m.`ts`, COALESCE(r.`since_ts`, m.`ts`)) AS `ts`,
    m.`user_point_id` AS `own_id`, m.`ts` AS `own_ts`, m.`segment_id`
  FROM records_user_segment AS m
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = CASE WHEN NOT side.`itself` THEN m.`user_point_id` END
  WHERE m.`op` = 'UPDATE' AND (side.`itself` OR r.`ancestor_id` IS NOT NULL)
), deletes_user_point AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ts`
  FROM (
    SELECT d.`user_point_id`, d.`ts`
    FROM `my-project.martsync_internal.memory_user_point` AS d
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS own ON own.`user_point_id` = d.`user_point_id`
    WHERE d.`op` = 'DELETE'
      AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
  WHERE side.`itself` OR d.`ts` >= r.`since_ts`
), deletes_user_segment AS (
  SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
  FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM records_user_segment WHERE `op` = 'DELETE'
  ) AS d
  CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
  CASE WHEN m.`expiration_ts` <= TIMESTAMP '2026-07-01 12:00:00.000+00' THEN m.`expiration_ts` END AS `expires`, ROW_NUMBER() OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `place`,
  LAG(m.`ts`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `next_ts`, LAG(m.`killed`) OVER (PARTITION BY m.`survivor_id`, m.`segment_id` ORDER BY m.`ts` DESC, m.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(m.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(m.`last_modified_ts`) AS STRING), '-'))) DESC, m.`user_point_id`) AS `next_killed`
FROM (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.*, d.`killed`, d.`user_point_killed`
  FROM records_user_segment AS m
  LEFT JOIN deaths AS d ON d.`user_point_id` = m.`user_point_id` AND d.`segment_id` = m.`segment_id` AND d.`ts` = m.`ts`
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (d.`killed` IS NULL OR d.`killed` > m.`ts`)
) AS m;

-- history_merge_user_segment
MERGE INTO `my-project.martsync.user_segment_history` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_segment'
  ), comebacks AS (
    SELECT r.*, COALESCE(MAX(COALESCE(r.`killed`, TIMESTAMP '9999-12-31 23:59:59.999999+00')) OVER (
        PARTITION BY r.`survivor_id`, r.`segment_id`, gap.`place` ORDER BY r.`place`
        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
      ), gap.`killed`) AS `since`,
      LEAST(COALESCE(r.`killed`, gap.`next_ts`), COALESCE(gap.`next_ts`, r.`killed`)) AS `until`
    FROM (SELECT * FROM `my-project.martsync_internal.work_run_lives_user_segment` WHERE `killed` < `next_ts` OR (`killed` IS NOT NULL AND `next_ts` IS NULL)) AS gap
    JOIN (SELECT * FROM `my-project.martsync_internal.work_run_lives_user_segment` WHERE `next_killed` < `killed` OR (`next_killed` IS NOT NULL AND `killed` IS NULL)) AS r
      ON r.`survivor_id` = gap.`survivor_id` AND r.`segment_id` = gap.`segment_id`
    WHERE r.`place` > gap.`place` AND (r.`killed` IS NULL OR r.`killed` > gap.`killed`)
  ), winning AS (
    SELECT l.*, `ts` AS `since`, LEAST(COALESCE(`killed`, `next_ts`), COALESCE(`next_ts`, `killed`)) AS `until` FROM `my-project.martsync_internal.work_run_lives_user_segment` AS l
    UNION ALL
    SELECT * FROM comebacks WHERE `since` < TIMESTAMP '9999-12-31 23:59:59.999999+00'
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
    SELECT c.* FROM `my-project.martsync.user_segment_history` AS c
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

-- merge_user_profile
MERGE INTO `my-project.martsync.user_profile` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_profile'
  ), records_user_profile AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_profile` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_profile AS (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_profile WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
      FROM records_user_profile AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_profile WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND COALESCE(d.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (d.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
  ), living_user_profile AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_profile AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_profile AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`compartment_id` AS `compartment_id`,
      w.`user_account_id` AS `user_account_id`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`compartment_id`, c.`compartment_id`) AS `compartment_id`,
    COALESCE(w.`user_account_id`, c.`user_account_id`) AS `user_account_id`,
    w.`data`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_profile` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`compartment_id` = c.`compartment_id` AND COALESCE(w.`user_account_id`, '') = COALESCE(c.`user_account_id`, '') AND (w.`user_account_id` IS NULL) = (c.`user_account_id` IS NULL)
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`compartment_id` = s.`compartment_id` AND COALESCE(t.`user_account_id`, '') = COALESCE(s.`user_account_id`, '') AND (t.`user_account_id` IS NULL) = (s.`user_account_id` IS NULL)
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `data` = s.`data`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `compartment_id`, `user_account_id`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`compartment_id`, s.`user_account_id`, s.`data`, s.`ts`);

-- merge_user_account
MERGE INTO `my-project.martsync.user_account` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_account'
  ), records_user_account AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_account` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_account AS (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_account WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
      FROM records_user_account AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_account WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND d.`user_account_id` = m.`user_account_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
  ), living_user_account AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_account AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_account AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`compartment_id` AS `compartment_id`,
      w.`user_account_id` AS `user_account_id`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`compartment_id`, c.`compartment_id`) AS `compartment_id`,
    COALESCE(w.`user_account_id`, c.`user_account_id`) AS `user_account_id`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_account` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`compartment_id` = c.`compartment_id` AND w.`user_account_id` = c.`user_account_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`compartment_id` = s.`compartment_id` AND t.`user_account_id` = s.`user_account_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `compartment_id`, `user_account_id`, `ts`)
  VALUES (s.`user_point_id`, s.`compartment_id`, s.`user_account_id`, s.`ts`);

-- merge_user_email
MERGE INTO `my-project.martsync.user_email` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_email'
  ), records_user_email AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_email` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_email AS (
    SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `email_hash`, `ts` FROM records_user_email WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`email_hash`, d.`ts`
      FROM records_user_email AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`email_hash`, d.`ts`
          FROM (
            SELECT `user_point_id`, `email_hash`, `ts` FROM records_user_email WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `email_hash`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`email_hash` = m.`email_hash`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `email_hash`
  ), living_user_email AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_email AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`email_hash`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`email`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_email AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`email_hash` AS `email_hash`,
      w.`email` AS `email`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`email_hash`, c.`email_hash`) AS `email_hash`,
    w.`email`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_email` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`email_hash` = c.`email_hash`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`email` IS DISTINCT FROM c.`email`
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`email_hash` = s.`email_hash`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `email` = s.`email`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `email_hash`, `email`, `ts`)
  VALUES (s.`user_point_id`, s.`email_hash`, s.`email`, s.`ts`);

-- merge_user_device_point
MERGE INTO `my-project.martsync.user_device_point` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_device_point'
  ), records_user_device_point AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_device_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_device_point AS (
    SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
      FROM records_user_device_point AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `user_device_point_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `user_device_point_id`
  ), living_user_device_point AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_point AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`user_device_point_id`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`form_factor`, '-') || '|' || COALESCE('=' || l.`os_family`, '-') || '|' || COALESCE('=' || l.`browser_family`, '-') || '|' || COALESCE('=' || l.`brand`, '-') || '|' || COALESCE('=' || l.`model`, '-') || '|' || COALESCE('=' || l.`agent_type`, '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_point AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`user_device_point_id` AS `user_device_point_id`,
      w.`brand` AS `brand`,
      w.`model` AS `model`,
      w.`agent_type` AS `agent_type`,
      w.`browser_family` AS `browser_family`,
      w.`form_factor` AS `form_factor`,
      w.`os_family` AS `os_family`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`user_device_point_id`, c.`user_device_point_id`) AS `user_device_point_id`,
    w.`brand`,
    w.`model`,
    w.`agent_type`,
    w.`browser_family`,
    w.`form_factor`,
    w.`os_family`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_device_point` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`user_device_point_id` = c.`user_device_point_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`brand` IS DISTINCT FROM c.`brand`
    OR w.`model` IS DISTINCT FROM c.`model`
    OR w.`agent_type` IS DISTINCT FROM c.`agent_type`
    OR w.`browser_family` IS DISTINCT FROM c.`browser_family`
    OR w.`form_factor` IS DISTINCT FROM c.`form_factor`
    OR w.`os_family` IS DISTINCT FROM c.`os_family`
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`user_device_point_id` = s.`user_device_point_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `brand` = s.`brand`, `model` = s.`model`, `agent_type` = s.`agent_type`, `browser_family` = s.`browser_family`, `form_factor` = s.`form_factor`, `os_family` = s.`os_family`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `user_device_point_id`, `brand`, `model`, `agent_type`, `browser_family`, `form_factor`, `os_family`, `ts`)
  VALUES (s.`user_point_id`, s.`user_device_point_id`, s.`brand`, s.`model`, s.`agent_type`, s.`browser_family`, s.`form_factor`, s.`os_family`, s.`ts`);

-- merge_user_device_technical_id
MERGE INTO `my-project.martsync.user_device_technical_id` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_device_technical_id'
  ), records_user_device_technical_id AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_device_technical_id` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), records_user_device_point AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_device_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_device_technical_id AS (
    SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM records_user_device_technical_id WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, m.`registry_type`, m.`registry_id`, m.`user_device_technical_id_value`, d.`ts`
      FROM records_user_device_technical_id AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`registry_type`, d.`registry_id`, d.`user_device_technical_id_value`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM records_user_device_technical_id WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id` AND d.`registry_type` = m.`registry_type` AND d.`registry_id` = m.`registry_id` AND d.`user_device_technical_id_value` = m.`user_device_technical_id_value`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
  ), deleted_owner AS (
    SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
      FROM records_user_device_technical_id AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `user_device_point_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `user_device_point_id`
  ), living_user_device_technical_id AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_technical_id AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
    LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
      AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_seen_ts`) AS STRING), '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_technical_id AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
        LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
          AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      (CASE WHEN w.`registry_type` = 'INSTALLATION_ID' THEN 'ins:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'NETWORK_DEVICE_ID' THEN 'net:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'CUSTOM_DEVICE_ID' THEN 'dev:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'TV_ADVERTISING_ID' THEN 'tv:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 5) = 'tech:' THEN '' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 4) = 'web:' THEN '' WHEN w.`registry_type` = 'MUM_ID' THEN 'mum:' WHEN w.`registry_type` = 'MOBILE_ADVERTISING_ID' THEN 'mob:' WHEN w.`registry_type` = 'MOBILE_VENDOR_ID' THEN 'mov:' WHEN w.`registry_type` = 'IP_V4_ADDRESS_ID' THEN 'ip4:' WHEN w.`registry_type` = 'IP_V6_ADDRESS_ID' THEN 'ip6:' END) || w.`user_device_technical_id_value` AS `user_device_technical_id`,
      w.`registry_type` AS `registry_type`,
      w.`registry_id` AS `registry_id`,
      w.`user_device_technical_id_value` AS `id`,
      w.`user_device_point_id` AS `user_device_point_id`,
      w.`last_seen_ts` AS `last_seen_ts`,
      w.`expiration_ts` AS `expiration_ts`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`registry_type`, c.`registry_type`) AS `registry_type`,
    COALESCE(w.`registry_id`, c.`registry_id`) AS `registry_id`,
    COALESCE(w.`id`, c.`id`) AS `id`,
    COALESCE(w.`user_device_point_id`, c.`user_device_point_id`) AS `user_device_point_id`,
    w.`user_device_technical_id`,
    w.`last_seen_ts`,
    w.`expiration_ts`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_device_technical_id` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`registry_type` = c.`registry_type` AND w.`registry_id` = c.`registry_id` AND w.`id` = c.`id` AND w.`user_device_point_id` = c.`user_device_point_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`user_device_technical_id` IS DISTINCT FROM c.`user_device_technical_id`
    OR w.`last_seen_ts` IS DISTINCT FROM c.`last_seen_ts`
    OR w.`expiration_ts` IS DISTINCT FROM c.`expiration_ts`
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`registry_type` = s.`registry_type` AND t.`registry_id` = s.`registry_id` AND t.`id` = s.`id` AND t.`user_device_point_id` = s.`user_device_point_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `user_device_technical_id` = s.`user_device_technical_id`, `last_seen_ts` = s.`last_seen_ts`, `expiration_ts` = s.`expiration_ts`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `user_device_technical_id`, `registry_type`, `registry_id`, `id`, `user_device_point_id`, `last_seen_ts`, `expiration_ts`, `ts`)
  VALUES (s.`user_point_id`, s.`user_device_technical_id`, s.`registry_type`, s.`registry_id`, s.`id`, s.`user_device_point_id`, s.`last_seen_ts`, s.`expiration_ts`, s.`ts`);

-- merge_user_agent
MERGE INTO `my-project.martsync.user_agent` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_agent'
  ), records_user_agent AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_agent` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_agent AS (
    SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `vector_id`, `ts` FROM records_user_agent WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`vector_id`, d.`ts`
      FROM records_user_agent AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`vector_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `vector_id`, `ts` FROM records_user_agent WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `vector_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`vector_id` = m.`vector_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `vector_id`
  ), living_user_agent AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_agent AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`vector_id`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_agent AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`vector_id` AS `vector_id`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`vector_id`, c.`vector_id`) AS `vector_id`,
    w.`data`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_agent` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`vector_id` = c.`vector_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`vector_id` = s.`vector_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `data` = s.`data`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `vector_id`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`vector_id`, s.`data`, s.`ts`);

-- find_activity_keys
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_activity_keys`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
WITH every_key AS (
  SELECT `key_hash`, `user_hash`, `day` FROM `my-project.martsync_internal.activity_days`
  UNION ALL SELECT DISTINCT `key_hash`, FARM_FINGERPRINT(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my-project.martsync_internal.new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
), changed AS (
  SELECT `key_hash` FROM `my-project.martsync_internal.new_ids` WHERE `batch` > 0 AND `key_hash` IS NOT NULL
  UNION ALL SELECT `key_hash` FROM `my-project.martsync_internal.memory_by_day_user_event` WHERE `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00'
  UNION ALL SELECT v.`key_hash` FROM every_key AS v
  JOIN (
    SELECT v.`key_hash`, MAX(CASE WHEN s.`reread_batch` > 0 THEN 1 ELSE 0 END) AS `reread`
    FROM every_key AS v
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON FARM_FINGERPRINT(s.`user_point_id`) = v.`user_hash`
    WHERE s.`batch` > 0
    GROUP BY v.`key_hash`
  ) AS k ON k.`key_hash` = v.`key_hash`
  GROUP BY v.`key_hash`
  HAVING MAX(k.`reread`) = 1 OR MIN(v.`user_hash`) <> MAX(v.`user_hash`)
)
SELECT DISTINCT `key_hash`, `day` FROM every_key
WHERE `key_hash` IN (SELECT `key_hash` FROM changed);

-- read_activity_days
SELECT DISTINCT UNIX_MICROS(`day`) AS `micros` FROM `my-project.martsync_internal.work_run_activity_keys`;

-- merge_user_activity
MERGE INTO `my-project.martsync_internal.base_user_activity` AS t
USING (
  WITH records_user_activity AS (
    SELECT * FROM `my-project.martsync_internal.memory_by_day_user_activity`
    WHERE (`day` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND `day` < TIMESTAMP '2026-07-02 00:00:00.000+00')
      AND `key_hash` IN (SELECT `key_hash` FROM `my-project.martsync_internal.work_run_activity_keys`)
  ), deleted_user_activity AS (
    SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
      FROM records_user_activity AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
          FROM (
            SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `activity_key`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `activity_key`
  ), living_user_activity AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_activity AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`activity_key`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_activity AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), of_any_time AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`activity_key` AS `activity_key`,
      w.`channel_id` AS `channel_id`,
      SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
      w.`expiration_ts` AS `expiration_ts`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  ), wanted AS (
    SELECT * FROM of_any_time WHERE (`ts` >= TIMESTAMP '2023-12-21 00:00:00.000+00' AND `ts` < TIMESTAMP '2034-02-18 00:00:00.000+00')
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`activity_key`, c.`activity_key`) AS `activity_key`,
    COALESCE(w.`ts`, c.`ts`) AS `ts`,
    w.`channel_id`,
    w.`user_identifiers`,
    w.`expiration_ts`,
    w.`data`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync_internal.base_user_activity` AS c
    WHERE (c.`ts` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND c.`ts` < TIMESTAMP '2026-07-02 00:00:00.000+00')
      AND c.`activity_key` IN (SELECT `activity_key` FROM records_user_activity)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`activity_key` = c.`activity_key` AND w.`ts` = c.`ts`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`channel_id` IS DISTINCT FROM c.`channel_id`
    OR TO_JSON_STRING(w.`user_identifiers`) IS DISTINCT FROM TO_JSON_STRING(c.`user_identifiers`)
    OR w.`expiration_ts` IS DISTINCT FROM c.`expiration_ts`
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`activity_key` = s.`activity_key` AND t.`ts` = s.`ts`
  AND (t.`ts` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND t.`ts` < TIMESTAMP '2026-07-02 00:00:00.000+00')
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `channel_id` = s.`channel_id`, `user_identifiers` = s.`user_identifiers`, `expiration_ts` = s.`expiration_ts`, `data` = s.`data`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`);

-- overlay_user_activity
MERGE INTO `my-project.martsync_internal.overlay_user_activity` AS t
USING (
  WITH wanted AS (
    SELECT `user_point_id`, `survivor_id`, `family_deleted_ts` FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
    WHERE `user_point_id` <> `survivor_id` OR `family_deleted_ts` IS NOT NULL
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    w.`survivor_id`,
    w.`family_deleted_ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync_internal.overlay_user_activity` AS c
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

-- find_newest_activities
CREATE OR REPLACE TABLE `my-project.martsync_internal.work_run_newest_activities`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
WITH records_user_event AS (
  SELECT * FROM `my-project.martsync_internal.memory_by_day_user_event`
  WHERE (`day` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND `day` < TIMESTAMP '2026-07-02 00:00:00.000+00')
    AND `key_hash` IN (SELECT `key_hash` FROM `my-project.martsync_internal.work_run_activity_keys`)
), records_user_activity AS (
  SELECT * FROM `my-project.martsync_internal.memory_by_day_user_activity`
  WHERE (`day` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND `day` < TIMESTAMP '2026-07-02 00:00:00.000+00')
    AND `key_hash` IN (SELECT `key_hash` FROM `my-project.martsync_internal.work_run_activity_keys`)
), deleted_user_activity AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM records_user_activity AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_activity AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_activity AS m
  LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
)
SELECT `survivor_id`, `activity_key`, MAX(`ts`) AS `ts` FROM living_user_activity
GROUP BY `survivor_id`, `activity_key`;

-- merge_user_event
MERGE INTO `my-project.martsync_internal.base_user_event` AS t
USING (
  WITH records_user_event AS (
    SELECT * FROM `my-project.martsync_internal.memory_by_day_user_event`
    WHERE (`day` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND `day` < TIMESTAMP '2026-07-02 00:00:00.000+00')
      AND `key_hash` IN (SELECT `key_hash` FROM `my-project.martsync_internal.work_run_activity_keys`)
  ), records_user_activity AS (
    SELECT * FROM `my-project.martsync_internal.memory_by_day_user_activity`
    WHERE (`day` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND `day` < TIMESTAMP '2026-07-02 00:00:00.000+00')
      AND `key_hash` IN (SELECT `key_hash` FROM `my-project.martsync_internal.work_run_activity_keys`)
  ), deleted_user_event AS (
    SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM records_user_event WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`activity_key`, m.`event_id`, d.`ts`
      FROM records_user_event AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`event_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM records_user_event WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
          FROM (
            SELECT `user_point_id`, `activity_key`, `ts` FROM records_user_activity WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `activity_key`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `activity_key`
  ), living_user_event AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_event AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
    LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
      AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`activity_key`, l.`event_id`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || l.`event_name`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_event AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
        LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
          AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), not_superseded AS (
    SELECT e.* FROM newest AS e
    LEFT JOIN `my-project.martsync_internal.work_run_newest_activities` AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
    WHERE a.`ts` IS NULL OR a.`ts` <= e.`ts` OR SUBSTR(e.`event_id`, 15, 1) <> '5'
  ), winners AS (
    SELECT * FROM not_superseded WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01 12:00:00.000+00')
  ), of_any_time AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`event_id` AS `event_id`,
      w.`activity_key` AS `activity_key`,
      w.`channel_id` AS `channel_id`,
      w.`event_name` AS `event_name`,
      SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
      w.`expiration_ts` AS `expiration_ts`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  ), wanted AS (
    SELECT * FROM of_any_time WHERE (`ts` >= TIMESTAMP '2023-12-21 00:00:00.000+00' AND `ts` < TIMESTAMP '2034-02-18 00:00:00.000+00')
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
    SELECT c.* FROM `my-project.martsync_internal.base_user_event` AS c
    WHERE (c.`ts` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND c.`ts` < TIMESTAMP '2026-07-02 00:00:00.000+00')
      AND c.`activity_key` IN (SELECT `activity_key` FROM records_user_event)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`event_id` = c.`event_id` AND w.`activity_key` = c.`activity_key` AND w.`ts` = c.`ts`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`channel_id` IS DISTINCT FROM c.`channel_id`
    OR w.`event_name` IS DISTINCT FROM c.`event_name`
    OR TO_JSON_STRING(w.`user_identifiers`) IS DISTINCT FROM TO_JSON_STRING(c.`user_identifiers`)
    OR w.`expiration_ts` IS DISTINCT FROM c.`expiration_ts`
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`event_id` = s.`event_id` AND t.`activity_key` = s.`activity_key` AND t.`ts` = s.`ts`
  AND (t.`ts` >= TIMESTAMP '2026-07-01 00:00:00.000+00' AND t.`ts` < TIMESTAMP '2026-07-02 00:00:00.000+00')
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `channel_id` = s.`channel_id`, `event_name` = s.`event_name`, `user_identifiers` = s.`user_identifiers`, `expiration_ts` = s.`expiration_ts`, `data` = s.`data`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`);

-- overlay_user_event
MERGE INTO `my-project.martsync_internal.overlay_user_event` AS t
USING (
  WITH wanted AS (
    SELECT `user_point_id`, `survivor_id`, `family_deleted_ts` FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
    WHERE `user_point_id` <> `survivor_id` OR `family_deleted_ts` IS NOT NULL
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    w.`survivor_id`,
    w.`family_deleted_ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync_internal.overlay_user_event` AS c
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

-- merge_user_computed_field
MERGE INTO `my-project.martsync.user_computed_field` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_computed_field'
  ), records_user_computed_field AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_computed_field` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_computed_field AS (
    SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM records_user_computed_field WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`plugin_instance_id`, d.`ts`
      FROM records_user_computed_field AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`plugin_instance_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM records_user_computed_field WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `plugin_instance_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`plugin_instance_id` = m.`plugin_instance_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `plugin_instance_id`
  ), living_user_computed_field AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_computed_field AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`plugin_instance_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_computed_field AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`plugin_instance_id` AS `plugin_instance_id`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`plugin_instance_id`, c.`plugin_instance_id`) AS `plugin_instance_id`,
    w.`data`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_computed_field` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`plugin_instance_id` = c.`plugin_instance_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`plugin_instance_id` = s.`plugin_instance_id`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `data` = s.`data`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `plugin_instance_id`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`plugin_instance_id`, s.`data`, s.`ts`);

-- merge_user_ml_function
MERGE INTO `my-project.martsync.user_ml_function` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my-project.martsync_internal.work_run_families` WHERE `table_name` = 'user_ml_function'
  ), records_user_ml_function AS (
    SELECT * FROM `my-project.martsync_internal.memory_user_ml_function` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_ml_function AS (
    SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM records_user_ml_function WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`ml_function_id`, m.`field_type_name`, d.`ts`
      FROM records_user_ml_function AS m
      JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ml_function_id`, d.`field_type_name`, d.`ts`
          FROM (
            SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM records_user_ml_function WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`ml_function_id` = m.`ml_function_id` AND d.`field_type_name` = m.`field_type_name`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
  ), living_user_ml_function AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_ml_function AS m
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`ml_function_id`, l.`field_type_name`
        ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_ml_function AS m
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE TRUE
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`ml_function_id` AS `ml_function_id`,
      w.`field_type_name` AS `field_type_name`,
      SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
  )
  SELECT COALESCE(w.`user_point_id`, c.`user_point_id`) AS `user_point_id`,
    COALESCE(w.`ml_function_id`, c.`ml_function_id`) AS `ml_function_id`,
    COALESCE(w.`field_type_name`, c.`field_type_name`) AS `field_type_name`,
    w.`data`,
    w.`ts`,
    (w.`user_point_id` IS NULL) AS `gone`
  FROM wanted AS w
  FULL JOIN (
    SELECT c.* FROM `my-project.martsync.user_ml_function` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`ml_function_id` = c.`ml_function_id` AND w.`field_type_name` = c.`field_type_name`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR TO_JSON_STRING(w.`data`) IS DISTINCT FROM TO_JSON_STRING(c.`data`)
    OR w.`ts` IS DISTINCT FROM c.`ts`
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`ml_function_id` = s.`ml_function_id` AND t.`field_type_name` = s.`field_type_name`
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `data` = s.`data`, `ts` = s.`ts`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `ml_function_id`, `field_type_name`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`ml_function_id`, s.`field_type_name`, s.`data`, s.`ts`);

-- name_changes
INSERT INTO `my-project.martsync.martsync_changes` (`table_name`, `user_point_id`, `merged_at`)
SELECT DISTINCT t.`table_name`, COALESCE(s.`survivor_id`, t.`user_point_id`) AS `user_point_id`,
  TIMESTAMP '2026-07-01 12:00:00.000+00' AS `merged_at`
FROM (
  SELECT t.`table_name`, n.`user_point_id`
  FROM (
    SELECT `table_name` AS `source`, `user_point_id`, `batch` FROM `my-project.martsync_internal.new_ids`
    UNION ALL
    SELECT 'links', `user_point_id`, `batch` FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS l WHERE `batch` > 0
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
  UNION ALL SELECT 'user_event', `user_point_id` FROM `my-project.martsync_internal.memory_by_day_user_event` WHERE `expiration_ts` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00'
) AS t
CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = CASE WHEN NOT side.`itself` THEN t.`user_point_id` END;

-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.user_point_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A person, as the platform knows them, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_point AS (
  SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
  FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), living_user_point AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_point AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`
      ORDER BY l.`ts` DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_point AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_point_parent_live` (
  `user_point_id` OPTIONS (description = 'The user point that was merged away.'),
  `parent_user_point_id` OPTIONS (description = 'The user point that was kept, at the end of any chain of merges.'),
  `ts` OPTIONS (description = 'When it was merged away, in UTC.')
)
OPTIONS (description = 'A user point that was merged into another, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), winners AS (
  SELECT s.`user_point_id` AS `survivor_id`, s.`survivor_id` AS `parent_user_point_id`, s.`link_ts` AS `ts`
  FROM live_standings AS s
  WHERE s.`link_ts` IS NOT NULL AND (s.`deleted_ts` IS NULL OR s.`link_ts` > s.`deleted_ts`)
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`parent_user_point_id` AS `parent_user_point_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `parent_user_point_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000)
  AND TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`parent_user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_segment_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `segment_id` OPTIONS (description = 'The audience segment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s membership of a segment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_segment AS (
  SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts` FROM `my-project.martsync_internal.memory_user_segment`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.user_segment_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_segment AS (
  SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`segment_id`, d.`ts`
    FROM all_user_segment AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `segment_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`segment_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `segment_id`, `ts` FROM all_user_segment WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `segment_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`segment_id` = m.`segment_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `segment_id`
), living_user_segment AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`segment_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_segment AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_segment ON deleted_user_segment.`user_point_id` = m.`user_point_id` AND deleted_user_segment.`segment_id` = m.`segment_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_segment.`ts` IS NULL OR m.`ts` > deleted_user_segment.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_segment'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`segment_id` AS `segment_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `segment_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_profile_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `compartment_id` OPTIONS (description = 'The compartment, within which account ids are unique.'),
  `user_account_id` OPTIONS (description = 'The account that the profile belongs to, or NULL if it has none.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s profile in a compartment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_profile AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `last_modified_ts`, `data` FROM `my-project.martsync_internal.memory_user_profile`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_profile_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_profile AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_profile AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND COALESCE(d.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (d.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
), living_user_profile AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_profile AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_profile AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_profile'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_account_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `compartment_id` OPTIONS (description = 'The compartment, within which account ids are unique.'),
  `user_account_id` OPTIONS (description = 'The account id within the compartment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s account in a compartment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_account AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts` FROM `my-project.martsync_internal.memory_user_account`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.user_account_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_account AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_account AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND d.`user_account_id` = m.`user_account_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
), living_user_account AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_account AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_account AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_account'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_email_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `email_hash` OPTIONS (description = 'The hash by which the platform knows the address.'),
  `email` OPTIONS (description = 'The address, if the platform sent it.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s email address, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_email AS (
  SELECT `ts`, `op`, `user_point_id`, `email_hash`, `email`, `expiration_ts` FROM `my-project.martsync_internal.memory_user_email`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.user_email_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_email AS (
  SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`email_hash`, d.`ts`
    FROM all_user_email AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`email_hash`, d.`ts`
        FROM (
          SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `email_hash`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`email_hash` = m.`email_hash`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `email_hash`
), living_user_email AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_email AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`email_hash`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`email`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_email AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_email'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`email_hash` AS `email_hash`,
    w.`email` AS `email`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `email_hash`, `email`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_device_point_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `user_device_point_id` OPTIONS (description = 'The device.'),
  `brand` OPTIONS (description = 'The maker of the device.'),
  `model` OPTIONS (description = 'The model of the device.'),
  `agent_type` OPTIONS (description = 'The kind of client, such as a browser or a mobile app.'),
  `browser_family` OPTIONS (description = 'The browser, without its version.'),
  `form_factor` OPTIONS (description = 'The kind of device, such as SMARTPHONE.'),
  `os_family` OPTIONS (description = 'The operating system, without its version.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s device, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my-project.martsync_internal.memory_user_device_point`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
  FROM (SELECT * FROM `my-project.martsync_internal.user_device_point_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_device_point AS (
  SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
    FROM all_user_device_point AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`
), living_user_device_point AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_point AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`user_device_point_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`form_factor`, '-') || '|' || COALESCE('=' || l.`os_family`, '-') || '|' || COALESCE('=' || l.`browser_family`, '-') || '|' || COALESCE('=' || l.`brand`, '-') || '|' || COALESCE('=' || l.`model`, '-') || '|' || COALESCE('=' || l.`agent_type`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_point AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`user_device_point_id` AS `user_device_point_id`,
    w.`brand` AS `brand`,
    w.`model` AS `model`,
    w.`agent_type` AS `agent_type`,
    w.`browser_family` AS `browser_family`,
    w.`form_factor` AS `form_factor`,
    w.`os_family` AS `os_family`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `user_device_point_id`, `brand`, `model`, `agent_type`, `browser_family`, `form_factor`, `os_family`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_device_technical_id_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `user_device_technical_id` OPTIONS (description = 'The identifier with its prefix, as the platform writes it.'),
  `registry_type` OPTIONS (description = 'The kind of identifier, such as MUM_ID.'),
  `registry_id` OPTIONS (description = 'The registry that issued the identifier.'),
  `id` OPTIONS (description = 'The identifier without its prefix.'),
  `user_device_point_id` OPTIONS (description = 'The device.'),
  `last_seen_ts` OPTIONS (description = 'When the identifier was last seen, in UTC.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'An identifier of a user point\'s device, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_device_technical_id AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `expiration_ts`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `last_seen_ts` FROM `my-project.martsync_internal.memory_user_device_technical_id`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.user_device_technical_id_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my-project.martsync_internal.memory_user_device_point`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
  FROM (SELECT * FROM `my-project.martsync_internal.user_device_point_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_device_technical_id AS (
  SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, m.`registry_type`, m.`registry_id`, m.`user_device_technical_id_value`, d.`ts`
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`registry_type`, d.`registry_id`, d.`user_device_technical_id_value`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id` AND d.`registry_type` = m.`registry_type` AND d.`registry_id` = m.`registry_id` AND d.`user_device_technical_id_value` = m.`user_device_technical_id_value`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`
), deleted_owner AS (
  SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `user_device_point_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `user_device_point_id`
), living_user_device_technical_id AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_technical_id AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
  LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
    AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`last_seen_ts`) AS STRING), '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_device_technical_id AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
      LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
        AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_device_technical_id'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    (CASE WHEN w.`registry_type` = 'INSTALLATION_ID' THEN 'ins:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'NETWORK_DEVICE_ID' THEN 'net:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'CUSTOM_DEVICE_ID' THEN 'dev:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'TV_ADVERTISING_ID' THEN 'tv:' || CAST(w.`registry_id` AS STRING) || ':' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 5) = 'tech:' THEN '' WHEN w.`registry_type` = 'MUM_ID' AND SUBSTR(w.`user_device_technical_id_value`, 1, 4) = 'web:' THEN '' WHEN w.`registry_type` = 'MUM_ID' THEN 'mum:' WHEN w.`registry_type` = 'MOBILE_ADVERTISING_ID' THEN 'mob:' WHEN w.`registry_type` = 'MOBILE_VENDOR_ID' THEN 'mov:' WHEN w.`registry_type` = 'IP_V4_ADDRESS_ID' THEN 'ip4:' WHEN w.`registry_type` = 'IP_V6_ADDRESS_ID' THEN 'ip6:' END) || w.`user_device_technical_id_value` AS `user_device_technical_id`,
    w.`registry_type` AS `registry_type`,
    w.`registry_id` AS `registry_id`,
    w.`user_device_technical_id_value` AS `id`,
    w.`user_device_point_id` AS `user_device_point_id`,
    w.`last_seen_ts` AS `last_seen_ts`,
    w.`expiration_ts` AS `expiration_ts`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `user_device_technical_id`, `registry_type`, `registry_id`, `id`, `user_device_point_id`, `last_seen_ts`, `expiration_ts`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_agent_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `vector_id` OPTIONS (description = 'The identifier of the browser or app.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s browser or app, by its vector id, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_agent AS (
  SELECT `ts`, `op`, `user_point_id`, `vector_id`, `data` FROM `my-project.martsync_internal.memory_user_agent`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_agent_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_agent AS (
  SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`vector_id`, d.`ts`
    FROM all_user_agent AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`vector_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `vector_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`vector_id` = m.`vector_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `vector_id`
), living_user_agent AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_agent AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`vector_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_agent AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`vector_id` AS `vector_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `vector_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_activity_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s visit or other activity, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_activity`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_activity_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_activity AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_activity AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_activity AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`activity_key`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_activity'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`activity_key` AS `activity_key`,
    w.`channel_id` AS `channel_id`,
    SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
    w.`expiration_ts` AS `expiration_ts`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_event_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `event_id` OPTIONS (description = 'The event, within its activity.'),
  `activity_key` OPTIONS (description = 'The activity.'),
  `channel_id` OPTIONS (description = 'The site or app.'),
  `event_name` OPTIONS (description = 'The name of the event, such as $page_view.'),
  `user_identifiers` OPTIONS (description = 'The identifiers that came with the activity, as a JSON array.'),
  `expiration_ts` OPTIONS (description = 'When the row expires, in UTC, or NULL if it never does.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.')
)
OPTIONS (description = 'An event within an activity, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_event AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `event_id`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_event`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_event_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my-project.martsync_internal.memory_by_day_user_activity`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, TO_JSON_STRING(l.`user_identifiers`) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_activity_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_event AS (
  SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, m.`event_id`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`event_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`, `event_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key` AND d.`event_id` = m.`event_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`, `event_id`
), deleted_owner AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `activity_key`
), living_user_event AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_event AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
  LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
    AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`activity_key`, l.`event_id`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || l.`event_name`, '-') || '|' || COALESCE('=' || CAST(UNIX_MICROS(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) || TO_HEX(MD5(COALESCE('=' || l.`user_identifiers`, '-'))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_event AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_event ON deleted_user_event.`user_point_id` = m.`user_point_id` AND deleted_user_event.`activity_key` = m.`activity_key` AND deleted_user_event.`event_id` = m.`event_id`
      LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_event.`ts` IS NULL OR m.`ts` > deleted_user_event.`ts`)
        AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), not_superseded AS (
  SELECT e.* FROM newest AS e
  LEFT JOIN (
    WITH deleted_user_activity AS (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
        UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
        FROM all_user_activity AS m
        JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
        JOIN (
          SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
            SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
            FROM (
              SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
            ) AS d
            CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
            LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
            WHERE side.`itself` OR d.`ts` >= r.`since_ts`
          ) AS deletes
          GROUP BY `user_point_id`, `activity_key`
        ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`activity_key` = m.`activity_key`
        WHERE d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `activity_key`
    ), living_user_activity AS (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
    )
    SELECT `survivor_id`, `activity_key`, MAX(`ts`) AS `ts` FROM living_user_activity
    GROUP BY `survivor_id`, `activity_key`
  ) AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
  WHERE a.`ts` IS NULL OR a.`ts` <= e.`ts` OR SUBSTR(e.`event_id`, 15, 1) <> '5'
), winners AS (
  SELECT * FROM not_superseded WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP_MICROS(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my-project.martsync_internal.meta` WHERE `name` = 'merged_at:user_event'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`event_id` AS `event_id`,
    w.`activity_key` AS `activity_key`,
    w.`channel_id` AS `channel_id`,
    w.`event_name` AS `event_name`,
    SAFE.PARSE_JSON(w.`user_identifiers`, wide_number_mode => 'round') AS `user_identifiers`,
    w.`expiration_ts` AS `expiration_ts`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_computed_field_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `plugin_instance_id` OPTIONS (description = 'The computed field.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'The result of a computed field for a user point, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_computed_field AS (
  SELECT `ts`, `op`, `user_point_id`, `plugin_instance_id`, `last_modified_ts`, `data` FROM `my-project.martsync_internal.memory_user_computed_field`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_computed_field_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_computed_field AS (
  SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`plugin_instance_id`, d.`ts`
    FROM all_user_computed_field AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`plugin_instance_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `plugin_instance_id`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`plugin_instance_id` = m.`plugin_instance_id`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `plugin_instance_id`
), living_user_computed_field AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_computed_field AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`plugin_instance_id`
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, TO_HEX(MD5(COALESCE('=' || CAST(UNIX_MICROS(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_computed_field AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`plugin_instance_id` AS `plugin_instance_id`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `plugin_instance_id`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);
CREATE OR REPLACE VIEW `my-project.martsync.user_ml_function_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `ml_function_id` OPTIONS (description = 'The ML function.'),
  `field_type_name` OPTIONS (description = 'The type of the result in the schema.'),
  `data` OPTIONS (description = 'The document as the platform sent it, as JSON.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'The result of an ML function for a user point, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_standings AS (
  WITH all_user_point AS (
    SELECT `ts`, `op`, `user_point_id` FROM `my-project.martsync_internal.memory_user_point`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), all_user_point_parent AS (
    SELECT `ts`, `op`, `user_point_id`, `parent_user_point_id` FROM `my-project.martsync_internal.memory_user_point_parent`
    UNION ALL
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my-project.martsync_internal.user_point_parent_log`
    WHERE `year` > 2026
      OR `year` = 2026 AND `month` > 7
      OR `year` = 2026 AND `month` = 7 AND `day` > 1
      OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
  ), own_links AS (
    SELECT o.`user_point_id`, o.`user_point_id` AS `ancestor_id`, o.`user_point_id` AS `survivor_id`, o.`ts` AS `link_ts`
    FROM (
      SELECT p.*, ROW_NUMBER() OVER (PARTITION BY `user_point_id` ORDER BY `ts`, `parent_user_point_id`) AS `place`
      FROM all_user_point_parent AS p
      WHERE `op` = 'UPDATE' AND `parent_user_point_id` <> `user_point_id`
    ) AS o
    LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = o.`parent_user_point_id`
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
              AND NOT (own.`link_ts` IS NOT NULL AND UNIX_MICROS(d.`ts`) >= UNIX_MICROS(own.`link_ts`) - 3600000000)
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`
      ) AS d
      CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
      WHERE side.`itself` OR d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`
  )
  SELECT COALESCE(s.`user_point_id`, x.`user_point_id`) AS `user_point_id`,
    COALESCE(s.`survivor_id`, x.`user_point_id`) AS `survivor_id`, s.`link_ts`, x.`ts` AS `deleted_ts`
  FROM (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s
  FULL JOIN deleted_user_point AS x ON x.`user_point_id` = s.`user_point_id`
), all_user_ml_function AS (
  SELECT `ts`, `op`, `user_point_id`, `ml_function_id`, `field_type_name`, `data` FROM `my-project.martsync_internal.memory_user_ml_function`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
  FROM (SELECT * FROM `my-project.martsync_internal.user_ml_function_log`
  WHERE `year` > 2026
    OR `year` = 2026 AND `month` > 7
    OR `year` = 2026 AND `month` = 7 AND `day` > 1
    OR `year` = 2026 AND `month` = 7 AND `day` = 1 AND `hour` >= 11) AS l
), deleted_user_ml_function AS (
  SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`ml_function_id`, m.`field_type_name`, d.`ts`
    FROM all_user_ml_function AS m
    JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ml_function_id`, d.`field_type_name`, d.`ts`
        FROM (
          SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
        WHERE side.`itself` OR d.`ts` >= r.`since_ts`
      ) AS deletes
      GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
    ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`ml_function_id` = m.`ml_function_id` AND d.`field_type_name` = m.`field_type_name`
    WHERE d.`ts` >= r.`since_ts`
  ) AS deletes
  GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
), living_user_ml_function AS (
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_ml_function AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`ml_function_id`, l.`field_type_name`
      ORDER BY l.`ts` DESC, TO_HEX(MD5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, ''))) DESC
    ) AS `place`
    FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_ml_function AS m
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
      LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
      WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
        AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
    ) AS l
  ) AS ranked
  WHERE `place` = 1
), winners AS (
  SELECT * FROM newest WHERE TRUE
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`ml_function_id` AS `ml_function_id`,
    w.`field_type_name` AS `field_type_name`,
    SAFE.PARSE_JSON(w.`data`, wide_number_mode => 'round') AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `data`, `ts` FROM wanted
WHERE TO_HEX(SHA256(COALESCE('user_point:' || LOWER(`user_point_id`), ''))) NOT IN (SELECT `digest` FROM `my-project.martsync_internal.erasure_list` WHERE `erased_until` = 1000000000000000000);

-- write_meta
MERGE INTO `my-project.martsync_internal.meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"e1b1ac5981e1","user_event":"a63627892ea9","user_point":"e90bec636c06","user_point_live":"f7c0fbf887c5","user_point_parent":"a8e6d8593cab","user_point_parent_live":"1370b3578ac6","user_segment":"716506a422ee","user_segment_live":"fb587e306ec8","user_profile":"fbf7f05e7021","user_profile_live":"fdff8ec9dbda","user_account":"681839a54812","user_account_live":"392055a79126","user_email":"f7ed1379adec","user_email_live":"0db60357103c","user_device_point":"eb98cac97556","user_device_point_live":"345a0a76fe84","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"ecb04849e835","user_agent":"e0b3468ff167","user_agent_live":"04c56c26ee60","user_activity_live":"de2bc7623d0f","user_event_live":"291a183fb24f","user_computed_field":"b7618d110bb8","user_computed_field_live":"59b64fde7131","user_ml_function":"0774edbb340b","user_ml_function_live":"c8d0d4667df9","user_segment_history":"2412d972d7c6","user_segment_daily":"55763b7e57c1","user_identity":"01cb16c86e11","martsync_changes":"2f7380614c14","martsync_names":"d7e3e519c51b","martsync_freshness":"680dc535640a"},"log_read_at":1782906300000}' AS `value`
  UNION ALL SELECT 'table:user_point' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_point_parent' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_segment' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_profile' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_account' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_email' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_device_point' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_device_technical_id' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_agent' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_activity' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_event' AS `name`, '{"batch":1,"clock":["1782907200000000"],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_computed_field' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:user_ml_function' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'merge' AS `name`, '{"batch":1,"finished_at":"2026-07-01T12:00:00.000Z","prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
  UNION ALL SELECT 'table:user_segment_history' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'table:links' AS `name`, '{"batch":1,"clock":[null],"retained":[null]}' AS `value`
  UNION ALL SELECT 'merged_at:user_point' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_point_parent' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_segment' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_profile' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_account' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_email' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_device_point' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_device_technical_id' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_agent' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_activity' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_event' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_computed_field' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'merged_at:user_ml_function' AS `name`, '1782907200000000' AS `value`
  UNION ALL SELECT 'memory:user_point' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_point_parent' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_profile' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_account' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_email' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_device_point' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_device_technical_id' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_agent' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_activity' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_event' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_computed_field' AS `name`, '{"counted":0,"added":0}' AS `value`
  UNION ALL SELECT 'memory:user_ml_function' AS `name`, '{"counted":0,"added":0}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_linked`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_tree`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_paths`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_families`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_family_links`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_lives_user_segment`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_activity_keys`;

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_newest_activities`;

-- index_new_keys
INSERT INTO `my-project.martsync_internal.activity_days` (`key_hash`, `user_hash`, `day`)
SELECT s.`key_hash`, s.`user_hash`, s.`day`
FROM (
  SELECT DISTINCT `key_hash`, FARM_FINGERPRINT(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my-project.martsync_internal.new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
) AS s;

-- clear_new_ids
DELETE FROM `my-project.martsync_internal.new_ids` WHERE TRUE;

-- read_meta
SELECT `name`, `value` FROM `my-project.martsync_internal.meta`;

-- create_event_tables
CREATE TABLE IF NOT EXISTS `my-project.martsync_internal.event_tables` (
  `schema_name` STRING,
  `table_name` STRING,
  `made_by` STRING
);

-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my-project.martsync_internal.merged_files`
GROUP BY `record_name`, `folder`;

-- create_tracking_event_log
CREATE EXTERNAL TABLE IF NOT EXISTS `my-project.martsync.tracking_event_log`
WITH PARTITION COLUMNS (`year` INT64, `month` INT64, `day` INT64, `hour` INT64)
WITH CONNECTION `my-project.eu.martsync`
OPTIONS (
  format = 'AVRO',
  uris = ['gs://my-bucket/replication=local/type=TrackingEventRecord/*.avro'],
  hive_partition_uri_prefix = 'gs://my-bucket/replication=local/type=TrackingEventRecord',
  reference_file_schema_uri = 'gs://my-bucket/replication=local/control/schemas/TrackingEventRecord-e56059e1.avro',
  enable_logical_types = TRUE,
  metadata_cache_mode = 'MANUAL',
  max_staleness = INTERVAL 2 HOUR
);

-- refresh_tracking_event
CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE('my-project.martsync.tracking_event_log');

-- gather_events
CREATE OR REPLACE TABLE `my-project.martsync_internal.events_work_run_batch`
OPTIONS (expiration_timestamp = TIMESTAMP_ADD(CURRENT_TIMESTAMP(), INTERVAL 7 DAY)) AS
SELECT l.`ts`, l.`type`, l.`table_stem`, l.`undated`, l.`id`, l.`workspace_id`, l.`write_key_id`, l.`write_key_name`, l.`user_id`, l.`anonymous_id`, l.`event`, l.`properties`, l.`traits`, l.`context`, l.`received_at`, l.`sent_at`, l.`group_id`, l.`name`, l.`category`, l.`server_ip`, l.`consent_string`, l.`us_privacy`, l.`consent_categories`
FROM (SELECT * FROM `files_tracking_event_410017b40154abf6`) AS l;

-- read_source_hours
SELECT `write_key_id`, MIN(`micros`) AS `first_micros`, MAX(`micros`) AS `last_micros`
FROM (
  SELECT b.`write_key_id`, GREATEST(UNIX_MICROS(b.`received_at`), 1782907200000000) AS `micros`
  FROM `my-project.martsync_internal.events_work_run_batch` AS b
) AS d
GROUP BY `write_key_id`, FLOOR(`micros` / 3600000000);

-- read_event_days
SELECT `write_key_id`, `table_stem`,
  MIN(`micros`) AS `first_micros`, MAX(`micros`) AS `last_micros`, MAX(`undated`) AS `any_undated`,
  `failed_filter`, COUNT(*) AS `calls`
FROM (
  SELECT b.`write_key_id`, b.`table_stem`, UNIX_MICROS(b.`ts`) AS `micros`,
    FLOOR(UNIX_MICROS(b.`ts`) / 86400000000) AS `day_number`, CASE WHEN b.`undated` AND (b.`ts` = b.`received_at` OR b.`context` LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS `undated`,
    '' AS `failed_filter`
  FROM `my-project.martsync_internal.events_work_run_batch` AS b
) AS d
GROUP BY `write_key_id`, `table_stem`, `day_number`, `failed_filter`;

-- read_event_tables
SELECT `schema_name`, `table_name`, MIN(`made_by`) AS `made_by` FROM `my-project.martsync_internal.event_tables`
GROUP BY `schema_name`, `table_name`
ORDER BY `schema_name`, `table_name`;

-- register_event_table
INSERT INTO `my-project.martsync_internal.event_tables` (`schema_name`, `table_name`, `made_by`) VALUES ('signalsmith_events', 'tracks', '{}');

-- create_event_table
CREATE TABLE IF NOT EXISTS `my-project.signalsmith_events.tracks` (
  `id` STRING,
  `workspace_id` STRING,
  `write_key_id` STRING,
  `write_key_name` STRING,
  `user_id` STRING,
  `anonymous_id` STRING,
  `event` STRING,
  `properties` JSON,
  `traits` JSON,
  `context` JSON,
  `timestamp` TIMESTAMP,
  `received_at` TIMESTAMP,
  `sent_at` TIMESTAMP,
  `group_id` STRING,
  `name` STRING,
  `category` STRING,
  `server_ip` STRING,
  `consent_string` STRING,
  `us_privacy` STRING,
  `consent_categories` JSON
)
PARTITION BY DATE(`timestamp`);

-- describe_event_table
ALTER TABLE `my-project.signalsmith_events.tracks` SET OPTIONS (description = 'A tracking call.');
ALTER TABLE `my-project.signalsmith_events.tracks`
  ALTER COLUMN `id` SET OPTIONS (description = 'The messageId of the call, or a generated UUID.'),
  ALTER COLUMN `workspace_id` SET OPTIONS (description = 'The workspace, from the configuration.'),
  ALTER COLUMN `write_key_id` SET OPTIONS (description = 'The id of the source that sent it.'),
  ALTER COLUMN `write_key_name` SET OPTIONS (description = 'The name of the source that sent it.'),
  ALTER COLUMN `user_id` SET OPTIONS (description = 'The id of a known user.'),
  ALTER COLUMN `anonymous_id` SET OPTIONS (description = 'The id that the SDK gave the browser or device.'),
  ALTER COLUMN `event` SET OPTIONS (description = 'The name of the event, or else of a custom type of call.'),
  ALTER COLUMN `properties` SET OPTIONS (description = 'The properties of the call, as JSON.'),
  ALTER COLUMN `traits` SET OPTIONS (description = 'The traits of the user or group, as JSON.'),
  ALTER COLUMN `context` SET OPTIONS (description = 'The context of the call and of its batch, as JSON.'),
  ALTER COLUMN `timestamp` SET OPTIONS (description = 'When it happened, in UTC.'),
  ALTER COLUMN `received_at` SET OPTIONS (description = 'When martsync received it, in UTC.'),
  ALTER COLUMN `sent_at` SET OPTIONS (description = 'When the SDK sent it, by its own clock, in UTC.'),
  ALTER COLUMN `group_id` SET OPTIONS (description = 'The group.'),
  ALTER COLUMN `name` SET OPTIONS (description = 'The name of the page or screen.'),
  ALTER COLUMN `category` SET OPTIONS (description = 'The category of the page or screen.'),
  ALTER COLUMN `server_ip` SET OPTIONS (description = 'The address that the request came from.'),
  ALTER COLUMN `consent_string` SET OPTIONS (description = 'The consent string that came with the call.'),
  ALTER COLUMN `us_privacy` SET OPTIONS (description = 'The US privacy string that came with the call.'),
  ALTER COLUMN `consent_categories` SET OPTIONS (description = 'Whether each category of consent was granted, as JSON.');

-- insert_events
INSERT INTO `my-project.signalsmith_events.tracks` (`id`, `workspace_id`, `write_key_id`, `write_key_name`, `user_id`, `anonymous_id`, `event`, `properties`, `traits`, `context`, `timestamp`, `received_at`, `sent_at`, `group_id`, `name`, `category`, `server_ip`, `consent_string`, `us_privacy`, `consent_categories`)
SELECT s.`id`, s.`workspace_id`, s.`write_key_id`, s.`write_key_name`, s.`user_id`, s.`anonymous_id`, s.`event`, SAFE.PARSE_JSON(s.`properties`, wide_number_mode => 'round'), SAFE.PARSE_JSON(s.`traits`, wide_number_mode => 'round'), SAFE.PARSE_JSON(s.`context`, wide_number_mode => 'round'), s.`ts`, s.`received_at`, s.`sent_at`, s.`group_id`, s.`name`, s.`category`, s.`server_ip`, s.`consent_string`, s.`us_privacy`, SAFE.PARSE_JSON(s.`consent_categories`, wide_number_mode => 'round')
FROM (
  SELECT b.*, UNIX_MICROS(b.`ts`) AS `micros`, CASE WHEN b.`undated` AND (b.`ts` = b.`received_at` OR b.`context` LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS `any_day`,
    LAG(UNIX_MICROS(b.`ts`)) OVER (
      PARTITION BY b.`write_key_id`, b.`id` ORDER BY b.`ts`, b.`received_at`
    ) AS `previous_micros`
  FROM `my-project.martsync_internal.events_work_run_batch` AS b
  WHERE b.`ts` BETWEEN TIMESTAMP '2026-07-01 12:00:00.000+00' AND TIMESTAMP '2026-07-01 12:00:00.000+00'
    AND b.`table_stem` IN ('tracks')
) AS s
LEFT JOIN (
  SELECT e.`write_key_id`, e.`id`, UNIX_MICROS(e.`timestamp`) AS `micros`
  FROM `my-project.signalsmith_events.tracks` AS e
  WHERE `timestamp` BETWEEN TIMESTAMP '2026-06-30 12:00:00.000+00' AND TIMESTAMP '2026-07-02 12:00:00.000+00'
) AS t
  ON t.`write_key_id` = s.`write_key_id` AND t.`id` = s.`id`
  AND ABS(t.`micros` - s.`micros`) * (1 - s.`any_day`) <= 86400000000
WHERE t.`id` IS NULL
  AND (s.`previous_micros` IS NULL OR (s.`any_day` = 0 AND s.`micros` - s.`previous_micros` > 86400000000));

-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.events_work_run_batch`;

-- record_progress_tracking_event
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
