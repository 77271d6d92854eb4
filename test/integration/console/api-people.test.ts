import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { feed, LOCAL, localConsole } from "../../console/client.js";
import { A, B, C, link, remove, T, update } from "../../support/messages.js";
import { collect, testRuntime } from "../../support/workspace.js";

const PEOPLE = `${LOCAL}/people`;
const ADDRESS = "ann.lee@example.com";
const ANN = { kind: "email", value: " Ann.Lee@example.com " };
const BIG = '{"n":9007199254740993}';

test("a person is found, explained, exported and erased, and no log, job or change names them", async () => {
  const documents = ["UserSegment", "UserEmail", "UserProfile"];
  const { post, get, ask, run, mart, logs, dir } = await localConsole({ replication: { documents } });
  await feed(mart, [
    update("UserEmail", `${B}:hash-1`, T, { email: ADDRESS }),
    update("UserSegment", `${A}:1`, T + 1),
    remove("UserSegment", `${A}:1`, T + 2),
    JSON.stringify(update("UserProfile", `${A}:1:ann`, T + 3, "BIG")).replace('"BIG"', BIG),
    link(B, A, T + 4),
    update("UserSegment", `${C}:1`),
  ]);
  await mart.merge();

  const { found, people, merges, tables } = await post(`${PEOPLE}/search`, ANN);
  expect([found, people]).toEqual([true, [{ survivor: A, user_points: [A, B] }]]);
  expect(merges).toMatchObject([{ from: B, into: A }]);
  const profile = tables.find(({ table }) => table === "user_profile");
  expect(profile).toMatchObject({ total: 1, rows: [expect.arrayContaining([A, BIG])] });
  expect(profile.rows[0][profile.columns.indexOf("user_point_id")]).toBe(A);

  expect(await post(`${PEOPLE}/timeline`, { ...ANN, offset: 1, limit: 2 })).toMatchObject({
    items: [
      {
        number: 2,
        key: "segment_id=1",
        fate: "deleted",
        explanation: expect.stringMatching(
          /^they left segment 1 on .* UTC, because the platform removed them from it \(record 3\)$/,
        ),
      },
      { number: 3, op: "DELETE" },
    ],
    more: true,
    total: 5,
  });

  const filtered = await post(`${PEOPLE}/timeline`, {
    ...ANN,
    table: "user_segment",
    text: "Left segment 1",
  });
  expect(filtered).toMatchObject({
    items: [{ number: 2 }],
    total: 1,
    tables: expect.arrayContaining(["user_email"]),
  });

  const exported = await ask("POST", `${PEOPLE}/export`, ANN);
  expect(exported.headers).toMatchObject({
    "content-disposition": 'attachment; filename="person.json"',
    "cache-control": "no-store",
  });
  expect(exported.body.state.user_email).toMatchObject([{ email: ADDRESS }]);
  expect(exported.text).toContain(BIG);
  expect(exported.text).not.toContain(C);

  const preview = await run(`${PEOPLE}/erase-preview`, ANN);
  expect(preview.result).toMatchObject({ found: true, ids: { user_point: 2 }, tables: { user_email: 1 } });
  expect((await post(`${PEOPLE}/search`, ANN)).found).toBe(true);
  const erased = await run(`${PEOPLE}/erase`, { ...ANN, reference: "ticket 12" });
  expect(erased).toMatchObject({ state: "succeeded", result: preview.result });
  const receipt = await get(`${LOCAL}/receipts/${erased.result.receipts[0]}`);
  expect(receipt).toMatchObject({ reference: "ticket 12", removed: { user_email: 1 } });
  expect(receipt.by).toBe(erased.by);
  expect(await get(`${LOCAL}/receipts?reference=TICKET`)).toEqual({ items: [receipt], more: false });
  expect((await get(`${LOCAL}/receipts?reference=13`)).items).toEqual([]);

  expect((await post(`${PEOPLE}/search`, { kind: "user_point", value: B })).found).toBe(false);
  expect((await post(`${PEOPLE}/search`, { kind: "user_point", value: C })).found).toBe(true);
  expect((await ask("POST", `${PEOPLE}/export`, ANN)).status).toBe(404);
  expect((await get(`${LOCAL}/changes`)).items.map(({ action }) => action)).toEqual([
    "Started erasing a person",
    "Started a dry run of an erasure",
    "Exported a person's data",
  ]);
  const control = join(dir, "bucket/replication=local/control");
  const files = readdirSync(control, { recursive: true, encoding: "utf8" }).map((name) =>
    join(control, name),
  );
  const kept = [
    ...logs,
    ...files.flatMap((file) => (statSync(file).isFile() ? readFileSync(file, "utf8") : [])),
  ];
  expect(kept.join()).toContain(erased.id);
  expect(kept.join()).not.toMatch(new RegExp(`ann\\.lee|${A}|${B}`, "i"));
});

