import { type EditOptions, StaleRevision, UnknownEntry } from "../admin/streams/edit.js";
import type { RulePreview } from "../admin/streams/preview.js";
import type { RecentCall, RecentOptions } from "../admin/streams/recent-calls.js";
import type { NewRule, RuleChanges, RuleInfo } from "../admin/streams/rules.js";
import type {
  KeyInfo,
  NewSource,
  RotateOptions,
  SourceChanges,
  SourceInfo,
  SourceWithKey,
} from "../admin/streams/sources.js";
import type { RuleCounts } from "../lake/event-load-record.js";
import { readStreams } from "../runtime/live-streams.js";
import { Busy, NotFound, UsageError } from "./errors.js";
import { requireBucket } from "./local-data.js";
import type { Session } from "./session.js";

export type {
  EditOptions,
  KeyInfo,
  NewRule,
  NewSource,
  RecentCall,
  RecentOptions,
  RotateOptions,
  RuleChanges,
  RuleCounts,
  RuleInfo,
  RulePreview,
  SourceChanges,
  SourceInfo,
  SourceWithKey,
};

const MAX_RECENT = 1000;

/** An unknown id is `NotFound`, and a stale `ifRevision` is `Busy`. */
export interface StreamsApi {
  readonly sources: {
    list(): Promise<SourceInfo[]>;
    add(source: NewSource): Promise<SourceWithKey>;
    /** A new name keeps the source's table prefix. */
    change(id: string, changes: SourceChanges, options?: EditOptions): Promise<SourceInfo>;
    /** Its keys stop working. Its events stay. */
    remove(id: string, options?: EditOptions): Promise<{ removed: string }>;
    /** Gives it a further key. */
    rotate(id: string, options?: RotateOptions): Promise<SourceWithKey>;
    /** Takes a write key or its id, of any source, the configuration's included. */
    revoke(id: string, key: string): Promise<SourceInfo>;
    /** Brings back lost sources, keys and rules, from their copy in the bucket or from a saved `streams.json`. */
    restore(file?: string): Promise<{ restored: boolean }>;
  };
  readonly rules: {
    list(): Promise<RuleInfo[]>;
    add(rule: NewRule): Promise<RuleInfo>;
    change(id: string, changes: RuleChanges, options?: EditOptions): Promise<RuleInfo>;
    /** Its tables stay. */
    remove(id: string, options?: EditOptions): Promise<{ removed: string }>;
    /** The tables of a new rule, or with its id of one that exists. It changes nothing. */
    preview(rule: NewRule): Promise<RulePreview>;
    /** The calls last written to the bucket, with the rules that take each, and why the others don't. */
    recentCalls(options?: RecentOptions): Promise<RecentCall[]>;
  };
}

const sources = () => import("../admin/streams/sources.js");
const rules = () => import("../admin/streams/rules.js");

export function streamsApi(session: Session): StreamsApi {
  const { runtime } = session;
  const call = <T>(body: () => Promise<T>): Promise<T> =>
    session.call({}, () =>
      body().catch((error: unknown) => {
        if (error instanceof UnknownEntry) throw new NotFound(error.message);
        throw error instanceof StaleRevision ? new Busy(error.message) : error;
      }),
    );
  return {
    sources: {
      list: () => call(async () => (await sources()).listSources(await readStreams(runtime))),
      add: (source) => call(async () => (await sources()).addSource(runtime, source)),
      change: (id, changes, options = {}) =>
        call(async () => (await sources()).changeSource(runtime, id, changes, options)),
      remove: (id, options = {}) =>
        call(async () => {
          await (await sources()).removeSource(runtime, id, options);
          return { removed: id };
        }),
      rotate: (id, options = {}) => call(async () => (await sources()).rotateKey(runtime, id, options)),
      revoke: (id, key) => call(async () => (await sources()).revokeKey(runtime, id, key)),
      restore: (file) =>
        call(async () => {
          const { restoreStreams } = await import("../admin/streams/restore.js");
          return { restored: await restoreStreams(runtime, file) };
        }),
    },
    rules: {
      list: () => call(async () => (await rules()).listRules(runtime, await readStreams(runtime))),
      add: (rule) => call(async () => (await rules()).addRule(runtime, rule)),
      change: (id, changes, options = {}) =>
        call(async () => (await rules()).changeRule(runtime, id, changes, options)),
      remove: (id, options = {}) =>
        call(async () => {
          await (await rules()).removeRule(runtime, id, options);
          return { removed: id };
        }),
      preview: (rule) =>
        call(async () => {
          const { previewRule } = await import("../admin/streams/preview.js");
          return previewRule(runtime, await readStreams(runtime), rule);
        }),
      recentCalls: (options = {}) =>
        call(async () => {
          const { limit = 1 } = options;
          if (!Number.isInteger(limit) || limit < 1 || limit > MAX_RECENT)
            throw new UsageError(`limit must be a whole number from 1 to ${MAX_RECENT}`);
          requireBucket(runtime);
          const { recentCalls } = await import("../admin/streams/recent-calls.js");
          return recentCalls(runtime, await readStreams(runtime), options);
        }),
    },
  };
}
