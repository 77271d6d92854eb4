/** The parent of every error that the library throws. */
export class MartsyncError extends Error {}

/** The caller asked for something that can't be right: a bad flag or configuration key. */
export class UsageError extends MartsyncError {}

/** Wrong settings, for a form that shows each fault beside its field. */
export class BadSettings extends UsageError {
  constructor(
    message: string,
    /** Each fault, by its setting's path, such as `only.where.0.path`. */
    readonly fields: Readonly<Record<string, string>>,
  ) {
    super(message);
  }

  static of(field: string, fault: string): BadSettings {
    return new BadSettings(fault, { [field]: fault });
  }
}

/** The first fault at each path. */
export function byPath(
  faults: readonly { readonly path: readonly PropertyKey[]; readonly message: string }[],
): Record<string, string> {
  return Object.fromEntries(faults.toReversed().map(({ path, message }) => [path.join("."), message]));
}

/** What kind of thing was wrong with an input. Safe to log, unlike the message, which may quote data. */
export type BadInputCode =
  | "bad_avro"
  | "bad_envelope"
  | "bad_field"
  | "bad_id"
  | "bad_json"
  | "bad_time"
  | "no_schema"
  | "schema_mismatch"
  | "too_large"
  | "type_not_allowed"
  | "undelivered"
  | "unknown_id_prefix"
  | "unknown_source"
  | "unknown_type"
  | "unreadable_file";

/** The input itself is at fault, so trying again can't help. Only this ever makes a dead letter. */
export class BadInput extends MartsyncError {
  constructor(
    readonly code: BadInputCode,
    message: string,
  ) {
    // A stack says nothing about the input, and is slow to take where bad input comes in bulk.
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  // Google's gRPC clients append every attempt that failed, which runs to pages.
  const attempts = message.indexOf(" : Previous errors : [");
  return attempts < 0 ? message : message.slice(0, attempts);
}

export function hasCode(error: unknown, code: string | number): boolean {
  return typeof error === "object" && error !== null && "code" in error && error.code === code;
}

/** A piece of someone's input, short enough for an error message. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);
}
