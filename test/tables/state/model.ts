// The state rules of docs/reference/state.md, written for obviousness: every question is answered from the whole log.
import { createHash } from "node:crypto";
import type { Entry } from "../../../shared/lake/entries.js";

/** Each can be switched off, to show that the tests would notice its absence. */
export const RULES = [
  "same-key delete",
  "delete wins a tie",
  "user point delete",
  "clean-up after the link",
  "clean-up in the hour before",
  "owner delete",
  "deletes reach down",
  "only after every link",
  "links",
  "oldest link",
  "smallest parent on a tie",
  "self links are ignored",
  "link deletes are ignored",
  "smallest id leaves a cycle",
  "deleted user points hide links",
  "last modified breaks ties",
  "hash breaks ties",
  "superseded events",
  "only derived events are superseded",
  "expired activities supersede",
  "newer events from files supersede derived ones",
  "current derived events supersede those from files",
  "expiry",
  "expiry at the clock",
  "expiry after choosing the winner",
] as const;
export type Rule = (typeof RULES)[number];

const IDENTIFIED = ["channel_id", "user_identifiers", "expiration_ts", "data"];
const DEVICE = ["form_factor", "os_family", "browser_family", "brand", "model", "agent_type"];

// `shown` are the state columns besides the key, and `hashed` what the tie-break covers, in order.
const TABLES: Record<string, { key: string[]; shown?: string[]; hashed?: string[]; owner?: string }> = {
  user_point: { key: [] },
  user_segment: { key: ["segment_id"], hashed: ["expiration_ts", "last_modified_ts"] },
  user_profile: {
    key: ["compartment_id", "user_account_id"],
    shown: ["data"],
    hashed: ["expiration_ts", "last_modified_ts", "data"],
  },
  user_account: { key: ["compartment_id", "user_account_id"], hashed: ["expiration_ts"] },
  user_email: { key: ["email_hash"], shown: ["email"], hashed: ["email", "expiration_ts"] },
  user_device_point: { key: ["user_device_point_id"], shown: DEVICE, hashed: DEVICE },
  user_device_technical_id: {
    key: ["user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"],
    shown: ["last_seen_ts", "expiration_ts"],
    hashed: ["expiration_ts", "last_seen_ts"],
    owner: "user_device_point",
  },
  user_agent: { key: ["vector_id"], shown: ["data"], hashed: ["data"] },
  user_activity: {
    key: ["activity_key"],
    shown: IDENTIFIED,
    hashed: ["channel_id", "expiration_ts", "data"],
  },
  user_event: {
    key: ["activity_key", "event_id"],
    shown: ["event_name", ...IDENTIFIED],
    hashed: ["channel_id", "event_name", "expiration_ts", "data"],
    owner: "user_activity",
  },
  user_computed_field: { key: ["plugin_instance_id"], shown: ["data"], hashed: ["last_modified_ts", "data"] },
  user_ml_function: { key: ["ml_function_id", "field_type_name"], shown: ["data"], hashed: ["data"] },
};

type Rec = { ts: bigint; op: string; user_point_id: string; [field: string]: unknown };
export type State = Record<string, Record<string, unknown>[]>;

const compare = (a: unknown, b: unknown) =>
  Number((a as string) > (b as string)) - Number((a as string) < (b as string));

function digest(table: string, record: Rec) {
  const md5 = (values: unknown[]) =>
    createHash("md5")
      .update(values.map((value) => (value === null ? "-" : `=${value}`)).join("|"))
      .digest("hex");
  const identifiers = record.user_identifiers ? md5([JSON.stringify(record.user_identifiers)]) : "";
  return md5((TABLES[table].hashed ?? []).map((name) => record[name])) + identifiers;
}

function cell(name: string, value: unknown) {
  if (value === null) return null;
  if (name === "data") return JSON.parse(value as string);
  if (name === "ts" || name.endsWith("_ts")) return new Date(Number((value as bigint) / 1000n)).toISOString();
  return typeof value === "bigint" ? String(value) : value;
}

function rowOf(table: string, survivor: string, record: Rec) {
  const { key, shown = [] } = TABLES[table];
  const row = Object.fromEntries([...key, ...shown, "ts"].map((name) => [name, cell(name, record[name])]));
  if (table !== "user_device_technical_id") return { ...row, user_point_id: survivor };
  const { user_device_technical_id_value: id, ...rest } = row;
  const prefix = row.registry_type === "MUM_ID" ? "mum" : `net:${row.registry_id}`;
  return { ...rest, id, user_device_technical_id: `${prefix}:${id}`, user_point_id: survivor };
}

function findLinks(records: Rec[], on: (rule: Rule) => boolean) {
  const links = new Map<string, { parent: string; ts: bigint }>();
  const updates = records
    .filter((record) => record.op === "UPDATE" && on("links"))
    .filter((record) => record.parent_user_point_id !== record.user_point_id || !on("self links are ignored"))
    .sort(
      (a, b) =>
        compare(a.ts, b.ts) * (on("oldest link") ? 1 : -1) ||
        compare(a.parent_user_point_id, b.parent_user_point_id) * (on("smallest parent on a tie") ? 1 : -1),
    );
  for (const { user_point_id, parent_user_point_id, ts } of updates) {
    if (!links.has(user_point_id)) links.set(user_point_id, { parent: parent_user_point_id as string, ts });
  }
  if (!on("link deletes are ignored")) {
    for (const record of records) if (record.op === "DELETE") links.delete(record.user_point_id);
  }
  for (const start of [...links.keys()]) {
    const path: string[] = [];
    let at: string | undefined = start;
    for (; at !== undefined && !path.includes(at); at = links.get(at)?.parent) path.push(at);
    if (at === start) links.delete(path.sort().at(on("smallest id leaves a cycle") ? 0 : -1) as string);
  }
  return links;
}

