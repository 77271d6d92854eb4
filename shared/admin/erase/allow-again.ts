import { UsageError } from "../../base/errors.js";
import {
  distinctIds,
  type HashedId,
  hashed,
  type IdKind,
  type PersonId,
} from "../../lake/erasure/person-id.js";
import { erasureIsUnfinished } from "../../lake/erasure/plans.js";
import { closeRequest, newRequest } from "../../lake/erasure/requests.js";
import { spellingsOf } from "../../model/identity.js";
import type { Runtime } from "../../runtime/runtime.js";
import { purgeEvents } from "../../tables/events/purge.js";
import { adoptErasures, catchUpWithErasures } from "../../tables/run/erasures.js";
import { withBothLeases } from "../../tables/run/leased-warehouse.js";
import { catchUp } from "./make-plan.js";
import { countKinds, type EraseOptions, notFound } from "./report.js";

export interface AllowReport {
  /** How many of each kind are allowed. */
  readonly ids: Record<IdKind, number>;
  /** What is dated after this gets in. An id that was allowed before keeps its own time. */
  readonly allowed_after: string;
  /** The given ids that were never erased. */
  readonly not_found: string[];
  readonly receipts: string[];
}

/** An anonymous id may be on the list as a user's device, and any id in another spelling. */
function entriesFor({ kind, id }: PersonId): HashedId[] {
  return (kind === "anonymous" ? (["anonymous", "device"] as const) : [kind]).flatMap((as) =>
    spellingsOf(id).map((spelled) => hashed({ kind: as, id: spelled })),
  );
}

/** Lets in what these ids do from now on. What is dated earlier stays erased, since its DELETEs are gone too. */
export function allowAgain(
  runtime: Runtime,
  people: readonly PersonId[],
  options: EraseOptions = {},
): Promise<AllowReport> {
  const { lake, erasures, logger } = runtime;
  // A merge that went on with the older list would pass over their new records for good.
  return withBothLeases(runtime, async (warehouse) => {
    if (await erasureIsUnfinished(lake))
      throw new UsageError('an erasure is unfinished; run "martsync erase --resume" first');
    // Rows that have no time can be purged only while the ids are erased outright.
    const run = await catchUp(runtime, warehouse, options);
    await catchUpWithErasures(run, "events", purgeEvents);

    // By the real time: an earlier one would let in again what was erased.
    const now = runtime.wallClock();
    const wanted = distinctIds(people.flatMap(entriesFor));
    const list = await erasures.change((before) => before.allowing(wanted, now));
    await adoptErasures(run);

    const isListed = ({ digest }: HashedId): boolean => list.until(digest) !== undefined;
    const given = distinctIds(people);
    const found = distinctIds(people.filter((person) => entriesFor(person).some(isListed)));
    const ids = countKinds(wanted.filter(isListed));
    const request = newRequest("allow_again", given, now, options.reference);
    await closeRequest(lake, request, {
      finished_at: request.requested_at,
      list_version: list.version,
      resumed: false,
      people: ids,
      removed: {},
    });
    logger.info({ event: "allowed_again", ids, version: list.version }, "allowed erased people again");
    return {
      ids,
      allowed_after: request.requested_at,
      not_found: notFound(given, [{ digests: found.map(({ digest }) => digest) }]),
      receipts: [request.id],
    };
  });
}
