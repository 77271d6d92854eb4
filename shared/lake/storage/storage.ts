export interface StoredObject {
  readonly name: string;
  readonly size: number;
  /** Changes whenever the object is written. Opaque, and not ordered. */
  readonly generation: string;
  /** When it was written, in epoch milliseconds. */
  readonly createdAt: number;
}

export class ObjectNotFound extends Error {
  constructor(name: string) {
    super(`${name} is not in the bucket`);
  }
}

/** A bucket. A write that resolves is durable, and readers see all of an object or none of it. */
export interface Storage {
  /** How users know it: a path or a URL. */
  readonly location: string;

  /** Returns the new generation, or nothing if someone else's object has this name. */
  create(name: string, bytes: Buffer): Promise<string | undefined>;

  /** Returns the new generation, or nothing if the object is no longer at `generation`. */
  replace(name: string, bytes: Buffer, generation: string): Promise<string | undefined>;

  read(name: string): Promise<{ bytes: Buffer; generation: string } | undefined>;

  /** Throws `ObjectNotFound` if there is none. `wantedBytes` says that the caller may stop after so many. */
  stream(name: string, wantedBytes?: number): AsyncIterable<Buffer>;

  /** In name order. */
  list(prefix: string): AsyncIterable<StoredObject>;

  /** Does nothing if the object is gone, or is no longer at `generation` when one is given. */
  delete(name: string, generation?: string): Promise<void>;
}

/** An object's size and generation, without reading it. */
export async function findObject(storage: Storage, name: string): Promise<StoredObject | undefined> {
  for await (const object of storage.list(name)) if (object.name === name) return object;
  return undefined;
}
