// Each warehouse keeps the whole erasure list: for SQL to join, as proof that there was one, and to restore it from.

import * as z from "zod";
import { inChunks } from "../../base/chunks.js";
import { fragment, joined } from "../../base/sql.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ErasureList, type ListEntry } from "../../lake/erasure/erasure-list.js";
import { UNKNOWN_TAG } from "../../lake/erasure/person-id.js";
import { ErasureListLost, listName, markVersion } from "../../lake/erasure/stored-list.js";
import type { Lake } from "../../lake/lake.js";
import { Checkpoint, type Checkpoints, readCheckpoints } from "./checkpoints.js";
import { ERASED, FOR_EVER } from "./erased-rows.js";
import type { Run } from "./run.js";
import { createTable } from "./tables.js";

const ROWS_PER_STATEMENT = 2000;
/** The list that was last copied whole. */
const COPIED = new Checkpoint(
  "erasure_copy",
  z
    .object({
      version: z.int().optional(),
      stamp: z.string().optional(),
      digests_only: z.boolean().optional(),
    })
    .prefault({}),
);
/** Format 1 kept only the digests, in this table. */
const DIGESTS: TableRef = { area: "internal", name: "erased" };

function isCopyOf(list: ErasureList, checkpoints: Checkpoints): boolean {
  const { version, stamp } = checkpoints.get(COPIED);
  return version === list.version && stamp === list.stamp;
}

function versionIn(checkpoints: Checkpoints): number {
  const { version, digests_only } = checkpoints.get(COPIED);
  return version ?? (digests_only ? 1 : 0);
}

function untilOf({ until }: ListEntry): bigint {
  return until < Infinity ? BigInt(until) * 1000n : FOR_EVER;
}

async function readRows(warehouse: Warehouse): Promise<ListEntry[]> {
  const sql = sqlTemplate(warehouse.dialect)`SELECT "digest", "tag", "erased_until" FROM ${ERASED}`;
  return (await queryRows(warehouse, { step: "read_erased", sql })).map(([digest, tag, until]) => ({
    digest: String(digest),
    tag: Number(tag),
    until: Number(until) === Number(FOR_EVER) ? Infinity : Math.round(Number(until) / 1000),
  }));
}

async function readDigests(warehouse: Warehouse): Promise<ListEntry[]> {
  const sql = sqlTemplate(warehouse.dialect)`SELECT "digest" FROM ${DIGESTS}`;
  const rows = await queryRows(warehouse, { step: "read_erased", sql });
  return rows.map(([digest]) => ({ digest: String(digest), tag: UNKNOWN_TAG, until: Infinity }));
}

/** Its version is 0 if there is no copy, or none that is known to be whole. */
export async function readListCopy(warehouse: Warehouse): Promise<ErasureList> {
  const tables = await warehouse.listTables("internal");
  const checkpoints = await readCheckpoints(warehouse, tables);
  const older = tables.includes(DIGESTS.name) ? await readDigests(warehouse) : [];
  const rows = tables.includes(ERASED.name) ? await readRows(warehouse) : [];
  // An interrupted update can leave an id twice, and the later time is the safe one.
  const entries = [...older, ...rows.sort((a, b) => Number(untilOf(a) - untilOf(b)))];
  const copy = ErasureList.of(versionIn(checkpoints), entries);
  return isCopyOf(copy, checkpoints) ? copy : ErasureList.of(0, entries);
}

/** Throws if the warehouse has seen a newer list, and marks the bucket, so that the writers stop too. */
export async function requireListAsNew(
  lake: Lake,
  list: ErasureList,
  checkpoints: Checkpoints,
): Promise<void> {
  const version = versionIn(checkpoints);
  if (version <= list.version) return;
  await markVersion(lake, version);
  const fault = list.version === 0 ? "is missing" : "is older than the warehouse's copy";
  throw new ErasureListLost(`the erasure list, ${listName(lake)} in ${lake.storage.location}, ${fault}`);
}

export async function updateListCopy(run: Run, list: ErasureList): Promise<void> {
  const { dialect, warehouse, checkpoints } = run;
  if (isCopyOf(list, checkpoints)) return;
  const sql = sqlTemplate(dialect);
  await run.execute(createTable(dialect, ERASED));
  const rows = await readRows(warehouse);
  const older =
    checkpoints.get(COPIED).digests_only && !checkpoints.get(COPIED).version
      ? await readDigests(warehouse)
      : [];
  if ([...older, ...rows].some(({ digest }) => list.until(digest) === undefined))
    throw new ErasureListLost(
      `the erasure list, ${listName(run.runtime.lake)}, lacks ids that the warehouse's copy has`,
    );

  const keyOf = (entry: ListEntry): string => `${entry.digest}@${untilOf(entry)}`;
  const known = new Set(rows.map(keyOf));
  const values = list.entries
    .filter((entry) => !known.has(keyOf(entry)))
    .map((entry) => fragment`(${dialect.string(entry.digest)}, ${entry.tag}, ${untilOf(entry)})`);
  for (const some of inChunks(values, ROWS_PER_STATEMENT)) {
    await run.execute({
      step: "list_erased",
      sql: sql`INSERT INTO ${ERASED} ("digest", "tag", "erased_until") VALUES ${joined(some, ",\n")}`,
    });
  }
  // After the new rows, so that no id is ever off the list.
  const outdated = rows.filter(({ digest, until }) => list.until(digest) !== until);
  for (const some of inChunks(outdated, ROWS_PER_STATEMENT)) {
    const keys = joined(
      some.map((entry) => dialect.string(keyOf(entry))),
      ", ",
    );
    await run.execute({
      step: "unlist_outdated",
      sql: sql`DELETE FROM ${ERASED} WHERE "digest" || '@' || ${dialect.text(dialect.identifier("erased_until"))} IN (${keys})`,
    });
  }
  await run.save(COPIED.set({ version: list.version, stamp: list.stamp }));
}
