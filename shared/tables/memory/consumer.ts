import { fragment } from "../../base/sql.js";
import { logTable } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { inParts } from "../run/in-parts.js";
import type { Consumer } from "../run/job.js";
import type { Run } from "../run/run.js";
import { indexRecords } from "./key-index.js";
import { listNewIds } from "./new-ids.js";
import { forgetReconcileRun, rememberRecords } from "./statements.js";
import { inputsOf, isKeptByDay } from "./tables.js";
import { settledBatch, unsettle, type Watermarks } from "./watermarks.js";

/** The tables whose rows this type's DELETEs can remove. A state table's history follows it. */
function tablesReachedBy({ runtime }: Run, type: DocumentType): string[] {
  const { selected } = runtime.selection;
  if (type === userPoint) return ["links", ...selected.map(({ table }) => table)];
  return selected.filter((other) => other === type || other.owner === type).map(({ table }) => table);
}

/** A table that will be recomputed whole has all its ids named anyway. */
function needsNewIds({ runtime, checkpoints }: Run, type: DocumentType): boolean {
  return runtime.selection.selected.some(
    (other) => inputsOf(other).includes(type) && settledBatch(checkpoints, other.table) !== undefined,
  );
}

/** Takes a type's new log records into memory. */
export function memoryConsumer(
  run: Run,
  watermarks: Watermarks,
  type: DocumentType,
  publicTables: readonly string[],
): Consumer {
  const { dialect } = run;
  return {
    type,
    progressKeys: [type.recordName],
    async take({ files, reconcileRun }) {
      const batch = await watermarks.openBatch();
      // Noted first, since an INSERT that reports a failure may have happened.
      let added = watermarks.added.get(type) ?? 0;
      watermarks.added.set(type, added);
      const log = run.selectLog(type, files);
      if (isKeptByDay(type))
        watermarks.indexed += await run.execute(indexRecords(dialect, type, log, batch), type.table);
      else if (needsNewIds(run, type))
        watermarks.listed += await run.execute(listNewIds(dialect, type, log, batch), type.table);
      await inParts(dialect, async (part) => {
        const records = part
          ? fragment`SELECT * FROM (${log}) AS whole WHERE ${part(dialect.identifier("user_point_id"))}`
          : log;
        added += await run.execute(rememberRecords(dialect, type, records, batch, reconcileRun), type.table);
        watermarks.added.set(type, added);
      });
    },
    async takeBack(reconcileRun) {
      // First, since no batch shows that a row has left memory.
      await run.save(...unsettle(tablesReachedBy(run, type)));
      await run.execute(forgetReconcileRun(dialect, type, reconcileRun), type.table);
    },
    async finish() {
      // An empty log table is kinder to a query than none, where the warehouse can make one.
      if (!publicTables.includes(logTable(type).name) && run.line(type.table).files_read === 0)
        await run.warehouse.logs.load(type, []);
    },
  };
}
