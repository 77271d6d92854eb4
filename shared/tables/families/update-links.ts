import type { Sql } from "../../base/sql.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import type { Statement } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { Run } from "../run/run.js";
import {
  applyLinks,
  CHAIN_HEIGHT,
  climbTree,
  countChangedIds,
  countLinks,
  cutCycles,
  doublePaths,
  joinChains,
  singleLinks,
  startChains,
  startPaths,
  startTree,
} from "./link-statements.js";

async function count(run: Run, statement: Statement): Promise<number> {
  return Number((await queryRows(run.warehouse, statement))[0]?.[0] ?? 0);
}

/** Finds each link's survivor. Returns a number that no depth is above. */
async function climb(run: Run, tree: TableRef): Promise<number> {
  let depth = 1;
  let links: number | undefined;
  while ((await run.execute(climbTree(run.dialect, tree))) > 0) {
    depth *= 2;
    if (depth <= CHAIN_HEIGHT) continue;
    links ??= await count(run, countLinks(run.dialect, tree));
    if (depth <= 2 * links) continue;
    for (const statement of cutCycles(run.dialect, tree)) await run.execute(statement);
    depth = 1;
  }
  return depth;
}

/**
 * Brings `links` up to date with what memory has gained after the batch `settled`, or with all of it.
 * Returns whether any family changed. `openBatch` gives the batch to write them under.
 */
export async function updateLinks(
  run: Run,
  settled: number | undefined,
  openBatch: () => Promise<number>,
): Promise<boolean> {
  const { dialect } = run;
  if ((await count(run, countChangedIds(dialect, settled))) === 0) return false;
  const batch = await openBatch();
  const [tree, paths] = [run.workTable("tree"), run.workTable("paths")];
  await run.execute(startTree(dialect, settled, tree));
  const depth = await climb(run, tree);
  let chains: Sql | TableRef = singleLinks(dialect, tree);
  if (depth > CHAIN_HEIGHT) {
    chains = run.workTable("chains");
    await run.execute(startChains(dialect, tree, chains));
    while ((await run.execute(joinChains(dialect, chains))) > 0);
  }
  await run.execute(startPaths(dialect, chains, paths));
  for (
    let steps = 1;
    steps < depth && (await run.execute(doublePaths(dialect, paths, steps))) > 0;
    steps *= 2
  );
  await run.execute(applyLinks(dialect, settled, paths, batch));
  await run.dropWorkTables();
  return true;
}