test("an identifier that can't be right is a fault of the form, and starts no job", async () => {
  const { ask, get, post, logs } = await localConsole();
  for (const route of ["search", "timeline", "export", "erase-preview", "erase"]) {
    for (const kind of ["user_point", "email", "account"]) {
      const { status, body } = await ask("POST", `${PEOPLE}/${route}`, { kind, value: "person-4711" });
      expect([status, body.fields]).toEqual([400, { value: expect.stringMatching(/^[a-z]/) }]);
    }
  }
  expect((await get(`${LOCAL}/jobs`)).items).toEqual([]);
  expect(logs.join()).not.toContain("person-4711");
  expect((await post(`${PEOPLE}/search`, ANN)).found).toBe(false);
  expect((await post(`${PEOPLE}/timeline`, ANN)).total).toBe(0);
  expect((await get(`${LOCAL}/receipts`)).items).toEqual([]);
});

test("a search doesn't wait for ever for a warehouse that is held", async () => {
  const { ask, mart, dir } = await localConsole();
  await feed(mart, [update("UserSegment", `${A}:1`)]);
  const held = await (await testRuntime({}, dir)).openWarehouse();
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    return held.close();
  });
  const answer = ask("POST", `${PEOPLE}/search`, ANN);
  while (vi.getTimerCount() === 0) await new Promise(setImmediate);
  vi.runAllTimers();
  expect(await answer).toMatchObject({ status: 409, text: expect.stringContaining("using the warehouse") });
});

const EMAILS = { replication: { documents: ["UserEmail"] } };
const addressOf = (id: string, email: string) => update("UserEmail", `${id}:hash`, T, { email });

test("an address takes its tracking calls too, and one that leads to nobody promises nothing", async () => {
  const { post, ask, run, mart } = await localConsole(EMAILS);
  await feed(mart, [
    addressOf(A, ADDRESS),
    { type: "identify", userId: "ann-7", traits: { email: ADDRESS } },
  ]);
  await mart.merge();
  const table = "signalsmith_events.identifies";
  expect((await post(`${PEOPLE}/search`, ANN)).taken).toMatchObject([
    { id: A },
    { kind: "user", id: "ann-7" },
  ]);
  expect((await post(`${PEOPLE}/export`, ANN)).events[table]).toHaveLength(1);
  expect((await run(`${PEOPLE}/erase`, ANN)).result.tables).toMatchObject({ user_email: 1, [table]: 1 });

  const { outcome, warnings } = await mart.erase({ email: ["nobody@example.com"], dryRun: true });
  expect([outcome, warnings.length]).toEqual(["nothing_done", 1]);
  const job = await run(`${PEOPLE}/erase`, { kind: "email", value: "nobody@example.com" });
  expect(job).toMatchObject({ state: "findings", outcome, warnings });
  const wrong = await ask("POST", `${PEOPLE}/search`, { ...ANN, more: [{ kind: "user_point", value: "x" }] });
  expect(Object.keys(wrong.body.fields)).toEqual(["more.0.value"]);
});

test("only who was shown is erased, though another gets the address meanwhile", async () => {
  const { post, run, mart } = await localConsole(EMAILS);
  await feed(mart, [addressOf(A, ADDRESS)]);
  await mart.merge();
  const { taken } = await post(`${PEOPLE}/search`, ANN);
  await feed(mart, [addressOf(B, ADDRESS)]);
  await mart.merge();
  const job = await run(`${PEOPLE}/erase`, { ...ANN, confirmed: taken });
  expect(job).toMatchObject({ outcome: "partly_done", result: { ids: { user_point: 1 } } });
  expect(await collect(mart.query("SELECT user_point_id FROM user_email"))).toEqual([{ user_point_id: B }]);
});

test("an export says that it left out a dead letter that names someone else too", async () => {
  const { ask, mart } = await localConsole(EMAILS);
  await feed(mart, [addressOf(A, ADDRESS), `broken ${A} ${B}`]);
  const { headers } = await ask("POST", `${PEOPLE}/export`, { kind: "user_point", value: A });
  expect(JSON.parse(headers["martsync-outcome"])).toEqual({
    outcome: "partly_done",
    warnings: expect.arrayContaining([expect.stringContaining("left out")]),
  });
});

test.each(["resumed", "followed by another"])(
  "an interrupted erasure is listed until it is %s, and each receipt has its own counts",
  async (how) => {
    const { get, run, mart } = await localConsole();
    await feed(
      mart,
      [`${A}:1`, `${B}:1`, `${B}:2`].map((id) => update("UserSegment", id)),
    );
    await mart.merge();
    const stopping = new AbortController();
    const stopped = mart.erase({
      userPoint: [A],
      reference: "first",
      signal: stopping.signal,
      onProgress: () => stopping.abort(),
    });
    await expect(stopped).rejects.toThrow();
    expect(await get(`${LOCAL}/erasures`)).toMatchObject([{ reference: "first" }]);
    if (how === "resumed") expect((await run(`${LOCAL}/erasures/resume`)).state).toBe("succeeded");
    await run(`${PEOPLE}/erase`, { kind: "user_point", value: B, reference: "second" });
    expect(await get(`${LOCAL}/erasures`)).toEqual([]);
    for (const [reference, rows] of Object.entries({ first: 1, second: 2 })) {
      expect((await get(`${LOCAL}/receipts?reference=${reference}`)).items).toMatchObject([
        { people: { user_point: 1 }, removed: { user_segment: rows, log_records: rows } },
      ]);
    }
  },
);
