import { Database, Plus, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { counted } from "../../../shared/base/numbers.js";
import type { Replication } from "../../contract/replications.js";
import { usePageNumber } from "../address.js";
import { POLL_MS, useReplications } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { useSession } from "../api/session.js";
import { StatusBadge } from "../components/badge.js";
import { LinkButton } from "../components/button.js";
import { PageHeader } from "../components/page-header.js";
import { Empty, Loaded } from "../components/states.js";
import { None, paged, Table } from "../components/table.js";
import { Ago } from "../components/time.js";
import { atLeast, sentence, warehouseName } from "../format.js";
import { ArrivalsSparkline } from "../replication/arrivals.js";

const WARNINGS_SHOWN = 3;

function Troubles({
  id,
  problems,
  warnings,
  dead_letters: letters,
  quarantined_files,
}: Replication): ReactNode {
  const [first, ...further] = problems;
  const others = [
    further.length > 0 && (
      <Link key="problems" href={pathOf(id)}>
        {counted(further.length, "more problem")}
      </Link>
    ),
    letters && letters.count > 0 && (
      <Link key="letters" href={pathOf(id, "dead-letters")}>
        {atLeast(letters)} dead letter{letters.count > 1 && "s"}
      </Link>
    ),
    quarantined_files && <span key="files">{counted(quarantined_files, "file")} in quarantine</span>,
    warnings.length > WARNINGS_SHOWN && (
      <Link key="warnings" href={pathOf(id)}>
        {counted(warnings.length - WARNINGS_SHOWN, "more warning")}
      </Link>
    ),
  ].filter(Boolean);
  if (!first && warnings.length + others.length === 0) return <None>None</None>;
  return (
    <>
      {first && <p className="fault clamped breaks">{sentence(first.cause)}</p>}
      {warnings.slice(0, WARNINGS_SHOWN).map((warning) => (
        <p key={warning} className="clamped breaks">
          {sentence(warning)}
        </p>
      ))}
      <p className="inline">{others}</p>
    </>
  );
}

function List({ replications }: { replications: readonly Replication[] }): ReactNode {
  const { items, pager } = paged("replications", replications, usePageNumber());
  if (items.length === 0) return <Empty icon={Database} title="No replications yet" />;
  return (
    <>
      <Table
        name="Replications"
        rows={items}
        keyOf={({ id }) => id}
        columns={[
          {
            name: "Name",
            cell: ({ id, name }) => (
              <Link className="replication-name" href={pathOf(id)}>
                {name}
              </Link>
            ),
          },
          { name: "Status", cell: (one) => <StatusBadge replication={one} /> },
          { name: "Type", cell: ({ type }) => warehouseName(type) },
          {
            name: "Last arrival",
            kind: "time",
            cell: (one) => (
              <>
                <Ago time={one.last_arrival} otherwise={one.tables.length > 0 ? "never" : "unknown"} />
                <ArrivalsSparkline tables={one.tables} />
              </>
            ),
          },
          {
            name: "Last merge",
            kind: "time",
            cell: (one) => (
              <>
                <p>
                  <Ago time={one.last_merge} otherwise={one.warehouse_known ? "never" : "unknown"} />
                </p>
                {one.waiting && <small className="muted">{counted(one.waiting.files, "file")} waiting</small>}
              </>
            ),
          },
          { name: "Problems", cell: (one) => <Troubles {...one} /> },
        ]}
      />
      {pager}
    </>
  );
}

export function ReplicationsPage(): ReactNode {
  const query = useReplications({ refetchInterval: POLL_MS });
  return (
    <>
      <PageHeader title="Replications" about="Each keeps one warehouse in step with a datamart.">
        {useSession().isOperator && (
          <>
            <LinkButton href="/new-synchronization" icon={RefreshCw}>
              New Initial Synchronization
            </LinkButton>
            <LinkButton href="/new-replication" icon={Plus} tone="primary">
              New Replication
            </LinkButton>
          </>
        )}
      </PageHeader>
      <div className="card">
        <Loaded query={query} what="the replications">
          {(replications) => <List replications={replications} />}
        </Loaded>
      </div>
    </>
  );
}
