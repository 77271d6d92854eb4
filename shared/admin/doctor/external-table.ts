// Proves on throw-away files and tables that BigQuery reads the log as the merge expects.

import { randomUUID } from "node:crypto";
import { ContainerWriter } from "../../base/avro/container-writer.js";
import { fragment, type Sql } from "../../base/sql.js";
import { JobFailed } from "../../connectors/warehouse/bigquery/failures.js";
import type { BigQuerySettings } from "../../connectors/warehouse/bigquery/settings.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import { openWarehouse } from "../../connectors/warehouse/registry.js";
import { dropTable } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { Lake } from "../../lake/lake.js";
import { Layout, type LogFile } from "../../lake/layout.js";
import { recordEncoder } from "../../lake/record-encoder.js";
import { avroSchemaOf } from "../../model/documents/avro-schema.js";
import type { RecordType } from "../../model/documents/fields.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import { dialectContext, type Runtime } from "../../runtime/runtime.js";
import { type Checklist, failed, passed, skipped } from "./checklist.js";
import { AS_OPERATOR } from "./replication.js";
import type { Outcome } from "./report.js";

export const EXTERNAL_CHECKS = ["external table", "folder filter"] as const;

// Each part has a leading zero, and 08 is no octal number.
const EIGHT = Date.UTC(2020, 0, 2, 8);
const NINE = Date.UTC(2020, 0, 2, 9);

class Probe {
  private sound: LogFile[] = [];

  constructor(
    private readonly lake: Lake,
    private readonly warehouse: Warehouse,
    private readonly type: RecordType,
  ) {}

  private async store(millis: number, bytes: Buffer): Promise<LogFile[]> {
    const { storage, layout } = this.lake;
    const name = layout.logName(this.type, millis, "0", 0);
    const generation = (await storage.create(name, bytes)) ?? "";
    return [layout.parseLogFile({ name, generation, size: bytes.length, createdAt: millis }) as LogFile];
  }

  private async read(from: Sql): Promise<string> {
    const sql = fragment`SELECT user_point_id, op, UNIX_MICROS(ts), parent_user_point_id FROM ${from}`;
    return JSON.stringify(await queryRows(this.warehouse, { step: "doctor", sql }));
  }

  private readHour(hour: number): Promise<string> {
    const table = this.warehouse.dialect.table(logTable(this.type));
    return this.read(
      fragment`${table} WHERE \`year\` = 2020 AND \`month\` = 1 AND \`day\` = 2 AND \`hour\` = ${hour}`,
    );
  }

  async readsOurFiles(): Promise<Outcome> {
    const { type, warehouse } = this;
    const [id, ts] = [randomUUID(), BigInt(EIGHT) * 1000n + 123_456n];
    const file = new ContainerWriter(avroSchemaOf(type), recordEncoder(type.fields));
    file.add({ ts, op: "DELETE", user_point_id: id, parent_user_point_id: null });
    this.sound = await this.store(EIGHT, await file.finish());
    await warehouse.logs.load(type, this.sound);
    const written = JSON.stringify([[id, "DELETE", String(ts), null]]);
    // As the merge reads it, and as a person does.
    for (const read of [
      await this.read(fragment`(${warehouse.logs.select(type, this.sound)})`),
      await this.readHour(8),
    ]) {
      if (read !== written)
        return failed(
          `${written} was written, and ${read} read`,
          "set bigquery.metadata_cache = false; if it still fails, report it as a bug, and don't activate",
        );
    }
    return passed("BigQuery took the log tables' options, and read a file in hour=08 exactly");
  }

  /** Bytes billed are rounded up too far to show it. A file that can't be read shows whether it was opened. */
  async skipsFolders(uncached: Warehouse): Promise<Outcome> {
    // Makes the table anew without its cache, which would hide the broken file.
    await uncached.logs.load(this.type, this.sound);
    await this.store(NINE, Buffer.from("not Avro\n"));
    const stumbles = (hour: number): Promise<boolean> =>
      this.readHour(hour).then(
        () => false,
        (error: unknown) => {
          if (error instanceof JobFailed && error.reason.startsWith("invalid")) return true;
          throw error;
        },
      );
    if (await stumbles(8))
      return failed(
        "a query for hour=08 opened a file in hour=09, so every query on a log table would read all of it",
        "set bigquery.max_bytes_billed to bound the cost, and report it as a bug",
      );
    if (await stumbles(9)) return passed("a query for hour=08 left a broken file in hour=09 unopened");
    return skipped(
      "BigQuery passed over a broken file, so this test shows nothing",
      "compare the bytes that a log table's query bills with and without a filter on hour",
    );
  }

  async remove(): Promise<void> {
    const { storage, layout } = this.lake;
    const { warehouse, type } = this;
    try {
      for (const area of ["public", "internal"] as const) {
        for (const name of await warehouse.listTables(area)) {
          if (name.includes(type.table))
            await warehouse.execute(dropTable(warehouse.dialect, { area, name }));
        }
      }
    } finally {
      for await (const { name } of storage.list(layout.root)) await storage.delete(name);
    }
  }
}

/** `name` is unique to this run. The real log loader makes the tables, over a folder outside the log. */
export async function checkExternalTable(
  list: Checklist,
  runtime: Runtime,
  settings: BigQuerySettings,
  name: string,
): Promise<void> {
  const { config, logger } = runtime;
  const lake = { storage: runtime.lake.storage, layout: new Layout(runtime.lake.layout.control(name)) };
  const statementTimeoutSeconds = config.merge.statement_timeout_seconds;
  const context = {
    ...dialectContext({ config, lake }),
    lake,
    logger,
    statementTimeoutSeconds,
    env: process.env,
  };
  const warehouse = await openWarehouse(settings, context);
  const uncached = await openWarehouse({ ...settings, metadata_cache: false }, context);
  const probe = new Probe(lake, warehouse, { ...userPointParent, table: name });
  const advice = {
    fix: `give the output warehouse_service_account roles/storage.objectViewer and roles/storage.legacyBucketReader on ${lake.storage.location}, and check that the bucket and the datasets share a location`,
    right: AS_OPERATOR,
  };
  const [reads, skips] = EXTERNAL_CHECKS;
  try {
    if (await list.run(reads, advice, () => probe.readsOurFiles()))
      await list.run(skips, advice, () => probe.skipsFolders(uncached));
    else list.skipAfter(reads, skips);
  } finally {
    await list.cleanUp(`the tables with ${name} in their names, and ${lake.layout.root}`, () =>
      probe.remove(),
    );
    await Promise.all([warehouse.close(), uncached.close()]);
  }
}
