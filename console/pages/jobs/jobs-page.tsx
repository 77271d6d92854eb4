import type { UseQueryResult } from "@tanstack/react-query";
import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Page } from "../../contract/common.js";
import type { Job } from "../../contract/jobs.js";
import type { Replication } from "../../contract/replications.js";
import { usePageNumber } from "../address.js";
import { PAGE_SIZE, POLL_MS, usePageOf } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { LinkButton } from "../components/button.js";
import { Card } from "../components/card.js";
import { OutcomeLines } from "../components/outcome.js";
import { PageHeader } from "../components/page-header.js";
import { PagedList } from "../components/paged-list.js";
import { Empty, Loaded } from "../components/states.js";
import { Table } from "../components/table.js";
import { Ago } from "../components/time.js";
import {
  JOB_NAMES,
  JobBadge,
  JobProgress,
  RUNNING_POLL_MS,
  timeTaken,
  useRefreshAfter,
} from "./job-state.js";

const RECENT = 5;

function useJobs(replication: string, page: number, size: number): UseQueryResult<Page<Job>> {
  const query = usePageOf<Job>(pathOf(replication, "jobs"), page, {
    size,
    refetchInterval: ({ state }) =>
      state.data?.items.some((job) => job.state === "running") ? 2 * RUNNING_POLL_MS : POLL_MS,
  });
  useRefreshAfter(query.data?.items ?? []);
  return query;
}

const NO_JOBS = (
  <Empty icon={ListChecks} title="No jobs yet">
    Merges, checks and other long work that is started in a console is listed here.
  </Empty>
);

function JobTable({ jobs, replication }: { jobs: readonly Job[]; replication: string }): ReactNode {
  return (
    <Table
      name="Jobs"
      rows={jobs}
      keyOf={({ id }) => id}
      columns={[
        {
          name: "Job",
          cell: ({ id, kind }) => <Link href={pathOf(replication, "jobs", id)}>{JOB_NAMES[kind]}</Link>,
        },
        { name: "State", cell: (job) => <JobBadge job={job} /> },
        {
          name: "Outcome",
          cell: (job) => (
            <div className="clamped">
              <JobProgress job={job} />
              <OutcomeLines ended={job} />
            </div>
          ),
        },
        { name: "By", cell: ({ by }) => by },
        { name: "Started", kind: "time", cell: ({ started_at }) => <Ago time={started_at} /> },
        { name: "Took", kind: "number", cell: timeTaken },
      ]}
    />
  );
}

export function RecentJobs({ replication }: { replication: string }): ReactNode {
  const query = useJobs(replication, 1, RECENT);
  return (
    <Card
      title="Recent jobs"
      actions={
        <LinkButton small href={pathOf(replication, "jobs")}>
          All jobs
        </LinkButton>
      }
    >
      <Loaded query={query} what="the jobs">
        {({ items }) => (items.length === 0 ? NO_JOBS : <JobTable jobs={items} replication={replication} />)}
      </Loaded>
    </Card>
  );
}

export function JobsPage({ replication: { id, name } }: { replication: Replication }): ReactNode {
  const paging = usePageNumber();
  const query = useJobs(id, paging[0], PAGE_SIZE);
  return (
    <>
      <PageHeader title="Jobs" within={name} about={`Running and past jobs of ${name}, newest first.`} />
      <div className="card">
        <PagedList what="the jobs" query={query} paging={paging} empty={NO_JOBS}>
          {(jobs) => <JobTable jobs={jobs} replication={id} />}
        </PagedList>
      </div>
    </>
  );
}
