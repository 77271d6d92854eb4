import { fragment } from "../../base/sql.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { inParts } from "../run/in-parts.js";
import type { Consumer } from "../run/job.js";
import type { Run } from "../run/run.js";
import { NEW_TABLE } from "./checkpoints.js";
import { listNewIds } from "./new-ids.js";
import { asMemoryRows, forgetReconcileRun, normalizedRecords, rememberRecords } from "./statements.js";
import { inputsOf, isKeptByDay } from "./tables.js";
import { settledBatch, unsettle, type Watermarks } from "./watermarks.js";

/** The tables whose rows this type's DELETEs can remove. A state table's history follows it. */
function tablesReachedBy({ runtime }: Run, type: DocumentType): string[] {
  const { selected } = runtime.selection;
  if (type === userPoint) return ["links", ...selected.map(({ table }) => table)];
  return selected.filter((other) => other === type || other.owner === type).map(({ table }) => table);
}

/** A table that will be recomputed whole needs no list of what is new. The index of activity keys always does. */
function needsNewIds({ runtime, checkpoints }: Run, type: DocumentType): boolean {
  const followsList = (other: DocumentType): boolean =>
    inputsOf(other).includes(type) && (settledBatch(checkpoints, other.table) ?? NEW_TABLE) !== NEW_TABLE;
  return isKeptByDay(type) || runtime.selection.selected.some(followsList);
}

/** Takes a type's new log records into memory. */
export function memoryConsumer(
  run: Run,
  watermarks: Watermarks,
  type: DocumentType,
  lacksLogTable: boolean,
): Consumer {
  const { dialect } = run;
  return {
    type,
    progressKeys: [type.recordName],
    async take({ files, reconcileRun }) {
      const batch = await watermarks.openBatch();
      const log = run.selectLog(type, files);
      if (needsNewIds(run, type)) {
        const rows = asMemoryRows(dialect, type, normalizedRecords(dialect, type, log), batch);
        await run.execute(listNewIds(dialect, type, rows), type.table);
      }
      await inParts(dialect, async (part) => {
        const records = part
          ? fragment`SELECT * FROM (${log}) AS whole WHERE ${part(dialect.identifier("user_point_id"))}`
          : log;
        const rows = await run.execute(
          rememberRecords(dialect, type, records, batch, reconcileRun),
          type.table,
        );
        watermarks.added.set(type, (watermarks.added.get(type) ?? 0) + rows);
      });
    },
    async takeBack(reconcileRun) {
      // First, since no batch shows that a row has left memory.
      await run.save(...unsettle(tablesReachedBy(run, type)));
      await run.execute(forgetReconcileRun(dialect, type, reconcileRun), type.table);
    },
    async finish() {
      // An empty log table is kinder to a query than none, where the warehouse can make one.
      if (lacksLogTable && run.line(type.table).files_read === 0) await run.warehouse.logs.load(type, []);
    },
  };
}
