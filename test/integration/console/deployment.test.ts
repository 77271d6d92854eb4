// The console's API on Pub/Sub's emulator and a loopback Scheduler, and its Terraform files in Terraform.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startScheduler } from "../../connectors/scheduler/server.js";
import { feed, LOCAL, localConsole, SEGMENTS_ONLY } from "../../console/client.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, update } from "../../support/messages.js";
import { type Emulator, startEmulator } from "../pubsub/emulator.js";
import { copyTerraform } from "../terraform/terraform.js";

let emulator: Emulator;
beforeAll(async () => {
  emulator = await startEmulator();
});
afterAll(() => emulator.stop());

test("activating and pausing set Scheduler's jobs, and the status follows them", async () => {
  const scheduler = await startScheduler();
  const { get, post, ask } = await localConsole({
    ...SEGMENTS_ONLY,
    storage: (await startGcsServer()).settings,
    pubsub: { ...emulator.connection, ...(await emulator.createQueue()) },
    scheduler: scheduler.settings,
  });
  const states = () => [...new Set(Object.values(scheduler.jobs).map(({ state }) => state))];
  expect((await get(LOCAL)).status).toBe("PAUSED");
  expect(await post(`${LOCAL}/activate`)).toMatchObject({
    status: "ACTIVE",
    outcome: "done",
    warnings: [expect.stringContaining("no Version 2 schema")],
  });
  expect([(await get(LOCAL)).status, states()]).toEqual(["ACTIVE", ["ENABLED"]]);
  expect(await post(`${LOCAL}/pause`)).toMatchObject({
    outcome: "done",
    backlog_kept_until: expect.any(String),
  });
  expect([(await get(LOCAL)).status, states()]).toEqual(["PAUSED", ["PAUSED"]]);

  const { merge_job } = scheduler.settings;
  delete scheduler.jobs[merge_job];
  const problems = [{ part: merge_job, fix: expect.stringContaining("terraform apply") }];
  expect(await get(`${LOCAL}?fresh=true`)).toMatchObject({ status: "ERROR", problems });
  expect(await ask("POST", `${LOCAL}/activate`)).toMatchObject({ status: 409, body: { problems } });
  expect(states()).toEqual(["PAUSED"]);
});

test("a synchronization reaches a topic, and one to a missing topic doesn't use up the week", async () => {
  const [own, { topic, subscription }] = [await emulator.createQueue(), await emulator.createQueue()];
  const { get, post, ended, mart } = await localConsole({
    ...SEGMENTS_ONLY,
    pubsub: { ...emulator.connection, ...own },
  });
  await feed(mart, [update("UserSegment", `${A}:1`), update("UserSegment", `${A}:2`)]);
  await mart.merge();
  const sendTo = async (topic: string) =>
    ended(
      (
        await post("/api/synchronizations", {
          replications: ["local"],
          destination: { type: "topic", topic },
        })
      )[0],
    );
  expect((await sendTo(`${topic}-missing`)).state).toBe("failed");
  expect((await get(LOCAL)).next_sync).toBeNull();
  expect(await sendTo(topic)).toMatchObject({ state: "succeeded", result: { sent: 2 } });
  const ids = (await emulator.takeAll(subscription)).map(({ data }) => JSON.parse(String(data)).doc_id);
  expect(ids.sort()).toEqual([`${A}:1`, `${A}:2`]);
  expect((await get(LOCAL)).next_sync).not.toBeNull();
});

test("Terraform validates the files of each kind of cloud replication", async () => {
  const { post } = await localConsole();
  const terraform = await copyTerraform();
  onTestFinished(terraform.remove);
  const keys = { bucket: "lake", access_key_id_secret: "id", secret_access_key_secret: "key" };
  const forms = {
    bigquery: { delivery: "pull", documents: ["UserSegment"] },
    snowflake: {
      storage: { type: "s3", region: "eu-west-1", ...keys },
      snowflake: {
        ...{ account: "acme-eu", user: "MARTSYNC", warehouse: "SMALL", database: "DATA" },
        ...{ storage_integration: "LAKE", private_key_secret: "snowflake-key" },
      },
    },
    databricks: {
      storage: { type: "gcs_hmac", ...keys },
      databricks: {
        ...{ host: "https://acme.example.com", warehouse_id: "abc123", catalog: "main" },
        ...{ client_id: "client", client_secret_secret: "secret" },
      },
    },
  };
  for (const [folder, form] of Object.entries(forms)) {
    const { files } = await post("/api/terraform-roots", {
      name: "shop",
      project: "acme-data",
      region: "us-east1",
      ...form,
    });
    mkdirSync(join(terraform.root, folder));
    for (const { name, content } of files)
      writeFileSync(join(terraform.root, folder, name), content.replace('"./terraform"', '"../terraform"'));
    await terraform.init(folder);
    const { status, stdout, stderr } = await terraform.run("terraform", ["validate", "-no-color"], folder);
    expect([status, stdout], stderr).toEqual([0, expect.not.stringContaining("Warning")]);
  }
});
