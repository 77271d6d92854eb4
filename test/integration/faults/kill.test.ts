import { join } from "node:path";
import { expect, test } from "vitest";
import { martsync } from "../../support/command.js";
import { pushBody } from "../../support/messages.js";
import { CLI, post, startDev, startFunction, startNode } from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";
import { inLog, inState, lines, range, segment } from "./stored.js";

const SENDERS = 40;
const KILLER = new URL("kill-during.mjs", import.meta.url).href;

const SERVERS = {
  dev: async (dir: string) => {
    const running = await startDev(dir);
    return { ...running, url: `${running.url}/ingest` };
  },
  "the push function": (dir: string) =>
    startFunction("ingest", {
      storage: { type: "folder", path: join(dir, "bucket") },
      warehouse: { type: "duckdb", path: join(dir, "warehouse.duckdb") },
      ingest: { max_messages: 7, max_wait_seconds: 0.05 },
    }),
};

test.each(Object.keys(SERVERS))("all that %s acknowledged before each kill -9 is in state", async (name) => {
  const dir = tempDir();
  const acknowledged: number[] = [];
  let sent = 0;
  for (const killAt of [30, 150, 330]) {
    const { url, child, exited } = await SERVERS[name](dir);
    // Each sender goes on until its request is cut off, so the kill always meets requests under way.
    async function send() {
      for (;;) {
        const n = sent++;
        const answer = await post(url, pushBody(segment(n))).catch(() => undefined);
        if (!answer) return;
        expect(answer.status).toBe(204);
        if (acknowledged.push(n) === killAt) child.kill("SIGKILL");
      }
    }
    await Promise.all(range(SENDERS).map(send));
    await exited;
    expect(child.signalCode).toBe("SIGKILL");
  }
  expect((await martsync(["merge", "--dir", dir])).status).toBe(0);
  const state = await inState(dir);
  expect(acknowledged.filter((n) => !state.includes(n))).toEqual([]);
  expect(state).toEqual(await inLog(dir));
});

test("a merge that is killed at one step after another is finished by the next", async () => {
  const dir = tempDir();
  await martsync(["ingest", "-", "--dir", dir], { input: lines(range(5000)) });
  const steps = [
    'CREATE TABLE .*"links"',
    'INSERT INTO .*"memory_user_segment"',
    'INSERT INTO .*"merged_files"',
    '(INSERT|MERGE) INTO "main"."user_segment"',
    '(INSERT|MERGE) INTO "main"."user_segment_history"',
    'VIEW "main"."user_segment_live"',
  ];
  for (const KILL_DURING of steps) {
    const { child, exited } = startNode(["--import", KILLER, CLI, "merge", "--dir", dir], { KILL_DURING });
    await exited;
    expect(child.signalCode, KILL_DURING).toBe("SIGKILL");
  }
  expect((await martsync(["merge", "--dir", dir])).status).toBe(0);
  expect(await inState(dir)).toEqual(range(5000));
  expect((await martsync(["verify", "--dir", dir])).status).toBe(0);
});
