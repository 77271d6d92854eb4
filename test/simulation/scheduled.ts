// One actor's view of the bucket and the warehouse: each call waits for the scheduler, which may spoil it.

import {
  StillRunning,
  UnsettledStatement,
  type Warehouse,
} from "../../shared/connectors/warehouse/warehouse.js";
import type { Storage } from "../../shared/lake/storage/storage.js";
import { collect } from "../support/workspace.js";
import type { Actor, Scheduler } from "./scheduler.js";

export function scheduledStorage(scheduler: Scheduler, actor: Actor, real: Storage): Storage {
  const call = <T>(label: string, effect: () => Promise<T>) => scheduler.call(actor, label, effect);
  return {
    location: real.location,
    create: (name, bytes) => call(`create ${name}`, () => real.create(name, bytes)),
    replace: (name, bytes, generation) =>
      call(`replace ${name}`, () => real.replace(name, bytes, generation)),
    read: (name) => call(`read ${name}`, () => real.read(name)),
    delete: (name, generation) => call(`delete ${name}`, () => real.delete(name, generation)),
    async *stream(name) {
      yield* await call(`stream ${name}`, () => collect(real.stream(name)));
    },
    async *list(prefix) {
      yield* await call(`list ${prefix}`, () => collect(real.list(prefix)));
    },
  };
}

/** A warehouse's record of statements, by their tags. */
export type QueryHistory = Map<string, { effect: () => Promise<unknown>; outcome?: Promise<object> }>;

/** With a `history`, another actor can find a statement that this one has left. */
export function scheduledWarehouse(
  scheduler: Scheduler,
  actor: Actor,
  real: Warehouse,
  history?: QueryHistory,
): Warehouse {
  return {
    ...real,
    execute(statement) {
      const entry = { outcome: undefined, effect: () => (entry.outcome = real.execute(statement)) };
      history?.set(statement.tracking?.tag, entry);
      return scheduler.call(actor, statement.step, entry.effect, true);
    },
    finder: history && {
      async rejoin({ tag, step }) {
        const entry = history.get(tag);
        const [running] = await scheduler
          .call(actor, `rejoin ${step}`, async () => [scheduler.isUnderWay(entry?.effect)])
          .catch((error) => Promise.reject(new UnsettledStatement(error.message)));
        if (running) throw new StillRunning(step);
        return entry?.outcome;
      },
    },
    logs: {
      ...real.logs,
      load(type, files, options) {
        const label = `load ${type.table} ${files.map(({ baseName }) => baseName)}`;
        return scheduler.call(actor, label, () => real.logs.load(type, files, options), true);
      },
    },
    listTables: (area) => scheduler.call(actor, "list_tables", () => real.listTables(area)),
    async *query(statement) {
      yield* await scheduler.call(actor, statement.step, () => collect(real.query(statement)));
    },
  };
}
