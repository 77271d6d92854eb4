// Who is asking. Each of these throws a `Refusal` for a request that must not be served.
import { hash, timingSafeEqual } from "node:crypto";
import { userInfo } from "node:os";
import { createRemoteJWKSet, errors, jwtVerify } from "jose";
import type { User } from "../contract/common.js";
import { Refusal } from "./refusal.js";

export interface Access {
  /** Refuses a name that isn't this console's. It holds for /healthz too. */
  checkHost(host: string): void;
  /** The origin of this console's own pages. */
  originOf(host: string): string;
  /** Whether anyone may load the pages' static files, which hold no data. */
  readonly hasOpenPages: boolean;
  identify(headers: Headers): Promise<User>;
}

const LOOPBACK = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::\d+)?$/i;

/** A container's user may have no name. */
function localUser(): string {
  try {
    return userInfo().username;
  } catch {
    return `uid ${process.getuid?.()}`;
  }
}

/** Whoever has the token is an operator. It is never a cookie, which a browser would send to every other port too. */
export function loopbackAccess(token: string): Access {
  const user = localUser();
  const digest = (text: string): Buffer => hash("sha256", text, "buffer");
  return {
    checkHost(host) {
      // Another name means that some site has pointed its own at this machine.
      if (!LOOPBACK.test(host)) throw new Refusal(403, "the console answers only as localhost or 127.0.0.1");
    },
    originOf: (host) => `http://${host}`,
    hasOpenPages: true,
    async identify(headers) {
      const [, given = ""] = /^Bearer +(.+)$/i.exec(headers.get("authorization") ?? "") ?? [];
      if (timingSafeEqual(digest(given), digest(token))) return { user, role: "operator" };
      throw new Refusal(
        401,
        'the token is missing or outdated; open the link that "martsync console" printed, or send its token as "Authorization: Bearer"',
      );
    },
  };
}

export interface ProxySettings {
  /** `/projects/<number>/locations/<region>/services/<name>` */
  readonly audience: string;
  /** E-mail addresses. Everyone else whom the proxy lets in is a viewer. */
  readonly operators: readonly string[];
  /** Where the proxy's public keys are. */
  readonly keys_url: string;
}

/** Behind Identity-Aware Proxy. Only its signed header counts: anyone could send the plain ones. */
export function proxyAccess({ audience, operators, keys_url }: ProxySettings): Access {
  const keys = createRemoteJWKSet(new URL(keys_url));
  const expected = {
    audience,
    issuer: "https://cloud.google.com/iap",
    algorithms: ["ES256"],
    requiredClaims: ["exp", "iat", "email"],
    clockTolerance: 30,
  };
  const operatorSet = new Set(operators.map((email) => email.toLowerCase()));
  return {
    checkHost() {},
    originOf: (host) => `https://${host}`,
    hasOpenPages: false,
    async identify(headers) {
      const token = headers.get("x-goog-iap-jwt-assertion") ?? "";
      const { payload } = await jwtVerify(token, keys, expected).catch((error: unknown) => {
        const keysAreDown =
          !(error instanceof errors.JOSEError) ||
          error instanceof errors.JWKSTimeout ||
          error.code === "ERR_JOSE_GENERIC";
        throw keysAreDown
          ? new Refusal(503, "Identity-Aware Proxy's public keys can't be fetched")
          : new Refusal(401, "the request has no valid header from Identity-Aware Proxy");
      });
      const user = String(payload.email).toLowerCase();
      return { user, role: operatorSet.has(user) ? "operator" : "viewer" };
    },
  };
}
