import type { Call } from "./call.js";
import { optionalText } from "./call-fields.js";
import type { Sender } from "./call-metadata.js";
import { takes } from "./rules.js";
import type { EventsSettings, Source } from "./settings.js";
import { findKey, type Streams } from "./streams.js";

/** Stands in where no source is configured: under `dev` and for files, never in the deployed function. */
const DEV_SOURCE: Source = { id: "dev", name: "dev", write_keys: ["dev"] };

export function sourcesOrDev({ sources }: EventsSettings): Source[] {
  return sources.length > 0 ? sources : [DEV_SOURCE];
}

/** The only source, or else the one with the call's write key. A file may well be older than a revocation. */
export function sourceOfFileCall(streams: Streams, call: Call | undefined): Source | undefined {
  const sources = sourcesOrDev(streams);
  if (sources.length === 1) return sources[0];
  const key = optionalText(call?.json, "writeKey") ?? optionalText(call?.batch, "writeKey");
  return key === undefined ? undefined : findKey(streams, key)?.source;
}

/** Their calls are logged, and reach no table. */
export function sourcesWithoutRule({ sources, rules }: Streams): Source[] {
  return sources.filter(({ id }) => !rules.some((rule) => takes(rule, id)));
}

export function senderOf(settings: EventsSettings, { id, name }: Source): Sender {
  return { workspaceId: settings.workspace_id, id, name };
}

export function allowsType({ allowed_types }: Source, type: string): boolean {
  return allowed_types?.some((allowed) => allowed.toLowerCase() === type.toLowerCase()) ?? true;
}

export function allowsOrigin({ allowed_origins }: Source, origin: string): boolean {
  const given = origin.toLowerCase();
  const matches = (pattern: string): boolean => {
    const [start = "", end] = pattern.toLowerCase().split("*");
    return end === undefined ? given === start : given.startsWith(start) && given.endsWith(end);
  };
  return allowed_origins?.some(matches) ?? true;
}
