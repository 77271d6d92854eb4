import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { asVersion2 } from "../../support/avsc.js";
import { martsync, queryJson } from "../../support/command.js";
import { A, B, id, pushBody, T, update } from "../../support/messages.js";
import { martsyncProcess } from "../../support/processes.js";
import { tempDir } from "../../support/workspace.js";
import { HUB, startHub } from "./hub-server.js";

const lines = (messages: readonly object[]) => messages.map((line) => JSON.stringify(line)).join("\n");

test("publish sends Version 1 by user point, skips what is too large, and ends after a lost connection", async () => {
  const hub = await startHub({ maxBytes: 4096 });
  hub.fate = (n) => (n === 1 ? "busy" : n === 2 ? "dropped" : "stored");
  const [first, second] = [update("UserSegment", `${A}:1`), update("UserProfile", `${B}:1:x`, T, { a: "é" })];
  const large = update("UserProfile", `${A}:1:x`, T, { a: "x".repeat(5000) });
  const { status, stdout, stderr } = await martsyncProcess(
    ["publish", "-", "--event-hub", HUB, "--schema", "examples/operation.avsc", "--dir", tempDir(), "--json"],
    { input: lines([first, large, pushBody(asVersion2(second))]), env: hub.env },
  );
  expect(stderr).toContain("too large for the hub");
  expect(status).toBe(3);
  expect(JSON.parse(stdout)).toEqual({
    received: 3,
    sent: 2,
    skipped: 1,
    to: `127.0.0.1/${HUB}`,
    version: 1,
  });
  expect(hub.events.toSorted((a, b) => a.partitionKey.localeCompare(b.partitionKey))).toEqual([
    { text: JSON.stringify(first), properties: { doc_type: "UserSegment" }, partitionKey: A },
    { text: JSON.stringify(second), properties: { doc_type: "UserProfile" }, partitionKey: B },
  ]);
});

test("sync asks first, and the hub's reader gets the same state", async () => {
  const hub = await startHub();
  const [dir, copy] = [tempDir(), tempDir()];
  await martsync(["run", "examples/sample.jsonl", "--dir", dir]);
  const sync = (...more: string[]) => martsync(["sync", "--event-hub", HUB, "--dir", dir, ...more], hub);
  expect((await sync()).stderr).toContain("--yes");
  expect((await sync("--format", "v2")).stderr).toContain("takes only --format v1");
  expect(hub.events).toEqual([]);
  const { stdout, status } = await sync("--yes", "--json");
  expect([status, JSON.parse(stdout).sent]).toEqual([0, hub.events.length]);

  await martsync(["run", "-", "--dir", copy], { input: hub.events.map((event) => event.text).join("\n") });
  const sql = "SELECT * FROM user_segment ORDER BY ALL";
  const rows = await queryJson(dir, sql);
  expect(rows).not.toEqual([]);
  expect(await queryJson(copy, sql)).toEqual(rows);
});

/** Entra's token endpoint, which trusts one assertion, and is busy at first. */
async function startAuthority(trusted: string) {
  const requests: object[] = [];
  const server = createServer(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    requests.push({ path: request.url, ...form });
    if (requests.length === 1) response.writeHead(503).end();
    else if (form.client_assertion === trusted) response.end('{"access_token":"granted","expires_in":3599}');
    else response.writeHead(401).end('{"error_description":"AADSTS700213: No matching federated identity"}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { requests, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("a federated credential signs in over TLS, and a refusal has Entra's reason", async () => {
  const dir = tempDir();
  const [key, cert, token, config] = ["key.pem", "cert.pem", "token", "config.json"].map((n) => join(dir, n));
  const request =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const hub = await startHub({ tls: { key: readFileSync(key), cert: readFileSync(cert) } });
  const authority = await startAuthority("signed");
  const azure = {
    namespace: `localhost:${hub.port}`,
    tenant_id: id(7),
    client_id: id(8),
    authority: authority.url,
  };
  const local = { storage: { type: "folder", path: "b" }, warehouse: { type: "duckdb", path: "w.duckdb" } };
  writeFileSync(config, JSON.stringify({ ...local, azure }));
  function publishWith(assertion: string) {
    writeFileSync(token, `${assertion}\n`);
    return martsyncProcess(["publish", "-", "--event-hub", HUB, "--config", config], {
      input: lines([update("UserPoint", A)]),
      env: {
        NODE_EXTRA_CA_CERTS: cert,
        AZURE_FEDERATED_TOKEN_FILE: token,
        MARTSYNC_EVENT_HUBS_CONNECTION_STRING: "",
      },
    });
  }

  expect(await publishWith("signed")).toMatchObject({ status: 0, stderr: "" });
  expect(hub.operations()).toEqual([update("UserPoint", A)]);
  expect(hub.tokens).toEqual(["granted", "granted"]);
  expect(authority.requests.slice(1)).toEqual([
    {
      path: `/${id(7)}/oauth2/v2.0/token`,
      grant_type: "client_credentials",
      scope: "https://eventhubs.azure.net/.default",
      client_id: id(8),
      client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      client_assertion: "signed",
    },
  ]);
  expect(await publishWith("another")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("AADSTS700213"),
  });
  expect(authority.requests).toHaveLength(3);
});
