import { expect, test } from "vitest";
import { hourOfRun } from "../../../shared/lake/reconcile-runs.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import {
  A,
  asMessage,
  B,
  decoder,
  HOUR,
  id,
  iso,
  link,
  NOW,
  remove,
  T,
  update,
} from "../../support/messages.js";
import { ingest, testRuntime, withOneConnection } from "../../support/workspace.js";
import { longHistory, randomHistory, type Step, writeEntries } from "../../tables/state/histories.js";
import { apiOf, expectFatesToBeState, expireLog, exported } from "./checks.js";

const LONG = import.meta.env.MODE === "long";
const seeds = (count: number) => Array.from({ length: LONG ? 6 : count }, (_, n) => n + 1);

/** Each step is explained before its merge, with its files waiting, and the last one after it too. */
async function play(runtime, steps: Step[]) {
  const history = steps.map(({ entries, now }) => ({
    now,
    entries: entries.filter(({ type }) => runtime.selection.logged.includes(type)),
  }));
  const everyone = [
    ...new Set(history.flatMap(({ entries }) => entries.map(({ record }) => record.user_point_id))),
  ] as string[];
  const fates = new Set<string>();
  async function check() {
    const records = await expectFatesToBeState(runtime, everyone);
    for (const { fate, rule } of records) fates.add(`${fate}${rule ?? ""}`);
    return records;
  }
  for (const [step, { entries, now }] of history.entries()) {
    runtime.time.now = now;
    await writeEntries(runtime, entries);
    if (step > 0)
      expect((await check()).filter(({ fate }) => fate === "not_merged")).toHaveLength(entries.length);
    await merge(runtime);
  }
  const records = await check();
  expect(records).toHaveLength(history.flatMap(({ entries }) => entries).length);
  return { fates: [...fates], records, check };
}

test.each(seeds(1))(
  "in random history %i the fates agree with state, also once the files have expired",
  async (seed) => {
    const runtime = await withOneConnection(await testRuntime());
    const { fates, records, check } = await play(
      runtime,
      randomHistory(seed, LONG ? {} : { worlds: 8, steps: 2 }),
    );
    expect(fates).toEqual(
      expect.arrayContaining([
        "deleted1",
        "deleted2",
        "deleted3",
        "superseded",
        "superseded4",
        "expired5",
        "clean_up",
        "ignored",
      ]),
    );
    const before = records.map(({ fate }) => fate).sort();
    await expireLog(runtime);
    expect((await check()).map(({ fate }) => fate).sort()).toEqual(before);
  },
);

test.each(seeds(1))("in long history %i they agree under retention", async (seed) => {
  const runtime = await testRuntime({
    replication: { documents: ["UserSegment", "UserActivity", "UserEvent"] },
    merge: { retention_days: { UserActivity: 5000 } },
  });
  const { fates } = await play(
    await withOneConnection(runtime),
    longHistory(seed, LONG ? {} : { worlds: 4, steps: 2 }),
  );
  expect(fates).toEqual(expect.arrayContaining(["past_retention6", "not_selected"]));
});

test("each fate is put in words, and reconcile's DELETE is told from the platform's", async () => {
  const runtime = await withOneConnection(
    await testRuntime({ replication: { documents: ["UserSegment", "UserPointParent"] } }),
  );
  await ingest(runtime, [
    update("UserSegment", `${B}:1`, T),
    update("UserSegment", `${A}:1`, T + 1),
    update("UserSegment", `${A}:2`, T + 2),
    remove("UserSegment", `${A}:2`, T + 3),
    update("UserSegment", `${A}:3`, T + 4, { $expiration_ts: T + HOUR }),
    link(B, A, T + 5),
    remove("UserPoint", B, T + 6),
    update("UserSegment", `${A}:4`, T + 7),
    update("UserSegment", `${id(9)}:1`, T),
  ]);
  await writeEntries(
    { ...runtime, clock: () => hourOfRun(1) },
    decoder()(asMessage(remove("UserSegment", `${A}:4`, T + 7))),
  );
  await merge(runtime);
  await ingest(runtime, [update("UserSegment", `${A}:5`, NOW)]);
  const explained = async () =>
    (await apiOf(runtime).explainPerson({ userPoint: [B] })).records.map(({ explanation }) => explanation);
  const sentences = [
    `superseded by record 2; moved to ${A} by the merge of ${iso(T + 5)}`,
    "the state row",
    "deleted by record 4, a DELETE of the same key (rule 1)",
    "the platform's DELETE; it removes what it reaches, up to its time",
    `expired at ${iso(T + HOUR)} (rule 5)`,
    "the state row",
    "the clean-up after its user point's merge, which removes nothing",
    "deleted by record 9, reconcile run 1's DELETE of the same key (rule 1)",
    "written by reconcile run 1; it removes what it reaches, up to its time",
  ];
  expect(await explained()).toEqual([...sentences, "not merged yet"]);
  await expireLog(runtime);
  expect(await explained()).toEqual(sentences);
  const { document } = await exported(runtime, { userPoint: [A] });
  expect(document.log.user_segment.filter(({ reconcile_run }) => reconcile_run)).toMatchObject([
    { segment_id: "4", op: "DELETE" },
  ]);
});

test("an activity is deleted by the user point that an older link leads to", async () => {
  const runtime = await withOneConnection(
    await testRuntime({
      replication: { documents: ["UserActivity"] },
    }),
  );
  await ingest(runtime, [update("UserActivity", `${A}:${id(90)}`), link(A, B, T + HOUR)]);
  await merge(runtime);
  await ingest(runtime, [link(A, id(3), T), remove("UserPoint", id(3), NOW)]);
  await merge(runtime);
  const records = await expectFatesToBeState(runtime, [A, B]);
  expect(records.filter(({ table }) => table === "user_activity")).toMatchObject([
    { fate: "deleted", rule: 2 },
  ]);
});
