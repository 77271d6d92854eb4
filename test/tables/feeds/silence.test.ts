import { expect, test } from "vitest";
import { pause } from "../../../shared/admin/lifecycle/pause.js";
import { readStatus } from "../../../shared/admin/status/status.js";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { findSilentFeeds, recordArrivals } from "../../../shared/tables/feeds/arrivals.js";
import { joinPeriods, silenceOf } from "../../../shared/tables/feeds/silence.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { call, collected, DAY, MOBILE, WEB, write } from "../../support/calls.js";
import { A, HOUR, iso, micros, NOW, update } from "../../support/messages.js";
import { ingest, objectNames, testRuntime, withOneConnection } from "../../support/workspace.js";

const every = (gap: number, count: number) => Array.from({ length: count }, (_, index) => NOW + index * gap);
const SETTINGS = { replication: { documents: ["UserSegment", "UserProfile"] } };

test.each([
  ["hourly", every(HOUR, 72), 6 * HOUR],
  ["daily", every(DAY, 3), 2 * DAY],
  ["weekly", every(7 * DAY, 5), 14 * DAY],
  ["weekly, and a little late", [NOW, NOW + 7 * DAY, NOW + 14 * DAY + HOUR], 14 * DAY + 2 * HOUR],
  ["hourly after an old outage", [NOW - 9 * DAY, ...every(HOUR, 16 * 24)], 6 * HOUR],
])("a feed that comes %s is silent after its limit, and not before", (_, times, limit) => {
  const periods = joinPeriods(times.map((time) => [time, time]));
  const since = times.at(-1);
  expect(silenceOf(periods, since + limit - 1)).toBeUndefined();
  expect(silenceOf(periods, since + limit)).toEqual({ since, limit });
});

test("a feed with files on two days has no habits", () => {
  expect(silenceOf(joinPeriods([[NOW, NOW + DAY]]), NOW + 99 * DAY)).toBeUndefined();
});

test("status and the log name the type that stopped, also once its files have expired, unless paused", async () => {
  const runtime = await withOneConnection(await testRuntime(SETTINGS));
  for (const [day, now] of every(DAY, 5).entries()) {
    runtime.time.now = now;
    const segments = day < 3 ? [update("UserSegment", `${A}:1`, now)] : [];
    await ingest(runtime, [update("UserProfile", `${A}:1`, now), ...segments]);
  }
  const silent = async () => (await readStatus(runtime)).warnings.filter((text) => text.includes("silent"));
  const named = [expect.stringMatching(`^user_segment is silent: .* 48 hours, since ${iso(NOW + 2 * DAY)}`)];
  expect(await silent()).toEqual(named);
  for (const _ of [1, 2]) await mergeEverything(runtime, { only: "logs" });
  expect(runtime.logs.filter(({ event }) => event === "feed_silent")).toMatchObject([
    { feed: "type user_segment" },
  ]);
  for (const name of await objectNames(runtime, runtime.lake.layout.logPrefix(userSegment)))
    await runtime.lake.storage.delete(name);
  expect(await silent()).toEqual(named);
  await pause(runtime);
  expect(await silent()).toEqual([]);
});

test("of a large log, only the days since the last look are listed", async () => {
  const local = await testRuntime(SETTINGS);
  const { layout } = local.lake;
  const names = every(HOUR, 1100).map((time) => layout.logName(userSegment, time, "0", 0));
  let listed = 0;
  async function* list(prefix: string) {
    for (const name of names.filter((name) => name.startsWith(prefix))) {
      listed++;
      yield { name, size: 9999, generation: "1", createdAt: 0 };
    }
  }
  const runtime = {
    ...local,
    lake: { layout, storage: Object.assign(Object.create(local.lake.storage), { list }) },
  };
  local.time.now = NOW + 1100 * HOUR;
  expect(await recordArrivals(runtime, 0)).toEqual([]);
  [local.time.now, listed] = [NOW + 1105 * HOUR, 0];
  expect(await findSilentFeeds(runtime)).toMatchObject([{ name: "user_segment", limit: 6 * HOUR }]);
  expect(listed).toBeLessThan(1050);
});

test("a source that stops is named, and one whose calls wait for the load is not", async () => {
  const runtime = await withOneConnection(await testRuntime({ events: { sources: [WEB, MOBILE] } }));
  const send = (hour: number, sources: (typeof WEB)[]) => {
    runtime.time.now = NOW + hour * HOUR;
    const receivedAt = micros(runtime.time.now);
    return write(
      runtime,
      sources.map((source) => collected(call(`${hour}`), { receivedAt }, source)),
    );
  };
  for (let hour = 0; hour <= 57; hour += 3) await send(hour, hour <= 48 ? [WEB, MOBILE] : [WEB]);
  await mergeEverything(runtime, { only: "events" });
  const mobile = { kind: "source", name: "mobile", since: NOW + 48 * HOUR };
  expect(await findSilentFeeds(runtime)).toMatchObject([mobile]);
  runtime.time.now += 6 * HOUR;
  expect(await findSilentFeeds(runtime)).toMatchObject([{ name: "web" }, mobile]);
  await send(70, [WEB]);
  expect(await findSilentFeeds(runtime)).toMatchObject([mobile]);
});
