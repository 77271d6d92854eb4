import { expect, test } from "vitest";
import { sqlTemplate } from "../../../shared/connectors/warehouse/sql.js";
import { queryRows } from "../../../shared/connectors/warehouse/warehouse.js";
import { userDeviceTechnicalId } from "../../../shared/model/documents/types/user-device-technical-id.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { stateTable } from "../../../shared/tables/state/tables.js";
import { A, update } from "../../support/messages.js";
import { ingest } from "../../support/workspace.js";
import { bigqueryRuntime } from "../bigquery/runtime.js";
import { CLOUD_DIALECTS, translatedRuntime } from "./runtime.js";

const IDS = ["mum:-700", "net:3:y", "tech:goo:x", "web:1001:a.b-c"];

test.each(["bigquery", ...CLOUD_DIALECTS])("%s spells technical ids as they came", async (name) => {
  const technical_id_prefixes = { tech: { registry_type: "MUM_ID", has_registry_id: false } };
  const settings = { replication: { documents: ["UserDeviceTechnicalId"], technical_id_prefixes } };
  const runtime = await (name === "bigquery" ? bigqueryRuntime(settings) : translatedRuntime(name, settings));
  await ingest(
    runtime,
    IDS.map((id) => update("UserDeviceTechnicalId", `${A}:udp:1:${id}`)),
  );
  await merge(runtime);
  const rows = await withWarehouse(runtime, (warehouse) => {
    const sql = sqlTemplate(
      warehouse.dialect,
    )`SELECT "user_device_technical_id" FROM ${stateTable(userDeviceTechnicalId)} AS t`;
    return queryRows(warehouse, { step: "test", sql });
  });
  expect(rows.flat().sort()).toEqual(IDS);
});
