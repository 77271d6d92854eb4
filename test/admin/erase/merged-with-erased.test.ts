import { hash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { discard, findLetters } from "../../../shared/admin/replay/discard.js";
import { replay } from "../../../shared/admin/replay/replay.js";
import { checkErasures } from "../../../shared/admin/status/erasure-check.js";
import { createIntake } from "../../../shared/ingest/create-intake.js";
import { Batch } from "../../../shared/ingest/intake.js";
import { listDeadLetters } from "../../../shared/lake/dead-letters.js";
import { avroSchemaOf } from "../../../shared/model/documents/avro-schema.js";
import { userEmail } from "../../../shared/model/documents/types/user-email.js";
import { userPointParent } from "../../../shared/model/documents/types/user-point-parent.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { writeContainer } from "../../support/avsc.js";
import { A, asMessage, B, C, HOUR, id, link, NOW, remove, T, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  testRuntime,
  withOneConnection,
} from "../../support/workspace.js";
import { apiOf } from "../person/checks.js";
import { account, address } from "../person/plan-checks.js";
import { bucketText, expectNoTrace } from "./checks.js";

const SETTINGS = { replication: { documents: ["UserEmail", "UserAccount", "UserActivity"] } };
const ANN = "ann@example.org";
const open = async () => withOneConnection({ ...(await testRuntime(SETTINGS)), wallClock: () => NOW });

async function named(runtime) {
  const letters = await collect(listDeadLetters(runtime.lake));
  expect(letters.filter(({ code }) => code !== "merged_with_erased")).toEqual([]);
  return letters.map(({ data }) => atob(data)).sort();
}

test("a link with an erased user point leaves only the other id, until that is erased or the letter discarded", async () => {
  const runtime = await open();
  const mart = apiOf(runtime);
  await ingest(runtime, [address(1, ANN)]);
  await mart.erase({ userPoint: [A, id(4)] });
  expect(
    await ingest(runtime, [link(A, B), link(A, B), { ...link(C, A), ts: "soon" }, link(id(4), A)]),
  ).toMatchObject({
    dead_letters: 3,
    filtered: 1,
  });
  expect(await replay(runtime)).toMatchObject({ dead_letters: 2 });
  await merge(runtime);
  expect(await named(runtime)).toEqual([B, C]);
  await expectNoTrace(runtime, [A]);
  expect((await checkErasures(runtime)).warnings).toEqual([
    expect.stringMatching(/: 2; .*merged_with_erased/),
  ]);

  expect(await mart.erase({ userPoint: [B] })).toMatchObject({
    outcome: "done",
    bucket: { dead_letters: 1 },
  });
  expect(await discard(runtime.lake, await findLetters(runtime.lake, ["merged_with_erased"]))).toBe(1);
  expect((await checkErasures(runtime)).warnings).toEqual([]);
});

test("so does a link that was held through the erasure, or whose file lands after it", async () => {
  const [runtime, elsewhere] = [await open(), await testRuntime(SETTINGS)];
  const batch = new Batch(await createIntake(runtime));
  batch.add(asMessage(link(A, B)));
  await ingest(elsewhere, [link(C, A)]);
  await apiOf(runtime).erase({ userPoint: [A] });
  await batch.commit();
  cpSync(join(elsewhere.dir, "bucket"), join(runtime.dir, "bucket"), { recursive: true });
  await merge(runtime);
  expect(await named(runtime)).toEqual([B, C]);
  await expectNoTrace(runtime, [A]);
});

test("so does a link in a quarantined file, whether that came before the erasure or after", async () => {
  const runtime = await open();
  const { storage, layout } = runtime.lake;
  async function dropUnfitFile(offset: number, other: string) {
    const records = [other, "$(no user point)"].map((parent_user_point_id) => ({
      ts: 2n ** 62n,
      op: "UPDATE",
      user_point_id: A,
      parent_user_point_id,
    }));
    const bytes = await writeContainer(JSON.parse(avroSchemaOf(userPointParent)), records);
    await storage.create(layout.logName(userPointParent, NOW, "0", offset), bytes);
    expect((await merge(runtime)).quarantined).toHaveLength(1);
  }
  await dropUnfitFile(1, B);
  await apiOf(runtime).erase({ userPoint: [A], dryRun: true });
  expect(await named(runtime)).toEqual([]);
  await apiOf(runtime).erase({ userPoint: [A] });
  await dropUnfitFile(2, C);
  expect(await named(runtime)).toEqual([B, C]);
  await expectNoTrace(runtime, [A]);
});

test("a late record can't bring an erased address or account back under a new user point", async () => {
  const runtime = await open();
  const former = [address(2, ANN), remove("UserEmail", `${id(2)}:h-15`, T + 1)];
  await ingest(runtime, [address(1, ANN), account(1, "48213"), ...former]);
  await apiOf(runtime).erase({ email: [ANN], account: ["1201:48213"] });

  const late = [
    address(11, "Ann@Example.org"),
    update("UserEmail", `${id(12)}:${hash("md5", ANN).toUpperCase()}`),
    account(13, "48213.0"),
    update("UserActivity", `${id(14)}:${id(90)}`, T, { $compartment_id: "1201", $user_account_id: "48213" }),
  ];
  const others = [...former, address(21, ANN, NOW + HOUR), update("UserAccount", `${id(22)}:7:48213`)];
  expect(await ingest(runtime, [...late, ...others])).toMatchObject({ dead_letters: 4, written: 4 });

  // The same in a file of the platform's own.
  const elsewhere = await testRuntime(SETTINGS);
  await ingest(elsewhere, [address(15, ANN), address(23, "bob@example.org")]);
  const [name] = await objectNames(elsewhere, elsewhere.lake.layout.logPrefix(userEmail));
  const { bytes } = await elsewhere.lake.storage.read(name);
  await runtime.lake.storage.create(runtime.lake.layout.logName(userEmail, NOW, "0", 0), bytes);
  await merge(runtime);

  expect(await named(runtime)).toEqual([11, 12, 13, 14, 15].map(id));
  expect(await query(runtime, "SELECT user_point_id AS id FROM user_email ORDER BY 1")).toEqual([
    { id: id(21) },
    { id: id(23) },
  ]);
  expect(await bucketText(runtime)).not.toContain("Ann@");
});
