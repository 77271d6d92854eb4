import { logTable } from "../../connectors/warehouse/dialect.js";
import { userDeviceTechnicalId } from "../../model/documents/types/user-device-technical-id.js";
import { spellings } from "../../model/documents/values/technical-ids.js";
import { forgetVersions } from "../history/versions.js";
import { logProgressKey } from "../log/load-logs.js";
import { MERGE } from "../memory/checkpoints.js";
import { emptyTable } from "../memory/statements.js";
import { KEY_INDEX, memoryTable } from "../memory/tables.js";
import { unsettle } from "../memory/watermarks.js";
import { type Change, CURRENT_FORMAT } from "../run/checkpoints.js";
import { refuseIfFilesAreGone } from "../run/missing-files.js";
import { forgetFiles } from "../run/progress-statements.js";
import type { Run } from "../run/run.js";

type Stage = "unload" | "forget" | "refill" | "recompute";

export function rebuildStage({ checkpoints }: Run): Stage | undefined {
  return checkpoints.get(MERGE).rebuild;
}

/** All of them, since a file may have been loaded and then removed before any merge recorded it. */
async function emptyLogCopies(run: Run): Promise<void> {
  const { dialect, warehouse } = run;
  const existing = await warehouse.listTables("public");
  for (const type of run.runtime.selection.logged) {
    const copy = warehouse.logs.copyOf?.(type);
    if (!copy || !existing.includes(logTable(type).name)) continue;
    const forget = warehouse.logs.forgetLoads?.(type);
    if (forget) await run.execute({ step: `forget_loads_${type.table}`, sql: forget });
    await run.execute(emptyTable(dialect, copy));
  }
}

/** Other prefixes spell the technical ids anew, and change no other table. */
function prefixSettings({ checkpoints, runtime }: Run): Change[] {
  const prefixes = JSON.stringify([...spellings(runtime.prefixes).values()]);
  const changed = (checkpoints.get(MERGE).prefixes ?? prefixes) !== prefixes;
  const respelled = runtime.selection.selected.filter((type) => changed && type === userDeviceTechnicalId);
  return [MERGE.update({ prefixes }), ...unsettle(respelled.map(({ table }) => table))];
}

/** Notes whether this run calls for a rebuild, and does the forgetting if so. `warn` is told first, and whether the log tables stay. */
export async function beginRebuild(run: Run, warn: (logStays: boolean) => Promise<void>): Promise<void> {
  const { selection } = run.runtime;
  let stage = rebuildStage(run);
  if (run.options.fromScratch) {
    if (run.options.acceptMissingFiles) stage = "unload";
    if (stage !== "unload") {
      await refuseIfFilesAreGone(run);
      stage = "forget";
    }
    if (stage === "unload" || [undefined, "recompute"].includes(rebuildStage(run)))
      await warn(stage !== "unload");
  } else if (!stage && run.options.full) stage = "recompute";
  await run.save(CURRENT_FORMAT, ...prefixSettings(run), MERGE.update({ rebuild: stage }));
  if (stage === "unload") await emptyLogCopies(run);
  else if (stage !== "forget") return;
  await run.execute(
    forgetFiles(
      run.dialect,
      selection.logged.flatMap((type) => [type.recordName, logProgressKey(type)]),
    ),
  );
  for (const type of selection.logged) await run.execute(emptyTable(run.dialect, memoryTable(type)));
  await run.execute(emptyTable(run.dialect, KEY_INDEX));
  await forgetVersions(run);
  await run.save(MERGE.update({ rebuild: "refill" }));
}
