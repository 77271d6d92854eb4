import type { Command } from "commander";
import type { Status } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import { describeFindings } from "../output/findings.js";
import { withProgress } from "../output/progress.js";
import { formatTable } from "../output/table.js";
import { plain, print, printJson } from "../output/text.js";

const BARS = "▁▂▃▄▅▆▇█";

/** Scaled to its own busiest hour. An hour without files is a dot. */
function chart(counts: readonly number[]): string {
  const most = Math.max(...counts);
  return counts
    .map((count) => (count === 0 ? "·" : BARS[Math.ceil((count / most) * BARS.length) - 1]))
    .join("");
}

function time(iso: string | null, otherwise: string): string {
  return iso ? `${iso.slice(0, 16).replace("T", " ")} UTC` : otherwise;
}

function describeDeadLetters({ dead_letters: letters }: Status, options: GlobalOptions): string {
  if (!letters) return "unknown";
  if (letters.count === 0) return "none";
  const codes = Object.entries(letters.by_code).map(([code, count]) => `${plain(code)} ${number(count)}`);
  const total = `${letters.more ? "over " : ""}${number(letters.count)}`;
  return `${total} (${codes.join(", ")}). See: ${suggestion(options, "dead-letters list")}`;
}

function describeWaiting({ waiting }: Status, now: number): string {
  if (!waiting) return "unknown";
  if (!waiting.oldest) return "no files";
  const minutes = Math.max(0, Math.floor((now - Date.parse(waiting.oldest)) / 60_000));
  const age = minutes < 120 ? counted(minutes, "minute") : counted(Math.floor(minutes / 60), "hour");
  return `${counted(waiting.files, "file")}, the oldest for ${age}`;
}

function describeLease({ name, holder, since, statement }: Status["leases"][number]): string {
  if (statement && !holder)
    return plain(`Lease:         ${name} waits for its statement ${statement} to end`);
  return plain(
    `Lease:         ${name} is held by ${holder ?? "another run"} since ${time(since, "an unknown time")}`,
  );
}

function describeStatus(status: Status, options: GlobalOptions): string {
  const rows = status.tables.map((line) => [
    line.table,
    number(line.files),
    time(line.last_arrival, ""),
    chart(line.files_by_hour),
    line.state_rows === null ? "" : number(line.state_rows),
  ]);
  const estimated = status.tables.filter((line) => line.files_estimated).map((line) => line.table);
  const table = formatTable(["table", "files", "last arrival", "last 24 hours", "state rows"], rows);
  const warehouseUnread =
    status.warehouse_held_by !== null || status.problems.some(({ part }) => part === "warehouse");
  return [
    `Replication ${status.replication} is ${status.status === "ERROR" ? "in ERROR" : status.status}.`,
    ...describeFindings(status),
    ...(rows.length > 0 ? ["", table] : []),
    ...(estimated.length > 0 ? [`The file counts of ${estimated.join(", ")} are estimates.`] : []),
    "",
    `Last merge:    ${time(status.last_merge, warehouseUnread ? "unknown" : "never")}`,
    `Next merge:    ${time(status.next_merge, "not scheduled")}`,
    `Waiting:       ${describeWaiting(status, options.now ?? Date.now())}`,
    ...status.leases.map(describeLease),
    `Dead letters:  ${describeDeadLetters(status, options)}`,
    `Quarantined:   ${status.quarantined_files === null ? "unknown" : number(status.quarantined_files).replace(/^0$/, "none")}`,
  ].join("\n");
}

export function addStatus(program: Command): void {
  program
    .command("status")
    .description("show whether the replication is ACTIVE, PAUSED or in ERROR, and what it holds")
    .addHelpText(
      "after",
      `\nThe exit status is 3 for ERROR.\n${examples(
        "martsync status",
        "martsync status --config deployment.json --json | jq -r .status",
      )}`,
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions>();
      const mart = await openMart(options);
      const status = await withProgress((onProgress) => mart.status({ onProgress }));
      if (status.status === "ERROR") process.exitCode = EXIT.doneWithFindings;
      await (options.json ? printJson(status) : print(describeStatus(status, options)));
    });
}
