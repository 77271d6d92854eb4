import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { openPubSub, openService, within } from "../../../shared/connectors/pubsub/client.js";
import { eventually, freePort } from "../../support/processes.js";
import { tool } from "../tools.js";

function emulatorJar() {
  const folder = join(realpathSync(tool("gcloud")), "../../platform/pubsub-emulator/lib");
  const jar = readdirSync(folder).find((name) => name.endsWith(".jar"));
  if (!jar) throw new Error(`${folder} has no jar; run test/integration/install-tools.sh`);
  return join(folder, jar);
}

/** Google's Pub/Sub emulator, on loopback. Start it in `beforeAll` and stop it in `afterAll`. */
export async function startEmulator() {
  const port = await freePort();
  // The quick compiler alone: a test is over before the other pays off.
  const flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"];
  const child = spawn(tool("java"), [...flags, "-jar", emulatorJar(), "--host=127.0.0.1", `--port=${port}`]);
  const exited = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (text) => {
      output = (output + text).slice(-10_000);
    });
  }
  await eventually(() => {
    if (!output.includes("Server started")) throw new Error(`the emulator has not started: ${output}`);
  }).catch((error) => {
    child.kill("SIGKILL");
    throw error;
  });

  const connection = { project_id: "test-project", endpoint: `127.0.0.1:${port}` };
  const pubsub = await openPubSub(connection);
  const subscriber = await openService(connection, "SubscriberClient");
  let made = 0;

  return {
    /** The start of a configuration's `pubsub` section. */
    connection,
    pubsub,
    subscriber,

    /** A new topic with one subscription, by their full names. The options are the API's own fields. */
    async createQueue(options: { topic?: object; subscription?: object } = {}) {
      const topic = `projects/test-project/topics/topic-${++made}`;
      const subscription = `projects/test-project/subscriptions/subscription-${made}`;
      await pubsub.createTopic({ name: topic, ...options.topic });
      await subscriber.createSubscription({ name: subscription, topic, ...options.subscription });
      return { topic, subscription };
    },

    /** Takes and acknowledges what can be delivered right now. */
    async takeAll(subscription: string) {
      const taken: { data: Buffer; attributes: Record<string, string> }[] = [];
      for (;;) {
        const request = { subscription, maxMessages: 1000, returnImmediately: true };
        const received = (await subscriber.pull(request, within(60_000)))[0].receivedMessages ?? [];
        if (received.length === 0) return taken;
        for (const { message } of received) {
          taken.push({ data: Buffer.from(message?.data ?? ""), attributes: message?.attributes ?? {} });
        }
        await subscriber.acknowledge({ subscription, ackIds: received.map(({ ackId }) => ackId ?? "") });
      }
    },

    /** Hands a message back until Pub/Sub gives up on it. `witness` subscribes to the dead-letter topic. */
    refuseUntilForwarded(subscription: string, witness: string): Promise<void> {
      return eventually(async () => {
        const [{ receivedMessages }] = await subscriber.pull({
          subscription,
          maxMessages: 1,
          returnImmediately: true,
        });
        const ackIds = receivedMessages.map(({ ackId }) => ackId);
        if (ackIds.length > 0)
          await subscriber.modifyAckDeadline({ subscription, ackIds, ackDeadlineSeconds: 0 });
        if ((await this.takeAll(witness)).length !== 1) throw new Error("not forwarded yet");
      });
    },

    async stop() {
      await Promise.all([pubsub.close(), subscriber.close()]);
      child.kill("SIGKILL");
      await exited;
    },
  };
}

export type Emulator = Awaited<ReturnType<typeof startEmulator>>;
