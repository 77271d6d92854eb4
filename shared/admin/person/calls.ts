// What tracking calls say of who is who. The log has every call, whatever the rules did with it, and the event tables
// have those whose files have expired.
import { inChunks } from "../../base/chunks.js";
import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { append } from "../../base/lists.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import { digestOf, type HashedId, hashed } from "../../lake/erasure/person-id.js";
import { valueDigest } from "../../lake/erasure/sought.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { isPlaceholder, normalAddress, normalId } from "../../model/identity.js";
import { ROWS_IN_GRACE } from "../../tables/events/grace-tables.js";
import { listEventTables, qualifiedName } from "../../tables/events/tables.js";
import type { Run } from "../../tables/run/run.js";
import { lookUpRecords } from "./held-records.js";
import { IDS_PER_STATEMENT, isOneOf } from "./id-sql.js";
import { mayBeOneOf } from "./normal-sql.js";
import { type PersonRecords, recordOfRow } from "./person-records.js";

const OTHER_CALLS = /(?:^|_)(?:tracks|identifies|pages|screens|groups)$/;
const NAMES = [
  "id",
  "event",
  "name",
  "group_id",
  "user_id",
  "anonymous_id",
  "traits",
  "context",
  "properties",
];
const FIELDS = trackingEvent.fields.filter(({ name }) => NAMES.includes(name) || name === "ts");

/** A placeholder counts as absent. */
export interface Call {
  readonly ts: bigint;
  readonly user?: string;
  readonly device?: string;
  /** Of an alias. */
  readonly previous?: string;
  /** The digests of their normal forms, or of what `redact` has made of them. */
  readonly addresses: readonly string[];
}

/** A condition on a store. `text` gives one of its columns as text. */
type Filter = (dialect: Dialect, text: (name: string) => Sql) => Sql;

function idOf(value: unknown): string | undefined {
  return typeof value === "string" && !isPlaceholder(value) ? value : undefined;
}

function valueAt(json: unknown, ...keys: string[]): string | undefined {
  if (!String(json).includes(keys.at(-1) ?? "")) return undefined;
  const root = scanWholeJson(Buffer.from(String(json)));
  return idOf(
    keys.reduce((node, key) => node?.get(key), root instanceof JsonNode ? root : undefined)?.scalar(),
  );
}

function callOf(record: LogRecord, isAlias: boolean): Call {
  const user = idOf(record.user_id);
  const given = [valueAt(record.traits, "email"), valueAt(record.context, "traits", "email")];
  return {
    ts: record.ts as bigint,
    user,
    device: idOf(record.anonymous_id),
    // An alias's `previousId` has no column.
    previous: isAlias ? valueAt(record.properties, "previous_id") : undefined,
    addresses: [...given, user?.includes("@") ? user : undefined].flatMap((text) =>
      text ? valueDigest(normalAddress(text)) : [],
    ),
  };
}

/** All spellings of an id have one key. A request of the last release has only the hash of one spelling. */
function keyOf(kind: "user" | "anonymous", given: string | HashedId): HashedId {
  if (typeof given === "string") return hashed({ kind, id: normalId(given) });
  return given.id === undefined ? { ...given, digest: given.normal ?? given.digest } : keyOf(kind, given.id);
}

function digestsOf(kind: "user" | "anonymous", ids: readonly (string | undefined)[]): string[] {
  return ids.flatMap((id) => (id ? [id, normalId(id)] : [])).map((id) => digestOf({ kind, id }));
}

/** Calls by a digest. Each digest is looked up once. */
class Index {
  private readonly calls = new Map<string, Call[]>();

  constructor(private readonly keysOf: (call: Call) => readonly string[]) {}

  of(digest: string): readonly Call[] {
    return this.calls.get(digest) ?? [];
  }

  /** Those that have yet to be looked up, and what to do with each call that is read for them. */
  open<Key extends { digest: string }>(keys: readonly Key[]): [Key[], (call: Call) => void] {
    const unread = keys.filter(({ digest }) => !this.calls.has(digest) && this.calls.set(digest, []));
    const wanted = new Set(unread.map(({ digest }) => digest));
    const add = (call: Call): void => {
      for (const digest of new Set(this.keysOf(call)))
        if (wanted.has(digest)) append(this.calls, digest, call);
    };
    return [unread, add];
  }
}

function inStatements<Key>(keys: readonly Key[], filter: (some: Key[]) => Filter): Filter[] {
  return [...inChunks(keys, IDS_PER_STATEMENT)].map(filter);
}

