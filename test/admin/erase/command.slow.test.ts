import { hash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { open } from "../../../shared/api.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { call, collected, WEB, write } from "../../support/calls.js";
import { martsync } from "../../support/command.js";
import { A, B, C, id, link, update } from "../../support/messages.js";
import { ingest, objectNames, testRuntime, withOverrides } from "../../support/workspace.js";
import { ERASE_SETTINGS, STAYS, TRAFFIC, userPoint } from "./checks.js";

const contents = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((name) => statSync(join(dir, name)).isFile())
    .map((name) => `${name} ${hash("md5", readFileSync(join(dir, name)))}`);

test("a dry run changes nothing and counts what the erasure then removes; the receipt has no id in it", async () => {
  const runtime = await testRuntime({ events: { sources: [WEB] } });
  const mart = await open({ dir: runtime.dir });
  await ingest(runtime, [...TRAFFIC, `broken ${A}`]);
  await write(runtime, [collected(call("1", { userId: "leaver", anonymousId: "phone" }))]);
  const request = { userPoint: [C, id(99)], userId: ["leaver", "typo"], anonymousId: ["phone"] };
  async function dryRun() {
    const before = contents(runtime.dir);
    const report = await mart.erase({
      ...request,
      dryRun: true,
      approve: () => Promise.reject(new Error("asked")),
    });
    expect(contents(runtime.dir)).toEqual(before);
    return report;
  }
  expect(await dryRun()).toMatchObject({ ids: { user_point: 2 }, tables: {}, dry_run: true });
  await mart.merge();
  await ingest(runtime, [link(C, B)]);
  const { ids, bucket, not_found, tables } = await dryRun();
  expect({ ids, bucket, not_found, tables }).toMatchObject({
    ids: { user_point: 4, anonymous: 1 },
    bucket: { log_records: 6, dead_letters: 1 },
    not_found: [id(99), "typo"],
    tables: { user_segment: 3, "signalsmith_events.tracks": 1 },
  });

  const steps: string[] = [];
  const onProgress = ({ step, done, total }) => steps.push(`${step.split(" ")[0]} ${done}/${total}`);
  const report = await mart.erase({ ...request, reference: "DSR-7", onProgress });
  expect(report).toMatchObject({ ids, bucket, not_found, dry_run: false });
  expect(steps).toContainEqual(expect.stringMatching(/^cleaning 1\/[2-9]$/));
  await mart.allowAgain({ userId: ["leaver"] });
  expect(await mart.erasureReceipts({ reference: "DSR-7" })).toMatchObject([
    { id: report.receipts[0], action: "erase", people: ids, removed: { user_segment: 3, log_records: 6 } },
  ]);
  const receipts = JSON.stringify(await mart.erasureReceipts());
  expect(receipts).toContain(hash("sha256", "user:leaver"));
  expect(receipts).toContain("allow_again");
  expect(receipts).not.toMatch(new RegExp(`leaver|phone|${C}`));
});

test("an id that only a table still holds is found, and tables without the person get no DELETE", async () => {
  const runtime = await testRuntime(ERASE_SETTINGS);
  await ingest(runtime, [update("UserSegment", `${A}:1`), link(C, STAYS)]);
  await merge(runtime);
  for (const name of await objectNames(runtime)) await runtime.lake.storage.delete(name);
  const deletes: string[] = [];
  const watched = withOverrides(runtime, (real) => ({
    execute(statement) {
      if (statement.step === "erase_rows") deletes.push(statement.sql.split("\n")[0]);
      return real.execute(statement);
    },
  }));
  expect((await erase(watched, [userPoint(A), userPoint(B)])).not_found).toEqual([B]);
  expect(deletes.join()).toContain("user_segment");
  expect(deletes.join()).not.toContain("user_point_parent");
});

test("the command names what it didn't find, asks before it allows again, and carries the list", async () => {
  const [here, there] = [await testRuntime(), await testRuntime()];
  await ingest(here, TRAFFIC);
  const run = (...args: string[]) => martsync(["erase", "--dir", here.dir, ...args]);
  expect(await run("--user-point", A, "--user-id", "typo", "--reference", "DSR-9", "--yes")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('nothing was found for "typo"'),
  });
  expect(await run("--allow-again", "--user-point", A)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("consent"),
  });
  expect(await run("--allow-again", "--dry-run", "--user-point", A, "--yes")).toMatchObject({ status: 2 });
  expect((await run("--receipts")).stdout).toMatch(/erase .* DSR-9 +2 user points, 1 user id +3\n$/);
  const file = join(here.dir, "list.json");
  await run("--export-list", file);
  expect(await martsync(["erase", "--dir", there.dir, "--import-list", file, "--yes"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("now has 3 ids"),
  });
  expect(await ingest(there, TRAFFIC)).toMatchObject({ filtered: 3 });
});
