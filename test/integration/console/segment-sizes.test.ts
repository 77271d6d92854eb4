import { expect, test } from "vitest";
import { countSegmentSizes } from "../../../shared/admin/console-records/segment-sizes.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { ingest } from "../../support/workspace.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { translatedRuntime } from "../translation/runtime.js";
import { MEMBERSHIPS, SIZES } from "./segment-days.js";

const SETTINGS = { replication: { documents: ["UserSegment"] } };

test.each(["bigquery", "snowflake", "databricks"] as const)(
  "segments are counted on %s's own text",
  async (name) => {
    const runtime = await (name === "bigquery"
      ? bigqueryRuntime(SETTINGS)
      : translatedRuntime(name, SETTINGS));
    await ingest(runtime, MEMBERSHIPS);
    await merge(runtime);
    expect(await countSegmentSizes(runtime)).toMatchObject(SIZES);
  },
);
