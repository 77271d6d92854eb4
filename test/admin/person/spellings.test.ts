import { expect, test } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import { normalAddress } from "../../../shared/model/identity.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { readIds, write } from "../../support/calls.js";
import { id, update } from "../../support/messages.js";
import { ingest, testRuntime, withOneConnection } from "../../support/workspace.js";
import { apiOf } from "./checks.js";
import { account, alias, PLAN_SETTINGS, seen } from "./plan-checks.js";
import { playSpellings, randomAddresses } from "./spelling-checks.js";

test("all spellings of an address have one normal form, which is its own", () => {
  for (const spellings of randomAddresses(new Random(1), 500)) {
    const normal = normalAddress(spellings[0]);
    expect([...spellings, normal].map(normalAddress)).toEqual(Array(5).fill(normal));
  }
});

test("DuckDB's SQL agrees with the normal forms", async () => {
  const runtime = await withOneConnection(await testRuntime());
  for (const seed of [1, 2, 3]) await playSpellings(runtime, seed);
});

test("an id is found in any spelling, and stays out in another", async () => {
  const documents = ["UserAccount", "UserDeviceTechnicalId"];
  const runtime = await withOneConnection(
    await testRuntime({ ...PLAN_SETTINGS, replication: { documents } }),
  );
  const [mixed, guest] = ["6F9619ff-8b86-D011-b42d-00C04fc964ff", "7A9619ff-8b86-D011-b42d-00C04fc964ff"];
  await ingest(runtime, [
    account(1, "48213.0"),
    update("UserDeviceTechnicalId", `${id(2)}:udp:-5:net:9:${mixed}`),
  ]);
  await write(runtime, [
    seen("1", "48213.00", mixed),
    seen("2", null, mixed.toUpperCase()),
    seen("3", guest),
    alias("4", "48213", guest.toLowerCase()),
    seen("stays", "482130"),
  ]);
  await mergeEverything(runtime);
  const report = await apiOf(runtime).erase({
    account: ["1201:48213"],
    device: [`net:9:${mixed.toLowerCase()}`],
  });
  expect(report).toMatchObject({ outcome: "done", ids: { user_point: 2 } });
  await write(runtime, [seen("5", "48213.0"), seen("6", null, mixed.toLowerCase())]);
  await mergeEverything(runtime);
  expect((await readIds(runtime)).calls).toEqual(["stays"]);
});
