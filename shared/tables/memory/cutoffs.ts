import { DAY_MS, toMicros } from "../../base/time.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { findDocumentType } from "../../model/documents/registry.js";
import type { MergeSettings } from "../../runtime/config/merge.js";
import { canExpire, isKeptByDay } from "./tables.js";

/** The times, in microseconds, by which a table leaves winners out. One that is absent leaves none out. */
export interface Cutoffs {
  /** A winner that expires at or before it has no row. */
  readonly clock?: bigint;
  /** Nor has a winner whose `ts` is before it. */
  readonly retained?: bigint;
}

export function retentionDays({ retention_days }: MergeSettings, type: DocumentType): number | undefined {
  const settingOf = isKeptByDay(type) ? (type.owner ?? type) : type;
  return Object.entries(retention_days).find(([name]) => findDocumentType(name) === settingOf)?.[1];
}

export function cutoffsAt(settings: MergeSettings, type: DocumentType, now: number): Cutoffs {
  const days = retentionDays(settings, type);
  return {
    clock: canExpire(type) && !settings.keep_expired ? toMicros(now) : undefined,
    retained: days === undefined ? undefined : toMicros(now - days * DAY_MS),
  };
}
