import type { TableRef } from "../../connectors/warehouse/dialect.js";
import type { Statement } from "../../connectors/warehouse/sql.js";
import { queryRows } from "../../connectors/warehouse/warehouse.js";
import type { Run } from "../run/run.js";
import { addChainPairs, CHAIN_HEIGHT, joinChains, pairChains, singleLinks, startChains } from "./chains.js";
import {
  applyLinks,
  climbTree,
  countChangedIds,
  countLinks,
  cutCycles,
  doublePaths,
  findFamilies,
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
    links ??= await count(run, countLinks(run.dialect));
    if (depth <= 2 * links) continue;
    for (const statement of cutCycles(run.dialect, tree)) await run.execute(statement);
    depth = 1;
  }
  return depth;
}

/**
 * Brings `links` up to date with what memory has gained after the batch `settled`, or with all of it.
 * `openBatch` gives the batch to write the changed families under. It leaves work tables for the caller to drop.
 */
export async function updateLinks(
  run: Run,
  settled: number | undefined,
  openBatch: () => Promise<number>,
): Promise<void> {
  const { dialect } = run;
  if ((await count(run, countChangedIds(dialect, settled))) === 0) return;
  const batch = await openBatch();
  const [families, tree, paths] = [run.workTable("linked"), run.workTable("tree"), run.workTable("paths")];
  await run.execute(findFamilies(dialect, settled, families));
  await run.execute(startTree(dialect, families, tree));
  const depth = await climb(run, tree);
  const chains = depth > CHAIN_HEIGHT ? run.workTable("chains") : undefined;
  if (chains) {
    await run.execute(startChains(dialect, tree, chains));
    while ((await run.execute(joinChains(dialect, chains))) > 0);
  }
  await run.execute(startPaths(dialect, chains ?? singleLinks(dialect, tree), paths));
  for (
    let steps = 1;
    steps < depth && (await run.execute(doublePaths(dialect, paths, steps))) > 0;
    steps *= 2
  );
  if (chains) {
    const pairs = run.workTable("chain_pairs");
    await run.execute(pairChains(dialect, chains, depth, pairs));
    for (const statement of addChainPairs(dialect, pairs, paths)) await run.execute(statement);
  }
  await run.execute(applyLinks(dialect, families, paths, batch));
}
