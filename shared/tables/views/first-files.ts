// BigQuery can't make a log table before the type's first file, and until then the live views can't name it.
import type { Warehouse } from "../../connectors/warehouse/warehouse.js";
import type { RecordType } from "../../model/documents/fields.js";
import type { Runtime } from "../../runtime/runtime.js";
import { readCheckpoints } from "../run/checkpoints.js";
import { typesWithoutSource } from "../run/log-sources.js";

/** Those of these types for which the live views have no table to read yet. */
export async function typesWithoutLog(
  warehouse: Pick<Warehouse, "logs" | "listTables">,
  types: readonly RecordType[],
): Promise<RecordType[]> {
  return warehouse.logs.liveSource ? typesWithoutSource(warehouse, types) : [];
}

/** Call after loading files. `waiting` is what `typesWithoutLog` said before. */
export async function showFirstFiles(
  runtime: Runtime,
  warehouse: Warehouse,
  waiting: readonly RecordType[],
): Promise<void> {
  if ((await typesWithoutLog(warehouse, waiting)).length === waiting.length) return;
  // Loaded here, since `refresh` needs them once in a type's life.
  const [{ Run }, { PublicNames }, { Publisher }] = await Promise.all([
    import("../run/run.js"),
    import("../run/public-names.js"),
    import("./publisher.js"),
  ]);
  const run = new Run(runtime, warehouse, {});
  run.checkpoints = await readCheckpoints(warehouse);
  await new Publisher(run, new PublicNames(run, await warehouse.listTables("public")), []).readNewLogTables();
}
