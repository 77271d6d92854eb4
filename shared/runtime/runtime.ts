import type { Logger } from "../base/logger.js";
import type { Clock } from "../base/time.js";
import type { DialectContext } from "../connectors/warehouse/context.js";
import { openWarehouse } from "../connectors/warehouse/registry.js";
import type { Warehouse } from "../connectors/warehouse/warehouse.js";
import { Erasures } from "../lake/erasure/erasure-list.js";
import type { Lake } from "../lake/lake.js";
import { Layout } from "../lake/layout.js";
import { bucketAddress } from "../lake/storage/address.js";
import { openStorage } from "../lake/storage/registry.js";
import { type Selection, selectTypes } from "../model/documents/registry.js";
import { type TechnicalIdPrefixes, technicalIdPrefixes } from "../model/documents/values/technical-ids.js";
import type { Config } from "./config/schema.js";

/** Everything that the pipeline is handed from outside. */
export interface Runtime {
  readonly config: Config;
  readonly selection: Selection;
  readonly prefixes: TechnicalIdPrefixes;
  readonly lake: Lake;
  readonly erasures: Erasures;
  readonly logger: Logger;
  /** The time that data is judged by, which `--now` can set. */
  readonly clock: Clock;
  /** The time that leases and deadlines run on. */
  readonly wallClock: Clock;
  /** With `wait: false` it fails at once if another program has the DuckDB file open. */
  openWarehouse(options?: { readonly wait?: boolean }): Promise<Warehouse>;
}

export function dialectContext({ config, lake }: Pick<Runtime, "config" | "lake">): DialectContext {
  return { address: bucketAddress(config.storage), layout: lake.layout };
}

export async function createRuntime(
  config: Config,
  logger: Logger,
  clock: Clock = Date.now,
): Promise<Runtime> {
  const { id, path, documents, technical_id_prefixes } = config.replication;
  const lake = {
    storage: await openStorage(config.storage, process.env),
    layout: new Layout(path ?? `replication=${id}`),
  };
  const statementTimeoutSeconds = config.merge.statement_timeout_seconds;
  const { warehouse } = config;
  const impatient = warehouse.type === "duckdb" ? { ...warehouse, lock_wait_seconds: 0 } : warehouse;
  return {
    config,
    selection: selectTypes(documents),
    prefixes: technicalIdPrefixes(technical_id_prefixes),
    lake,
    erasures: new Erasures(lake),
    logger,
    clock,
    wallClock: Date.now,
    openWarehouse: ({ wait = true } = {}) =>
      openWarehouse(wait ? warehouse : impatient, {
        ...dialectContext({ config, lake }),
        lake,
        logger,
        statementTimeoutSeconds,
        env: process.env,
      }),
  };
}

/** Holds the warehouse only while `work` runs, since an open DuckDB file locks others out. */
export async function withWarehouse<T>(
  runtime: Runtime,
  work: (warehouse: Warehouse) => Promise<T>,
): Promise<T> {
  const warehouse = await runtime.openWarehouse();
  try {
    return await work(warehouse);
  } finally {
    await warehouse.close();
  }
}
