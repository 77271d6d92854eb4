import type { Failure, Problem } from "../../contract/common.js";
import { tokenHeader } from "./token.js";

export class ApiError extends Error {
  /** What is wrong with each field, by its path. */
  readonly fields: Record<string, string>;
  readonly problems: Problem[];
  /** The job that is doing this already. */
  readonly job?: string;

  /** `status` is 0 if no answer came. */
  constructor(
    readonly status: number,
    { error, fields = {}, problems = [], job }: Failure,
  ) {
    super(error);
    this.fields = fields;
    this.problems = problems;
    this.job = job;
  }
}

export type Method = "GET" | "POST" | "PUT" | "DELETE";

export async function respond(method: Method, path: string, body?: object): Promise<Response> {
  const response = await fetch(`/api${path}`, {
    method,
    // With the first, Identity-Aware Proxy answers an expired session with 401, and not with its sign-in page.
    headers: {
      "x-requested-with": "XMLHttpRequest",
      ...tokenHeader(),
      ...(body && { "content-type": "application/json" }),
    },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, { error: "the console doesn't answer; check that it is still running" });
  });
  const { ok, status } = response;
  if (ok) return response;
  // A proxy's own errors aren't JSON.
  const error =
    status === 401 ? "you are signed out; reload the page to sign in" : `the answer was HTTP ${status}`;
  throw new ApiError(status, await response.json().catch(() => ({ error })));
}

export async function request<Answer>(method: Method, path: string, body?: object): Promise<Answer> {
  return (await respond(method, path, body)).json();
}

/** A replication's place, which is the same among the pages and under /api. */
export function pathOf(replication: string, ...parts: string[]): string {
  return `/replications/${[replication, ...parts].map(encodeURIComponent).join("/")}`;
}
