// The console's jobs and its record of changes. They are in the bucket, so that they outlive the process.
import { randomBytes } from "node:crypto";
import pMap from "p-map";
import type * as z from "zod";
import { ControlObject, DamagedRecord } from "../../lake/control.js";
import type { Runtime } from "../../runtime/runtime.js";

const LAST_MILLISECOND = 9_999_999_999_999;
const ID = /^\d{13}-[\da-f]{8}$/;
const READS_AT_ONCE = 10;

export type JournalName = "jobs" | "changes";

export class Journal<Entry extends { readonly id: string }> {
  private readonly folder: string;

  constructor(
    private readonly runtime: Pick<Runtime, "lake" | "logger">,
    name: JournalName,
    private readonly shape: z.ZodType<Entry>,
  ) {
    this.folder = `console/${name}/`;
  }

  /** Counts down, since a bucket lists in name order and the newest are wanted first. */
  newId(now: number): string {
    return `${LAST_MILLISECOND - now}-${randomBytes(4).toString("hex")}`;
  }

  /** Keys that the shape lacks are not stored. */
  write(entry: Entry): Promise<void> {
    return this.object(entry.id).write(this.shape.parse(entry));
  }

  async read(id: string): Promise<Entry | undefined> {
    return ID.test(id) ? this.object(id).read() : undefined;
  }

  /** Newest first. */
  async page(offset: number, limit: number): Promise<{ items: Entry[]; more: boolean }> {
    const prefix = this.runtime.lake.layout.control(this.folder);
    const ids: string[] = [];
    for await (const { name } of this.runtime.lake.storage.list(prefix)) {
      const id = name.slice(prefix.length, -".json".length);
      if (ID.test(id) && ids.push(id) > offset + limit) break;
    }
    const found = await pMap(ids.slice(offset, offset + limit), (id) => this.readIfSound(id), {
      concurrency: READS_AT_ONCE,
    });
    return { items: found.filter((entry) => entry !== undefined), more: ids.length > offset + limit };
  }

  private object(id: string): ControlObject<Entry> {
    return new ControlObject(this.runtime.lake, `${this.folder}${id}.json`, this.shape);
  }

  /** One damaged entry mustn't hide all the others. */
  private readIfSound(id: string): Promise<Entry | undefined> {
    return this.read(id).catch((error: unknown) => {
      if (!(error instanceof DamagedRecord)) throw error;
      this.runtime.logger.warn({ event: "console_record_damaged" }, error.message);
      return undefined;
    });
  }
}
