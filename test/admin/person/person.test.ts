import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { openFixture } from "../../formats/fixtures.js";
import { call, collected, write } from "../../support/calls.js";
import { martsync } from "../../support/command.js";
import { A, B, C, link, T, update } from "../../support/messages.js";
import {
  ingest,
  query,
  tempDir,
  testRuntime,
  withOneConnection,
  withOverrides,
} from "../../support/workspace.js";
import {
  ACCOUNT,
  ANN,
  ANN_AND_OTHER,
  apiOf,
  expireLog,
  exported,
  OTHER,
  PERSON_SETTINGS,
  playRequests,
} from "./checks.js";

test("an access request and an erasure request leave no identifier in a statement or a log entry", async () => {
  const statements: string[] = [];
  const runtime = withOverrides(await withOneConnection(await testRuntime(PERSON_SETTINGS)), (real) => ({
    query: (statement) => {
      statements.push(statement.sql);
      return real.query(statement);
    },
  }));
  await playRequests(runtime);
  const told = `${statements.join("\n")}${JSON.stringify(runtime.logs)}`.toLowerCase();
  expect(
    [A, "neil", "bob@", "shop-38", "tablet", hash("sha1", ANN)].filter((word) => told.includes(word)),
  ).toEqual([]);
  expect(
    (await apiOf(runtime).erasureReceipts()).map(
      ({ identifiers, deleted_before }) => identifiers ?? deleted_before,
    ),
  ).toEqual([[{ kind: "email", digest: hash("sha256", `email:${ANN}`) }], "2026-06-21T14:00:00.000Z"]);
});

test("identifiers lead to people before any merge, and after their files have expired", async () => {
  const runtime = await testRuntime(PERSON_SETTINGS);
  await ingest(runtime, [
    ...ANN_AND_OTHER,
    update("UserEmail", `${OTHER}:salted`, T + 1, { $email: "robert@example.com" }),
    // A second link of one id doesn't hold.
    link(B, OTHER, T + 9_000_000),
  ]);
  const who = { email: [ANN, "bob@example.com"], account: [`7:${ACCOUNT}`] };
  const people = [
    { survivor: A, user_points: [A, B] },
    { survivor: OTHER, user_points: [OTHER] },
  ];
  expect(await apiOf(runtime).person(who)).toMatchObject({ people, tables: {}, not_found: [] });
  const records = async () =>
    Object.values((await exported(runtime, who)).document.log)
      .flat()
      .map((record) => JSON.stringify(record))
      .sort();
  const log = await records();
  await merge(runtime);
  await expireLog(runtime);
  expect(await apiOf(runtime).person({ ...who, limit: 1 })).toMatchObject({
    people,
    not_found: [],
    tables: { user_account: [{}] },
    row_counts: { user_account: 2 },
  });
  expect(await records()).toEqual(log);
});

test("where the log table has no copy, history's versions outlast the files", async () => {
  const real = await withOneConnection(await testRuntime({ replication: { documents: ["UserSegment"] } }));
  await ingest(real, [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:1`, T + 1)]);
  await merge(real);
  await expireLog(real);
  const runtime = withOverrides(real, ({ logs }) => ({ logs: { ...logs, copyOf: undefined } }));
  const { records } = await apiOf(runtime).explainPerson({ userPoint: [A] });
  expect(records.map(({ fate, file }) => [fate, file])).toEqual([
    ["superseded", null],
    ["state", null],
  ]);
});

test("what the first release stored is looked up as it is, and explained once it is migrated", async () => {
  const { runtime } = await openFixture(1);
  const [row] = await query(runtime, "SELECT user_point_id, email_hash FROM user_email ORDER BY 1 LIMIT 1");
  const who = { emailHash: [row.email_hash] };
  expect((await apiOf(runtime).person(who)).tables.user_email).toContainEqual(expect.objectContaining(row));
  await expect(apiOf(runtime).explainPerson(who)).rejects.toThrow('run "martsync merge" first');
});

test("an export has their dead letters and exact numbers, and nothing of anyone else", async () => {
  const runtime = await testRuntime({ events: PERSON_SETTINGS.events });
  const profile = `{"ts":${T},"doc_type":"UserProfile","doc_id":"${A}:1","op":"UPDATE","value":{"n":\n12345678901234567890123}}`;
  await ingest(runtime, [profile, profile, `broken ${A}`, `broken ${OTHER}`, `broken ${A} ${OTHER}`]);
  await write(runtime, [
    collected({ batch: [call("hers", { userId: "ann" }), call("his", { userId: "bob" })] }),
  ]);
  const { storage, layout } = runtime.lake;
  await storage.create(layout.logName(userSegment, T, "1", 0), Buffer.from("not Avro"));
  const { document, json, summary } = await exported(runtime, { userPoint: [A], userId: ["ann"] });
  expect(json.match(/"n":12345678901234567890123\}/g)).toHaveLength(2);
  expect(document.dead_letters.map(({ text, calls, withheld }) => text ?? calls ?? withheld).sort()).toEqual([
    `broken ${A}`,
    "it also names someone else",
    [JSON.stringify(call("hers", { userId: "ann" }))],
  ]);
  expect([json.includes(OTHER), json.includes("bob"), summary.withheld.length]).toEqual([false, false, 3]);
});

test("the command shows nobody for a device that two people have, exits with 3 for nobody, and shows whom it would erase", async () => {
  const runtime = await testRuntime();
  await ingest(runtime, ANN_AND_OTHER);
  const out = tempDir();
  const run = (...args: string[]) => martsync([...args, "--dir", runtime.dir]);

  expect(await run("person", "--device", "net:9:tablet")).toMatchObject({
    status: 3,
    stdout: "",
    stderr: expect.stringContaining(`martsync person --user-point ${OTHER}`),
  });
  expect(await run("person", "--user-point", A, "--user-point", OTHER)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(
      new RegExp(`${B} was merged into it.*User point ${OTHER}.*No table has a row`, "s"),
    ),
  });
  expect(await run("person", "--user-point", C, "--export", join(out, "nobody.json"))).toMatchObject({
    status: 3,
  });
  const file = join(out, "ann.json");
  expect(await run("person", "--email", ANN, "--export", file)).toMatchObject({ status: 0 });
  expect([readdirSync(out), statSync(file).mode & 0o777]).toEqual([["ann.json"], 0o600]);
  expect(JSON.parse(readFileSync(file, "utf8")).user_points).toEqual([A, B]);

  expect(await run("erase", "--user-point", B)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(new RegExp(`^User point ${A}.*add --yes`, "s")),
  });
  expect(await run("erase", "--email", "eve@example.com")).toMatchObject({
    status: 3,
    stdout: expect.stringMatching(/nobody to erase.*Receipt/s),
  });
});
