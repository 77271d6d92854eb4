// A job that was started on a page is shown on that page. Its id is in the address, so a reload keeps it.
import type { UseMutationResult } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Job } from "../../contract/jobs.js";
import { useParameter } from "../address.js";
import { useChange } from "../api/queries.js";
import { type ApiError, pathOf, request } from "../api/request.js";
import { Button, LinkButton } from "../components/button.js";
import { Loaded } from "../components/states.js";
import { JobOutcome, useJob } from "./job-state.js";

export function useWatchedJob(): [string, (id: string) => void] {
  return useParameter("job", { replace: true });
}

/** If such a job is running already, that one is shown. */
export function useStartJob(
  replication: string,
): UseMutationResult<Pick<Job, "id">, ApiError, { path: string; body?: object }> {
  const [, watch] = useWatchedJob();
  const page = location.pathname;
  return useChange(
    ({ path, body }) =>
      request<Job>("POST", `${pathOf(replication)}/${path}`, body).catch((error: ApiError) => {
        // With a body, the running job may be about something else.
        if (error.job && !body) return { id: error.job };
        throw error;
      }),
    ({ id }) => location.pathname === page && watch(id),
  );
}

interface NoticeProps {
  replication: string;
  id: string;
  /** Default: its kind's. */
  name?: string;
  onClose?(): void;
}

export function JobNotice({ replication, id, name, onClose }: NoticeProps): ReactNode {
  const query = useJob(replication, id);
  useEffect(() => void scrollTo(0, 0), []);
  const actions = (
    <div className="actions">
      <LinkButton small href={pathOf(replication, "jobs", id)}>
        Details
      </LinkButton>
      {onClose && <Button small tone="quiet" icon={X} aria-label="Hide the job" onClick={onClose} />}
    </div>
  );
  return (
    <Loaded query={query} what="the job">
      {(job) => <JobOutcome job={job} name={name} action={actions} />}
    </Loaded>
  );
}

export function WatchedJob({ replication }: { replication: string }): ReactNode {
  const [id, watch] = useWatchedJob();
  return id && <JobNotice key={id} replication={replication} id={id} onClose={() => watch("")} />;
}
