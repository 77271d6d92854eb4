import { once } from "node:events";

// Control characters, line separators and direction overrides in someone's data could redraw the terminal.
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;
const NAMED: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** Text that stays text on a terminal, and on one line. */
export function plain(text: string): string {
  return text.replace(
    UNSAFE,
    (found) => NAMED[found] ?? `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Writes results, waiting for a slow reader. */
export async function write(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, "drain");
}

export function print(line: string): Promise<void> {
  return write(`${line}\n`);
}

export function printJson(value: unknown): Promise<void> {
  return print(plain(JSON.stringify(value)));
}

/** Streams a JSON array, one item a line. */
export async function printJsonArray(items: AsyncIterable<string>): Promise<void> {
  let first = true;
  for await (const item of items) {
    await write(`${first ? "[\n" : ",\n"}${plain(item)}`);
    first = false;
  }
  await print(first ? "[]" : "\n]");
}

/** A line for the person, not for a script. */
export function note(line: string): void {
  // On a terminal, a progress bar may be standing on this line.
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${line}\n`);
}
