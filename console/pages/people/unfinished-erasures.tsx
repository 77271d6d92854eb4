import type { ReactNode } from "react";
import { counted } from "../../../shared/base/numbers.js";
import type { UnfinishedErasure } from "../../contract/people.js";
import { POLL_MS, useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Button } from "../components/button.js";
import { Failure, Notice } from "../components/notice.js";
import { utc } from "../format.js";
import { useStartJob } from "../jobs/watched-job.js";

export function UnfinishedErasures({ replication }: { replication: string }): ReactNode {
  const { data = [], error } = useGet<UnfinishedErasure[]>(pathOf(replication, "erasures"), {
    refetchInterval: POLL_MS,
  });
  const resume = useStartJob(replication);
  const button = (
    <Button small busy={resume.isPending} onClick={() => resume.mutate({ path: "erasures/resume" })}>
      Resume
    </Button>
  );
  return (
    <>
      <Failure title="Couldn't look for unfinished erasures" error={error} />
      {data.length > 0 && (
        <Notice tone="warning" title={counted(data.length, "unfinished erasure")} action={button}>
          {data.map(({ id, reference, by, requested_at }) => (
            <p key={id}>
              <b>{reference ?? "No reference"}</b>, requested {utc(requested_at)}
              {by && ` by ${by}`}
            </p>
          ))}
          <p>
            Some of their data may still be held. Unless a command or the schedule is at work on it, resume
            it.
          </p>
        </Notice>
      )}
      <Failure title="Couldn't resume" error={resume.error} />
    </>
  );
}
