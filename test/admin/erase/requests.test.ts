import { expect, test } from "vitest";
import { listReceipts } from "../../../shared/lake/erasure/requests.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { readIds, write } from "../../support/calls.js";
import { id, NOW, remove, T, update } from "../../support/messages.js";
import { ingest, objectNames, query, testRuntime, withOneConnection } from "../../support/workspace.js";
import { apiOf } from "../person/checks.js";
import { account, address, identify, PLAN_SETTINGS, seen } from "../person/plan-checks.js";
import { bucketText, expectNoTrace } from "./checks.js";

const open = async () => withOneConnection(await testRuntime(PLAN_SETTINGS));

/** Gets as far as a request can without the warehouse. */
async function interrupted(runtime, options: object) {
  const down = { ...runtime, openWarehouse: () => Promise.reject(new Error("down")) };
  await expect(apiOf(down).erase(options)).rejects.toThrow("down");
}

test("a request that nobody is asked about is recorded, as hashes, before it is resolved", async () => {
  const runtime = await open();
  await ingest(runtime, [
    address(1, "annabel@example.org"),
    address(2, "annabel@example.org"),
    remove("UserEmail", `${id(2)}:h-19`, T + 1),
    account(3, "customer-38"),
    address(4, "gone@example.org"),
    remove("UserPoint", id(4), T + 1),
    update("UserEmail", "no-uuid:h", T, { $email: "annabel@example.org" }),
  ]);
  await write(runtime, [
    identify("1", "ann-1", "Annabel@example.org", "laptop"),
    seen("2", null, "laptop"),
    seen("3", "48213.0"),
    seen("4", "only-in-calls"),
    seen("stays", "bob"),
  ]);
  await mergeEverything(runtime);
  await interrupted(runtime, { email: ["annabel@example.org"] });
  await interrupted(runtime, { account: ["1201:customer-38", "1201:only-in-calls"], userId: ["48213.00"] });
  await interrupted(runtime, { deletedBefore: NOW });
  const { storage, layout } = runtime.lake;
  const names = await objectNames(runtime, layout.control("erase-requests/"));
  expect(names).toHaveLength(3);
  for (const name of names)
    expect(String((await storage.read(name)).bytes)).not.toMatch(/annabel|customer|only-in|"48213/);

  expect(await apiOf(runtime).erase({ resume: true })).toMatchObject({
    outcome: "partly_done",
    doubtful: [{ id: id(2) }],
    bucket: { dead_letters: 1 },
  });
  await expectNoTrace(runtime, [id(1), id(3), id(4), "laptop"]);
  expect((await readIds(runtime)).calls).toEqual(["stays"]);
  expect(await query(runtime, "SELECT DISTINCT user_point_id AS id FROM user_email_log")).toEqual([
    { id: id(2) },
  ]);
});

test("requests that are finished together each get their own counts", async () => {
  const runtime = await open();
  await ingest(runtime, [address(1, "a@example.org"), address(2, "b@example.org"), `broken ${id(2)}`]);
  await ingest(runtime, [address(2, "bb@example.org")]);
  await mergeEverything(runtime);
  await interrupted(runtime, { userPoint: [id(1)], reference: "first" });
  const report = await apiOf(runtime).erase({ email: ["b@example.org"], reference: "second" });
  const receipts = Object.fromEntries((await listReceipts(runtime.lake)).map((one) => [one.reference, one]));
  const counts = (rows: number, dead_letters: number) => ({
    people: { user_point: 1 },
    removed: { user_email: rows, log_files: rows, log_records: rows, dead_letters },
  });
  expect(receipts).toMatchObject({
    first: { ...counts(1, 0), resumed: true },
    second: { ...counts(2, 1), resumed: false },
  });
  expect(report).toMatchObject({ ids: { user_point: 1 }, tables: { user_email: 2 } });
  expect(await bucketText(runtime)).not.toContain(`{"${receipts.first.id}"`);
});
