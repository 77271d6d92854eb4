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
import { START } from "../workload.js";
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

function operation(
  doc_type: string,
  doc_id: string,
  step: number,
  op = "UPDATE",
  value: unknown = {},
): string {
  return `${JSON.stringify({ ts: START + step * 1000, doc_type, doc_id, op, value })}\n`;
}

function link(id: string, into: string | undefined, step: number): string {
  return operation("UserPointParent", id, step, "UPDATE", `${id} merged with ${into}`);
}

/** Each gives the records of one person, whose survivor is the first id. */
const SHAPES = {
  "unmerged links": (ids: string[]) => ids.slice(1).map((id) => link(id, ids[0], 0)),
  "entries and exits": (ids: string[]) =>
    ids
      .slice(1)
      .flatMap((_, n) =>
        ["UPDATE", "DELETE"].map((op, half) => operation("UserSegment", `${ids[0]}:7`, 2 * n + half, op)),
      ),
  "chained merges": (ids: string[]) => [
    ...segments(ids),
    ...ids.slice(1).map((id, n) => link(id, ids[n], ids.length - n)),
  ],
};

/** Ten times the records should cost about ten times the CPU, and a quadratic step makes it a hundred. */
export async function largePersonCase({ scratch, rounds }: Bench): Promise<Finding[]> {
  const [person = ""] = people(1, 1);
  const explainAndErase = {
    "person --explain": ["person", "--user-point", person, "--explain", "--json"],
    "erase --deleted-before": ["erase", "--deleted-before", "2100-01-01", "--yes", "--json"],
  };
  const findings: Finding[] = [];
  for (const [shape, linesOf] of Object.entries(SHAPES)) {
    const waits = shape === "unmerged links";
    async function stored(count: number): Promise<string> {
      const dir = join(scratch, `${shape} ${count}`);
      const lines = [...linesOf(people(count + 1, 1)), operation("UserPoint", person, 2 * count, "DELETE")];
      await ingestGroups(dir, [waits ? segments([person]) : lines]);
      await runNode(CLI, "merge", "--dir", dir);
      return waits ? ingestGroups(dir, [lines]) : dir;
    }
    const [few, many] = [await stored(10_000), await stored(100_000)];
    for (const [name, command] of Object.entries(
      waits ? { person: ["person", "--user-point", person] } : explainAndErase,
    )) {
      const run = async (base: string): ReturnType<typeof runNode> =>
        runNode(CLI, ...command, "--dir", await copyOf(base));
      const usage = await inTurn(rounds, { few: () => run(few), many: () => run(many) });
      const [ours, yardstick] = [medianOf(usage.many, "cpuSeconds"), medianOf(usage.few, "cpuSeconds")];
      findings.push(
        compare(`${name}, CPU for 100,000 ${shape}, against 10,000`, ours, yardstick, "s", { atMost: 12 }),
      );
    }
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
