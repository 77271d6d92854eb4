import { randomBytes } from "node:crypto";
import type * as z from "zod";
import { BadSettings, UsageError } from "../../base/errors.js";
import { prefixOf, rulesOf, takes } from "../../model/calls/rules.js";
import { type Source, sourceSettings } from "../../model/calls/settings.js";
import { keyHash, keysOf, type StoredStreams, type Streams } from "../../model/calls/streams.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Changes,
  type EditOptions,
  editStreams,
  findEntry,
  firstRevision,
  parseEntry,
  UnknownEntry,
  withChanges,
} from "./edit.js";

type Settings = z.input<typeof sourceSettings>;

/** `name` defaults to the id. */
export type NewSource = Omit<Settings, "name"> & { readonly name?: string };

/** `redact` changes key by key too. */
export type SourceChanges = Changes<Omit<Settings, "id">>;

export interface KeyInfo {
  /** The start of the key's SHA-256. */
  readonly id: string;
  /** Null for a key of the configuration. */
  readonly created_at: string | null;
  readonly revoked_at: string | null;
}

export interface SourceInfo extends Omit<Source, "write_keys"> {
  readonly table_prefix: string;
  readonly defined_in: "configuration" | "bucket";
  /** Null for a source of the configuration. */
  readonly revision: number | null;
  readonly keys: KeyInfo[];
  /** The ids of the rules that take it. Without one, its calls are only logged. */
  readonly rules: string[];
}

export interface SourceWithKey extends SourceInfo {
  /** Shown this once: only its hash is stored. */
  readonly write_key: string;
}

export interface RotateOptions {
  /** Revokes the source's other keys in the same step. By default they stay good until they are revoked. */
  readonly revokeOld?: boolean;
}

function keyId(sha256: string): string {
  return sha256.slice(0, 12);
}

function describeSource(streams: Streams, source: Source): SourceInfo {
  const { write_keys, ...settings } = source;
  const isStored = write_keys.length === 0;
  const entry = isStored
    ? streams.stored?.sources.find(({ settings }) => settings.id === source.id)
    : undefined;
  return {
    ...settings,
    table_prefix: prefixOf(source),
    defined_in: isStored ? "bucket" : "configuration",
    revision: entry?.revision ?? null,
    keys: keysOf(streams, source).map(({ sha256, created_at }) => ({
      id: keyId(sha256),
      created_at: created_at ?? null,
      revoked_at: streams.stored?.revoked[sha256] ?? null,
    })),
    rules: rulesOf(streams).flatMap((rule) => (takes(rule, source.id) ? rule.id : [])),
  };
}

export function listSources(streams: Streams): SourceInfo[] {
  return streams.sources.map((source) => describeSource(streams, source));
}

function sourceIn(streams: Streams, id: string): Source {
  const source = streams.sources.find((other) => other.id === id);
  if (!source) throw new UnknownEntry(`there is no source ${id}; "martsync sources list" shows them`);
  return source;
}

/** One that the configuration has taken over can only be removed. */
function editable(
  draft: StoredStreams,
  before: Streams,
  id: string,
  options?: EditOptions,
): StoredStreams["sources"][number] {
  const inForce = draft.sources.filter(
    ({ settings }) => sourceIn(before, settings.id).write_keys.length === 0,
  );
  return findEntry("source", inForce, before.sources, id, options);
}

function now({ wallClock }: Runtime): string {
  return new Date(wallClock()).toISOString();
}

function newKey(runtime: Runtime): { key: string; stored: { sha256: string; created_at: string } } {
  const key = randomBytes(20).toString("hex");
  return { key, stored: { sha256: keyHash(key), created_at: now(runtime) } };
}

export async function addSource(runtime: Runtime, given: NewSource): Promise<SourceWithKey> {
  const settings = parseEntry("source", sourceSettings, withChanges({ name: given.id }, given));
  const { key, stored } = newKey(runtime);
  const streams = await editStreams(runtime, (draft, before) => {
    if (before.sources.some(({ id }) => id === settings.id))
      throw BadSettings.of("id", `there is a source ${settings.id} already`);
    draft.sources.push({ settings, keys: [stored], revision: firstRevision(draft) });
  });
  return { ...describeSource(streams, sourceIn(streams, settings.id)), write_key: key };
}

export async function changeSource(
  runtime: Runtime,
  id: string,
  changes: SourceChanges,
  options: EditOptions,
): Promise<SourceInfo> {
  const streams = await editStreams(runtime, (draft, before) => {
    const entry = editable(draft, before, id, options);
    const old = entry.settings;
    // A new name keeps the old tables.
    const kept = changes.name && changes.name !== old.name ? { ...old, table_prefix: prefixOf(old) } : old;
    const redact = changes.redact && withChanges(old.redact ?? {}, changes.redact);
    entry.settings = parseEntry("source", sourceSettings, {
      name: id,
      ...withChanges(kept, { ...changes, redact }),
      id,
    });
    entry.revision++;
  });
  return describeSource(streams, sourceIn(streams, id));
}

export async function removeSource(runtime: Runtime, id: string, options: EditOptions): Promise<void> {
  await editStreams(runtime, (draft, before) => {
    const entry = findEntry("source", draft.sources, before.sources, id, options);
    const rules = before.rules.filter(({ source }) => source === id).map((rule) => rule.id);
    if (rules.length > 0 && sourceIn(before, id).write_keys.length === 0)
      throw new UsageError(`the source ${id} has rules; remove them first: ${rules.join(", ")}`);
    draft.sources = draft.sources.filter((other) => other !== entry);
  });
}

export async function rotateKey(
  runtime: Runtime,
  id: string,
  { revokeOld }: RotateOptions,
): Promise<SourceWithKey> {
  const { key, stored } = newKey(runtime);
  const streams = await editStreams(runtime, (draft, before) => {
    const entry = editable(draft, before, id);
    if (revokeOld) for (const { sha256 } of entry.keys) draft.revoked[sha256] ??= stored.created_at;
    entry.keys.push(stored);
  });
  return { ...describeSource(streams, sourceIn(streams, id)), write_key: key };
}

/** `key` is a write key or its id. */
export async function revokeKey(runtime: Runtime, id: string, key: string): Promise<SourceInfo> {
  const streams = await editStreams(runtime, (draft, before) => {
    const keys = keysOf(before, sourceIn(before, id));
    const found = keys.find(({ sha256 }) => sha256 === keyHash(key) || keyId(sha256) === key);
    if (!found)
      throw new UnknownEntry(`the source ${id} has no such key; "martsync sources list" shows their ids`);
    draft.revoked[found.sha256] ??= now(runtime);
  });
  return describeSource(streams, sourceIn(streams, id));
}
