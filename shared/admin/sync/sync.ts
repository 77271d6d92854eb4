import { BadInput, messageOf } from "../../base/errors.js";
import type { OutgoingMessage } from "../../connectors/pubsub/publisher.js";
import type { Lease } from "../../lake/lease.js";
import type { Runtime } from "../../runtime/runtime.js";
import { withLeasedWarehouse } from "../../tables/run/leased-warehouse.js";
import { Run } from "../../tables/run/run.js";
import { readReplicationState } from "../lifecycle/replication-state.js";
import type { Destination, Outgoing } from "../publish/destination.js";
import type { Encoder } from "../publish/encoder.js";
import { recordMessages } from "./record-message.js";
import { Snapshot, type SnapshotPart } from "./snapshot.js";
import {
  findUnfinished,
  recordFinished,
  type SyncProgress,
  saveProgress,
  weeklyLimit,
} from "./sync-record.js";

/** When it resumes, the counts are of what is left to send. */
export interface SyncPlan {
  /** The merge whose state is sent. When it resumes, the one that it began with. */
  readonly merged_at: string;
  /** UPDATEs and DELETEs together. */
  readonly messages: number;
  /** The UPDATEs. */
  readonly by_type: Readonly<Record<string, number>>;
  /** Of the types that have any. */
  readonly deletes_by_type: Readonly<Record<string, number>>;
  /** Events of other writers' files, which no message can carry. */
  readonly events_left_out: number;
  /** Whether anyone has been erased. No message can carry the list of them. */
  readonly has_erasures: boolean;
  /** The interrupted sync that this one goes on with, and how many messages that one sent. */
  readonly resumes?: { readonly started_at: string; readonly sent: number };
}

export interface SyncReport extends SyncPlan {
  sent: number;
  /** Sent, but the other side won't get the very same record. */
  inexact: number;
  /** Too large, or of a type that the Version 2 schema lacks. */
  skipped: number;
}

type Show = (step: string, done: number, total: number) => void;

export interface SyncOptions {
  readonly encode: Encoder;
  readonly destination: Destination;
  /** The name of a destination that keeps what it has taken, as a topic does. A sync to it can be resumed. */
  readonly keptBy?: string;
  /** Send everything, though an interrupted sync has sent a part. */
  readonly restart?: boolean;
  /** Don't wait for a week to pass. */
  readonly force?: boolean;
  /** Called with the count, before anything is sent. It throws to stop there. */
  readonly approve?: (plan: SyncPlan) => Promise<void>;
  /** Runs each long stretch of work, so that a display can end before a question is asked. */
  readonly withProgress?: (work: (show: Show) => Promise<void>) => Promise<void>;
  readonly signal?: AbortSignal;
  readonly onSkipped?: (docType: string, reason: string) => void;
}

async function requireActive(runtime: Runtime): Promise<void> {
  const { status } = await readReplicationState(runtime);
  if (status === "ACTIVE") return;
  const next = status === "PAUSED" ? 'run "martsync activate" first' : '"martsync status" says why';
  throw new Error(`a sync needs the replication to be ACTIVE, and its status is ${status}; ${next}`);
}

async function requireAWeekSinceLast(runtime: Runtime): Promise<void> {
  const limit = await weeklyLimit(runtime);
  if (!limit) return;
  throw new Error(
    `the last sync was at ${limit.last}, so the next may run from ${limit.next}; add --force to run it now`,
  );
}

function planOf(snapshot: Snapshot, earlier: SyncProgress | undefined, has_erasures: boolean): SyncPlan {
  const by_type = Object.fromEntries(snapshot.updated.map(({ docType }) => [docType, 0]));
  const deletes_by_type: Record<string, number> = {};
  for (const { type, op, rows } of snapshot.parts) {
    const counts = op === "DELETE" ? deletes_by_type : by_type;
    counts[type.docType] = (counts[type.docType] ?? 0) + rows;
  }
  return {
    merged_at: earlier?.merged_at ?? snapshot.mergedAt,
    messages: snapshot.parts.reduce((sum, { rows }) => sum + rows, 0),
    by_type,
    deletes_by_type,
    events_left_out: snapshot.eventsLeftOut,
    has_erasures,
    ...(earlier && { resumes: { started_at: earlier.started_at, sent: earlier.sent } }),
  };
}

