import { erasureIsUnfinished } from "../../lake/erasure/plans.js";
import { MERGED_WITH_ERASED, mergedLettersFolder } from "../../lake/erasure/sieve.js";
import { ErasureListLost, RESTORE_ADVICE } from "../../lake/erasure/stored-list.js";
import type { Problem } from "../lifecycle/problem.js";
import type { StatusCheck } from "./findings.js";

export const checkErasures: StatusCheck = async ({ lake, erasures }) => {
  const problems: Problem[] = [];
  await erasures.read().catch((error: unknown) => {
    if (!(error instanceof ErasureListLost)) throw error;
    const cause = `${error.fault}, so nothing is written or merged`;
    problems.push({ part: "erasure list", cause, fix: RESTORE_ADVICE });
  });
  const warnings = (await erasureIsUnfinished(lake))
    ? ['an erasure is running or stopped short; "martsync erase --resume" finishes it']
    : [];
  let merged = 0;
  for await (const _ of lake.storage.list(mergedLettersFolder(lake))) merged++;
  if (merged > 0)
    warnings.push(
      `erased people may live on under other user points: ${merged}; "martsync dead-letters list --code ${MERGED_WITH_ERASED}" names them`,
    );
  return { problems, warnings };
};
