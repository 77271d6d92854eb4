// A request is in the bucket from the moment it is confirmed until all of it is done. Then a receipt takes its place.
import { randomInt } from "node:crypto";
import * as z from "zod";
import { ControlObject, readControlFolder, toBytes } from "../control.js";
import type { Lake } from "../lake.js";
import { type HashedId, ID_KINDS } from "./person-id.js";
import { storedSought } from "./sought.js";
import { erasedIdentifier } from "./stored-list.js";

const REQUESTS = "erase-requests/";
const RECEIPTS = "receipts/";

const storedId = z.object({ kind: z.enum(ID_KINDS), digest: z.string(), tag: z.number() });

const storedRequest = z.object({
  id: z.string(),
  action: z.enum(["erase", "allow_again", "import_list", "restore_list"]),
  requested_at: z.string(),
  reference: z.string().nullable(),
  ids: z.array(storedId),
  /** The SHA-256 of `<kind>:<value>`, for each address, hash, account and device that was named. */
  identifiers: z.array(z.object({ kind: z.string(), digest: z.string() })).optional(),
  deleted_before: z.string().optional(),
  /** Every log file is to be read, whatever the warehouse says. */
  all_files: z.boolean().optional(),
  /** Who asked for it, where the caller knows. */
  by: z.string().optional(),
  /** Set once the request is resolved: how many ids were doubtful, and so were left alone. */
  doubtful: z.int().optional(),
  /** The digests of the tracking ids among those, in their normal form. */
  shared: z.array(z.string()).optional(),
  /** The digests of dead letters that hold their address, and none of their ids. */
  letters: z.array(z.string()).optional(),
  /** What it says of each person, for as long as that has not been followed to its end. */
  unresolved: z
    .array(
      z.object({
        ids: z.array(storedId.extend({ normal: z.string().optional() })),
        identifiers: z.array(storedSought),
      }),
    )
    .optional(),
  /** The addresses and accounts that go on the list with its ids. */
  erased_identifiers: z.array(erasedIdentifier.omit({ until: true })).optional(),
});
export type ErasureRequest = z.infer<typeof storedRequest>;

const counts = z.record(z.string(), z.number());
const storedReceipt = storedRequest.extend({
  /** The SHA-256 of `<kind>:<id>`, for each id that was named or found. */
  ids: z.array(z.object({ kind: z.enum(ID_KINDS), digest: z.string() })),
  finished_at: z.string(),
  list_version: z.number(),
  /** It was interrupted, so its counts may lack some of what had gone by then. */
  resumed: z.boolean(),
  /** Ids by kind, those that the named ones led to included. */
  people: counts,
  /** Rows by table, and records in the bucket. */
  removed: counts,
});
export type ErasureReceipt = z.infer<typeof storedReceipt>;

/** It has every file read for everyone on the list. */
export function isForEveryone({ action, all_files }: ErasureRequest): boolean {
  return action !== "erase" || all_files === true;
}

export function newRequest(
  action: ErasureRequest["action"],
  ids: readonly HashedId[],
  now: number,
  reference: string | undefined,
): ErasureRequest {
  const requested_at = new Date(now).toISOString();
  return {
    id: `${requested_at.replace(/\W/g, "")}-${randomInt(2 ** 32)
      .toString(16)
      .padStart(8, "0")}`,
    action,
    requested_at,
    reference: reference ?? null,
    ids: [...ids],
  };
}

/** The shape strips each id and identifier of its text, and leaves the hashes. */
export async function recordRequest({ storage, layout }: Lake, request: ErasureRequest): Promise<void> {
  await storage.create(
    layout.control(`${REQUESTS}${request.id}.json`),
    toBytes(storedRequest.parse(request)),
  );
}

/** One that has been closed meanwhile stays closed. */
export async function updateRequest(lake: Lake, request: ErasureRequest): Promise<void> {
  const object = new ControlObject(lake, `${REQUESTS}${request.id}.json`, storedRequest);
  await object.update((stored) => stored && storedRequest.parse(request));
}

/** Oldest first. */
export async function openRequests(lake: Lake): Promise<ErasureRequest[]> {
  return [...(await readControlFolder(lake, REQUESTS, storedRequest)).values()];
}

/** Oldest first. */
export async function listReceipts(lake: Lake): Promise<ErasureReceipt[]> {
  return [...(await readControlFolder(lake, RECEIPTS, storedReceipt)).values()].sort(
    (a, b) => a.list_version - b.list_version,
  );
}

export function readReceipt(lake: Lake, id: string): Promise<ErasureReceipt | undefined> {
  return new ControlObject(lake, `${RECEIPTS}${id}.json`, storedReceipt).read();
}

/** A receipt that an interrupted attempt left stays as it is. */
export async function closeRequest(
  { storage, layout }: Lake,
  request: ErasureRequest,
  outcome: Omit<ErasureReceipt, keyof ErasureRequest>,
): Promise<void> {
  const ids = request.ids.map(({ kind, digest }) => ({ kind, digest }));
  const receipt: ErasureReceipt = { ...request, ids, erased_identifiers: undefined, ...outcome };
  await storage.create(layout.control(`${RECEIPTS}${request.id}.json`), toBytes(receipt));
  await storage.delete(layout.control(`${REQUESTS}${request.id}.json`));
}
