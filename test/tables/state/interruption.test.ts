import { expect, test } from "vitest";
import { merge } from "../../../shared/tables/merge/merge.js";
import { A, remove, T, update } from "../../support/messages.js";
import { ingest, query, testRuntime, withOverrides } from "../../support/workspace.js";

test.each(["reduce_user_segment", "merge_user_segment"])(
  "a failure in %s fails the run and spares the other tables",
  async (step) => {
    const runtime = await testRuntime({ replication: { documents: ["UserSegment", "UserEmail"] } });
    await ingest(runtime, [update("UserSegment", `${A}:1`), update("UserEmail", `${A}:h`)]);
    const failing = withOverrides(runtime, (real) => ({
      execute: (statement) =>
        statement.step === step ? Promise.reject(new Error("quota")) : real.execute(statement),
    }));
    const counts =
      "SELECT (SELECT count(*) FROM user_segment) AS segments, (SELECT count(*) FROM user_email) AS emails";
    expect(await merge(failing)).toMatchObject({
      complete: false,
      failures: [{ table: "user_segment", error: "quota" }],
    });
    expect(await query(runtime, counts)).toEqual([{ segments: "0", emails: "1" }]);
    await merge(runtime);
    expect(await query(runtime, counts)).toEqual([{ segments: "1", emails: "1" }]);
  },
);

test.each([
  ["user_point", remove("UserPoint", A, T + 1), 0],
  ["user_device_point", remove("UserDevicePoint", `${A}:udp:1`, T + 1), 1],
])("a table waits while the DELETEs in %s can't be read", async (table, deletion, unrelatedRows) => {
  const runtime = await testRuntime({ replication: { documents: ["UserDeviceTechnicalId", "UserSegment"] } });
  const updates = [update("UserDeviceTechnicalId", `${A}:udp:1:mum:2`), update("UserSegment", `${A}:1`)];
  await ingest(runtime, [deletion, ...updates]);
  const failing = withOverrides(runtime, (real) => ({
    execute: (statement) =>
      statement.step === `reduce_${table}` ? Promise.reject(new Error("quota")) : real.execute(statement),
  }));
  expect(await merge(failing)).toMatchObject({ complete: false, failures: [{ table }] });
  expect(await query(runtime, "FROM user_device_technical_id")).toEqual([]);
  expect(await query(runtime, "FROM user_segment")).toHaveLength(unrelatedRows);
});
