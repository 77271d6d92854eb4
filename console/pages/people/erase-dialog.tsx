import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Job } from "../../contract/jobs.js";
import type { Identifier, Person, Who } from "../../contract/people.js";
import { useChange } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { Button } from "../components/button.js";
import { Modal } from "../components/dialog.js";
import { TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { Loaded } from "../components/states.js";
import { Erased } from "../jobs/job-result.js";
import { JobOutcome, RUNNING_POLL_MS, useJob } from "../jobs/job-state.js";
import { Plan } from "./plan.js";
import { nameOf } from "./search.js";

function DryRun({ query }: { query: UseQueryResult<Job> }): ReactNode {
  return (
    <Loaded query={query} what="the dry run">
      {(job) => {
        const result = job.kind === "erase_preview" ? job.result : null;
        const others = result?.other_replications ?? [];
        return (
          <>
            <JobOutcome job={job} name="Dry run" />
            {others.length > 0 && <p>Erase the person there too: {others.join(", ")}.</p>}
            {result?.found && (
              <div className="card">
                <Erased {...result} />
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

interface Props {
  replication: string;
  who: Who;
  search: UseQueryResult<Person>;
  onTake(identifier: Identifier): void;
  onStart(erasure: Job): void;
  onClose(): void;
}

/** Offers the erasure only once its dry run has ended, and only by its button: Enter in the field does nothing. */
export function EraseDialog({ replication, who, search, onTake, onStart, onClose }: Props): ReactNode {
  const path = pathOf(replication, "people");
  // The ids that are shown are the ids that go, whatever the identifiers have come to lead to since.
  const confirmed = search.data?.taken.map(({ kind, id }) => ({ kind, id }));
  const started = useQuery({
    queryKey: ["people", replication, "dry run", who, confirmed],
    queryFn: () => request<Job>("POST", `${path}/erase-preview`, { ...who, confirmed }),
    enabled: confirmed !== undefined,
    staleTime: "static",
    gcTime: 0,
    // The one from before an id was taken may still be running.
    retry: (_, { job }) => job !== undefined,
    retryDelay: RUNNING_POLL_MS,
  });
  const dryRun = useJob(replication, started.data?.id);
  const [{ reference }, bind] = useValues({ reference: "" });
  const { mutate, isPending, error } = useChange(
    () =>
      request<Job>("POST", `${path}/erase`, { ...who, confirmed, reference: reference.trim() || undefined }),
    onStart,
  );
  const outcome = dryRun.data?.error === null ? dryRun.data.outcome : null;
  const isForNobody = outcome === "nothing_done";
  return (
    <Modal title={`Erase ${nameOf(who)}?`} onClose={onClose}>
      <Form
        error={error}
        buttons={
          <>
            <Button onClick={onClose}>Cancel</Button>
            <Button tone="danger" onClick={() => mutate()} disabled={!outcome} busy={isPending}>
              {isForNobody ? "Record the request" : "Erase for good"}
            </Button>
          </>
        }
      >
        <Loaded query={search} what="the person">
          {(person) => (
            <>
              <div className="card">
                <Plan person={person} onTake={onTake} />
              </div>
              <DryRun query={started.data ? dryRun : started} />
            </>
          )}
        </Loaded>
        {isForNobody && <p>You can still get a receipt, which shows that the request was looked into.</p>}
        {outcome && !isForNobody && (
          <p>
            Nothing has changed yet. An erasure <b>can't be undone</b>. It also takes what is waiting for a
            merge, and filters whatever comes later under the ids that are taken.
          </p>
        )}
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
