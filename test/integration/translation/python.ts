import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { perFile } from "../per-file.js";
import { tool } from "../tools.js";

/** A script that answers each line of JSON with one. It starts at the first request, and ends with the test file. */
export function pythonService(script: string, env = {}) {
  const running = perFile((onStop) => {
    const child = spawn(tool("python"), ["-u", script], { env: { ...process.env, ...env } });
    let stderr = "";
    child.stderr.on("data", (text) => {
      stderr += text;
    });
    const closed = new Promise((resolve) => child.on("close", resolve));
    onStop(() => {
      child.stdin.end();
      return closed;
    });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return async (request: object) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`${script} ended: ${stderr.slice(-2000)}`);
      const { result, error } = JSON.parse(value);
      if (error) throw new Error(error);
      return result;
    };
  });

  return (request: object) => running()(request);
}
