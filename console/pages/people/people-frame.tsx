import type { ReactNode } from "react";
import type { Replication } from "../../contract/replications.js";
import { pathOf } from "../api/request.js";
import { PageHeader, Tabs } from "../components/page-header.js";
import { ForOperators } from "../components/states.js";
import { WatchedJob } from "../jobs/watched-job.js";
import { UnfinishedErasures } from "./unfinished-erasures.js";

export function PeopleFrame({
  replication: { id, name },
  children,
}: {
  replication: Replication;
  children: ReactNode;
}): ReactNode {
  return (
    <>
      <PageHeader title="People" within={name} about={`What ${name} holds on one person, and why.`} />
      <ForOperators why="Viewers see no personal data.">
        <Tabs
          name="People"
          tabs={{
            "Find a person": pathOf(id, "people"),
            "Erasure receipts": pathOf(id, "people", "receipts"),
          }}
        />
        <UnfinishedErasures replication={id} />
        <WatchedJob replication={id} />
        {children}
      </ForOperators>
    </>
  );
}
