// Opens the console on a few weeks of sample data, in a folder that is removed at the end.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { wholeNumber } from "../cli/options.js";
import { Random } from "../cli/sample/random.js";
import { startConsole } from "../console/server/listen.js";
import { open } from "../shared/api.js";
import { trackingCall, type WriteKeys } from "./demo/calls.js";
import { fillWithSampleData, ingestLines, MAX_DAYS, PEOPLE } from "./demo/sample-data.js";

const CALL_EVERY_MS = 5000;

const { days, port } = new Command("demo")
  .option("--days <n>", "how many daily merges", wholeNumber(1, MAX_DAYS), 21)
  .option("--port <n>", "0 picks a free one", wholeNumber(0, 65_535), 8090)
  .parse()
  .opts<{ days: number; port: number }>();

/** For the live view. */
async function sendCalls(dir: string, keys: WriteKeys, signal: AbortSignal): Promise<void> {
  const mart = await open({ dir });
  const random = new Random(3);
  while (await sleep(CALL_EVERY_MS, true, { signal }).catch(() => false))
    await ingestLines(mart, "live", [JSON.stringify(trackingCall(random, keys, PEOPLE, Date.now()))]);
}

const stopping = new AbortController();
process.on("SIGINT", () => stopping.abort()).on("SIGTERM", () => stopping.abort());
const dir = await mkdtemp(join(tmpdir(), "martsync-demo-"));
try {
  // First, so that a port in use is reported at once.
  const server = await startConsole({ dir }, port);
  try {
    const keys = await fillWithSampleData(dir, days, (day) => {
      stopping.signal.throwIfAborted();
      console.error(`Merging ${day}`);
    });
    console.log(`Listening on ${server.url}\nOpen ${server.link}`);
    console.error(`The data is in ${dir} until Ctrl-C. Under People, try the account 1201:customer-7.`);
    await sendCalls(dir, keys, stopping.signal);
  } finally {
    await server.stop();
  }
} catch (error) {
  if (!stopping.signal.aborted) {
    console.error(`error: ${(error as Error).message}`);
    process.exitCode = 1;
  }
} finally {
  await rm(dir, { recursive: true, force: true });
}
