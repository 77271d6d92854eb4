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

-- create_memory_user_point
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_point` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_point_parent
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_point_parent` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `parent_user_point_id` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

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

-- create_memory_user_profile
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_profile` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_account
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_account` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `expiration_ts` TIMESTAMP,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_email
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_email` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `email_hash` STRING,
  `email` STRING,
  `expiration_ts` TIMESTAMP,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_device_point
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_device_point` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` BIGINT,
  `form_factor` STRING,
  `os_family` STRING,
  `browser_family` STRING,
  `brand` STRING,
  `model` STRING,
  `agent_type` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_device_technical_id
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_device_technical_id` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` BIGINT,
  `expiration_ts` TIMESTAMP,
  `registry_type` STRING,
  `registry_id` BIGINT,
  `user_device_technical_id_value` STRING,
  `last_seen_ts` TIMESTAMP,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_agent
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_agent` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `vector_id` STRING,
  `data` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_by_day_user_activity
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_by_day_user_activity` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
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

-- create_memory_user_computed_field
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_computed_field` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `plugin_instance_id` BIGINT,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

-- create_memory_user_ml_function
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`memory_user_ml_function` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `ml_function_id` BIGINT,
  `field_type_name` STRING,
  `data` STRING,
  `batch` BIGINT,
  `reconcile_run` BIGINT
)
USING DELTA
CLUSTER BY (`user_point_id`);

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

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'owner' AS `name`, '"local"' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{},"log_read_at":0}' AS `value`
  UNION ALL SELECT 'memory:user_segment' AS `name`, '{"counted":0,"added":0,"versions":"all"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- create_martsync_changes
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`martsync_changes` (
  `table_name` STRING,
  `user_point_id` STRING,
  `merged_at` TIMESTAMP
)
USING DELTA
CLUSTER BY (`merged_at`);

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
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
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_point` (
  `user_point_id` STRING,
  `ts` TIMESTAMP
)
USING DELTA;

-- create_user_point_parent
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_point_parent` (
  `user_point_id` STRING,
  `parent_user_point_id` STRING,
  `ts` TIMESTAMP
)
USING DELTA;

-- create_user_segment
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_segment` (
  `user_point_id` STRING,
  `segment_id` BIGINT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`segment_id`);

-- create_user_profile
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_profile` (
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`compartment_id`);

-- create_user_account
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_account` (
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`compartment_id`);

-- create_user_email
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_email` (
  `user_point_id` STRING,
  `email_hash` STRING,
  `email` STRING,
  `ts` TIMESTAMP
)
USING DELTA;

