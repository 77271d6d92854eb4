// A table takes 1,500 changes a day, and a refresh of its cache may count as one.

// At most 510 a day from one process, so `refresh` and `merge` together stay well under.
const EVERY_MS = 180_000;
const BURST = 30;

/** Under steady traffic, which has used up the burst. */
export const REFRESHES_A_DAY = 86_400_000 / EVERY_MS;

/** One table's allowance of refreshes. */
export class RefreshBudget {
  /** When the whole cache was last refreshed. */
  wholeAt = -Infinity;
  /** When the allowance is full again. */
  private fullAt = -Infinity;

  /** How long until the next refresh may start. */
  delay(now: number): number {
    return Math.max(0, this.fullAt - (BURST - 1) * EVERY_MS - now);
  }

  spend(now: number): void {
    this.fullAt = Math.max(this.fullAt, now) + EVERY_MS;
  }
}
