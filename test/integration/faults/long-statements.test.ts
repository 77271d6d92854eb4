// A cloud warehouse's statement outlives the function that sent it.
import { describe, expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { LeaseHeld, listLeases } from "../../../shared/lake/lease.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { userPoint } from "../../admin/erase/checks.js";
import { A, asMessage, B, C, decoder, HOUR, link, T, update } from "../../support/messages.js";
import { ingest, query, withOverrides } from "../../support/workspace.js";
import { expectModelHistory } from "../../tables/history/checks.js";
import { expectModelState } from "../../tables/state/histories.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const MINUTE = 60_000;
const STATE = /^MERGE INTO \S+\Wuser_segment\W/i;
const MEMORY = /^(MERGE|INSERT) INTO \S+\Wmemory_user_segment\W/i;
const FIRST = [update("UserSegment", `${A}:1`), update("UserSegment", `${B}:2`), link(B, C, T + 1)];
const LATER = [update("UserSegment", `${C}:3`)];
const logOf = (messages) => messages.flatMap((message) => decoder()(asMessage(message)));

async function setUp(name: string, merging = {}) {
  const settings = { replication: { documents: ["UserSegment"] }, merge: merging };
  const base = await (name === "bigquery" ? bigqueryRuntime(settings) : translatedRuntime(name, settings));
  const wall = { now: Date.now() };
  const runtime = { ...base, wallClock: () => wall.now };
  await ingest(runtime, FIRST);
  const sent = (): string[] => base.server.statements ?? base.server.ran;
  const call = (on = runtime) => merge(on, { deadline: wall.now + MINUTE });
  return {
    runtime,
    wall,
    hold: base.server.hold,
    sent,
    call,
    count: (pattern: RegExp) => sent().filter((sql) => pattern.test(sql)).length,
    /** A call that never gets past the first statement that matches. Then its lease runs out. */
    async die(pattern: RegExp, when: "before" | "after") {
      await new Promise<void>((dead) => {
        const dying = withOverrides(runtime, (real) => ({
          async execute(statement) {
            if (!pattern.test(statement.sql)) return real.execute(statement);
            if (when === "after")
              await real
                .execute({ ...statement, tracking: { ...statement.tracking, waitMs: 0 } })
                .catch(() => {});
            dead();
            return new Promise(() => {});
          },
        }));
        call(dying);
      });
      await expect(call()).rejects.toThrow(LeaseHeld);
      wall.now += 7 * MINUTE;
    },
  };
}

/** The statements that cost something, and were sent more than once. */
function repeats(sent: string[]) {
  const billed = sent.filter(
    (sql) => /^(MERGE|INSERT|DELETE|CREATE OR REPLACE TABLE)/.test(sql) && !/_tree\W AS t/i.test(sql),
  );
  return billed.filter((sql, index) => billed.indexOf(sql) < index);
}

describe.each(["bigquery", "snowflake", "databricks"])("%s", (name) => {
  test.each([
    ["before it submits a statement", "before", false],
    ["after the statement has ended", "after", false],
    ["while the statement runs", "after", true],
  ] as const)(
    "a function that dies %s is finished by the next, and nothing runs twice",
    async (_, when, held) => {
      const { runtime, hold, die, call, sent, count } = await setUp(name);
      if (held) hold.start(STATE);
      await die(STATE, when);
      if (held) {
        const before = sent().filter((sql) => !sql.startsWith("SELECT"));
        expect(await call()).toMatchObject({ complete: false, running: "merge_user_segment", failures: [] });
        expect(sent().filter((sql) => !sql.startsWith("SELECT"))).toEqual(before);
        hold.finish();
      }
      expect(await call()).toMatchObject({ complete: true, failures: [] });
      expect([count(STATE), repeats(sent())]).toEqual([1, []]);
      await expectModelState(runtime, logOf(FIRST));
      await expectModelHistory(runtime, logOf(FIRST));
      expect(await listLeases(runtime.lake, 0)).toEqual([]);
    },
  );

  test("a slice that outlasts its call is read once, and the files that came meanwhile are not lost", async () => {
    const { runtime, hold, call, count } = await setUp(name);
    hold.start(MEMORY);
    expect(await call()).toMatchObject({ complete: false, failures: [] });
    runtime.time.now += 1000;
    await ingest(runtime, LATER);
    hold.finish();
    expect(await call()).toMatchObject({ complete: true, failures: [] });
    expect(count(MEMORY)).toBe(2);
    await expectModelState(runtime, logOf([...FIRST, ...LATER]));
  });

  test("an erasure waits for the statement, and leaves no work table that names the person", async () => {
    const { runtime, hold, call, sent } = await setUp(name);
    hold.start(STATE);
    await call();
    const changes = () => sent().filter((sql) => !sql.startsWith("SELECT")).length;
    const before = changes();
    let whileRunning: number;
    const watched = withOverrides(runtime, (real) => ({
      finder: {
        ...real.finder,
        rejoin(statement) {
          setTimeout(() => {
            whileRunning = changes();
            hold.finish();
          }, 50);
          return real.finder.rejoin(statement);
        },
      },
    }));
    await erase(watched, [userPoint(A)]);
    expect(whileRunning).toBe(before);
    const internal = await withWarehouse(runtime, (warehouse) => warehouse.listTables("internal"));
    expect(internal.filter((table) => table.startsWith("work_"))).toEqual([]);
    expect(await call()).toMatchObject({ complete: true });
    await expectModelState(runtime, logOf(FIRST.slice(1)));
  });

  test("a statement that reaches its time-out is not sent again until a person acts", async () => {
    const { runtime, wall, hold, call, count } = await setUp(name, { statement_timeout_seconds: 90 });
    hold.start(STATE);
    expect(await call()).toMatchObject({ running: "merge_user_segment" });
    wall.now += 2 * MINUTE;
    runtime.server.timeOut?.();
    const stopped = {
      table: "user_segment",
      lasting: true,
      error: expect.stringMatching(/stopped after 90 s/),
    };
    expect(await call()).toMatchObject({ complete: false, failures: [stopped] });
    hold.finish();
    wall.now += 24 * HOUR;
    expect(await call()).toMatchObject({ complete: false, failures: [stopped] });
    expect(count(STATE)).toBe(1);
    expect(await merge(runtime)).toMatchObject({ complete: true });
    await expectModelState(runtime, logOf(FIRST));
  });
});

test("a run that goes another way than the one before it trusts none of its statements", async () => {
  const { runtime, hold, call } = await setUp("databricks");
  hold.start(/^MERGE INTO \S+user_segment_history/);
  await call();
  hold.finish();
  const config = { ...runtime.config, merge: { ...runtime.config.merge, keep_expired: true } };
  expect(await call({ ...runtime, config })).toMatchObject({ complete: true });
  await expectModelState({ ...runtime, config }, logOf(FIRST));
  await expectModelHistory({ ...runtime, config }, logOf(FIRST));
});

test("a warehouse that was restored meanwhile gets every statement again", async () => {
  const { runtime, hold, call } = await setUp("databricks");
  hold.start(/^MERGE INTO \S+user_segment_history/);
  await call();
  hold.finish();
  await query(runtime, "DELETE FROM user_segment");
  await query(runtime, "DELETE FROM martsync_internal.meta WHERE name = 'job:merge'");
  expect(await call()).toMatchObject({ complete: true });
  await expectModelState(runtime, logOf(FIRST));
});

test("another user's statement, which can't be seen, keeps everyone out until its time-out", async () => {
  const { runtime, wall, die, call } = await setUp("snowflake");
  await die(STATE, "before");
  const operator = withOverrides(runtime, (real) => ({ finder: { ...real.finder, sender: "OPERATOR" } }));
  await expect(call(operator)).rejects.toThrow(/sent as MARTSYNC, can't be found/);
  wall.now += 4 * HOUR;
  expect(await call(operator)).toMatchObject({ complete: true });
  await expectModelState(runtime, logOf(FIRST));
});
