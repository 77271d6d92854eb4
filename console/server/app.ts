import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { compress } from "hono/compress";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import { secureHeaders } from "hono/secure-headers";
import { session } from "../contract/common.js";
import type { Access } from "./access.js";
import { Refusal, refusalOf } from "./refusal.js";
import type { Replications } from "./replications.js";
import { type Env, Router } from "./router.js";
import { addDeadLetterRoutes } from "./routes/dead-letters.js";
import { addErasureRoutes } from "./routes/erasure.js";
import { addFieldRoutes } from "./routes/fields.js";
import { addJobRoutes } from "./routes/jobs.js";
import { addNewReplicationRoutes } from "./routes/new-replication.js";
import { addPeopleRoutes } from "./routes/people.js";
import { addReplicationRoutes } from "./routes/replications.js";
import { addStreamRoutes } from "./routes/streams.js";
import { addSyncRoutes } from "./routes/sync.js";

export interface AppOptions {
  readonly replications: Replications;
  readonly access: Access;
  /** The folder of the built pages. */
  readonly pages: string;
  readonly collectUrl: string;
}

const MAX_BODY_BYTES = 256 * 1024;
const SELF = ["'self'"];
const NONE = ["'none'"];

const headers = secureHeaders({
  xFrameOptions: "DENY",
  // With no-referrer, a browser would send our own POSTs with the origin "null".
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    fontSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
});

function apiRoutes({ replications, collectUrl }: AppOptions): Router {
  const router = new Router(replications);
  router.add(
    "get",
    "/session",
    { summary: "Who you are, and what this console offers", answer: session },
    async ({ user }) => ({
      ...user,
      local: replications.folder("replications") !== undefined,
      dir: replications.folder(".") ?? null,
      document_types: replications.all[0].mart.console.documents.map(({ name }) => name),
      collect_url: collectUrl,
    }),
  );
  addReplicationRoutes(router);
  addNewReplicationRoutes(router);
  addSyncRoutes(router);
  addJobRoutes(router);
  addDeadLetterRoutes(router);
  addStreamRoutes(router, collectUrl);
  addFieldRoutes(router);
  addPeopleRoutes(router);
  addErasureRoutes(router);
  const { version } = createRequire(import.meta.url)("#package.json") as { version: string };
  router.app.doc31("/api/openapi.json", { openapi: "3.1.0", info: { title: "martsync console", version } });
  return router;
}

export function createApp(options: AppOptions): Hono<Env> {
  const { replications, access, pages } = options;
  const app = new Hono<Env>();
  app.use(headers, async ({ req, set, header }, next) => {
    header("cache-control", "no-store");
    const host = req.header("host") ?? "";
    access.checkHost(host);
    const origin = req.header("origin");
    // Another site may link to a page, and do no more.
    const foreignFetch = req.path.startsWith("/api/") && /-site$/.test(req.header("sec-fetch-site") ?? "");
    if (foreignFetch || (origin !== undefined && origin !== access.originOf(host)))
      throw new Refusal(403, "the console answers only its own pages");
    const isStatic = ["GET", "HEAD"].includes(req.method) && !/^\/api(?:\/|$)/.test(req.path);
    const isOpen = req.path === "/healthz" || (isStatic && access.hasOpenPages);
    if (!isOpen) set("user", await access.identify(req.raw.headers));
    await next();
  });
  app.get("/healthz", (context) => context.json({ status: "ok" }));
  app.use(
    "/api/*",
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError() {
        throw new Refusal(413, `a request may have ${MAX_BODY_BYTES} bytes at most`);
      },
    }),
  );
  app.route("/", apiRoutes(options).app);

  if (existsSync(pages)) {
    app.get(
      "/assets/*",
      compress(),
      async (context, next) => {
        // Each has a hash of its content in its name.
        context.header("cache-control", "private, max-age=31536000, immutable");
        await next();
      },
      serveStatic({ root: pages }),
    );
    const page = serveStatic({ path: join(pages, "index.html") });
    app.get("*", (context, next) =>
      /^\/(?:api|assets)(?:\/|$)/.test(context.req.path) ? next() : page(context, next),
    );
  }
  app.notFound((context) => {
    context.header("cache-control", "no-store");
    return context.json({ error: "there is no such route; /api/openapi.json lists them" }, 404);
  });
  app.onError((err, context) => {
    // Hono throws its own errors only for a body that it can't parse.
    const { status, message, details } =
      err instanceof HTTPException
        ? new Refusal(400, "the body must be JSON, with Content-Type: application/json")
        : refusalOf(err);
    if (status >= 500) {
      const entry = { event: "console_request_failed", route: routePath(context), err };
      replications.all[0].mart.console.logger.error(entry, "a request to the console failed");
    }
    if (status === 401) context.header("www-authenticate", "Bearer");
    return context.json({ error: message, ...details }, status);
  });
  return app;
}
