// What happens to a deployment from outside, while nothing is running.

import { listHourFolders } from "../../shared/lake/lake.js";
import { isOwn } from "../../shared/lake/log/file-names.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import { Progress } from "../../shared/tables/run/progress.js";
import { collect, rowsOf } from "../support/workspace.js";
import type { World } from "./world.js";

/** Cuts 20 bytes off one of our own files, merged or not. */
export async function damageLogFile({ direct: { lake }, warehouse, random, damaged, scheduler }: World) {
  const files = (await collect(listHourFolders(lake, userSegment)))
    .flatMap(({ files }) => files)
    .filter(({ baseName, name }) => isOwn(baseName) && !damaged.has(name));
  if (files.length === 0) return;
  const { name, generation } = random.pick(files);
  const progress = await Progress.read(warehouse, lake);
  const fresh = (await collect(progress.changedFolders(userSegment))).flatMap(({ fresh }) => fresh);
  const { bytes } = await lake.storage.read(name);
  damaged.set(name, { bytes, merged: !fresh.some((file) => file.name === name) });
  scheduler.trace.push(`${name} is cut short`);
  await lake.storage.replace(name, bytes.subarray(0, -20), generation);
}

/** As the runbook says: the sound copy goes back under its name. */
export async function restoreLogFiles({ direct: { lake }, damaged }: World) {
  for (const [name, { bytes }] of damaged) {
    await lake.storage.delete(name);
    await lake.storage.create(name, bytes);
  }
  damaged.clear();
}

const FORMAT_1_TABLES = /^(meta|merged_files|log_files|event_tables|erasure_list|memory_.*|records_.*)$/;

/** Lays a settled warehouse out as format 1 did, so that the next merge migrates it. */
export async function backToFormat1({ warehouse, direct: { selection }, scheduler }: World) {
  const internal = await warehouse.listTables("internal");
  const ours = selection.logged.flatMap(({ table }) => [table, `${table}_log`]).concat("tracking_event_log");
  const later = await rowsOf(
    warehouse,
    "SELECT table_name, table_type FROM information_schema.tables WHERE table_schema = 'main'",
  );
  const memory = selection.logged.map(({ table }) =>
    internal.includes(`memory_by_day_${table}`)
      ? `CREATE TABLE memory_${table} AS SELECT * EXCLUDE (batch, day, key_hash), '' AS digest FROM memory_by_day_${table}; DROP TABLE memory_by_day_${table}`
      : `CREATE OR REPLACE TABLE memory_${table} AS SELECT * EXCLUDE (batch), '' AS digest FROM memory_${table}`,
  );
  const views = later
    .filter((row) => row.table_type === "VIEW" && ["user_activity", "user_event"].includes(row.table_name))
    .map(
      ({ table_name: name }) =>
        `CREATE TABLE copy AS FROM ${name}; DROP VIEW ${name}; ALTER TABLE copy RENAME TO ${name}`,
    );
  const sql = [
    ...views,
    ...later
      .filter((row) => !ours.includes(row.table_name))
      .map((row) => `DROP ${row.table_type === "VIEW" ? "VIEW" : "TABLE"} ${row.table_name}`),
    "USE martsync_internal",
    ...memory,
    ...internal.filter((name) => !FORMAT_1_TABLES.test(name)).map((name) => `DROP TABLE ${name}`),
    "CREATE TABLE marks (scope VARCHAR, user_point_id VARCHAR); CREATE TABLE ancestry (user_point_id VARCHAR)",
    `INSERT INTO meta SELECT 'clock:' || name[7:], coalesce(value->>'$.clock[0]', 'none') FROM meta WHERE name LIKE 'table:%'
     UNION ALL SELECT 'merged_at', value->>'finished_at' FROM meta WHERE name = 'merge'`,
    "DELETE FROM meta WHERE NOT regexp_matches(name, '^(clock:|erasure|purge:|merged_at$)')",
    "INSERT INTO meta VALUES ('format_version', '1')",
    "DELETE FROM merged_files WHERE record_name LIKE 'history%'",
    "USE main",
  ];
  scheduler.trace.push("the warehouse is in format 1");
  await warehouse.execute({ step: "downgrade", sql: sql.join(";\n") });
}
