import { type Identifier, type Subject, soughtAs } from "../admin/person/identifiers.js";
import { BadInput, UsageError } from "../base/errors.js";
import type { PersonId } from "../lake/erasure/person-id.js";
import type { Sought } from "../lake/erasure/sought.js";
import { parseLong } from "../model/documents/values/long.js";
import { parseUuid } from "../model/documents/values/uuid.js";
import { isPlaceholder, normalAddress } from "../model/identity.js";
import { readSettingsFile } from "../runtime/config/load.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Given, type OnIgnored, readRequestTable } from "./request-table.js";

export interface IdOptions {
  readonly userPoint?: readonly string[];
  readonly userId?: readonly string[];
  readonly anonymousId?: readonly string[];
  readonly email?: readonly string[];
  readonly emailHash?: readonly string[];
  /** Each is `COMPARTMENT:ID`. */
  readonly account?: readonly string[];
  readonly device?: readonly string[];
  /** Files of these, one a line: a UUID, an address, or `user-id:ID`, `account:COMPARTMENT:ID` and so on. Or a CSV with a header. */
  readonly file?: readonly string[];
}

/** Each option's flag, which is also its label in a file. */
const LABELS = {
  userPoint: "user-point",
  userId: "user-id",
  anonymousId: "anonymous-id",
  email: "email",
  emailHash: "email-hash",
  account: "account",
  device: "device",
} as const;

const LABEL = "user[-_]point(?:[-_]id)?|user[-_]id|anonymous[-_]id|e-?mail[-_]hash|e-?mail|account|device";
const LABELLED = new RegExp(`^("?)(${LABEL})\\1\\s*([:=,;\\t ])\\s*(.*)$`, "is");
const SECOND_LABEL = new RegExp(`[\\s,;#](?:user[-_](?:point|id)|anonymous[-_]id|(?:${LABEL})[:=])`, "i");
const ADDRESS = /^[^\s@<>,;:]+@[^\s@<>,;:]*[^\s@<>,;:.]$/;

// What people type around an id: a separator left over, a remark, a second id, or quotes and brackets.
const MORE_THAN_AN_ID = /[,;]$|^[,;]|[,;]\s|\s(?:#|\/\/|\(|--|[-–—]\s)|^["'`“”„‘’«<[]|["'`“”‘’»>]$/i;
const ROUNDED_NUMBER = /(?:^|:)\d[.,]\d+E\+\d+$/i;

function addressOf(text: string): string {
  if (ADDRESS.test(normalAddress(text))) return normalAddress(text);
  throw new BadInput("bad_id", "give one e-mail address and nothing else, such as ann@example.com");
}

function accountOf(text: string): string {
  const [, compartment, id] = /^(-?\d+)\s*:\s*(.+)$/s.exec(text) ?? [];
  if (!compartment)
    throw new BadInput("bad_id", "give an account as COMPARTMENT:ID, such as 1234:customer-38");
  return `${parseLong(compartment, "the compartment")}:${id}`;
}

function meaningOf({ label, text }: Given): PersonId | Identifier {
  if (label === "user-point") return { kind: "user_point", id: parseUuid(text, "a user point") };
  if (label === "user-id") return { kind: "user", id: text };
  if (label === "anonymous-id") return { kind: "anonymous", id: text };
  const value = text.trim();
  if (label === "email") return { kind: "email", value: addressOf(value), typed: value };
  if (label === "account") return { kind: "account", value: accountOf(value) };
  return { kind: label === "device" ? "device" : "email_hash", value };
}

function checked(given: Given, runtime: Runtime): PersonId | Sought {
  if (given.text.trim() === "") throw new UsageError(`${given.where}: the id is empty`);
  if (isPlaceholder(given.label === "account" ? given.text.replace(/^.*?:/, "") : given.text))
    throw new UsageError(
      `${given.where}: that is a placeholder, which programs send for anyone; it names nobody`,
    );
  try {
    const meaning = meaningOf(given);
    return "id" in meaning ? meaning : soughtAs(meaning, runtime);
  } catch (error) {
    throw error instanceof BadInput ? new UsageError(`${given.where}: ${error.message}`) : error;
  }
}

function labelOf(written: string | undefined, line: string): string {
  if (written === undefined) return line.includes("@") ? "email" : "user-point";
  return written.toLowerCase().replaceAll("_", "-").replace("e-mail", "email").replace("point-id", "point");
}

/** A misread id matches nobody, and the person would seem to have been erased. */
function refuseIfMangled(id: string, where: string): string {
  if (id.includes("\ufffd")) throw new UsageError(`${where}: save the file as UTF-8`);
  if (ROUNDED_NUMBER.test(id))
    throw new UsageError(`${where}: a spreadsheet has rounded this id; format its column as text`);
  return id;
}

/** A row of a table is one person, and so is a line of a list. */
async function readIdFile(path: string, onIgnored: OnIgnored): Promise<Given[][]> {
  const content = await readSettingsFile(path, "the file of ids");
  const rows = readRequestTable(path, content, onIgnored);
  if (rows)
    return rows.map((cells) =>
      cells.map((cell) => ({ ...cell, text: refuseIfMangled(cell.text, cell.where) })),
    );
  const lines = content.split(/\r\n?|\n/).map((line) => line.trim());
  return lines.flatMap((line, index) => {
    // A spreadsheet saves an empty row as its separators.
    if (/^[,;\s]*$/.test(line) || line.startsWith("#")) return [];
    const [, , label, separator, labelled] = LABELLED.exec(line) ?? [];
    const where = `${path}:${index + 1}`;
    const id = refuseIfMangled(labelled ?? line, where);
    // A spreadsheet may have quoted it.
    const quoted = /^"((?:[^"]|"")*)"$/.exec(id)?.[1]?.replaceAll('""', '"');
    if (
      /\p{Cc}/u.test(id) ||
      (quoted === undefined && (separator === "," || separator === ";") && id.includes(separator))
    ) {
      throw new UsageError(`${where}: the line holds more than an id`);
    }
    if (quoted === undefined && (MORE_THAN_AN_ID.test(id) || SECOND_LABEL.test(id))) {
      throw new UsageError(
        `${where}: the line holds more than an id; give a remark a line of its own, or put the id in double quotes if all of it is meant`,
      );
    }
    if (/\p{Cf}/u.test(id) && labelOf(label, line) !== "email" && quoted === undefined)
      throw new UsageError(`${where}: the id holds an invisible character; type it again`);
    return [[{ label: labelOf(label, line), text: quoted ?? id, where }]];
  });
}

/** Whom the options name. The flags together are one person. An id that can't be right stops the call before anything is erased. */
export async function readSubjects(options: IdOptions, runtime: Runtime): Promise<Subject<PersonId>[]> {
  const flagged = Object.entries(LABELS).flatMap(([option, label]) =>
    (options[option as keyof typeof LABELS] ?? []).map((text) => ({ label, text, where: `--${label}` })),
  );
  const onIgnored: OnIgnored = (file, columns) =>
    runtime.logger.warn(
      { event: "columns_ignored" },
      `${file}: these columns name nobody, and are ignored: ${columns.join(", ")}`,
    );
  const listed = await Promise.all((options.file ?? []).map((path) => readIdFile(path, onIgnored)));
  return [flagged, ...listed.flat()]
    .filter((person) => person.length > 0)
    .map((person) => {
      const all = person.map((given) => checked(given, runtime));
      return { ids: all.filter((one) => "id" in one), identifiers: all.filter((one) => "clues" in one) };
    });
}
