// Rules 1 to 3 of docs/reference/state.md: which DELETE kills an UPDATE.
import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { HeldRecord } from "./held-records.js";
import type { Links } from "./links.js";

export interface Death<Held> {
  readonly by: Held;
  readonly rule: 1 | 2 | 3;
}

/** Tells a type's documents apart under one user point. The record may be of a type that it owns. */
export function documentKey(type: DocumentType, userPointId: unknown, record: LogRecord): string {
  const values = type.key.map(({ name }) => (record[name] === null ? null : String(record[name])));
  return JSON.stringify([type.table, userPointId, ...values]);
}

function tsOf({ record }: HeldRecord): bigint {
  return record.ts as bigint;
}

/** One document's DELETEs under one id, all the platform's or all `reconcile`'s. */
class Timeline<Held extends HeldRecord> {
  private readonly deletes: Held[] = [];
  private sorted = true;

  add(held: Held): void {
    this.deletes.push(held);
    this.sorted = false;
  }

  firstFrom(ts: bigint): Held | undefined {
    if (!this.sorted) this.deletes.sort((a, b) => Number(tsOf(a) - tsOf(b)));
    this.sorted = true;
    let [low, high] = [0, this.deletes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tsOf(this.deletes[middle] as Held) < ts) low = middle + 1;
      else high = middle;
    }
    return this.deletes[low];
  }
}

type ByFamily<Held extends HeldRecord> = Map<string, Map<string, Timeline<Held>>>;

export class Deletions<Held extends HeldRecord = HeldRecord> {
  /** By the document's key under its survivor, and then by the id that they came under. */
  private readonly ofPlatform: ByFamily<Held> = new Map();
  private readonly ofReconcile: ByFamily<Held> = new Map();

  constructor(private readonly links: Links) {}

  /** Passes over what is no DELETE, or one that removes nothing. */
  add(type: DocumentType, held: Held): void {
    const { record } = held;
    if (record.op !== "DELETE" || type === userPointParent) return;
    if (type === userPoint && this.links.isCleanUp(record)) return;
    const id = String(record.user_point_id);
    const key = documentKey(type, this.links.survivorOf(id), record);
    const all = held.reconcileRun === undefined ? this.ofPlatform : this.ofReconcile;
    const byId = all.get(key) ?? new Map<string, Timeline<Held>>();
    const timeline = byId.get(id) ?? new Timeline<Held>();
    timeline.add(held);
    all.set(key, byId.set(id, timeline));
  }

  /** The first DELETE that killed it. The platform's go before `reconcile`'s, which can be taken back. */
  deathOf(type: DocumentType, record: LogRecord): Death<Held> | undefined {
    return this.firstAmong(this.ofPlatform, type, record) ?? this.firstAmong(this.ofReconcile, type, record);
  }

  private firstAmong(all: ByFamily<Held>, type: DocumentType, record: LogRecord): Death<Held> | undefined {
    const { links } = this;
    const killers: [DocumentType | undefined, Death<Held>["rule"]][] = [
      [type === userPoint ? undefined : type, 1],
      [userPoint, 2],
      [type.owner, 3],
    ];
    const own = String(record.user_point_id);
    const depthOf = ({ record }: Held): number => links.depthOf(String(record.user_point_id));
    const goesBefore = (a: Held, b: Held): boolean =>
      (Number(tsOf(a) - tsOf(b)) || depthOf(b) - depthOf(a)) < 0;
    let first: Death<Held> | undefined;
    for (const [killer, rule] of killers) {
      const byId = killer && all.get(documentKey(killer, links.survivorOf(own), record));
      if (!byId) continue;
      // A chain of merges may be long, and a family may be wide.
      for (const id of byId.size <= links.depthOf(own) ? byId.keys() : links.above(own)) {
        const since = byId.has(id) ? links.reach(id, own, record.ts as bigint) : undefined;
        const by = since === undefined ? undefined : byId.get(id)?.firstFrom(since);
        if (by && (!first || goesBefore(by, first.by))) first = { by, rule };
      }
    }
    return first;
  }
}
