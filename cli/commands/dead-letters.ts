import { type Command, Option } from "commander";
import { describePlace } from "../../shared/api/formats.js";
import type { DeadLetter, ListedDeadLetter } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { confirm, YES_OPTION } from "../confirm.js";
import { openMart, suggestion } from "../context.js";
import { EXIT } from "../exit-status.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { reportOutcome } from "../output/outcome.js";
import { withProgress } from "../output/progress.js";
import { note, plain, print, printJson, printJsonArray } from "../output/text.js";
import { noteFirstReasons } from "../rejections.js";

const PREVIEW_CHARACTERS = 100;

interface Options extends GlobalOptions {
  readonly code?: string[];
  readonly yes?: boolean;
}

interface ListOptions extends Options {
  readonly limit: number;
}

function codeOption(): Option {
  return new Option("--code <codes...>", "only the letters with these codes, such as no_schema");
}

async function* asJson(letters: AsyncIterable<DeadLetter>): AsyncGenerator<string> {
  for await (const letter of letters) yield JSON.stringify(letter);
}

function describeLetter({ place, reason, data, call }: ListedDeadLetter): string[] {
  const text = Buffer.from(data.slice(0, 8 * PREVIEW_CHARACTERS), "base64").toString();
  const preview = text.length > PREVIEW_CHARACTERS ? `${text.slice(0, PREVIEW_CHARACTERS)}…` : text;
  const facts = Object.entries(call ?? {}).flatMap(([name, value]: [string, string | null]) =>
    value === null ? [] : `${name}: ${value.slice(0, PREVIEW_CHARACTERS)}`,
  );
  const details = [facts.join(", "), preview].filter(Boolean).map((line) => `    ${line}`);
  return [`  ${describePlace(place)}: ${reason}`, ...details].map(plain);
}

async function printGroups(
  letters: AsyncIterable<ListedDeadLetter>,
  { code: codes, limit }: ListOptions,
): Promise<void> {
  const groups = new Map<string, { count: number; lines: string[] }>();
  for await (const letter of letters) {
    const group = groups.get(letter.code) ?? { count: 0, lines: [] };
    groups.set(letter.code, group);
    if (group.count++ < limit) group.lines.push(...describeLetter(letter));
  }
  if (groups.size === 0)
    await print(codes ? plain(`No dead letters with the code ${codes.join(" or ")}.`) : "No dead letters.");
  for (const [code, { count, lines }] of [...groups].sort(([, a], [, b]) => b.count - a.count)) {
    const more = count > limit ? [`  and ${number(count - limit)} more`] : [];
    await print([`${plain(code)}: ${counted(count, "dead letter")}`, ...lines, ...more].join("\n"));
  }
}

function reportUndelivered(error?: Error): void {
  if (!error) return;
  note(plain(`What Pub/Sub gave up on is not replayed: ${error.message}`));
  process.exitCode = EXIT.failed;
}

async function replayLetters(options: Options): Promise<void> {
  const mart = await openMart(options);
  const counts = await withProgress((onProgress) =>
    mart.deadLetters.replay({
      codes: options.code,
      onProgress,
      onKept: noteFirstReasons(),
      onUndeliveredLeft: reportUndelivered,
    }),
  );
  const { received, written, filtered, dead_letters: kept } = counts;
  reportOutcome(counts);
  if (options.json) return printJson(counts);
  await print(
    `${counted(received, "dead letter")}: ${number(written)} written, ${number(filtered)} filtered, ${number(kept)} kept`,
  );
  if (written > 0) note(`State has them after the next merge: ${suggestion(options, "merge")}`);
}

async function discardLetters(options: Options): Promise<void> {
  const mart = await openMart(options);
  const { discarded } = await withProgress((onProgress) =>
    mart.deadLetters.discard({
      codes: options.code,
      onProgress,
      approve: (plan) => confirm(`Discard ${counted(plan.dead_letters, "dead letter")} for good?`, options),
    }),
  );
  await (options.json ? printJson({ discarded }) : print(`Discarded ${counted(discarded, "dead letter")}.`));
}

export function addDeadLetters(program: Command): void {
  const group = program
    .command("dead-letters")
    .description("messages that could not be written, kept with their bytes and the reason")
    .addHelpText("after", examples("martsync dead-letters list", "martsync dead-letters replay"));
  group
    .command("list")
    .description("show them, grouped by reason")
    .addOption(codeOption())
    .option("--limit <n>", "how many to show of each group; --json gives all", wholeNumber(0), 10)
    .addHelpText(
      "after",
      examples(
        "martsync dead-letters list",
        "martsync dead-letters list --code bad_time --json | jq -r '.[].data | @base64d'",
      ),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<ListOptions>();
      const letters = (await openMart(options)).deadLetters.list({ codes: options.code });
      await (options.json ? printJsonArray(asJson(letters)) : printGroups(letters, options));
    });
  group
    .command("replay")
    .description("send them through today's configuration, and remove those that get through")
    .addOption(codeOption())
    .addHelpText(
      "after",
      examples(
        "martsync dead-letters replay --config deployment.json",
        "martsync dead-letters replay --code no_schema --schema operation.avsc",
      ),
    )
    .action((_, command: Command) => replayLetters(command.optsWithGlobals<Options>()));
  group
    .command("discard")
    .description("remove them for good, after asking")
    .addOption(codeOption())
    .option(...YES_OPTION)
    .addHelpText("after", examples("martsync dead-letters discard --code bad_json unreadable_file"))
    .action((_, command: Command) => discardLetters(command.optsWithGlobals<Options>()));
}
