// What tracking calls say of who is who. The log has every call, whatever the rules did with it, and the event tables
// have those whose files have expired.
import { inChunks } from "../../base/chunks.js";
import { JsonNode } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { fragment, joined, type Sql } from "../../base/sql.js";
import type { Dialect, TableRef } from "../../connectors/warehouse/dialect.js";
import { jsonPaths } from "../../connectors/warehouse/json-paths.js";
import { type HashedId, hashed } from "../../lake/erasure/person-id.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { isPlaceholder, normalAddress } from "../../model/identity.js";
import { ROWS_IN_GRACE } from "../../tables/events/grace-tables.js";
import { listEventTables, qualifiedName } from "../../tables/events/tables.js";
import type { Run } from "../../tables/run/run.js";
import { IDS_PER_STATEMENT, isOneOf } from "../erase/find-person.js";
import { mayBeOneOf } from "./address-sql.js";
import { lookUpRecords } from "./held-records.js";
import { type Holdings, recordOfRow } from "./holdings.js";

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
  /** In their normal form, or as `redact` has hashed them. */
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
      text ? normalAddress(text) : [],
    ),
  };
}

function add(lists: Map<string, Call[]>, key: string, call: Call): void {
  if (!lists.get(key)?.push(call)) lists.set(key, [call]);
}

/** Each id is looked up once. A call may be given more than once. */
export class Calls {
  /** By the user id's digest. */
  private readonly byUser = new Map<string, Call[]>();
  private readonly byDevice = new Map<string, Call[]>();

  /** `run` is absent when there is no warehouse yet. A table that can't be read goes into its report. */
  constructor(
    private readonly holdings: Holdings,
    private readonly run: Run | undefined,
  ) {}

  ofUser(user: string | HashedId): readonly Call[] {
    return (
      this.byUser.get((typeof user === "string" ? hashed({ kind: "user", id: user }) : user).digest) ?? []
    );
  }

  /** Those that have it as their anonymous id, and the aliases from it. */
  ofDevice(device: string): readonly Call[] {
    return this.byDevice.get(device) ?? [];
  }

  async readUsers(users: readonly (string | HashedId)[]): Promise<void> {
    const all = users.map((id) => (typeof id === "string" ? hashed({ kind: "user", id }) : id));
    const ids = all.filter(({ digest }) => !this.byUser.has(digest) && this.byUser.set(digest, []));
    const wanted = new Set(ids.map(({ digest }) => digest));
    const filters = [...inChunks(ids, IDS_PER_STATEMENT)].map(
      (some): Filter =>
        (dialect) =>
          isOneOf(dialect, "user_id", some),
    );
    await this.read(
      filters,
      ids.map(({ id }) => id),
      (call) => {
        const digest = call.user && hashed({ kind: "user", id: call.user }).digest;
        if (digest && wanted.has(digest)) add(this.byUser, digest, call);
      },
    );
  }

  async readDevices(devices: readonly string[]): Promise<void> {
    const wanted = new Set(devices.filter((id) => !this.byDevice.has(id) && this.byDevice.set(id, [])));
    const filters = [...inChunks([...wanted], IDS_PER_STATEMENT)].map(
      (some): Filter =>
        (dialect, text) => {
          const named = isOneOf(
            dialect,
            "anonymous_id",
            some.map((id) => hashed({ kind: "anonymous", id })),
          );
          return fragment`${named} OR ${text("properties")} LIKE '%previous_id%'`;
        },
    );
    // Inside `properties` an id is spelled as in JSON.
    await this.read(
      filters,
      [...wanted].flatMap((id) => [id, JSON.stringify(id).slice(1, -1)]),
      (call) => {
        for (const id of new Set([call.device, call.previous]))
          if (id && wanted.has(id)) add(this.byDevice, id, call);
      },
    );
  }

  /** By address. `addresses` are as a call has them. */
  async withAddresses(addresses: readonly string[]): Promise<Map<string, Call[]>> {
    const [wanted, found] = [new Set(addresses), new Map<string, Call[]>()];
    const filters = [...inChunks([...wanted], IDS_PER_STATEMENT)].map(
      (some): Filter =>
        (dialect, text) => {
          const { member, spelled } = jsonPaths(dialect);
          const textAt = (json: Sql, keys: string[]): Sql => spelled(member(dialect.parseJson(json), keys));
          const quoted = some.map((address) => `"${address}"`);
          const places = [textAt(text("traits"), ["email"]), textAt(text("context"), ["traits", "email"])];
          const user = dialect.identifier("user_id");
          const asUser = fragment`(${mayBeOneOf(dialect, user, some)} AND (${user} LIKE '%@%' OR LENGTH(${user}) = 64))`;
          return joined([...places.map((place) => mayBeOneOf(dialect, place, quoted)), asUser], " OR ");
        },
    );
    await this.read(filters, [undefined], (call) => {
      for (const address of new Set([...call.addresses, call.user]))
        if (address && wanted.has(address)) add(found, address, call);
    });
    return found;
  }

  private async read(
    filters: readonly Filter[],
    texts: readonly (string | undefined)[],
    onCall: (call: Call) => void,
  ): Promise<void> {
    if (filters.length === 0) return;
    const { holdings, run } = this;
    const where = (dialect: Dialect): { sql: Sql }[] =>
      filters.map((filter) => ({ sql: filter(dialect, (name) => dialect.identifier(name)) }));
    // Calls that the log shows to be no aliases, although they have such a property.
    const lookalikes = new Set<unknown>();
    for await (const { record } of lookUpRecords(
      holdings,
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
    if (holdings.has(ROWS_IN_GRACE)) tables.push([ROWS_IN_GRACE.name, ROWS_IN_GRACE]);
    const columns = [...NAMES, "timestamp"].map((name) => ({ name }));
    const inTable = (dialect: Dialect): { sql: Sql }[] =>
      filters.map((filter) => ({
        sql: filter(dialect, (name) => dialect.jsonText(dialect.identifier(name))),
      }));
    for (const [label, table] of tables) {
      await run.attempt(label, async () => {
        for await (const row of holdings.rows(table, columns, inTable)) {
          const record = recordOfRow(FIELDS, { ...row, ts: row.timestamp ?? null });
          // A table doesn't say which type a call had. An alias is one that has nothing that the other types have.
          const isBare = [record.event, record.name, record.group_id].every((value) => value === null);
          onCall(callOf(record, isBare && !OTHER_CALLS.test(table.name) && !lookalikes.has(record.id)));
        }
      });
    }
  }
}
