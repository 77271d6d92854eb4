import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { checkStreams } from "../../../shared/admin/status/streams-check.js";
import { restoreStreams } from "../../../shared/admin/streams/restore.js";
import { addSource, listSources, revokeKey } from "../../../shared/admin/streams/sources.js";
import { createStoredStreams, StreamsLost } from "../../../shared/lake/stored-streams.js";
import { findKey } from "../../../shared/model/calls/streams.js";
import { LiveStreams, readStreams, StreamsUnavailable } from "../../../shared/runtime/live-streams.js";
import { WEB } from "../../support/calls.js";
import { testRuntime } from "../../support/workspace.js";

async function withRevokedKey() {
  const runtime = await testRuntime({ events: { sources: [WEB] } });
  const [object, copy] = ["streams.json", "streams.copy.json"].map((name) =>
    join(runtime.dir, "bucket", runtime.lake.layout.control(name)),
  );
  await addSource(runtime, { id: "tv" });
  const beforeRevoking = readFileSync(object);
  await revokeKey(runtime, "web", "web-key");
  let now = 0;
  const live = await LiveStreams.open({ ...runtime, wallClock: () => now });
  const later = () => {
    now += 60_000;
    return live.fresh();
  };
  return { runtime, object, copy, beforeRevoking, later };
}

test.each([
  ["is gone", ({ object }) => rmSync(object)],
  ["is damaged", ({ object }) => writeFileSync(object, "{")],
  ["is older than it once was", ({ object, beforeRevoking }) => writeFileSync(object, beforeRevoking)],
])("while the object %s nothing serves, and restoring it keeps the revocation", async (fault, lose) => {
  const setting = await withRevokedKey();
  const { runtime, later } = setting;
  lose(setting);
  await expect(createStoredStreams(runtime.lake)).rejects.toThrow(StreamsLost);
  await expect(addSource(runtime, { id: "new" })).rejects.toThrow(StreamsLost);
  await expect(later()).rejects.toThrow(StreamsUnavailable);
  await expect((await LiveStreams.open(runtime)).fresh()).rejects.toThrow(fault);
  expect((await checkStreams(runtime)).problems).toMatchObject([{ fix: 'run "martsync sources restore"' }]);

  expect([await restoreStreams(runtime), await restoreStreams(runtime)]).toEqual([true, false]);
  expect(findKey(await later(), "web-key").revoked).toBe(true);
  expect(listSources(await readStreams(runtime)).map(({ id }) => id)).toEqual(["web", "tv"]);
});

test("an older saved file brings no revoked key back", async () => {
  const { runtime, object, beforeRevoking, later } = await withRevokedKey();
  const saved = join(runtime.dir, "saved.json");
  rmSync(object);
  writeFileSync(saved, "{}");
  await expect(restoreStreams(runtime, saved)).rejects.toThrow(/is no saved streams.json: .*at version/s);
  writeFileSync(saved, beforeRevoking);
  await restoreStreams(runtime, saved);
  expect(findKey(await later(), "web-key").revoked).toBe(true);
});

test("with the copy gone too, a running process still notices, and a saved file restores", async () => {
  const { runtime, object, copy, later } = await withRevokedKey();
  const saved = join(runtime.dir, "saved.json");
  writeFileSync(saved, readFileSync(object));
  for (const path of [object, copy]) rmSync(path);
  await expect(later()).rejects.toThrow("is gone");
  await expect(restoreStreams(runtime)).rejects.toThrow("give it as a file");
  await restoreStreams(runtime, saved);
  expect(findKey(await later(), "web-key").revoked).toBe(true);
});

test.each([
  ["missing, as after an upgrade,", (copy) => rmSync(copy)],
  ["damaged", (copy) => writeFileSync(copy, "{")],
])("a copy that is %s is written again", async (_, spoil) => {
  const { runtime, object, copy } = await withRevokedKey();
  for (const start of [() => createStoredStreams(runtime.lake), () => LiveStreams.open(runtime)]) {
    spoil(copy);
    await start();
    expect(readFileSync(copy, "utf8")).toBe(readFileSync(object, "utf8"));
  }
});

test("while the bucket doesn't answer, the last good version serves", async () => {
  const { runtime, later } = await withRevokedKey();
  vi.spyOn(runtime.lake.storage, "read").mockRejectedValue(new Error("timed out"));
  expect(findKey(await later(), "web-key").revoked).toBe(true);
});
