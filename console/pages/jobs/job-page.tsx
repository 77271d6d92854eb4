import type { ReactNode } from "react";
import type { Replication } from "../../contract/replications.js";
import { pathOf } from "../api/request.js";
import { Facts } from "../components/card.js";
import { PageHeader } from "../components/page-header.js";
import { Loaded } from "../components/states.js";
import { Time } from "../components/time.js";
import { JobResult } from "./job-result.js";
import { JOB_NAMES, JobBadge, JobOutcome, timeTaken, useJob } from "./job-state.js";

export function JobPage({ replication, id }: { replication: Replication; id: string }): ReactNode {
  const query = useJob(replication.id, id);
  return (
    <>
      <PageHeader
        title={query.data ? JOB_NAMES[query.data.kind] : "Job"}
        within={replication.name}
        badge={query.data && <JobBadge job={query.data} />}
        back={{ href: pathOf(replication.id, "jobs"), name: "Jobs" }}
      />
      <Loaded query={query} what="the job">
        {(job) => (
          <>
            <JobOutcome job={job} />
            <div className="card">
              <Facts
                facts={{
                  Replication: replication.name,
                  "Started by": job.by,
                  Started: <Time time={job.started_at} />,
                  [job.state === "running" ? "Running for" : "Took"]: timeTaken(job),
                  Id: <code>{job.id}</code>,
                }}
              />
            </div>
            <div className="card">
              <JobResult job={job} />
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}