/** The rows of every state table. `now` is undefined when expired rows are kept. */
export function modelState(log: readonly Entry[], now: number | undefined, without?: Rule): State {
  const on = (rule: Rule) => rule !== without;
  const recordsOf = (table: string) =>
    log.filter(({ type }) => type.table === table).map(({ record }) => record as Rec);
  const links = findLinks(recordsOf("user_point_parent"), on);
  const deletes = Object.fromEntries(
    Object.keys(TABLES).map((table) => [table, recordsOf(table).filter(({ op }) => op === "DELETE")]),
  );

  const survivorOf = (id: string): string =>
    links.has(id) ? survivorOf(links.get(id)?.parent as string) : id;

  function reaches(deletion: Rec, id: string): boolean {
    if (deletion.user_point_id === id) return true;
    const next = links.get(id);
    if (!next || !on("deletes reach down")) return false;
    return (deletion.ts >= next.ts || !on("only after every link")) && reaches(deletion, next.parent);
  }

  const kills = (deletion: Rec, id: string, ts: bigint) =>
    (on("delete wins a tie") ? deletion.ts >= ts : deletion.ts > ts) && reaches(deletion, id);

  function isCleanUp({ user_point_id, ts }: Rec) {
    const own = links.get(user_point_id);
    if (!own) return false;
    if (ts >= own.ts) return on("clean-up after the link");
    return ts >= own.ts - 3_600_000_000n && on("clean-up in the hour before");
  }

  const pointDeleted = (id: string, ts: bigint) =>
    on("user point delete") &&
    deletes.user_point.some((deletion) => kills(deletion, id, ts) && !isCleanUp(deletion));

  const deletedAs = (table: string, record: Rec) =>
    deletes[table].some(
      (deletion) =>
        kills(deletion, record.user_point_id, record.ts) &&
        TABLES[table].key.every((name) => deletion[name] === record[name]),
    );

  function isDead(table: string, record: Rec) {
    const { owner } = TABLES[table];
    return (
      (table !== "user_point" && on("same-key delete") && deletedAs(table, record)) ||
      pointDeleted(record.user_point_id, record.ts) ||
      (owner !== undefined && on("owner delete") && deletedAs(owner, record))
    );
  }

  function isExpired({ expiration_ts }: Rec) {
    if (now === undefined || typeof expiration_ts !== "bigint" || !on("expiry")) return false;
    return on("expiry at the clock")
      ? expiration_ts <= BigInt(now) * 1000n
      : expiration_ts < BigInt(now) * 1000n;
  }

  const groupOf = (table: string, record: Rec) =>
    JSON.stringify([
      survivorOf(record.user_point_id),
      ...TABLES[table].key.map((name) => cell(name, record[name])),
    ]);

  function winnersOf(table: string) {
    const candidates = recordsOf(table)
      .filter((record) => record.op === "UPDATE" && !isDead(table, record))
      .filter((record) => on("expiry after choosing the winner") || !isExpired(record))
      .sort(
        (a, b) =>
          compare(a.ts, b.ts) ||
          (on("last modified breaks ties") ? compare(a.last_modified_ts, b.last_modified_ts) : 0) ||
          (on("hash breaks ties") ? compare(digest(table, a), digest(table, b)) : 0),
      );
    return new Map(candidates.map((record) => [groupOf(table, record), record]));
  }

  const activities = winnersOf("user_activity");
  const isDerived = (event: Rec) => (event.event_id as string)[14] === "5";
  const siblings = new Map<string, Rec[]>();
  for (const event of recordsOf("user_event").filter(({ op }) => op === "UPDATE")) {
    const group = groupOf("user_activity", event);
    siblings.set(group, [...(siblings.get(group) ?? []), event]);
  }

  function hasNewerActivity(event: Rec) {
    const activity = activities.get(groupOf("user_activity", event));
    if (!activity || !on("superseded events")) return false;
    return activity.ts > event.ts && (on("expired activities supersede") || !isExpired(activity));
  }

  function isSuperseded(event: Rec): boolean {
    const others = (siblings.get(groupOf("user_activity", event)) ?? []).filter(
      (other) => isDerived(other) !== isDerived(event),
    );
    if (isDerived(event))
      return (
        hasNewerActivity(event) ||
        (on("newer events from files supersede derived ones") && others.some(({ ts }) => ts > event.ts))
      );
    return (
      (!on("only derived events are superseded") && hasNewerActivity(event)) ||
      (on("current derived events supersede those from files") && others.some((one) => !isSuperseded(one)))
    );
  }

  const state: State = {};
  for (const table of Object.keys(TABLES)) {
    state[table] = [...winnersOf(table).values()]
      .filter((record) => !isExpired(record) && !(table === "user_event" && isSuperseded(record)))
      .map((record) => rowOf(table, survivorOf(record.user_point_id), record));
  }
  state.user_point_parent = [...links]
    .filter(([id, { ts }]) => !on("deleted user points hide links") || !pointDeleted(id, ts))
    .map(([id, { ts }]) => ({ user_point_id: id, parent_user_point_id: survivorOf(id), ts: cell("ts", ts) }));
  return state;
}
