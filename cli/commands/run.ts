import type { Command } from "commander";
import type { EventTableSummary, Mart, TableSummary } from "../../shared/api.js";
import { number } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { examples } from "../options.js";
import { hideProgress, withProgress } from "../output/progress.js";
import { formatTable } from "../output/table.js";
import { print, printJson } from "../output/text.js";
import { reportDeadLetters } from "../rejections.js";
import {
  describeCounts,
  FILES_ARGUMENT,
  type IngestFlags,
  ingestOptions,
  inputsOf,
  SOURCE_OPTION,
  TIME_ZONE_OPTION,
} from "./ingest.js";
import { printRuleCounts, reportFindings } from "./merge.js";

function queryToTry(
  mart: Mart,
  tables: readonly TableSummary[],
  events: readonly EventTableSummary[],
): string | undefined {
  const filled = [
    ...tables.filter((line) => line.state_rows > 0),
    // Other names would need quotes inside the shell's.
    ...events.filter((line) => /^[a-z]\w*\.[a-z]\w*$/i.test(line.table)),
  ].map((line) => line.table);
  if (filled.length === 0 || mart.config.warehouse.type !== "duckdb") return undefined;
  if (!filled.includes("user_segment")) return `SELECT * FROM ${filled[0]} LIMIT 5`;
  return "SELECT segment_id, count(*) AS users FROM user_segment GROUP BY 1 ORDER BY 2 DESC LIMIT 5";
}

export function addRun(program: Command): void {
  program
    .command("run")
    .description("ingest, then merge, then show what each table holds")
    .argument(...FILES_ARGUMENT)
    .option(...SOURCE_OPTION)
    .option(...TIME_ZONE_OPTION)
    .addHelpText(
      "after",
      examples("martsync run examples/sample.jsonl", "martsync run exports/ --dir trial --now 2026-07-01"),
    )
    .action(async (paths: string[], _, command: Command) => {
      const options = command.optsWithGlobals<IngestFlags>();
      const mart = await openMart(options);
      const result = await withProgress((onProgress) =>
        mart.run(inputsOf(paths), {
          ...ingestOptions(options),
          onProgress,
          async onIngested(counts) {
            hideProgress();
            reportDeadLetters(counts.dead_letters, options);
            if (!options.json) await print(`${describeCounts(counts)}\n`);
          },
          onMerged: reportFindings,
        }),
      );
      if (options.json) return printJson(result);
      const { tables, event_tables: events } = result;
      const rows = tables.map((line) => [
        line.table,
        ...[line.log_rows, line.state_rows, line.rows_changed].map((count) =>
          count === null ? "" : number(count),
        ),
      ]);
      const onlyEvents = events.length > 0 && tables.every((line) => !line.log_rows && line.state_rows === 0);
      if (!onlyEvents) await print(formatTable(["table", "log rows", "state rows", "changed"], rows));
      if (events.length > 0) {
        const lines = events.map((line) => [line.table, number(line.rows), number(line.rows_changed)]);
        await print((onlyEvents ? "" : "\n") + formatTable(["event table", "rows", "added"], lines));
      }
      await printRuleCounts(result);
      const query = queryToTry(mart, tables, events);
      if (query) await print(`\nTry next:\n  ${suggestion(options, `query "${query}"`)}`);
    });
}
