import * as z from "zod";
import { azureSettings, HUB_NAME } from "../../connectors/event-hubs/settings.js";
import { drainSettings, pubsubSettings } from "../../connectors/pubsub/settings.js";
import { schedulerSettings } from "../../connectors/scheduler/settings.js";
import { warehouseSettings } from "../../connectors/warehouse/registry.js";
import { storageSettings } from "../../lake/storage/registry.js";
import { eventsSettings } from "../../model/calls/settings.js";
import { REGISTRY_TYPES } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES, findDocumentType, selectTypes } from "../../model/documents/registry.js";
import { mergeSettings } from "./merge.js";
import { checkEventSchemas } from "./reserved-schemas.js";
import { checkViews, viewsSettings } from "./views.js";

const MB = 1024 * 1024;
const count = z.int().positive();

const documentName = z.string().refine((name) => findDocumentType(name) !== undefined, {
  error: `must be one of ${DOCUMENT_TYPES.map((type) => type.docType).join(", ")}`,
});

const replication = z
  .strictObject({
    id: z
      .union([z.string(), z.int()])
      .transform(String)
      .pipe(z.string().regex(/^[\w-]+$/, "may hold only letters, digits, _ and -"))
      .default("local"),
    path: z
      .string()
      .regex(/^(?:[\w=-][\w=.-]*(?:\/|$))*$/, "must be folder names of letters, digits and _=.- joined by /")
      .transform((path) => path.replace(/\/$/, ""))
      .optional(),
    documents: z.array(documentName).optional(),
    schema: z.union([z.string(), z.record(z.string(), z.unknown())]).optional(),
    schema_file: z.string().min(1).optional(),
    technical_id_prefixes: z
      .record(
        z.string().regex(/^\w+$/, "a prefix is letters and digits, without its colon"),
        z.strictObject({ registry_type: z.enum(REGISTRY_TYPES), has_registry_id: z.boolean() }),
      )
      .default({}),
  })
  .refine((value) => value.schema === undefined || value.schema_file === undefined, {
    error: "give schema or schema_file, not both",
  });

const forward = z.strictObject({
  /** Its own, on `pubsub.topic`. */
  subscription: pubsubSettings.shape.subscription,
  event_hub: z.string().regex(HUB_NAME, "must be the hub's name, without its namespace"),
  /** A run pulls no more after this long. */
  max_seconds: z.number().positive().max(300).default(50),
});

const sections = z.strictObject({
  replication: replication.prefault({}),
  storage: storageSettings,
  warehouse: warehouseSettings,
  pubsub: pubsubSettings.optional(),
  scheduler: schedulerSettings.optional(),
  azure: azureSettings.optional(),
  forward: forward.optional(),
  events: eventsSettings.prefault({}),
  drain: drainSettings.prefault({}),
  ingest: z
    .strictObject({
      max_messages: count.default(500),
      max_bytes: count.default(16 * MB),
      max_wait_seconds: z.number().positive().max(540).default(30),
      max_held_bytes: count.default(96 * MB),
    })
    .prefault({}),
  refresh: z.strictObject({ min_interval_seconds: z.number().min(0).max(480).default(60) }).prefault({}),
  merge: mergeSettings.prefault({}),
  views: viewsSettings.default({}),
  compact: z.strictObject({ log_expiry_days: z.int().min(7).optional() }).prefault({}),
});

export const configSchema = sections.superRefine(
  ({ replication, merge, storage, warehouse, events, pubsub, forward, views }, context) => {
    const { selected } = selectTypes(replication.documents);
    for (const type of (merge.history ?? []).flatMap((name) => findDocumentType(name) ?? [])) {
      const message = `${type.docType} is not among replication.documents`;
      if (!selected.includes(type)) context.addIssue({ code: "custom", path: ["merge", "history"], message });
    }
    const taken = [pubsub?.subscription, pubsub?.events_subscription, pubsub?.dead_letter_subscription];
    if (forward && (!pubsub || taken.includes(forward.subscription))) {
      const message = pubsub
        ? "must be a subscription of its own, or the hub and the warehouse would each miss what the other took"
        : "needs the pubsub section";
      context.addIssue({ code: "custom", path: ["forward", "subscription"], message });
    }
    checkEventSchemas({ events, warehouse }, context);
    checkViews(views, { events, warehouse }, context);
    const refuse = (message: string): void =>
      context.addIssue({ code: "custom", path: ["storage", "type"], message });
    if (warehouse.type === "bigquery" && storage.type === "s3") {
      refuse("BigQuery's log tables read the files in place, which it can do only in Cloud Storage; use gcs");
    } else if (warehouse.type !== "duckdb" && storage.type === "folder") {
      refuse(`${warehouse.type} can't read a local folder; use a bucket`);
    }
  },
);

export type Config = z.infer<typeof configSchema>;
