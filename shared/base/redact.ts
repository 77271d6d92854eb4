import { BadInput } from "./errors.js";

const HIDDEN = "[hidden]";
const MAX_TEXT = 2000;
const MAX_CAUSES = 3;

const SECRETS: readonly (readonly [RegExp, string])[] = [
  [/-----BEGIN [\s\S]*/g, HIDDEN],
  [/(:\/\/)[^\s/@]+@/g, `$1${HIDDEN}@`],
  [/(:\/\/[^\s?]+\?)\S+/g, `$1${HIDDEN}`],
  [/\b(Bearer|Basic) [\w.~+/=-]{8,}/g, `$1 ${HIDDEN}`],
  [/\b(?:ya29\.|eyJ|dapi[0-9a-f]{8}|(?:AKIA|ASIA)[A-Z0-9]{12})[\w.-]*/g, HIDDEN],
  [
    /((?:password|secret|token|signature|(?:write|api|access|private)[_-]?key)["']?\s*[=:]\s*)\S+/gi,
    `$1${HIDDEN}`,
  ],
  [/[\p{L}\p{N}_.+'-]+(?:@|%40)[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*\.\p{L}{2,}/gu, HIDDEN],
];

// A warehouse may quote a value with no mark at all, so nothing is kept of its words about a statement.
// Each pattern keeps ours, with the id by which the warehouse's own history has the rest.
const STATEMENT_FAILURES: readonly (readonly [RegExp, string])[] = [
  // BigQuery's other reasons, such as accessDenied and notFound, are about names and limits.
  [/(BigQuery job \S+ failed \((?:invalid\w*|unknown)[^)]*\):).*/, `$1 ${HIDDEN}`],
  [
    /(failed on (?:Snowflake|Databricks):(?: \[[A-Z_.]+\])?).*?( \((?:code \w+, query|statement) [\w-]+\))?$/,
    `$1 ${HIDDEN}$2`,
  ],
  [/(could not be copied into \w+:).*/, `$1 ${HIDDEN}`],
  [/\b((?:Conversion|Invalid Input|Out of Range|Constraint) Error:).*/, `$1 ${HIDDEN}`],
];

// Where any other service starts to quote its input: a quotation mark, a JSON value, or words such as "value:".
const QUOTING =
  /(?<![\p{L}\p{N}])['“‘]|["{]|(?<=(?:^|\s)(?:values?|keys?|rows?|records?|input|literal|near|string|timestamp|date|JSON)\s?:)/iu;
const PERMISSION = /'((?:storage|pubsub|bigquery|cloudscheduler|iam|run)\.[a-zA-Z]+\.[a-zA-Z]+)'/g;

/** Takes out e-mail addresses and what looks like a credential. */
export function withoutSecrets(text: string): string {
  return SECRETS.reduce((rest, [pattern, mask]) => rest.replace(pattern, mask), text.slice(0, MAX_TEXT));
}

/** Cuts an error message where it may start quoting data. All the rest goes, since quotes can nest. */
export function withoutData(text: string): string {
  const first = (text.trim().split("\n", 1)[0] ?? "").replace(PERMISSION, "$1");
  const line = STATEMENT_FAILURES.reduce((rest, [pattern, kept]) => rest.replace(pattern, kept), first);
  const start = line.search(QUOTING);
  return withoutSecrets(start < 0 ? line : `${line.slice(0, start).trimEnd()} ${HIDDEN}`.trimStart());
}

export interface LoggedError {
  readonly type: string;
  readonly message: string;
  readonly code?: string | number;
  readonly stack?: string;
  readonly cause?: LoggedError;
}

/** Keeps only the properties that are safe to log. A client's errors also carry the request, its headers and body. */
export function describeError(error: unknown, depth = 0): LoggedError {
  const { message, code, stack, cause } = Object(error) as Readonly<Record<string, unknown>>;
  const text = typeof error === "string" ? error : typeof message === "string" ? message : "";
  // The message is removed from the stack first, since its lines could look like frames.
  const lines = typeof stack === "string" ? stack.replace(text, "").split("\n") : [];
  const frames = lines.filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line));
  return {
    type: error instanceof Error ? error.constructor.name : typeof error,
    message: error instanceof BadInput ? HIDDEN : withoutData(text),
    code:
      typeof code === "number" || (typeof code === "string" && /^[\w.]{1,80}$/.test(code)) ? code : undefined,
    stack: frames.slice(0, 10).join("\n") || undefined,
    cause: cause !== undefined && depth < MAX_CAUSES ? describeError(cause, depth + 1) : undefined,
  };
}
