// How far each derived table has got. A run numbers what it adds to memory and links with a batch, and a table's
// checkpoint has the last batch that it reflects. That is raised only after the table has changed, so any run can
// finish another's work.

import type { DocumentType } from "../../model/documents/declaration.js";
import type { Selection } from "../../model/documents/registry.js";
import type { Change, Checkpoints } from "../run/checkpoints.js";
import type { Run } from "../run/run.js";
import { MERGE, NEW_TABLE, tableCheckpoint } from "./checkpoints.js";
import { type Cutoffs, cutoffsAt } from "./cutoffs.js";

const CUTOFFS = ["clock", "retained"] as const;

/** The times that a cut-off has passed over, in either direction. Without `from`, all up to `to`. */
export interface Crossing {
  readonly from?: bigint;
  readonly to: bigint;
}

/** What a table may not reflect yet. */
export interface Pending {
  /** The last batch that it does reflect. */
  readonly settled: number;
  readonly clock?: Crossing;
  readonly retained?: Crossing;
}

/** Absent when every row of the table has to be recomputed. */
export function settledBatch(checkpoints: Checkpoints, table: string): number | undefined {
  return checkpoints.get(tableCheckpoint(table)).batch;
}

function settledBatches(checkpoints: Checkpoints): (number | undefined)[] {
  const prefix = tableCheckpoint("").name;
  return checkpoints.rows.flatMap(([name]) =>
    name.startsWith(prefix) ? [settledBatch(checkpoints, name.slice(prefix.length))] : [],
  );
}

/** Has every row of these tables recomputed. */
export function unsettle(tables: readonly string[]): Change[] {
  return tables.map((table) => tableCheckpoint(table).update({ batch: undefined }));
}

/** Whether a merge is running or has stopped short. */
export function mergeIsUnfinished(checkpoints: Checkpoints, { selected }: Selection): boolean {
  const { batch, rebuild, migration } = checkpoints.get(MERGE);
  // Format 1 had no batches.
  const behind =
    (checkpoints.format ?? 0) > 1 &&
    ["links", ...selected.map(({ table }) => table)].some(
      (table) => settledBatch(checkpoints, table) !== batch,
    );
  return behind || rebuild !== undefined || migration !== undefined;
}

function valuesOf(checkpoints: Checkpoints, cutoff: keyof Cutoffs, table: string): (bigint | undefined)[] {
  return checkpoints
    .get(tableCheckpoint(table))
    [cutoff].map((value) => (value === null ? undefined : BigInt(value)));
}

function crossingOf(values: readonly (bigint | undefined)[]): Crossing | undefined {
  if (new Set(values).size === 1) return undefined;
  const times = values.filter((value) => value !== undefined).sort((a, b) => Number(a - b));
  return { from: values.includes(undefined) ? undefined : times[0], to: times.at(-1) as bigint };
}

/** The cut-offs of the last merge that brought this type's state up to date. */
export function settledCutoffs(checkpoints: Checkpoints, { table }: DocumentType): Cutoffs {
  return {
    clock: valuesOf(checkpoints, "clock", table)[0],
    retained: valuesOf(checkpoints, "retained", table)[0],
  };
}

/** One merge's view of the watermarks. */
export class Watermarks {
  /** The rows that this run has added to each type's memory. */
  readonly added = new Map<DocumentType, number>();
  private readonly lastBatch: number;

  constructor(private readonly run: Run) {
    // A resumed run goes on with the batch that its round has opened, unless a table counts that one as done.
    const goesOn =
      run.round.isResumed && this.batch > 0 && !settledBatches(run.checkpoints).includes(this.batch);
    this.lastBatch = goesOn ? this.batch - 1 : this.batch;
  }

  get batch(): number {
    return this.run.checkpoints.get(MERGE).batch;
  }

  /** Call before adding to memory or links. Returns this run's batch. */
  async openBatch(): Promise<number> {
    await this.run.save(MERGE.update({ batch: this.lastBatch + 1 }));
    return this.batch;
  }

  /** Absent when every row has to be recomputed. */
  pending(type: DocumentType, now: number): Pending | undefined {
    const { checkpoints, runtime } = this.run;
    const settled = settledBatch(checkpoints, type.table) ?? NEW_TABLE;
    if (settled === NEW_TABLE) return undefined;
    const wanted = cutoffsAt(runtime.config.merge, type, now);
    const [clock, retained] = CUTOFFS.map((cutoff) =>
      crossingOf([...valuesOf(checkpoints, cutoff, type.table), wanted[cutoff]]),
    );
    return { settled, clock, retained };
  }

  /** To save before the table is changed by this clock. */
  trying(type: DocumentType, now: number): Change {
    return this.withCutoffs(type, now, {}, (known, wanted) => {
      const crossing = crossingOf([...known, wanted]);
      return crossing ? [known[0], crossing.from, crossing.to] : known;
    });
  }

  /** To save once the table reflects this run's batch and clock. */
  settled(type: DocumentType, now: number): Change {
    return this.withCutoffs(type, now, { batch: this.batch }, (_, wanted) => [wanted]);
  }

  private withCutoffs(
    type: DocumentType,
    now: number,
    fields: { batch?: number },
    combine: (known: (bigint | undefined)[], wanted: bigint | undefined) => (bigint | undefined)[],
  ): Change {
    const { checkpoints, runtime } = this.run;
    const wanted = cutoffsAt(runtime.config.merge, type, now);
    const values = (cutoff: keyof Cutoffs): (string | null)[] =>
      combine(valuesOf(checkpoints, cutoff, type.table), wanted[cutoff]).map(
        (value) => value?.toString() ?? null,
      );
    return tableCheckpoint(type.table).update({
      ...fields,
      clock: values("clock"),
      retained: values("retained"),
    });
  }
}
