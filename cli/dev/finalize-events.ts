import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { FINALIZED } from "../../functions/refresh.js";
import type { StoredObject } from "../../shared/lake/storage/storage.js";
import type { Runtime } from "../../shared/runtime/runtime.js";

const POLL_MS = 250;
const QUIET_MS = 1000;
const RETRY_MS = 5000;
const MAX_IN_FLIGHT = 200;

async function send(url: string, { name, generation, size, createdAt }: StoredObject): Promise<void> {
  const response = await fetch(`${url}/refresh`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "ce-specversion": "1.0",
      "ce-id": randomUUID(),
      "ce-type": FINALIZED,
      "ce-source": "//storage.googleapis.com/projects/_/buckets/local",
      "ce-subject": `objects/${encodeURI(name)}`,
    },
    body: JSON.stringify({
      bucket: "local",
      name,
      generation,
      size: String(size),
      timeCreated: new Date(createdAt),
    }),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`refresh answered ${response.status} ${text}`);
}

async function loadLogs(url: string): Promise<void> {
  const response = await fetch(`${url}/merge?only=logs`, { method: "POST" });
  const text = await response.text();
  // A failure that a retry can't mend is a 200, and the function has logged it.
  if (!response.ok) throw new Error(`the log load answered ${response.status} ${text}`);
}

/**
 * Stands in for Cloud Storage and Eventarc: posts an event for each log file, whoever wrote it, until it is taken.
 * After a burst it also does Scheduler's part, and has the last files loaded.
 */
export async function sendFinalizeEvents(
  { lake, logger }: Runtime,
  url: string,
  signal: AbortSignal,
): Promise<void> {
  // When each version of an object may next be sent.
  const due = new Map<string, number>();
  const inFlight = new Set<Promise<unknown>>();
  let loadAt = Infinity;
  const failed = (error: unknown): void =>
    logger.error({ event: "finalize_failed", err: error }, "will try again");

  async function poll(): Promise<void> {
    for await (const object of lake.storage.list(`${lake.layout.root}type=`)) {
      const version = `${object.name}#${object.generation}`;
      // Seen twice unchanged, so that a file that is still being copied in isn't taken for broken.
      if (!due.has(version)) due.set(version, 0);
      else if ((due.get(version) ?? 0) <= Date.now() && inFlight.size < MAX_IN_FLIGHT) {
        due.set(version, Infinity);
        const sending: Promise<unknown> = send(url, object)
          .catch((error: unknown) => {
            failed(error);
            due.set(version, Date.now() + RETRY_MS);
          })
          .finally(() => inFlight.delete(sending));
        inFlight.add(sending);
        loadAt = Date.now() + QUIET_MS;
      }
    }
    if (inFlight.size > 0 || Date.now() < loadAt) return;
    loadAt = Date.now() + RETRY_MS;
    await loadLogs(url);
    loadAt = Infinity;
  }

  while (!signal.aborted) {
    const started = Date.now();
    await poll().catch(failed);
    // A large bucket is listed less often, so that watching stays a small share of the work.
    await sleep(Math.max(POLL_MS, 10 * (Date.now() - started)));
  }
  await Promise.all(inFlight);
}
