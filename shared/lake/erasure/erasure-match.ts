// Decides whether a record is an erased person's. tables/run/erased-rows.ts says the same in SQL.
import { Span } from "../../base/span.js";
import { spellingsOf } from "../../model/identity.js";
import type { ErasureList } from "./erasure-list.js";
import type { IdKind } from "./person-id.js";

function textOf(value: unknown): string | undefined {
  return typeof value === "string" || value instanceof Span ? String(value) : undefined;
}

function isListed(list: ErasureList, kind: IdKind, id: string | undefined, ts: unknown): boolean {
  const micros = typeof ts === "bigint" || typeof ts === "number" ? ts : undefined;
  return id !== undefined && list.has(kind, id, micros);
}

/**
 * Each id is looked up even after a match, so that a watched list hears of all. The list has every spelling of a
 * tracking id that was stored when it was erased, so `anySpelling` is for what has not been stored.
 */
export function matchesErasureList(
  list: ErasureList,
  record: Readonly<Record<string, unknown>>,
  anySpelling = false,
): boolean {
  if (list.version === 0) return false;
  const { ts } = record;
  const userPoint = textOf(record.user_point_id);
  if (userPoint !== undefined) {
    const byParent = isListed(list, "user_point", textOf(record.parent_user_point_id)?.toLowerCase(), ts);
    return isListed(list, "user_point", userPoint.toLowerCase(), ts) || byParent;
  }
  const isTracked = (kind: IdKind, id: string | undefined): boolean =>
    (anySpelling && id ? spellingsOf(id) : [id]).some((spelled) => isListed(list, kind, spelled, ts));
  const [user, anonymous] = [textOf(record.user_id), textOf(record.anonymous_id)];
  const byUser = user === undefined ? isTracked("device", anonymous) : isTracked("user", user);
  return isTracked("anonymous", anonymous) || byUser;
}
