// What the merge keeps about itself, about each table that it derives, and about each type's memory.

import * as z from "zod";
import { Checkpoint } from "../run/checkpoints.js";

export const MERGE = new Checkpoint(
  "merge",
  z
    .object({
      /** The last number that a merge has given to what it added to memory or to the links. */
      batch: z.int().default(0),
      /** The clock of the last merge that brought every table up to date. */
      finished_at: z.string().optional(),
      /**
       * The stage of a rebuild, so that any run can take it up.
       * - `unload`: log tables that are copies are being emptied.
       * - `forget`: memory is being emptied.
       * - `refill`: memory is incomplete, and state made from it could show deleted rows.
       * - `recompute`: every row of state has to be recomputed.
       */
      rebuild: z.enum(["unload", "forget", "refill", "recompute"]).optional(),
      /** How technical ids were spelled. */
      prefixes: z.string().optional(),
      /** An unfinished migration: the format that it began with, and the steps that are done. */
      migration: z.object({ from: z.int(), done: z.array(z.string()) }).optional(),
    })
    .prefault({}),
);

/** A cut-off in microseconds: its value at the table's last complete change, then any that an unfinished one used. */
const cutoff = z.array(z.string().nullable()).default([null]);

/** The batch of a table that was made and has not been filled yet. */
export const NEW_TABLE = -1;

const tableShape = z
  .object({
    /** The last batch that the table reflects. Absent when every row has to be recomputed. */
    batch: z.int().optional(),
    clock: cutoff,
    retained: cutoff,
    /** What a history table was made with. */
    retention_days: z.int().optional(),
  })
  .prefault({});

/** Of `links`, a state table or a history table. */
export function tableCheckpoint(table: string): Checkpoint<z.infer<typeof tableShape>> {
  return new Checkpoint(`table:${table}`, tableShape);
}

const memoryShape = z
  .object({
    /** Its rows when they were last counted, and those added since. */
    counted: z.number().default(0),
    added: z.number().default(0),
    /** Which of the type's records its versions hold, all the way back. Absent if it never had versions. */
    versions: z.enum(["all", "deletes", "none"]).optional(),
  })
  .prefault({});

export function memoryCheckpoint(table: string): Checkpoint<z.infer<typeof memoryShape>> {
  return new Checkpoint(`memory:${table}`, memoryShape);
}
