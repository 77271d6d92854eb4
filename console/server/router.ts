// Declares a route once, for its checks, its role and its place in the OpenAPI document.
import { OpenAPIHono, type RouteConfig } from "@hono/zod-openapi";
import type { Context } from "hono";
import * as z from "zod";
import { plainFault } from "../../shared/base/faults.js";
import { failure, type User } from "../contract/common.js";
import { badFields, Refusal } from "./refusal.js";
import type { Replications } from "./replications.js";
import type { ServedReplication } from "./served-replication.js";

export type Env = { Variables: { user: User } };

interface Route<Query, Body, Answer> {
  readonly summary: string;
  readonly query?: z.ZodObject & z.ZodType<Query>;
  readonly body?: z.ZodType<Body>;
  readonly answer: z.ZodType<unknown, Answer>;
  readonly status?: 200 | 201 | 202;
  /** A GET that viewers may not make. They may make no other kind of request. */
  readonly personal?: boolean;
}

interface Asked<Query, Body> {
  readonly user: User;
  readonly query: Query;
  readonly body: Body;
  param(name: string): string;
  /** The one that the path's `{id}` names. */
  readonly replication: ServedReplication;
}

type Method = "get" | "post" | "put" | "delete";

const json = (schema: z.ZodType) => ({ content: { "application/json": { schema } } });

function faultsOf(issue: z.core.$ZodIssue): [field: string, fault: string][] {
  if (issue.code === "unrecognized_keys")
    return issue.keys.map((key) => [[...issue.path, key].join("."), "is not a field of this request"]);
  return [[issue.path.join("."), plainFault(issue)]];
}

export class Router {
  readonly app = new OpenAPIHono<Env>({
    defaultHook(result) {
      if (result.success) return;
      throw badFields(Object.fromEntries(result.error.issues.flatMap(faultsOf).reverse()));
    },
  });

  constructor(readonly replications: Replications) {}

  add<Query, Body, Answer>(
    method: Method,
    path: string,
    { summary, query, body, answer, status = 200, personal }: Route<Query, Body, Answer>,
    handle: (asked: Asked<Query, Body>) => Promise<NoInfer<Answer> | Response>,
  ): void {
    const forOperators = method !== "get" || personal;
    const names = [...path.matchAll(/{(\w+)}/g)].map(([, name]) => [name, z.string()]);
    const config: RouteConfig = {
      method,
      path: `/api${path}`,
      summary,
      description: forOperators ? "For operators only." : undefined,
      middleware(context: Context<Env>, next) {
        if (forOperators && context.var.user.role !== "operator")
          throw new Refusal(403, "viewers can change nothing, and see no personal data");
        return next();
      },
      request: {
        params: z.object(Object.fromEntries(names)),
        query,
        body: body && { ...json(body), required: true },
      },
      responses: {
        [status]: { description: summary, ...json(answer) },
        default: { description: "Why it was refused or failed", ...json(failure) },
      },
    };
    const { replications } = this;
    const handler = async (context: Context<Env>): Promise<Response> => {
      const { req } = context;
      await replications.refresh();
      const result = await handle({
        user: context.var.user,
        query: req.valid("query" as never),
        body: req.valid("json" as never),
        param: (name) => req.param(name) ?? "",
        get replication() {
          return replications.get(req.param("id") ?? "");
        },
      });
      if (result instanceof Response) return context.newResponse(result.body, result);
      return context.json(answer.parse(result) as object, status);
    };
    // Hono infers a handler's type from a literal route, and this one is put together.
    this.app.openapi(config, handler as never);
  }
}
