import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { asVersion2 } from "../support/avsc.js";
import { martsync, queryJson } from "../support/command.js";
import { A, pushBody, update } from "../support/messages.js";
import { eventually, freePort, martsyncProcess, post, startDev } from "../support/processes.js";
import { tempDir } from "../support/workspace.js";

test("dev takes pushes, refreshes the log by itself, merges, and shares its folder", async () => {
  const dir = tempDir();
  const { url, child, exited } = await startDev(dir, ["--schema", "examples/operation.avsc"]);
  const count = async (table: string) => (await queryJson(dir, `SELECT count(*) AS n FROM ${table}`))[0].n;
  expect((await fetch(`${url}/healthz`)).status).toBe(200);
  expect((await fetch(`${url}/nowhere`)).status).toBe(404);

  const messages = Array.from({ length: 40 }, (_, n) => update("UserSegment", `${A}:${n}`));
  const answers = await Promise.all([
    ...messages
      .slice(1)
      .map((message, n) => post(`${url}/ingest`, pushBody(n % 2 ? message : asVersion2(message)))),
    // What curl -d sends.
    post(`${url}/ingest`, pushBody(messages[0]), { "content-type": "application/x-www-form-urlencoded" }),
  ]);
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([204]));
  await martsync(["ingest", "-", "--dir", dir], { input: JSON.stringify(update("UserSegment", `${A}:99`)) });
  await eventually(async () => expect(await count("user_segment_log")).toBe("41"));

  const [first, second, command] = await Promise.all([
    post(`${url}/merge`),
    post(`${url}/merge`),
    martsync(["merge", "--dir", dir]),
  ]);
  expect([first.status, second.status, command.status]).toEqual([200, 200, 0]);
  expect(await count("user_segment")).toBe("41");

  const busy = await martsyncProcess(["dev", "--dir", dir, "--port", new URL(url).port]);
  expect(busy).toMatchObject({ status: 1, stderr: expect.stringContaining("is in use") });
  child.kill("SIGINT");
  expect((await exited).status).toBe(0);
});

test("dev takes tracking calls with the key dev, and keeps them from a configured topic", async () => {
  const dir = tempDir();
  const pubsub = {
    project_id: "p",
    endpoint: `127.0.0.1:${await freePort()}`,
    topic: "projects/p/topics/t",
    subscription: "projects/p/subscriptions/s",
    events_topic: "projects/p/topics/e",
  };
  writeFileSync(join(dir, "config.json"), JSON.stringify({ pubsub }));
  const { url } = await startDev(dir, ["--config", join(dir, "config.json")]);
  const answer = await post(
    `${url}/v1/track?writeKey=dev`,
    { userId: "u1", event: "a&".repeat(1500) },
    { "content-type": "application/x-www-form-urlencoded", "x-forwarded-for": "192.0.2.1" },
  );
  expect(answer.status).toBe(200);
  expect((await post(`${url}/merge?only=events`)).status).toBe(200);
  expect(
    await queryJson(dir, "SELECT user_id, write_key_id, server_ip FROM signalsmith_events.tracks"),
  ).toEqual([{ user_id: "u1", write_key_id: "dev", server_ip: "127.0.0.1" }]);
});