-- create_user_device_point
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_device_point` (
  `user_point_id` STRING,
  `user_device_point_id` BIGINT,
  `brand` STRING,
  `model` STRING,
  `agent_type` STRING,
  `browser_family` STRING,
  `form_factor` STRING,
  `os_family` STRING,
  `ts` TIMESTAMP
)
USING DELTA;

-- create_user_device_technical_id
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_device_technical_id` (
  `user_point_id` STRING,
  `user_device_technical_id` STRING,
  `registry_type` STRING,
  `registry_id` BIGINT,
  `id` STRING,
  `user_device_point_id` BIGINT,
  `last_seen_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`registry_id`);

-- create_user_agent
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_agent` (
  `user_point_id` STRING,
  `vector_id` STRING,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA;

-- create_base_user_activity
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`base_user_activity` (
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
  `user_identifiers` VARIANT,
  `expiration_ts` TIMESTAMP,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`ts`);

-- create_overlay_user_activity
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`overlay_user_activity` (
  `user_point_id` STRING,
  `survivor_id` STRING,
  `family_deleted_ts` TIMESTAMP
)
USING DELTA;

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_activity` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s visit or other activity, as of the last merge.' AS
SELECT COALESCE(o.`survivor_id`, b.`user_point_id`) AS `user_point_id`, b.`activity_key`, b.`channel_id`, b.`user_identifiers`, b.`expiration_ts`, b.`data`, b.`ts`
FROM (
  SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM `my_catalog`.`martsync_internal`.`base_user_activity`
) AS b
LEFT JOIN `my_catalog`.`martsync_internal`.`overlay_user_activity` AS o ON o.`user_point_id` = b.`user_point_id`
WHERE o.`family_deleted_ts` IS NULL OR b.`ts` > o.`family_deleted_ts`;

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

-- create_user_computed_field
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_computed_field` (
  `user_point_id` STRING,
  `plugin_instance_id` BIGINT,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA
CLUSTER BY (`plugin_instance_id`);

-- create_user_ml_function
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_ml_function` (
  `user_point_id` STRING,
  `ml_function_id` BIGINT,
  `field_type_name` STRING,
  `data` VARIANT,
  `ts` TIMESTAMP
)
USING DELTA;

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'format_version' AS `name`, '3' AS `value`
  UNION ALL SELECT 'merge' AS `name`, '{"batch":0,"prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my_catalog`.`martsync_internal`.`merged_files`
GROUP BY `record_name`, `folder`;

-- create_user_point_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync_internal`.`loaded_files` (
  `log_table` STRING,
  `folder` STRING,
  `identity` STRING,
  `present` BOOLEAN
)
USING DELTA;

-- create_user_point_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_point_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_point_parent_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_point_parent_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `parent_user_point_id` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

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

-- create_user_profile_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_profile_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `creation_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_account_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_account_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `compartment_id` BIGINT,
  `user_account_id` STRING,
  `creation_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_email_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_email_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `email_hash` STRING,
  `email` STRING,
  `creation_ts` TIMESTAMP,
  `expiration_ts` TIMESTAMP,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_device_point_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_device_point_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` BIGINT,
  `creation_ts` TIMESTAMP,
  `form_factor` STRING,
  `os_family` STRING,
  `os_version` STRING,
  `browser_family` STRING,
  `brand` STRING,
  `model` STRING,
  `carrier` STRING,
  `agent_type` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_device_technical_id_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_device_technical_id_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `user_device_point_id` BIGINT,
  `expiration_ts` TIMESTAMP,
  `registry_type` STRING,
  `registry_id` BIGINT,
  `user_device_technical_id_value` STRING,
  `last_seen_ts` TIMESTAMP,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_agent_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_agent_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `vector_id` STRING,
  `data` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_activity_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_activity_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `activity_key` STRING,
  `channel_id` STRING,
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

-- create_user_computed_field_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_computed_field_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `plugin_instance_id` BIGINT,
  `last_modified_ts` TIMESTAMP,
  `data` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- create_user_ml_function_log
CREATE TABLE IF NOT EXISTS `my_catalog`.`martsync`.`user_ml_function_log` (
  `ts` TIMESTAMP,
  `op` STRING,
  `user_point_id` STRING,
  `ml_function_id` BIGINT,
  `field_type_name` STRING,
  `data` STRING,
  `partition_date` DATE,
  `year` INT,
  `month` INT,
  `day` INT,
  `hour` INT
)
USING DELTA
CLUSTER BY (`partition_date`, `hour`);

-- count_link_changes
SELECT COUNT(*) AS `total` FROM (SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > -1
UNION ALL SELECT `parent_user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > -1
UNION ALL SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point` WHERE `batch` > -1 AND `op` = 'DELETE'
UNION ALL SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`links`) AS changed;

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'table:user_segment_history' AS `name`, '{"clock":[null],"retained":[null],"batch":-1}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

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

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_point` IS 'A person, as the platform knows them, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_point` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_point_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A person, as the platform knows them, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_point AS (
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
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_point_parent` IS 'A user point that was merged into another, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_point_parent` ALTER COLUMN
  `user_point_id` COMMENT 'The user point that was merged away.',
  `parent_user_point_id` COMMENT 'The user point that was kept, at the end of any chain of merges.',
  `ts` COMMENT 'When it was merged away, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_point_parent_live` (
  `user_point_id` COMMENT 'The user point that was merged away.',
  `parent_user_point_id` COMMENT 'The user point that was kept, at the end of any chain of merges.',
  `ts` COMMENT 'When it was merged away, in UTC.'
)
COMMENT 'A user point that was merged into another, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000)
  AND sha2(COALESCE('user_point:' || LOWER(`parent_user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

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
WITH live_standings AS (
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
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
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
      LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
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

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_profile` IS 'A user point\'s profile in a compartment, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_profile` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `compartment_id` COMMENT 'The compartment, within which account ids are unique.',
  `user_account_id` COMMENT 'The account that the profile belongs to, or NULL if it has none.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_profile_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `compartment_id` COMMENT 'The compartment, within which account ids are unique.',
  `user_account_id` COMMENT 'The account that the profile belongs to, or NULL if it has none.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s profile in a compartment, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_profile AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `last_modified_ts`, `data` FROM `my_catalog`.`martsync_internal`.`memory_user_profile`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_profile_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_profile_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserProfileOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_profile AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_profile AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_profile WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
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
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_profile'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_account` IS 'A user point\'s account in a compartment, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_account` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `compartment_id` COMMENT 'The compartment, within which account ids are unique.',
  `user_account_id` COMMENT 'The account id within the compartment.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_account_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `compartment_id` COMMENT 'The compartment, within which account ids are unique.',
  `user_account_id` COMMENT 'The account id within the compartment.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s account in a compartment, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_account AS (
  SELECT `ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts` FROM `my_catalog`.`martsync_internal`.`memory_user_account`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_account_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_account_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserAccountOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_account AS (
  SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
    FROM all_user_account AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM all_user_account WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-')) DESC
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
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_account'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`compartment_id` AS `compartment_id`,
    w.`user_account_id` AS `user_account_id`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_email` IS 'A user point\'s email address, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_email` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `email_hash` COMMENT 'The hash by which the platform knows the address.',
  `email` COMMENT 'The address, if the platform sent it.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_email_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `email_hash` COMMENT 'The hash by which the platform knows the address.',
  `email` COMMENT 'The address, if the platform sent it.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s email address, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_email AS (
  SELECT `ts`, `op`, `user_point_id`, `email_hash`, `email`, `expiration_ts` FROM `my_catalog`.`martsync_internal`.`memory_user_email`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_email_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_email_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserEmailOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_email AS (
  SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`email_hash`, d.`ts`
    FROM all_user_email AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`email_hash`, d.`ts`
        FROM (
          SELECT `user_point_id`, `email_hash`, `ts` FROM all_user_email WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`email`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-')) DESC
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
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_email'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`email_hash` AS `email_hash`,
    w.`email` AS `email`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `email_hash`, `email`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_device_point` IS 'A user point\'s device, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_device_point` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `user_device_point_id` COMMENT 'The device.',
  `brand` COMMENT 'The maker of the device.',
  `model` COMMENT 'The model of the device.',
  `agent_type` COMMENT 'The kind of client, such as a browser or a mobile app.',
  `browser_family` COMMENT 'The browser, without its version.',
  `form_factor` COMMENT 'The kind of device, such as SMARTPHONE.',
  `os_family` COMMENT 'The operating system, without its version.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_device_point_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `user_device_point_id` COMMENT 'The device.',
  `brand` COMMENT 'The maker of the device.',
  `model` COMMENT 'The model of the device.',
  `agent_type` COMMENT 'The kind of client, such as a browser or a mobile app.',
  `browser_family` COMMENT 'The browser, without its version.',
  `form_factor` COMMENT 'The kind of device, such as SMARTPHONE.',
  `os_family` COMMENT 'The operating system, without its version.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s device, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my_catalog`.`martsync_internal`.`memory_user_device_point`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_device_point_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_device_point_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserDevicePointOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_device_point AS (
  SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
    FROM all_user_device_point AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`form_factor`, '-') || '|' || COALESCE('=' || l.`os_family`, '-') || '|' || COALESCE('=' || l.`browser_family`, '-') || '|' || COALESCE('=' || l.`brand`, '-') || '|' || COALESCE('=' || l.`model`, '-') || '|' || COALESCE('=' || l.`agent_type`, '-')) DESC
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
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_device_technical_id` IS 'An identifier of a user point\'s device, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_device_technical_id` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `user_device_technical_id` COMMENT 'The identifier with its prefix, as the platform writes it.',
  `registry_type` COMMENT 'The kind of identifier, such as MUM_ID.',
  `registry_id` COMMENT 'The registry that issued the identifier.',
  `id` COMMENT 'The identifier without its prefix.',
  `user_device_point_id` COMMENT 'The device.',
  `last_seen_ts` COMMENT 'When the identifier was last seen, in UTC.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_device_technical_id_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `user_device_technical_id` COMMENT 'The identifier with its prefix, as the platform writes it.',
  `registry_type` COMMENT 'The kind of identifier, such as MUM_ID.',
  `registry_id` COMMENT 'The registry that issued the identifier.',
  `id` COMMENT 'The identifier without its prefix.',
  `user_device_point_id` COMMENT 'The device.',
  `last_seen_ts` COMMENT 'When the identifier was last seen, in UTC.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'An identifier of a user point\'s device, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_device_technical_id AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `expiration_ts`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `last_seen_ts` FROM `my_catalog`.`martsync_internal`.`memory_user_device_technical_id`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_device_technical_id_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_device_technical_id_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserDeviceTechnicalIdOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), all_user_device_point AS (
  SELECT `ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type` FROM `my_catalog`.`martsync_internal`.`memory_user_device_point`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_device_point_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_device_point_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserDevicePointOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_device_technical_id AS (
  SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, m.`registry_type`, m.`registry_id`, m.`user_device_technical_id_value`, d.`ts`
    FROM all_user_device_technical_id AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`registry_type`, d.`registry_id`, d.`user_device_technical_id_value`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM all_user_device_technical_id WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `user_device_point_id`, `ts` FROM all_user_device_point WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_seen_ts`) AS STRING), '-')) DESC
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
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_device_technical_id'), 0) - 0))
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
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_agent` IS 'A user point\'s browser or app, by its vector id, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_agent` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `vector_id` COMMENT 'The identifier of the browser or app.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_agent_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `vector_id` COMMENT 'The identifier of the browser or app.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s browser or app, by its vector id, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_agent AS (
  SELECT `ts`, `op`, `user_point_id`, `vector_id`, `data` FROM `my_catalog`.`martsync_internal`.`memory_user_agent`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_agent_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_agent_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserAgentOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_agent AS (
  SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`vector_id`, d.`ts`
    FROM all_user_agent AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`vector_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `vector_id`, `ts` FROM all_user_agent WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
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
    coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `vector_id`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_activity_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'A user point\'s visit or other activity, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_activity`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_activity_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_activity_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserActivityOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_activity AS (
  SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_activity AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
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
  SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM all_user_activity AS m
  LEFT JOIN live_standings AS s ON s.`user_point_id` = m.`user_point_id`
  LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
  WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
    AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
), newest AS (
  SELECT * FROM (
    SELECT l.*, ROW_NUMBER() OVER (
      PARTITION BY l.`survivor_id`, l.`activity_key`
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) || md5(COALESCE('=' || l.`user_identifiers`, '-')) DESC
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
  SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_activity'), 0) - 0))
), wanted AS (
  SELECT w.`survivor_id` AS `user_point_id`,
    w.`activity_key` AS `activity_key`,
    w.`channel_id` AS `channel_id`,
    coalesce(try_parse_json(w.`user_identifiers`), try_cast(get_json_object(w.`user_identifiers`, '$') AS VARIANT)) AS `user_identifiers`,
    w.`expiration_ts` AS `expiration_ts`,
    coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_event_live` (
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
COMMENT 'An event within an activity, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_event AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `event_id`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data` FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_event_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_event_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserEventOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), all_user_activity AS (
  SELECT `ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data` FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_activity`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_activity_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_activity_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserActivityOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_event AS (
  SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, m.`event_id`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, `event_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`event_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `event_id`, `ts` FROM all_user_event WHERE `op` = 'DELETE'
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
    SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`activity_key`, d.`ts`
    FROM all_user_event AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
        FROM (
          SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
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
      ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || l.`event_name`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) || md5(COALESCE('=' || l.`user_identifiers`, '-')) DESC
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
        JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
        JOIN (
          SELECT `user_point_id`, `activity_key`, MAX(`ts`) AS `ts` FROM (
            SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`activity_key`, d.`ts`
            FROM (
              SELECT `user_point_id`, `activity_key`, `ts` FROM all_user_activity WHERE `op` = 'DELETE'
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
  SELECT * FROM not_superseded WHERE (`expiration_ts` IS NULL OR `expiration_ts` > timestamp_micros(COALESCE((SELECT CAST(MAX(`value`) AS BIGINT) FROM `my_catalog`.`martsync_internal`.`meta` WHERE `name` = 'merged_at:user_event'), 0) - 0))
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
SELECT `user_point_id`, `event_id`, `activity_key`, `channel_id`, `event_name`, `user_identifiers`, `expiration_ts`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_computed_field` IS 'The result of a computed field for a user point, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_computed_field` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `plugin_instance_id` COMMENT 'The computed field.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_computed_field_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `plugin_instance_id` COMMENT 'The computed field.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'The result of a computed field for a user point, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_computed_field AS (
  SELECT `ts`, `op`, `user_point_id`, `plugin_instance_id`, `last_modified_ts`, `data` FROM `my_catalog`.`martsync_internal`.`memory_user_computed_field`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_computed_field_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_computed_field_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserComputedFieldOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_computed_field AS (
  SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`plugin_instance_id`, d.`ts`
    FROM all_user_computed_field AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`plugin_instance_id`, d.`ts`
        FROM (
          SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM all_user_computed_field WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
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
    coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `plugin_instance_id`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

-- define_views
COMMENT ON TABLE `my_catalog`.`martsync`.`user_ml_function` IS 'The result of an ML function for a user point, as of the last merge.';

-- define_views
ALTER TABLE `my_catalog`.`martsync`.`user_ml_function` ALTER COLUMN
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `ml_function_id` COMMENT 'The ML function.',
  `field_type_name` COMMENT 'The type of the result in the schema.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.';

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_ml_function_live` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `ml_function_id` COMMENT 'The ML function.',
  `field_type_name` COMMENT 'The type of the result in the schema.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.'
)
COMMENT 'The result of an ML function for a user point, with what has arrived since the last merge. Each read works it out anew.' AS
WITH live_standings AS (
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
), all_user_ml_function AS (
  SELECT `ts`, `op`, `user_point_id`, `ml_function_id`, `field_type_name`, `data` FROM `my_catalog`.`martsync_internal`.`memory_user_ml_function`
  UNION ALL
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
  FROM (SELECT r.* FROM `my_catalog`.`martsync`.`user_ml_function_log` AS r
  JOIN (
    SELECT CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -5), '=', 2) AS BIGINT) AS `year`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -4), '=', 2) AS BIGINT) AS `month`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -3), '=', 2) AS BIGINT) AS `day`,
      CAST(SPLIT_PART(SPLIT_PART(u.`folder` || '/', '/', -2), '=', 2) AS BIGINT) AS `hour`
    FROM (
      SELECT l.`folder`
      FROM (SELECT `folder`, COUNT(DISTINCT `identity`) AS `files` FROM (SELECT `folder`, `identity` FROM `my_catalog`.`martsync_internal`.`loaded_files` WHERE `log_table` = 'user_ml_function_log') AS f GROUP BY `folder`) AS l
      LEFT JOIN (SELECT `folder`, SUM(`file_count`) AS `files` FROM `my_catalog`.`martsync_internal`.`merged_files`
      WHERE `record_name` = 'UserMlFunctionOperationRecord' GROUP BY `folder`) AS m ON m.`folder` = l.`folder`
      WHERE l.`files` <> COALESCE(m.`files`, 0)
    ) AS u
  ) AS h ON h.`year` = r.`year` AND h.`month` = r.`month` AND h.`day` = r.`day` AND h.`hour` = r.`hour`) AS l
), deleted_user_ml_function AS (
  SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
    SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
    UNION ALL SELECT m.`user_point_id`, m.`ml_function_id`, m.`field_type_name`, d.`ts`
    FROM all_user_ml_function AS m
    JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
    JOIN (
      SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
        SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ml_function_id`, d.`field_type_name`, d.`ts`
        FROM (
          SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM all_user_ml_function WHERE `op` = 'DELETE'
        ) AS d
        CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      ORDER BY l.`ts` DESC, md5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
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
    coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
    w.`ts` AS `ts`
  FROM winners AS w
)
SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `data`, `ts` FROM wanted
WHERE sha2(COALESCE('user_point:' || LOWER(`user_point_id`), ''), 256) NOT IN (SELECT `digest` FROM `my_catalog`.`martsync_internal`.`erasure_list` WHERE `erased_until` = 1000000000000000000);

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

-- define_views
CREATE VIEW `my_catalog`.`martsync`.`user_identity` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `kind` COMMENT 'account, email_hash, device or merged_user_point.',
  `namespace` COMMENT 'The compartment of an account, or the registry type of a device. Otherwise NULL.',
  `value` COMMENT 'The identifier. That of a device has its prefix.'
)
COMMENT 'An identifier that leads to a user point, as of the last merge.' AS
SELECT DISTINCT * FROM (
  SELECT `user_point_id` AS `user_point_id`, 'account' AS `kind`, CAST(`compartment_id` AS STRING) AS `namespace`, `user_account_id` AS `value` FROM `my_catalog`.`martsync`.`user_account`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'email_hash' AS `kind`, CAST(NULL AS STRING) AS `namespace`, `email_hash` AS `value` FROM `my_catalog`.`martsync`.`user_email`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'device' AS `kind`, `registry_type` AS `namespace`, `user_device_technical_id` AS `value` FROM `my_catalog`.`martsync`.`user_device_technical_id`
  UNION ALL SELECT `user_point_id` AS `user_point_id`, 'device' AS `kind`, 'USER_AGENT' AS `namespace`, `vector_id` AS `value` FROM `my_catalog`.`martsync`.`user_agent`
  UNION ALL SELECT `parent_user_point_id` AS `user_point_id`, 'merged_user_point' AS `kind`, CAST(NULL AS STRING) AS `namespace`, `user_point_id` AS `value` FROM `my_catalog`.`martsync`.`user_point_parent`
) AS ids;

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

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'typed_views:merge' AS `name`, '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":""},{"area":"public","name":"user_event_detail","from":"user_event","stamp":""},{"area":"public","name":"user_event_item","from":"user_event","stamp":""}]' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- define_typed_view
CREATE VIEW `my_catalog`.`martsync`.`user_activity_detail` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform made the operation that this row comes from, in UTC.',
  `occurred_at` COMMENT 'When the activity happened, in UTC. Group by this, since ts is when the platform last wrote it.',
  `type` COMMENT 'The kind of activity, such as SITE_VISIT.',
  `session_status` COMMENT 'Whether its session is open, or how it was closed.',
  `session_duration` COMMENT 'The length of its session.',
  `site_id` COMMENT 'The site.',
  `app_id` COMMENT 'The app.',
  `channel` COMMENT 'The marketing channel that led to it.',
  `source` COMMENT 'The source that led to it.',
  `campaign_id` COMMENT 'The campaign that led to it.',
  `campaign_name` COMMENT 'That campaign\'s name.',
  `referral_path` COMMENT 'The page that led to it.',
  `country` COMMENT 'The country.',
  `region` COMMENT 'The region.',
  `city` COMMENT 'The city.',
  `zip_code` COMMENT 'The postal code.'
)
COMMENT 'An activity, with its own time, origin and location as columns.' AS
SELECT s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  timestamp_micros(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN try_variant_get(s.`_0_1`, '$', 'string') WHEN (s.`_1_1` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_1`, '(-?[0-9]+)', 1) WHEN (s.`_1_1` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_1` END AS `type`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN try_variant_get(s.`_0_2`, '$', 'string') WHEN (s.`_1_2` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_2`, '(-?[0-9]+)', 1) WHEN (s.`_1_2` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_2` END AS `session_status`,
  CASE WHEN s.`_3_2` BETWEEN -9223372036854775808 AND 9223372036854775807 AND s.`_3_2` = FLOOR(s.`_3_2`) THEN CAST(s.`_3_2` AS BIGINT) END AS `session_duration`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN try_variant_get(s.`_0_4`, '$', 'string') WHEN (s.`_1_4` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_4`, '(-?[0-9]+)', 1) WHEN (s.`_1_4` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_4` END AS `site_id`,
  CASE WHEN s.`_1_5` LIKE '"%' THEN try_variant_get(s.`_0_5`, '$', 'string') WHEN (s.`_1_5` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_5`, '(-?[0-9]+)', 1) WHEN (s.`_1_5` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_5` END AS `app_id`,
  CASE WHEN s.`_1_6` LIKE '"%' THEN try_variant_get(s.`_0_6`, '$', 'string') WHEN (s.`_1_6` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_6`, '(-?[0-9]+)', 1) WHEN (s.`_1_6` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_6` END AS `channel`,
  CASE WHEN s.`_1_7` LIKE '"%' THEN try_variant_get(s.`_0_7`, '$', 'string') WHEN (s.`_1_7` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_7`, '(-?[0-9]+)', 1) WHEN (s.`_1_7` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_7` END AS `source`,
  CASE WHEN s.`_1_8` LIKE '"%' THEN try_variant_get(s.`_0_8`, '$', 'string') WHEN (s.`_1_8` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_8`, '(-?[0-9]+)', 1) WHEN (s.`_1_8` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_8` END AS `campaign_id`,
  CASE WHEN s.`_1_9` LIKE '"%' THEN try_variant_get(s.`_0_9`, '$', 'string') WHEN (s.`_1_9` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_9`, '(-?[0-9]+)', 1) WHEN (s.`_1_9` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_9` END AS `campaign_name`,
  CASE WHEN s.`_1_10` LIKE '"%' THEN try_variant_get(s.`_0_10`, '$', 'string') WHEN (s.`_1_10` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_10`, '(-?[0-9]+)', 1) WHEN (s.`_1_10` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_10` END AS `referral_path`,
  CASE WHEN s.`_1_11` LIKE '"%' THEN try_variant_get(s.`_0_11`, '$', 'string') WHEN (s.`_1_11` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_11`, '(-?[0-9]+)', 1) WHEN (s.`_1_11` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_11` END AS `country`,
  CASE WHEN s.`_1_12` LIKE '"%' THEN try_variant_get(s.`_0_12`, '$', 'string') WHEN (s.`_1_12` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_12`, '(-?[0-9]+)', 1) WHEN (s.`_1_12` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_12` END AS `region`,
  CASE WHEN s.`_1_13` LIKE '"%' THEN try_variant_get(s.`_0_13`, '$', 'string') WHEN (s.`_1_13` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_13`, '(-?[0-9]+)', 1) WHEN (s.`_1_13` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_13` END AS `city`,
  CASE WHEN s.`_1_14` LIKE '"%' THEN try_variant_get(s.`_0_14`, '$', 'string') WHEN (s.`_1_14` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_14`, '(-?[0-9]+)', 1) WHEN (s.`_1_14` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_14` END AS `zip_code`
FROM (
  SELECT s.*,
    CASE WHEN (s.`_2_0` RLIKE '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)\\z') THEN CAST(unix_date(try_cast(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN (s.`_2_0` RLIKE '^(.{16,}-.*)\\z') THEN 1 ELSE -1 END * (CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN ((s.`_2_0` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_0` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_0` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_0` AS DOUBLE))) AND NOT ((s.`_1_0` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_0` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_0` AS DECIMAL(38, 9)) END AS `_3_1`,
    CASE WHEN ((s.`_2_1` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_1` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_1` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_1` AS DOUBLE))) AND NOT ((s.`_1_3` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_3` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_1` AS DECIMAL(38, 9)) END AS `_3_2`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN try_variant_get(s.`_0_0`, '$', 'string') ELSE s.`_1_0` END AS `_2_0`,
      CASE WHEN s.`_1_3` LIKE '"%' THEN try_variant_get(s.`_0_3`, '$', 'string') ELSE s.`_1_3` END AS `_2_1`
    FROM (
      SELECT s.*,
        to_json(s.`_0_0`, map('ignoreNullFields', 'false')) AS `_1_0`,
        to_json(s.`_0_1`, map('ignoreNullFields', 'false')) AS `_1_1`,
        to_json(s.`_0_2`, map('ignoreNullFields', 'false')) AS `_1_2`,
        to_json(s.`_0_3`, map('ignoreNullFields', 'false')) AS `_1_3`,
        to_json(s.`_0_4`, map('ignoreNullFields', 'false')) AS `_1_4`,
        to_json(s.`_0_5`, map('ignoreNullFields', 'false')) AS `_1_5`,
        to_json(s.`_0_6`, map('ignoreNullFields', 'false')) AS `_1_6`,
        to_json(s.`_0_7`, map('ignoreNullFields', 'false')) AS `_1_7`,
        to_json(s.`_0_8`, map('ignoreNullFields', 'false')) AS `_1_8`,
        to_json(s.`_0_9`, map('ignoreNullFields', 'false')) AS `_1_9`,
        to_json(s.`_0_10`, map('ignoreNullFields', 'false')) AS `_1_10`,
        to_json(s.`_0_11`, map('ignoreNullFields', 'false')) AS `_1_11`,
        to_json(s.`_0_12`, map('ignoreNullFields', 'false')) AS `_1_12`,
        to_json(s.`_0_13`, map('ignoreNullFields', 'false')) AS `_1_13`,
        to_json(s.`_0_14`, map('ignoreNullFields', 'false')) AS `_1_14`
      FROM (
        SELECT s.*,
          try_variant_get(s.`data`, '$["$ts"]', 'variant') AS `_0_0`,
          try_variant_get(s.`data`, '$["$type"]', 'variant') AS `_0_1`,
          try_variant_get(s.`data`, '$["$session_status"]', 'variant') AS `_0_2`,
          try_variant_get(s.`data`, '$["$session_duration"]', 'variant') AS `_0_3`,
          try_variant_get(s.`data`, '$["$site_id"]', 'variant') AS `_0_4`,
          try_variant_get(s.`data`, '$["$app_id"]', 'variant') AS `_0_5`,
          try_variant_get(s.`data`, '$["$origin"]["$channel"]', 'variant') AS `_0_6`,
          try_variant_get(s.`data`, '$["$origin"]["$source"]', 'variant') AS `_0_7`,
          try_variant_get(s.`data`, '$["$origin"]["$campaign_id"]', 'variant') AS `_0_8`,
          try_variant_get(s.`data`, '$["$origin"]["$campaign_name"]', 'variant') AS `_0_9`,
          try_variant_get(s.`data`, '$["$origin"]["$referral_path"]', 'variant') AS `_0_10`,
          try_variant_get(s.`data`, '$["$location"]["$country"]', 'variant') AS `_0_11`,
          try_variant_get(s.`data`, '$["$location"]["$region"]', 'variant') AS `_0_12`,
          try_variant_get(s.`data`, '$["$location"]["$city"]', 'variant') AS `_0_13`,
          try_variant_get(s.`data`, '$["$location"]["$zip_code"]', 'variant') AS `_0_14`
        FROM (
          SELECT s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`
          FROM `my_catalog`.`martsync`.`user_activity` AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- define_typed_view
CREATE VIEW `my_catalog`.`martsync`.`user_event_detail` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `event_id` COMMENT 'The event, within its activity.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `event_name` COMMENT 'The name of the event, such as $page_view.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.',
  `occurred_at` COMMENT 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.',
  `transaction_id` COMMENT 'The order\'s id.',
  `currency` COMMENT 'The currency of its prices.',
  `url` COMMENT 'The page.',
  `referrer` COMMENT 'The page before it.'
)
COMMENT 'An event, with its own time, page and order as columns.' AS
SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  timestamp_micros(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN try_variant_get(s.`_0_1`, '$', 'string') WHEN (s.`_1_1` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_1`, '(-?[0-9]+)', 1) WHEN (s.`_1_1` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_1` END AS `transaction_id`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN try_variant_get(s.`_0_2`, '$', 'string') WHEN (s.`_1_2` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_2`, '(-?[0-9]+)', 1) WHEN (s.`_1_2` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_2` END AS `currency`,
  CASE WHEN s.`_1_3` LIKE '"%' THEN try_variant_get(s.`_0_3`, '$', 'string') WHEN (s.`_1_3` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_3`, '(-?[0-9]+)', 1) WHEN (s.`_1_3` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_3` END AS `url`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN try_variant_get(s.`_0_4`, '$', 'string') WHEN (s.`_1_4` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_4`, '(-?[0-9]+)', 1) WHEN (s.`_1_4` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_4` END AS `referrer`
FROM (
  SELECT s.*,
    CASE WHEN (s.`_2_0` RLIKE '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)\\z') THEN CAST(unix_date(try_cast(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN (s.`_2_0` RLIKE '^(.{16,}-.*)\\z') THEN 1 ELSE -1 END * (CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN ((s.`_2_0` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_0` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_0` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_0` AS DOUBLE))) AND NOT ((s.`_1_0` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_0` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_0` AS DECIMAL(38, 9)) END AS `_3_1`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN try_variant_get(s.`_0_0`, '$', 'string') ELSE s.`_1_0` END AS `_2_0`
    FROM (
      SELECT s.*,
        to_json(s.`_0_0`, map('ignoreNullFields', 'false')) AS `_1_0`,
        to_json(s.`_0_1`, map('ignoreNullFields', 'false')) AS `_1_1`,
        to_json(s.`_0_2`, map('ignoreNullFields', 'false')) AS `_1_2`,
        to_json(s.`_0_3`, map('ignoreNullFields', 'false')) AS `_1_3`,
        to_json(s.`_0_4`, map('ignoreNullFields', 'false')) AS `_1_4`
      FROM (
        SELECT s.*,
          try_variant_get(s.`data`, '$["$ts"]', 'variant') AS `_0_0`,
          try_variant_get(s.`data`, '$["$properties"]["$transaction_id"]', 'variant') AS `_0_1`,
          try_variant_get(s.`data`, '$["$properties"]["$currency"]', 'variant') AS `_0_2`,
          try_variant_get(s.`data`, '$["$properties"]["$url"]', 'variant') AS `_0_3`,
          try_variant_get(s.`data`, '$["$properties"]["$referrer"]', 'variant') AS `_0_4`
        FROM (
          SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`
          FROM `my_catalog`.`martsync`.`user_event` AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- define_typed_view
CREATE VIEW `my_catalog`.`martsync`.`user_event_item` (
  `user_point_id` COMMENT 'The user point. After a user point merge, the one that was kept.',
  `event_id` COMMENT 'The event, within its activity.',
  `activity_key` COMMENT 'The activity.',
  `channel_id` COMMENT 'The site or app.',
  `event_name` COMMENT 'The name of the event, such as $page_view.',
  `user_identifiers` COMMENT 'The identifiers that came with the activity, as a JSON array.',
  `expiration_ts` COMMENT 'When the row expires, in UTC, or NULL if it never does.',
  `data` COMMENT 'The document as the platform sent it, as JSON.',
  `ts` COMMENT 'When the platform sent the activity, in UTC. The time of the event itself is $ts in data.',
  `occurred_at` COMMENT 'When the event happened, in UTC. Group by this, since ts is when the platform last wrote it.',
  `transaction_id` COMMENT 'The order\'s id.',
  `currency` COMMENT 'The currency of its prices.',
  `item_id` COMMENT 'The product\'s id.',
  `item_name` COMMENT 'The product\'s name.',
  `price` COMMENT 'The price of one.',
  `quantity` COMMENT 'How many, or how much.',
  `brand` COMMENT 'The product\'s brand.',
  `category1` COMMENT 'Its category at level 1.',
  `category2` COMMENT 'Its category at level 2.',
  `category3` COMMENT 'Its category at level 3.',
  `category4` COMMENT 'Its category at level 4.'
)
COMMENT 'An item of an event, such as a line of an order.' AS
SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`,
  timestamp_micros(COALESCE(CASE WHEN s.`_3_0` BETWEEN -62135596800000000 AND 253402300799999999 THEN s.`_3_0` END, CASE WHEN s.`_3_1` BETWEEN -62135596800000 AND 253402300799999 AND s.`_3_1` = FLOOR(s.`_3_1`) THEN CAST(s.`_3_1` AS BIGINT) END * 1000)) AS `occurred_at`,
  CASE WHEN s.`_1_1` LIKE '"%' THEN try_variant_get(s.`_0_1`, '$', 'string') WHEN (s.`_1_1` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_1`, '(-?[0-9]+)', 1) WHEN (s.`_1_1` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_1` END AS `transaction_id`,
  CASE WHEN s.`_1_2` LIKE '"%' THEN try_variant_get(s.`_0_2`, '$', 'string') WHEN (s.`_1_2` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_2`, '(-?[0-9]+)', 1) WHEN (s.`_1_2` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_2` END AS `currency`,
  CASE WHEN s.`_1_3` LIKE '"%' THEN try_variant_get(s.`_0_3`, '$', 'string') WHEN (s.`_1_3` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_3`, '(-?[0-9]+)', 1) WHEN (s.`_1_3` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_3` END AS `item_id`,
  CASE WHEN s.`_1_4` LIKE '"%' THEN try_variant_get(s.`_0_4`, '$', 'string') WHEN (s.`_1_4` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_4`, '(-?[0-9]+)', 1) WHEN (s.`_1_4` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_4` END AS `item_name`,
  s.`_3_2` AS `price`,
  s.`_3_3` AS `quantity`,
  CASE WHEN s.`_1_7` LIKE '"%' THEN try_variant_get(s.`_0_7`, '$', 'string') WHEN (s.`_1_7` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_7`, '(-?[0-9]+)', 1) WHEN (s.`_1_7` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_7` END AS `brand`,
  CASE WHEN s.`_1_8` LIKE '"%' THEN try_variant_get(s.`_0_8`, '$', 'string') WHEN (s.`_1_8` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_8`, '(-?[0-9]+)', 1) WHEN (s.`_1_8` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_8` END AS `category1`,
  CASE WHEN s.`_1_9` LIKE '"%' THEN try_variant_get(s.`_0_9`, '$', 'string') WHEN (s.`_1_9` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_9`, '(-?[0-9]+)', 1) WHEN (s.`_1_9` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_9` END AS `category2`,
  CASE WHEN s.`_1_10` LIKE '"%' THEN try_variant_get(s.`_0_10`, '$', 'string') WHEN (s.`_1_10` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_10`, '(-?[0-9]+)', 1) WHEN (s.`_1_10` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_10` END AS `category3`,
  CASE WHEN s.`_1_11` LIKE '"%' THEN try_variant_get(s.`_0_11`, '$', 'string') WHEN (s.`_1_11` RLIKE '^(-?[0-9]+[.]0+)\\z') THEN regexp_extract(s.`_1_11`, '(-?[0-9]+)', 1) WHEN (s.`_1_11` RLIKE '^(true|false|[+-]?[0-9]+([.][0-9]+)?([eE][+-]?[0-9]{1,3})?)\\z') THEN s.`_1_11` END AS `category4`
FROM (
  SELECT s.*,
    CASE WHEN (s.`_2_0` RLIKE '^([0-9]{4}-[0-9]{2}-[0-9]{2}([Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?)?)\\z') THEN CAST(unix_date(try_cast(SUBSTR(s.`_2_0`, 1, 10) AS DATE)) AS BIGINT) * 86400000000 + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{11}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{14}([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16}:([0-9.]{2,9})', 1) AS DECIMAL(38, 9)), 0) * 1000000 AS BIGINT) + CASE WHEN (s.`_2_0` RLIKE '^(.{16,}-.*)\\z') THEN 1 ELSE -1 END * (CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-]([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 3600000000 AS BIGINT) + CAST(COALESCE(try_cast(regexp_extract(s.`_2_0`, '^.{16,}[+-][0-9]{2}:?([0-9]{2})', 1) AS DECIMAL(38, 9)), 0) * 60000000 AS BIGINT)) END AS `_3_0`,
    CASE WHEN ((s.`_2_0` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_0` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_0` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_0` AS DOUBLE))) AND NOT ((s.`_1_0` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_0` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_0` AS DECIMAL(38, 9)) END AS `_3_1`,
    CASE WHEN ((s.`_2_1` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_1` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_1` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_1` AS DOUBLE))) AND NOT ((s.`_1_5` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_5` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_1` AS DECIMAL(38, 9)) END AS `_3_2`,
    CASE WHEN ((s.`_2_2` RLIKE '^([+-]?[0-9]+([.][0-9]{1,9}0*)?)\\z') OR ((s.`_2_2` RLIKE '^([+-]?[0-9][0-9.]{0,16}[eE][+-]?[0-9]{1,2})\\z') AND try_cast(CAST(try_cast(s.`_2_2` AS DECIMAL(38, 9)) AS STRING) AS DOUBLE) = try_cast(s.`_2_2` AS DOUBLE))) AND NOT ((s.`_1_6` RLIKE '^(-?[0.]*[1-9]([.]?[0-9]){14}[0-9.]*[1-9].*)\\z') AND NOT (s.`_1_6` RLIKE '^(-?[0-9]{1,19})\\z')) THEN try_cast(s.`_2_2` AS DECIMAL(38, 9)) END AS `_3_3`
  FROM (
    SELECT s.*,
      CASE WHEN s.`_1_0` LIKE '"%' THEN try_variant_get(s.`_0_0`, '$', 'string') ELSE s.`_1_0` END AS `_2_0`,
      CASE WHEN s.`_1_5` LIKE '"%' THEN try_variant_get(s.`_0_5`, '$', 'string') ELSE s.`_1_5` END AS `_2_1`,
      CASE WHEN s.`_1_6` LIKE '"%' THEN try_variant_get(s.`_0_6`, '$', 'string') ELSE s.`_1_6` END AS `_2_2`
    FROM (
      SELECT s.*,
        to_json(s.`_0_0`, map('ignoreNullFields', 'false')) AS `_1_0`,
        to_json(s.`_0_1`, map('ignoreNullFields', 'false')) AS `_1_1`,
        to_json(s.`_0_2`, map('ignoreNullFields', 'false')) AS `_1_2`,
        to_json(s.`_0_3`, map('ignoreNullFields', 'false')) AS `_1_3`,
        to_json(s.`_0_4`, map('ignoreNullFields', 'false')) AS `_1_4`,
        to_json(s.`_0_5`, map('ignoreNullFields', 'false')) AS `_1_5`,
        to_json(s.`_0_6`, map('ignoreNullFields', 'false')) AS `_1_6`,
        to_json(s.`_0_7`, map('ignoreNullFields', 'false')) AS `_1_7`,
        to_json(s.`_0_8`, map('ignoreNullFields', 'false')) AS `_1_8`,
        to_json(s.`_0_9`, map('ignoreNullFields', 'false')) AS `_1_9`,
        to_json(s.`_0_10`, map('ignoreNullFields', 'false')) AS `_1_10`,
        to_json(s.`_0_11`, map('ignoreNullFields', 'false')) AS `_1_11`
      FROM (
        SELECT s.*,
          try_variant_get(s.`data`, '$["$ts"]', 'variant') AS `_0_0`,
          try_variant_get(s.`data`, '$["$properties"]["$transaction_id"]', 'variant') AS `_0_1`,
          try_variant_get(s.`data`, '$["$properties"]["$currency"]', 'variant') AS `_0_2`,
          try_variant_get(s.`item`, '$["$id"]', 'variant') AS `_0_3`,
          try_variant_get(s.`item`, '$["$name"]', 'variant') AS `_0_4`,
          try_variant_get(s.`item`, '$["$price"]', 'variant') AS `_0_5`,
          try_variant_get(s.`item`, '$["$qty"]', 'variant') AS `_0_6`,
          try_variant_get(s.`item`, '$["$brand"]', 'variant') AS `_0_7`,
          try_variant_get(s.`item`, '$["$category1"]', 'variant') AS `_0_8`,
          try_variant_get(s.`item`, '$["$category2"]', 'variant') AS `_0_9`,
          try_variant_get(s.`item`, '$["$category3"]', 'variant') AS `_0_10`,
          try_variant_get(s.`item`, '$["$category4"]', 'variant') AS `_0_11`
        FROM (
          SELECT s.`user_point_id`, s.`event_id`, s.`activity_key`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`, explode(try_variant_get(try_variant_get(s.`data`, '$["$properties"]["$items"]', 'variant'), '$', 'array<variant>')) AS item
          FROM `my_catalog`.`martsync`.`user_event` AS s
        ) AS s
      ) AS s
    ) AS s
  ) AS s
) AS s;

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"8e5776adba7a","user_event":"c0fcd14b517d","user_point":"e90bec636c06","user_point_live":"4a5dc8612405","user_point_parent":"a8e6d8593cab","user_point_parent_live":"bf52d04657ae","user_segment":"716506a422ee","user_segment_live":"e51ca2246f2d","user_profile":"fbf7f05e7021","user_profile_live":"300b8caa186e","user_account":"681839a54812","user_account_live":"7191e8af50ef","user_email":"f7ed1379adec","user_email_live":"6badbe9b07cb","user_device_point":"eb98cac97556","user_device_point_live":"2951c59aa365","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"96528154a3a9","user_agent":"e0b3468ff167","user_agent_live":"721c42bc84eb","user_activity_live":"fceb65a817fb","user_event_live":"df269008110e","user_computed_field":"b7618d110bb8","user_computed_field_live":"4ce377fc6238","user_ml_function":"0774edbb340b","user_ml_function_live":"f6d76b32a948","user_segment_history":"2412d972d7c6","user_segment_daily":"3500967d96af","user_identity":"b360e4506223","martsync_changes":"2f7380614c14","martsync_names":"4856b1afc955","martsync_freshness":"e842595ab726"},"log_read_at":1782819900000}' AS `value`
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
  UNION ALL SELECT 'typed_views:merge' AS `name`, '[{"area":"public","name":"user_activity_detail","from":"user_activity","stamp":"0fe640d73cb4"},{"area":"public","name":"user_event_detail","from":"user_event","stamp":"aebe2639534c"},{"area":"public","name":"user_event_item","from":"user_event","stamp":"abf508228d04"}]' AS `value`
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
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`work_run_lives_user_segment`;

-- index_new_keys
INSERT INTO `my_catalog`.`martsync_internal`.`activity_days` (`key_hash`, `user_hash`, `day`)
SELECT s.`key_hash`, s.`user_hash`, s.`day`
FROM (
  SELECT DISTINCT `key_hash`, xxhash64(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my_catalog`.`martsync_internal`.`new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
) AS s;

-- clear_new_ids
DELETE FROM `my_catalog`.`martsync_internal`.`new_ids` WHERE TRUE;

-- read_meta
SELECT `name`, `value` FROM `my_catalog`.`martsync_internal`.`meta`;

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'merge' AS `name`, '{"batch":0,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my_catalog`.`martsync_internal`.`merged_files`
GROUP BY `record_name`, `folder`;

-- read_loaded_user_point
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_point_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_point
COPY INTO `my_catalog`.`martsync`.`user_point_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserPointOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserPointOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_point
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_point_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'merge' AS `name`, '{"batch":1,"finished_at":"2026-06-30T12:00:00.000Z","prefixes":"[[{\\"prefix\\":\\"ins\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"net\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"dev\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tv\\",\\"sign\\":\\"none\\",\\"registry\\":true}],[{\\"prefix\\":\\"tech\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"web\\",\\"sign\\":\\"kept_prefix\\",\\"registry\\":false},{\\"prefix\\":\\"mum\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mob\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"mov\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip4\\",\\"sign\\":\\"none\\",\\"registry\\":false}],[{\\"prefix\\":\\"ip6\\",\\"sign\\":\\"none\\",\\"registry\\":false}]]"}' AS `value`
) AS s
ON t.`name` = s.`name`
WHEN MATCHED THEN UPDATE SET `value` = s.`value`
WHEN NOT MATCHED THEN INSERT (`name`, `value`) VALUES (s.`name`, s.`value`);

-- list_new_user_point
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_point' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_point_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_point
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_point` (`ts`, `op`, `user_point_id`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`
  FROM (SELECT * FROM `my_catalog`.`martsync`.`user_point_log`
  WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
) AS r;

-- record_progress_user_point
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserPointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//1"]');

-- read_loaded_user_point_parent
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_point_parent_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_point_parent
COPY INTO `my_catalog`.`martsync`.`user_point_parent_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `parent_user_point_id`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserPointParentOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserPointParentOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"parent_user_point_id","type":["null",{"type":"string","logicalType":"uuid"}],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_point_parent
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_point_parent_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- reduce_user_point_parent
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_point_parent` (`ts`, `op`, `user_point_id`, `parent_user_point_id`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`parent_user_point_id`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`parent_user_point_id`) AS `parent_user_point_id`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_point_parent_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS d
  WHERE d.`op` = 'UPDATE' AND d.`parent_user_point_id` <> d.`user_point_id`
) AS r;

-- record_progress_user_point_parent
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserPointParentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//2"]');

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
) AS r;

-- history_add_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`versions_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, `id_hash_1`, `id_hash_2`)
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
WHERE TRUE;

-- record_progress_user_segment
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');

-- read_loaded_user_profile
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_profile_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_profile
COPY INTO `my_catalog`.`martsync`.`user_profile_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `compartment_id`,
    `user_account_id`,
    `creation_ts`,
    `expiration_ts`,
    `last_modified_ts`,
    `data`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserProfileOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserProfileOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"compartment_id","type":"long"},{"name":"user_account_id","type":["null","string"],"default":null},{"name":"creation_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"last_modified_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"data","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_profile
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_profile_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_profile
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_profile' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`, r.`last_modified_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_profile_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_profile
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_profile` (`ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `last_modified_ts`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`, r.`last_modified_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`compartment_id`, l.`user_account_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_profile_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_profile
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserProfileOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//4"]');

-- read_loaded_user_account
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_account_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_account
COPY INTO `my_catalog`.`martsync`.`user_account_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `compartment_id`,
    `user_account_id`,
    `creation_ts`,
    `expiration_ts`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserAccountOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserAccountOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"compartment_id","type":"long"},{"name":"user_account_id","type":"string"},{"name":"creation_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_account
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_account_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_account
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_account' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_account_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_account
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_account` (`ts`, `op`, `user_point_id`, `compartment_id`, `user_account_id`, `expiration_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`compartment_id`, r.`user_account_id`, r.`expiration_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`compartment_id`, l.`user_account_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`compartment_id` AS `compartment_id`, l.`user_account_id` AS `user_account_id`, l.`expiration_ts` AS `expiration_ts`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_account_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_account
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserAccountOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//5"]');

-- read_loaded_user_email
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_email_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_email
COPY INTO `my_catalog`.`martsync`.`user_email_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `email_hash`,
    `email`,
    `creation_ts`,
    `expiration_ts`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserEmailOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserEmailOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"email_hash","type":"string"},{"name":"email","type":["null","string"],"default":null},{"name":"creation_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_email
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_email_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_email
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_email' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`email_hash`, r.`email`, r.`expiration_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_email_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_email
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_email` (`ts`, `op`, `user_point_id`, `email_hash`, `email`, `expiration_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`email_hash`, r.`email`, r.`expiration_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`email_hash`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`email_hash` AS `email_hash`, l.`email` AS `email`, l.`expiration_ts` AS `expiration_ts`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_email_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_email
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEmailOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//6"]');

-- read_loaded_user_device_point
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_device_point_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_device_point
COPY INTO `my_catalog`.`martsync`.`user_device_point_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `user_device_point_id`,
    `creation_ts`,
    `form_factor`,
    `os_family`,
    `os_version`,
    `browser_family`,
    `brand`,
    `model`,
    `carrier`,
    `agent_type`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserDevicePointOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserDevicePointOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"user_device_point_id","type":"long"},{"name":"creation_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"form_factor","type":["null","string"],"default":null},{"name":"os_family","type":["null","string"],"default":null},{"name":"os_version","type":["null","string"],"default":null},{"name":"browser_family","type":["null","string"],"default":null},{"name":"brand","type":["null","string"],"default":null},{"name":"model","type":["null","string"],"default":null},{"name":"carrier","type":["null","string"],"default":null},{"name":"agent_type","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_device_point
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_device_point_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_device_point
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_device_point' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`form_factor`, r.`os_family`, r.`browser_family`, r.`brand`, r.`model`, r.`agent_type`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_device_point_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_device_point
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_device_point` (`ts`, `op`, `user_point_id`, `user_device_point_id`, `form_factor`, `os_family`, `browser_family`, `brand`, `model`, `agent_type`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`form_factor`, r.`os_family`, r.`browser_family`, r.`brand`, r.`model`, r.`agent_type`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`user_device_point_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`form_factor` AS `form_factor`, l.`os_family` AS `os_family`, l.`browser_family` AS `browser_family`, l.`brand` AS `brand`, l.`model` AS `model`, l.`agent_type` AS `agent_type`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_device_point_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_device_point
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserDevicePointOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//7"]');

-- read_loaded_user_device_technical_id
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_device_technical_id_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_device_technical_id
COPY INTO `my_catalog`.`martsync`.`user_device_technical_id_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `user_device_point_id`,
    `expiration_ts`,
    `registry_type`,
    `registry_id`,
    `user_device_technical_id_value`,
    `last_seen_ts`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserDeviceTechnicalIdOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserDeviceTechnicalIdOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"user_device_point_id","type":"long"},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"registry_type","type":{"name":"RegistryType","type":"enum","symbols":["INSTALLATION_ID","MUM_ID","NETWORK_DEVICE_ID","CUSTOM_DEVICE_ID","MOBILE_ADVERTISING_ID","MOBILE_VENDOR_ID","TV_ADVERTISING_ID","IP_V4_ADDRESS_ID","IP_V6_ADDRESS_ID"]}},{"name":"registry_id","type":"long"},{"name":"user_device_technical_id_value","type":"string"},{"name":"last_seen_ts","type":{"type":"long","logicalType":"timestamp-micros"}}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_device_technical_id
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_device_technical_id_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_device_technical_id
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_device_technical_id' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`expiration_ts`, r.`registry_type`, r.`registry_id`, r.`user_device_technical_id_value`, r.`last_seen_ts`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_device_technical_id_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_device_technical_id
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_device_technical_id` (`ts`, `op`, `user_point_id`, `user_device_point_id`, `expiration_ts`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `last_seen_ts`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`user_device_point_id`, r.`expiration_ts`, r.`registry_type`, r.`registry_id`, r.`user_device_technical_id_value`, r.`last_seen_ts`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`user_device_point_id` AS `user_device_point_id`, l.`expiration_ts` AS `expiration_ts`, l.`registry_type` AS `registry_type`, l.`registry_id` AS `registry_id`, l.`user_device_technical_id_value` AS `user_device_technical_id_value`, l.`last_seen_ts` AS `last_seen_ts`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_device_technical_id_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_device_technical_id
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserDeviceTechnicalIdOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//8"]');

-- read_loaded_user_agent
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_agent_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_agent
COPY INTO `my_catalog`.`martsync`.`user_agent_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `vector_id`,
    `data`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserAgentOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserAgentOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"vector_id","type":"string"},{"name":"data","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_agent
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_agent_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_agent
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_agent' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`vector_id`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_agent_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_agent
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_agent` (`ts`, `op`, `user_point_id`, `vector_id`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`vector_id`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`vector_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`vector_id` AS `vector_id`, l.`data` AS `data`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_agent_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_agent
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserAgentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//9"]');

-- read_loaded_user_activity
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_activity_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_activity
COPY INTO `my_catalog`.`martsync`.`user_activity_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `activity_key`,
    `channel_id`,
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
  FROM 'gs://my-bucket/replication=local/type=UserActivityOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserActivityOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"activity_key","type":{"type":"string","logicalType":"uuid"}},{"name":"channel_id","type":["null","string"],"default":null},{"name":"schema_id","type":["null","string"],"default":null},{"name":"user_identifiers","type":{"type":"array","items":{"name":"UserIdentifier","type":"record","fields":[{"name":"type","type":{"name":"UserIdentifierType","type":"enum","symbols":["EMAIL_HASH","USER_ACCOUNT_ID","USER_DEVICE_TECHNICAL_ID"]}},{"name":"registry_type","type":["null",{"name":"RegistryType","type":"enum","symbols":["INSTALLATION_ID","MUM_ID","NETWORK_DEVICE_ID","CUSTOM_DEVICE_ID","MOBILE_ADVERTISING_ID","MOBILE_VENDOR_ID","TV_ADVERTISING_ID","IP_V4_ADDRESS_ID","IP_V6_ADDRESS_ID"]}],"default":null},{"name":"registry_id","type":["null","string"],"default":null},{"name":"compartment_id","type":["null","string"],"default":null},{"name":"value","type":"string"}]}}},{"name":"expiration_ts","type":["null",{"type":"long","logicalType":"timestamp-micros"}],"default":null},{"name":"schema_error","type":["null","boolean"],"default":null},{"name":"data","type":"string"}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_activity
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_activity_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_activity
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`, `key_hash`, `day`)
SELECT DISTINCT 'user_activity' AS `table_name`, `user_point_id`, `batch`, `key_hash`, `day`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`channel_id`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`,
    timestamp_micros(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN unix_micros(r.`ts`) >= 1703116800000000 AND unix_micros(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
    xxhash64(r.`activity_key`) AS `key_hash`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_activity_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_activity
INSERT INTO `my_catalog`.`martsync_internal`.`memory_by_day_user_activity` (`ts`, `op`, `user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `batch`, `reconcile_run`, `day`, `key_hash`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`channel_id`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`,
  timestamp_micros(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN unix_micros(r.`ts`) >= 1703116800000000 AND unix_micros(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
  xxhash64(r.`activity_key`) AS `key_hash`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, l.`channel_id` AS `channel_id`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my_catalog`.`martsync`.`user_activity_log`
  WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
) AS r;

-- record_progress_user_activity
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserActivityOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//10"]');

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
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`activity_key`, r.`event_id`, r.`channel_id`, r.`event_name`, r.`user_identifiers`, r.`expiration_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`,
  timestamp_micros(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000) - MOD(LEAST(GREATEST(unix_micros(r.`ts`), 1260748800000000), 2355609600000000), CASE WHEN unix_micros(r.`ts`) >= 1703116800000000 AND unix_micros(r.`ts`) < 2023833600000000 THEN 86400000000 ELSE 2764800000000 END)) AS `day`,
  xxhash64(r.`activity_key`) AS `key_hash`
FROM (
  SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, LOWER(l.`activity_key`) AS `activity_key`, LOWER(l.`event_id`) AS `event_id`, l.`channel_id` AS `channel_id`, l.`event_name` AS `event_name`, to_json(l.`user_identifiers`, map('ignoreNullFields', 'false')) AS `user_identifiers`, l.`expiration_ts` AS `expiration_ts`, l.`data` AS `data`
  FROM (SELECT * FROM `my_catalog`.`martsync`.`user_event_log`
  WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
) AS r;

-- record_progress_user_event
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');

-- read_loaded_user_computed_field
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_computed_field_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_computed_field
COPY INTO `my_catalog`.`martsync`.`user_computed_field_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `plugin_instance_id`,
    `last_modified_ts`,
    `data`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserComputedFieldOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserComputedFieldOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"plugin_instance_id","type":"long"},{"name":"last_modified_ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"data","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_computed_field
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_computed_field_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_computed_field
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_computed_field' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`plugin_instance_id`, r.`last_modified_ts`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_computed_field_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_computed_field
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_computed_field` (`ts`, `op`, `user_point_id`, `plugin_instance_id`, `last_modified_ts`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`plugin_instance_id`, r.`last_modified_ts`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`plugin_instance_id`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`plugin_instance_id` AS `plugin_instance_id`, l.`last_modified_ts` AS `last_modified_ts`, l.`data` AS `data`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_computed_field_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_computed_field
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserComputedFieldOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//12"]');

-- read_loaded_user_ml_function
SELECT `folder`, `identity`, `present` FROM `my_catalog`.`martsync_internal`.`loaded_files`
WHERE `log_table` = 'user_ml_function_log' AND `folder` IN ('year=2026/month=07/day=01/hour=12');

-- load_user_ml_function
COPY INTO `my_catalog`.`martsync`.`user_ml_function_log`
FROM (
  SELECT `ts`,
    `op`,
    `user_point_id`,
    `ml_function_id`,
    `field_type_name`,
    `data`,
    make_date(CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT), CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT)) AS `partition_date`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -5), '=', 2) AS INT) AS `year`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -4), '=', 2) AS INT) AS `month`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -3), '=', 2) AS INT) AS `day`,
    CAST(SPLIT_PART(SPLIT_PART(_metadata.file_path, '/', -2), '=', 2) AS INT) AS `hour`
  FROM 'gs://my-bucket/replication=local/type=UserMlFunctionOperationRecord/'
)
FILEFORMAT = AVRO
FILES = ('year=2026/month=07/day=01/hour=12/data_100000000000080000_offset_0.avro')
FORMAT_OPTIONS ('datetimeRebaseMode' = 'CORRECTED', 'avroSchema' = '{"type":"record","name":"UserMlFunctionOperationRecord","namespace":"com.mediarithmics.replication.format.tabular","fields":[{"name":"ts","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"op","type":{"name":"OperationType","type":"enum","symbols":["UPDATE","DELETE"]}},{"name":"user_point_id","type":{"type":"string","logicalType":"uuid"}},{"name":"ml_function_id","type":"long"},{"name":"field_type_name","type":"string"},{"name":"data","type":["null","string"],"default":null}]}')
COPY_OPTIONS ('force' = 'false');

-- record_loaded_user_ml_function
INSERT INTO `my_catalog`.`martsync_internal`.`loaded_files` (`log_table`, `folder`, `identity`, `present`)
VALUES ('user_ml_function_log', 'year=2026/month=07/day=01/hour=12', '100000000000_0', TRUE);

-- list_new_user_ml_function
INSERT INTO `my_catalog`.`martsync_internal`.`new_ids` (`table_name`, `user_point_id`, `batch`)
SELECT DISTINCT 'user_ml_function' AS `table_name`, `user_point_id`, `batch`
FROM (
  SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`ml_function_id`, r.`field_type_name`, r.`data`,
    CAST(1 AS BIGINT) AS `batch`,
    CAST(NULL AS BIGINT) AS `reconcile_run`
  FROM (
    SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
    FROM (SELECT * FROM `my_catalog`.`martsync`.`user_ml_function_log`
    WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
  ) AS r
) AS m;

-- reduce_user_ml_function
INSERT INTO `my_catalog`.`martsync_internal`.`memory_user_ml_function` (`ts`, `op`, `user_point_id`, `ml_function_id`, `field_type_name`, `data`, `batch`, `reconcile_run`)
SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`ml_function_id`, r.`field_type_name`, r.`data`,
  CAST(1 AS BIGINT) AS `batch`,
  CAST(NULL AS BIGINT) AS `reconcile_run`
FROM (
  SELECT * FROM (
    SELECT l.*, RANK() OVER (PARTITION BY l.`user_point_id`, l.`ml_function_id`, l.`field_type_name`, l.`op` ORDER BY l.`ts` DESC) AS `place`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`ml_function_id` AS `ml_function_id`, l.`field_type_name` AS `field_type_name`, l.`data` AS `data`
      FROM (SELECT * FROM `my_catalog`.`martsync`.`user_ml_function_log`
      WHERE (`partition_date` = DATE '2026-07-01' AND `hour` IN (12))) AS l
    ) AS l
  ) AS ranked
  WHERE `place` = 1
) AS r;

-- record_progress_user_ml_function
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserMlFunctionOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//13"]');

-- count_link_changes
SELECT COUNT(*) AS `total` FROM (SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > 0
UNION ALL SELECT `parent_user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent` WHERE `batch` > 0
UNION ALL SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`memory_user_point` WHERE `batch` > 0 AND `op` = 'DELETE') AS changed;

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

-- count_crossings
SELECT 'memory_user_point' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_point`
UNION ALL SELECT 'memory_user_point_parent' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_point_parent`
UNION ALL SELECT 'memory_user_segment' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_segment`
UNION ALL SELECT 'versions_user_segment' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`versions_user_segment`
UNION ALL SELECT 'memory_user_profile' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_profile`
UNION ALL SELECT 'memory_user_account' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_account`
UNION ALL SELECT 'memory_user_email' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_email`
UNION ALL SELECT 'memory_user_device_point' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_device_point`
UNION ALL SELECT 'memory_user_device_technical_id' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_device_technical_id`
UNION ALL SELECT 'memory_user_agent' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_agent`
UNION ALL SELECT 'memory_by_day_user_activity' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_activity`
UNION ALL SELECT 'memory_by_day_user_event' AS `name`, COUNT(*) AS `all_rows`,
  COUNT(CASE WHEN `expiration_ts` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z' THEN 1 END) AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_by_day_user_event`
UNION ALL SELECT 'memory_user_computed_field' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_computed_field`
UNION ALL SELECT 'memory_user_ml_function' AS `name`, COUNT(*) AS `all_rows`,
  0 AS `expired`,
  0 AS `aged`
FROM `my_catalog`.`martsync_internal`.`memory_user_ml_function`;

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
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

-- merge_user_point
MERGE INTO `my_catalog`.`martsync`.`user_point` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_point'
  ), records_user_point AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), living_user_point AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_point AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`
        ORDER BY l.`ts` DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_point AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_point` AS c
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
MERGE INTO `my_catalog`.`martsync`.`user_point_parent` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_point_parent'
  ), family_links AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_point_parent` AS c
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

-- merge_user_profile
MERGE INTO `my_catalog`.`martsync`.`user_profile` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_profile'
  ), records_user_profile AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_profile` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_profile AS (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_profile WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
      FROM records_user_profile AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_profile WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND COALESCE(d.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (d.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
  ), living_user_profile AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_profile AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_profile AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_profile ON deleted_user_profile.`user_point_id` = m.`user_point_id` AND deleted_user_profile.`compartment_id` = m.`compartment_id` AND COALESCE(deleted_user_profile.`user_account_id`, '') = COALESCE(m.`user_account_id`, '') AND (deleted_user_profile.`user_account_id` IS NULL) = (m.`user_account_id` IS NULL)
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_profile.`ts` IS NULL OR m.`ts` > deleted_user_profile.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`compartment_id` AS `compartment_id`,
      w.`user_account_id` AS `user_account_id`,
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_profile` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`compartment_id` = c.`compartment_id` AND COALESCE(w.`user_account_id`, '') = COALESCE(c.`user_account_id`, '') AND (w.`user_account_id` IS NULL) = (c.`user_account_id` IS NULL)
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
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
MERGE INTO `my_catalog`.`martsync`.`user_account` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_account'
  ), records_user_account AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_account` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_account AS (
    SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_account WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`compartment_id`, m.`user_account_id`, d.`ts`
      FROM records_user_account AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `compartment_id`, `user_account_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`compartment_id`, d.`user_account_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `compartment_id`, `user_account_id`, `ts` FROM records_user_account WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`compartment_id` = m.`compartment_id` AND d.`user_account_id` = m.`user_account_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `compartment_id`, `user_account_id`
  ), living_user_account AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_account AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`compartment_id`, l.`user_account_id`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_account AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_account ON deleted_user_account.`user_point_id` = m.`user_point_id` AND deleted_user_account.`compartment_id` = m.`compartment_id` AND deleted_user_account.`user_account_id` = m.`user_account_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_account.`ts` IS NULL OR m.`ts` > deleted_user_account.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_account` AS c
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
MERGE INTO `my_catalog`.`martsync`.`user_email` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_email'
  ), records_user_email AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_email` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_email AS (
    SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `email_hash`, `ts` FROM records_user_email WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`email_hash`, d.`ts`
      FROM records_user_email AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `email_hash`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`email_hash`, d.`ts`
          FROM (
            SELECT `user_point_id`, `email_hash`, `ts` FROM records_user_email WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `email_hash`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`email_hash` = m.`email_hash`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `email_hash`
  ), living_user_email AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_email AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`email_hash`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`email`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_email AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_email ON deleted_user_email.`user_point_id` = m.`user_point_id` AND deleted_user_email.`email_hash` = m.`email_hash`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_email.`ts` IS NULL OR m.`ts` > deleted_user_email.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_email` AS c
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
MERGE INTO `my_catalog`.`martsync`.`user_device_point` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_device_point'
  ), records_user_device_point AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_device_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_device_point AS (
    SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, d.`ts`
      FROM records_user_device_point AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `user_device_point_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `user_device_point_id`
  ), living_user_device_point AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_point AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_device_point ON deleted_user_device_point.`user_point_id` = m.`user_point_id` AND deleted_user_device_point.`user_device_point_id` = m.`user_device_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_device_point.`ts` IS NULL OR m.`ts` > deleted_user_device_point.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`user_device_point_id`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`form_factor`, '-') || '|' || COALESCE('=' || l.`os_family`, '-') || '|' || COALESCE('=' || l.`browser_family`, '-') || '|' || COALESCE('=' || l.`brand`, '-') || '|' || COALESCE('=' || l.`model`, '-') || '|' || COALESCE('=' || l.`agent_type`, '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_point AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_device_point` AS c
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
MERGE INTO `my_catalog`.`martsync`.`user_device_technical_id` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_device_technical_id'
  ), records_user_device_technical_id AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_device_technical_id` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), records_user_device_point AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_device_point` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_device_technical_id AS (
    SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM records_user_device_technical_id WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`user_device_point_id`, m.`registry_type`, m.`registry_id`, m.`user_device_technical_id_value`, d.`ts`
      FROM records_user_device_technical_id AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`registry_type`, d.`registry_id`, d.`user_device_technical_id_value`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `registry_type`, `registry_id`, `user_device_technical_id_value`, `ts` FROM records_user_device_technical_id WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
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
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `user_device_point_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`user_device_point_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `user_device_point_id`, `ts` FROM records_user_device_point WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `user_device_point_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`user_device_point_id` = m.`user_device_point_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `user_device_point_id`
  ), living_user_device_technical_id AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_technical_id AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
    LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
      AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`user_device_point_id`, l.`registry_type`, l.`registry_id`, l.`user_device_technical_id_value`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`last_seen_ts`) AS STRING), '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_device_technical_id AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_device_technical_id ON deleted_user_device_technical_id.`user_point_id` = m.`user_point_id` AND deleted_user_device_technical_id.`user_device_point_id` = m.`user_device_point_id` AND deleted_user_device_technical_id.`registry_type` = m.`registry_type` AND deleted_user_device_technical_id.`registry_id` = m.`registry_id` AND deleted_user_device_technical_id.`user_device_technical_id_value` = m.`user_device_technical_id_value`
        LEFT JOIN deleted_owner ON deleted_owner.`user_point_id` = m.`user_point_id` AND deleted_owner.`user_device_point_id` = m.`user_device_point_id`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_device_technical_id.`ts` IS NULL OR m.`ts` > deleted_user_device_technical_id.`ts`)
          AND (deleted_owner.`ts` IS NULL OR m.`ts` > deleted_owner.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_device_technical_id` AS c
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
MERGE INTO `my_catalog`.`martsync`.`user_agent` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_agent'
  ), records_user_agent AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_agent` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_agent AS (
    SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `vector_id`, `ts` FROM records_user_agent WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`vector_id`, d.`ts`
      FROM records_user_agent AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `vector_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`vector_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `vector_id`, `ts` FROM records_user_agent WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `vector_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`vector_id` = m.`vector_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `vector_id`
  ), living_user_agent AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_agent AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_agent ON deleted_user_agent.`user_point_id` = m.`user_point_id` AND deleted_user_agent.`vector_id` = m.`vector_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_agent.`ts` IS NULL OR m.`ts` > deleted_user_agent.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`vector_id`
        ORDER BY l.`ts` DESC, md5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_agent AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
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
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_agent` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`vector_id` = c.`vector_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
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

-- merge_user_activity
MERGE INTO `my_catalog`.`martsync_internal`.`base_user_activity` AS t
USING (
  WITH records_user_activity AS (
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
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`activity_key`
        ORDER BY l.`ts` DESC, md5(COALESCE('=' || l.`channel_id`, '-') || '|' || COALESCE('=' || CAST(unix_micros(l.`expiration_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) || md5(COALESCE('=' || l.`user_identifiers`, '-')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_activity AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
        LEFT JOIN deleted_user_activity ON deleted_user_activity.`user_point_id` = m.`user_point_id` AND deleted_user_activity.`activity_key` = m.`activity_key`
        WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
          AND (deleted_user_activity.`ts` IS NULL OR m.`ts` > deleted_user_activity.`ts`)
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ), winners AS (
    SELECT * FROM newest WHERE (`expiration_ts` IS NULL OR `expiration_ts` > TIMESTAMP '2026-07-01T12:00:00.000Z')
  ), wanted AS (
    SELECT w.`survivor_id` AS `user_point_id`,
      w.`activity_key` AS `activity_key`,
      w.`channel_id` AS `channel_id`,
      coalesce(try_parse_json(w.`user_identifiers`), try_cast(get_json_object(w.`user_identifiers`, '$') AS VARIANT)) AS `user_identifiers`,
      w.`expiration_ts` AS `expiration_ts`,
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
      w.`ts` AS `ts`
    FROM winners AS w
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
    SELECT c.* FROM `my_catalog`.`martsync_internal`.`base_user_activity` AS c
    WHERE (c.`ts` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND c.`ts` < TIMESTAMP '2026-07-02T00:00:00.000Z')
      AND c.`activity_key` IN (SELECT `activity_key` FROM records_user_activity)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`activity_key` = c.`activity_key` AND w.`ts` = c.`ts`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR w.`channel_id` IS DISTINCT FROM c.`channel_id`
    OR to_json(w.`user_identifiers`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`user_identifiers`, map('ignoreNullFields', 'false'))
    OR w.`expiration_ts` IS DISTINCT FROM c.`expiration_ts`
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
) AS s
ON t.`user_point_id` = s.`user_point_id` AND t.`activity_key` = s.`activity_key` AND t.`ts` = s.`ts`
  AND (t.`ts` >= TIMESTAMP '2026-07-01T00:00:00.000Z' AND t.`ts` < TIMESTAMP '2026-07-02T00:00:00.000Z')
WHEN MATCHED AND s.`gone` THEN DELETE
WHEN MATCHED THEN
  UPDATE SET `channel_id` = s.`channel_id`, `user_identifiers` = s.`user_identifiers`, `expiration_ts` = s.`expiration_ts`, `data` = s.`data`
WHEN NOT MATCHED AND NOT s.`gone` THEN
  INSERT (`user_point_id`, `activity_key`, `channel_id`, `user_identifiers`, `expiration_ts`, `data`, `ts`)
  VALUES (s.`user_point_id`, s.`activity_key`, s.`channel_id`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`ts`);

-- overlay_user_activity
MERGE INTO `my_catalog`.`martsync_internal`.`overlay_user_activity` AS t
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
    SELECT c.* FROM `my_catalog`.`martsync_internal`.`overlay_user_activity` AS c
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
  ), not_superseded AS (
    SELECT e.* FROM newest AS e
    LEFT JOIN `my_catalog`.`martsync_internal`.`work_run_newest_activities` AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
    WHERE a.`ts` IS NULL OR a.`ts` <= e.`ts` OR SUBSTR(e.`event_id`, 15, 1) <> '5'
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

-- merge_user_computed_field
MERGE INTO `my_catalog`.`martsync`.`user_computed_field` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_computed_field'
  ), records_user_computed_field AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_computed_field` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_computed_field AS (
    SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM records_user_computed_field WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`plugin_instance_id`, d.`ts`
      FROM records_user_computed_field AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `plugin_instance_id`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`plugin_instance_id`, d.`ts`
          FROM (
            SELECT `user_point_id`, `plugin_instance_id`, `ts` FROM records_user_computed_field WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `plugin_instance_id`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`plugin_instance_id` = m.`plugin_instance_id`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `plugin_instance_id`
  ), living_user_computed_field AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_computed_field AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_computed_field ON deleted_user_computed_field.`user_point_id` = m.`user_point_id` AND deleted_user_computed_field.`plugin_instance_id` = m.`plugin_instance_id`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_computed_field.`ts` IS NULL OR m.`ts` > deleted_user_computed_field.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`plugin_instance_id`
        ORDER BY l.`ts` DESC, l.`last_modified_ts` DESC, md5(COALESCE('=' || CAST(unix_micros(l.`last_modified_ts`) AS STRING), '-') || '|' || CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_computed_field AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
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
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_computed_field` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`plugin_instance_id` = c.`plugin_instance_id`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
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
MERGE INTO `my_catalog`.`martsync`.`user_ml_function` AS t
USING (
  WITH family AS (
    SELECT `user_point_id` FROM `my_catalog`.`martsync_internal`.`work_run_families` WHERE `table_name` = 'user_ml_function'
  ), records_user_ml_function AS (
    SELECT * FROM `my_catalog`.`martsync_internal`.`memory_user_ml_function` WHERE `user_point_id` IN (SELECT `user_point_id` FROM family)
  ), deleted_user_ml_function AS (
    SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
      SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM records_user_ml_function WHERE `op` = 'DELETE'
      UNION ALL SELECT m.`user_point_id`, m.`ml_function_id`, m.`field_type_name`, d.`ts`
      FROM records_user_ml_function AS m
      JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `user_point_id` <> `ancestor_id`) AS r ON r.`user_point_id` = m.`user_point_id`
      JOIN (
        SELECT `user_point_id`, `ml_function_id`, `field_type_name`, MAX(`ts`) AS `ts` FROM (
          SELECT COALESCE(r.`user_point_id`, d.`user_point_id`) AS `user_point_id`, d.`ml_function_id`, d.`field_type_name`, d.`ts`
          FROM (
            SELECT `user_point_id`, `ml_function_id`, `field_type_name`, `ts` FROM records_user_ml_function WHERE `op` = 'DELETE'
          ) AS d
          CROSS JOIN (SELECT TRUE AS `itself` UNION ALL SELECT FALSE) AS side
          LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `relay`) AS r ON r.`ancestor_id` = CASE WHEN NOT side.`itself` THEN d.`user_point_id` END
          WHERE side.`itself` OR d.`ts` >= r.`since_ts`
        ) AS deletes
        GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
      ) AS d ON d.`user_point_id` = r.`ancestor_id` AND d.`ml_function_id` = m.`ml_function_id` AND d.`field_type_name` = m.`field_type_name`
      WHERE d.`ts` >= r.`since_ts`
    ) AS deletes
    GROUP BY `user_point_id`, `ml_function_id`, `field_type_name`
  ), living_user_ml_function AS (
    SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_ml_function AS m
    LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
    LEFT JOIN deleted_user_ml_function ON deleted_user_ml_function.`user_point_id` = m.`user_point_id` AND deleted_user_ml_function.`ml_function_id` = m.`ml_function_id` AND deleted_user_ml_function.`field_type_name` = m.`field_type_name`
    WHERE m.`op` = 'UPDATE' AND (s.`deleted_ts` IS NULL OR m.`ts` > s.`deleted_ts`)
      AND (deleted_user_ml_function.`ts` IS NULL OR m.`ts` > deleted_user_ml_function.`ts`)
  ), newest AS (
    SELECT * FROM (
      SELECT l.*, ROW_NUMBER() OVER (
        PARTITION BY l.`survivor_id`, l.`ml_function_id`, l.`field_type_name`
        ORDER BY l.`ts` DESC, md5(CASE WHEN l.`data` IS NULL THEN '-' ELSE '=' END || COALESCE(l.`data`, '')) DESC
      ) AS `place`
      FROM (
        SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.* FROM records_user_ml_function AS m
        LEFT JOIN (SELECT * FROM `my_catalog`.`martsync_internal`.`work_run_family_links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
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
      coalesce(try_parse_json(w.`data`), try_cast(get_json_object(w.`data`, '$') AS VARIANT)) AS `data`,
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
    SELECT c.* FROM `my_catalog`.`martsync`.`user_ml_function` AS c
    WHERE c.`user_point_id` IN (SELECT `user_point_id` FROM family)
  ) AS c ON w.`user_point_id` = c.`user_point_id` AND w.`ml_function_id` = c.`ml_function_id` AND w.`field_type_name` = c.`field_type_name`
  WHERE w.`user_point_id` IS NULL
    OR c.`user_point_id` IS NULL
    OR to_json(w.`data`, map('ignoreNullFields', 'false')) IS DISTINCT FROM to_json(c.`data`, map('ignoreNullFields', 'false'))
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

-- write_meta
MERGE INTO `my_catalog`.`martsync_internal`.`meta` AS t
USING (
  SELECT 'views' AS `name`, '{"owned":["martsync_changes","martsync_freshness","martsync_names","user_account_live","user_activity_live","user_agent_live","user_computed_field_live","user_device_point_live","user_device_technical_id_live","user_email_live","user_event_live","user_identity","user_ml_function_live","user_point_live","user_point_parent_live","user_profile_live","user_segment_daily","user_segment_history","user_segment_live"],"definitions":{"user_activity":"8e5776adba7a","user_event":"c0fcd14b517d","user_point":"e90bec636c06","user_point_live":"4a5dc8612405","user_point_parent":"a8e6d8593cab","user_point_parent_live":"bf52d04657ae","user_segment":"716506a422ee","user_segment_live":"e51ca2246f2d","user_profile":"fbf7f05e7021","user_profile_live":"300b8caa186e","user_account":"681839a54812","user_account_live":"7191e8af50ef","user_email":"f7ed1379adec","user_email_live":"6badbe9b07cb","user_device_point":"eb98cac97556","user_device_point_live":"2951c59aa365","user_device_technical_id":"f14a48566de0","user_device_technical_id_live":"96528154a3a9","user_agent":"e0b3468ff167","user_agent_live":"721c42bc84eb","user_activity_live":"fceb65a817fb","user_event_live":"df269008110e","user_computed_field":"b7618d110bb8","user_computed_field_live":"4ce377fc6238","user_ml_function":"0774edbb340b","user_ml_function_live":"f6d76b32a948","user_segment_history":"2412d972d7c6","user_segment_daily":"3500967d96af","user_identity":"b360e4506223","martsync_changes":"2f7380614c14","martsync_names":"4856b1afc955","martsync_freshness":"e842595ab726"},"log_read_at":1782906300000}' AS `value`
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

-- index_new_keys
INSERT INTO `my_catalog`.`martsync_internal`.`activity_days` (`key_hash`, `user_hash`, `day`)
SELECT s.`key_hash`, s.`user_hash`, s.`day`
FROM (
  SELECT DISTINCT `key_hash`, xxhash64(`user_point_id`) AS `user_hash`, `day`
  FROM (
    SELECT `key_hash`, `user_point_id`, `day` FROM `my_catalog`.`martsync_internal`.`new_ids`
  ) AS m
  WHERE `key_hash` IS NOT NULL
) AS s;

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

-- insert_events
INSERT INTO `my_catalog`.`signalsmith_events`.`tracks` (`id`, `workspace_id`, `write_key_id`, `write_key_name`, `user_id`, `anonymous_id`, `event`, `properties`, `traits`, `context`, `timestamp`, `received_at`, `sent_at`, `group_id`, `name`, `category`, `server_ip`, `consent_string`, `us_privacy`, `consent_categories`)
SELECT s.`id`, s.`workspace_id`, s.`write_key_id`, s.`write_key_name`, s.`user_id`, s.`anonymous_id`, s.`event`, coalesce(try_parse_json(s.`properties`), try_cast(get_json_object(s.`properties`, '$') AS VARIANT)), coalesce(try_parse_json(s.`traits`), try_cast(get_json_object(s.`traits`, '$') AS VARIANT)), coalesce(try_parse_json(s.`context`), try_cast(get_json_object(s.`context`, '$') AS VARIANT)), s.`ts`, s.`received_at`, s.`sent_at`, s.`group_id`, s.`name`, s.`category`, s.`server_ip`, s.`consent_string`, s.`us_privacy`, coalesce(try_parse_json(s.`consent_categories`), try_cast(get_json_object(s.`consent_categories`, '$') AS VARIANT))
FROM (
  SELECT b.*, unix_micros(b.`ts`) AS `micros`, CASE WHEN b.`undated` AND (b.`ts` = b.`received_at` OR b.`context` LIKE '%"original_timestamp":%') THEN 1 ELSE 0 END AS `any_day`,
    LAG(unix_micros(b.`ts`)) OVER (
      PARTITION BY b.`write_key_id`, b.`id` ORDER BY b.`ts`, b.`received_at`
    ) AS `previous_micros`
  FROM `my_catalog`.`martsync_internal`.`events_work_run_batch` AS b
  WHERE b.`ts` BETWEEN TIMESTAMP '2026-07-01T12:00:00.000Z' AND TIMESTAMP '2026-07-01T12:00:00.000Z'
    AND b.`table_stem` IN ('tracks')
) AS s
LEFT JOIN (
  SELECT e.`write_key_id`, e.`id`, unix_micros(e.`timestamp`) AS `micros`
  FROM `my_catalog`.`signalsmith_events`.`tracks` AS e
  WHERE `timestamp` BETWEEN TIMESTAMP '2026-06-30T12:00:00.000Z' AND TIMESTAMP '2026-07-02T12:00:00.000Z'
) AS t
  ON t.`write_key_id` = s.`write_key_id` AND t.`id` = s.`id`
  AND ABS(t.`micros` - s.`micros`) * (1 - s.`any_day`) <= 86400000000
WHERE t.`id` IS NULL
  AND (s.`previous_micros` IS NULL OR (s.`any_day` = 0 AND s.`micros` - s.`previous_micros` > 86400000000));

-- drop_work_table
DROP TABLE IF EXISTS `my_catalog`.`martsync_internal`.`events_work_run_batch`;

-- record_progress_tracking_event
INSERT INTO `my_catalog`.`martsync_internal`.`merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
