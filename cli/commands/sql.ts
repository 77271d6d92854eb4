import { type Command, Option } from "commander";
import { DIALECT_NAMES } from "../../shared/api/formats.js";
import type { DialectName } from "../../shared/api.js";
import { openMart } from "../context.js";
import { examples, type GlobalOptions } from "../options.js";
import { print, printJson } from "../output/text.js";

export function addSql(program: Command): void {
  program
    .command("sql")
    .description("print the DDL and one merge's statements, without connecting")
    .addOption(new Option("--dialect <name>", "default: the configured warehouse's").choices(DIALECT_NAMES))
    .addHelpText("after", examples("martsync sql --dialect duckdb > merge.sql"))
    .action(async (_, command: Command) => {
      const options = command.optsWithGlobals<GlobalOptions & { dialect?: DialectName }>();
      const mart = await openMart(options);
      const statements = await mart.sql({ dialect: options.dialect });
      if (options.json) return printJson(statements);
      await print(statements.map(({ step, sql }) => `-- ${step}\n${sql};`).join("\n\n"));
    });
}
