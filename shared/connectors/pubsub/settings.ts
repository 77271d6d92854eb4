import * as z from "zod";

const topic = z
  .string()
  .regex(/^projects\/[^/]+\/topics\/[^/]+$/, "must be projects/<project>/topics/<name>");
const subscription = z
  .string()
  .regex(/^projects\/[^/]+\/subscriptions\/[^/]+$/, "must be projects/<project>/subscriptions/<name>");

export const pubsubSettings = z.strictObject({
  project_id: z.string().min(1),
  topic,
  subscription,
  /** Tracking events have their own topic: the platform's may have a schema, or another owner. */
  events_topic: topic.optional(),
  events_subscription: subscription.optional(),
  /** Holds what Pub/Sub gave up delivering, from both. */
  dead_letter_subscription: subscription.optional(),
  /** Where both subscriptions push while the replication is active. Absent when `drain` pulls them. */
  push: z
    .strictObject({
      endpoint: z.url(),
      service_account: z.string().min(1),
      audience: z.string().min(1).optional(),
    })
    .optional(),
  /** An emulator's `host:port`. */
  endpoint: z.string().min(1).optional(),
  /** The URL of a server that stands in for Cloud Monitoring. No credentials are looked up or sent. */
  monitoring_endpoint: z.url().optional(),
});

export const drainSettings = z.strictObject({
  /** No more is pulled after this long. An event-driven function has 540 s. */
  max_seconds: z.number().positive().default(480),
  /** The backlog counts as empty when nothing of it has come for this long. */
  idle_seconds: z.number().positive().default(10),
  /** The wait for a run's first message, if that is longer. By default, four times `idle_seconds`, up to 40. */
  first_message_seconds: z.number().positive().optional(),
  /** How long Pub/Sub waits for a drain that has died. A batch is held for a quarter of it at most. */
  ack_deadline_seconds: z.int().min(10).max(600).default(600),
  /** A batch is written at this many messages, or bytes before compression. */
  max_messages: z.int().positive().default(200_000),
  max_bytes: z
    .int()
    .positive()
    .default(64 * 1024 * 1024),
});

export type PubSubSettings = z.infer<typeof pubsubSettings>;
export type DrainSettings = z.infer<typeof drainSettings>;
