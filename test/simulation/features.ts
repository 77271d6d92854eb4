// What each seed's history has beyond the rest. The divisors share no factor, so every mixture comes up.

export function featuresOf(seed: number) {
  return {
    /** The warehouse reads whole hour folders, like BigQuery. */
    readsFolders: seed % 2 === 0,
    activities: seed % 3 === 0,
    /** The warehouse is put back into format 1 on the way. */
    migration: seed % 5 === 1,
    /** As on a cloud warehouse, a run finds the statement that a dead one has left, and goes on from there. */
    findsStatements: seed % 7 < 4,
    /** Not with the migration, whose history is made from the log. */
    expiry: seed % 5 !== 1 && seed % 19 < 8,
    secondWarehouse: seed % 17 < 6,
    retention: seed % 11 > 6,
    /** Not with the migration, since format 1 had no reconcile. */
    reconcile: seed % 5 !== 1 && seed % 13 < 8,
  };
}
export type Features = ReturnType<typeof featuresOf>;

/** The clocks carry each cut-off through the middle of the traffic's times. */
export const RETENTION_DAYS = { user_segment: 10, user_activity: 12, user_event: 12 };

export function mergeSettingsOf({ retention, activities }: Features) {
  const retained = {
    UserSegment: RETENTION_DAYS.user_segment,
    ...(activities && { UserActivity: RETENTION_DAYS.user_activity }),
  };
  return {
    retention_days: retention ? retained : {},
  };
}