interface Sending {
  readonly run: Run;
  readonly snapshot: Snapshot;
  readonly lease: Lease;
  readonly report: SyncReport;
  readonly options: SyncOptions;
  readonly show: Show;
}

async function* messagesOf(
  { run, snapshot, lease, report, options, show }: Sending,
  parts: readonly SnapshotPart[],
): Outgoing {
  const toMessage = recordMessages(run.runtime.prefixes);
  for (const part of parts) {
    for await (const records of snapshot.read(part)) {
      options.signal?.throwIfAborted();
      await lease.cover();
      const group: OutgoingMessage[] = [];
      for (const record of records) {
        const { fields, exact } = toMessage(part.type, record);
        try {
          group.push(options.encode(fields));
          if (!exact) report.inexact++;
        } catch (error) {
          if (!(error instanceof BadInput)) throw error;
          report.skipped++;
          options.onSkipped?.(part.type.docType, error.message);
        }
      }
      yield group;
      report.sent += group.length;
      show(
        `sending ${part.type.table}`,
        Math.min(report.sent + report.skipped, report.messages),
        report.messages,
      );
    }
  }
}

/** A part counts as sent only once the destination has all of it. One that is cut short goes again, which does no harm. */
async function sendResumably(sending: Sending, to: string): Promise<void> {
  const { run, snapshot, report, options } = sending;
  const { runtime, warehouse } = run;
  const { merged_at, resumes } = report;
  const started_at = resumes?.started_at ?? new Date(run.now).toISOString();
  const attempt = { to, warehouse: warehouse.id, started_at, merged_at };
  try {
    for (const part of snapshot.parts) {
      // Before the part, so that a restart forgets the earlier attempt even if it fails at once.
      const counts = {
        sent: (resumes?.sent ?? 0) + report.sent,
        inexact: report.inexact,
        skipped: report.skipped,
      };
      await saveProgress(runtime, { ...attempt, ...counts, table: part.type.table, slot: part.from });
      await options.destination(messagesOf(sending, [part]));
    }
  } catch (error) {
    // The error keeps its class, which says whether the lease may be let go.
    if (error instanceof Error && !options.signal?.aborted)
      error.message = `the sync stopped part-way; run it again to resume: ${messageOf(error)}`;
    throw error;
  }
}

/** Sends what an empty replication needs to become like this one. Merges wait meanwhile, so that it is all of one state. */
export async function sync(runtime: Runtime, options: SyncOptions): Promise<SyncReport> {
  const { withProgress = (work) => work(() => {}), keptBy } = options;
  await requireActive(runtime);
  return withLeasedWarehouse(runtime, "merge", async (warehouse, lease) => {
    const unfinished = keptBy === undefined ? undefined : await findUnfinished(runtime, keptBy, warehouse.id);
    if (!options.force && !unfinished) await requireAWeekSinceLast(runtime);
    const earlier = options.restart ? undefined : unfinished;
    const run = new Run(runtime, warehouse, { signal: options.signal });
    const snapshot = new Snapshot(run);
    return run.droppingWorkTables(async () => {
      await withProgress((show) => snapshot.take(show, earlier));
      const plan = planOf(snapshot, earlier, (await runtime.erasures.refresh()).version > 0);
      await options.approve?.(plan);
      const report = { ...plan, sent: 0, inexact: earlier?.inexact ?? 0, skipped: earlier?.skipped ?? 0 };
      await withProgress((show) => {
        const sending = { run, snapshot, lease, report, options, show };
        return keptBy === undefined
          ? options.destination(messagesOf(sending, snapshot.parts))
          : sendResumably(sending, keptBy);
      });
      // A sync that sent nothing doesn't use up the week.
      if (report.sent > 0 || earlier) await recordFinished(runtime, keptBy);
      return report;
    });
  });
}
