import { randomBytes } from "node:crypto";
import type * as z from "zod";
import { BadSettings } from "../../base/errors.js";
import { type EventLoadRecord, readEventLoadRecord } from "../../lake/event-load-record.js";
import { alsoStoredBy } from "../../model/calls/overlap.js";
import { DEFAULT_RULE, type RuleSettings, ruleSettings, rulesOf } from "../../model/calls/rules.js";
import {
  changeableRules,
  NOTHING_STORED,
  type StoredRule,
  type StoredStreams,
  type Streams,
} from "../../model/calls/streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Changes,
  type EditOptions,
  editStreams,
  findEntry,
  firstRevision,
  parseEntry,
  withChanges,
} from "./edit.js";
import { requirePlace } from "./rule-place.js";

/** Without an `id`, one is made up. */
export type NewRule = z.input<typeof ruleSettings>;
export type RuleChanges = Changes<Omit<NewRule, "id">>;

export interface RuleInfo extends RuleSettings {
  readonly id: string;
  /** `default` is the default rule, until it is changed. */
  readonly defined_in: "configuration" | "bucket" | "default";
  /** Null for a rule of the configuration. */
  readonly revision: number | null;
  /** What it took and left out in the last load that brought it calls. Null for a rule without a filter. */
  readonly last_load: Omit<EventLoadRecord["counts"][number], "rule"> | null;
  /** The other rules that may still store the calls that this one's filters and consent leave out. */
  readonly left_out_stored_by: string[];
}

export async function listRules({ config, lake }: Runtime, streams: Streams): Promise<RuleInfo[]> {
  const { counts } = await readEventLoadRecord(lake);
  const stored = streams.stored ?? NOTHING_STORED;
  const changeable = changeableRules(config.events, stored);
  const rules = rulesOf(streams);
  return rules.map((rule, index) => {
    const { prefix: _prefix, key: _key, ...settings } = rule;
    const isConfigured = index < (config.events.rules?.length ?? 0);
    const entry = isConfigured ? undefined : changeable.find(({ settings }) => settings.id === rule.id);
    const [lastLoad = null] = counts
      .filter((line) => line.rule === rule.id)
      .map(({ rule: _, ...line }) => line);
    return {
      ...settings,
      defined_in: !entry ? "configuration" : entry.settings === DEFAULT_RULE ? "default" : "bucket",
      revision: entry?.revision ?? null,
      last_load: lastLoad,
      left_out_stored_by: alsoStoredBy(rules, rule),
    };
  });
}

function parseNewRule(given: NewRule): StoredRule["settings"] {
  const settings = parseEntry("rule", ruleSettings, withChanges({}, given));
  if (settings.id && /^config-\d+$/.test(settings.id))
    throw BadSettings.of("id", `the id ${settings.id} is kept for the configuration's rules; choose another`);
  return { ...settings, id: settings.id ?? `rule-${randomBytes(3).toString("hex")}` };
}

/** Puts `next` in the place of a stored rule or of the default one. Null removes it. */
function replaceRule(draft: StoredStreams, entry: StoredRule, next: StoredRule | null): void {
  if (draft.rules.includes(entry))
    draft.rules = draft.rules.flatMap((other) => (other === entry ? (next ?? []) : other));
  else draft.default_rule = next;
}

async function describeRule(runtime: Runtime, streams: Streams, id: string): Promise<RuleInfo> {
  const rule = (await listRules(runtime, streams)).find((other) => other.id === id);
  if (!rule) throw new Error(`the rule ${id} was stored, but doesn't hold`);
  return rule;
}

export async function addRule(runtime: Runtime, given: NewRule): Promise<RuleInfo> {
  const settings = parseNewRule(given);
  const { id } = settings;
  await requirePlace(runtime, settings);
  const streams = await editStreams(runtime, (draft, before) => {
    const rules = [...before.rules, ...draft.rules.map((entry) => entry.settings)];
    if (rules.some((rule) => rule.id === id)) throw BadSettings.of("id", `there is a rule ${id} already`);
    draft.rules.push({ settings, revision: firstRevision(draft) });
  });
  return describeRule(runtime, streams, id);
}

export async function changeRule(
  runtime: Runtime,
  id: string,
  changes: RuleChanges,
  options: EditOptions,
): Promise<RuleInfo> {
  const streams = await editStreams(
    runtime,
    async (draft, before) => {
      const entry = findEntry(
        "rule",
        changeableRules(runtime.config.events, draft),
        before.rules,
        id,
        options,
      );
      const settings = { ...parseEntry("rule", ruleSettings, withChanges(entry.settings, changes)), id };
      await requirePlace(runtime, settings, entry.settings);
      replaceRule(draft, entry, { settings, revision: entry.revision + 1 });
    },
    id,
  );
  return describeRule(runtime, streams, id);
}

export async function removeRule(runtime: Runtime, id: string, options: EditOptions): Promise<void> {
  await editStreams(runtime, (draft, before) => {
    const entry = findEntry("rule", changeableRules(runtime.config.events, draft), before.rules, id, options);
    replaceRule(draft, entry, null);
  });
}
