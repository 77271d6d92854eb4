import { createInterface } from "node:readline";
import { type Answers, faultOf, type InitAnswers } from "../shared/api/init-answers.js";
import { commaList } from "./comma-list.js";
import type { Terminal } from "./confirm.js";

export type Given = Partial<InitAnswers> & { schema?: string };

const QUESTIONS: readonly { key: keyof Answers | "schema"; text: string; isList?: true }[] = [
  { key: "project", text: "The Google Cloud project's id" },
  { key: "region", text: "Region, which can't change later [europe-west1]" },
  {
    key: "delivery",
    text: "Delivery: push, a few minutes behind, or pull, 15 minutes behind and far cheaper [push]",
  },
  { key: "documents", text: "Document types, of which none can be removed later [all]", isList: true },
  { key: "schema", text: "The file of the vendor's Version 2 schema [none]" },
  { key: "operators", text: "Who runs martsync, such as group:data@example.com [only owners]", isList: true },
  { key: "alertEmails", text: "Addresses for alerts [none]", isList: true },
];

/** Asks for what the flags left out, and again after an answer that won't do. */
export async function askTheRest(
  given: Given,
  { input, output }: Terminal,
  schemaFault: (file: string) => Promise<string | undefined>,
): Promise<Given> {
  const terminal = createInterface({ input, output });
  const lines = terminal[Symbol.asyncIterator]();
  const answers: Record<string, unknown> = { ...given };
  try {
    for (const { key, text, isList } of QUESTIONS.filter(({ key }) => given[key] === undefined)) {
      for (;;) {
        terminal.setPrompt(`${text}: `);
        // Not prompt(), which throws once piped input has ended, though its lines still wait.
        output.write(terminal.getPrompt());
        const { done, value: line } = await lines.next();
        if (done) throw new Error("cancelled; nothing was written");
        answers[key] = isList ? commaList(line) : line.trim() || undefined;
        const fault =
          key === "schema" ? answers[key] && (await schemaFault(line.trim())) : faultOf(key, answers[key]);
        if (!fault) break;
        output.write(`That ${fault}.\n`);
      }
    }
  } finally {
    terminal.close();
  }
  return answers as Given;
}
