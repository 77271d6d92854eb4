import type { RuleCounts } from "../../shared/api.js";
import { number } from "../../shared/base/numbers.js";

export const FILTERS = ["only", "except", "require_consent", "retention_days"] as const;

export function describeRuleCounts(counts: Omit<RuleCounts, "rule">): string {
  const leftOut = FILTERS.filter((name) => counts[name] > 0).map(
    (name) => `${name} left out ${number(counts[name])}`,
  );
  return [`took ${number(counts.taken)}`, ...leftOut].join(", ");
}
