import { existsSync } from "node:fs";
import { mkdir, readFile, rm, stat } from "node:fs/promises";
import { availableParallelism, totalmem } from "node:os";
import { basename, dirname } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import pLimit, { type LimitFunction } from "p-limit";
import pRetry from "p-retry";
import { messageOf } from "../../../base/errors.js";
import type { Logger } from "../../../base/logger.js";
import { DatabaseBusy, explained } from "./failures.js";
import type { DuckDbSettings } from "./settings.js";

/** The oldest client that is to open the file. dbt-duckdb and BI tools lag behind our own DuckDB. */
export const STORAGE_VERSION = "v1.4.0";

const OPTIONS = {
  storage_compatibility_version: STORAGE_VERSION,
  autoinstall_known_extensions: "false",
  // Closing checkpoints anyway, and each one before that compresses the same rows again.
  checkpoint_threshold: "512MB",
};
const LOCKED = /could not set lock|conflicting lock|being used by another process/i;
const HEADER_BYTES = 3 * 4096;
const RETRY_MS = 100;
const NOTICE_AFTER_MS = 2000;

// One queue for each file. DuckDB's file lock is per process, so it doesn't keep this process's callers apart.
const queues = new Map<string, LimitFunction>();

/** For the whole process. */
export function memoryLimitOf({ memory_limit }: Pick<DuckDbSettings, "memory_limit">): string {
  const machine = Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2 ** 20;
  // Each thread needs some that can't be spilled.
  return (
    memory_limit ?? `${Math.floor(Math.min(machine / 2, Math.max(2048, 512 * availableParallelism())))}MiB`
  );
}

/** DuckDB's own limit. The rest is for Node, and for the rows in flight, which DuckDB doesn't count. */
function shareOf(size: string): string {
  return size.replace(/^[\d.]+/, (number) => String((Number(number) * 5) / 8));
}

/** Removes a file that ends inside its headers, as a full disk or a kill leaves it. DuckDB would never open it. */
async function removeIfNeverFinished(path: string): Promise<boolean> {
  if (!existsSync(path) || (await stat(path)).size >= HEADER_BYTES) return false;
  const bytes = await readFile(path);
  if (bytes.length > 0 && bytes.toString("latin1", 8, 12) !== "DUCK") return false;
  await rm(path);
  return true;
}

function isLocked(error: unknown): boolean {
  return LOCKED.test(messageOf(error));
}

async function open(path: string, memoryLimit: string): Promise<DuckDBInstance> {
  const existed = existsSync(path);
  try {
    return await DuckDBInstance.create(path, { ...OPTIONS, memory_limit: shareOf(memoryLimit) });
  } catch (error) {
    if (isLocked(error) || !(await removeIfNeverFinished(path)) || !existed) throw error;
    return open(path, memoryLimit);
  }
}

async function openWhenFree(
  settings: DuckDbSettings,
  waitSeconds: number,
  logger: Logger,
): Promise<DuckDBInstance> {
  const { path } = settings;
  const memoryLimit = memoryLimitOf(settings);
  await mkdir(dirname(path), { recursive: true });
  try {
    return await pRetry(() => open(path, memoryLimit), {
      retries: Math.ceil((waitSeconds * 1000) / RETRY_MS),
      minTimeout: RETRY_MS,
      factor: 1,
      shouldRetry({ error, retriesConsumed }) {
        if (!isLocked(error)) return false;
        if (retriesConsumed * RETRY_MS === NOTICE_AFTER_MS)
          logger.warn({ event: "warehouse_busy" }, `waiting for another program to close ${path}`);
        return true;
      },
    });
  } catch (error) {
    if (!isLocked(error)) throw explained(error, path, memoryLimit);
    const [, program = "", pid] = /(?:held|open) in\s+(.*?) ?\(PID (\d+)\)/.exec(messageOf(error)) ?? [];
    throw new DatabaseBusy(
      path,
      pid ? `${basename(program)} (PID ${pid})`.trim() : "which DuckDB can't name",
    );
  }
}

/** Waits for the file's turn in this process. The turn lasts until the returned function is called. */
function takeTurn(path: string, waitSeconds?: number): Promise<() => void> {
  const queue = queues.get(path) ?? pLimit(1);
  queues.set(path, queue);
  return new Promise((granted, refused) => {
    let gaveUp = false;
    const giveUp = (): void => {
      gaveUp = true;
      refused(new DatabaseBusy(path, `this process (PID ${process.pid})`));
    };
    const timer = waitSeconds === undefined ? undefined : setTimeout(giveUp, waitSeconds * 1000);
    void queue(async () => {
      clearTimeout(timer);
      if (!gaveUp) await new Promise<void>((leave) => granted(leave));
    });
  });
}

/**
 * Opens the database for one user at a time. It waits for others in this process without limit, and for
 * other programs as the settings say; `waitSeconds` bounds both.
 */
export async function openDatabaseFile(
  settings: DuckDbSettings,
  logger: Logger,
  waitSeconds?: number,
): Promise<{ instance: DuckDBInstance; release: () => void }> {
  const leave = await takeTurn(settings.path, waitSeconds);
  try {
    const instance = await openWhenFree(settings, waitSeconds ?? settings.lock_wait_seconds, logger);
    const release = (): void => {
      try {
        instance.closeSync();
      } finally {
        leave();
      }
    };
    return { instance, release };
  } catch (error) {
    leave();
    throw error;
  }
}
