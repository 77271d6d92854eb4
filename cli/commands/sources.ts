import { type Command, Option } from "commander";
import type { Mart, NewSource, SourceChanges, SourceInfo, SourceWithKey } from "../../shared/api.js";
import { confirm, YES_OPTION } from "../confirm.js";
import { openMart, suggestion } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { formatTable } from "../output/table.js";
import { note, plain, print, printJson } from "../output/text.js";
import { addSettingFlags, givenSettings, listOption, numberOption, requireSome } from "../setting-flags.js";

interface Options extends GlobalOptions {
  readonly yes?: boolean;
  readonly revokeOld?: boolean;
}

const FLAGS = [
  new Option("--name <name>", "stored with each event; the id by default"),
  new Option("--table-prefix <prefix>", "of its rules' tables; made from the name by default"),
  listOption("--allowed-origins <origins...>", "such as https://*.example.com"),
  listOption("--allowed-types <types...>", "such as track page"),
  numberOption("--max-events-per-second <n>", "for each key and instance"),
  new Option("--correct-clock-skew", "shift each timestamp by the sender's clock error"),
  listOption("--drop <paths...>", "remove these fields, such as properties.email"),
  listOption("--hash <paths...>", "replace these fields with a keyed hash"),
  new Option("--ip <how>", "what to store of an address").choices(["keep", "truncate", "drop"]),
];

/** The library checks the values. */
function settingsOf(command: Command): SourceChanges {
  const { drop, hash, ip, ...others } = givenSettings(command, FLAGS);
  const redacts = [drop, hash, ip].some((value) => value !== undefined);
  return { ...others, ...(redacts ? { redact: { drop, hash, ip } } : {}) } as SourceChanges;
}

function goodKeys({ keys }: SourceInfo): string[] {
  return keys.filter((key) => key.revoked_at === null).map(({ id }) => id);
}

function describeSources(sources: readonly SourceInfo[]): string {
  const rows = sources.map((source) => [
    source.id,
    source.name,
    source.table_prefix,
    goodKeys(source).join(" ") || "none",
    source.rules.join(" ") || "none",
    source.defined_in,
  ]);
  return formatTable(["id", "name", "table prefix", "key ids", "rules", "defined in"], rows);
}

async function printSource(source: SourceInfo | SourceWithKey, options: Options): Promise<void> {
  if (options.json) await printJson(source);
  else {
    await print(describeSources([source]));
    if ("write_key" in source) await print(`\nWrite key, shown only this once: ${source.write_key}`);
  }
  if (source.rules.length === 0)
    note(
      `No rule takes this source, so its calls are logged but reach no table. See: ${suggestion(options, "rules add --help")}`,
    );
  if (goodKeys(source).length === 0) note(plain(`The source ${source.id} has no good key left.`));
}

async function open(command: Command): Promise<{ sources: Mart["sources"]; options: Options }> {
  const options = command.optsWithGlobals<Options>();
  return { sources: (await openMart(options)).sources, options };
}

export function addSources(program: Command): void {
  const group = program
    .command("sources")
    .description("who may send tracking events, and with which keys; changes hold within a minute")
    .addHelpText("after", examples("martsync sources list", 'martsync sources add web --name "Web App"'));
  const subcommand = (usage: string, description: string, ...lines: string[]): Command =>
    group
      .command(usage)
      .description(description)
      .addHelpText("after", examples(...lines));

  subcommand("list", "show them, with the ids of their keys", "martsync sources list --json").action(
    async (_, command: Command) => {
      const { sources, options } = await open(command);
      const all = await sources.list();
      if (options.json) return printJson(all);
      await print(all.length > 0 ? describeSources(all) : "No sources.");
    },
  );

  const add = subcommand(
    "add <id>",
    "add one, and show its write key once",
    'martsync sources add web --name "Web App" --drop properties.email --ip truncate',
  );
  addSettingFlags(add, FLAGS, false).action(async (id: string, _, command: Command) => {
    const { sources, options } = await open(command);
    await printSource(await sources.add({ ...settingsOf(command), id } as NewSource), options);
  });

  const change = subcommand(
    "change <id>",
    "change the settings that are given, and keep the others",
    "martsync sources change web --allowed-types track page --unset allowed-origins",
  );
  addSettingFlags(change, FLAGS, true).action(async (id: string, _, command: Command) => {
    const { sources, options } = await open(command);
    await printSource(await sources.change(id, requireSome(settingsOf(command))), options);
  });

  subcommand(
    "remove <id>",
    "remove one and its keys, after asking; its events stay",
    "martsync sources remove web",
  )
    .option(...YES_OPTION)
    .action(async (id: string, _, command: Command) => {
      const { sources, options } = await open(command);
      const isStored = (await sources.list()).some(
        (source) => source.id === id && source.defined_in === "bucket",
      );
      if (isStored) await confirm(plain(`Remove the source ${id}? Its keys can't be brought back.`), options);
      const result = await sources.remove(id);
      await (options.json ? printJson(result) : print(plain(`Removed the source ${id}.`)));
    });

  subcommand(
    "rotate <id>",
    "give it a new key; the old ones work until they are revoked",
    "martsync sources rotate web",
  )
    .option("--revoke-old", "revoke its other keys now")
    .action(async (id: string, _, command: Command) => {
      const { sources, options } = await open(command);
      await printSource(await sources.rotate(id, { revokeOld: options.revokeOld }), options);
    });

  subcommand(
    "revoke <id> <key>",
    "stop a key for good, even one of the configuration; give the key or its id",
    "martsync sources revoke web 3f9a1c07be52",
  ).action(async (id: string, key: string, _, command: Command) => {
    const { sources, options } = await open(command);
    await printSource(await sources.revoke(id, key), options);
  });

  subcommand(
    "restore [file]",
    "bring back lost sources, keys and rules, from their copy or a saved streams.json",
    "martsync sources restore",
  ).action(async (file: string | undefined, _, command: Command) => {
    const { sources, options } = await open(command);
    const result = await sources.restore(file);
    if (options.json) return printJson(result);
    await print(
      result.restored
        ? "Restored the sources, keys and rules."
        : "They are not lost, so nothing was changed.",
    );
  });
}
