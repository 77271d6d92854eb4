import pLimit from "p-limit";
import { UnsettledStatement, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { Lease, LeaseLost } from "../../lake/lease.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";

/** Whether a run must stop altogether, rather than go on with its other tables. */
export function endsTheRun(error: unknown): boolean {
  return error instanceof LeaseLost || error instanceof UnsettledStatement;
}

function under(lease: Lease, warehouse: Warehouse): Warehouse {
  // Of two renewals at once, one would take the other for a rival's.
  const inTurn = pLimit(1);
  const cover = (): Promise<void> => inTurn(() => lease.cover());
  return {
    ...warehouse,
    logs: {
      ...warehouse.logs,
      async load(type, files, options) {
        await cover();
        return warehouse.logs.load(type, files, options);
      },
    },
    async execute(statement) {
      await cover();
      return warehouse.execute(statement);
    },
  };
}

/** Takes the warehouse's lease for one purpose. Every change made through what `work` is given is covered by it. */
export async function underLease<T>(
  runtime: Runtime,
  warehouse: Warehouse,
  purpose: string,
  work: (warehouse: Warehouse, lease: Lease) => Promise<T>,
): Promise<T> {
  const lease = await Lease.acquire({
    storage: runtime.lake.storage,
    name: runtime.lake.layout.control(`${purpose}-${warehouse.id}.lease`),
    clock: runtime.wallClock,
    workMs: runtime.config.merge.statement_timeout_seconds * 1000,
    takeOver: warehouse.exclusive,
  });
  let result: T;
  try {
    result = await work(under(lease, warehouse), lease);
  } catch (error) {
    if (!endsTheRun(error)) {
      await lease.release().catch((failure: unknown) => {
        runtime.logger.warn({ event: "lease_not_released", err: failure }, "the lease is left to run out");
      });
    }
    throw error;
  }
  await lease.release();
  return result;
}

export async function withLeasedWarehouse<T>(
  runtime: Runtime,
  purpose: string,
  work: (warehouse: Warehouse, lease: Lease) => Promise<T>,
): Promise<T> {
  await requireSameSelection(runtime);
  return withWarehouse(runtime, (warehouse) => underLease(runtime, warehouse, purpose, work));
}

/** Keeps merges and event loads out while `work` runs. */
export function withBothLeases<T>(
  runtime: Runtime,
  work: (warehouse: Warehouse, leases: readonly Lease[]) => Promise<T>,
): Promise<T> {
  return withLeasedWarehouse(runtime, "merge", (merging, mergeLease) =>
    underLease(runtime, merging, "events", (warehouse, eventsLease) =>
      work(warehouse, [mergeLease, eventsLease]),
    ),
  );
}
