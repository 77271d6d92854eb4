// Seeded histories in which the test knows whose each record is, and martsync has only the records.
import { expect, test } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { readLogFile } from "../../../shared/lake/log-reader.js";
import { trackingEvent } from "../../../shared/model/calls/record.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { write } from "../../support/calls.js";
import { id, link, remove, T, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  testRuntime,
  withOneConnection,
} from "../../support/workspace.js";
import { apiOf, exported } from "./checks.js";
import { account, address, alias, identify, PLAN_SETTINGS, seen } from "./plan-checks.js";

const PEOPLE = 8;
const THIEF = "thief@example.org";
const ZERO = "00000000-0000-0000-0000-000000000000";
const emailOf = (n: number) => `p${n}@example.org`;
/** Person `n` has the user points 100 + n and 200 + n. */
const pointsOf = (n: number) => [id(100 + n), id(200 + n)];

/** `entangled` are those whose ids or address someone else has used. Everyone says who they are before anyone lies. */
function randomHistory(random: Random) {
  const [operations, calls, entangled] = [[], [], new Set([0])];
  const add = (n: number, make, ...rest) => calls.push(make(`of-${n}/${calls.length}`, ...rest));
  for (let n = 0; n < PEOPLE; n++) {
    const [survivor, earlier] = pointsOf(n);
    operations.push(address(random.pick([100, 200]) + n, emailOf(n)), link(earlier, survivor));
    if (n > 0) operations.push(account(100 + n, `user-${n}`));
    operations.push(update("UserEmail", `of-${n}/:h`, T, { $email: emailOf(n) }));
    add(n, identify, `user-${n}`, emailOf(n), `phone-${n}`);
    add(n, seen, null, `phone-${n}`);
    add(n, seen, `guest-${n}`, ZERO);
    add(n, alias, `user-${n}`, `guest-${n}`);
  }
  const tangles = {
    sharedAddress: (a, b) => operations.push(address(100 + a, emailOf(b).toUpperCase())),
    formerAddress: (a, b) =>
      operations.push(
        update("UserEmail", `${id(100 + a)}:old`, T, { $email: emailOf(b) }),
        remove("UserEmail", `${id(100 + a)}:old`, T + 1),
      ),
    sharedDevice(a, b) {
      for (const n of [a, b]) for (const user of [`user-${n}`, null]) add(n, seen, user, `kiosk-${a}-${b}`);
    },
    claimedUser: (a, b) => add(b, identify, `user-${b}`, emailOf(a)),
    claimedDevice: (a, b) => add(a, seen, `user-${a}`, `phone-${b}`),
    claimedAlias: (a, b) => add(a, alias, `user-${a}`, random.pick([`user-${b}`, `guest-${b}`])),
  };
  // Someone of whom nothing is held claims the one user id that has no account.
  add(0, identify, "user-0", THIEF);
  // Two people are left in peace.
  for (const tangle of Object.values(tangles).filter(() => random.chance(70))) {
    const a = random.below(PEOPLE - 2);
    const b = (a + 1 + random.below(PEOPLE - 3)) % (PEOPLE - 2);
    tangle(a, b);
    entangled.add(a).add(b);
  }
  return { operations, calls, entangled };
}

/** Every log record, dead letter and row, each with its owner and the id that it is under. */
async function everything(runtime) {
  const { lake, selection } = runtime;
  const items = (await collect(listDeadLetters(lake))).map(({ data }) => ({ id: atob(data) }));
  for (const type of [...selection.logged, trackingEvent])
    for (const name of await objectNames(runtime, lake.layout.logPrefix(type)))
      items.push(...(await collect(readLogFile(lake.storage, type, name))).flat());
  for (const table of ["user_email", "user_account", "user_email_log", "signalsmith_events.calls"])
    items.push(...(await query(runtime, `FROM ${table}`)));
  return items
    .map((item) => ({
      owner: [...Array(PEOPLE).keys()].find(
        (n) => pointsOf(n).includes(item.user_point_id) || item.id?.includes(`of-${n}/`),
      ),
      under: item.user_point_id ?? item.user_id ?? item.anonymous_id,
      text: JSON.stringify(item, (_, value) => (typeof value === "bigint" ? String(value) : value)),
    }))
    .sort((a, b) => a.text.localeCompare(b.text));
}

const seeds = import.meta.env.MODE === "long" ? [...Array(30).keys()] : [1, 2];

test.each(seeds)("in history %i each request takes all of one person, and nobody else", async (seed) => {
  const random = new Random(seed);
  const runtime = await withOneConnection(await testRuntime(PLAN_SETTINGS));
  const { operations, calls, entangled } = randomHistory(random);
  await ingest(runtime, operations);
  await write(runtime, calls);
  await mergeEverything(runtime);
  let before = await everything(runtime);
  expect(before.filter(({ owner }) => owner === undefined)).toEqual([]);

  expect((await exported(runtime, { email: [THIEF] })).json).not.toContain("of-0/");

  // The last one is never erased.
  for (let n = 0; n < PEOPLE - 1; n++) {
    const who = { email: [emailOf(n)] };
    const { json, summary } = await exported(runtime, who);
    expect(
      json.match(/of-\d+\//g)?.filter((mark) => mark !== `of-${n}/`),
      `export of ${n}`,
    ).toEqual([]);
    const { taken, doubtful, outcome } = await apiOf(runtime).erase(who);
    expect({ taken, doubtful }).toEqual({ taken: summary.taken, doubtful: summary.doubtful });

    const after = await everything(runtime);
    const ofOthers = (items) => items.filter(({ owner }) => owner !== n);
    expect(ofOthers(after), `others than ${n}`).toEqual(ofOthers(before));
    // Nothing is followed from a doubtful id, so what only that leads to stays with it.
    const doubted = new Set(doubtful.map(({ id }) => id));
    const excused = ({ under }) =>
      doubted.has(under) || doubted.has(pointsOf(n).includes(under) ? id(100 + n) : under && `user-${n}`);
    expect(
      after.filter((item) => item.owner === n && !excused(item)),
      `left of ${n}`,
    ).toEqual([]);
    expect(outcome).toBe(doubtful.length > 0 ? "partly_done" : "done");
    if (!entangled.has(n)) expect(doubtful).toEqual([]);
    before = after;
  }
});
