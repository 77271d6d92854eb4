import { hash } from "node:crypto";
import { type JsonNode, Kind } from "../../base/json/node.js";
import { parseJson } from "../../base/json/scan.js";
import { redactJson } from "../../model/calls/redaction.js";
import type { Source } from "../../model/calls/settings.js";
import { formatUuid } from "../../model/documents/values/uuid.js";

// Bounds the memory for a file of any size. Equal calls further apart than this count as copies.
const REMEMBERED = 100_000;

/** The same for any spacing, escaping and order of members, in which two exports of one call may differ. */
function canonical(node: JsonNode): string {
  if (node.kind === Kind.String) return JSON.stringify(node.scalar());
  if (node.kind === Kind.Array) return `[${[...node.items()].map(canonical)}]`;
  if (node.kind !== Kind.Object) return node.text();
  return `{${node
    .entries()
    .map(([name, value]) => `${JSON.stringify(name)}:${canonical(value)}`)
    .sort()}}`;
}

/** Ids for one file's calls that have no `messageId`. Reading the file again gives the same ones. */
export class FileCallIds {
  /** How often each content has come, in two generations. */
  private recent = new Map<string, number>();
  private older = new Map<string, number>();

  constructor(private readonly sources: () => readonly Source[]) {}

  /** Equal calls in one file are several events, so each gets an id of its own. */
  next(body: JsonNode): string {
    const content = hash("sha256", canonical(this.withoutRedacted(body)), "base64");
    const count = (this.recent.get(content) ?? this.older.get(content) ?? 0) + 1;
    if (this.recent.size === REMEMBERED) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(content, count);
    return formatUuid(hash("sha256", `${content}:${count}`));
  }

  /** Leaves out what any source redacts, or the id would let a reader test guesses of those values. */
  private withoutRedacted(body: JsonNode): JsonNode {
    const all = this.sources().flatMap(({ redact }) => redact ?? []);
    if (all.length === 0) return body;
    const drop = all.flatMap(({ drop, hash }) => [...drop, ...hash]);
    const ip = all.every(({ ip }) => ip === "keep") ? "keep" : "drop";
    const text = redactJson(body, { drop, hash: [], ip }, { isHashed: () => false, hash: () => "null" });
    return parseJson(Buffer.from(text), "the call");
  }
}
