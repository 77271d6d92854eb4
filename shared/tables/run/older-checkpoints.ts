// Formats 1 and 2 kept each fact in a row of its own, as text. This reads those rows as today's checkpoints, so
// that a warehouse can be looked at before it is migrated. The migration stores the result.

type Fields = Record<string, unknown>;
/** Gives a checkpoint's name and some of its fields. `owner` is what follows the colon in the row's name. */
type Reading = (text: string, owner: string) => [checkpoint: string, fields: Fields];

const NONE = "none";

function times(text: string): (string | null)[] {
  return text.split(",").map((time) => (time === NONE ? null : time));
}

function unlessNone<T>(text: string, read: (text: string) => T): T | undefined {
  return text === NONE ? undefined : read(text);
}

/** By what precedes the colon in a row's name. */
const READINGS: Readonly<Record<string, Reading | null>> = {
  batch: (text) => ["merge", { batch: Number(text) }],
  merged_at: (text) => ["merge", { finished_at: text }],
  rebuild: (text) => ["merge", { rebuild: unlessNone(text, String) }],
  prefixes: (text) => ["merge", { prefixes: text }],
  migration: (text) => [
    "merge",
    { migration: unlessNone(text, (done) => ({ from: 1, done: JSON.parse(done) })) },
  ],
  settled: (text, table) => [`table:${table}`, { batch: unlessNone(text, Number) }],
  clock: (text, table) => [`table:${table}`, { clock: times(text) }],
  retained: (text, table) => [`table:${table}`, { retained: times(text) }],
  size: (text, table) => [`memory:${table}`, JSON.parse(text)],
  versions: (text, table) => [`memory:${table}`, { versions: text }],
  owned_names: (text) => ["views", { owned: JSON.parse(text) }],
  definitions: (text) => ["views", { definitions: JSON.parse(text) }],
  log_read_at: (text) => ["views", { log_read_at: Number(text) }],
  change_days: (text) => ["changes", { days: JSON.parse(text) }],
  erasure_list: (text) => [
    "erasure_copy",
    { version: Number.parseInt(text, 10), stamp: text.replace(/^\d+:/, "") },
  ],
  erasures_listed: () => ["erasure_copy", { digests_only: true }],
  erasures_purged: (text, part) => [`purge:${part}`, { stamp: text }],
  erasures_watched_until: (text, part) => [`purge:${part}`, { watch_until: unlessNone(text, Date.parse) }],
  undone: (text, key) => [`consumer:${key}`, { undone: JSON.parse(text) }],
  event_retention: (text, rule) => {
    const [days, cutoff] = text.split(" ").map(Number);
    return [`rule:${rule}`, { days, cutoff }];
  },
  // These two are read below, beside their table's other rows.
  history: null,
  old_rows: null,
  // The links say this themselves.
  links_changed: null,
  // An unfinished round is begun again.
  round: null,
};

function split(name: string): [kind: string, owner: string] {
  const [kind = "", ...owner] = name.split(":");
  return [kind, owner.join(":")];
}

export function isOlderRow(name: string): boolean {
  // Each table's own clock has kept its row.
  return Object.hasOwn(READINGS, split(name)[0]) && !name.startsWith("merged_at:");
}

export function fromOlderFormats(rows: ReadonlyMap<string, string>): Map<string, Fields> {
  const checkpoints = new Map<string, Fields>();
  const add = (name: string, fields: Fields): unknown =>
    checkpoints.set(name, { ...checkpoints.get(name), ...fields });
  const older = [...rows]
    .filter(([name]) => isOlderRow(name))
    .map(([name, text]) => [...split(name), text] as const);
  for (const [kind, owner, text] of older) {
    const reading = READINGS[kind];
    if (reading) add(...reading(text, owner));
  }
  for (const [kind, table, text] of older) {
    const state = checkpoints.get(`table:${table}`);
    // Anything but null said that history was as recent as its state table.
    if (kind === "history" && text !== "null")
      add(`table:${table}_history`, { ...state, ...JSON.parse(text) });
    // Rows that had put off their families' changes are that far behind.
    if (kind === "old_rows" && state?.batch !== undefined)
      add(`table:${table}`, { batch: JSON.parse(text).settled ?? state.batch });
  }
  return checkpoints;
}
