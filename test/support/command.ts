// The command in the test's own process, which saves half a second for each call.
import { Readable, Writable } from "node:stream";
import pLimit from "p-limit";
import { vi } from "vitest";

export interface CommandOptions {
  readonly input?: string | Buffer;
  readonly env?: object;
}

// A command has the process's streams, environment and exit status to itself.
const oneAtATime = pLimit(1);

function sink(chunks: Buffer[]) {
  return new Writable({
    write(chunk, _, done) {
      chunks.push(chunk);
      done();
    },
  });
}

/** Use `martsyncProcess` for what only a process shows: the bundle, file locks, signals and limits. */
export function martsync(args: readonly string[], { input = "", env = {} }: CommandOptions = {}) {
  return oneAtATime(async () => {
    const { runCommand } = await import("../../cli/run.js");
    const [stdout, stderr]: Buffer[][] = [[], []];
    const streams = {
      stdin: Readable.from([Buffer.from(input)], { objectMode: false }),
      stdout: sink(stdout),
      stderr: sink(stderr),
    };
    const spies = Object.entries(streams).map(([name, stream]) =>
      vi.spyOn(process, name, "get").mockReturnValue(stream),
    );
    // A handler for a signal would outlive the command, and keep Vitest from ending the process.
    const once = process.once.bind(process);
    spies.push(
      vi
        .spyOn(process, "once")
        .mockImplementation((name, on) => (/^SIG/.test(name) ? process : once(name, on))),
    );
    const ownEnv = process.env;
    process.env = { ...ownEnv, ...env };
    try {
      await runCommand(args);
      const status = process.exitCode ?? 0;
      return { status, stdout: String(Buffer.concat(stdout)), stderr: String(Buffer.concat(stderr)) };
    } finally {
      process.exitCode = undefined;
      process.env = ownEnv;
      for (const spy of spies) spy.mockRestore();
    }
  });
}

export async function queryJson(dir: string, sql: string) {
  const { stdout, stderr, status } = await martsync(["query", "--dir", dir, "--json", sql]);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
