import { expect } from "vitest";
import { openContainer } from "../../shared/base/avro/container-reader.js";
import { ByteStream } from "../../shared/base/byte-stream.js";
import { BadInput } from "../../shared/base/errors.js";
import { DAY_MS } from "../../shared/base/time.js";
import { listDeadLetters } from "../../shared/lake/dead-letters.js";
import type { Entry } from "../../shared/lake/entries.js";
import { listHourFolders } from "../../shared/lake/lake.js";
import { readLogFile } from "../../shared/lake/log-reader.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import type { Runtime } from "../../shared/runtime/runtime.js";
import { listEventTables } from "../../shared/tables/events/tables.js";
import { stateTable } from "../../shared/tables/state/tables.js";
import { warehouseText } from "../admin/erase/checks.js";
import { readIds } from "../support/calls.js";
import { collect, rowsOf } from "../support/workspace.js";
import { readHistory } from "../tables/history/checks.js";
import { modelHistory } from "../tables/history/model.js";
import { canonical, readState } from "../tables/state/histories.js";
import { modelState } from "../tables/state/model.js";
import { RETENTION_DAYS } from "./features.js";
import { reconciledDeletes } from "./reconciled.js";
import type { World } from "./world.js";

const millisOf = ({ record }: Entry) => Number((record.ts as bigint) / 1000n);

function promisedEntries({ acknowledged, foreign }: World) {
  return [...[...acknowledged].flatMap(({ entries = [] }) => entries), ...foreign];
}

/** The segment UPDATEs that are dead whatever else arrives: those with a later DELETE of their own id and key. */
export function deletedUpdates(world: World) {
  const segments = (entries: Entry[], op: string) =>
    entries.filter(({ type, record }) => type === userSegment && record.op === op);
  const deletes = segments(promisedEntries(world), "DELETE");
  const toCome = [...world.unacknowledged].flatMap(({ entries = [] }) => entries);
  const keyOf = ({ record }: Entry) => `${record.user_point_id}:${record.segment_id}`;
  return segments([...promisedEntries(world), ...toCome], "UPDATE")
    .filter((update) =>
      deletes.some((other) => keyOf(other) === keyOf(update) && millisOf(other) >= millisOf(update)),
    )
    .map(millisOf);
}

/** Run after each statement that puts rows where users read them. */
export async function expectNothingBack({ warehouse, buried, erased }: World, step: string) {
  const tables = step === "insert_events" ? await listEventTables(warehouse) : [stateTable(userSegment)];
  for (const table of tables) {
    const rows = await rowsOf(warehouse, `SELECT * FROM ${warehouse.dialect.table(table)}`);
    const isErased = (row) => erased.some(({ id }) => id === (row.user_point_id ?? row.user_id));
    expect(rows.filter(isErased), "an erased person is shown again").toEqual([]);
    expect(
      rows.filter(({ ts }) => buried.has(Date.parse(ts))),
      "a deleted row is shown again",
    ).toEqual([]);
  }
}

/** An object's content as text: Avro blocks decompressed as far as they go, and dead letters decoded. */
async function textOf(name: string, bytes: Buffer) {
  const parts = [String(bytes)];
  if (name.endsWith(".jsonl"))
    parts.push(
      ...parts[0]
        .trim()
        .split("\n")
        .map((line) => atob(JSON.parse(line).data)),
    );
  if (!name.endsWith(".avro")) return parts.join();
  try {
    for await (const block of (await openContainer(new ByteStream([bytes]))).blocks)
      parts.push(String(block.bytes));
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
  }
  return parts.join();
}

async function expectNoTrace(direct: Runtime, ids: readonly string[]) {
  const { storage } = direct.lake;
  const places = new Map([["the warehouse", await warehouseText(direct)]]);
  for await (const { name } of storage.list(""))
    places.set(name, await textOf(name, (await storage.read(name)).bytes));
  const traces = [...places].flatMap(([place, text]) =>
    ids.filter((id) => text.includes(id)).map((id) => `${id} in ${place}`),
  );
  expect(traces, "an erased person is still there").toEqual([]);
}

