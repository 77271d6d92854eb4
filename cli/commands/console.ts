import type { Command } from "commander";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { note, plain, print, printJson } from "../output/text.js";

/** Pages ask for the status again and again, so a warning is given only once. */
function noteEachOnce(): { write(line: string): void } {
  const noted = new Set<string>();
  return {
    write(line) {
      const { message, err } = JSON.parse(line) as { message: string; err?: { message: string } };
      const text = [message, err?.message].filter(Boolean).join(": ");
      if (!noted.has(text)) note(plain(text));
      noted.add(text);
    },
  };
}

export function addConsole(program: Command): void {
  // Other commands take the last --config, and this one takes them all.
  const configs: string[] = [];
  program.on("option:config", (file: string) => configs.push(file));
  program
    .command("console")
    .description("serve the console's pages and API on loopback, for --dir and each --config")
    .option("--port <n>", "0 picks a free one", wholeNumber(0, 65_535), 8090)
    .addHelpText(
      "after",
      examples("martsync console", "martsync console --config production.json --config staging.json"),
    )
    .action(async (_, command: Command) => {
      const { dir, schema, now, verbose, json, port } = command.optsWithGlobals<
        GlobalOptions & { port: number }
      >();
      const { startConsole } = await import("../../console/server/listen.js");
      const log = verbose ? process.stderr : noteEachOnce();
      const server = await startConsole(
        { dir, configs, schema, now, log, logLevel: verbose ? "info" : "warn" },
        port,
      );
      const interrupted = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
      const { url, link, token } = server;
      await (json ? printJson({ url, link, token }) : print(`Listening on ${url}\nOpen ${link}`));
      note("Whoever has that link is an operator. Ctrl-C stops.");
      await interrupted;
      await server.stop();
    });
}
