// BigQuery can't make a log table before the type's first file, and until then the live views can't name it.
import { logTable } from "../../connectors/warehouse/dialect.js";
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { readCheckpoints } from "../run/checkpoints.js";

/** Those of these types whose log table waits for a file. */
export async function typesWithoutLog(
  warehouse: Warehouse,
  types: readonly RecordType[],
): Promise<RecordType[]> {
  if (warehouse.logs.copyOf || types.length === 0) return [];
  const existing = await warehouse.listTables("public");
  return types.filter((type) => !existing.includes(logTable(type).name));
}

/** Call after loading files. `waiting` is what `typesWithoutLog` said before. */
export async function showFirstFiles(
  runtime: Runtime,
  warehouse: Warehouse,
  waiting: readonly RecordType[],
): Promise<void> {
  if (waiting.length === 0) return;
  const existing = await warehouse.listTables("public");
  if (!waiting.some((type) => existing.includes(logTable(type).name))) return;
  // Loaded here, since `refresh` needs them once in a type's life.
  const [{ Run }, { PublicNames }, { Publisher }] = await Promise.all([
    import("../run/run.js"),
    import("../run/public-names.js"),
    import("./publisher.js"),
  ]);
  const run = new Run(runtime, warehouse, {});
  run.checkpoints = await readCheckpoints(warehouse);
  await new Publisher(run, new PublicNames(run, existing), []).readNewLogTables();
}
