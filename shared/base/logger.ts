import { type DestinationStream, type Logger, pino } from "pino";
import { messageOf } from "./errors.js";
import { describeError, withoutSecrets } from "./redact.js";

export type { Logger };

const SEVERITIES: Record<string, string> = { warn: "WARNING", fatal: "CRITICAL", trace: "DEBUG" };
const MAX_DEPTH = 4;

function safeValue(value: unknown, depth: number): unknown {
  if (typeof value === "string") return withoutSecrets(value);
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (value instanceof Error) return describeError(value);
  if (ArrayBuffer.isView(value) || depth === MAX_DEPTH) return undefined;
  return Array.isArray(value)
    ? value.map((item) => safeValue(item, depth + 1))
    : safeFields(value, depth + 1);
}

function safeFields(fields: object, depth = 0): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [
      key,
      key === "err" && value !== undefined ? describeError(value) : safeValue(value, depth),
    ]),
  );
}

/** A text may repeat the words of its entry's `err`, which are then cut short there too. */
function safeText(fields: object | null, text: string): string {
  const { err } = Object(fields) as { err?: unknown };
  const words = err === undefined ? "" : messageOf(err);
  return words ? text.replace(words, () => describeError(err).message) : text;
}

/**
 * Writes Cloud Logging's JSON. Each entry has an `event` field, which log-based metrics filter on.
 * Entries hold counts, codes and object names, never a message's content. Pass a failure as `err`,
 * since only an error is cut short where it may quote data.
 */
export function createLogger(destination: DestinationStream): Logger {
  return pino(
    {
      base: null,
      messageKey: "message",
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: {
        level: (label) => ({ severity: SEVERITIES[label] ?? label.toUpperCase() }),
        log: safeFields,
      },
      serializers: { err: (described: unknown) => described, message: (text: unknown) => safeValue(text, 0) },
      hooks: {
        logMethod(args, write) {
          // Given no text, pino would take the error's own.
          const [first, text = ""] = args as unknown[];
          if (typeof first === "object") write.call(this, first, safeText(first, String(text)));
          else write.apply(this, args);
        },
      },
    },
    destination,
  );
}
