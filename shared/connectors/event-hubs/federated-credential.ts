// Not @azure/identity: its current release needs Node 22, and this flow is a single request.
import { readFile } from "node:fs/promises";
import type { TokenCredential } from "@azure/event-hubs";
import { messageOf } from "../../base/errors.js";
import { realTimer, type Timer } from "../../base/retry.js";
import { ClientCredentials } from "../client-credentials.js";
import type { AzureSettings } from "./settings.js";

/** Gives a token of an issuer that the Entra application trusts. */
export type AssertionSource = () => Promise<string>;

const AUDIENCE = "api://AzureADTokenExchange";
const SCOPE = "https://eventhubs.azure.net/.default";

async function googleIdToken(): Promise<string> {
  const { GoogleAuth } = await import("google-auth-library");
  const client = await new GoogleAuth().getIdTokenClient(AUDIENCE);
  return client.idTokenProvider.fetchIdToken(AUDIENCE);
}

/** The file that Azure's own tools read, if one is named. Otherwise the Google account that this runs as. */
export function assertionSource({ AZURE_FEDERATED_TOKEN_FILE: file }: NodeJS.ProcessEnv): AssertionSource {
  return file ? async () => (await readFile(file, "utf8")).trim() : googleIdToken;
}

/** Exchanges an assertion for an access token. */
export function federatedCredential(
  { authority, tenant_id, client_id }: AzureSettings,
  assertion: AssertionSource,
  timer: Timer = realTimer,
): TokenCredential {
  const tokens = new ClientCredentials(
    {
      url: new URL(`/${tenant_id}/oauth2/v2.0/token`, authority),
      form: async () => ({
        scope: SCOPE,
        client_id,
        client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
        client_assertion: await assertion().catch((cause: unknown) => {
          throw new Error(`there is no token to sign in to Azure with: ${messageOf(cause)}`, { cause });
        }),
      }),
      refusal: (answer) =>
        `Microsoft Entra gave no access token; check azure.tenant_id, azure.client_id and the application's federated credential (${answer})`,
    },
    timer,
  );
  return { getToken: () => tokens.get() };
}
