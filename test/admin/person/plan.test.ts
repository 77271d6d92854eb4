import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { readEvents, WEB, write } from "../../support/calls.js";
import { id, iso, link, NOW, remove, T, update } from "../../support/messages.js";
import { collect, ingest, query, testRuntime, withOneConnection } from "../../support/workspace.js";
import { apiOf } from "./checks.js";
import { account, address, alias, identify, names, PLAN_SETTINGS, playPlan, seen } from "./plan-checks.js";

const open = async (events = {}) =>
  withOneConnection(await testRuntime({ ...PLAN_SETTINGS, events: { ...PLAN_SETTINGS.events, ...events } }));

test("an address leads to all of one person, and what may be someone else's is doubtful", async () => {
  await playPlan(await open());
});

test("an address on five user points, or on two user ids, takes none of them", async () => {
  const runtime = await open();
  await ingest(
    runtime,
    [1, 2, 3, 4, 5].map((n) => address(n, "info@example.org")),
  );
  await write(
    runtime,
    ["a", "b"].map((user) => identify(user, user, "info@example.org")),
  );
  const report = await apiOf(runtime).erase({ email: ["info@example.org"] });
  expect([report.taken, report.doubtful.length, report.outcome, report.led_to_nobody]).toEqual([
    [],
    7,
    "nothing_done",
    [],
  ]);
  expect(report.doubtful[0]).toEqual({
    kind: "user_point",
    id: id(1),
    flag: "--user-point",
    reason: expect.stringContaining("5 people"),
  });
  expect((await runtime.erasures.read()).version).toBe(0);
});

test("whoever gains the address between the question and the answer stays", async () => {
  const runtime = await open();
  await ingest(runtime, [address(1, "ann@example.org")]);
  await write(runtime, [identify("1", "ann", "ann@example.org")]);
  async function approve() {
    await ingest(runtime, [address(2, "ann@example.org")]);
    await write(runtime, [
      identify("2", "newcomer", "ann@example.org"),
      seen("3", "ann", "new"),
      seen("4", null, "new"),
    ]);
  }
  await apiOf(runtime).erase({ email: ["ann@example.org"], approve });
  expect(await query(runtime, "SELECT user_point_id FROM user_email")).toEqual([{ user_point_id: id(2) }]);
  expect(await query(runtime, "SELECT id FROM signalsmith_events.calls ORDER BY id")).toEqual([
    { id: "2" },
    { id: "4" },
  ]);
});

test("a plan that was shown earlier is held to, and whoever came since is doubtful", async () => {
  const runtime = await open();
  const [mart, email] = [apiOf(runtime), ["ann@example.org"]];
  await ingest(runtime, [address(1, "ann@example.org")]);
  const { taken: confirmed } = await mart.erase({ email, dryRun: true });
  await ingest(runtime, [address(2, "ann@example.org")]);
  await write(runtime, [identify("1", "newcomer", "ann@example.org")]);
  const { taken, doubtful } = await mart.erase({ email, confirmed });
  expect([names(taken), names(doubtful)]).toEqual([
    [`user_point ${id(1)}`],
    ["user newcomer", `user_point ${id(2)}`],
  ]);
  expect(await query(runtime, "SELECT user_point_id FROM user_email")).toEqual([{ user_point_id: id(2) }]);
});

test("an account and a user id lead to each other only under user_id_compartment", async () => {
  for (const [user_id_compartment, linked] of [
    [1201, true],
    [undefined, false],
  ]) {
    const runtime = await open({ user_id_compartment });
    await ingest(runtime, [account(1, "48213")]);
    await write(runtime, [seen("1", "48213.0")]);
    const byAccount = await apiOf(runtime).person({ account: ["1201:48213"] });
    expect([names(byAccount.taken).includes("user 48213.0"), names(byAccount.doubtful)]).toEqual([
      linked,
      linked ? [] : ["user 48213.0"],
    ]);
    expect((await apiOf(runtime).person({ userId: ["48213.0"] })).user_points).toEqual(linked ? [id(1)] : []);
  }
});

test("a claim is doubted when the account's user point holds only other addresses", async () => {
  const runtime = await open();
  await ingest(runtime, [account(1, "victim"), address(1, "victim@example.org")]);
  await write(runtime, [identify("claim", "victim", "thief@example.org")]);
  const { taken, doubtful } = await apiOf(runtime).person({ email: ["thief@example.org"] });
  expect([taken, names(doubtful)]).toEqual([[], ["user victim"]]);
});

test("an earlier user id is doubtful if anything says that it is someone else's", async () => {
  const runtime = await open();
  await ingest(runtime, [account(2, "with-account")]);
  const earlier = ["plain", "twice", "with-address", "with-account", "active"];
  await write(runtime, [
    ...earlier.flatMap((user) => [seen(user, user), alias(`from ${user}`, "ann", user)]),
    alias("again", "bob", "twice"),
    identify("address", "with-address", "bob@example.org"),
    seen("later", "active", undefined, { timestamp: iso(NOW + 1000) }),
  ]);
  const { taken, doubtful } = await apiOf(runtime).erase({ userId: ["ann"] });
  expect([names(taken), names(doubtful)]).toEqual([
    ["user ann", "user plain"],
    earlier
      .slice(1)
      .map((user) => `user ${user}`)
      .sort(),
  ]);
});

