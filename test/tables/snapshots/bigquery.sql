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
-- create_memory_user_point 6e43191b95cd3ef0
-- create_memory_user_point_parent 12fb2c3a75826d29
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
-- create_memory_user_profile 7b0a0bf655f2ee33
-- create_memory_user_account 53871e6390794e20
-- create_memory_user_email 9a166d8393a0c537
-- create_memory_user_device_point 46de5e79e704dd29
-- create_memory_user_device_technical_id 2e9a26108c798745
-- create_memory_user_agent 24bb5556113f3b34
-- create_memory_by_day_user_activity 630f2eb26f09f047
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
-- create_memory_user_computed_field 3ec4561d26f67def
-- create_memory_user_ml_function 78f0f9599a5bf1eb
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
-- write_meta 8a8680dda0db2bf9
-- write_meta b30e3536bfbb03a6
-- create_martsync_changes
CREATE TABLE IF NOT EXISTS `my-project.martsync.martsync_changes` (
  `table_name` STRING,
  `user_point_id` STRING,
  `merged_at` TIMESTAMP
)
PARTITION BY DATE(`merged_at`);
-- write_meta 0e24b85fe067eb3c
-- create_user_point 973632e608563710
-- create_user_point_parent 8c03abe6eb50b722
-- create_user_segment
CREATE TABLE IF NOT EXISTS `my-project.martsync.user_segment` (
  `user_point_id` STRING,
  `segment_id` INT64,
  `ts` TIMESTAMP
)
CLUSTER BY `segment_id`;
-- create_user_profile 3b500433b8f484d1
-- create_user_account 2047012b15f9e1ec
-- create_user_email dff4304721b27a6e
-- create_user_device_point 12af3f4c7e76b195
-- create_user_device_technical_id a1a54537c7ecfca5
-- create_user_agent 6e1dc881ba754c42
-- create_base_user_activity_outlying 06dae8450800bde4
-- create_base_user_activity 9d477536ea3d6ad2
-- create_overlay_user_activity 07444e001c4eb894
-- define_views user_activity acd8c474de00fc60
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
-- create_user_computed_field 509e1bad360be74f
-- create_user_ml_function 66db254934c6479c
-- write_meta 6dcf9acbe528bceb
-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my-project.martsync_internal.merged_files`
GROUP BY `record_name`, `folder`;
-- count_link_changes memory_user_point_parent 03e08a37c85c39f0
-- write_meta 055bae2d501fb9a5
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
-- define_views user_point c70d0ae058c4e2f4
-- define_views user_point d12c19a2444d97a9
-- define_views user_point_live 848c89e025dae546
-- define_views user_point_parent 1125eacc6707c7a8
-- define_views user_point_parent 4468704e1cb21022
-- define_views user_point_parent_live 4cacf97a8efb7777
-- define_views
ALTER TABLE `my-project.martsync.user_segment` SET OPTIONS (description = 'A user point\'s membership of a segment, as of the last merge.');
-- define_views
ALTER TABLE `my-project.martsync.user_segment`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `segment_id` SET OPTIONS (description = 'The audience segment.'),
  ALTER COLUMN `ts` SET OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.');
-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.user_segment_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `segment_id` OPTIONS (description = 'The audience segment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s membership of a segment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_members AS (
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
  LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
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
      LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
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
-- define_views user_profile bf10c6f4e428d3b8
-- define_views user_profile 9c6eb74122cf6a8b
-- define_views user_profile_live ee38c7d54c89055e
-- define_views user_account 95a7d6d1ee85355b
-- define_views user_account 27986e06e50dcce7
-- define_views user_account_live 48a93914fbfb2f1d
-- define_views user_email 744cf6ecf3de4ed7
-- define_views user_email bfbb655d31af89ab
-- define_views user_email_live ff9b12f4df710291
-- define_views user_device_point 04324bcbdd4826ff
-- define_views user_device_point f8263e4432380128
-- define_views user_device_point_live badafef7cc910622
-- define_views user_device_technical_id 162eaf6a5fd2e7c2
-- define_views user_device_technical_id 2aa10e5367dd4115
-- define_views user_device_technical_id_live 89a39fc9b26806f7
-- define_views user_agent 32fb13e85f9a826f
-- define_views user_agent 53011fe4bd40b055
-- define_views user_agent_live 3f0a220c61451da1
-- define_views user_activity_live 1309a20622d89889
-- define_views user_event_live 68f7335aad500041
-- define_views user_computed_field c9015acc025afa2a
-- define_views user_computed_field d540f8ba2feddec3
-- define_views user_computed_field_live 030781c536992ad9
-- define_views user_ml_function 9f2779e0d5f78ef6
-- define_views user_ml_function ade3529aa8373394
-- define_views user_ml_function_live 17dc240ddb1dc648
-- define_views
ALTER TABLE `my-project.martsync.user_segment_history` SET OPTIONS (description = 'A user point\'s membership of a segment, for each period in which it stayed the same.');
-- define_views
ALTER TABLE `my-project.martsync.user_segment_history`
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  ALTER COLUMN `segment_id` SET OPTIONS (description = 'The audience segment.'),
  ALTER COLUMN `valid_from` SET OPTIONS (description = 'The first moment of the period, in UTC.'),
  ALTER COLUMN `valid_to` SET OPTIONS (description = 'The first moment after the period, in UTC, or NULL while the row is in state.'),
  ALTER COLUMN `end_reason` SET OPTIONS (description = 'Why the period ended: updated, deleted, expired or user_point_deleted.');
-- define_views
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
-- define_views user_identity 7b19a61148c580bf
-- define_views
ALTER TABLE `my-project.martsync.martsync_changes` SET OPTIONS (description = 'A user point whose rows in a state table a merge may have changed. Kept for 30 days.');
-- define_views
ALTER TABLE `my-project.martsync.martsync_changes`
  ALTER COLUMN `table_name` SET OPTIONS (description = 'The state table.'),
  ALTER COLUMN `user_point_id` SET OPTIONS (description = 'The user point, which may have been merged away or deleted.'),
  ALTER COLUMN `merged_at` SET OPTIONS (description = 'The clock of the merge, in UTC.');
-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.martsync_names` (
  `kind` OPTIONS (description = 'segment, channel or compartment.'),
  `id` OPTIONS (description = 'The id, as text.'),
  `name` OPTIONS (description = 'Its name.')
)
OPTIONS (description = 'The name of an id, as given to martsync names.') AS
SELECT `kind`, `id`, `name` FROM `my-project.martsync_internal.id_names`;
-- define_views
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
-- write_meta f5a588e7734ca9cb
-- define_typed_view user_activity_detail 55e2c741b6f38a26
-- define_typed_view user_event_detail aee376b9fcd52b4c
-- define_typed_view user_event_item d8f7c32f5a664602
-- write_meta 875d097f180743a6
-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.work_run_lives_user_segment`;
-- index_new_keys user_hash 5929da1ad529e0cd
-- clear_new_ids
DELETE FROM `my-project.martsync_internal.new_ids` WHERE TRUE;
-- read_meta
SELECT `name`, `value` FROM `my-project.martsync_internal.meta`;
-- write_meta 4026014a4b4f04ed
-- read_fingerprints
SELECT `record_name`, `folder`, SUM(`file_count`) AS `file_count`, SUM(`checksum`) AS `checksum`
FROM `my-project.martsync_internal.merged_files`
GROUP BY `record_name`, `folder`;
-- create_user_point_log 9175bd1972dbf3e2
-- create_user_point_log 731c14a73c82d19b
-- refresh_user_point b6ed88b78fc679bf
-- write_meta 284d321c1b91a921
-- list_new_user_point 7c32132ff7a5fc5d
-- reduce_user_point e80db1cdf4285136
-- record_progress_user_point 8309b63acc73bd3c
-- create_user_point_parent_log 702cd335e67fd256
-- create_user_point_parent_log 6abbc6578e871730
-- refresh_user_point_parent 4c8c6e25e1b4223c
-- reduce_user_point_parent 3aa4299c31b454ce
-- record_progress_user_point_parent 804f02701df9ba9b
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
        FROM (SELECT * FROM `files_user_segment_1985d6477af39a6b`) AS l
      ) AS l
    ) AS ranked
    WHERE `place` = 1
  ) AS r
) AS s;
-- history_add_user_segment
INSERT INTO `my-project.martsync_internal.versions_user_segment` (`ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, `id_hash_1`, `id_hash_2`)
SELECT s.`ts`, s.`op`, s.`user_point_id`, s.`segment_id`, s.`expiration_ts`, s.`last_modified_ts`, s.`batch`, s.`reconcile_run`, s.`id_hash_1`, s.`id_hash_2`
FROM (
  SELECT `ts`, `op`, `user_point_id`, `segment_id`, `expiration_ts`, `last_modified_ts`, `batch`, `reconcile_run`, FARM_FINGERPRINT(`user_point_id` || '#0') AS `id_hash_1`, FARM_FINGERPRINT(`user_point_id` || '#1') AS `id_hash_2` FROM (
    SELECT r.`ts`, r.`op`, r.`user_point_id`, r.`segment_id`, r.`expiration_ts`, r.`last_modified_ts`,
      CAST(1 AS BIGINT) AS `batch`,
      CAST(NULL AS BIGINT) AS `reconcile_run`
    FROM (
      SELECT l.`ts` AS `ts`, l.`op` AS `op`, LOWER(l.`user_point_id`) AS `user_point_id`, l.`segment_id` AS `segment_id`, l.`expiration_ts` AS `expiration_ts`, l.`last_modified_ts` AS `last_modified_ts`
      FROM (SELECT * FROM `files_user_segment_1985d6477af39a6b`) AS l
    ) AS r
  ) AS v
  WHERE TRUE
) AS s;
-- record_progress_user_segment
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserSegmentOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//3"]');
-- create_user_profile_log 8d106fdf1b36afe0
-- create_user_profile_log 0191ba1b6c0b3f66
-- refresh_user_profile 219fafb922f64d63
-- list_new_user_profile 7173c93d0a22c9da
-- reduce_user_profile c5a19105dea9c050
-- record_progress_user_profile 260c8bb50f1484c8
-- create_user_account_log 337c66031070ad87
-- create_user_account_log 7bfad55aff2d793c
-- refresh_user_account c1bb55fb13be4fcc
-- list_new_user_account 1433e3ff586673b5
-- reduce_user_account 81027118af863c1c
-- record_progress_user_account 372214c7b0cb3563
-- create_user_email_log 018d01e37c67ac64
-- create_user_email_log a8336ffc997c19ea
-- refresh_user_email 9de3028a39b91c44
-- list_new_user_email 17cd10afecac22a7
-- reduce_user_email 66aab3c2b3f5f8c7
-- record_progress_user_email 2ce108cc5747dec7
-- create_user_device_point_log df0d42d6d026a86e
-- create_user_device_point_log c97cc85e61d53054
-- refresh_user_device_point 22c457f86b20de67
-- list_new_user_device_point ad78b96bdf0adf9c
-- reduce_user_device_point 0b82fda526e66f88
-- record_progress_user_device_point 3acd9005ced5d996
-- create_user_device_technical_id_log abca00db6d87dbb9
-- create_user_device_technical_id_log 8cdc8e478c1592dd
-- refresh_user_device_technical_id ec8d5705a7ca6a89
-- list_new_user_device_technical_id 62f511770fd84582
-- reduce_user_device_technical_id cb4fe89964c44683
-- record_progress_user_device_technical_id 42b3a4707b320077
-- create_user_agent_log 6fa9f505984edfbf
-- create_user_agent_log ae44851720e107fa
-- refresh_user_agent 8cde8aae9fe5e13d
-- list_new_user_agent db05338edaaa823f
-- reduce_user_agent 4bd27c0bf341758f
-- record_progress_user_agent 5460ec2637ebec27
-- create_user_activity_log fe03d4a9b5e5de33
-- create_user_activity_log 3561ad64959424cb
-- refresh_user_activity fee58274b2bb2198
-- list_new_user_activity 3f3c868d7d24a644
-- reduce_user_activity 7089214eb221eefe
-- record_progress_user_activity ca8552159d4ecfa3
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
SELECT s.`ts`, s.`op`, s.`user_point_id`, s.`activity_key`, s.`event_id`, s.`channel_id`, s.`event_name`, s.`user_identifiers`, s.`expiration_ts`, s.`data`, s.`batch`, s.`reconcile_run`, s.`day`, s.`key_hash`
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
) AS s;
-- record_progress_user_event
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('UserEventOperationRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//11"]');
-- create_user_computed_field_log a9c87a3d91ee861c
-- create_user_computed_field_log e61ff0d32a09087e
-- refresh_user_computed_field 9c5df9f2f6b74624
-- list_new_user_computed_field fe9b17e3ba7a4879
-- reduce_user_computed_field 93e31d4460d48abe
-- record_progress_user_computed_field 28b5ad5e5cba52c9
-- create_user_ml_function_log 7fb9bccb607d4928
-- create_user_ml_function_log 9ef29d12eee29a91
-- refresh_user_ml_function feca26f0169fe2ea
-- list_new_user_ml_function 2de768d9e07aa011
-- reduce_user_ml_function b58ee518c0d84605
-- record_progress_user_ml_function f74e34d22bcf9b6d
-- count_link_changes memory_user_point_parent 414a34ec9305c6a5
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
-- count_crossings memory_user_point ca5847f1e1435bde
-- write_meta 1c08b5929294322c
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
-- merge_user_point 80d24aba09165e98
-- merge_user_point_parent e1fa3f28b366baa9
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
-- merge_user_profile 4b15c234fde676c2
-- merge_user_account c0f6815f953c184d
-- merge_user_email 9672d43bcfee235d
-- merge_user_device_point b69695ae46b89572
-- merge_user_device_technical_id 80d1f91a74618561
-- merge_user_agent f6b2c906b4944c1c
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
-- merge_user_activity 8f46336710cf0afb
-- overlay_user_activity 30d61e558451c1ad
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
  ), fed_twice AS (
    SELECT * FROM (
      SELECT COALESCE(s.`survivor_id`, m.`user_point_id`) AS `survivor_id`, m.`activity_key`,
        MAX(CASE WHEN SUBSTR(m.`event_id`, 15, 1) = '5' THEN m.`ts` END) AS `derived_ts`,
        MAX(CASE WHEN NOT SUBSTR(m.`event_id`, 15, 1) = '5' THEN m.`ts` END) AS `other_ts`
      FROM records_user_event AS m
      LEFT JOIN (SELECT * FROM `my-project.martsync_internal.links` WHERE `ancestor_id` = `survivor_id`) AS s ON s.`user_point_id` = m.`user_point_id`
      WHERE m.`op` = 'UPDATE'
      GROUP BY COALESCE(s.`survivor_id`, m.`user_point_id`), m.`activity_key`
    ) AS kinds
    WHERE `derived_ts` IS NOT NULL AND `other_ts` IS NOT NULL
  ), not_superseded AS (
    SELECT e.* FROM newest AS e
    LEFT JOIN `my-project.martsync_internal.work_run_newest_activities` AS a ON a.`survivor_id` = e.`survivor_id` AND a.`activity_key` = e.`activity_key`
    LEFT JOIN fed_twice AS f ON f.`survivor_id` = e.`survivor_id` AND f.`activity_key` = e.`activity_key`
    WHERE CASE WHEN SUBSTR(e.`event_id`, 15, 1) = '5' THEN NOT (COALESCE(a.`ts` > e.`ts`, FALSE) OR COALESCE(f.`other_ts` > e.`ts`, FALSE))
      ELSE f.`derived_ts` IS NULL OR COALESCE(a.`ts` > f.`derived_ts`, FALSE) OR COALESCE(f.`other_ts` > f.`derived_ts`, FALSE) END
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
-- merge_user_computed_field e0f757a8b362dc0b
-- merge_user_ml_function fe58596fc153f793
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
-- define_views user_point_live 7117ae0ad99d6be0
-- define_views user_point_parent_live ac7c261cc23b0255
-- define_views
CREATE OR REPLACE VIEW `my-project.martsync.user_segment_live` (
  `user_point_id` OPTIONS (description = 'The user point. After a user point merge, the one that was kept.'),
  `segment_id` OPTIONS (description = 'The audience segment.'),
  `ts` OPTIONS (description = 'When the platform made the operation that this row comes from, in UTC.')
)
OPTIONS (description = 'A user point\'s membership of a segment, with what has arrived since the last merge. Each read works it out anew.') AS
WITH live_members AS (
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
  LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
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
      LEFT JOIN live_members AS s ON s.`user_point_id` = m.`user_point_id`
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
-- define_views user_profile_live 990593401686fbfc
-- define_views user_account_live b7b9ce684703dc7a
-- define_views user_email_live 40c46518fccec2e2
-- define_views user_device_point_live 709a5d896f7495e2
-- define_views user_device_technical_id_live 8afc98c90da3bb38
-- define_views user_agent_live ca0ed14b3069f8ab
-- define_views user_activity_live 030d38c1aab26d6c
-- define_views user_event_live 285feb98824129e9
-- define_views user_computed_field_live d29fe22e16d025fe
-- define_views user_ml_function_live 1f3d918411d84b24
-- write_meta 4afb40cd76dc6838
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
-- index_new_keys user_hash 5929da1ad529e0cd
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
-- describe_event_table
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
-- insert_events user_id f706d90c4f36caee
-- drop_work_table
DROP TABLE IF EXISTS `my-project.martsync_internal.events_work_run_batch`;
-- record_progress_tracking_event
INSERT INTO `my-project.martsync_internal.merged_files` (`record_name`, `folder`, `file_count`, `checksum`, `files`)
VALUES ('TrackingEventRecord', 'year=2026/month=07/day=01/hour=12', 1, 3801919222, '["100000000000_0/data_100000000000080000_offset_0.avro/54//14"]');
