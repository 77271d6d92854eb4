import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { S3Storage } from "../../../shared/lake/storage/s3/s3-storage.js";
import { storageContract } from "../../lake/storage/contract.js";
import { KEY } from "../../lake/storage/s3/server.js";
import { A, update } from "../../support/messages.js";
import { martsyncProcess, post, startFunction } from "../../support/processes.js";
import { collect, tempDir } from "../../support/workspace.js";
import { translatedRuntime } from "../translation/runtime.js";
import { useSeaweedFs } from "./seaweedfs.js";

const newBucket = useSeaweedFs();

storageContract(async () => new S3Storage(await newBucket(), KEY));

test("a listing goes on past its first page", async () => {
  const storage = new S3Storage(await newBucket(), KEY);
  const names = Array.from({ length: 1010 }, (_, index) => `p/${1000 + index}`);
  for (let start = 0; start < names.length; start += 10) {
    await Promise.all(names.slice(start, start + 10).map((name) => storage.create(name, Buffer.alloc(0))));
  }
  expect((await collect(storage.list("p/"))).map(({ name }) => name)).toEqual(names);
});

test("a wrong secret is an error", async () => {
  const storage = new S3Storage(await newBucket(), {
    ...KEY,
    MARTSYNC_STORAGE_SECRET_ACCESS_KEY: "mistyped",
  });
  await expect(storage.read("a")).rejects.toThrow("SignatureDoesNotMatch");
});

test.each(["snowflake", "databricks"] as const)(
  "the command and the scheduled function fill %s from S3",
  async (dialect) => {
    const [storage, replication] = [await newBucket(), { documents: ["UserSegment"] }];
    Object.assign(process.env, KEY);
    const { server } = await translatedRuntime(dialect, { storage, replication });
    const config = { storage, replication, warehouse: server.settings };
    const file = join(tempDir(), "config.json");
    writeFileSync(file, JSON.stringify(config));
    const run = async (args: string[], input?: string) => {
      const { status, stdout, stderr } = await martsyncProcess([...args, "--config", file, "--json"], {
        env: server.env,
        input,
      });
      expect(status, stderr).toBe(0);
      return JSON.parse(stdout);
    };

    await run(
      ["ingest", "-"],
      JSON.stringify(update("UserSegment", `${A}:9223372036854775807`, 1676627112685)),
    );
    const { url } = await startFunction("merge", config, { env: server.env });
    expect((await post(`${url}?only=logs`)).status).toBe(200);
    expect(await run(["query", "select op from user_segment_log"])).toEqual([{ op: "UPDATE" }]);
    expect((await post(url)).status).toBe(200);
    expect(await run(["query", "select segment_id, ts from user_segment"])).toEqual([
      { segment_id: "9223372036854775807", ts: "2023-02-17T09:45:12.685Z" },
    ]);
    expect(server.ran.filter((sql) => sql.startsWith("COPY"))).toHaveLength(1);
    expect(server.ran.join()).toContain(`'s3://${storage.bucket}/replication=local/`);
  },
);
