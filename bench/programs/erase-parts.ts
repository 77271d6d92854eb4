// Rewrites the whole log as the schedule would, without a thousand of the workload's people. Prints its seconds.
import { readFile } from "node:fs/promises";
import { openRuntime } from "../../cli/context.js";
import { storeParts } from "../../shared/admin/erase/plan-parts.js";
import { runParts } from "../../shared/admin/erase/run-parts.js";

const [dir = "", input = ""] = process.argv.slice(2);
const runtime = await openRuntime({ dir });
const ids = new Set(
  (await readFile(input, "latin1")).slice(0, 2_000_000).match(/(?<="doc_id":")[\da-f-]{36}/g),
);
await runtime.erasures.add([...ids].slice(0, 1000).map((id) => ({ kind: "user_point", id })));
await storeParts(runtime, undefined, async () => {});
const started = performance.now();
await runParts(runtime, {});
console.log((performance.now() - started) / 1000);
