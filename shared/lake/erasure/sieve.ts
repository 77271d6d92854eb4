// Takes erased people's records out of what is written, and notices when one of them lives on under another id.
import type { Logger } from "../../base/logger.js";
import type { Clock } from "../../base/time.js";
import type { UserIdentifier } from "../../model/documents/fields.js";
import { asUuid } from "../../model/documents/values/uuid.js";
import { normalAddress, normalId } from "../../model/identity.js";
import type { DeadLetter } from "../dead-letters.js";
import type { Lake } from "../lake.js";
import type { ErasureList } from "./erasure-list.js";
import { matchesErasureList } from "./erasure-match.js";
import { digestOf } from "./person-id.js";
import { valueDigest } from "./sought.js";

export const MERGED_WITH_ERASED = "merged_with_erased";

type Fields = Readonly<Record<string, unknown>>;

/** The addresses, hashes and accounts in a record, each with its compartment if it is an account. */
function identifiersIn(record: Fields): [value: unknown, compartment?: string][] {
  const listed = (record.user_identifiers ?? []) as readonly UserIdentifier[];
  return [
    [record.email],
    [record.email_hash],
    [record.user_account_id, String(record.compartment_id)],
    ...listed.flatMap(({ type, value, compartment_id }): [unknown, string?][] => {
      if (type === "USER_ACCOUNT_ID") return [[value, String(compartment_id)]];
      return type === "EMAIL_HASH" ? [[value]] : [];
    }),
  ];
}

export class Sieve {
  /** For each record that was dropped, the digests of its ids that are on the list. */
  readonly dropped: string[][] = [];
  /** The user points that the dropped records tied to an erased person, and that are not erased themselves. */
  readonly merged = new Set<string>();
  private readonly watched: ErasureList;
  private matched: string[] = [];

  /** `arrivedAt` is when the records reached martsync. It is absent for those that an erasure has seen, or could have. */
  constructor(
    readonly list: ErasureList,
    private readonly arrivedAt?: number,
  ) {
    this.watched = list.watched((digest) => this.matched.push(digest));
  }

  readonly drops = (record: Fields): boolean => {
    const { ts, user_point_id, parent_user_point_id } = record;
    const isErased = matchesErasureList(this.watched, record, this.arrivedAt !== undefined);
    if (!isErased && !this.isLate(record)) return false;
    this.dropped.push(this.matched);
    this.matched = [];
    if (isErased && !parent_user_point_id) return true;
    // Another writer's id may be any text, and a letter puts it in a command.
    for (const id of [user_point_id, parent_user_point_id].map((text) => asUuid(String(text))))
      if (id && !matchesErasureList(this.list, { user_point_id: id, ts })) this.merged.add(id);
    return true;
  };

  /** Whether it is dated before an erasure that it missed, and brings that address or account under a new user point. */
  private isLate(record: Fields): boolean {
    const { list, arrivedAt } = this;
    const millis = Number(record.ts) / 1000;
    // A DELETE always gets in, or what it deletes could stay for good.
    if (arrivedAt === undefined || millis > list.identifiersUntil || String(record.op) !== "UPDATE")
      return false;
    return identifiersIn(record).some(([value, compartment]) =>
      (value ? (compartment ? [normalId] : [normalId, normalAddress]) : [])
        .flatMap((normal) => list.identifiersWith(valueDigest(normal(String(value)))))
        .some(
          (erased) =>
            erased.compartment === compartment &&
            millis <= erased.until &&
            erased.until < arrivedAt &&
            !erased.holders.includes(
              digestOf({ kind: "user_point", id: String(record.user_point_id).toLowerCase() }),
            ),
        ),
    );
  }
}

export function mergedLettersFolder({ layout }: Lake): string {
  return `${layout.deadLetters}${MERGED_WITH_ERASED}/`;
}

/** It holds only the id. */
export function mergedLetter(id: string, place: DeadLetter["place"], now: number): DeadLetter {
  return {
    at: new Date(now).toISOString(),
    code: MERGED_WITH_ERASED,
    reason: `a record that was dropped ties ${id} to an erased person; if it is them, run "martsync erase --user-point ${id}", and otherwise discard this letter`,
    place,
    attributes: {},
    data: Buffer.from(id).toString("base64"),
  };
}

/** A user point's letter has a file of its own, so that a repeat adds none. */
export async function storeMergedLetters(
  { lake, clock, logger }: { readonly lake: Lake; readonly clock: Clock; readonly logger: Logger },
  ids: ReadonlySet<string>,
): Promise<void> {
  for (const id of ids) {
    const file = `${mergedLettersFolder(lake)}${digestOf({ kind: "user_point", id })}.jsonl`;
    await lake.storage.create(file, Buffer.from(`${JSON.stringify(mergedLetter(id, { file }, clock()))}\n`));
  }
  if (ids.size > 0)
    logger.warn({ event: "dead_letters", code: MERGED_WITH_ERASED, count: ids.size }, "wrote dead letters");
}
