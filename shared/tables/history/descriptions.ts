import type { DocumentType } from "../../model/documents/declaration.js";
import { describeColumn } from "../../model/documents/descriptions.js";
import { contentColumns } from "./tables.js";

export function describeHistoryColumns(type: DocumentType): Record<string, string> {
  return {
    ...Object.fromEntries(contentColumns(type).map(({ name }) => [name, describeColumn(type, name)])),
    valid_from: "The first moment of the period, in UTC.",
    valid_to: "The first moment after the period, in UTC, or NULL while the row is in state.",
    end_reason: "Why the period ended: updated, deleted, expired or user_point_deleted.",
  };
}
