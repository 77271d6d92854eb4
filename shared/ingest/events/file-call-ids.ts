import { hash } from "node:crypto";
import type { JsonNode } from "../../base/json/node.js";
import { redactJson } from "../../model/calls/redaction.js";
import type { Source } from "../../model/calls/settings.js";
import { formatUuid } from "../../model/documents/values/uuid.js";

// Bounds the memory for a file of any size. Equal calls further apart than this count as copies.
const REMEMBERED = 100_000;
const STRING_OR_SPACE = /("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g;

/** Ids for one file's calls that have no `messageId`. Reading the file again gives the same ones. */
export class FileCallIds {
  /** How often each content has come, in two generations. */
  private recent = new Map<string, number>();
  private older = new Map<string, number>();

  constructor(private readonly sources: () => readonly Source[]) {}

  /** Equal calls in one file are several events, so each gets an id of its own. */
  next(body: JsonNode): string {
    const content = hash("sha256", this.textOf(body).replace(STRING_OR_SPACE, "$1"), "base64");
    const count = (this.recent.get(content) ?? this.older.get(content) ?? 0) + 1;
    if (this.recent.size === REMEMBERED) [this.older, this.recent] = [this.recent, new Map()];
    this.recent.set(content, count);
    return formatUuid(hash("sha256", `${content}:${count}`));
  }

  /** Without what any source redacts, or the id would let a reader test guesses of those values. */
  private textOf(body: JsonNode): string {
    const all = this.sources().flatMap(({ redact }) => redact ?? []);
    if (all.length === 0) return body.text();
    const drop = all.flatMap(({ drop, hash }) => [...drop, ...hash]);
    const ip = all.every(({ ip }) => ip === "keep") ? "keep" : "drop";
    return redactJson(body, { drop, hash: [], ip }, { isHashed: () => false, hash: () => "null" });
  }
}
