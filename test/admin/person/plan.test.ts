import { expect, test, vi } from "vitest";
import { Random } from "../../../cli/sample/random.js";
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

/** Each call's id begins with the number of the person whose it is. Everyone has said who they are before anyone lies. */
function randomCalls(random: Random, people: number) {
  const calls = [];
  const add = (n: number, make, ...rest) => calls.push(make(`${n}/${calls.length}`, ...rest));
  for (let n = 0; n < people; n++) {
    const email = random.chance(25) ? "family@example.org" : `p${n}@example.org`;
    add(n, identify, `user-${n}`, email, `phone-${n}`);
    add(n, seen, null, `phone-${n}`);
    const device = random.pick(["kiosk", "0"]);
    if (random.chance(50)) for (const user of [`user-${n}`, null]) add(n, seen, user, device);
    if (random.chance(50)) {
      add(n, seen, `guest-${n}`);
      add(n, alias, `user-${n}`, `guest-${n}`);
    }
  }
  // The kiosk is known to be shared.
  for (const n of [0, 1]) add(n, seen, `user-${n}`, "kiosk");
  for (let lies = 0; lies < 3; lies++) {
    const [liar, victim] = [random.below(people), random.below(people)];
    if (liar === victim) continue;
    if (random.chance(50)) add(victim, identify, `user-${victim}`, `p${liar}@example.org`);
    else
      add(
        liar,
        random.chance(50) ? alias : seen,
        `user-${liar}`,
        random.pick([`user-${victim}`, `phone-${victim}`]),
      );
  }
  return calls;
}

test.each([1, 2, 3])(
  "in history %i no request takes a call of anyone else's, and what it leaves is doubtful or nobody's",
  async (seed) => {
    const runtime = await open();
    const people = 8;
    await write(runtime, randomCalls(new Random(seed), people));
    await mergeEverything(runtime);
    const rows = (await readEvents(runtime))["signalsmith_events.calls"];
    let found = 0;
    for (let n = 0; n < people; n++) {
      const email = `p${n}@example.org`;
      const { tables, doubtful } = await apiOf(runtime).person({ email: [email] });
      const taken = (tables["signalsmith_events.calls"] ?? []).map((row) => row.id);
      expect(
        taken.filter((call) => !call.startsWith(`${n}/`)),
        email,
      ).toEqual([]);
      found += taken.length;
      const isDoubted = (value) => doubtful.some(({ id }) => id === value);
      const hasIt = rows.some((row) => row.user_id === `user-${n}` && row.traits?.email === email);
      // Nothing is followed from a doubtful id.
      if (!hasIt || isDoubted(`user-${n}`)) continue;
      const left = rows.filter((row) => row.id.startsWith(`${n}/`) && !taken.includes(row.id));
      expect(
        left.filter((row) => !isDoubted(row.user_id ?? row.anonymous_id) && row.anonymous_id !== "0"),
        email,
      ).toEqual([]);
    }
    expect(found).toBeGreaterThan(5);
  },
);
