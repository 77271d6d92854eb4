import type { Destination } from "../admin/publish/destination.js";
import type { PublishCounts } from "../admin/publish/publish.js";
import type { SyncPlan, SyncReport } from "../admin/sync/sync.js";
import { UsageError } from "../base/errors.js";
import type { Outcome } from "../base/outcome.js";
import type { Counts } from "../ingest/intake.js";
import type { Message, Place } from "../model/messages/message.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Inputs } from "./input-files.js";
import { requireWarehouse } from "./local-data.js";
import { syncOutcome } from "./outcomes.js";
import type { Session, Work, WorkOptions } from "./session.js";
import type { Output, Target, TargetOptions as TopicOrOutput } from "./target.js";

export type { Output, SyncPlan };

export interface TargetOptions extends TopicOrOutput {
  /** The name of an Azure event hub, which takes Version 1. */
  readonly eventHub?: string;
}

export interface SentTo {
  /** The topic, hub, file or bucket. */
  readonly to: string;
  readonly version: 1 | 2;
}

export interface PublishOptions extends TargetOptions, WorkOptions {
  /** Called before anything is sent. Throw to stop there. */
  readonly approve?: (plan: SentTo) => void | Promise<void>;
  readonly onSkipped?: (message: { readonly place: Place }, reason: string) => void;
  /** Called with the outcome when there is no topic, and the messages went straight into the bucket. */
  readonly onIngested?: (counts: Counts) => void;
}

export interface SyncOptions extends TargetOptions, WorkOptions {
  /** Even if the last sync was less than a week ago. */
  readonly force?: boolean;
  /** Send everything, though an interrupted sync to this topic or hub has sent a part. */
  readonly restart?: boolean;
  /** Called with the counts, before anything is sent. Throw to stop there. */
  readonly approve?: (plan: SyncPlan & SentTo) => void | Promise<void>;
  readonly onSkipped?: (docType: string, reason: string) => void;
}

export type PublishResult = PublishCounts & SentTo;
export type SyncResult = SyncReport & SentTo & Outcome;

export interface PublishingApi {
  /** Sends operations to a topic or a hub. The default is the replication's own, or its bucket if it has none. */
  publish(inputs: Inputs, options?: PublishOptions): Promise<PublishResult>;
  /** The initial synchronisation: sends every current document, and the DELETEs that are remembered. */
  sync(options: SyncOptions): Promise<SyncResult>;
}

function intoBucket(runtime: Runtime, { onIngested }: PublishOptions): Destination {
  return async (groups) => {
    const { isPausedLocally } = await import("../admin/lifecycle/local-state.js");
    const { createIntake } = await import("../ingest/create-intake.js");
    const { ingestStream } = await import("../ingest/ingest-stream.js");
    if (await isPausedLocally(runtime.lake))
      throw new Error(
        'the replication is PAUSED, and has no topic to keep a backlog; run "martsync activate"',
      );
    async function* delivered(): AsyncGenerator<Message[]> {
      for await (const group of groups) yield group.map((message) => ({ ...message, place: {} }));
    }
    const counts = await ingestStream(await createIntake(runtime), delivered());
    onIngested?.(counts);
  };
}

async function openHub({ config }: Runtime, options: TargetOptions): Promise<Target | undefined> {
  const { eventHub, topic, output, format } = options;
  if (eventHub === undefined) return undefined;
  if ((topic ?? output) !== undefined)
    throw new UsageError("give one of a topic, an event hub and an output");
  if (format === "v2") throw new UsageError("an event hub takes only --format v1");
  const { findEventHub } = await import("../admin/publish/event-hub.js");
  return { ...(await findEventHub({ eventHub, azure: config.azure, env: process.env })), version: 1 };
}

async function publishFiles(
  runtime: Runtime,
  inputs: Inputs,
  options: PublishOptions,
  work: Work,
): Promise<PublishResult> {
  const { findInputFiles, readInputFiles } = await import("./input-files.js");
  const { openTarget } = await import("./target.js");
  const { configuredSchema } = await import("../ingest/create-intake.js");
  const { publish } = await import("../admin/publish/publish.js");
  const files = await findInputFiles(inputs);
  const schema = await configuredSchema(runtime.config.replication);
  const topic = options.topic ?? (options.output === undefined ? runtime.config.pubsub?.topic : undefined);
  const local = { name: runtime.lake.storage.location, destination: intoBucket(runtime, options) };
  const target =
    (await openHub(runtime, options)) ?? (await openTarget(runtime, { ...options, topic }, local));
  const sentTo = { to: target.name, version: target.version };
  await options.approve?.(sentTo);
  const counts = await publish(readInputFiles(files, work), {
    ...target,
    schema,
    onSkipped: options.onSkipped,
  });
  return { ...counts, ...sentTo };
}

async function synchronise(runtime: Runtime, options: SyncOptions, work: Work): Promise<SyncResult> {
  const { openTarget } = await import("./target.js");
  const { sync } = await import("../admin/sync/sync.js");
  const target = (await openHub(runtime, options)) ?? (await openTarget(runtime, options));
  requireWarehouse(runtime);
  const sentTo = { to: target.name, version: target.version };
  const report = await sync(runtime, {
    ...target,
    ...work,
    force: options.force,
    restart: options.restart,
    keptBy: options.output === undefined ? target.name : undefined,
    withProgress: (stretch) => stretch(work.onProgress),
    approve: async (plan) => options.approve?.({ ...plan, ...sentTo }),
    onSkipped: options.onSkipped,
  });
  return { ...report, ...sentTo, ...syncOutcome(report) };
}

export function publishingApi(session: Session): PublishingApi {
  const { runtime } = session;
  return {
    publish: (inputs, options = {}) =>
      session.call(options, (work) => publishFiles(runtime, inputs, options, work)),
    sync: (options = {}) => session.call(options, (work) => synchronise(runtime, options, work)),
  };
}
