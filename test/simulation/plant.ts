// A bug that is put in on purpose, between the real code and its bucket or warehouse.

import type { Statement } from "../../shared/connectors/warehouse/sql.js";
import type { Warehouse } from "../../shared/connectors/warehouse/warehouse.js";
import type { Intake } from "../../shared/ingest/intake.js";
import type { Storage } from "../../shared/lake/storage/storage.js";

export interface Plant {
  /** The one role whose processes have the bug. */
  readonly role?: string;
  readonly storage?: (real: Storage) => Storage;
  readonly intake?: (intake: Intake) => Intake;
  /** The SQL that is run in a change's place. */
  readonly sql?: (statement: Statement) => string;
  /** The bytes that are stored in place of those that were written. */
  readonly bytes?: (name: string, bytes: Buffer) => Buffer;
}

export function plantedWarehouse(real: Warehouse, { sql }: Plant): Warehouse {
  return sql
    ? { ...real, execute: (statement) => real.execute({ ...statement, sql: sql(statement) }) }
    : real;
}

export function plantedStorage(real: Storage, { bytes, storage }: Plant): Storage {
  if (storage) return storage(real);
  if (!bytes) return real;
  return {
    ...real,
    create: (name, given) => real.create(name, bytes(name, given)),
    replace: (name, given, generation) => real.replace(name, bytes(name, given), generation),
  };
}
