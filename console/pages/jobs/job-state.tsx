import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { number } from "../../../shared/base/numbers.js";
import type { Job, JobKind } from "../../contract/jobs.js";
import { refresh, useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Badge } from "../components/badge.js";
import { Spinner } from "../components/button.js";
import { OutcomeNotice, verdictOf } from "../components/outcome.js";
import { duration, label } from "../format.js";

export const RUNNING_POLL_MS = 1000;

export const JOB_NAMES: Record<JobKind, string> = {
  merge: "Merge",
  verify: "Verification",
  doctor: "Doctor",
  sync: "Initial synchronization",
  replay: "Replay of dead letters",
  discard: "Discard of dead letters",
  count_segments: "Count of segment sizes",
  erase_preview: "Dry run of an erasure",
  erase: "Erasure",
};

/** Reads everything again when a job that was running no longer is, since it may have changed anything. */
export function useRefreshAfter(jobs: readonly Job[]): void {
  const running = useRef(new Set<string>());
  useEffect(() => {
    if (jobs.some(({ id, state }) => state !== "running" && running.current.has(id))) void refresh();
    running.current = new Set(jobs.filter(({ state }) => state === "running").map(({ id }) => id));
  }, [jobs]);
}

/** Without an id, it waits for one. */
export function useJob(replication: string, id: string | undefined): UseQueryResult<Job> {
  const query = useGet<Job>(pathOf(replication, "jobs", id ?? ""), {
    enabled: id !== undefined,
    refetchInterval: ({ state }) => state.data?.state === "running" && RUNNING_POLL_MS,
  });
  const hasEnded = query.data !== undefined && query.data.state !== "running";
  useEffect(() => {
    if (hasEnded) void refresh();
  }, [hasEnded]);
  return query;
}

export function timeTaken({ state, started_at, updated_at }: Job): string {
  const end = state === "running" ? Date.now() : Date.parse(updated_at);
  return duration(Math.max(end - Date.parse(started_at), 0) / 1000);
}

export function JobBadge({ job }: { job: Job }): ReactNode {
  const { text, tone } = verdictOf(job);
  return (
    <Badge tone={tone}>
      {job.state === "running" && <Spinner />}
      {text}
    </Badge>
  );
}

export function JobProgress({ job: { state, progress } }: { job: Job }): ReactNode {
  if (state !== "running") return null;
  const counts = progress !== null && progress.total > 0;
  return (
    <p className="progress" aria-live="off">
      <progress
        aria-label="Progress"
        value={counts ? progress.done : undefined}
        max={progress?.total || undefined}
      />
      {progress ? label(progress.step) : "Starting"}
      {counts && `: ${number(progress.done)} of ${number(progress.total)}`}
    </p>
  );
}

/** How far it is, or how it ended. The default name is its kind's. */
export function JobOutcome({
  job,
  name,
  action,
}: {
  job: Job;
  name?: string;
  action?: ReactNode;
}): ReactNode {
  return (
    <OutcomeNotice name={name ?? JOB_NAMES[job.kind]} ended={job} action={action}>
      <JobProgress job={job} />
    </OutcomeNotice>
  );
}
