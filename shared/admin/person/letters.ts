// The dead letters that a person's ids don't settle: those that hold only their address, and those that they share.
import { type DeadLetter, letterDigest, listDeadLetters } from "../../lake/dead-letters.js";
import type { ErasureList } from "../../lake/erasure/erasure-list.js";
import { deadLetterMentionsErased, namesSomeoneElse } from "../../lake/erasure/mentions.js";
import { valueDigest } from "../../lake/erasure/sought.js";
import { normalAddress } from "../../model/identity.js";
import type { Doubtful } from "./decisions.js";
import type { PersonRecords } from "./person-records.js";

// Its lengths are limited as an address's are, so that no input makes the search slow.
const ADDRESSES = /[\p{L}\p{M}\p{N}\p{Cf}._%+'-]{1,64}@[\p{L}\p{M}\p{N}\p{Cf}.-]{1,255}/gu;

/** The digests of their normal forms. */
function addressesIn({ data }: DeadLetter): string[] {
  const text = Buffer.from(data, "base64")
    .toString()
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return text.includes("@")
    ? (text.match(ADDRESSES) ?? []).map((found) => valueDigest(normalAddress(found).replace(/^'+|\.+$/g, "")))
    : [];
}

export interface FoundLetters {
  /** The digests of those that are the person's alone. */
  readonly taken: string[];
  readonly doubtful: Doubtful[];
  /** The addresses that any of them holds. */
  readonly addresses: Set<string>;
}

/** `list` has their ids. `own` are all their addresses, of which `asked` are searched for. */
export async function findLetters(
  { runtime, onStep }: PersonRecords,
  list: ErasureList,
  asked: ReadonlySet<string> = new Set(),
  own = asked,
): Promise<FoundLetters> {
  const found: FoundLetters = { taken: [], doubtful: [], addresses: new Set() };
  if (asked.size + list.version === 0) return found;
  // Someone who has been erased is nobody else.
  const nobodyElse = list.joined((await runtime.erasures.read()).entries);
  for await (const letter of listDeadLetters(runtime.lake)) {
    await onStep("searching dead letters");
    const addresses = asked.size > 0 ? addressesIn(letter) : [];
    const theirs = addresses.filter((address) => asked.has(address));
    for (const address of theirs) found.addresses.add(address);
    const byId = deadLetterMentionsErased(list, letter);
    if (!byId && theirs.length === 0) continue;
    // Their own message is theirs, whatever addresses it mentions.
    if (namesSomeoneElse(nobodyElse, letter) || (!byId && addresses.some((address) => !own.has(address))))
      found.doubtful.push({
        kind: "dead_letter",
        id: letter.object,
        reason: `a letter in it holds their ${byId ? "id" : "address"}, but names someone else too`,
        flag: null,
        code: letter.code,
      });
    else if (!byId) found.taken.push(letterDigest(letter));
  }
  return found;
}
