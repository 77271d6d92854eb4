// What one person costs in a log of many files, and how fast an erasure rewrites those that hold someone.
import { join } from "node:path";
import { inChunks } from "../../shared/base/chunks.js";
import {
  avroMegabytes,
  type Bench,
  CLI,
  compare,
  copyOf,
  type Finding,
  inTurn,
  median,
  medianOf,
  program,
  runNode,
} from "../measure.js";
import { ingestInto } from "./ingest.js";
import { ingestGroups, people, segments } from "./shapes.js";

const RECORDS = 20_000;

/** The same records in this many files, merged. The person is in the first file and the last. */
async function mergedLog(scratch: string, files: number, person: string): Promise<string> {
  const lines = segments([person, ...people(RECORDS - 2, 1), person]);
  const dir = await ingestGroups(join(scratch, `person-in-${files}`), inChunks(lines, RECORDS / files));
  await runNode(CLI, "merge", "--dir", dir);
  return dir;
}

export async function onePersonCase({ scratch, rounds }: Bench): Promise<Finding[]> {
  const [person = ""] = people(1, 2);
  const [few, many] = [await mergedLog(scratch, 2000, person), await mergedLog(scratch, 20_000, person)];
  const commands = { export: ["person", "--export", "-"], erase: ["erase", "--yes"] };
  const findings: Finding[] = [];
  for (const [name, command] of Object.entries(commands)) {
    const run = async (base: string): ReturnType<typeof runNode> =>
      runNode(CLI, ...command, "--user-point", person, "--dir", name === "erase" ? await copyOf(base) : base);
    const usage = await inTurn(rounds, { few: () => run(few), many: () => run(many) });
    const [ours, yardstick] = [medianOf(usage.many, "cpuSeconds"), medianOf(usage.few, "cpuSeconds")];
    findings.push(
      compare(`${name}, CPU among 20,000 files, against 2,000`, ours, yardstick, "s", { atMost: 1.5 }),
    );
  }
  return findings;
}

export async function rewriteCase({ scratch, input, rounds }: Bench): Promise<Finding[]> {
  const base = join(scratch, "to-rewrite");
  await ingestInto(base, input);
  const megabytes = await avroMegabytes(base);
  const rate = async (): Promise<number> =>
    megabytes / Number((await runNode(program("erase-parts"), await copyOf(base), input)).stdout);
  const { rates } = await inTurn(rounds, { rates: rate });
  const ours = `${median(rates).toFixed(1)} MB/s`;
  return [{ what: "an erasure's parts, knowing only hashes", ours, yardstick: "", ratio: "", goal: "" }];
}
