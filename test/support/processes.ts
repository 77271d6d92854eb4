import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { resolve } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { CommandOptions } from "./command.js";

export const CLI = resolve("dist/cli/main.js");
const FRAMEWORK = resolve("node_modules/@google-cloud/functions-framework/build/src/main.js");

/** Waits for something that another process does. The limit is there to end a hang. */
export function eventually<T>(check: () => T | Promise<T>) {
  return vi.waitFor(check, { timeout: 90_000, interval: 100 });
}

export function startNode(args: readonly string[], env = {}) {
  const child = spawn(process.execPath, args, {
    env: { ...process.env, METADATA_SERVER_DETECTION: "none", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const exited = once(child, "close").then(([status]) => ({ status: status as number | null, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return { child, output, exited };
}

export function martsyncProcess(args: readonly string[], options: CommandOptions = {}) {
  const { child, exited } = startNode([CLI, ...args], options.env);
  child.stdin.end(options.input);
  return exited;
}

export async function startDev(dir: string, args: readonly string[] = []) {
  const running = startNode([CLI, "dev", "--dir", dir, "--port", "0", ...args]);
  const url = await eventually(() => {
    const found = /http:\S+/.exec(running.output.stdout);
    if (!found) throw new Error(`dev has not started: ${running.output.stderr}`);
    return found[0];
  });
  return { ...running, url };
}

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Runs one function the way Cloud Run does: the framework's own command, configured by the environment. */
export async function startFunction(
  target: string,
  config: object,
  options: { env?: object; port?: number } = {},
) {
  const port = options.port ?? (await freePort());
  const env = {
    FUNCTION_TARGET: target,
    PORT: String(port),
    MARTSYNC_CONFIG: JSON.stringify(config),
    ...options.env,
  };
  const running = startNode([FRAMEWORK], env);
  await eventually(() => {
    if (!running.output.stdout.includes("URL:") && running.child.exitCode === null)
      throw new Error("still starting");
  });
  return { ...running, url: `http://127.0.0.1:${port}` };
}

export function post(url: string, body: object | string = {}, headers = {}) {
  return fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}
