// Why a record is not in state, for someone who hasn't read the state rules.
import type { ExplainedRecord } from "../../shared/api.js";

const RULES: Record<number, string> = {
  1: "it was deleted",
  2: "their whole user point was deleted",
  3: "what it belongs to was deleted",
  4: "a newer version of its activity no longer has it",
  5: "it expired",
  6: "it is older than the retention that is set for its type",
};

/** `records` is the whole timeline, in which `by` is a number. */
export function plainFate(
  record: ExplainedRecord,
  records: readonly ExplainedRecord[],
  segmentNames: ReadonlyMap<string, string>,
): string {
  const { table, key, rule = 0, by, reconcile_run, moved, explanation } = record;
  if (!RULES[rule]) return explanation.replace(/^the state row/, "it is current").replace(/ \(rule \d\)/, "");
  const other = by === undefined ? undefined : records[by - 1];
  const time = other?.ts ?? /^expired at (\S+)/.exec(explanation)?.[1];
  const when = time ? ` on ${time.replace(/T(.{8}).*/, " at $1 UTC")}` : "";
  const isMembership = table === "user_segment";
  const name = segmentNames.get(key.segment_id ?? "");
  const segment = name ? `${key.segment_id} (${name})` : key.segment_id;
  const remover = reconcile_run === undefined ? "the platform" : `reconcile run ${reconcile_run}`;
  const why = isMembership && rule === 1 ? `${remover} removed them from it` : RULES[rule];
  return [
    isMembership ? `they left segment ${segment}${when}, because ${why}` : `${why}${when}`,
    other ? ` (record ${other.number})` : "",
    moved ? `; its user point was merged into ${moved.survivor}` : "",
  ].join("");
}
