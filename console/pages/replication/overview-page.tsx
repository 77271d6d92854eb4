import { RefreshCw, Table2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { counted, number, sum } from "../../../shared/base/numbers.js";
import type { Replication } from "../../contract/replications.js";
import { refresh, useAction } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { StatusBadge, Tags } from "../components/badge.js";
import { Button, LinkButton } from "../components/button.js";
import { Card, Facts, Figure } from "../components/card.js";
import { Failure, Notice, Problems } from "../components/notice.js";
import { PageHeader } from "../components/page-header.js";
import { Empty } from "../components/states.js";
import { None, Table } from "../components/table.js";
import { Ago, Time } from "../components/time.js";
import { atLeast, warehouseName } from "../format.js";
import { RecentJobs } from "../jobs/jobs-page.js";
import { WatchedJob } from "../jobs/watched-job.js";
import { Arrivals, ArrivalsSparkline } from "./arrivals.js";
import { useControls } from "./controls.js";
import { FirstSteps } from "./first-steps.js";
import { Merges } from "./merges.js";
import { Segments } from "./segments.js";

type Props = { replication: Replication };

function Figures({ replication }: Props): ReactNode {
  const { id, last_arrival, last_merge, next_merge, waiting, dead_letters, quarantined_files, tables } =
    replication;
  const unknown = <None>unknown</None>;
  const filesToday = sum(tables.flatMap(({ files_by_hour }) => files_by_hour));
  return (
    <dl className="figures">
      <Figure name="Last arrival" note={tables.length > 0 && `${counted(filesToday, "file")} in 24 hours`}>
        <Ago time={last_arrival} otherwise={tables.length > 0 ? "never" : "unknown"} />
      </Figure>
      <Figure
        name="Last merge"
        note={
          next_merge ? (
            <>
              Next <Ago time={next_merge} />
            </>
          ) : (
            "None is scheduled"
          )
        }
      >
        <Ago time={last_merge} otherwise={replication.warehouse_known ? "never" : "unknown"} />
      </Figure>
      <Figure
        name="Waiting for a merge"
        note={
          waiting?.oldest ? (
            <>
              Oldest <Ago time={waiting.oldest} />
            </>
          ) : (
            waiting && last_merge && "Every file is merged"
          )
        }
      >
        {waiting ? counted(waiting.files, "file") : unknown}
      </Figure>
      <Figure
        name="Dead letters"
        note={quarantined_files !== null && `${counted(quarantined_files, "file")} in quarantine`}
      >
        {dead_letters ? <Link href={pathOf(id, "dead-letters")}>{atLeast(dead_letters)}</Link> : unknown}
      </Figure>
    </dl>
  );
}

function Tables({ replication: { tables } }: Props): ReactNode {
  return (
    <Card title="Tables">
      {tables.length === 0 ? (
        <Empty icon={Table2} title="The tables are not known" />
      ) : (
        <Table
          grid
          name="Tables"
          rows={tables}
          columns={[
            { name: "Table", cell: ({ table }) => <code>{table}</code> },
            {
              name: "Rows in state",
              kind: "number",
              cell: ({ state_rows }) => (state_rows === null ? <None /> : number(state_rows)),
            },
            {
              name: "Log files",
              kind: "number",
              cell: ({ files, files_estimated }) => `${files_estimated ? "about " : ""}${number(files)}`,
            },
            { name: "Last arrival", kind: "time", cell: ({ last_arrival }) => <Ago time={last_arrival} /> },
            {
              name: "Last merge",
              kind: "time",
              cell: ({ merged_at }) => <Ago time={merged_at} otherwise="–" />,
            },
            { name: "Last 24 hours", cell: (table) => <ArrivalsSparkline tables={[table]} /> },
          ]}
        />
      )}
    </Card>
  );
}

function EventTables({ replication: { event_tables } }: Props): ReactNode {
  if (event_tables.length === 0) return null;
  return (
    <Card title="Event tables" about="What the forwarding rules have made of tracking calls.">
      <Table
        grid
        name="Event tables"
        rows={event_tables}
        columns={[
          { name: "Table", cell: ({ table }) => <code>{table}</code> },
          { name: "Rows", kind: "number", cell: ({ rows }) => number(rows) },
        ]}
      />
    </Card>
  );
}

function Details({ replication }: Props): ReactNode {
  return (
    <>
      <WatchedJob replication={replication.id} />
      <FirstSteps replication={replication} />
      <Figures replication={replication} />
      <div className="columns">
        <Arrivals replication={replication} />
        <Merges replication={replication} />
      </div>
      {replication.documents.includes("UserSegment") && <Segments replication={replication} />}
      <Tables replication={replication} />
      <EventTables replication={replication} />
      <RecentJobs replication={replication.id} />
    </>
  );
}

function Settings({ replication }: Props): ReactNode {
  const { id, type, status, bucket, config_file, documents, next_sync } = replication;
  const maySync = useSession().isOperator && status === "ACTIVE" && !next_sync;
  const sync = `/new-synchronization?${new URLSearchParams({ replication: id })}`;
  return (
    <Card
      title="Settings"
      actions={
        maySync && (
          <LinkButton small href={sync}>
            New Initial Synchronization
          </LinkButton>
        )
      }
    >
      <Facts
        facts={{
          Id: <code>{id}</code>,
          Warehouse: warehouseName(type),
          Bucket: bucket && <code>{bucket}</code>,
          Configuration: config_file && <code>{config_file}</code>,
          "Document types": <Tags names={documents} />,
          "Next synchronization": next_sync && (
            <>
              Possible from <Time time={next_sync} />
            </>
          ),
        }}
      />
    </Card>
  );
}

export function OverviewPage({ replication }: Props): ReactNode {
  const { id, name, type, checked_at, problems } = replication;
  const { isOperator } = useSession();
  const { buttons, outcome } = useControls(replication);
  const check = useAction({
    mutationFn: () => request("GET", `${pathOf(id)}?fresh=true`),
    onSettled: refresh,
  });
  return (
    <>
      <PageHeader
        title={name}
        badge={<StatusBadge replication={replication} />}
        about={
          <>
            {warehouseName(type)} · checked <Ago time={checked_at} otherwise="not yet" />{" "}
            <Button
              small
              tone="quiet"
              icon={RefreshCw}
              title="Check again"
              aria-label="Check again"
              busy={check.isPending}
              onClick={() => check.mutate()}
            />
          </>
        }
      >
        {isOperator && type && buttons}
      </PageHeader>
      {problems.length > 0 && (
        <Notice
          tone={checked_at ? "bad" : "info"}
          title={checked_at ? counted(problems.length, "problem") : "Still checking"}
        >
          <Problems problems={problems} />
        </Notice>
      )}
      <Failure title="Couldn't check it" error={check.error} />
      {outcome}
      {type && <Details replication={replication} />}
      <Settings replication={replication} />
    </>
  );
}
