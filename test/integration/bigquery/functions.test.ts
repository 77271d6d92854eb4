import { expect, test } from "vitest";
import { FINALIZED } from "../../../functions/refresh.js";
import { CONNECTION, warehouseAt } from "../../connectors/warehouse/bigquery/loopback.js";
import { startGcsServer } from "../../support/gcs-server.js";
import { A, iso, T, update } from "../../support/messages.js";
import { martsyncProcess, post, startFunction } from "../../support/processes.js";
import { collect, ingest, testRuntime } from "../../support/workspace.js";
import { startBigQuery } from "./runtime.js";

test("the deployed functions and the command take a file from Cloud Storage into state", async () => {
  const storage = (await startGcsServer()).settings;
  const replication = { documents: ["UserProfile"] };
  const writer = await testRuntime({ storage, replication });
  const { server } = await startBigQuery(writer.lake.storage);
  const config = {
    storage,
    replication,
    warehouse: warehouseAt(server.endpoint, { connection: CONNECTION }),
  };
  const query = async (sql: string) => {
    const env = { MARTSYNC_CONFIG: JSON.stringify(config) };
    return JSON.parse((await martsyncProcess(["query", "--json", sql], { env })).stdout);
  };
  await ingest(writer, [update("UserProfile", `${A}:9007199254740993:`, T, { mail: "ann@example.com" })]);
  const [{ name, generation, size }] = await collect(
    writer.lake.storage.list(`${writer.lake.layout.root}type=`),
  );

  const refresh = await startFunction("refresh", config);
  const headers = { "ce-specversion": "1.0", "ce-id": "1", "ce-type": FINALIZED, "ce-source": "//storage" };
  const event = { bucket: storage.bucket, name, generation, size: String(size), timeCreated: iso(T) };
  for (const _ of [1, 2]) expect((await post(refresh.url, event, headers)).status).toBe(204);
  expect(server.statements.filter((sql) => sql.startsWith("CALL"))).toHaveLength(1);
  expect(await query("SELECT op FROM user_profile_log")).toEqual([{ op: "UPDATE" }]);

  const merge = await startFunction("merge", config);
  expect((await post(merge.url)).status).toBe(200);
  expect(await query("SELECT compartment_id, data, ts FROM user_profile")).toEqual([
    { compartment_id: "9007199254740993", data: { mail: "ann@example.com" }, ts: iso(T) },
  ]);
  const logged = [refresh, merge].map(({ output }) => output.stdout + output.stderr).join();
  expect(logged).toMatch(/"event":"table_merged","table":"user_profile","files_read":1,"rows_changed":1/);
  expect(logged).not.toContain("example.com");
});
