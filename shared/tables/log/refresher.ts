import pLimit from "p-limit";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import { notifiedFile } from "../../lake/lake.js";
import type { LogFile } from "../../lake/layout.js";
import type { StoredObject } from "../../lake/storage/storage.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { RecordType } from "../../model/documents/fields.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";
import type { Checkpoints } from "../run/checkpoints.js";
import { requireListAsNew } from "../run/erasure-copy.js";
import { openTables } from "../run/job.js";
import { recordOwner } from "../run/owner.js";
import { Run } from "../run/run.js";
import { loadFiles, screenFiles } from "../run/screen-files.js";
import { showFirstFiles, typesWithoutLog } from "../views/first-files.js";

// Screening holds a decoded block of each file, and a thousand events can be in flight.
const SCREENED_AT_ONCE = 4;

// Far more than arrive before an event is delivered again. One that is forgotten is screened again.
const REMEMBERED_FILES = 50_000;

// Eight minutes of a table's files at 10,000 messages a second. Any more are left to the scheduled load.
const MAX_WAITING_FILES = 10_000;

/** What a table's next refresh will cover. */
interface Batch {
  readonly files: Map<string, LogFile>;
  /** A file left the log, and a cache may still list it. */
  fileRemoved: boolean;
  /** The oldest version of the erasure list that one of the files may have been screened against. */
  erasureVersion: number;
}

/** Refuses a newer format and another replication's warehouse. A new one becomes ours before it gets a row. */
async function claimWarehouse(runtime: Runtime, warehouse: Warehouse): Promise<Checkpoints> {
  const run = new Run(runtime, warehouse, {});
  await openTables(run);
  await recordOwner(run);
  return run.checkpoints;
}

/**
 * Keeps log tables up to date as files arrive, once an interval at most. No request waits for a table's turn,
 * since an instance is billed while it holds one. A file that comes too soon goes with the next that doesn't.
 * The last files of a burst are left to the scheduled load, as are those of an instance that stops.
 */
export class Refresher {
  private readonly waiting = new Map<RecordType, Batch>();
  /** When each table may be refreshed again. Infinity while it is being refreshed. */
  private readonly dueAt = new Map<RecordType, number>();
  /** The screening of each version of a file, oldest first. */
  private readonly screenings = new Map<string, Promise<void>>();
  private readonly screening = pLimit(SCREENED_AT_ONCE);
  /** The types that are known to have a log table, or that no live view reads. */
  private readonly loaded = new Set<RecordType>([trackingEvent]);
  private claimed: Promise<Checkpoints> | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** Screens the file, and refreshes its table if that is due. After a rejection the event counts as new. */
  async fileArrived(object: StoredObject): Promise<void> {
    const file = await notifiedFile(this.runtime.lake, object);
    const type = [...this.runtime.selection.logged, trackingEvent].find(
      ({ recordName }) => recordName === file?.recordName,
    );
    if (!file || !type) return;
    // A large file can take longer to screen than its event's deadline, so a repeat must not begin again.
    const version = `${file.name}#${file.generation}`;
    const screening = this.screenings.get(version) ?? this.takeIn(type, file);
    this.screenings.set(version, screening);
    if (this.screenings.size > REMEMBERED_FILES)
      this.screenings.delete(this.screenings.keys().next().value ?? "");
    try {
      await screening;
      await this.refreshIfDue(type);
    } catch (error) {
      this.screenings.delete(version);
      throw error;
    }
  }

  private async takeIn(type: RecordType, file: LogFile): Promise<void> {
    const { version } = this.runtime.erasures.current;
    const { good, quarantined } = await this.screening(() => screenFiles(this.runtime, type, [file]));
    if (good.length === 0 && quarantined.length === 0) return;
    const batch = this.batchOf(type);
    if (batch.files.size < MAX_WAITING_FILES)
      for (const screened of good) batch.files.set(screened.name, screened);
    batch.fileRemoved ||= quarantined.length > 0;
    batch.erasureVersion = Math.min(batch.erasureVersion, version);
  }

  private batchOf(type: RecordType): Batch {
    const batch = this.waiting.get(type) ?? {
      files: new Map(),
      fileRemoved: false,
      erasureVersion: Infinity,
    };
    this.waiting.set(type, batch);
    return batch;
  }

  private async refreshIfDue(type: RecordType): Promise<void> {
    const { config, wallClock } = this.runtime;
    const batch = this.waiting.get(type);
    const now = wallClock();
    if (!batch || now < (this.dueAt.get(type) ?? now)) return;
    this.waiting.delete(type);
    this.dueAt.set(type, Infinity);
    let dueAt = now + config.refresh.min_interval_seconds * 1000;
    try {
      await this.refresh(type, batch, (restMs) => {
        dueAt = Math.max(dueAt, wallClock() + restMs);
      });
    } catch (error) {
      // The scheduled load finds the batch's files by itself, but not that one has gone.
      if (batch.fileRemoved) this.batchOf(type).fileRemoved = true;
      throw error;
    } finally {
      this.dueAt.set(type, dueAt);
    }
  }

  /** `rest` is told how long the warehouse's quota would hold up the next one, also after a failure. */
  private async refresh(
    type: RecordType,
    { files, fileRemoved, erasureVersion }: Batch,
    rest: (millis: number) => void,
  ): Promise<void> {
    const { runtime } = this;
    const counts = { table: type.table, files: files.size };
    try {
      await withWarehouse(runtime, async (warehouse) => {
        this.claimed ??= claimWarehouse(runtime, warehouse);
        const checkpoints = await this.claimed.catch((error: unknown) => {
          this.claimed = undefined;
          throw error;
        });
        // A fresh look: after an erasure, merges watch the log table only for as long as a COPY can take.
        const list = await runtime.erasures.refresh();
        await requireListAsNew(runtime.lake, list, checkpoints);
        const outdated = list.version > erasureVersion;
        const good = outdated
          ? (await screenFiles(runtime, type, [...files.values()])).good
          : [...files.values()];
        const waiting = await typesWithoutLog(warehouse, this.loaded.has(type) ? [] : [type]);
        await loadFiles(runtime, warehouse.logs, type, good, fileRemoved).finally(() =>
          rest(warehouse.logs.restMs?.(type) ?? 0),
        );
        await showFirstFiles(runtime, warehouse, waiting);
        if (good.length > 0) this.loaded.add(type);
      });
    } catch (error) {
      runtime.logger.error(
        { event: "refresh_failed", ...counts, err: error },
        "a log table was not refreshed",
      );
      throw error;
    }
    runtime.logger.info({ event: "log_refreshed", ...counts }, "refreshed a log table");
  }
}
