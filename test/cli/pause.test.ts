import { expect, test } from "vitest";
import { martsync } from "../support/command.js";
import { A, pushBody, update } from "../support/messages.js";
import { post, startDev } from "../support/processes.js";
import { tempDir } from "../support/workspace.js";

test("while it is paused, dev acknowledges no push and publish refuses, but ingest takes files", async () => {
  const dir = tempDir();
  const input = JSON.stringify(update("UserPoint", A));
  const run = (...args: string[]) => martsync([...args, "--dir", dir], { input });
  const { url } = await startDev(dir);
  expect(await run("pause")).toMatchObject({ status: 0, stdout: expect.stringContaining("is PAUSED") });
  expect((await post(`${url}/ingest`, pushBody(input))).status).toBe(503);
  expect(await run("publish", "-")).toMatchObject({ status: 1, stderr: expect.stringContaining("PAUSED") });
  expect((await run("ingest", "-")).status).toBe(0);
  expect(await run("activate")).toMatchObject({ status: 0, stdout: "The replication is ACTIVE.\n" });
  expect((await post(`${url}/ingest`, pushBody(input))).status).toBe(204);
});
