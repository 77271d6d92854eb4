import type { Command } from "commander";
import type { FieldLine, FieldList } from "../../shared/api.js";
import { number } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { formatTable } from "../output/table.js";
import { note, plain, print, printJson, write } from "../output/text.js";

interface Options extends GlobalOptions {
  readonly table?: string;
  readonly suggest?: boolean;
}

function rowOf({ table, event, path, types, share, first_seen, last_seen }: FieldLine): string[] {
  const counts = Object.entries(types).map(([type, count]) => `${type} ${number(count)}`);
  const percent = share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
  return [table, event ?? "", path, counts.join(", "), percent, first_seen, last_seen];
}

function describeFields({ fields, drift }: FieldList): string {
  const header = ["table", "event", "path", "types", "share", "first seen", "last seen"];
  const changes = drift.map(({ message }) => `  ${plain(message)}`);
  return [
    formatTable(header, fields.map(rowOf)),
    ...(drift.length > 0 ? ["", "Drift:", ...changes] : []),
  ].join("\n");
}

/** In YAML, with a line for each column. */
async function printSection(section: object): Promise<void> {
  const { Document, visit } = (await import("yaml")).default;
  const document = new Document(section);
  visit(document, {
    Map(_, node) {
      node.flow = typeof node.get("path") === "string";
    },
  });
  await write(document.toString({ lineWidth: 0 }));
}

export function addFields(program: Command): void {
  program
    .command("fields")
    .description("list the JSON paths that merges have sampled, and those that have changed")
    .option("--table <table>", "only this state or event table")
    .option("--suggest", "print a views section for the configuration instead")
    .addHelpText(
      "after",
      examples("martsync fields --table user_profile", "martsync fields --table tracks --suggest"),
    )
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const mart = await openMart(options);
      if (options.suggest) {
        const section = await mart.suggestViews({ table: options.table });
        return options.json ? printJson(section) : printSection(section);
      }
      const list = await mart.fields({ table: options.table });
      if (options.json) return printJson(list);
      if (list.fields.length > 0) return print(describeFields(list));
      note(`No field has been sampled yet. Each merge samples what is new: ${suggestion(options, "merge")}`);
    });
}
