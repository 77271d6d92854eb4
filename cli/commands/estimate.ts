import { type Command, InvalidArgumentError } from "commander";
import type { Estimate, EstimateOptions } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { openMart } from "../context.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { formatTable } from "../output/table.js";
import { print, printJson } from "../output/text.js";

function decimal(text: string): number {
  if (/^\d*\.?\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a number without separators, such as 1000 or 0.5.");
}

const money = (dollars: number): string =>
  dollars.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });

function describeTraffic({ traffic }: Estimate): string {
  const { messages_per_second, message_bytes, stored_bytes, tables } = traffic;
  const rate = messages_per_second.toLocaleString("en", { maximumSignificantDigits: 6 });
  const basis =
    "files" in traffic
      ? `From ${counted(traffic.files, "file")} of the last ${counted(traffic.hours, "hour")}`
      : "Assuming steady traffic";
  return `${basis}: ${rate} messages a second, of ${number(message_bytes)} bytes each (${number(stored_bytes)} in the log), for ${counted(tables, "table")}.`;
}

function describeChoice(estimate: Estimate): string[] {
  const saved = `$${money(Math.abs(estimate.push.total - estimate.pull.total))} a month less`;
  const needs = (["push", "pull"] as const).flatMap((delivery) =>
    estimate[delivery].needs.map((setting) => `At this rate, ${delivery} needs ${setting} in Terraform.`),
  );
  return [
    estimate.choose === "push"
      ? `Choose push: it costs ${saved}, and its log tables are fresher.`
      : `Choose pull: it costs ${saved}. Its log tables are about 15 minutes behind, where push's are a few. State is the same.`,
    ...needs,
  ];
}

function describeEstimate(estimate: Estimate): string {
  const { push, pull } = estimate;
  const rows = push.lines.map((line, index) => [
    line.item,
    ...[line, pull.lines[index] ?? line].flatMap(({ quantity, dollars }) => [money(dollars), quantity]),
  ]);
  const table = formatTable(
    ["a month", "push, $", "for", "pull, $", "for"],
    [...rows, ["Total", money(push.total), "", money(pull.total), ""]],
  );
  return [
    describeTraffic(estimate),
    "",
    table,
    "",
    ...describeChoice(estimate),
    "",
    estimate.note,
    `Not included: ${estimate.not_included.join("; ")}.`,
  ].join("\n");
}

export function addEstimate(program: Command): void {
  program
    .command("estimate")
    .description("compute a month's bill for push and for pull, and say which to choose")
    .option(
      "--messages-per-second <n>",
      "the mean rate; by default, that of the last seven days' files",
      decimal,
    )
    .option("--message-bytes <n>", "with a rate, a message's mean size (default: 1000)", wholeNumber(1))
    .addHelpText(
      "after",
      examples("martsync estimate --messages-per-second 50", "martsync estimate --config deployment.json"),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & EstimateOptions>();
      const estimate = await (await openMart(options)).estimate(options);
      await (options.json ? printJson(estimate) : print(describeEstimate(estimate)));
    });
}
