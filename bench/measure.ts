import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, open, readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export interface Bench {
  /** A folder to work in, which is removed afterwards. */
  readonly scratch: string;
  /** The standard workload, as JSON Lines. */
  readonly input: string;
  readonly rounds: number;
}

export interface Finding {
  readonly what: string;
  readonly ours: string;
  readonly yardstick: string;
  readonly ratio: string;
  readonly goal: string;
  /** Absent where there is no goal. */
  readonly met?: boolean;
}

export interface Usage {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMb: number;
  readonly stdout: string;
}

export function program(name: string): string {
  return fileURLToPath(new URL(`./programs/${name}.js`, import.meta.url));
}

export const CLI = fileURLToPath(new URL("../cli/main.js", import.meta.url));

/** Runs Node to its end, start-up included. */
export async function runNode(...args: string[]): Promise<Usage> {
  const started = performance.now();
  const child = spawn(
    process.execPath,
    ["--import", new URL("./programs/usage.js", import.meta.url).href, ...args],
    { stdio: ["ignore", "pipe", "pipe", "pipe"] },
  );
  const [stdout, stderr, report, [status]] = await Promise.all([
    text(child.stdout as Readable),
    text(child.stderr as Readable),
    text(child.stdio[3] as Readable),
    once(child, "exit"),
  ]);
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}: ${stderr}`);
  const usage = JSON.parse(report) as NodeJS.ResourceUsage;
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  return { seconds: (performance.now() - started) / 1000, cpuSeconds, peakMb: usage.maxRSS / 1024, stdout };
}

/** Runs the contenders in turn, round after round, so that a slow spell of the machine falls on all of them. */
export async function inTurn<Name extends string, T>(
  rounds: number,
  contenders: Record<Name, () => Promise<T>>,
): Promise<Record<Name, T[]>> {
  const entries = Object.entries<() => Promise<T>>(contenders).map(([name, run]) => ({
    name,
    run,
    results: [] as T[],
  }));
  for (let round = 0; round < rounds; round++)
    for (const { run, results } of entries) results.push(await run());
  return Object.fromEntries(entries.map(({ name, results }) => [name, results])) as Record<Name, T[]>;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export function medianOf(usages: readonly Usage[], key: Exclude<keyof Usage, "stdout"> = "seconds"): number {
  return median(usages.map((usage) => usage[key]));
}

export function peakOf(usages: readonly Usage[]): number {
  return Math.max(...usages.map(({ peakMb }) => peakMb));
}

/**
 * A fresh copy of a folder. Its files keep their times, by which martsync tells what has just arrived. It is on the
 * disk already, so that a measured process doesn't wait for its bytes.
 */
export async function copyOf(base: string): Promise<string> {
  const copy = `${base}-copy`;
  await rm(copy, { recursive: true, force: true });
  await cp(base, copy, { recursive: true, preserveTimestamps: true });
  for (const name of (await readdir(copy)).filter((name) => name.endsWith(".duckdb"))) {
    const file = await open(join(copy, name), "r+");
    await file.sync().finally(() => file.close());
  }
  return copy;
}

export async function avroMegabytes(folder: string): Promise<number> {
  const names = (await readdir(folder, { recursive: true })).filter((name) => name.endsWith(".avro"));
  const stats = await Promise.all(names.map((name) => stat(join(folder, name))));
  return stats.reduce((sum, { size }) => sum + size, 0) / 1e6;
}

/** `ours / yardstick`, checked against a goal. */
export function compare(
  what: string,
  ours: number,
  yardstick: number,
  unit: string,
  goal?: { atMost: number } | { atLeast: number },
): Finding {
  const show = (value: number): string =>
    `${value >= 100 ? Math.round(value).toLocaleString("en") : value.toFixed(2)} ${unit}`;
  const ratio = ours / yardstick;
  const figures = { what, ours: show(ours), yardstick: show(yardstick), ratio: ratio.toFixed(2) };
  if (!goal) return { ...figures, goal: "" };
  if ("atMost" in goal) return { ...figures, goal: `at most ${goal.atMost}`, met: ratio <= goal.atMost };
  return { ...figures, goal: `at least ${goal.atLeast}`, met: ratio >= goal.atLeast };
}
