// Sources, keys and rules as they stand: the configuration's, and those that were stored while running.
import { hash } from "node:crypto";
import * as z from "zod";
import { DEFAULT_RULE, type RuleSettings, ruleId, ruleSettings } from "./rules.js";
import { type EventsSettings, lastRuleMistake, type Source, sourceSettings } from "./settings.js";

const storedKey = z.strictObject({ sha256: z.string().length(64), created_at: z.string() });
const revision = z.int().positive();
const storedRule = z.strictObject({ settings: ruleSettings.required({ id: true }), revision });

export const storedStreams = z.strictObject({
  format: z.literal(1),
  /** Epoch milliseconds, and greater after each change. */
  version: z.int(),
  sources: z.array(z.strictObject({ settings: sourceSettings, keys: z.array(storedKey), revision })),
  rules: z.array(storedRule),
  /** Absent until the default rule is changed, and null once it is removed. */
  default_rule: storedRule.nullable().optional(),
  /** When each key was revoked, by its hash. The configuration's keys are among them. */
  revoked: z.record(z.string(), z.string()),
});

export type StoredStreams = z.infer<typeof storedStreams>;

export type StoredRule = z.infer<typeof storedRule>;

export const NOTHING_STORED: StoredStreams = { format: 1, version: 0, sources: [], rules: [], revoked: {} };

export interface Streams extends EventsSettings {
  readonly rules: RuleSettings[];
  readonly stored?: StoredStreams;
  /** Stored entries that the configuration has since come to contradict. */
  readonly ignored?: readonly IgnoredEntry[];
}

export interface IgnoredEntry {
  readonly kind: "source" | "rule";
  readonly id: string;
  readonly field: string;
  readonly reason: string;
}

export function keyHash(key: string): string {
  return hash("sha256", key);
}

/** The default rule as it stands. Nothing if it was removed, or the configuration has rules of its own. */
function defaultRuleOf({ rules }: EventsSettings, { default_rule }: StoredStreams): StoredRule | undefined {
  if (rules !== undefined || default_rule === null) return undefined;
  return default_rule ?? { settings: DEFAULT_RULE, revision: 1 };
}

/** The rules that can be changed while running, the default rule first. */
export function changeableRules(configured: EventsSettings, stored: StoredStreams): StoredRule[] {
  const defaultRule = defaultRuleOf(configured, stored);
  return defaultRule ? [defaultRule, ...stored.rules] : stored.rules;
}

/** Where the two disagree, the configuration wins. */
export function combine(configured: EventsSettings, stored: StoredStreams): Streams {
  const ignored: IgnoredEntry[] = [];
  const sources = [...configured.sources];
  const rules = (configured.rules ?? []).map((rule, index) => ({ ...rule, id: ruleId(rule, index) }));
  for (const { settings } of stored.sources) {
    if (sources.some(({ id }) => id === settings.id))
      ignored.push({
        kind: "source",
        id: settings.id,
        field: "id",
        reason: "the configuration has a source with this id",
      });
    else sources.push({ ...settings, write_keys: [] });
  }
  for (const { settings } of changeableRules(configured, stored)) {
    const mistake = lastRuleMistake({ ...configured, sources, rules: [...rules, settings] });
    if (mistake) ignored.push({ kind: "rule", id: settings.id, ...mistake });
    else rules.push(settings);
  }
  return { ...configured, sources, rules, stored, ignored };
}

/** The hashes of a source's keys, revoked ones included. */
export function keysOf({ stored }: Streams, source: Source): { sha256: string; created_at?: string }[] {
  if (source.write_keys.length > 0) return source.write_keys.map((key) => ({ sha256: keyHash(key) }));
  return stored?.sources.find(({ settings }) => settings.id === source.id)?.keys ?? [];
}

const indexes = new WeakMap<Streams, Map<string, Source>>();

/** The source that has or had this key. */
export function findKey(streams: Streams, key: string): { source: Source; revoked: boolean } | undefined {
  let index = indexes.get(streams);
  if (!index) {
    const pairs = streams.sources.flatMap((source) =>
      keysOf(streams, source).map(({ sha256 }) => [sha256, source] as const),
    );
    index = new Map(pairs.reverse());
    indexes.set(streams, index);
  }
  const sha256 = keyHash(key);
  const source = index.get(sha256);
  return source && { source, revoked: streams.stored?.revoked[sha256] !== undefined };
}
