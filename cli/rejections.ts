// Telling the user about the messages that didn't get through.

import { describePlace } from "../shared/api/formats.js";
import type { Place } from "../shared/api.js";
import { counted } from "../shared/base/numbers.js";
import { suggestion } from "./context.js";
import { EXIT } from "./exit-status.js";
import type { GlobalOptions } from "./options.js";
import { note, plain } from "./output/text.js";

const SHOWN = 5;

/** Shows the first few lines that it is given, since a bad file may give millions. */
export function noteFirstFew(): (line: string) => void {
  let shown = 0;
  return (line) => {
    if (shown++ < SHOWN) note(plain(line));
  };
}

export function noteFirstReasons(): (rejected: { readonly place: Place }, reason: string) => void {
  const show = noteFirstFew();
  return ({ place }, reason) => show(`${describePlace(place)}: ${reason}`);
}

export function reportDeadLetters(count: number, options: GlobalOptions): void {
  if (count === 0) return;
  note(`${counted(count, "dead letter")} kept. See: ${suggestion(options, "dead-letters list")}`);
  process.exitCode = EXIT.doneWithFindings;
}
