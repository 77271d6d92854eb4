// A console on loopback, and a client that holds every answer against the console's own OpenAPI document.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished, vi } from "vitest";
import { startConsole } from "../../console/server/listen.js";
import { type Mart, open } from "../../shared/api.js";
import { tempDir } from "../support/workspace.js";

export const LOCAL = "/api/replications/local";

/** Unlike fetch, it can send any Host. A string is sent as it is. */
export async function send(url: string, method: string, path: string, body?: unknown, headers = {}) {
  const type = body === undefined ? {} : { "content-type": "application/json" };
  const outgoing = request(`${url}${path}`, { method, headers: { ...type, ...headers }, agent: false });
  outgoing.end(typeof body === "string" ? body : JSON.stringify(body));
  const [incoming] = await once(outgoing, "response");
  const content = await text(incoming);
  const isJson = incoming.headers["content-type"]?.startsWith("application/json");
  return {
    status: incoming.statusCode as number,
    headers: incoming.headers,
    text: content,
    body: isJson ? JSON.parse(content) : content,
  };
}

const ajv = new Ajv2020({ strict: false, validateFormats: false });

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

export async function connect(url: string, headers = {}) {
  const document = (await send(url, "GET", "/api/openapi.json", undefined, headers)).body;
  if (!ajv.getSchema("api")) ajv.addSchema(document, "api");
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { responses, description }]) => ({
      name: `${method.toUpperCase()} ${path}`,
      pattern: new RegExp(`^${method.toUpperCase()} ${path.replace(/{\w+}/g, "[^/?]+")}(\\?|$)`),
      pointer: `api#/paths/${encodeURIComponent(path.replaceAll("/", "~1"))}/${method}`,
      responses,
      forOperators: description === "For operators only.",
    })),
  );
  const transcript: string[] = [];

  function expectValid(pointer: string, value: unknown) {
    const validate = ajv.getSchema(`${pointer}/content/application~1json/schema`);
    validate(value);
    expect(validate.errors ?? [], pointer).toEqual([]);
  }

  async function ask(method: string, path: string, body?: unknown) {
    const operation = operations.find(({ pattern }) => pattern.test(`${method} ${path}`));
    if (!operation) throw new Error(`the document has no ${method} ${path}`);
    const answer = await send(url, method, path, body, headers);
    transcript.push(answer.text);
    expectValid(
      `${operation.pointer}/responses/${answer.status < 400 ? answer.status : "default"}`,
      answer.body,
    );
    if (answer.status < 400 && body !== undefined) expectValid(`${operation.pointer}/requestBody`, body);
    return answer;
  }

  async function ok(method: string, path: string, body?: unknown) {
    const answer = await ask(method, path, body);
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.body;
  }

  function ended({ replication, id }: { replication: string; id: string }) {
    return vi.waitFor(
      async () => {
        const job = await ok("GET", `/api/replications/${replication}/jobs/${id}`);
        expect(job.state).not.toBe("running");
        return job;
      },
      { timeout: 90_000, interval: 50 },
    );
  }

  return {
    url,
    headers,
    operations,
    /** The text of every answer. */
    transcript,
    ask,
    get: (path: string) => ok("GET", path),
    post: (path: string, body?: unknown) => ok("POST", path, body),
    put: (path: string, body: unknown) => ok("PUT", path, body),
    delete: (path: string) => ok("DELETE", path),
    ended,
    /** Starts a job and waits for its end. */
    run: async (path: string, body?: unknown) => ended(await ok("POST", path, body)),
  };
}

export function writeConfig(dir: string, settings: object, name = "config.json") {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, name), JSON.stringify(settings));
  return join(dir, name);
}

/** One type makes a merge quick. */
export const SEGMENTS_ONLY = { replication: { documents: ["UserSegment"] } };

/** `mart` is the same replication, as another program would open it. */
export async function localConsole(settings: object = SEGMENTS_ONLY, dir = tempDir(), now?: number) {
  const config = writeConfig(dir, settings);
  const logs: string[] = [];
  const log = { write: (line: string) => void logs.push(line) };
  const server = await startConsole({ dir, configs: [config], now, log }, 0);
  onTestFinished(() => server.stop());
  const mart = await open({ dir, config, now });
  return {
    ...(await connect(server.url, bearer(server.token))),
    link: server.link,
    stop: server.stop,
    dir,
    config,
    logs,
    mart,
  };
}

export function feed(mart: Mart, messages: readonly (object | string)[]) {
  const lines = messages.map((message) => (typeof message === "string" ? message : JSON.stringify(message)));
  return mart.ingest({ name: "feed", stream: Readable.from([`${lines.join("\n")}\n`]) });
}
