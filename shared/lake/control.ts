// Small JSON records that the replication keeps about itself in the bucket.
import pMap from "p-map";
import type * as z from "zod";
import { LastingError } from "../base/lasting.js";
import type { Lake } from "./lake.js";
import { updateObject } from "./storage/update-object.js";

const READS_AT_ONCE = 16;

export class DamagedRecord extends LastingError {}

export function toBytes(record: unknown): Buffer {
  return Buffer.from(`${JSON.stringify(record)}\n`);
}

/** One record under `control/`, which any process may read or change at any time. */
export class ControlObject<T> {
  private readonly path: string;

  constructor(
    private readonly lake: Lake,
    name: string,
    private readonly shape: z.ZodType<T>,
  ) {
    this.path = lake.layout.control(name);
  }

  /** One read and no listing. Throws `DamagedRecord` if it doesn't fit its shape. */
  async read(): Promise<T | undefined> {
    return this.parse((await this.lake.storage.read(this.path))?.bytes);
  }

  /** Says whether it made the object. One that exists stays as it is. */
  async create(record: T): Promise<boolean> {
    return (await this.lake.storage.create(this.path, toBytes(record))) !== undefined;
  }

  /**
   * Stores what `change` makes of the record, and returns that. If someone else writes first, `change` is called
   * again with theirs. Each call gets its own copy, and nothing is written if it comes back the same.
   */
  async update<R extends T | undefined>(change: (current: T | undefined) => R | Promise<R>): Promise<R> {
    let record: R | undefined;
    await updateObject(this.lake.storage, this.path, async (current) => {
      record = await change(this.parse(current));
      const bytes = record === undefined ? undefined : toBytes(record);
      return current && bytes?.equals(current) ? undefined : bytes;
    });
    return record as R;
  }

  /** For a record that owes nothing to the one before it, even a damaged one. The last writer wins. */
  write(record: T): Promise<void> {
    return updateObject(this.lake.storage, this.path, () => toBytes(record));
  }

  delete(): Promise<void> {
    return this.lake.storage.delete(this.path);
  }

  private parse(bytes: Buffer | undefined): T | undefined {
    try {
      return bytes && this.shape.parse(JSON.parse(bytes.toString()));
    } catch (cause) {
      throw new DamagedRecord(
        `${this.path} in ${this.lake.storage.location} is damaged; restore or delete it`,
        { cause },
      );
    }
  }
}

/** The names of a folder's records, in order. */
export async function listControl({ storage, layout }: Lake, folder: string): Promise<string[]> {
  const names: string[] = [];
  for await (const { name } of storage.list(layout.control(folder)))
    if (name.endsWith(".json")) names.push(name.slice(layout.control("").length));
  return names;
}

/** A folder's records in the order of their names, by their objects. */
export async function readControlFolder<T>(
  lake: Lake,
  folder: string,
  shape: z.ZodType<T>,
): Promise<Map<ControlObject<T>, T>> {
  const objects = (await listControl(lake, folder)).map((name) => new ControlObject(lake, name, shape));
  const records = await pMap(objects, (object) => object.read(), { concurrency: READS_AT_ONCE });
  return new Map(
    objects.flatMap((object, index) => (records[index] === undefined ? [] : [[object, records[index]]])),
  );
}
