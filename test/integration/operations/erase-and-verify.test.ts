import { describe, expect, test } from "vitest";
import { countDifferences, verify } from "../../../shared/admin/verify/verify.js";
import { EXPIRING, playExpiry } from "../../admin/compact/expiry-checks.js";
import { playBulk } from "../../admin/erase/bulk-checks.js";
import { ERASE_SETTINGS, playErasure } from "../../admin/erase/checks.js";
import {
  EVENT_ERASE_SETTINGS,
  ONE_TABLE_SETTINGS,
  playEventErasure,
  playExpiredLog,
} from "../../admin/erase/event-checks.js";
import { playReturn } from "../../admin/erase/list-checks.js";
import { expectFatesToBeState, PERSON_SETTINGS, playRequests } from "../../admin/person/checks.js";
import { PLAN_SETTINGS, playPlan } from "../../admin/person/plan-checks.js";
import { playSpellings } from "../../admin/person/spelling-checks.js";
import { HAND_CHANGE_SETTINGS, playHandChanges } from "../../admin/verify/checks.js";
import { SEGMENTS_ONLY } from "../../support/log-files.js";
import { playHistory, randomHistory } from "../../tables/state/histories.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";

const RUNTIMES = {
  bigquery: bigqueryRuntime,
  snowflake: (settings: object) => translatedRuntime("snowflake", settings),
  databricks: (settings: object) => translatedRuntime("databricks", settings),
};

describe.each(Object.entries(RUNTIMES))("on %s's own text", (name, runtimeWith) => {
  test("a person and all merged with them go, and stay gone", async () => {
    await playErasure(await runtimeWith(ERASE_SETTINGS));
  });

  test("of 80 merged files, an export and an erasure open only a few", async () => {
    const { exporting, erasing, records } = await playBulk(await runtimeWith(SEGMENTS_ONLY), 4);
    // Snowflake and Databricks know only the hour, and don't tell a waiting repeat from a loaded one.
    expect([exporting, erasing, records]).toEqual(name === "bigquery" ? [1, 3, 3] : [1, 13, 2]);
  });

  test("merged hours expire, from the log table too", async () => {
    await playExpiry(await runtimeWith(EXPIRING));
  });

  test("a user's tracking events go", async () => {
    await playEventErasure(await runtimeWith(EVENT_ERASE_SETTINGS));
  });

  test("a user's aliases are found in a table of any name", async () => {
    await playExpiredLog(await runtimeWith(ONE_TABLE_SETTINGS));
  });

  test("someone is counted, erased and allowed again, and the list is restored", async () => {
    await playReturn(await runtimeWith(ERASE_SETTINGS));
  });

  test("a person is found by identifiers, exported, explained and erased", async () => {
    await playRequests(await runtimeWith(PERSON_SETTINGS));
  });

  test("a request takes all of one person, and leaves what is doubtful", async () => {
    await playPlan(await runtimeWith(PLAN_SETTINGS));
  });

  test("its SQL agrees with the normal forms", async () => {
    await playSpellings(await runtimeWith(SEGMENTS_ONLY), 1);
  });

  test.runIf(import.meta.env.MODE === "long")("explain agrees with state, ties included", async () => {
    const runtime = await runtimeWith({ replication: { documents: ["UserEvent", "UserProfile"] } });
    const [{ log }] = await playHistory(runtime, randomHistory(5, { steps: 1, worlds: 8 }));
    await expectFatesToBeState(
      runtime,
      log.map(({ record }) => record.user_point_id as string),
    );
  });

  test("verify finds changes by hand", async () => {
    await playHandChanges(await runtimeWith(HAND_CHANGE_SETTINGS));
  });

  test("verify agrees with the model on owners, events and links", async () => {
    const runtime = await runtimeWith({
      replication: { documents: ["UserEvent", "UserDeviceTechnicalId", "UserPointParent"] },
    });
    const [{ state }] = await playHistory(runtime, randomHistory(5, { steps: 1, worlds: 4 }));
    const report = await verify(runtime);
    expect([countDifferences(report), report.tables.map(({ same }) => same)]).toEqual([
      0,
      Object.values(state).map((rows) => rows.length),
    ]);
  });
});
