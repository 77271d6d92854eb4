import type { AllowReport, EraseReport, ErasureReceipt } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { formatTable } from "./table.js";

const ID_NOUNS: Record<string, string> = {
  user_point: "user point",
  user: "user id",
  anonymous: "anonymous id",
  device: "linked anonymous id",
};

function describeIds(ids: Readonly<Record<string, number>>): string {
  return Object.entries(ids)
    .filter(([, count]) => count > 0)
    .map(([kind, count]) => counted(count, ID_NOUNS[kind] ?? kind))
    .join(", ");
}

function headingOf({ ids, dry_run }: EraseReport): string {
  const who = describeIds(ids);
  if (dry_run) return `Would erase ${who || "nobody"}. Nothing was changed.`;
  return who ? `Erased ${who}. Whatever arrives for them from now on is dropped.` : "Finished erasing.";
}

export function describeErasure(report: EraseReport, heading = headingOf(report)): string {
  const { tables, bucket, receipts, dry_run } = report;
  const removed: [string, number][] = [
    ...Object.entries(tables),
    [`records in ${counted(bucket.log_files, "log file")}`, bucket.log_records],
    ["dead letters", bucket.dead_letters],
    ["records in quarantine", bucket.quarantined_records],
  ];
  const rows = removed.filter(([, count]) => count > 0).map(([where, count]) => [where, number(count)]);
  return [
    heading,
    ...(rows.length > 0 ? [formatTable(["from", dry_run ? "would go" : "removed"], rows)] : []),
    ...(rows.length === 0 && describeIds(report.ids) ? ["Nothing of theirs was found."] : []),
    ...(receipts.length > 0 ? [`Receipt: ${receipts.join(", ")}`] : []),
  ].join("\n\n");
}

export function describeAllowance({ ids, allowed_after, receipts }: AllowReport): string {
  const who = describeIds(ids);
  const outcome = who
    ? `Allowed ${who} again. What is dated after ${allowed_after} gets in.`
    : "Nobody was allowed again.";
  return `${outcome}\n\nReceipt: ${receipts.join(", ")}`;
}

export function describeReceipts(receipts: readonly ErasureReceipt[]): string {
  if (receipts.length === 0) return "There are no receipts.";
  return formatTable(
    ["receipt", "action", "finished", "reference", "who", "log records"],
    receipts.map(({ id, action, finished_at, reference, people, removed, deleted_before }) => [
      id,
      action,
      finished_at,
      reference ?? "",
      `${describeIds(people) || "nobody"}${deleted_before ? `, deleted before ${deleted_before}` : ""}`,
      number(removed.log_records ?? 0),
    ]),
  );
}
