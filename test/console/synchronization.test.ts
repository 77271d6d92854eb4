import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { A, T, update } from "../support/messages.js";
import { feed, LOCAL, localConsole } from "./client.js";

const SYNC = "/api/synchronizations";
const TO_FILE = { replications: ["local"], destination: { type: "file" } };

test("a synchronization that would lose types, or send nothing, is refused beforehand", async () => {
  const { post, ask, get, ended, mart, dir } = await localConsole({
    replication: { documents: ["UserSegment", "UserEmail"] },
  });
  await mart.merge();
  expect((await ask("POST", SYNC, TO_FILE)).body.error).toContain("nothing in state to send");
  expect(await mart.sync({ output: join(dir, "empty.jsonl") })).toMatchObject({ outcome: "nothing_done" });
  expect((await get(LOCAL)).next_sync).toBeNull();

  await feed(mart, [
    update("UserSegment", `${A}:1`),
    update("UserEmail", `${A}:h`, T, { email: "a@b.example" }),
  ]);
  await mart.merge();
  for (const [name, type] of Object.entries({ fewer: "UserSegment", other: "UserProfile" })) {
    await post("/api/replications", { name, documents: [type] });
    await post(`/api/replications/${name}/activate`);
  }
  const into = (replication: string, leave_out?: string[]) => ({
    replications: ["local"],
    destination: { type: "replication", replication, leave_out },
  });
  expect((await ask("POST", SYNC, into("other"))).body.error).toContain("has none of the types");
  expect((await ask("POST", SYNC, into("fewer"))).body.error).toContain("fewer lacks UserEmail");
  expect((await get(LOCAL)).next_sync).toBeNull();
  expect(await ended((await post(SYNC, into("fewer", ["UserEmail"])))[0])).toMatchObject({
    outcome: "partly_done",
    warnings: [expect.stringContaining("fewer dropped 1 message")],
  });
});

test("a synchronization removes what a killed one left, and nothing else", async () => {
  const { post, ended, mart, dir } = await localConsole();
  await feed(mart, [update("UserSegment", `${A}:1`)]);
  await mart.merge();
  const folder = join(dir, "syncs");
  mkdirSync(folder);
  const dead = spawnSync("true").pid;
  const others = [`local-2.jsonl.${process.ppid}.partial`, `video.${dead}.partial`];
  for (const name of [`local-1.jsonl.${dead}.partial`, ...others]) writeFileSync(join(folder, name), "{}");
  const { result } = await ended((await post(SYNC, TO_FILE))[0]);
  expect(readdirSync(folder).sort()).toEqual([basename(result.to), ...others].sort());
});
