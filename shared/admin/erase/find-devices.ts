// The log has every call, whatever the rules did with it. The event tables have those whose files have expired.

import { inChunks } from "../../base/chunks.js";
import { parseJson } from "../../base/json/scan.js";
import type { TableRef } from "../../connectors/warehouse/dialect.js";
import { sqlTemplate } from "../../connectors/warehouse/sql.js";
import { queryRows, type Warehouse } from "../../connectors/warehouse/warehouse.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { type HashedId, hashed } from "../../lake/erasure/person-id.js";
import { trackingEvent } from "../../model/calls/record.js";
import { ROWS_IN_GRACE } from "../../tables/events/grace-tables.js";
import { listEventTables, qualifiedName } from "../../tables/events/tables.js";
import type { Run } from "../../tables/run/run.js";
import { lookUpRecords, type Search } from "../person/held-records.js";
import type { Holdings } from "../person/holdings.js";
import { IDS_PER_STATEMENT, isOneOf, ofKind } from "./find-person.js";

const OTHER_CALLS = /(?:^|_)(?:tracks|identifies|pages|screens|groups)$/;

/** Hears of an anonymous id that came with a user id, or that an alias call tied to it. */
type OnPair = (device: string, user: string) => void;

/** An alias's `previousId` has no column. */
function previousIdIn(properties: unknown): string | undefined {
  if (!String(properties).includes("previous_id")) return undefined;
  return parseJson(Buffer.from(String(properties)), "properties")
    .get("previous_id")
    ?.scalar();
}

class Pairs {
  /** Calls that the log shows to be no aliases, although they have such a property. */
  private readonly lookalikes = new Set<string>();

  constructor(
    private readonly holdings: Holdings,
    private readonly run: Run | undefined,
  ) {}

  /** Reports at least the pairs that have one of these ids, which are all users or all anonymous ids. */
  async find(ids: readonly HashedId[], onPair: OnPair): Promise<void> {
    if (ids.length === 0) return;
    await this.inLog(ids, onPair);
    const { run } = this;
    if (!run) return;
    for (const table of await listEventTables(run.warehouse)) {
      await this.holdings.onStep(`searching ${qualifiedName(table)}`);
      await run.attempt(qualifiedName(table), () => this.inTable(run.warehouse, table, ids, onPair));
    }
    if (this.holdings.has(ROWS_IN_GRACE)) await this.inTable(run.warehouse, ROWS_IN_GRACE, ids, onPair);
  }

  private async inLog(ids: readonly HashedId[], onPair: OnPair): Promise<void> {
    // Inside `properties` an id is spelled as in JSON.
    const spellings = ids.flatMap(({ id }) => [id, id && JSON.stringify(id).slice(1, -1)]);
    const byUser = ids[0]?.kind === "user";
    const search: Search = {
      type: trackingEvent,
      texts: [...new Set(spellings)],
      where: (dialect) =>
        [...inChunks(ids, IDS_PER_STATEMENT)].map((some) => {
          const named = isOneOf(dialect, byUser ? "user_id" : "anonymous_id", some);
          return {
            sql: byUser ? named : sqlTemplate(dialect)`${named} OR "properties" LIKE '%previous_id%'`,
          };
        }),
      wants: ({ user_id }) => typeof user_id === "string",
    };
    const names = ["id", "type", "event", "user_id", "anonymous_id", "properties"];
    for await (const { record } of lookUpRecords(this.holdings, search, names)) {
      const { user_id: user, anonymous_id: device } = record;
      if (typeof user !== "string") continue;
      if (typeof device === "string") onPair(device, user);
      if (record.type === "alias") {
        const previous = previousIdIn(record.properties);
        if (previous) onPair(previous, user);
      } else if (record.event === null && String(record.properties).includes("previous_id"))
        this.lookalikes.add(String(record.id));
    }
  }

  private async inTable(
    warehouse: Warehouse,
    table: TableRef,
    ids: readonly HashedId[],
    onPair: OnPair,
  ): Promise<void> {
    const { dialect } = warehouse;
    const sql = sqlTemplate(dialect);
    const byUser = ids[0]?.kind === "user";
    const filters = [...inChunks(ids, IDS_PER_STATEMENT)].map((some) =>
      isOneOf(dialect, byUser ? "user_id" : "anonymous_id", some),
    );
    for (const filter of filters) {
      const select = sql`
        SELECT DISTINCT "anonymous_id", "user_id" FROM ${table}
        WHERE "anonymous_id" IS NOT NULL AND "user_id" IS NOT NULL AND ${filter}`;
      for (const [device, user] of await queryRows(warehouse, { step: "find_devices", sql: select }))
        onPair(String(device), String(user));
    }
    if (OTHER_CALLS.test(table.name)) return;
    // A table doesn't say which type a call had. An alias is one that has nothing that the other types have.
    const text = dialect.jsonText(dialect.identifier("properties"));
    for (const filter of byUser ? filters : [sql`"user_id" IS NOT NULL`]) {
      const select = sql`
        SELECT "id", "user_id", ${text} AS "text" FROM ${table}
        WHERE "event" IS NULL AND "name" IS NULL AND "group_id" IS NULL AND ${text} LIKE '%previous_id%' AND ${filter}`;
      for await (const { rows } of warehouse.query({ step: "find_aliases", sql: select })) {
        for (const [id, user, properties] of rows) {
          const previous = previousIdIn(properties);
          if (previous && !this.lookalikes.has(String(id))) onPair(previous, String(user));
        }
      }
    }
  }
}

/** The anonymous ids that only the users among `given` were seen with. A shared device's events may be anyone's. */
export async function findOwnDevices(
  holdings: Holdings,
  /** Absent when there is no warehouse yet. A table that can't be read goes into its report. */
  run: Run | undefined,
  given: readonly HashedId[],
): Promise<HashedId[]> {
  const users = ofKind(given, "user");
  const named = ErasureList.EMPTY.with(users);
  const pairs = new Pairs(holdings, run);
  const devices = new Set<string>();
  await pairs.find(users, (device, user) => {
    if (named.has("user", user)) devices.add(device);
  });
  const anonymous = [...devices].map((id) => hashed({ kind: "anonymous", id }));
  await pairs.find(anonymous, (device, user) => {
    if (!named.has("user", user)) devices.delete(device);
  });
  return [...devices].sort().map((id) => hashed({ kind: "device", id }));
}
