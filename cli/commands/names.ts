import type { Command } from "commander";
import type { NamedId } from "../../shared/api.js";
import { counted, number } from "../../shared/base/numbers.js";
import { openMart, suggestion } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { print, printJson } from "../output/text.js";

export function addNames(program: Command): void {
  program
    .command("names")
    .description("give ids their names, for the view martsync_names")
    .argument("<file>", "the platform's API answer, or CSV with an id and a name column")
    .requiredOption("--kind <kind>", "segment, channel or compartment")
    .addHelpText(
      "after",
      examples("martsync names segments.csv --kind segment", "martsync names channels.json --kind channel"),
    )
    .action(async (file: string, _, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & Pick<NamedId, "kind">>();
      const report = await (await openMart(options)).importNames(file, { kind: options.kind });
      if (options.json) return printJson(report);
      const { kind, added, changed, unchanged, without_name } = report;
      const skipped = without_name > 0 ? ` Skipped ${counted(without_name, "id")} without a name.` : "";
      await print(
        `${counted(added, `${kind} name`)} added, ${number(changed)} changed and ${number(unchanged)} unchanged.${skipped}\n` +
          `The next merge shows them in martsync_names: ${suggestion(options, "merge")}`,
      );
    });
}
