import { randomUUID } from "node:crypto";
import { type BigIntStats, statSync } from "node:fs";
import * as fs from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pRetry from "p-retry";
import { hasCode } from "../../base/errors.js";
import { ObjectNotFound, type Storage, type StoredObject } from "./storage.js";

const STAGING = ".staging";
const CHUNK_BYTES = 1 << 20;
const LOCK_POLL_MS = 5;
const STALE_LOCK_MS = 10_000;
const STALE_STAGING_MS = 3_600_000;

function generationOf(stats: BigIntStats): string {
  return `${stats.mtimeNs / 1000n}-${stats.size}`;
}

async function unlessMissing<T>(action: Promise<T>): Promise<T | undefined> {
  try {
    return await action;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw error;
  }
}

async function unlessExists(action: Promise<unknown>): Promise<boolean> {
  try {
    await action;
    return true;
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false;
    throw error;
  }
}

async function syncDirectory(path: string): Promise<void> {
  // Windows can't open a directory, and journals its entries anyway.
  if (process.platform === "win32") return;
  const directory = await fs.open(path, "r");
  await directory.sync().finally(() => directory.close());
}

async function makeDirectory(path: string): Promise<void> {
  const first = await fs.mkdir(path, { recursive: true });
  for (let made = path; first && made.length >= first.length; made = dirname(made)) {
    await syncDirectory(dirname(made));
  }
}

async function removeIfOlder(path: string, ageMs: number): Promise<void> {
  const stats = await unlessMissing(fs.stat(path));
  if (stats && Date.now() - stats.mtimeMs > ageMs) await fs.rm(path, { recursive: true, force: true });
}

/** A bucket in a local folder, which several processes may share. */
export class FolderStorage implements Storage {
  readonly location: string;
  private readonly staging: string;
  private swept = false;

  constructor(path: string) {
    this.location = resolve(path);
    this.staging = join(this.location, STAGING);
  }

  create(name: string, bytes: Buffer): Promise<string | undefined> {
    // Unlike a rename, a link fails when the name is taken.
    return this.publish(name, bytes, (staged, path) => unlessExists(fs.link(staged, path)));
  }

  replace(name: string, bytes: Buffer, generation: string): Promise<string | undefined> {
    return this.publish(name, bytes, (staged, path) =>
      this.ifGenerationMatches(path, generation, () => fs.rename(staged, path)),
    );
  }

  async read(name: string): Promise<{ bytes: Buffer; generation: string } | undefined> {
    const file = await unlessMissing(fs.open(this.pathOf(name), "r"));
    if (!file) return undefined;
    try {
      return { generation: generationOf(await file.stat({ bigint: true })), bytes: await file.readFile() };
    } finally {
      await file.close();
    }
  }

  async *stream(name: string): AsyncGenerator<Buffer> {
    const file = await unlessMissing(fs.open(this.pathOf(name), "r"));
    if (!file) throw new ObjectNotFound(name);
    try {
      // A read stream would allocate two whole chunks for the smallest file.
      for (let left = (await file.stat()).size; left > 0; ) {
        const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES)));
        if (bytesRead === 0) return;
        left -= bytesRead;
        yield buffer.subarray(0, bytesRead);
      }
    } finally {
      await file.close();
    }
  }

  list(prefix: string): AsyncIterable<StoredObject> {
    return this.walk(prefix.slice(0, prefix.lastIndexOf("/") + 1), prefix);
  }

  async delete(name: string, generation?: string): Promise<void> {
    const path = this.pathOf(name);
    const remove = async (): Promise<void> => {
      await unlessMissing(fs.unlink(path).then(() => syncDirectory(dirname(path))));
    };
    await (generation === undefined ? remove() : this.ifGenerationMatches(path, generation, remove));
  }

  private pathOf(name: string): string {
    if (name.split(/[/\\]/).includes("..")) throw new Error(`${name} would lie outside ${this.location}`);
    return join(this.location, name);
  }

  private async *walk(folder: string, prefix: string): AsyncGenerator<StoredObject> {
    const entries = (await unlessMissing(fs.readdir(this.pathOf(folder), { withFileTypes: true }))) ?? [];
    const names = entries.map((entry) => folder + entry.name + (entry.isDirectory() ? "/" : ""));
    for (const name of names.filter((name) => name.startsWith(prefix) && name !== `${STAGING}/`).sort()) {
      if (name.endsWith("/")) {
        yield* this.walk(name, prefix);
        continue;
      }
      // A trip through the thread pool takes several times as long as the call.
      const stats = statSync(`${this.location}/${name}`, { bigint: true, throwIfNoEntry: false });
      if (stats?.isDirectory()) yield* this.walk(`${name}/`, prefix);
      else if (stats) {
        yield {
          name,
          size: Number(stats.size),
          generation: generationOf(stats),
          createdAt: Number(stats.mtimeMs),
        };
      }
    }
  }

  /** Writes and syncs a staging file, then has `place` move it to its name atomically. */
  private async publish(
    name: string,
    bytes: Buffer,
    place: (staged: string, path: string) => Promise<boolean>,
  ): Promise<string | undefined> {
    const path = this.pathOf(name);
    await this.prepareStaging();
    await makeDirectory(dirname(path));
    const staged = join(this.staging, randomUUID());
    const file = await fs.open(staged, "wx");
    try {
      await file.writeFile(bytes);
      // The mtime is the generation, and the kernel's own is too coarse to tell two quick writes apart.
      const now = (performance.timeOrigin + performance.now()) / 1000;
      await file.utimes(now, now);
      await file.sync();
      const generation = generationOf(await file.stat({ bigint: true }));
      if (!(await place(staged, path))) return undefined;
      await syncDirectory(dirname(path));
      return generation;
    } finally {
      await file.close();
      await fs.rm(staged, { force: true });
    }
  }

  private async prepareStaging(): Promise<void> {
    await makeDirectory(this.staging);
    if (this.swept) return;
    this.swept = true;
    // Old staging files are safe to remove: a killed process left them, and never acknowledged their messages.
    for (const entry of await fs.readdir(this.staging)) {
      await removeIfOlder(join(this.staging, entry), STALE_STAGING_MS);
    }
  }

  /** Compare and swap, under a lock that a killed process holds for seconds at most. */
  private async ifGenerationMatches(
    path: string,
    generation: string,
    change: () => Promise<void>,
  ): Promise<boolean> {
    await this.prepareStaging();
    const lock = join(this.staging, "lock");
    await pRetry(() => fs.mkdir(lock), {
      retries: Infinity,
      minTimeout: LOCK_POLL_MS,
      factor: 1,
      onFailedAttempt: () => removeIfOlder(lock, STALE_LOCK_MS),
      shouldRetry: ({ error }) => hasCode(error, "EEXIST"),
    });
    try {
      const stats = await unlessMissing(fs.stat(path, { bigint: true }));
      if (!stats || generationOf(stats) !== generation) return false;
      await change();
      return true;
    } finally {
      await fs.rm(lock, { recursive: true, force: true });
    }
  }
}
