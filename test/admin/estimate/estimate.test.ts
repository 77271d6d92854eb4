import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { withCostTable } from "../../../scripts/cost-docs.js";
import { compact } from "../../../shared/admin/compact/compact.js";
import { estimate } from "../../../shared/admin/estimate/estimate.js";
import { UsageError } from "../../../shared/base/errors.js";
import { HOUR_MS } from "../../../shared/base/time.js";
import { martsync } from "../../support/command.js";
import { A, update } from "../../support/messages.js";
import { ingest, tempDir, testRuntime } from "../../support/workspace.js";

const at = async (messagesPerSecond: number, settings = {}) =>
  estimate(await testRuntime(settings), { messagesPerSecond });
const dollars = ({ lines }) => Object.fromEntries(lines.map(({ item, dollars }) => [item, dollars]));

test("push at 10 a second is under $120, and its main lines follow from the prices", async () => {
  const { push, pull, choose } = await at(10);
  expect(dollars(push)).toMatchObject({
    // 25.92 million messages of 1,000 bytes, twice, at $40 a TiB.
    "Pub/Sub": 1.89,
    "Push requests": 10.37,
    // 30 s in every 30.1, at $0.0000265.
    "ingest's time": 68.46,
  });
  expect(push.total).toBeLessThan(120);
  expect(dollars(pull)).toMatchObject({ "Push requests": 0, "ingest's time": 0 });
  expect(choose).toBe("pull");
});

test("totals are their lines' sum and rise with the rate, and a rate names the settings that it needs", async () => {
  const runtime = await testRuntime();
  let before = { push: 0, pull: 0 };
  for (const messagesPerSecond of [0.0001, 0.01, 0.5, 10, 300, 1000, 10_000, 100_000]) {
    const found = await estimate(runtime, { messagesPerSecond });
    for (const delivery of ["push", "pull"]) {
      const { lines, total } = found[delivery];
      expect(total).toBeCloseTo(lines.reduce((sum, line) => sum + line.dollars, 0));
      expect(total).toBeGreaterThan(before[delivery]);
    }
    before = { push: found.push.total, pull: found.pull.total };
  }
  expect(await at(0.0001)).toMatchObject({ choose: "push" });
  expect(await at(1000)).toMatchObject({ push: { needs: [] }, pull: { needs: [] } });
  expect(await at(10_000)).toMatchObject({
    push: { needs: ["functions.ingest.max_instances = 13"] },
    pull: { needs: ["parallel_drains = 2"] },
  });
});

test("it follows the configuration", async () => {
  const usual = dollars((await at(10)).push);
  const hasty = dollars((await at(10, { ingest: { max_wait_seconds: 3 } })).push);
  expect(hasty["Finalize events"]).toBeGreaterThan(9 * usual["Finalize events"]);
  const slow = dollars((await at(10, { refresh: { min_interval_seconds: 480 } })).push);
  expect(slow["refresh's time"]).toBeLessThan(usual["refresh's time"] / 2);
});

test("without a rate it counts the week's messages, compacted or not, and not the events inside them", async () => {
  const base = await testRuntime();
  const start = Date.UTC(2026, 7, 1);
  const atHour = (hours: number) => ({ ...base, clock: () => start + hours * HOUR_MS });
  const profiles = (count: number) =>
    Array.from({ length: count }, (_, n) =>
      update("UserProfile", `${A}:1:${n}`, undefined, { note: "x".repeat(400) }),
    );
  const activity = update("UserActivity", `${A}:${A}`, undefined, { $events: [{}, {}, {}] });
  await ingest(atHour(-8 * 24), profiles(5000));
  for (let n = 0; n < 20; n++) await ingest(atHour(n / 2), [...profiles(179), activity]);
  await ingest(atHour(11), profiles(5000));

  // 3,600 messages in ten hours.
  const { traffic } = await estimate(atHour(10), {});
  expect(traffic).toMatchObject({ hours: 10, files: 60, tables: 3 });
  expect(traffic.messages_per_second).toBeCloseTo(0.1, 2);
  expect(traffic.message_bytes / JSON.stringify(profiles(100)[99]).length).toBeCloseTo(1, 1);

  await compact(atHour(10));
  const compacted = (await estimate(atHour(10), {})).traffic;
  expect(compacted.files).toBeLessThan(40);
  expect(compacted.messages_per_second).toBeCloseTo(0.1, 2);
});

test.each([
  [{}, /no message has reached .* give --messages-per-second/],
  [{ messagesPerSecond: 0 }, /above 0/],
  [{ messagesPerSecond: Number.NaN }, /above 0/],
  [{ messagesPerSecond: 1e9 }, /at most 100,000/],
  [{ messagesPerSecond: 1, messageBytes: 0 }, /--message-bytes must/],
  [{ messageBytes: 100 }, /goes with/],
])("%j is refused", async (options, message) => {
  const error = await estimate(await testRuntime(), options).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toMatch(message);
});

test("the command prints both bills, the choice, and that nothing was billed", async () => {
  const { status, stdout } = await martsync(["estimate", "--dir", tempDir(), "--messages-per-second", "10"]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /Push requests +10\.37 +25,920,000 requests +0\.00[\s\S]*Choose pull[\s\S]*computed, not billed/,
  );
});

test("the cost page has its table (npm run docs:tables rewrites it)", () => {
  const page = readFileSync("docs/guides/costs.md", "utf8");
  expect(page).toBe(withCostTable(page));
});
