import { expect } from "vitest";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, readIds, WEB, write } from "../../support/calls.js";
import { id, iso, NOW, remove, T, update } from "../../support/messages.js";
import { ingest } from "../../support/workspace.js";
import { apiOf, exported } from "./checks.js";

export const PLAN_SETTINGS = {
  replication: { documents: ["UserEmail", "UserAccount"] },
  events: { sources: [WEB], rules: [{ table: "calls" }], user_id_compartment: 1201 },
};

export const address = (n: number, email: string, ts = T) =>
  update("UserEmail", `${id(n)}:h-${email.length}`, ts, { $email: email });
export const account = (n: number, user: string) => update("UserAccount", `${id(n)}:1201:${user}`);
export const seen = (messageId: string, userId: string | null, anonymousId?: string, more = {}) =>
  collected(call(messageId, { event: "Viewed", userId, anonymousId, ...more }));
export const identify = (
  messageId: string,
  userId: string | null,
  email: string,
  anonymousId?: string,
  ts = NOW,
) =>
  collected(
    call(messageId, { type: "identify", userId, anonymousId, traits: { email }, timestamp: iso(ts) }),
  );
export const alias = (messageId: string, userId: string, previousId: string) =>
  collected(call(messageId, { type: "alias", userId, previousId }));

export const names = (list: { kind: string; id: string }[]) =>
  list.map(({ kind, id }) => `${kind} ${id}`).sort();

/** Each is how something stores an address, and how someone asks for it. */
export const SPELLINGS = [
  ["İLK@example.org", "ilk@example.org"],
  ["οδυσσευς@example.org", "ΟΔΥΣΣΕΥΣ@example.org"],
  ["rene\u0301e@example.org", "REN\u00c9E@example.org"],
  ["\u200bbo\u00adb@example.org\t", "bob@example.org"],
  [" Eve@Example.ORG", "eve@example.org\u200e"],
];

/** For any warehouse. */
export async function playPlan(runtime) {
  const mart = apiOf(runtime);
  await ingest(runtime, [
    address(1, "ann@example.org", T + 5),
    account(1, "ann-shop"),
    address(2, "ann@example.org"),
    remove("UserEmail", `${id(2)}:h-15`, T + 1),
    update("UserEmail", "no-uuid:h", T, { $email: "ann@example.org" }),
    ...SPELLINGS.map(([stored], n) => address(10 + n, stored)),
  ]);
  await write(runtime, [
    identify("ann", "ann-1", "Ann@Example.org", "laptop"),
    seen("ann-anonymous", null, "laptop"),
    seen("ann-guest", "guest-1"),
    alias("ann-alias", "ann-1", "guest-1"),
    seen("ann-shop", "ann-shop", "00000000-0000-0000-0000-000000000000"),
    seen("ann-kiosk", "ann-1", "kiosk"),
    seen("junk", "undefined", "laptop"),
    seen("stranger-zero", null, "00000000-0000-0000-0000-000000000000"),
    seen("stranger-kiosk", null, "kiosk"),
    identify("stranger", "stranger", "stranger@example.org", "kiosk", NOW + 1000),
    identify("stranger-claimed", "stranger", "ann@example.org"),
    ...SPELLINGS.map(([stored], n) => identify(`spelled-${n}`, `spelled-${n}`, stored)),
  ]);
  await mergeEverything(runtime);

  const spelled = await mart.person({ email: SPELLINGS.map(([, asked]) => asked) });
  expect(names(spelled.taken)).toEqual(
    [...SPELLINGS.keys()].flatMap((n) => [`user spelled-${n}`, `user_point ${id(10 + n)}`]).sort(),
  );

  const ann = { email: ["ann@example.org"] };
  const plan = {
    taken: ["device laptop", "user ann-1", "user ann-shop", "user guest-1", `user_point ${id(1)}`],
    doubtful: ["device kiosk", "user stranger", `user_point ${id(2)}`],
  };
  const { summary, json } = await exported(runtime, ann);
  expect(json).not.toContain("stranger");
  expect(summary.counts.dead_letters).toBe(1);
  for (const { taken, doubtful, outcome } of [
    summary,
    await mart.erase({ ...ann, dryRun: true }),
    await mart.erase(ann),
  ])
    expect({ taken: names(taken), doubtful: names(doubtful), outcome }).toEqual({
      ...plan,
      outcome: "partly_done",
    });
  expect((await readIds(runtime)).calls.filter((name) => !name.startsWith("spelled"))).toEqual([
    "junk",
    "stranger",
    "stranger-claimed",
    "stranger-kiosk",
    "stranger-zero",
  ]);
  expect(await mart.erasureReceipts()).toMatchObject([{ doubtful: 3, removed: { dead_letters: 1 } }]);
  // The former holder is now the only one, and still isn't taken.
  expect((await mart.erase(ann)).taken).toEqual([]);
}
