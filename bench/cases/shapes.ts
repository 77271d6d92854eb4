// Inputs whose shape, and not their size, could make a merge slow or large.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Random } from "../../cli/sample/random.js";
import { open } from "../../shared/api.js";
import { inChunks } from "../../shared/base/chunks.js";
import {
  type Bench,
  CLI,
  compare,
  copyOf,
  type Finding,
  inTurn,
  medianOf,
  peakOf,
  runNode,
  type Usage,
} from "../measure.js";
import { profile, START, segment } from "../workload.js";
import { withinMemoryLimit } from "./run.js";

export function people(count: number, seed: number): string[] {
  const random = new Random(seed);
  return Array.from({ length: count }, (_, n) => random.uuid(`${seed} ${n}`));
}

function update(doc_type: string, doc_id: string, ts: number, value: unknown): string {
  return `${JSON.stringify({ ts, doc_type, doc_id, op: "UPDATE", value })}\n`;
}

export function segments(ids: readonly string[]): string[] {
  const random = new Random(1);
  return ids.map((id, n) => update("UserSegment", `${id}:${5000 + (n % 20)}`, START, segment(random, START)));
}

/** Each is merged into the next, and each has a segment. */
function chain(merges: number, seed: number): string[] {
  const ids = people(merges + 1, seed);
  const links = ids
    .slice(0, -1)
    .map((id, n) => update("UserPointParent", id, START + n * 1000, `${id} merged with ${ids[n + 1]}`));
  return [...segments(ids), ...links];
}

/** A chain with a segment's DELETE under each id, after every link. */
function chainWithDeletes(merges: number): string[] {
  const ts = START + merges * 1000;
  const deletes = people(merges + 1, 1).map(
    (id) =>
      `${JSON.stringify({ ts, doc_type: "UserSegment", doc_id: `${id}:5000`, op: "DELETE", value: {} })}\n`,
  );
  return [...chain(merges, 1), ...deletes];
}

/** Each group of lines becomes a file of each type in it. */
export async function ingestGroups(dir: string, groups: Iterable<readonly string[]>): Promise<string> {
  const mart = await open({ dir });
  for (const lines of groups) {
    const { written } = await mart.ingest({
      name: "lines",
      stream: Readable.from([Buffer.from(lines.join(""))]),
    });
    if (written !== lines.length) throw new Error(`only ${written} of ${lines.length} were written`);
  }
  await mart.close();
  return dir;
}

async function mergeCopy(base: string): Promise<Usage> {
  return runNode(CLI, "merge", "--dir", await copyOf(base));
}

function mergeAndVerify(base: string, rounds: number): Promise<Record<"merge" | "verify", Usage[]>> {
  let dir = base;
  return inTurn(rounds, {
    async merge() {
      dir = await copyOf(base);
      return runNode(CLI, "merge", "--dir", dir);
    },
    verify: () => runNode(CLI, "verify", "--dir", dir),
  });
}

export async function manyFilesCase({ scratch, rounds }: Bench): Promise<Finding[]> {
  const lines = segments(people(20_000, 1));
  const scattered = await ingestGroups(join(scratch, "many-files"), inChunks(lines, 10));
  const together = await ingestGroups(join(scratch, "one-file"), [lines]);
  const { many, one } = await inTurn(rounds, {
    many: () => mergeCopy(scattered),
    one: () => mergeCopy(together),
  });
  return [
    compare("merge of 20,000 in 2,000 files, against one", medianOf(many), medianOf(one), "s", { atMost: 4 }),
  ];
}

export async function chainsCase({ scratch, rounds }: Bench): Promise<Finding[]> {
  const { merge, verify } = await mergeAndVerify(
    await ingestGroups(join(scratch, "chain"), [chain(1000, 1)]),
    rounds,
  );
  async function linkAfter(merges: number): Promise<() => Promise<Usage>> {
    const dir = await ingestGroups(join(scratch, `after-${merges}`), [chain(merges, 1)]);
    await runNode(CLI, "merge", "--dir", dir);
    await ingestGroups(dir, [chain(1, 2)]);
    return () => mergeCopy(dir);
  }
  const { long, short } = await inTurn(rounds, { long: await linkAfter(3000), short: await linkAfter(1) });
  async function withDeletes(merges: number): Promise<() => Promise<Usage>> {
    const dir = await ingestGroups(join(scratch, `deletes-${merges}`), [chainWithDeletes(merges)]);
    return () => mergeCopy(dir);
  }
  const { many, few } = await inTurn(rounds, {
    many: await withDeletes(30_000),
    few: await withDeletes(3000),
  });
  return [
    compare(
      "a chain of 30,000 with a DELETE under each id, against 3,000",
      medianOf(many),
      medianOf(few),
      "s",
      { atMost: 10 },
    ),
    compare("  its peak memory", peakOf(many), peakOf(few), "MB", { atMost: 10 }),
    compare("verify of a chain of 1,000, against its merge", medianOf(verify), medianOf(merge), "s", {
      atMost: 5,
    }),
    compare("one link beside a chain of 3,000, against of 1", medianOf(long), medianOf(short), "s", {
      atMost: 1.5,
    }),
    compare("  its peak memory", peakOf(long), peakOf(short), "MB", { atMost: 1.5 }),
  ];
}

export async function wideRowsCase({ scratch, rounds }: Bench): Promise<Finding[]> {
  const [dir, input] = [join(scratch, "wide"), join(scratch, "wide.jsonl")];
  const random = new Random(1);
  function* profiles(): Generator<string> {
    for (const [n, id] of people(40, 1).entries()) {
      const notes = Array.from({ length: 1_000_000 }, () => 10_000_000 + random.below(90_000_000)).join(" ");
      yield update("UserProfile", `${id}:1201:customer-${n}`, START, { ...profile(random, START), notes });
    }
  }
  await writeFile(input, profiles());
  await runNode(CLI, "ingest", input, "--dir", dir);
  const { merge, verify } = await mergeAndVerify(dir, rounds);
  return [
    withinMemoryLimit("merge of forty 9 MB profiles, against the limit", merge),
    withinMemoryLimit("  verify", verify),
  ];
}
