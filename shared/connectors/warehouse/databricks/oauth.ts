import { UsageError } from "../../../base/errors.js";
import type { Timer } from "../../../base/retry.js";
import { ClientCredentials } from "../../client-credentials.js";
import type { DatabricksSettings } from "./settings.js";

const VARIABLE = "MARTSYNC_DATABRICKS_CLIENT_SECRET";

/** A service principal's access tokens. */
export class OAuthTokens {
  private readonly tokens: ClientCredentials;

  constructor(
    { host, client_id }: Pick<DatabricksSettings, "host" | "client_id">,
    env: NodeJS.ProcessEnv,
    timer: Timer,
  ) {
    const secret = env[VARIABLE]?.trim();
    if (!secret)
      throw new UsageError(`${VARIABLE} is not set; it must hold the service principal's OAuth secret`);
    this.tokens = new ClientCredentials(
      {
        url: new URL("/oidc/v1/token", host),
        headers: { authorization: `Basic ${Buffer.from(`${client_id}:${secret}`).toString("base64")}` },
        form: async () => ({ scope: "all-apis" }),
        refusal: (answer) =>
          `Databricks gave no access token: ${answer}; check warehouse.host, warehouse.client_id and ${VARIABLE}`,
      },
      timer,
    );
  }

  async get(): Promise<string> {
    return (await this.tokens.get()).token;
  }

  forget(): void {
    this.tokens.forget();
  }
}
