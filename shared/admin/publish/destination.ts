// Where publish and sync send their messages.
import { open, rename, rm, stat } from "node:fs/promises";
import { hasCode } from "../../base/errors.js";
import type { EncodedMessage } from "./encoder.js";
import { removeLeftovers, stagedName } from "./staged-files.js";

export type Outgoing = AsyncIterable<readonly EncodedMessage[]>;

/** Resolves once it has taken them all. */
export type Destination = (groups: Outgoing) => Promise<void>;

const GROUP_MESSAGES = 4000;
const GROUP_BYTES = 16_000_000;

/** Joins small groups, so that each round trip carries enough. */
export async function* regroup(groups: Outgoing): Outgoing {
  let joined: EncodedMessage[] = [];
  let bytes = 0;
  for await (const group of groups) {
    for (const message of group) {
      joined.push(message);
      bytes += message.data.length;
      if (joined.length < GROUP_MESSAGES && bytes < GROUP_BYTES) continue;
      yield joined;
      [joined, bytes] = [[], 0];
    }
  }
  if (joined.length > 0) yield joined;
}

/** JSON Lines that `ingest` reads: Version 1 as it is, and Version 2, which is binary, in push bodies. */
export function asLines(messages: readonly EncodedMessage[], version: 1 | 2): string {
  const line = ({ data, attributes }: EncodedMessage): string =>
    version === 1
      ? data.toString()
      : JSON.stringify({ message: { data: data.toString("base64"), attributes } });
  return messages.map((message) => `${line(message)}\n`).join("");
}

/** The file gets its name only when it is whole, so half of one is never taken for all. */
export function fileDestination(path: string, version: 1 | 2): Destination {
  return async (groups) => {
    const existing = await stat(path).catch((error: unknown) => {
      if (!hasCode(error, "ENOENT")) throw error;
    });
    // A pipe or a device is written in place.
    const staged = existing && !existing.isFile() ? undefined : stagedName(path);
    if (staged) await removeLeftovers(path);
    const file = await open(staged ?? path, "w");
    try {
      for await (const group of regroup(groups)) await file.writeFile(asLines(group, version));
      await file.close();
      if (staged) await rename(staged, path);
    } finally {
      await file.close();
      if (staged) await rm(staged, { force: true });
    }
  };
}
