import { hasCode, messageOf } from "../../base/errors.js";
import { type Connection, openService, STATUS, within } from "./client.js";
import type { PubSubSettings } from "./settings.js";

// A pull that has nothing to give is held open.
const WAIT_MS = 5_000;
const CALL_MS = 20_000;

export interface Backlog {
  readonly subscription: string;
  /** `unseen` is when neither a pull nor Cloud Monitoring can tell. */
  readonly state: "waiting" | "none" | "unseen";
}

type Settings = Connection & Pick<PubSubSettings, "monitoring_endpoint">;

/** Pulls one message, and hands it straight back. A pull may come back empty, and never gives what another subscriber holds. */
async function tryPulling(connection: Connection, subscription: string): Promise<Backlog["state"]> {
  const client = await openService(connection, "SubscriberClient");
  try {
    // Also shows that Pub/Sub can be reached, which a pull that times out doesn't.
    const [{ pushConfig }] = await client.getSubscription({ subscription }, within(CALL_MS));
    if (pushConfig?.pushEndpoint) return "unseen";
    const ackIds = await client
      .pull({ subscription, maxMessages: 1 }, { timeout: WAIT_MS, retry: null })
      .then(
        ([{ receivedMessages }]) => (receivedMessages ?? []).map(({ ackId }) => ackId ?? ""),
        (error: unknown) => (hasCode(error, STATUS.deadlineExceeded) ? [] : Promise.reject(error)),
      );
    if (ackIds.length === 0) return "none";
    await client.modifyAckDeadline({ subscription, ackIds, ackDeadlineSeconds: 0 }, within(CALL_MS));
    return "waiting";
  } catch (error) {
    if (hasCode(error, STATUS.permissionDenied)) return "unseen";
    throw error;
  } finally {
    await client.close();
  }
}

/** In seconds. Nothing if Cloud Monitoring has no recent figure, or won't give it to the caller. */
async function ageOfOldest(
  { endpoint, monitoring_endpoint }: Settings,
  subscription: string,
): Promise<number | undefined> {
  // Google has no figures for an emulator's subscription, and must not be asked.
  if (!monitoring_endpoint && (endpoint ?? process.env.PUBSUB_EMULATOR_HOST)) return undefined;
  const { openProject, ProjectCallFailed } = await import("../google-project.js");
  const [, project = "", , name] = subscription.split("/");
  const metric = "pubsub.googleapis.com/subscription/oldest_unacked_message_age";
  try {
    return await (await openProject(project, monitoring_endpoint)).latest(
      `metric.type = "${metric}" AND resource.labels.subscription_id = ${JSON.stringify(name)}`,
    );
  } catch (error) {
    if (error instanceof ProjectCallFailed && error.status === 403) return undefined;
    throw new Error(
      `could not read the backlog of ${subscription} from Cloud Monitoring: ${messageOf(error)}`,
      { cause: error },
    );
  }
}

/** Where Cloud Monitoring has a figure, only a message that is older than `usualWaitSeconds` counts as waiting. */
export async function lookForBacklog(
  settings: Settings,
  subscription: string,
  usualWaitSeconds: number,
): Promise<Backlog> {
  const pulled = await tryPulling(settings, subscription);
  // Its figure is minutes old, so it would miss a message in a subscription that should have none.
  const age =
    pulled === "waiting" && usualWaitSeconds === 0 ? undefined : await ageOfOldest(settings, subscription);
  if (age === undefined) return { subscription, state: pulled };
  return { subscription, state: age > usualWaitSeconds ? "waiting" : "none" };
}