async function expectStored(
  { direct, acknowledged, expired }: World,
  log: readonly Entry[],
  gone: (id: unknown) => boolean,
) {
  const stored = new Set(expired.map(({ record }) => String(record.ts)));
  for (const type of direct.selection.logged) {
    for (const { name } of (await collect(listHourFolders(direct.lake, type))).flatMap(
      ({ files }) => files,
    )) {
      for (const { ts } of (await collect(readLogFile(direct.lake.storage, type, name))).flat())
        stored.add(String(ts));
    }
  }
  for await (const { data } of listDeadLetters(direct.lake)) stored.add(atob(data));
  const letters = [...acknowledged].filter(({ hopeless }) => hopeless && !gone(hopeless));
  const promised = [...log.map(({ record }) => record.ts), ...letters.map(({ message }) => message.data)];
  expect(
    promised.map(String).filter((one) => !stored.has(one)),
    "an acknowledged message is lost",
  ).toEqual([]);
}

/** Once a later run has changed the warehouse, an earlier one with the same lease never does again. */
function expectOneAtATime({ scheduler }: World) {
  for (const holders of [/^(merge|logs|erase|reconcile|compact) /, /^(events|erase|compact) /, /^second /]) {
    const turns = scheduler.changes
      .filter((name) => holders.test(name))
      .filter((name, index, all) => name !== all[index - 1]);
    expect(turns, "two runs held one lease").toEqual([...new Set(turns)]);
  }
}

/** What must hold once a history has been recovered from. */
export async function expectPromisesKept(world: World) {
  const { direct, acknowledged, erased } = world;
  expectOneAtATime(world);
  const list = await direct.erasures.refresh();
  expect(
    erased.filter(({ kind, id }) => !list.has(kind, id)),
    "an erasure is forgotten",
  ).toEqual([]);
  // Who was merged with an erased person in time to go too depends on the history, so the list is asked.
  const gone = (id: unknown) =>
    typeof id === "string" && (list.has("user_point", id) || list.has("user", id));
  const entries = promisedEntries(world);
  const log = entries.filter(
    ({ record }) => !gone(record.user_point_id) && !gone(record.parent_user_point_id),
  );
  await expectStored(world, log, gone);
  const named = [...erased.map(({ id }) => id), ...entries.map(({ record }) => String(record.user_point_id))];
  const erasedIds = [...new Set(named)].filter(gone);
  await expectNoTrace(direct, erasedIds);

  const events = [...acknowledged].flatMap(({ event }) => (event && !gone(event.user_id) ? [event] : []));
  const rows = Object.entries(await readIds(direct)).flatMap(([table, ids]) =>
    ids.map((id) => `${table}/${id}`),
  );
  expect(rows.sort(), "an event is lost or doubled").toEqual(
    events.map(({ table, id }) => `${table}/${id}`).sort(),
  );

  const records = [...log, ...(await reconciledDeletes(world))];
  await expectModel(world, direct, records);
  return { records, erasedIds };
}

/** After its merge. It may refuse for files that have expired, and otherwise ends as the first does. */
export async function expectSecondAgrees(world: World) {
  const [refusal] = world.failures.splice(0);
  const { records, erasedIds } = await expectPromisesKept(world);
  if (refusal && world.features.expiry) return expect(refusal).toContain("--accept-missing-files");
  expect(refusal, "the second warehouse failed").toBeUndefined();
  const second = { ...world.direct, openWarehouse: async () => world.second };
  await expectModel(world, second, records, "the second warehouse's ");
  await expectNoTrace(second, erasedIds);
}

async function expectModel(world: World, direct: Runtime, records: Entry[], whose = "") {
  const state = await readState(direct);
  const model = modelState(records, world.now);
  for (const [table, days] of Object.entries(world.features.retention ? RETENTION_DAYS : {}))
    model[table] = model[table].filter(({ ts }) => Date.parse(ts) >= world.now - days * DAY_MS);
  expect(canonical(state), `${whose}state differs from the model`).toEqual(
    canonical(model, Object.keys(state)),
  );
  // The model of history knows no retention.
  if (!world.features.retention) {
    const history = canonical(await readHistory(direct));
    expect(history, `${whose}history differs from the model`).toEqual(
      canonical(modelHistory(records, world.now)),
    );
  }
}
