import { type Command, Option } from "commander";
import {
  type EraseReport,
  type ErasurePlan,
  type IdOptions,
  type Mart,
  UsageError,
} from "../../shared/api.js";
import { counted } from "../../shared/base/numbers.js";
import { confirm, YES_OPTION } from "../confirm.js";
import { openMart } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions, parseTime } from "../options.js";
import { describeAllowance, describeErasure, describeReceipts } from "../output/erasure.js";
import { countPeople, describeDoubtful, describePlan } from "../output/person.js";
import { withProgress } from "../output/progress.js";
import { note, plain, print, printJson } from "../output/text.js";
import { namingPeople, PERSON_OPTIONS } from "../person-options.js";

interface EraseOptions extends GlobalOptions, IdOptions {
  readonly resume?: boolean;
  readonly dryRun?: boolean;
  readonly deletedBefore?: number;
  readonly reference?: string;
  readonly allowAgain?: boolean;
  readonly allFiles?: boolean;
  readonly receipts?: boolean;
  readonly exportList?: string;
  readonly importList?: string;
  readonly restoreList?: boolean;
  readonly acceptOlder?: boolean;
  readonly yes?: boolean;
}

const MODES = [
  "resume",
  "allFiles",
  "dryRun",
  "allowAgain",
  "receipts",
  "exportList",
  "importList",
  "restoreList",
];

/** One of the things that `erase` does besides erasing. No two go together. */
function mode(flags: string, description: string, { takesIds = false } = {}): Option {
  const option = new Option(flags, description);
  return option.conflicts([
    ...MODES.filter((name) => name !== option.attributeName()),
    ...(takesIds ? [] : [...PERSON_OPTIONS, "deletedBefore"]),
  ]);
}

async function showErasure(
  report: EraseReport,
  { json, yes }: EraseOptions,
  heading?: string,
): Promise<void> {
  const { who, taken, dry_run, led_to_nobody = [] } = report;
  const plan = describePlan({ ...who, taken });
  if (plan && dry_run && !json) await print(`${plan}\n`);
  // No question has shown it.
  if (plan && yes && !dry_run) note(plan);
  await (json ? printJson(report) : print(describeErasure(report, heading)));
  for (const sentence of [...describeDoubtful(report, "erase"), ...report.unsearched]) note(sentence);
  if (report.doubtful.length === 0 && report.warnings.some((warning) => warning.startsWith("doubtful")))
    note(
      'doubtful ids were left alone; "martsync person" with the same identifiers names those that it can still find',
    );
  for (const value of led_to_nobody)
    note(
      plain(
        `${JSON.stringify(value)} leads to nobody, so nothing is erased or kept out for it; check its spelling`,
      ),
    );
  for (const id of report.not_found.filter((id) => !led_to_nobody.includes(id)))
    note(plain(`nothing was found for ${JSON.stringify(id)}; check its spelling`));
  for (const path of report.other_replications)
    note(
      plain(
        `the bucket also holds ${path || "a replication at its root"}, which this doesn't clean; erase there too`,
      ),
    );
  for (const name of report.bucket.unreadable)
    note(plain(`${name} is too damaged to search; delete it if it may hold them`));
  if (report.outcome !== "done") process.exitCode = EXIT.doneWithFindings;
}

async function erase(mart: Mart, options: EraseOptions): Promise<void> {
  const approve = (plan: ErasurePlan): Promise<void> => {
    const { ids, who, taken } = plan;
    const people = who?.people.length ?? 0;
    for (const text of [describePlan({ ...who, taken }), ...describeDoubtful(plan, "erase")])
      if (text) note(text);
    const whom = `${counted(ids, "id")}${people > 1 ? ` of ${countPeople(people)}` : ""}`;
    return confirm(
      `Erase ${whom}, and all merged with them, from ${mart.bucket} and the warehouse? This can't be undone.`,
      options,
    );
  };
  const report = await withProgress((onProgress) =>
    mart.erase({ ...options, approve: options.yes ? undefined : approve, onProgress }),
  );
  const nobody =
    !options.resume &&
    !options.allFiles &&
    !options.dryRun &&
    report.bucket.dead_letters === 0 &&
    Object.values(report.ids).every((count) => count === 0);
  await showErasure(report, options, nobody ? "There was nobody to erase." : undefined);
}

