import * as z from "zod";

import type { DocumentType } from "../../model/documents/declaration.js";
import { findDocumentType } from "../../model/documents/registry.js";

const GB = 1024 ** 3;
const count = z.int().positive();

const days = count.max(36_500);

const WITHOUT_RETENTION: Record<string, string> = {
  UserPoint: "user points can't have a retention",
  UserPointParent: "links can't have a retention",
  UserEvent: "events follow UserActivity's retention; set that",
};

const retainedType = z.string().superRefine((name, context) => {
  const type = findDocumentType(name);
  const message = type ? WITHOUT_RETENTION[type.docType] : "must be a document type";
  if (message) context.addIssue({ code: "custom", message });
});

const WITHOUT_HISTORY = ["UserActivity", "UserEvent", "UserPointParent"];

export function canHaveHistory({ docType }: DocumentType): boolean {
  return !WITHOUT_HISTORY.includes(docType);
}

const historyType = z.string().superRefine((name, context) => {
  const type = findDocumentType(name);
  if (type && canHaveHistory(type)) return;
  const message = type
    ? `${type.docType} can't have a history: each of its rows has its own time`
    : "must be a document type";
  context.addIssue({ code: "custom", message });
});

export const mergeSettings = z.strictObject({
  keep_expired: z.boolean().default(false),
  /** The types that get a history table. Without it, UserSegment if that is selected. */
  history: z.array(historyType).optional(),
  old_rows: z
    .never({
      error:
        "is gone, since activities and events are now exact after every merge; remove it, and the next merge catches up",
    })
    .optional(),
  retention_days: z.record(retainedType, days).default({}),
  slice_bytes: count.default(16 * GB),
  statement_timeout_seconds: count.default(4 * 3600),
  deadline_seconds: count.default(840),
});

export type MergeSettings = z.infer<typeof mergeSettings>;
