// A binary message gives its op as a place in the schema's list. With the list reversed, every message still decodes,
// and each UPDATE deletes its document. Only the values show it: an UPDATE has one, and a DELETE has none.
// So a list that the values contradict stores nothing, and neither does an unlikely one until an UPDATE has proved it.

import * as z from "zod";
import { branchesOf, type WriterSchema } from "../../base/avro/schema.js";
import { UsageError } from "../../base/errors.js";
import { ControlObject } from "../../lake/control.js";
import type { Lake } from "../../lake/lake.js";
import type { Op } from "../../model/documents/fields.js";
import { SCHEMA_SETTING } from "../../model/messages/version-2.js";
import type { WireFields } from "../../model/messages/wire-fields.js";

const NO_VALUE = /^\s*(?:\{\s*\}|null)?\s*$/;
/** As in every Avro schema that the vendor has published. */
const VENDORS_ORDER = "UPDATE,DELETE";

/** A later message may prove the schema, so it is worth reading on. */
export class UnprovenSchema extends UsageError {}

interface Case {
  /** Empty where `op` is a string, which needs no proof. */
  readonly symbols: readonly string[];
  /** `likely` is the vendor's order, or that of a schema which came with the message. */
  verdict: "likely" | "unknown" | "reversed" | "right";
}

function opSymbols({ fields }: WriterSchema): readonly string[] {
  const op = fields.get("op");
  return (op ? branchesOf(op) : []).flatMap((type) => ("symbols" in type ? (type.symbols as string[]) : []));
}

/** What the binary messages say of their schemas. */
export class OpEvidence {
  private readonly cases = new WeakMap<WriterSchema, Case>();
  /** Those whose proof is not known to be in the bucket. */
  private readonly unsettled = new Set<Case>();

  /** `isStated` is whether the topic or the file states the schema, and not the configuration. */
  see(schema: WriterSchema, isStated: boolean, op: Op, value: WireFields["value"]): void {
    const seen = this.cases.get(schema) ?? this.open(schema, isStated);
    if (seen.verdict !== "right" && !NO_VALUE.test(String(value ?? "")))
      seen.verdict = op === "UPDATE" ? "right" : "reversed";
  }

  /** Call it before storing or sending what was decoded. */
  async requireProof(lake: Lake): Promise<void> {
    const rightFirst = [...this.unsettled]
      .filter(({ verdict }) => verdict !== "likely")
      .sort((a, b) => +(b.verdict === "right") - +(a.verdict === "right"));
    for (const seen of rightFirst) {
      // One object each, since the functions that write the log may create objects, and not replace them.
      const proof = new ControlObject(lake, `op-symbols/${seen.symbols.join("-")}.json`, z.object({}));
      if (seen.verdict === "right") await proof.create({});
      else if (!(await proof.read())) throw refusal(seen);
      seen.verdict = "right";
      this.unsettled.delete(seen);
    }
  }

  private open(schema: WriterSchema, isStated: boolean): Case {
    const symbols = opSymbols(schema);
    const isLikely = isStated || symbols.join().toUpperCase() === VENDORS_ORDER;
    const seen: Case = { symbols, verdict: symbols.length === 0 ? "right" : isLikely ? "likely" : "unknown" };
    this.cases.set(schema, seen);
    if (seen.verdict !== "right") this.unsettled.add(seen);
    return seen;
  }
}

function refusal({ verdict }: Case): UsageError {
  return verdict === "reversed"
    ? new UsageError(
        `by the Version 2 schema, DELETEs carry values and no UPDATE does, so the symbols of its op enum must be reversed. These messages were not stored; correct ${SCHEMA_SETTING} or the topic's schema`,
      )
    : new UnprovenSchema(
        "no UPDATE with a value has yet shown that the symbols of the Version 2 schema's op enum are in the right order. These messages were not stored, and are taken when they come with or after one, such as a profile's",
      );
}
