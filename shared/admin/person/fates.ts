// The state rules of docs/reference/state.md, applied to single records, so that each can say what became of it.

import { hash } from "node:crypto";
import type { DocumentType } from "../../model/documents/declaration.js";
import { userActivity } from "../../model/documents/types/user-activity.js";
import { userEvent } from "../../model/documents/types/user-event.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { userPointParent } from "../../model/documents/types/user-point-parent.js";
import type { Cutoffs } from "../../tables/memory/cutoffs.js";
import { precedence, rememberedFields } from "../../tables/memory/tables.js";
import { Deletions, documentKey } from "./deletions.js";
import type { HeldRecord } from "./held-records.js";
import { Links } from "./links.js";

export interface Judged extends HeldRecord {
  readonly type: DocumentType;
}

export type Fate =
  | "state"
  | "superseded"
  | "deleted"
  | "expired"
  | "past_retention"
  | "not_merged"
  | "not_selected"
  | "applied"
  | "clean_up"
  | "ignored"
  | "event_row"
  | "no_event_row";

export interface Verdict {
  readonly fate: Fate;
  /** The record that superseded or deleted it. */
  readonly by?: Judged;
  readonly rule?: number;
}

function timeOf({ record }: Judged): bigint {
  return record.ts as bigint;
}

function isDerived({ record }: Judged): boolean {
  return String(record.event_id)[14] === "5";
}

function digestOf({ type, record, listText }: Judged): string {
  const parts = rememberedFields(type)
    .filter((field) => field.type !== "list" && !type.key.includes(field))
    .map(({ name }) => (record[name] === null ? "-" : `=${record[name]}`));
  // A record that memory has let go of lost its tie, so it needs no text.
  return hash("md5", parts.join("|")) + (listText === undefined ? "" : hash("md5", `=${listText}`));
}

function beats(challenger: Judged, holder: Judged): boolean {
  for (const name of precedence(challenger.type)) {
    const [a, b] = [challenger.record[name] as bigint, holder.record[name] as bigint];
    if (a !== b) return a > b;
  }
  return digestOf(challenger) > digestOf(holder);
}

/** Holds every merged record of some whole families, in time order. */
export class RecordOutcomes {
  readonly links: Links;
  private readonly deletions: Deletions<Judged>;
  private readonly winners = new Map<string, Judged>();
  /** Each activity's newest event of either kind. */
  private readonly newestDerived = new Map<string, Judged>();
  private readonly newestFromFiles = new Map<string, Judged>();

  constructor(
    records: readonly Judged[],
    private readonly cutoffsOf: (type: DocumentType) => Cutoffs,
  ) {
    this.links = new Links(
      records.filter(({ type }) => type === userPointParent).map(({ record }) => record),
    );
    this.deletions = new Deletions(this.links);
    for (const held of records) this.deletions.add(held.type, held);
    for (const event of records.filter(({ type, record }) => type === userEvent && record.op === "UPDATE"))
      (isDerived(event) ? this.newestDerived : this.newestFromFiles).set(
        this.groupOf(userActivity, event),
        event,
      );
    for (const held of records) {
      if (!this.competes(held)) continue;
      const group = this.groupOf(held.type, held);
      const holder = this.winners.get(group);
      if (!holder || beats(held, holder)) this.winners.set(group, held);
    }
  }

  of(held: Judged): Verdict {
    const { type, record } = held;
    if (type === userPointParent && !this.isLink(held)) return { fate: "ignored" };
    if (record.op === "DELETE")
      return { fate: type === userPoint && this.links.isCleanUp(record) ? "clean_up" : "applied" };
    const death = this.deletions.deathOf(type, record);
    if (death) return { fate: "deleted", ...death };
    const winner = this.winners.get(this.groupOf(type, held));
    if (winner !== held) return { fate: "superseded", by: winner };

    const newer = type === userEvent ? this.supersederOf(held) : undefined;
    if (newer) return { fate: "superseded", by: newer, rule: 4 };
    const { clock, retained } = this.cutoffsOf(type);
    const expiry = record.expiration_ts;
    if (clock !== undefined && typeof expiry === "bigint" && expiry <= clock)
      return { fate: "expired", rule: 5 };
    return retained !== undefined && timeOf(held) < retained
      ? { fate: "past_retention", rule: 6 }
      : { fate: "state" };
  }

  /** The user point that its row is under: the survivor, except for a link. */
  ownerOf({ type, record }: Judged): string {
    const id = String(record.user_point_id);
    return type === userPointParent ? id : this.links.survivorOf(id);
  }

  /** Rule 4. */
  private supersederOf(event: Judged): Judged | undefined {
    const group = this.groupOf(userActivity, event);
    const other = (isDerived(event) ? this.newestFromFiles : this.newestDerived).get(group);
    if (!isDerived(event)) return other && !this.supersederOf(other) ? other : undefined;
    return [this.winners.get(group), other].find((held) => held && timeOf(held) > timeOf(event));
  }

  private isLink({ record }: Judged): boolean {
    const link = this.links.of(String(record.user_point_id));
    return record.op === "UPDATE" && link?.ts === record.ts && link?.into === record.parent_user_point_id;
  }

  private competes(held: Judged): boolean {
    if (held.record.op !== "UPDATE" || (held.type === userPointParent && !this.isLink(held))) return false;
    return !this.deletions.deathOf(held.type, held.record);
  }

  private groupOf(type: DocumentType, held: Judged): string {
    return documentKey(type, this.ownerOf(held), held.record);
  }
}
