import { type Command, Option } from "commander";
import type { ExportScan, Found, IdOptions, Mart, Progress } from "../../shared/api.js";
import { openMart } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions } from "../options.js";
import {
  describeDoubtful,
  describeExport,
  describeRecords,
  describeRows,
  describeScan,
} from "../output/person.js";
import { withProgress } from "../output/progress.js";
import { note, plain, print, printJson } from "../output/text.js";
import { namingPeople } from "../person-options.js";

const ROWS_SHOWN = 20;

interface PersonOptions extends GlobalOptions, IdOptions {
  readonly export?: string;
  readonly explain?: boolean;
}

async function show<Result extends Found>(
  { json }: PersonOptions,
  work: (onProgress: (progress: Progress) => void) => Promise<Result>,
  describe?: (result: Result) => string,
): Promise<Result> {
  const result = await withProgress(work);
  if (describe && json) await printJson(result);
  else if (describe && result.found) await print(describe(result));
  for (const sentence of [...describeDoubtful(result, "person"), ...result.unsearched]) note(sentence);
  for (const id of result.not_found) note(plain(`${JSON.stringify(id)} leads to nobody`));
  if (result.outcome !== "done") process.exitCode = EXIT.doneWithFindings;
  return result;
}

async function exportTo(mart: Mart, file: string, options: PersonOptions): Promise<void> {
  const onScan = (scan: ExportScan): void => (scan.billed ? note(describeScan(scan)) : undefined);
  // Stopping by the signal removes the unfinished file.
  const stop = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => stop.abort(new Error("interrupted")));
  const { signal } = stop;
  const toStdout = file === "-";
  const { found, withheld } = await show(
    options,
    (onProgress) =>
      mart.exportPerson(toStdout ? process.stdout : file, { ...options, onScan, onProgress, signal }),
    toStdout ? undefined : (summary) => describeExport(summary, file),
  );
  for (const name of withheld)
    note(
      plain(
        `${name} may hold more of theirs, which is damaged or mixed with other people's; look at it yourself`,
      ),
    );
  if (!found && !toStdout) note(plain(`${file} was not written`));
}

async function act(mart: Mart, options: PersonOptions): Promise<void> {
  if (options.export !== undefined) return exportTo(mart, options.export, options);
  if (!options.explain) {
    const limit = options.json ? undefined : ROWS_SHOWN;
    await show(options, (onProgress) => mart.person({ ...options, limit, onProgress }), describeRows);
    return;
  }
  const { merge_unfinished } = await show(
    options,
    (onProgress) => mart.explainPerson({ ...options, onProgress }),
    describeRecords,
  );
  if (merge_unfinished) note("the last merge didn't finish, so state may not show all of this yet");
}

export function addPerson(program: Command): void {
  namingPeople(program.command("person"))
    .description("show who an identifier leads to, and what is held about them")
    .option("--export <file>", "write all that is held about them as one JSON document; - is stdout")
    .addOption(
      new Option("--explain", "list their records in time order, each with its fate").conflicts("export"),
    )
    .addHelpText(
      "after",
      `${examples(
        "martsync person --email ann@example.com",
        "martsync person --account 1234:customer-38 --user-id customer-38 --export DSR-111.json",
        "martsync person --user-point 4700c85f-17e3-4304-aa7f-dc140173b08d --explain",
      )}\n\nThe exit status is 3 if nobody is found, or if something was left out.`,
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<PersonOptions>();
      await act(await openMart(options), options);
    });
}
