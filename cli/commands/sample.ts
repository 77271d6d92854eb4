import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { number } from "../../shared/base/numbers.js";
import { examples, type GlobalOptions, wholeNumber } from "../options.js";
import { withProgress } from "../output/progress.js";
import { write } from "../output/text.js";

interface SampleOptions extends GlobalOptions {
  readonly count: number;
  readonly seed: number;
  readonly userPoints?: number;
  readonly output?: string;
}

// Fixed, so that a seed gives the same bytes on any day.
const DEFAULT_END = Date.UTC(2026, 0, 1);
const LINES_PER_WRITE = 500;

export function addSample(program: Command): void {
  program
    .command("sample")
    .description("make up Version 1 traffic: every type, with deletes, merges, repeats and late arrivals")
    .option("-n, --count <n>", "how many messages", wholeNumber(0), 1000)
    .option("--seed <n>", "the same seed gives the same messages", wholeNumber(0, 2 ** 32 - 1), 1)
    .option(
      "--user-points <n>",
      "how many people (default: one for every 10 messages)",
      wholeNumber(2, 2 ** 32 - 1),
    )
    .option("-o, --output <file>", "write to a file instead of stdout")
    .addHelpText(
      "after",
      `\nThe messages span the 30 days before --now, or before 2026-01-01.\n${examples(
        "martsync sample --count 100000 --seed 7 -o traffic.jsonl",
        "martsync sample | martsync run -",
      )}`,
    )
    .action(async (_, command: Command) => {
      const { count, seed, userPoints, now, output } = command.optsWithGlobals<SampleOptions>();
      const { traffic } = await import("../sample/traffic.js");
      const messages = traffic({
        count,
        seed,
        end: now ?? DEFAULT_END,
        userPoints: userPoints ?? Math.max(2, Math.ceil(count / 10)),
      });
      function* chunks(onChunk?: (done: number) => void): Generator<string> {
        let chunk = "";
        let done = 0;
        for (const message of messages) {
          chunk += `${message}\n`;
          if (++done % LINES_PER_WRITE > 0 && done < count) continue;
          onChunk?.(done);
          yield chunk;
          chunk = "";
        }
      }
      if (!output) for (const chunk of chunks()) await write(chunk);
      else {
        await withProgress((onProgress) =>
          pipeline(
            chunks((done) => onProgress({ step: `${number(done)} messages`, done, total: count })),
            createWriteStream(output),
          ),
        );
      }
    });
}
