import { expect, test } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { loadEvents } from "../../../shared/tables/events/load.js";
import { WEB, write } from "../../support/calls.js";
import { objectNames, testRuntime, withOverrides } from "../../support/workspace.js";
import { bucketText } from "./checks.js";
import {
  ALIASES,
  EVENT_ERASE_SETTINGS,
  ONE_TABLE_SETTINGS,
  playEventErasure,
  playExpiredLog,
} from "./event-checks.js";

const LEAVER = [{ kind: "user", id: "leaver" }] as const;

test("a user's tracking events go with their own devices', and a shared device's stay", async () => {
  await playEventErasure(await testRuntime(EVENT_ERASE_SETTINGS));
});

test("a table of any name gives the aliases whose log files have expired", async () => {
  await playExpiredLog(await testRuntime(ONE_TABLE_SETTINGS));
});

test.each([
  ["one table", ONE_TABLE_SETTINGS.events],
  [
    "no table",
    {
      sources: [WEB, { ...WEB, id: "app", write_keys: ["app-key"] }],
      rules: [{ source: "app" }],
    },
  ],
])("who is erased is the same when the rules make %s", async (_, events) => {
  const runtime = await testRuntime({ ...ONE_TABLE_SETTINGS, events });
  await write(await testRuntime(ONE_TABLE_SETTINGS, runtime.dir), ALIASES);
  expect((await erase(runtime, LEAVER)).ids.device).toBe(2);
  const left = await bucketText(runtime);
  expect(left).not.toMatch(/leaver|old-laptop|own-phone/);
  for (const kept of ["anyone's", "on the family's", "a visitor's"]) expect(left).toContain(kept);
});

test("a table that can't be searched keeps its rows until a resume has found the devices in it", async () => {
  const runtime = await testRuntime(ONE_TABLE_SETTINGS);
  await write(runtime, ALIASES);
  await loadEvents(runtime);
  for (const name of await objectNames(runtime)) await runtime.lake.storage.delete(name);
  const failing = withOverrides(runtime, (real) => ({
    query: (statement) =>
      real.query(
        statement.sql.includes("previous_id") && statement.sql.includes("all_events")
          ? { ...statement, sql: "BROKEN" }
          : statement,
      ),
  }));
  await expect(erase(failing, LEAVER)).rejects.toThrow("all is erased but audit.all_events");
  expect((await erase(runtime, [])).ids.device).toBe(2);
});
