// Seeded histories that any warehouse can be held to.
import { expect } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import type { Entry } from "../../../shared/lake/entries.js";
import { LakeWriter, PendingFiles } from "../../../shared/lake/writer.js";
import { userEvent } from "../../../shared/model/documents/types/user-event.js";
import { type Runtime, withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { stateTable } from "../../../shared/tables/state/tables.js";
import { asMessage, decoder, HOUR, id, link, NOW, remove, T, update } from "../../support/messages.js";
import { rowsOf, type TestRuntime } from "../../support/workspace.js";
import { modelState, type State } from "./model.js";

// Few distinct times, so that ties are common, and on both sides of the clean-up hour.
const TIMES = [0, 1, HOUR / 2, HOUR, HOUR + 1, 2 * HOUR, 3 * HOUR, 5 * HOUR].map((offset) => T + offset);
const CLOCKS = [0, 1, 2, 3].map((hours) => NOW + hours * HOUR);

/** Messages about a handful of user points, which collide in every way they can. */
export function crowdedMessages(
  random: Random,
  firstId: number,
  count: number,
  { times = TIMES, size = 2 + random.below(4) } = {},
) {
  const people = Array.from({ length: size }, (_, index) => id(firstId + index));
  const either = <V>(...choices: V[]) => random.pick(choices);
  const expiry = () => ({ $expiration_ts: random.chance(35) ? random.pick(CLOCKS) : null });
  const modified = () => ({ $last_modified_ts: T + random.below(2) });
  const activity = (): [string, string, object] => [
    "UserActivity",
    `:${id(either(900_001, 900_002))}`,
    {
      ...expiry(),
      $site_id: either("1", "2"),
      $user_account_id: either("a", "b", null),
      $events: Array.from({ length: random.below(4) }, () => ({
        $event_name: either("x", "y"),
        $expiration_ts: either(null, 0),
      })),
    },
  ];
  const documents: (() => [string, string, object])[] = [
    () => ["UserPoint", "", {}],
    () => ["UserSegment", `:${either("1", "-4503599627370497")}`, { ...expiry(), ...modified() }],
    () => ["UserProfile", `:1${either("", ":", ":a:b")}`, { ...expiry(), ...modified(), v: random.below(3) }],
    () => ["UserAccount", `:1:${either("a", "it's")}`, expiry()],
    () => ["UserEmail", ":h", { ...expiry(), $email: either("a@example.com", "é@example.com", null) }],
    () => ["UserDevicePoint", `:udp:${either(-1, 2)}`, { $brand: either("a", "b", null) }],
    () => ["UserDeviceTechnicalId", `:udp:${either(-1, 2)}:${either("mum:7", "net:9:7")}`, expiry()],
    () => ["UserAgent", ":vec:1", { v: random.below(3) }],
    () => ["UserComputedField", ":1", { ...modified(), v: random.below(3) }],
    () => ["MlFunction", ":1:Score", { v: random.below(3) }],
    activity,
    activity,
  ];
  return Array.from({ length: count }, () => {
    const [person, ts] = [random.pick(people), random.pick(times)];
    if (random.chance(6)) {
      return random.chance(15)
        ? remove("UserPointParent", person, ts)
        : link(person, random.pick(people), random.pick(times.slice(2, 6)));
    }
    const [type, key, value] = random.pick(documents)();
    return random.chance(type === "UserPoint" ? 40 : 20)
      ? remove(type, person + key, ts)
      : update(type, person + key, ts, value);
  });
}

export interface Step {
  readonly entries: Entry[];
  readonly now: number;
}

/** A log in shuffled batches, with repeats, and a clock that moves both ways. */
export function randomHistory(seed: number, { worlds = 30, steps = 4, messages = 70 } = {}): Step[] {
  const random = new Random(seed);
  const decode = decoder();
  const history = Array.from({ length: steps }, () => ({ entries: [] as Entry[], now: random.pick(CLOCKS) }));
  for (let world = 0; world < worlds; world++) {
    const entries = crowdedMessages(random, world * 10, messages).flatMap((message) =>
      decode(asMessage(message)),
    );
    // Events as the platform writes them: with ids of its own, with DELETEs, and some a little later.
    const foreign = entries
      .filter(({ type }) => type === userEvent && random.chance(15))
      .map(({ type, record }, index) => ({
        type,
        record: {
          ...record,
          ts: (record.ts as bigint) + BigInt(index % 2) * 1000n,
          event_id: id(7),
          op: random.chance(20) ? "DELETE" : "UPDATE",
        },
      }));
    for (const entry of [...entries, ...foreign]) {
      do {
        const batch = random.pick(history).entries;
        batch.splice(random.below(batch.length + 1), 0, entry);
      } while (random.chance(15));
    }
  }
  return history;
}

const DAY = 24 * HOUR;
// In partitions of every kind: the first, of 32 days, and of one.
const DAYS = [
  Date.parse("2001-01-01"),
  Date.parse("2015-06-01"),
  ...[90, 40, 40 - 1 / 48, 9, 1, 0].map((days) => NOW - days * DAY),
];

/**
 * Many small steps a day apart, so that most rows are old when their user point is merged or deleted. Activities
 * are mostly each user point's own, and move between days. Some families are long lines of merges, with branches.
 */
export function longHistory(seed: number, { worlds = 14, steps = 8 } = {}): Step[] {
  const random = new Random(seed);
  const decode = decoder();
  const history = Array.from({ length: steps }, (_, day) => ({
    entries: [] as Entry[],
    now: NOW + day * DAY,
  }));
  for (let world = 0; world < worlds; world++) {
    const first = world * 100;
    const size = world % 3 === 0 ? 24 : 2 + random.below(3);
    const messages = crowdedMessages(random, first, 3 * size + 12, { times: DAYS, size });
    for (let n = 0; n < size; n++) {
      const person = id(first + n);
      for (let own = 0; own < 3; own++) {
        const activity = `${person}:${id(800_000 + (first + n) * 2 + (own % 2))}`;
        messages.push(
          update("UserActivity", activity, random.pick(DAYS), { $events: [{ $event_name: "x" }] }),
        );
      }
      if (n > 0 && random.chance(size > 9 ? 97 : 50))
        messages.push(
          link(
            person,
            id(first + Math.max(0, n - (random.chance(85) ? 1 : 3))),
            random.pick(DAYS.slice(1, 5)),
          ),
        );
      if (random.chance(size > 9 ? 6 : 30)) messages.push(remove("UserPoint", person, random.pick(DAYS)));
      if (random.chance(30)) messages.push(remove("UserSegment", `${person}:1`, random.pick(DAYS)));
      messages.push(update("UserSegment", `${person}:1`, random.pick(DAYS)));
    }
    for (const message of messages) random.pick(history).entries.push(...decode(asMessage(message)));
  }
  return history;
}

export async function writeEntries(runtime: Runtime, entries: readonly Entry[]) {
  const pending = new PendingFiles();
  pending.add(entries);
  await new LakeWriter(runtime.lake, runtime.clock).commit(pending);
}

function sortKeys(_: string, value: unknown) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Comparable whatever the order of rows and keys. */
export function canonical(state: State, tables = Object.keys(state)) {
  return Object.fromEntries(
    tables.map((table) => [table, state[table].map((row) => JSON.stringify(row, sortKeys)).sort()]),
  );
}

export function readState(runtime: Runtime) {
  return withWarehouse(runtime, async (warehouse) => {
    const { dialect } = warehouse;
    const state: State = {};
    for (const table of runtime.selection.selected.map(stateTable)) {
      const columns = table.columns.map(({ name }) => dialect.identifier(name)).join(", ");
      state[table.name] = await rowsOf(warehouse, `SELECT ${columns} FROM ${dialect.table(table)}`);
    }
    return state;
  });
}

export async function expectModelState(runtime: Runtime, log: readonly Entry[]) {
  const state = await readState(runtime);
  const model = modelState(log, runtime.config.merge.keep_expired ? undefined : runtime.clock());
  expect(canonical(state)).toEqual(canonical(model, Object.keys(state)));
  return state;
}

/** Merges after each step, and holds every state table to the model each time. */
export async function playHistory(runtime: TestRuntime, history: readonly Step[]) {
  const log: Entry[] = [];
  const seen: { log: Entry[]; now: number; state: State }[] = [];
  for (const { entries, now } of history) {
    runtime.time.now = now;
    await writeEntries(runtime, entries);
    log.push(...entries);
    expect(await merge(runtime)).toMatchObject({ complete: true, failures: [] });
    seen.push({ log: [...log], now, state: await expectModelState(runtime, log) });
  }
  return seen;
}