test("an address that redact has hashed is found, and a placeholder is refused", async () => {
  vi.stubEnv("PLAN_TEST_SECRET", "a secret that is long enough for hashing");
  const runtime = await open({
    hash_secret_env: "PLAN_TEST_SECRET",
    sources: [{ ...WEB, redact: { hash: ["traits.email"] } }],
  });
  await write(runtime, [identify("1", null, "Ann@example.org", "phone")]);
  await mergeEverything(runtime);
  expect(JSON.stringify(await readEvents(runtime))).not.toContain("example.org");
  expect(names((await apiOf(runtime).person({ email: ["Ann@example.org"] })).taken)).toEqual([
    "device phone",
  ]);
  for (const who of [
    { userId: ["undefined"] },
    { anonymousId: ["0000-0000"] },
    { emailHash: ["d41d8cd98f00b204e9800998ecf8427e"] },
  ])
    await expect(apiOf(runtime).erase(who)).rejects.toThrow("placeholder");
  vi.unstubAllEnvs();
  expect(await apiOf(runtime).erase({ email: ["Ann@example.org"], userId: ["ann"] })).toMatchObject({
    outcome: "partly_done",
    warnings: expect.arrayContaining([expect.stringContaining("PLAN_TEST_SECRET is not set")]),
  });
});

test("a dead letter that holds the address and names someone else stays, and a torn line hides no other", async () => {
  const runtime = await open();
  const broken = (email: string, more = {}) =>
    update("UserEmail", "no-uuid:h", T, { $email: email, ...more });
  await ingest(runtime, [
    broken("ann@example.org"),
    broken("ann@example.org", { cc: "bob@example.org" }),
    broken("joann@example.org"),
  ]);
  const { storage, layout } = runtime.lake;
  const [{ name, generation }] = await collect(storage.list(layout.deadLetters));
  await storage.replace(
    name,
    Buffer.concat([Buffer.from('{"at":"20\n'), (await storage.read(name)).bytes]),
    generation,
  );
  const report = await apiOf(runtime).erase({ email: ["ann@example.org"] });
  expect(report).toMatchObject({
    bucket: { dead_letters: 1 },
    doubtful: [{ kind: "dead_letter", id: name }],
  });
  expect(await collect(listDeadLetters(runtime.lake))).toHaveLength(3);
});

test("--deleted-before leaves alone whoever a link among the dead letters may name", async () => {
  const runtime = await open();
  await ingest(runtime, [
    ...[1, 2].flatMap((n) => [address(n, `${n}@example.org`), remove("UserPoint", id(n), T + 10)]),
    { ...link(id(1), id(3), T + 5), ts: "soon" },
  ]);
  const { taken, doubtful } = await apiOf(runtime).erase({ deletedBefore: NOW });
  expect([names(taken), names(doubtful)]).toEqual([[`user_point ${id(2)}`], [`user_point ${id(1)}`]]);
});

test("a dead letter that is theirs by its id stays if it is someone else's too", async () => {
  const runtime = await open();
  const cut = (message: object) => JSON.stringify(message).slice(0, -1);
  const track = (userId: string) => ({ type: "track", messageId: id(50), userId, anonymousId: "unseen" });
  await ingest(runtime, [
    cut(update("UserActivity", `${id(1)}:${id(51)}`)),
    cut(track("ann")),
    cut({ batch: [track("ann"), track("bob")] }),
    { ...link(id(1), id(2)), ts: "soon" },
  ]);
  const [mart, ann] = [apiOf(runtime), { userPoint: [id(1)], userId: ["ann"] }];
  for (const report of [await mart.erase({ ...ann, dryRun: true }), await mart.erase(ann)])
    expect(report).toMatchObject({
      outcome: "partly_done",
      bucket: { dead_letters: 2 },
      doubtful: [{ kind: "dead_letter" }, { kind: "dead_letter" }],
    });
  await mergeEverything(runtime);
  expect(await collect(listDeadLetters(runtime.lake))).toHaveLength(2);
  expect(await mart.erase({ userId: ["bob"] })).toMatchObject({
    outcome: "done",
    bucket: { dead_letters: 1 },
  });
});

test("each row of a file is one person, so what two rows share is doubtful", async () => {
  const runtime = await open();
  await write(runtime, [
    identify("1", "ann", "ann@example.org", "kiosk"),
    identify("2", "ann", "ann@work.example", "tablet"),
    seen("3", "ann-shop", "tablet"),
    identify("4", "bob", "bob@example.org", "kiosk"),
    identify("5", "stranger", "ann@example.org"),
    identify("6", "stranger", "bob@example.org"),
  ]);
  const file = join(runtime.dir, "requests.csv");
  writeFileSync(
    file,
    "Email,Email,User ID\nann@example.org,ann@work.example,ann-shop\n,,bob\nbob@example.org,,\n",
  );
  const { taken, doubtful } = await apiOf(runtime).person({ file: [file] });
  expect([names(taken), names(doubtful)]).toEqual([
    ["device tablet", "user ann", "user ann-shop", "user bob"],
    ["device kiosk", "user stranger"],
  ]);
});

test("a device stays doubtful once the other user has been erased", async () => {
  const runtime = await open();
  await write(runtime, [seen("1", "ann", "kiosk"), seen("2", "bob", "kiosk"), seen("3", null, "kiosk")]);
  await apiOf(runtime).erase({ userId: ["bob"] });
  expect(names((await apiOf(runtime).person({ userId: ["ann"] })).doubtful)).toEqual(["device kiosk"]);
});
