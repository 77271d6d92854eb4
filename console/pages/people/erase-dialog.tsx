import type { ReactNode } from "react";
import type { Job, JobResult } from "../../contract/jobs.js";
import type { Who } from "../../contract/people.js";
import { useChange } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { Button } from "../components/button.js";
import { Modal } from "../components/dialog.js";
import { TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { Notice } from "../components/notice.js";
import { Loaded } from "../components/states.js";
import { Erased } from "../jobs/job-result.js";
import { JobOutcome, useJob } from "../jobs/job-state.js";
import { KINDS } from "./search.js";

interface Props {
  who: Who;
  dryRun: Job;
  onStart(erasure: Job): void;
  onClose(): void;
}

function Findings({
  result,
  summary,
}: {
  result: JobResult<"erase_preview">;
  summary: string | null;
}): ReactNode {
  const others = result.other_replications;
  return (
    <>
      <Notice tone="warning" title="What the dry run found">
        <p>{summary}</p>
        {others.length > 0 && <p>Erase the person there too: {others.join(", ")}.</p>}
      </Notice>
      <p>
        Nothing has changed yet. An erasure <b>can't be undone</b>. It also takes what is waiting for a merge,
        and filters whatever comes for these ids later.
      </p>
      <div className="card">
        <Erased {...result} />
      </div>
    </>
  );
}

/** Offers the erasure only once its dry run has ended, and only by its button: Enter in the field does nothing. */
export function EraseDialog({ who, dryRun: { replication, id }, onStart, onClose }: Props): ReactNode {
  const query = useJob(replication, id);
  const [{ reference }, bind] = useValues({ reference: "" });
  const { mutate, isPending, error } = useChange(
    () =>
      request<Job>("POST", pathOf(replication, "people", "erase"), {
        ...who,
        reference: reference.trim() || undefined,
      }),
    onStart,
  );
  const result = query.data?.kind === "erase_preview" && query.data.error === null ? query.data.result : null;
  return (
    <Modal title="Erase this person?" onClose={onClose}>
      <p>
        {KINDS[who.kind]} <code>{who.value}</code>, and every id that it leads to.
      </p>
      <Form
        error={error}
        buttons={
          <>
            <Button onClick={onClose}>Cancel</Button>
            <Button tone="danger" onClick={() => mutate()} disabled={!result} busy={isPending}>
              Erase for good
            </Button>
          </>
        }
      >
        <Loaded query={query} what="the dry run">
          {(job) =>
            result ? (
              <Findings result={result} summary={job.summary} />
            ) : (
              <JobOutcome job={job} name="Dry run" />
            )
          }
        </Loaded>
        <TextField
          optional
          label="Reference"
          hint="Such as a ticket's number. The receipt keeps it, so leave personal data out."
          {...bind("reference")}
        />
      </Form>
    </Modal>
  );
}
