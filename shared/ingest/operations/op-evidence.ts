// A binary message gives its op as a place in the schema's list. With the list reversed, every message still decodes,
// and each UPDATE deletes its document. Only the values show it: an UPDATE has one, and a DELETE has none.

import { branchesOf, type WriterSchema } from "../../base/avro/schema.js";
import { UsageError } from "../../base/errors.js";
import type { Op } from "../../model/documents/fields.js";
import { SCHEMA_SETTING } from "../../model/messages/version-2.js";
import type { WireFields } from "../../model/messages/wire-fields.js";

const NO_VALUE = /^\s*(?:\{\s*\}|null)?\s*$/;

function hasEnumOp({ fields }: WriterSchema): boolean {
  const op = fields.get("op");
  return op !== undefined && [op, ...branchesOf(op)].some(({ typeName }) => typeName === "enum");
}

/** What the binary messages that this process has read say of their schemas. */
export class OpEvidence {
  private readonly verdicts = new Map<WriterSchema, "right" | "reversed">();

  see(schema: WriterSchema, op: Op, value: WireFields["value"]): void {
    if (this.verdicts.get(schema) === "right" || NO_VALUE.test(String(value ?? ""))) return;
    this.verdicts.set(schema, op === "UPDATE" || !hasEnumOp(schema) ? "right" : "reversed");
  }

  /** Call it before writing. It throws until an UPDATE with a value has proved the schema right. */
  requireNoContradiction(): void {
    if (![...this.verdicts.values()].includes("reversed")) return;
    throw new UsageError(
      `by the Version 2 schema, DELETEs carry values and no UPDATE does, so the symbols of its op enum must be reversed. These messages were not stored; correct ${SCHEMA_SETTING} or the topic's schema`,
    );
  }
}
