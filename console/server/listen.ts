import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { UsageError } from "../../shared/api.js";
import { loopbackAccess } from "./access.js";
import { type AppOptions, createApp } from "./app.js";
import { Replications, type ReplicationsOptions } from "./replications.js";

export interface RunningConsole {
  readonly url: string;
  /** Stops the jobs at their next safe point. */
  stop(): Promise<void>;
}

export async function listen(options: AppOptions, port: number, host: string): Promise<RunningConsole> {
  const app = createApp(options);
  // The adapter's own Request works only if it replaces the global classes, which the cloud clients use too.
  const listener = getRequestListener(
    ({ url, method, headers, body }) =>
      app.fetch(new Request(url, { method, headers, body, duplex: "half" })),
    { overrideGlobalObjects: false },
  );
  const server = createServer(listener);
  await once(server.listen({ port, host }), "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE"
      ? new Error(`port ${port} is in use; choose another with --port`)
      : error;
  });
  return {
    url: `http://${host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      server.close();
      await options.replications.close();
      server.closeAllConnections();
    },
  };
}

export function builtPages(): string {
  return join(dirname(createRequire(import.meta.url).resolve("#package.json")), "dist/console/public");
}

export interface LocalConsole extends RunningConsole {
  readonly token: string;
  /** Opens the pages, signed in. */
  readonly link: string;
}

/** Serves on loopback. */
export async function startConsole(
  options: ReplicationsOptions & { dir: string },
  port: number,
): Promise<LocalConsole> {
  const token = process.env.MARTSYNC_CONSOLE_TOKEN?.trim() || randomBytes(24).toString("hex");
  if (!/^[!-~]+$/.test(token))
    throw new UsageError("MARTSYNC_CONSOLE_TOKEN must be printable ASCII without spaces, to fit in a header");
  const replications = await Replications.open(options);
  // Where `martsync dev` listens by default.
  const collectUrl = "http://localhost:8080";
  const access = loopbackAccess(token);
  const server = await listen({ replications, access, pages: builtPages(), collectUrl }, port, "127.0.0.1");
  return { ...server, token, link: `${server.url}/?${new URLSearchParams({ token })}` };
}
