// An activity may come by the queue and in the platform's own files, where its events have other ids.
import { expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { userEvent } from "../../../shared/model/documents/types/user-event.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, asMessage, decoder, id, T, update } from "../../support/messages.js";
import { query, testRuntime, withOneConnection } from "../../support/workspace.js";
import { writeEntries } from "./histories.js";

function byQueue(activity: number, ts: number, ...names: string[]) {
  const $events = names.map(($event_name) => ({ $event_name }));
  return decoder()(asMessage(update("UserActivity", `${A}:${id(activity)}`, ts, { $events })));
}

function inFiles(activity: number, ts: number, ...names: string[]) {
  return byQueue(activity, ts, ...names).map(({ type, record }, index) => ({
    type,
    record: type === userEvent ? { ...record, event_id: id(100 + index) } : record,
  }));
}

test("each event is there once, from the feed that has the activity's newest version", async () => {
  const runtime = await withOneConnection(
    await testRuntime({ replication: { documents: ["UserActivity", "UserEvent"] } }),
  );
  await writeEntries(runtime, [
    ...inFiles(1, T, "same a", "same b"),
    ...inFiles(2, T, "old"),
    ...byQueue(3, T, "old"),
    ...inFiles(4, T, "files only"),
  ]);
  await merge(runtime);
  await writeEntries(runtime, [
    ...byQueue(1, T, "same a", "same b"),
    ...byQueue(2, T + 1, "newer by queue"),
    ...inFiles(3, T + 1, "newer in files"),
  ]);
  await merge(runtime);
  const rows = await query(runtime, "SELECT event_name FROM user_event ORDER BY activity_key, event_name");
  expect(rows.map(({ event_name }) => event_name)).toEqual([
    "same a",
    "same b",
    "newer by queue",
    "newer in files",
    "files only",
  ]);
  expect(countDifferences(await verify(runtime))).toBe(0);
});
