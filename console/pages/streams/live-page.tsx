import { Activity, Pause, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Replication } from "../../contract/replications.js";
import type { Call, Source } from "../../contract/streams.js";
import { usePageNumber, useParameter } from "../address.js";
import { useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Badge } from "../components/badge.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { Empty, ForOperators, Loaded } from "../components/states.js";
import { None, paged, Table } from "../components/table.js";
import { Time } from "../components/time.js";
import { StreamsHeader } from "./streams-header.js";

const LIVE_POLL_MS = 3000;
const NEWEST = 100;
const REASONS: Record<Call["left_out_by"][number]["reason"], string> = {
  source: "is for another source",
  only: "takes only other calls",
  except: "leaves such calls out",
  require_consent: "needs consent that wasn't given",
  retention_days: "keeps nothing this old",
};

function Stored({ stored_in, taken_by }: Call): ReactNode {
  if (stored_in === null) return <None>Not looked up</None>;
  if (stored_in.length === 0) return <None>{taken_by.length > 0 ? "In no table yet" : "In no table"}</None>;
  return stored_in.map((table) => (
    <p key={table}>
      <code className="breaks">{table}</code>
    </p>
  ));
}

function Rules({ stored_in, taken_by, left_out_by }: Call): ReactNode {
  const isTaken = taken_by.length > 0;
  // Once a call has a table, the rules of other sources are no news.
  const refusals = left_out_by.filter(({ reason }) => !isTaken || reason !== "source");
  const isLoaded = stored_in !== null && stored_in.length > 0;
  const wanted = new Set(taken_by.map(({ table }) => table));
  const hasChanged =
    isLoaded && (wanted.size !== stored_in.length || stored_in.some((table) => !wanted.has(table)));
  return (
    <>
      {!isTaken && <Badge tone="warning">No rule takes it</Badge>}
      {taken_by.map(({ rule, table }) => (
        <p key={rule}>
          <Badge tone={stored_in?.includes(table) ? "good" : "neutral"}>{rule}</Badge>{" "}
          {!isLoaded && (
            <>
              would put it in <code className="breaks">{table}</code>
            </>
          )}
        </p>
      ))}
      <small className="inline muted">
        {refusals.map(({ rule, reason }) => (
          <span key={rule}>
            <b>{rule}</b> {REASONS[reason]}
          </span>
        ))}
        {hasChanged && <span>It was loaded under earlier rules.</span>}
      </small>
    </>
  );
}

function Calls({ replication, isFree }: { replication: string; isFree: boolean }): ReactNode {
  const [source, setSource] = useParameter("source", { drop: ["page"] });
  const [page, setPage] = usePageNumber();
  const [isHeld, setHeld] = useState(false);
  // A cloud warehouse bills for each look, so it is asked once, and the list is held meanwhile.
  const [find, setFind] = useState(false);
  // On a later page, new calls would push the rows along.
  const isLive = !isHeld && !find && page === 1;
  const sources = useGet<Source[]>(pathOf(replication, "sources")).data ?? [];
  const parameters = new URLSearchParams({
    limit: String(NEWEST),
    ...(source && { source }),
    ...(find && { find: "true" }),
  });
  const query = useGet<Call[]>(`${pathOf(replication, "calls")}?${parameters}`, {
    refetchInterval: isLive && LIVE_POLL_MS,
    refetchOnWindowFocus: isLive,
  });
  const { items, pager } = paged("calls", query.data ?? [], [page, setPage]);
  function toggle(): void {
    setHeld(isLive);
    setFind(false);
    if (page > 1) setPage(1);
  }
  const table = (
    <Table
      name="Calls"
      rows={items}
      columns={[
        {
          name: "Call",
          cell: ({ type, event, user_id, anonymous_id }) => (
            <>
              <p className="breaks">
                <b>{event ?? type}</b> {event && <None>{type}</None>}
              </p>
              <small className="muted breaks">{user_id ?? `anonymous ${anonymous_id}`}</small>
            </>
          ),
        },
        { name: "Source", cell: (call) => sources.find(({ id }) => id === call.source)?.name ?? call.source },
        { name: "Stored in", cell: (call) => <Stored {...call} /> },
        { name: "Today's rules", cell: (call) => <Rules {...call} /> },
        { name: "Received", kind: "time", cell: ({ received_at }) => <Time time={received_at} /> },
      ]}
    />
  );
  return (
    <Card
      title={
        <>
          Calls <Badge tone={isLive ? "good" : "neutral"}>{isLive ? "Live" : "Held"}</Badge>
        </>
      }
      about={`The newest ${NEWEST} in the bucket, where each is, and what today's rules make of it.`}
      actions={
        <>
          <div>
            <select aria-label="Source" value={source} onChange={({ target }) => setSource(target.value)}>
              <option value="">Every source</option>
              {sources.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </select>
          </div>
          {!isFree && (
            <Button disabled={find} title="The warehouse bills for this" onClick={() => setFind(true)}>
              Look up their tables
            </Button>
          )}
          <Button icon={isLive ? Pause : Play} onClick={toggle}>
            {isLive ? "Hold" : "Follow"}
          </Button>
        </>
      }
    >
      <Loaded query={query} what="the calls">
        {() =>
          items.length > 0 ? (
            table
          ) : (
            <Empty icon={Activity} title="Waiting for a call">
              Send one with a source's snippet, and it appears here.
            </Empty>
          )
        }
      </Loaded>
      {pager}
    </Card>
  );
}

export function LivePage({ replication }: { replication: Replication }): ReactNode {
  return (
    <>
      <StreamsHeader replication={replication} />
      <ForOperators why="Calls hold personal data.">
        <Calls replication={replication.id} isFree={replication.type === "duckdb"} />
      </ForOperators>
    </>
  );
}
