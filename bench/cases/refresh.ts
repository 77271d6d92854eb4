// The deployed `refresh`, sent the finalize events that push brings about, at their real pace.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { FINALIZED } from "../../functions/refresh.js";
import { ASSUMED, DEPLOYED } from "../../shared/admin/estimate/deployment.js";
import { assumedTraffic, estimateFor } from "../../shared/admin/estimate/estimate.js";
import { PRICES } from "../../shared/admin/estimate/prices.js";
import { MONTH_SECONDS, quantitiesOf } from "../../shared/admin/estimate/quantities.js";
import { Layout } from "../../shared/lake/layout.js";
import { partitionId, randomWriterId } from "../../shared/lake/log/file-names.js";
import { DOCUMENT_TYPES } from "../../shared/model/documents/registry.js";
import { type Config, configSchema } from "../../shared/runtime/config/schema.js";
import { unpackBundle, withFunction } from "../functions.js";
import { startCloud } from "../loopback-cloud.js";
import { type Bench, compare, type Finding, median } from "../measure.js";

// Long enough for each table to be refreshed three times.
const SECONDS = 135;
const SLOTS = 1000;
const DELAYS = { answerMs: 30, jobMs: 3000 };
const TYPES = DOCUMENT_TYPES.slice(0, ASSUMED.tables);
const LAYOUT = new Layout("replication=local");
const WRITER = partitionId(randomWriterId(), 0);

interface Played {
  readonly config: Config;
  /** Each request's start and end, in milliseconds. */
  readonly requests: [number, number][];
  readonly mostAtOnce: number;
  readonly refreshes: number;
}

async function announce(url: string, name: string): Promise<void> {
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "ce-specversion": "1.0",
      "ce-id": name,
      "ce-type": FINALIZED,
      "ce-source": "//storage.googleapis.com/projects/_/buckets/bench",
    },
    body: JSON.stringify({ name, generation: "1", size: "1000", timeCreated: new Date() }),
  });
  const text = await response.text();
  if (!response.ok) throw new Error(`refresh answered ${response.status} ${text}`);
}

/** Events are sent on time whether or not the earlier ones have been answered, as Eventarc sends them. */
async function play(source: string, rate: number): Promise<Played> {
  const cloud = await startCloud(DELAYS);
  const config = configSchema.parse(cloud.config);
  const everyMs = (1000 * MONTH_SECONDS) / quantitiesOf(config, "push", assumedTraffic(rate)).batches;
  return withFunction({ source, target: "refresh", config: cloud.config }, async (url) => {
    const requests: [number, number][] = [];
    const sent: Promise<void>[] = [];
    const failures: unknown[] = [];
    let mostAtOnce = 0;
    const began = performance.now();
    for (let batch = 0; batch * everyMs < SECONDS * 1000 && failures.length === 0; batch++) {
      const due = began + batch * everyMs;
      await sleep(Math.max(0, due - performance.now()));
      for (const type of TYPES) {
        const answered = announce(url, LAYOUT.logName(type, Date.now(), WRITER, batch));
        sent.push(
          answered.then(
            () => void requests.push([due, performance.now()]),
            (error) => void failures.push(error),
          ),
        );
      }
      mostAtOnce = Math.max(mostAtOnce, sent.length - requests.length);
    }
    await Promise.all(sent);
    if (failures.length > 0) throw failures[0];
    return { config, requests, mostAtOnce, refreshes: cloud.refreshes() };
  }).finally(cloud.close);
}

/** Cloud Run bills each stretch in which an instance has any request, rounded up. */
function billedSeconds(requests: readonly [number, number][]): number {
  const stretches: [number, number][] = [];
  for (const [start, end] of requests.toSorted(([a], [b]) => a - b)) {
    const last = stretches.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else stretches.push([start, end]);
  }
  const unit = PRICES.minimumSeconds;
  return stretches.reduce((sum, [start, end]) => sum + Math.ceil((end - start) / 1000 / unit) * unit, 0);
}

function monthOfPush({ config, requests }: Played, rate: number): Finding[] {
  const { lines, total } = estimateFor(config, assumedTraffic(rate)).push;
  const assumed = lines.find(({ item }) => item === "refresh's time")?.dollars ?? Number.NaN;
  const perSecond = PRICES.cpuSecond + DEPLOYED.memoryGib.refresh * PRICES.gibSecond;
  const measured = (billedSeconds(requests) / SECONDS) * MONTH_SECONDS * perSecond;
  const what = `a month of push at ${rate} a second, with that refresh`;
  return [
    compare(`a month of refresh at ${rate} a second, against estimate's`, measured, assumed, "$"),
    compare(`${what}, against the limit`, total - assumed + measured, 120, "$", { atMost: 1 }),
    compare(`${what}, against the goal`, total - assumed + measured, 30, "$", { atMost: 1 }),
  ];
}

export async function refreshCase({ scratch }: Bench): Promise<Finding[]> {
  const source = await unpackBundle(join(scratch, "refresh-bundle"));
  const [slow, fast] = await Promise.all([play(source, 10), play(source, 10_000)]);
  const waits = fast.requests.map(([start, end]) => end - start);
  const what = "refresh at 10,000 a second";
  return [
    ...monthOfPush(slow, 10),
    compare(`${what}: most requests at once, against its slots`, fast.mostAtOnce, SLOTS, "", { atMost: 0.5 }),
    compare(
      `${what}: median answer to ${waits.length} events, against the least billed`,
      median(waits),
      100,
      "ms",
      { atMost: 1 },
    ),
    compare(
      `${what}: refreshes, against one a minute`,
      fast.refreshes,
      TYPES.length * Math.ceil(SECONDS / 60),
      "",
      { atLeast: 1 },
    ),
  ];
}