async function allowAgain(mart: Mart, options: EraseOptions): Promise<void> {
  const approve = ({ ids }: { ids: number }): Promise<void> =>
    confirm(`Store new data again for ${counted(ids, "erased id")}? Do so only with their consent.`, options);
  const report = await mart.allowAgain({ ...options, approve });
  await (options.json ? printJson(report) : print(describeAllowance(report)));
  for (const id of report.not_found)
    note(plain(`${JSON.stringify(id)} was never erased; check its spelling`));
}

async function takeList(mart: Mart, options: EraseOptions): Promise<void> {
  const approve = ({ ids }: { ids: number }): Promise<void> =>
    confirm(
      `Put ${counted(ids, "id")} on the erasure list, and erase them from ${mart.bucket} and the warehouse? This can't be undone.`,
      options,
    );
  const report = await withProgress((onProgress) =>
    options.importList === undefined
      ? mart.restoreErasureList({ ...options, approve, onProgress })
      : mart.importErasureList(options.importList, { ...options, approve, onProgress }),
  );
  const { ids, version } = report.list;
  await showErasure(
    report,
    options,
    `The erasure list now has ${counted(ids, "id")}, at version ${version}.`,
  );
}

async function act(mart: Mart, options: EraseOptions): Promise<void> {
  if (options.importList !== undefined || options.restoreList) return takeList(mart, options);
  if (options.acceptOlder) throw new UsageError("--accept-older goes with --restore-list or --import-list");
  if (options.allowAgain) return allowAgain(mart, options);
  if (options.receipts) {
    const receipts = await mart.erasureReceipts(options);
    return options.json ? printJson(receipts) : print(describeReceipts(receipts));
  }
  if (options.exportList === undefined) return erase(mart, options);
  const list = await mart.exportErasureList(options.exportList);
  const line = `Wrote ${counted(list.ids, "hashed id")}, version ${list.version} of the list, to ${list.file}.`;
  return options.json ? printJson(list) : print(plain(line));
}

export function addErase(program: Command): void {
  namingPeople(program.command("erase"))
    .description("remove a person, and every id merged with them, from the warehouse and the bucket for good")
    .addOption(
      new Option(
        "--deleted-before <date>",
        "instead of naming people: those whom the platform deleted before then",
      )
        .argParser(parseTime)
        .conflicts([...PERSON_OPTIONS, "allowAgain"]),
    )
    .option("--reference <text>", "your own name for the request, which its receipt keeps")
    .addOption(mode("--dry-run", "change nothing, and count what would go", { takesIds: true }))
    .addOption(
      mode("--resume", "finish an erasure that was interrupted, without naming anyone again", {
        takesIds: true,
      }),
    )
    .addOption(
      mode("--all-files", "read every log file for everyone who is erased, as after restoring old files", {
        takesIds: true,
      }),
    )
    .addOption(mode("--allow-again", "let in what these erased ids do from now on", { takesIds: true }))
    .addOption(mode("--receipts", "list the finished requests, or those with --reference"))
    .addOption(mode("--export-list <file>", "write the erasure list to a file"))
    .addOption(
      mode("--import-list <file>", "erase everyone on an exported list, or restore a lost list from it"),
    )
    .addOption(mode("--restore-list", "restore a lost erasure list from the warehouse's copy"))
    .option("--accept-older", "restore it even from a copy that lacks the latest requests")
    .option(...YES_OPTION)
    .addHelpText(
      "after",
      examples(
        "martsync erase --user-point 4700c85f-17e3-4304-aa7f-dc140173b08d --dry-run",
        "martsync erase --user-id customer-38 --anonymous-id 9f1c2e --reference DSR-112 --yes --json",
        "martsync erase --email ann@example.com --reference DSR-113",
        "martsync erase --file requests.txt",
        "martsync erase --deleted-before 2026-01-01 --dry-run",
        "martsync erase --receipts",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<EraseOptions>();
      await act(await openMart(options), options);
    });
}
