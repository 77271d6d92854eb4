// Dead letters that hold an address. They may have no id that could be put on the erasure list.
import { type DeadLetter, letterDigest, listDeadLetters } from "../../lake/dead-letters.js";
import { ErasureList } from "../../lake/erasure/erasure-list.js";
import { mentionsErased } from "../../lake/erasure/mentions.js";
import type { HashedId } from "../../lake/erasure/person-id.js";
import { normalAddress } from "../../model/identity.js";
import type { Doubtful } from "./decisions.js";
import type { Holdings } from "./holdings.js";
import { EveryoneElse } from "./rejected.js";

// Its lengths are limited as an address's are, so that no input makes the search slow.
const ADDRESSES = /[\p{L}\p{M}\p{N}\p{Cf}._%+'-]{1,64}@[\p{L}\p{M}\p{N}\p{Cf}.-]{1,255}/gu;

/** In their normal form. */
function addressesIn({ data }: DeadLetter): string[] {
  const text = Buffer.from(data, "base64")
    .toString()
    .replace(/\\u([\da-f]{4})/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
  return text.includes("@")
    ? (text.match(ADDRESSES) ?? []).map((found) => normalAddress(found).replace(/^'+|\.+$/g, ""))
    : [];
}

export interface FoundLetters {
  /** The digests of those that are the person's alone. */
  readonly taken: string[];
  readonly doubtful: Doubtful[];
  /** The addresses that any of them holds. */
  readonly addresses: Set<string>;
}

/** `own` are all the person's addresses, of which `asked` are searched for. */
export async function findLetters(
  { runtime, onStep }: Holdings,
  asked: ReadonlySet<string>,
  own: ReadonlySet<string>,
  ids: readonly HashedId[],
): Promise<FoundLetters> {
  const found: FoundLetters = { taken: [], doubtful: [], addresses: new Set() };
  if (asked.size === 0) return found;
  const list = ErasureList.EMPTY.with(ids);
  for await (const letter of listDeadLetters(runtime.lake)) {
    await onStep("searching dead letters");
    const addresses = addressesIn(letter);
    const theirs = addresses.filter((address) => asked.has(address));
    if (theirs.length === 0) continue;
    for (const address of theirs) found.addresses.add(address);
    const bytes = Buffer.from(letter.data, "base64");
    // One that is their message by its ids goes with those.
    if (mentionsErased(list, bytes)) continue;
    if (addresses.every((address) => own.has(address)) && !mentionsErased(new EveryoneElse(list), bytes))
      found.taken.push(letterDigest(letter));
    else
      found.doubtful.push({
        kind: "dead_letter",
        id: letter.object,
        reason: "a letter in it holds their address, but names someone else too",
        flag: null,
      });
  }
  return found;
}
