import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { dialectContext, type Runtime } from "../../../../shared/runtime/runtime.js";

export interface Request {
  readonly method: string;
  readonly url: URL;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** `cutAfter` closes the connection after that many bytes of the body. */
export type Response =
  | { status?: number; headers?: Record<string, string>; body?: object | string; cutAfter?: number }
  | "hang up";

/** Takes the place of one answer. `serve` does what the server would have done. */
export type Fault = (serve: () => Promise<Response>, request: Request) => Response | Promise<Response>;

export const lostAnswer: Fault = (serve) => serve().then(() => "hang up");

export function refusal(status: number, headers = {}): Fault {
  return () => ({ status, headers, body: { message: "not now" } });
}

export async function startLoopback(handle: (request: Request) => Response | Promise<Response>) {
  const requests: Request[] = [];
  const faults: { pattern: RegExp; fault: Fault; times: number }[] = [];
  const server = createServer(async (incoming, outgoing) => {
    const { method = "", headers } = incoming;
    const url = new URL(incoming.url ?? "", `http://${headers.host}`);
    const request = { method, url, headers, body: await buffer(incoming) };
    requests.push(request);
    const due = faults.find(
      ({ pattern, times }) => times > 0 && pattern.test(`${method} ${incoming.url} ${request.body}`),
    );
    if (due) due.times--;
    const serve = async () => handle(request);
    const response = await (due ? due.fault(serve, request) : serve());
    if (response === "hang up") return outgoing.destroy();
    const { status = 200, body = "", cutAfter } = response;
    const bytes = Buffer.isBuffer(body)
      ? body
      : Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
    outgoing.writeHead(status, { "content-length": bytes.length, ...response.headers });
    if (cutAfter === undefined) return outgoing.end(bytes);
    return outgoing.write(bytes.subarray(0, cutAfter), () => outgoing.socket?.end());
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    /** `pattern` is held against "METHOD path body". */
    inject: (pattern: RegExp, fault: Fault, times = 1) => void faults.push({ pattern, fault, times }),
  };
}

/** A statement's result, with types and values as the warehouse's API spells them. */
export interface Answer {
  readonly columns: { name: string; type: string }[];
  readonly rows: (string | null)[][];
}

/** What runs the statements behind a server. */
export type Engine = (sql: string) => Answer | Promise<Answer>;

export class SqlError extends Error {
  constructor(
    message: string,
    readonly sqlState = "42000",
  ) {
    super(message);
  }
}

/** Resolves once the statement has run, whichever way it went. */
export async function outcomeOf(engine: Engine, sql: string): Promise<Answer | SqlError> {
  try {
    return await engine(sql);
  } catch (error) {
    return error instanceof SqlError ? error : new SqlError(error.message);
  }
}

/** A time that passes only by waiting, and takes none to do so. */
export function instantTimer() {
  const start = Date.now();
  const timer = {
    waited: 0,
    now: () => start + timer.waited,
    async sleep(ms: number) {
      timer.waited += ms;
    },
  };
  return timer;
}

export function warehouseContext(runtime: Runtime, env: NodeJS.ProcessEnv) {
  const { lake, logger, config } = runtime;
  return {
    ...dialectContext(runtime),
    lake,
    logger,
    env,
    statementTimeoutSeconds: config.merge.statement_timeout_seconds,
  };
}

/** Keeps the statements that match running, with no effect yet, until `finish`. */
export function holding() {
  const hold = {
    pattern: undefined as RegExp | undefined,
    released: Promise.resolve(),
    finish: () => {},
    start(pattern: RegExp) {
      hold.pattern = pattern;
      hold.released = new Promise((resolve) => {
        hold.finish = () => {
          hold.pattern = undefined;
          resolve();
        };
      });
    },
    holds: (sql: string) => hold.pattern?.test(sql) ?? false,
  };
  return hold;
}

/** A statement as its engine gets it. */
export function untagged(text: string) {
  return text.replace(/ \/\* martsync_\w+ \*\//, "");
}
