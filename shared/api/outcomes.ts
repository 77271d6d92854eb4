// What each operation's report comes to. The command and the console show this, and judge nothing themselves.
import type { DoctorReport } from "../admin/doctor/report.js";
import type { SyncReport } from "../admin/sync/sync.js";
import type { VerifyReport } from "../admin/verify/verify.js";
import { counted } from "../base/numbers.js";
import { type Outcome, outcomeOf } from "../base/outcome.js";
import type { Counts } from "../ingest/intake.js";
import type { MergeReport } from "../tables/run/run.js";

/** A warning about some things, if there are any. */
function about(count: number, noun: string, clause: string): string | false {
  return count > 0 && `${counted(count, noun)} ${clause}`;
}

export function mergeOutcome(report: MergeReport): Outcome {
  const { complete, tables, failures, quarantined, events_turned_away = 0 } = report;
  const worked = tables.some(({ table }) => failures.every((failure) => failure.table !== table));
  return outcomeOf({
    didSomething: worked || failures.length === 0,
    undone: [
      about(failures.length, "table", "failed"),
      !complete && failures.length === 0 && "work is left for the next merge",
      about(quarantined.length, "file", "went into quarantine"),
      about(events_turned_away, "event", "got no table, and became dead letters"),
    ],
  });
}

export function verifyOutcome(report: VerifyReport, differences: number): Outcome {
  const { files_damaged, files_not_loaded, files_gone, merge_unfinished } = report;
  const sound = (names: readonly string[]): number =>
    names.filter((name) => !files_damaged.includes(name)).length;
  return outcomeOf({
    didSomething: true,
    undone: [
      about(files_damaged.length, "file", "changed or got damaged since the merge; restore from a backup"),
      about(sound(files_not_loaded), "file", "can't be compared until the next merge"),
    ],
    noticed: [
      about(differences, "row", 'differed from the log; "martsync merge --full" mends state'),
      about(sound(files_gone), "merged file", "left the bucket, so rows may count as extra"),
      merge_unfinished && "the last merge didn't finish",
    ],
  });
}

export function doctorOutcome({ checks }: DoctorReport): Outcome {
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  return outcomeOf({
    didSomething: checks.some(({ status }) => status !== "skipped"),
    noticed: [about(failed.length, "check", `failed: ${failed.join(", ")}`)],
  });
}

export function replayOutcome({ received, dead_letters: kept }: Counts, leftInPubSub: boolean): Outcome {
  return outcomeOf({
    didSomething: received > kept,
    undone: [
      about(kept, "dead letter", "got refused again"),
      leftInPubSub && "Pub/Sub still holds messages that it gave up on; replay again to get them",
    ],
  });
}

export function syncOutcome(report: SyncReport): Outcome {
  const { sent, resumes, skipped, inexact, events_left_out, has_erasures } = report;
  const didSomething = sent > 0 || resumes !== undefined;
  return outcomeOf({
    didSomething,
    undone: [
      about(skipped, "document", "could not be sent"),
      about(inexact, "document", "from other writers' files can't be sent exactly"),
      about(events_left_out, "event", "from the platform's own files can't be carried by any message"),
    ],
    noticed: [
      didSomething &&
        has_erasures &&
        'no message carries the erasure list; give it to the other side with "martsync erase --export-list" and "--import-list"',
    ],
  });
}
