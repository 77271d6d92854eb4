import type { LogFile } from "../../lake/layout.js";
import type { RecordType } from "../../model/documents/fields.js";
import { type Runtime, withWarehouse } from "../../runtime/runtime.js";

const REFRESH_EVERY_MS = 180_000;

/** Keeps BigQuery's cached list of one type's files right. A marker in the bucket outlasts a kill. */
export class CachedFileList {
  private readonly marker: string;
  private readonly cached: boolean;
  private stale = false;
  /** Absent when the whole list is in doubt. */
  private changed: LogFile[] | undefined = [];
  private refreshedAt = -Infinity;

  constructor(
    private readonly runtime: Runtime,
    private readonly type: RecordType,
  ) {
    const { warehouse } = runtime.config;
    this.cached =
      warehouse.type === "bigquery" && warehouse.connection !== undefined && warehouse.metadata_cache;
    this.marker = runtime.lake.layout.control(`stale-file-list/${type.recordName}`);
  }

  /** Takes over what a dead run left unrefreshed. */
  async open(): Promise<void> {
    if (this.cached && (await this.runtime.lake.storage.read(this.marker)))
      [this.stale, this.changed] = [true, undefined];
  }

  /** Call it before files are removed from this one's folder. */
  async willChange(file: LogFile): Promise<void> {
    if (!this.cached) return;
    if (!this.stale) await this.runtime.lake.storage.create(this.marker, Buffer.from("stale\n"));
    this.stale = true;
    this.changed?.push(file);
  }

  async refreshIfDue(): Promise<void> {
    if (this.runtime.wallClock() - this.refreshedAt >= REFRESH_EVERY_MS) await this.refresh();
  }

  async refresh(): Promise<void> {
    const { runtime, type, changed } = this;
    if (!this.stale) return;
    await withWarehouse(runtime, ({ logs }) => logs.load(type, changed ?? [], { reload: !changed }));
    await runtime.lake.storage.delete(this.marker);
    [this.stale, this.changed, this.refreshedAt] = [false, [], runtime.wallClock()];
  }
}
