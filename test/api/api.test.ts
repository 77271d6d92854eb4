import { existsSync } from "node:fs";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { expect, test } from "vitest";
import { Aborted, MartsyncError, NotFound, OperationFailed, open, UsageError } from "../../shared/api.js";
import { martsync } from "../support/command.js";
import { A, B, NOW, update } from "../support/messages.js";
import { collect, tempDir } from "../support/workspace.js";

const config = { replication: { documents: ["UserSegment"] } };
const SEGMENTS = [update("UserSegment", `${A}:1`), update("UserSegment", `${B}:2`)];

function lines(...messages: (object | string)[]) {
  const text = messages.map(
    (message) => `${typeof message === "string" ? message : JSON.stringify(message)}\n`,
  );
  return { name: "lines", stream: Readable.from(text) };
}

async function merged(dir = tempDir()) {
  const mart = await open({ dir, config, now: NOW });
  await mart.run(lines(...SEGMENTS));
  return mart;
}

test("results are what the command prints with --json", async () => {
  const dir = tempDir();
  const mart = await open({ dir, config, now: new Date(NOW) });
  const steps: string[] = [];
  const counts = await mart.ingest(lines(...SEGMENTS, "{broken"), {
    onProgress: ({ step }) => steps.push(step),
  });
  expect(counts).toEqual({ received: 3, written: 2, filtered: 0, dead_letters: 1 });
  expect(steps[0]).toBe("0 messages  lines");
  expect(await mart.merge()).toMatchObject({ complete: true, failures: [] });

  const env = { MARTSYNC_CONFIG: JSON.stringify(config) };
  const printed = async (...args: string[]) =>
    JSON.parse(
      (await martsync([...args, "--json", "--dir", dir, "--now", new Date(NOW).toISOString()], { env }))
        .stdout,
    );
  const sql = `SELECT *, '{"a": [1]}'::JSON AS j, [{'b': 1}] AS l FROM user_segment ORDER BY segment_id`;
  expect(await collect(mart.query(sql))).toEqual(await printed("query", sql));
  expect(await mart.status()).toEqual(await printed("status"));
  expect(await mart.verify()).toEqual(await printed("verify"));
  expect(await collect(mart.deadLetters.list())).toEqual(await printed("dead-letters", "list"));
  expect(await mart.deadLetters.replay()).toMatchObject({ received: 1, dead_letters: 1 });
  expect(await mart.deadLetters.discard({ codes: ["bad_json"] })).toEqual({ discarded: 1 });
});

test("what sync writes, publish takes into another replication unless that is paused", async () => {
  const written: string[] = [];
  const output = { name: "memory", write: (text: string) => void written.push(text) };
  expect(await (await merged()).sync({ output })).toMatchObject({ sent: 2, to: "memory", version: 1 });
  const copy = await open({ dir: tempDir(), config, now: NOW });
  expect(await copy.pause()).toMatchObject({ status: "PAUSED" });
  await expect(copy.publish(lines(...written))).rejects.toThrow("PAUSED");
  expect(await copy.activate()).toMatchObject({ status: "ACTIVE" });
  expect(await copy.publish(lines(...written))).toMatchObject({ sent: 2, to: copy.bucket });
});

test("a call can be made inside a query's loop, and approve can stop it", async () => {
  const mart = await merged();
  const refuse = () => Promise.reject(new Error("not today"));
  await expect(mart.erase({ userPoint: [B], approve: refuse })).rejects.toThrow("not today");
  for await (const row of mart.query("SELECT user_point_id FROM user_segment WHERE segment_id = 1"))
    await mart.erase({ userPoint: [String(row.user_point_id)] });
  expect(await collect(mart.query("SELECT user_point_id FROM user_segment"))).toEqual([{ user_point_id: B }]);
});

test("errors are typed", async () => {
  await expect(open({ config: { nonsense: 1 } })).rejects.toThrow(UsageError);
  await expect(open({ now: new Date("never") })).rejects.toThrow(UsageError);
  const dir = join(tempDir(), "mistyped");
  const empty = await open({ dir });
  await expect(empty.ingest("no-such-file")).rejects.toThrow(UsageError);
  await expect(empty.verify()).rejects.toThrow(NotFound);
  await expect(collect(empty.deadLetters.list())).rejects.toThrow(NotFound);
  expect(existsSync(dir)).toBe(false);
  const failure = await collect((await merged()).query("SELECT * FROM nowhere")).catch((error) => error);
  expect(failure).toBeInstanceOf(OperationFailed);
  expect(failure).toBeInstanceOf(MartsyncError);
  expect(failure.cause.message).toContain("nowhere");
});

test("a signal stops an ingest that waits for input, and makes no dead letter of the cut line", async () => {
  const mart = await merged();
  const stop = new AbortController();
  const stream = new PassThrough();
  stream.write('{"doc_type": "UserSeg');
  const onProgress = () => setImmediate(() => stop.abort("enough"));
  const error = await mart
    .ingest({ name: "pipe", stream }, { signal: stop.signal, onProgress })
    .catch((error) => error);
  expect(error).toBeInstanceOf(Aborted);
  expect(error).toMatchObject({ name: "AbortError", cause: "enough" });
  expect(await collect(mart.deadLetters.list())).toEqual([]);
  await expect(mart.pause({ signal: stop.signal })).rejects.toThrow(Aborted);
  expect((await mart.status()).status).toBe("ACTIVE");
});

test("close lets go of an unfinished query, waits for running calls, and refuses later ones", async () => {
  const dir = tempDir();
  const mart = await merged(dir);
  const pages = mart.queryPages("SELECT * FROM range(100000)");
  await pages.next();
  let finished = false;
  const status = mart.status().then(() => (finished = true));
  await mart.close();
  await new Promise(setImmediate);
  expect(finished).toBe(true);
  await status;
  await expect(pages.next()).rejects.toThrow("close() was called");
  await expect(mart.merge()).rejects.toThrow(UsageError);
});

test("the log goes to the destination that is given", async () => {
  const events: string[] = [];
  const mart = await open({ dir: tempDir(), log: { write: (line) => events.push(JSON.parse(line).event) } });
  await mart.ingest(lines(...SEGMENTS));
  expect(events).toContain("batch_committed");
});

test("a signal stops merge, verify, sync and erase midway, and each can be repeated", async () => {
  const mart = await merged();
  await mart.ingest(lines(update("UserSegment", `${A}:3`)));
  const output = { name: "nowhere", write() {} };
  for (const [call, result] of [
    [(work) => mart.merge(work), { complete: true }],
    [(work) => mart.verify(work), { differences: 0 }],
    [(work) => mart.sync({ output, ...work }), { sent: 3 }],
    [(work) => mart.erase({ userPoint: [A], ...work }), { ids: { user_point: 1 } }],
  ]) {
    const stop = new AbortController();
    await expect(call({ signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(Aborted);
    expect(await call({})).toMatchObject(result);
  }
  expect(await collect(mart.query("SELECT user_point_id FROM user_segment"))).toEqual([{ user_point_id: B }]);
});
