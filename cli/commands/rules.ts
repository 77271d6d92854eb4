import { type Command, Option } from "commander";
import { type Mart, type NewRule, type RecentCall, type RuleInfo, UsageError } from "../../shared/api.js";
import { messageOf } from "../../shared/base/errors.js";
import { openMart, suggestion } from "../context.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { describeRuleCounts, FILTERS } from "../output/rule-counts.js";
import { formatTable } from "../output/table.js";
import { note, plain, print, printJson } from "../output/text.js";
import { addSettingFlags, givenSettings, listOption, numberOption, requireSome } from "../setting-flags.js";

interface Options extends GlobalOptions {
  readonly limit?: number;
  readonly source?: string;
}

const FLAGS = [
  new Option("--source <id>", "take this source alone, into tables with its prefix"),
  // --schema is the Version 2 schema, for every command.
  new Option("--dataset <name>", "the rule's schema: the dataset or schema of its tables"),
  new Option("--table <name>", "one table for all types"),
  new Option("--partition-column <column>", "timestamp, received_at or sent_at"),
  numberOption("--max-tables <n>", "how many tables it may make"),
  new Option("--only <filter>", "take only these calls, in YAML or JSON: {types, events, where}"),
  new Option("--except <filter>", "leave these calls out"),
  listOption("--require-consent <categories...>", "take a call only if each is granted"),
  numberOption("--retention-days <n>", "delete rows that are older, by the partition column"),
];

/** The library checks the values. */
async function settingsOf(command: Command): Promise<NewRule> {
  const { dataset, ...settings } = givenSettings(command, FLAGS);
  if (dataset !== undefined) settings.schema = dataset;
  // Ignoring it would put the rule's tables in the default dataset.
  else if (command.optsWithGlobals<Options>().schema !== undefined)
    throw new UsageError(
      "--schema is for a Version 2 schema, which a rule doesn't use; name its dataset with --dataset",
    );
  for (const key of ["only", "except"]) {
    const text = settings[key];
    if (typeof text !== "string") continue;
    try {
      settings[key] = (await import("yaml")).default.parse(text) ?? {};
    } catch (error) {
      throw new UsageError(`--${key} is neither JSON nor YAML: ${messageOf(error)}`);
    }
  }
  return settings;
}

function describeRules(rules: readonly RuleInfo[]): string {
  const rows = rules.map(({ last_load: counts, ...rule }) => [
    rule.id,
    rule.source ?? "all",
    `${rule.schema}.${rule.table ?? "*"}`,
    FILTERS.filter((name) => rule[name]).join(" "),
    counts ? describeRuleCounts(counts) : "",
    rule.defined_in,
  ]);
  return formatTable(["id", "source", "tables", "filters", "last load", "defined in"], rows);
}

function describeCalls(calls: readonly RecentCall[]): string {
  const rows = calls.map((call) => [
    call.received_at,
    call.source,
    call.type,
    call.event ?? "",
    call.taken_by.map(({ table }) => table).join(" ") || "none",
    call.left_out_by.map(({ rule, reason }) => `${rule} (${reason})`).join(", "),
  ]);
  return formatTable(["received", "source", "type", "event", "tables", "left out by"], rows);
}

function noteOtherRules(ids: readonly string[], options: Options): void {
  if (ids.length === 0) return;
  const which = ids.length === 1 ? `the rule ${ids[0]}` : `the rules ${ids.join(", ")}`;
  note(
    plain(
      `Calls that this rule leaves out are still stored by ${which}. To stop that, see: ${suggestion(options, "rules change --help")}`,
    ),
  );
}

async function printRule(rule: RuleInfo, options: Options, aboutThePast: string): Promise<void> {
  await (options.json ? printJson(rule) : print(describeRules([rule])));
  noteOtherRules(rule.left_out_stored_by, options);
  note(
    `It applies from the next load. ${aboutThePast}: ${suggestion(options, "merge --only events --full")}`,
  );
}

async function open(command: Command): Promise<{ rules: Mart["rules"]; options: Options }> {
  const options = command.optsWithGlobals<Options>();
  return { rules: (await openMart(options)).rules, options };
}

export function addRules(program: Command): void {
  const group = program
    .command("rules")
    .description("which tracking events go into which tables")
    .addHelpText("after", examples("martsync rules list", "martsync rules add web --source web"));
  const subcommand = (usage: string, description: string, ...lines: string[]): Command =>
    group
      .command(usage)
      .description(description)
      .addHelpText("after", examples(...lines));

  subcommand(
    "list",
    "show them, with what each left out in its last load",
    "martsync rules list --json",
  ).action(async (_, command: Command) => {
    const { rules, options } = await open(command);
    const all = await rules.list();
    if (options.json) return printJson(all);
    await print(all.length > 0 ? describeRules(all) : "No rules.");
  });

  const add = subcommand(
    "add [id]",
    "add one",
    "martsync rules add ads --dataset ads --require-consent marketing",
    "martsync rules add --table big_orders --only '{where: [{path: properties.total, op: gt, value: 100}]}'",
  );
  addSettingFlags(add, FLAGS, false).action(async (id: string | undefined, _, command: Command) => {
    const { rules, options } = await open(command);
    await printRule(
      await rules.add({ ...(await settingsOf(command)), id }),
      options,
      "To give it past events too",
    );
  });

  const change = subcommand(
    "change <id>",
    "change the settings that are given, and keep the others",
    "martsync rules change ads --retention-days 90 --unset only",
  );
  addSettingFlags(change, FLAGS, true).action(async (id: string, _, command: Command) => {
    const { rules, options } = await open(command);
    await printRule(
      await rules.change(id, requireSome(await settingsOf(command))),
      options,
      "To add the past events that it now takes, and remove the rows that it no longer does",
    );
  });

  subcommand("remove <id>", "remove one; its tables stay", "martsync rules remove ads").action(
    async (id: string, _, command: Command) => {
      const { rules, options } = await open(command);
      const result = await rules.remove(id);
      await (options.json ? printJson(result) : print(plain(`Removed the rule ${id}.`)));
    },
  );

  const preview = subcommand(
    "preview [id]",
    "show the tables that a rule makes, or would make with these settings",
    "martsync rules preview --source web",
  );
  addSettingFlags(preview, FLAGS, false).action(async (id: string | undefined, _, command: Command) => {
    const { rules, options } = await open(command);
    const result = await rules.preview({ ...(await settingsOf(command)), id });
    const rows = result.tables.map(({ table, types }) => [table, types.join(" ")]);
    await (options.json ? printJson(result) : print(formatTable(["table", "types"], rows)));
    if (result.other_types && !options.json) note("It takes any other type that callers send, too.");
    noteOtherRules(result.left_out_stored_by, options);
  });

  subcommand(
    "recent",
    "show the newest calls, and which rules take each",
    "martsync rules recent --source web",
  )
    .option("--limit <n>", "how many", wholeNumber(1, 1000), 20)
    .option("--source <id>", "only this source's")
    .action(async (_, command: Command) => {
      const { rules, options } = await open(command);
      const calls = await rules.recentCalls({ limit: options.limit, source: options.source });
      if (options.json) return printJson(calls);
      await print(calls.length > 0 ? describeCalls(calls) : "No calls in the bucket.");
    });
}
