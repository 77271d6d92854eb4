import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { S3Storage } from "../../../../shared/lake/storage/s3/s3-storage.js";
import { parseConfig } from "../../../../shared/runtime/config/load.js";
import { merge } from "../../../../shared/tables/merge/merge.js";
import { type Fault, lostAnswer } from "../../../connectors/warehouse/remote/loopback.js";
import { A, update } from "../../../support/messages.js";
import { collect, ingest, objectNames, query, testRuntime } from "../../../support/workspace.js";
import { storageContract } from "../contract.js";
import { KEY, startBucket, xmlError } from "./server.js";

const bytes = (text: string) => Buffer.from(text);
const cutShort: Fault = async (serve) => ({ ...((await serve()) as object), cutAfter: 40 });

async function open(type: "s3" | "gcs_hmac", settings = {}, env: NodeJS.ProcessEnv = KEY) {
  const server = await startBucket(type);
  return { server, storage: new S3Storage({ ...server.settings, ...settings }, env) };
}

describe("Cloud Storage by HMAC key", () => {
  storageContract(async () => (await open("gcs_hmac")).storage);

  test("generations are Cloud Storage's own, which finalize events carry", async () => {
    const { server, storage } = await open("gcs_hmac");
    const first = (await storage.create("a", bytes("same"))) as string;
    const second = await storage.replace("a", bytes("same"), first);
    const [listed] = await collect(storage.list(""));
    const { generation } = server.objects.get("a") ?? {};
    expect([second, listed.generation, (await storage.read("a"))?.generation]).toEqual([
      generation,
      generation,
      generation,
    ]);
    expect(second).not.toBe(first);
  });

  test("a wrong secret is an error that doesn't show it", async () => {
    const { storage } = await open(
      "gcs_hmac",
      {},
      { ...KEY, MARTSYNC_STORAGE_SECRET_ACCESS_KEY: "mistyped" },
    );
    const error = await storage.read("a").catch((error) => error);
    expect(error.message).toMatch(/^could not read gs:\/\/lake\/a: HTTP 403 SignatureDoesNotMatch/);
    expect(inspect(error, { depth: null })).not.toMatch(/mistyped|test-key-id/);
  });
});

describe.each(["s3", "gcs_hmac"] as const)("%s", (type) => {
  test("a write whose answer was lost is known for our own", async () => {
    const { server, storage } = await open(type);
    server.inject(/^PUT/, lostAnswer);
    const first = await storage.create("a", bytes("1"));
    expect(first).toBe((await storage.read("a"))?.generation);
    server.inject(/^PUT/, lostAnswer);
    expect(await storage.replace("a", bytes("2"), first as string)).toBe(
      (await storage.read("a"))?.generation,
    );
    expect(server.requests.filter(({ method }) => method === "PUT")).toHaveLength(4);
  });

  test("someone else's object is not taken for our own", async () => {
    const { server, storage } = await open(type);
    await storage.create("a", bytes("theirs"));
    expect(await storage.create("a", bytes("theirs"))).toBeUndefined();
    server.inject(/^PUT/, () => xmlError(503, "SlowDown"));
    expect(await storage.create("a", bytes("ours"))).toBeUndefined();
  });

  test("a missing bucket is not a missing object", async () => {
    const { storage } = await open(type, { bucket: "other" });
    for (const call of [
      () => storage.read("a"),
      () => storage.replace("a", bytes("x"), "1"),
      () => storage.delete("a"),
      () => collect(storage.stream("a")),
      () => collect(storage.list("")),
    ]) {
      await expect(call()).rejects.toThrow("NoSuchBucket");
    }
  });

  test("a listing that breaks off is an error", async () => {
    const { server, storage } = await open(type);
    server.inject(/list-type/, () => ({
      body: "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
    }));
    await expect(collect(storage.list(""))).rejects.toThrow("the listing breaks off");
  });

  test("a download that breaks off fails the merge, and quarantines nothing", async () => {
    const { server, storage } = await open(type);
    const local = await testRuntime({ replication: { documents: ["UserSegment"] } });
    const runtime = { ...local, lake: Object.assign(local.lake, { storage }) };
    await ingest(runtime, [update("UserSegment", `${A}:1`)]);
    const [name] = await objectNames(runtime);
    server.inject(/^GET \S+avro/, cutShort, 2);
    await expect(storage.read(name)).rejects.toThrow(`could not read ${storage.location}/${name}`);
    expect(await merge(runtime)).toMatchObject({ failures: [{ table: "user_segment" }], quarantined: [] });
    expect(await merge(runtime)).toMatchObject({ complete: true });
    expect(await query(runtime, "SELECT segment_id FROM user_segment")).toEqual([{ segment_id: "1" }]);
  });

  test("a missing key is named, and nothing is sent", async () => {
    const { server, storage } = await open(type, {}, { MARTSYNC_STORAGE_ACCESS_KEY_ID: "id" });
    await expect(storage.read("a")).rejects.toThrow("MARTSYNC_STORAGE_SECRET_ACCESS_KEY is not set");
    expect(server.requests).toEqual([]);
  });
});

test("S3's 409 for a race is tried again, and never taken for an answer", async () => {
  const { server, storage } = await open("s3");
  const conflict = () => xmlError(409, "ConditionalRequestConflict");
  server.inject(/^PUT/, conflict, 2);
  expect(await storage.create("a", bytes("1"))).toBeDefined();
  server.inject(/^PUT/, conflict, Infinity);
  await expect(storage.create("b", bytes("1"))).rejects.toThrow("ConditionalRequestConflict");
});

test("BigQuery with S3 is refused, with the reason", () => {
  const settings = {
    storage: { type: "s3", bucket: "lake", region: "eu-west-1" },
    warehouse: { type: "bigquery", project_id: "p", location: "EU", dataset: "a", internal_dataset: "b" },
  };
  expect(() => parseConfig({ name: "test", directory: ".", settings })).toThrow("only in Cloud Storage");
});
