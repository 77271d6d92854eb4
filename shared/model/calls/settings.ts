import * as z from "zod";
import { redactSettings } from "./redaction.js";
import { clashBetween, type RuleSettings, ruleSettings, rulesOf } from "./rules.js";

// These travel as Pub/Sub attributes, which hold 1,024 bytes.
const name = z.string().min(1).max(200);
const origin = z
  .string()
  .regex(
    /^(?:\*|[a-z][a-z\d+.-]*:\/\/(?:\*\.)?[^\s/*?#]+)$/i,
    "must be like https://shop.example.com or https://*.example.com, with no path; or *",
  );

/** A source without its keys. */
export const sourceSettings = z.strictObject({
  /** Stored as `write_key_id`. */
  id: name,
  /** Stored as `write_key_name`, and the default of `table_prefix`. */
  name,
  /** The prefix of the tables of rules that name this source. */
  table_prefix: z
    .string()
    .regex(
      /^[a-z\d](?:[a-z\d_]{0,30}[a-z\d])?$/,
      "must be up to 32 lower-case letters, digits and _, with no _ at an end",
    )
    .optional(),
  allowed_origins: z.array(origin).optional(),
  allowed_types: z.array(name).optional(),
  max_events_per_second: z.number().positive().optional(),
  correct_clock_skew: z.boolean().optional(),
  redact: redactSettings.optional(),
});

const source = sourceSettings.extend({
  write_keys: z.array(name.regex(/^[^:]*$/, "can't hold a colon, which ends a Basic user name")).min(1),
});

const sections = z.strictObject({
  workspace_id: name.default("default"),
  sources: z.array(source).default([]),
  /** Without this key, the default rule applies. */
  rules: z.array(ruleSettings).optional(),
  /** How many addresses your own load balancers add to X-Forwarded-For after the caller's. */
  proxy_hops: z.int().min(0).default(0),
  /** The environment variable that holds the key of `redact.hash`. */
  hash_secret_env: z
    .string()
    .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable")
    .optional(),
  /** The compartment whose account ids are the calls' user ids. */
  user_id_compartment: z
    .union([z.int(), z.string().regex(/^-?\d+$/, "must be a compartment's id")])
    .transform(String)
    .optional(),
  /** Whether sources, keys and rules are also read from the bucket. */
  live_changes: z.boolean().optional(),
});

export type EventsSettings = z.infer<typeof sections>;
export type Source = z.infer<typeof source>;

interface Mistake {
  readonly path: (string | number)[];
  readonly message: string;
}

/** What is wrong between sources and rules. Rules before `firstRule` are known to be right. */
export function findMistakes(settings: EventsSettings, firstRule = 0): Mistake[] {
  const mistakes: Mistake[] = [];
  const refuse = (message: string, ...path: Mistake["path"]): void => void mistakes.push({ path, message });
  const { sources } = settings;
  for (const [index, { id, write_keys, redact }] of sources.entries()) {
    const earlier = sources.slice(0, index);
    if (earlier.some((other) => other.id === id)) refuse("another source has it", "sources", index, "id");
    if (earlier.some((other) => other.write_keys.some((key) => write_keys.includes(key)))) {
      refuse("another source has one of them", "sources", index, "write_keys");
    }
    if (redact?.hash.length && !settings.hash_secret_env)
      refuse(
        "hashing needs a secret; name its variable in events.hash_secret_env",
        "sources",
        index,
        "redact",
        "hash",
      );
  }
  const rules = rulesOf(settings);
  for (const [index, current] of [...rules.entries()].slice(firstRule)) {
    if (current.source !== undefined && !sources.some(({ id }) => id === current.source)) {
      refuse(`no source has this id: ${current.source}`, "rules", index, "source");
      continue;
    }
    for (const [otherIndex, other] of rules.slice(0, index).entries()) {
      if (other.id === current.id) refuse("another rule has this id", "rules", index, "id");
      const clash = clashBetween(other, current);
      const named = settings.rules?.[otherIndex]?.id ? `the rule ${other.id}` : `events.rules.${otherIndex}`;
      if (clash) refuse(`clashes with ${named}: ${clash}`, "rules", index);
    }
  }
  return mistakes;
}

/** Why the last rule can't hold beside the others. A clash is put down to its table. */
export function lastRuleMistake(
  settings: EventsSettings & { rules: RuleSettings[] },
): { field: string; reason: string } | undefined {
  const mistake = findMistakes(settings, settings.rules.length - 1).find(({ path }) => path[0] === "rules");
  return mistake && { field: String(mistake.path[2] ?? "table"), reason: mistake.message };
}

export const eventsSettings = sections.superRefine((settings, context) => {
  for (const mistake of findMistakes(settings)) context.addIssue({ code: "custom", ...mistake });
});
