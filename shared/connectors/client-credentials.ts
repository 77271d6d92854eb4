// OAuth's client credentials grant, for Databricks and Microsoft Entra. It is one request, under the warehouses' retries.
import type { Timer } from "../base/retry.js";
import { describe, send, withRetries } from "./warehouse/remote/http.js";

export interface AccessToken {
  readonly token: string;
  readonly expiresOnTimestamp: number;
}

export interface Grant {
  readonly url: URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** Called for each new token, since an assertion in it expires too. */
  form(): Promise<Record<string, string>>;
  /** The error's message, given the service's answer. */
  refusal(answer: string): string;
}

/** Keeps each token for half its life. */
export class ClientCredentials {
  private current: (AccessToken & { renewAt: number }) | undefined;

  constructor(
    private readonly grant: Grant,
    private readonly timer: Timer,
  ) {}

  async get(): Promise<AccessToken> {
    const { grant, timer } = this;
    if (this.current && timer.now() < this.current.renewAt) return this.current;
    const body = String(new URLSearchParams({ grant_type: "client_credentials", ...(await grant.form()) }));
    const headers = { ...grant.headers, "content-type": "application/x-www-form-urlencoded" };
    const asked = timer.now();
    const reply = await withRetries(timer, () =>
      send({ url: grant.url.href, method: "POST", headers, body }),
    );
    const { access_token: token, expires_in = 3600 } = (reply.body ?? {}) as {
      access_token?: string;
      expires_in?: number;
    };
    if (reply.status !== 200 || !token) throw new Error(grant.refusal(describe(reply)));
    this.current = {
      token,
      expiresOnTimestamp: asked + expires_in * 1000,
      renewAt: asked + expires_in * 500,
    };
    return this.current;
  }

  forget(): void {
    this.current = undefined;
  }
}
