// From memory onwards: the links, the families that have news, state, history, and the change feed.

import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { storeChangedFamilies } from "../families/changed-families.js";
import { storeChangedKeys } from "../families/changed-keys.js";
import { LINKS } from "../families/links.js";
import { findNews, isNews } from "../families/news.js";
import type { Families } from "../families/scope.js";
import { updateLinks } from "../families/update-links.js";
import type { History } from "../history/history.js";
import { NEW_TABLE, tableCheckpoint } from "../memory/checkpoints.js";
import { countRecords } from "../memory/statements.js";
import { isKeptByDay, memoryTable } from "../memory/tables.js";
import { settledBatch, type Watermarks } from "../memory/watermarks.js";
import type { Change } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { StateUpdate } from "../state/update-state.js";
import { CHANGES, type ChangeFeed } from "../views/changes.js";
import { tableClock } from "../views/table-clocks.js";

/** Works something out for the first table that needs it. The others get the same result, or the same failure. */
function once<T>(work: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= work();
    return result;
  };
}

async function withoutRecords(run: Run, types: readonly DocumentType[]): Promise<DocumentType[]> {
  const counts = types.length > 0 ? await queryRows(run.warehouse, countRecords(run.dialect, types)) : [];
  return types.filter(({ table }) => counts.some(([name, rows]) => name === table && Number(rows) === 0));
}

export interface Parts {
  readonly watermarks: Watermarks;
  readonly history: History;
  /** Absent if its name is the user's. */
  readonly feed: ChangeFeed | undefined;
  /** The types whose tables this run has made. */
  readonly created: ReadonlySet<DocumentType>;
}

/** Brings the tables of these types up to date. Returns what to save, which raises their watermarks. */
export async function recompute(
  run: Run,
  { watermarks, history, feed, created }: Parts,
  types: readonly DocumentType[],
  now: number,
): Promise<Change[]> {
  const linksSettled = settledBatch(run.checkpoints, LINKS.name);
  const updateAllLinks = (): Promise<void> => updateLinks(run, linksSettled, () => watermarks.openBatch());
  // Without the links, a DELETE that is already remembered would not reach the rows it should.
  if (linksSettled !== watermarks.batch && !(await run.attempt(userPointParent.table, updateAllLinks)))
    return [];
  const done = [tableCheckpoint(LINKS.name).update({ batch: watermarks.batch })];

  const questions = types.flatMap((type) => {
    const pending = watermarks.pending(type, now);
    return pending ? { type, pending, records: [memoryTable(type), ...history.recordsOf(type)] } : [];
  });
  const news = (await findNews(run, questions)).filter(isNews);
  const isNew = ({ table }: DocumentType): boolean => settledBatch(run.checkpoints, table) === NEW_TABLE;
  // A table that was made for a new warehouse has nothing to show until memory has.
  const hasMemory = watermarks.batch > 0 || linksSettled !== undefined;
  const whole = types.filter(
    (type) => !questions.some((asked) => asked.type === type) && (hasMemory || !isNew(type)),
  );
  const due = types.filter((type) => whole.includes(type) || news.some((one) => one.type === type));
  if (due.length > 0)
    await run.save(
      ...due.map((type) => watermarks.trying(type, now)),
      ...(feed && !run.round.isReplaying ? [feed.reserveTime()] : []),
    );

  // Most datamarts use only some of the types, and a new table of any other is right as it is.
  const unused = await withoutRecords(
    run,
    whole.filter((type) => created.has(type)),
  );
  const families = once(() =>
    storeChangedFamilies(
      run,
      news.filter(({ type }) => !isKeptByDay(type)),
    ),
  );
  const keys = once(() =>
    storeChangedKeys(
      run,
      news.filter(({ type }) => isKeptByDay(type)),
    ),
  );
  async function updateState(type: DocumentType): Promise<Families | "whole" | undefined> {
    const state = new StateUpdate(run, type, now);
    const own = news.find((one) => one.type === type);
    if (own && isKeptByDay(type)) return state.ofKeys((await keys())(type), own).then(() => undefined);
    if (own) {
      const changed = (await families())(type);
      return state.ofFamilies(changed).then(() => changed);
    }
    if (!isNew(type)) {
      await feed?.listStrays(type);
      await state.mend();
    }
    await (unused.includes(type) ? state.ofNobody() : state.ofEveryone(created.has(type)));
    return "whole";
  }

  const settled = new Set<DocumentType>();
  async function settle(type: DocumentType, change?: Families | "whole"): Promise<void> {
    await history.follow(type, now, change);
    settled.add(type);
    done.push(watermarks.settled(type, now), tableClock(type, now));
  }
  for (const type of types) if (!due.includes(type)) await settle(type);
  let begun = 0;
  async function update(type: DocumentType): Promise<void> {
    if (!run.mayContinue()) return;
    run.options.onProgress?.(`merging ${type.table}`, begun++, due.length);
    await run.attempt(type.table, async () => settle(type, await updateState(type)));
  }
  // A whole table may need all the memory.
  if (whole.length > 0) for (const type of due) await update(type);
  else await run.forEachTable(due, update);

  // The watermarks stay where they are unless the changes have been named.
  const named = await run.attempt(CHANGES.name, async () => {
    await feed?.name(
      news.filter(({ type }) => settled.has(type)),
      whole.filter((type) => settled.has(type) && !unused.includes(type)),
    );
    done.push(...((await feed?.dropOld()) ?? []));
  });
  return named ? [...done, ...history.done] : [];
}
