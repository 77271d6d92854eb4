import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { counted, sum } from "../../../shared/base/numbers.js";
import type { Job } from "../../contract/jobs.js";
import type { NewSync, Replication } from "../../contract/replications.js";
import { useParameter } from "../address.js";
import { useChange, useReplications } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Button, LinkButton } from "../components/button.js";
import { CheckboxField, RadioField, SelectField, TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { Notice } from "../components/notice.js";
import { PageHeader } from "../components/page-header.js";
import { ForOperators, Loaded } from "../components/states.js";
import { utc } from "../format.js";
import { JobNotice } from "../jobs/watched-job.js";

type Destination = NewSync["destination"];

function rowsOf({ tables }: Replication): number {
  return sum(tables.map(({ state_rows }) => state_rows ?? 0));
}

function whyNot(replication: Replication): string | undefined {
  const { status, next_sync, last_merge, warehouse_known } = replication;
  if (status !== "ACTIVE") return `${status}, and must be ACTIVE`;
  if (next_sync) return `Once a week at most: possible again from ${utc(next_sync)}`;
  if (!warehouse_known) return "Its warehouse is in use";
  if (!last_merge) return "No merge has finished yet";
  return rowsOf(replication) > 0 ? undefined : "Nothing in state to send";
}

function SyncForm({ all, onStart }: { all: readonly Replication[]; onStart(jobs: Job[]): void }): ReactNode {
  const { local } = useSession();
  const [asked] = useParameter("replication");
  const [values, bind] = useValues({
    replications: all.filter((one) => one.id === asked && !whyNot(one)).map(({ id }) => id),
    "destination.type": "topic" as Destination["type"],
    "destination.topic": "",
    "destination.event_hub": "",
    "destination.replication": "",
    "destination.leave_out": [] as string[],
  });
  const { replications, "destination.type": type } = values;
  const receiver = all.find(({ id }) => id === values["destination.replication"]);
  const sentTypes = new Set(all.flatMap(({ id, documents }) => (replications.includes(id) ? documents : [])));
  const lacking = [...sentTypes].filter((one) => receiver && !receiver.documents.includes(one));
  const destinations: Record<Destination["type"], Destination> = {
    topic: { type: "topic", topic: values["destination.topic"] },
    replication: {
      type: "replication",
      replication: values["destination.replication"],
      leave_out: values["destination.leave_out"],
    },
    event_hub: { type: "event_hub", event_hub: values["destination.event_hub"] },
    file: { type: "file" },
  };
  const { mutate, isPending, error } = useChange(
    () => request<Job[]>("POST", "/synchronizations", { replications, destination: destinations[type] }),
    onStart,
  );
  const choices = all.map((one) => ({
    value: one.id,
    label: one.name,
    // One that was chosen before it became unfit can still be taken out.
    disabled: whyNot(one) !== undefined && !replications.includes(one.id),
    about: whyNot(one) ?? `${counted(rowsOf(one), "row")} in state`,
  }));
  const targets = all.map(({ id, name, status }) => ({
    value: id,
    label: status === "ACTIVE" ? name : `${name} (${status})`,
  }));
  return (
    <Form
      error={error}
      onSubmit={() => mutate()}
      buttons={
        <>
          <LinkButton href="/">Cancel</LinkButton>
          <Button type="submit" tone="primary" busy={isPending}>
            Execute Initial Synchronization{replications.length > 1 && "s"}
          </Button>
        </>
      }
    >
      <div className="card">
        <div className="body">
          <CheckboxField label="Replications" {...bind("replications")} options={choices} />
          <RadioField
            label="Destination"
            {...bind("destination.type")}
            options={[
              { value: "topic", label: "A Pub/Sub topic" },
              { value: "event_hub", label: "An event hub" },
              ...(all.length > 1 ? [{ value: "replication" as const, label: "Another replication" }] : []),
              ...(local ? [{ value: "file" as const, label: "A local file" }] : []),
            ]}
          />
          {type === "topic" && (
            <TextField
              label="Topic"
              placeholder="projects/PROJECT/topics/NAME"
              {...bind("destination.topic")}
            />
          )}
          {type === "event_hub" && (
            <TextField
              label="Event hub"
              hint="Its name. The connection string comes from the console's environment."
              {...bind("destination.event_hub")}
            />
          )}
          {type === "replication" && (
            <SelectField
              label="Receiving replication"
              {...bind("destination.replication")}
              options={[{ value: "", label: "Choose one" }, ...targets]}
            />
          )}
          {type === "replication" && lacking.length > 0 && (
            <CheckboxField
              label="Types to leave out"
              hint={`${receiver?.name} lacks these types, and would drop them. Tick each to go ahead without it.`}
              {...bind("destination.leave_out")}
              options={lacking.map((value) => ({ value, label: value }))}
            />
          )}
        </div>
      </div>
      <Notice tone="warning">
        <p>
          This can send a very large number of messages, which may cost money. Each replication allows it once
          a week.
        </p>
      </Notice>
    </Form>
  );
}

export function NewSyncPage(): ReactNode {
  const query = useReplications();
  const [, navigate] = useLocation();
  const [started, setStarted] = useParameter("jobs");
  function show(jobs: Job[]): void {
    const [only] = jobs;
    if (only && jobs.length === 1) navigate(pathOf(only.replication, "jobs", only.id));
    else setStarted(jobs.map(({ replication, id }) => `${replication}/${id}`).join(","));
  }
  return (
    <>
      <PageHeader
        title="New Initial Synchronization"
        about="Sends every document that is in state now, and the DELETEs that are remembered."
        back={{ href: "/", name: "Replications" }}
      />
      <ForOperators why="Viewers can't start a synchronization.">
        <Loaded query={query} what="the replications">
          {(all) =>
            started ? (
              started.split(",").map((place) => {
                const [replication = "", id = ""] = place.split("/");
                const name = all.find((one) => one.id === replication)?.name;
                return <JobNotice key={place} replication={replication} id={id} name={name} />;
              })
            ) : (
              <SyncForm all={all} onStart={show} />
            )
          }
        </Loaded>
      </ForOperators>
    </>
  );
}