/** An id's calls are those of all its spellings. A call may be given more than once. */
export class Calls {
  private readonly byUser = new Index(({ user }) => digestsOf("user", [user]));
  private readonly byDevice = new Index(({ device, previous }) => digestsOf("anonymous", [device, previous]));
  private readonly byAddress = new Index(({ addresses, user = "" }) => [...addresses, valueDigest(user)]);

  /** `run` is absent when there is no warehouse yet. A table that can't be read goes into its report. */
  constructor(
    private readonly personRecords: PersonRecords,
    private readonly run: Run | undefined,
  ) {}

  ofUser(user: string | HashedId): readonly Call[] {
    return this.byUser.of(keyOf("user", user).digest);
  }

  /** Those that have it as their anonymous id, and the aliases from it. */
  ofDevice(device: string | HashedId): readonly Call[] {
    return this.byDevice.of(keyOf("anonymous", device).digest);
  }

  ofAddress(digest: string): readonly Call[] {
    return this.byAddress.of(digest);
  }

  readUsers(users: readonly (string | HashedId)[]): Promise<void> {
    const [ids, add] = this.byUser.open(users.map((user) => keyOf("user", user)));
    const filters = inStatements(ids, (some) => (dialect) => isOneOf(dialect, "user_id", some));
    return this.read(
      filters,
      ids.map(({ id }) => id),
      add,
    );
  }

  readDevices(devices: readonly (string | HashedId)[]): Promise<void> {
    const [ids, add] = this.byDevice.open(devices.map((device) => keyOf("anonymous", device)));
    const filters = inStatements(
      ids,
      (some) => (dialect, text) =>
        fragment`${isOneOf(dialect, "anonymous_id", some)} OR ${text("properties")} LIKE '%previous_id%'`,
    );
    // Inside `properties` an id is spelled as in JSON.
    return this.read(
      filters,
      ids.flatMap(({ id }) => [id, id && JSON.stringify(id).slice(1, -1)]),
      add,
    );
  }

  readAddresses(digests: readonly string[]): Promise<void> {
    const [unread, add] = this.byAddress.open(digests.map((digest) => ({ digest })));
    const filters = inStatements(
      unread.map(({ digest }) => digest),
      (some) => (dialect, text) => {
        const { member, unquoted } = jsonPaths(dialect);
        const textAt = (json: Sql, keys: string[]): Sql => unquoted(member(dialect.parseJson(json), keys));
        const places = [textAt(text("traits"), ["email"]), textAt(text("context"), ["traits", "email"])];
        const user = dialect.identifier("user_id");
        const asUser = fragment`(${mayBeOneOf(dialect, user, some)} AND (${user} LIKE '%@%' OR LENGTH(${user}) = 64))`;
        return joined([...places.map((place) => mayBeOneOf(dialect, place, some)), asUser], " OR ");
      },
    );
    return this.read(filters, [undefined], add);
  }

  private async read(
    filters: readonly Filter[],
    texts: readonly (string | undefined)[],
    onCall: (call: Call) => void,
  ): Promise<void> {
    if (filters.length === 0) return;
    const { personRecords, run } = this;
    const where = (dialect: Dialect): { sql: Sql }[] =>
      filters.map((filter) => ({ sql: filter(dialect, (name) => dialect.identifier(name)) }));
    // Calls that the log shows to be no aliases, although they have such a property.
    const lookalikes = new Set<unknown>();
    for await (const { record } of lookUpRecords(
      personRecords,
      { type: trackingEvent, texts, where, wants: () => true },
      [...NAMES, "ts", "type"],
    )) {
      onCall(callOf(record, record.type === "alias"));
      if (record.type !== "alias" && String(record.properties).includes("previous_id"))
        lookalikes.add(record.id);
    }
    if (!run) return;
    const tables: [string, TableRef][] = (await listEventTables(run.warehouse)).map((table) => [
      qualifiedName(table),
      table,
    ]);
    if (personRecords.has(ROWS_IN_GRACE)) tables.push([ROWS_IN_GRACE.name, ROWS_IN_GRACE]);
    const columns = [...NAMES, "timestamp"].map((name) => ({ name }));
    const inTable = (dialect: Dialect): { sql: Sql }[] =>
      filters.map((filter) => ({
        sql: filter(dialect, (name) => dialect.jsonText(dialect.identifier(name))),
      }));
    for (const [label, table] of tables) {
      await run.attempt(label, async () => {
        for await (const row of personRecords.rows(table, columns, inTable)) {
          const record = recordOfRow(FIELDS, { ...row, ts: row.timestamp ?? null });
          // A table doesn't say which type a call had. An alias is one that has nothing that the other types have.
          const isBare = [record.event, record.name, record.group_id].every((value) => value === null);
          onCall(callOf(record, isBare && !OTHER_CALLS.test(table.name) && !lookalikes.has(record.id)));
        }
      });
    }
  }
}
