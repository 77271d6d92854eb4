import type { Outcome } from "../../shared/api.js";
import { EXIT } from "../exit-status.js";
import { note, plain } from "./text.js";

/** Notes the warnings. Work that was asked for and is left undone gives status 3, unless it has failed outright. */
export function reportOutcome({ outcome, warnings }: Outcome): void {
  for (const warning of warnings) note(plain(`${warning.charAt(0).toUpperCase()}${warning.slice(1)}.`));
  if (outcome !== "done" && warnings.length > 0) process.exitCode ??= EXIT.doneWithFindings;
}
