import { UnsettledStatement, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { Lease, LeaseLost, RENEW_EVERY_MS } from "../../lake/lease.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import { Journal } from "./journal.js";
import { Diverged } from "./round.js";

/** Whether a run must stop altogether, rather than go on with its other tables. */
export function endsTheRun(error: unknown): boolean {
  return error instanceof LeaseLost || error instanceof UnsettledStatement || error instanceof Diverged;
}

function under(lease: Lease, journal: Journal, warehouse: Warehouse): Warehouse {
  return {
    ...warehouse,
    logs: {
      ...warehouse.logs,
      async load(type, files, options) {
        await lease.cover();
        return warehouse.logs.load(type, files, options);
      },
    },
    execute: (statement) => journal.send(statement),
  };
}

type Work<T> = (warehouse: Warehouse, lease: Lease, journal: Journal) => Promise<T>;

/**
 * Takes the warehouse's lease for one purpose, and waits for the statement that its last holder may have left.
 * Every change made through what `work` is given is covered by it.
 */
async function underLease<T>(
  runtime: Runtime,
  warehouse: Warehouse,
  purpose: string,
  work: Work<T>,
  deadline?: number,
): Promise<T> {
  const { lake, logger } = runtime;
  const lease = await Lease.acquire({
    storage: lake.storage,
    name: lake.layout.control(`${purpose}-${warehouse.id}.lease`),
    clock: runtime.wallClock,
    takeOver: warehouse.exclusive,
  });
  const journal = new Journal(runtime, warehouse, lease, deadline);
  const warn = (event: string, message: string) => (err: unknown) => logger.warn({ event, err }, message);
  // A statement may take hours, and a dead holder must keep others out only for minutes.
  const renewals = journal.tracks
    ? setInterval(
        () => lease.cover().catch(warn("lease_not_renewed", "the lease may run out")),
        RENEW_EVERY_MS,
      ).unref()
    : undefined;
  let result: T;
  try {
    await journal.settle();
    result = await work(under(lease, journal, warehouse), lease, journal);
  } catch (error) {
    // Only the lease keeps others off a statement that may be running and is not noted.
    if (!(error instanceof UnsettledStatement) || journal.hasOpen)
      await lease.release(journal.note).catch(warn("lease_not_released", "the lease is left to run out"));
    throw error;
  } finally {
    clearInterval(renewals);
  }
  await lease.release(journal.note);
  return result;
}

export async function withLeasedWarehouse<T>(
  runtime: Runtime,
  purpose: string,
  work: Work<T>,
  deadline?: number,
): Promise<T> {
  await requireSameSelection(runtime);
  return withWarehouse(runtime, (warehouse) => underLease(runtime, warehouse, purpose, work, deadline));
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
