import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { getTestServer } from "@google-cloud/functions-framework/testing";
import { leaveBodyUnread } from "../../functions/collect-body.js";
import { registerFunctions } from "../../functions/register.js";
import { isPausedLocally } from "../../shared/admin/lifecycle/local-state.js";
import { hasCode, messageOf } from "../../shared/base/errors.js";
import type { Runtime } from "../../shared/runtime/runtime.js";
import { sendFinalizeEvents } from "./finalize-events.js";

const FUNCTIONS = [
  { name: "ingest", route: "POST /ingest", path: /^\/ingest\/?$/ },
  { name: "merge", route: "POST /merge", path: /^\/merge\/?$/ },
  { name: "refresh", route: "POST /refresh", path: /^\/refresh\/?$/ },
  { name: "collect", route: "POST /v1/*", path: /^(?:\/api|\/beacon)?\/v1\/|^\/sourceConfig\/?$/ },
];

export interface DevServer {
  readonly url: string;
  readonly routes: readonly string[];
  stop(): Promise<void>;
}

function answer(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Does what Google's front end does, so that here too a caller can't choose its address. */
function addForwardingHop({ headers, socket }: IncomingMessage): void {
  headers["x-forwarded-for"] = [headers["x-forwarded-for"], socket.remoteAddress].filter(Boolean).join(", ");
}

/** A deployment gets no pushes while it is paused. Here they come all the same, and are not acknowledged. */
async function unlessPaused({ lake }: Runtime, response: ServerResponse, serve: () => void): Promise<void> {
  try {
    if (await isPausedLocally(lake))
      answer(response, 503, { error: 'the replication is PAUSED; run "martsync activate"' });
    else serve();
  } catch (error) {
    answer(response, 503, { error: messageOf(error) });
  }
}

/** Serves each function through the Functions Framework's own request handling, all on one port. */
export async function startDevServer(runtime: Runtime, port: number): Promise<DevServer> {
  const functions = registerFunctions(runtime, undefined, { devKey: true });
  for (const { name } of FUNCTIONS) await functions.start(name);
  const served = FUNCTIONS.map(({ name, path }) => ({ name, path, framework: getTestServer(name) }));
  const routes = [...FUNCTIONS.map(({ route }) => route), "GET /healthz"];

  const server = createServer((request: IncomingMessage, response: ServerResponse) => {
    const [pathname = ""] = (request.url ?? "").split("?");
    const target = served.find(({ path }) => path.test(pathname));
    if (target?.name === "collect") {
      leaveBodyUnread(request);
      addForwardingHop(request);
    }
    const serve = (): unknown => target?.framework.emit("request", request, response);
    if (target?.name === "ingest") void unlessPaused(runtime, response, serve);
    else if (target) serve();
    else if (pathname === "/healthz") answer(response, 200, { status: "ok" });
    else {
      const message = `no such route; there are ${routes.join(", ")}`;
      answer(response, 404, { error: message, code: "no_route", message });
    }
  });
  await once(server.listen({ port, host: "127.0.0.1", backlog: 4096 }), "listening").catch(
    (error: unknown) => {
      throw hasCode(error, "EADDRINUSE")
        ? new Error(`port ${port} is in use; choose another with --port`)
        : error;
    },
  );
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stopping = new AbortController();
  const watching = sendFinalizeEvents(runtime, url, stopping.signal);

  return {
    url,
    routes,
    async stop() {
      stopping.abort();
      await Promise.all([functions.stop(), watching]);
      // Connections that are kept alive fall idle only once their last answer is out.
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      await once(server.close(), "close");
      clearInterval(sweep);
    },
  };
}
