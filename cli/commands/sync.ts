import type { Command } from "commander";
import type { SyncPlan } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { confirm } from "../confirm.js";
import { openMart } from "../context.js";
import { examples } from "../options.js";
import { reportOutcome } from "../output/outcome.js";
import { hideProgress, withProgress } from "../output/progress.js";
import { formatTable } from "../output/table.js";
import { note } from "../output/text.js";
import { noteFirstFew } from "../rejections.js";
import {
  confirmOverwrite,
  printSent,
  type TargetFlags,
  targetOf,
  withTargetOptions,
} from "../target-options.js";

interface Options extends TargetFlags {
  readonly force?: boolean;
  readonly restart?: boolean;
}

function describePlan(plan: SyncPlan): string {
  const { by_type, deletes_by_type, messages, merged_at, events_left_out, has_erasures, resumes } = plan;
  const rows = Object.keys({ ...by_type, ...deletes_by_type }).map((type) => [
    type,
    number(by_type[type] ?? 0),
    number(deletes_by_type[type] ?? 0),
  ]);
  return [
    ...(resumes
      ? [
          `Resuming the sync of ${resumes.started_at}, which sent ${counted(resumes.sent, "message")}. --restart sends those again too. What is left:`,
        ]
      : []),
    formatTable(["doc_type", "UPDATEs", "DELETEs"], rows),
    `${counted(messages, "message")} in all, from the merge of ${merged_at}.`,
    ...(events_left_out > 0
      ? [
          `Left out: ${counted(events_left_out, "event")} from the platform's own files, which no message can carry.`,
        ]
      : []),
    ...(has_erasures
      ? [
          'No message carries the erasure list. Give it to a receiving replication with "martsync erase --export-list" and "--import-list".',
        ]
      : []),
  ].join("\n");
}

async function synchronise(options: Options): Promise<void> {
  const mart = await openMart(options);
  const showReason = noteFirstFew();
  const report = await withProgress((onProgress) =>
    mart.sync({
      ...targetOf(options),
      force: options.force,
      restart: options.restart,
      onProgress,
      async approve(plan) {
        hideProgress();
        note(describePlan(plan));
        if (options.topic ?? options.eventHub)
          await confirm(`Send them to ${plan.to}? They can't be called back.`, options);
        else await confirmOverwrite(options);
      },
      onSkipped: (docType, reason) => showReason(`a ${docType} is skipped: ${reason}`),
    }),
  );
  reportOutcome(report);
  await printSent(options, report);
}

export function addSync(program: Command): void {
  withTargetOptions(program.command("sync"))
    .description("the initial synchronisation: send every current document, and the remembered DELETEs")
    .option("--force", "even if the last sync was less than a week ago")
    .option("--restart", "send everything, though an interrupted sync to this topic or hub has sent a part")
    .addHelpText(
      "after",
      examples(
        "martsync sync --config deployment.json --topic projects/my-project/topics/new-replication",
        "martsync sync --config deployment.json --event-hub operations",
        "martsync sync --output current.jsonl",
        "martsync sync --force -o - | martsync run - --dir copy",
      ),
    )
    .action((_, command: Command) => synchronise(command.optsWithGlobals<Options>()));
}
