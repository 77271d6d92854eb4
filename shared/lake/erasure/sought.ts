// An address, hash, account or device, as it is searched for. The search goes by hashes, so that a request can be
// recorded without its identifiers, and still be resolved by whoever finds it.
import { hash } from "node:crypto";
import * as z from "zod";

const clue = z.object({
  table: z.string(),
  /** A field, or `user_identifiers` for the `value` of an item in that list. */
  field: z.string(),
  /** Of the value's normal form. */
  digest: z.string(),
  /** That is `normalAddress`, and otherwise `normalId`. */
  folded: z.boolean(),
  /** Other fields of the record or item, as text. */
  also: z.record(z.string(), z.string()).optional(),
  /** A few of its characters, by which SQL can search a list. */
  hint: z.string().optional(),
});
/** One way in which a type's records can hold an identifier. `text` is its value, and is never stored. */
export type Clue = z.infer<typeof clue> & { readonly text?: string };

export const storedSought = z.object({
  kind: z.enum(["email", "email_hash", "account", "device"]),
  /** Of `<kind>:<value>`. */
  digest: z.string(),
  clues: z.array(clue),
  /** Of an address, the digests of its forms in calls. Of an account, that of the user id with the same value. */
  in_calls: z.array(z.string()),
});
/** `value` is never stored. */
export type Sought = Omit<z.infer<typeof storedSought>, "clues"> & {
  readonly clues: Clue[];
  readonly value?: string;
};

export function valueDigest(normal: string): string {
  return hash("sha256", normal);
}
