import type { Command } from "commander";
import type { FieldLine, FieldList } from "../../shared/api.js";
import { openMart, suggestion } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { formatTable } from "../output/table.js";
import { note, number, plain, print, printJson } from "../output/text.js";

interface Options extends GlobalOptions {
  readonly table?: string;
}

function rowOf({ table, event, path, types, share, first_seen, last_seen }: FieldLine): string[] {
  const counts = Object.entries(types).map(([type, count]) => `${type} ${number(count)}`);
  const percent = share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
  return [table, event ?? "", path, counts.join(", "), percent, first_seen, last_seen];
}

async function describeFields({ fields, drift }: FieldList): Promise<string> {
  const header = ["table", "event", "path", "types", "share", "first seen", "last seen"];
  const changes = drift.map(({ message }) => `  ${plain(message)}`);
  return [
    await formatTable(header, fields.map(rowOf)),
    ...(drift.length > 0 ? ["", "Drift:", ...changes] : []),
  ].join("\n");
}

export function addFields(program: Command): void {
  program
    .command("fields")
    .description("list the JSON paths that merges have sampled, and those that have changed")
    .option("--table <table>", "only this state or event table")
    .addHelpText(
      "after",
      examples("martsync fields --table user_profile", "martsync fields --table tracks --json"),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const list = await (await openMart(options)).fields({ table: options.table });
      if (options.json) return printJson(list);
      if (list.fields.length > 0) return print(await describeFields(list));
      note(`No field has been sampled yet. Each merge samples what is new: ${suggestion(options, "merge")}`);
    });
}
