// A page on loopback that has a browser SDK, and can reach nothing but martsync.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { build } from "esbuild";
import { onTestFinished } from "vitest";
import { launchChromium } from "../chromium.js";

/** `imports` gives the package of each name that the page's window gets. */
export async function servePage(imports: Record<string, string>) {
  const contents = Object.entries(imports)
    .map(([name, from]) => `import { ${name} } from "${from}"; window.${name} = ${name};`)
    .join("");
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    write: false,
    define: { global: "window" },
  });
  const server = createServer((request, response) => {
    if (request.url === "/sdk.js") response.end(outputFiles[0].contents);
    else
      response
        .setHeader("content-type", "text/html")
        .end('<meta charset="utf-8"><script src="/sdk.js"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A page that can reach its own origin and `url`, and nothing else. */
export async function openPage(origin: string, url: string) {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  // Playwright's own routing answers preflights in the server's place, so the browser's is used.
  const session = await page.context().newCDPSession(page);
  const strays: string[] = [];
  const preflights: string[] = [];
  const paths: string[] = [];
  session.on("Fetch.requestPaused", ({ requestId, request }) => {
    const ours = [origin, url].includes(new URL(request.url).origin);
    paths.push(new URL(request.url).pathname);
    if (!ours) strays.push(request.url);
    if (request.method === "OPTIONS") preflights.push(new URL(request.url).pathname);
    const sent = ours
      ? session.send("Fetch.continueRequest", { requestId })
      : session.send("Fetch.failRequest", { requestId, errorReason: "Aborted" });
    sent.catch((error) => strays.push(`${request.url}: ${error}`));
  });
  await session.send("Fetch.enable");
  await page.goto(origin, { timeout: 90_000 });
  return { page, strays, preflights, paths };
}
