// An output is written under another name first. A killed run leaves that file behind, full of personal data.
import { readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { hasCode } from "../../base/errors.js";

const STAGED = /^(.*)\.(\d+)\.partial$/;

export function stagedName(path: string): string {
  return `${path}.${process.pid}.partial`;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
}

/** Removes what dead runs staged in `path`'s folder: for that name, or for another JSON Lines file, such as a dated one. */
export async function removeLeftovers(path: string): Promise<void> {
  const folder = dirname(path);
  for (const name of await readdir(folder)) {
    const [, output = "", pid] = STAGED.exec(name) ?? [];
    const isOutput = output === basename(path) || output.endsWith(".jsonl");
    if (isOutput && !isRunning(Number(pid))) await rm(join(folder, name), { force: true });
  }
}
