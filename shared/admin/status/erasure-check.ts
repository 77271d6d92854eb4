import { erasureIsUnfinished } from "../../lake/erasure/plans.js";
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
  return { problems, warnings };
};
