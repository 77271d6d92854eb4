import { ChartLine } from "lucide-react";
import type { ReactNode } from "react";
import { number } from "../../../shared/base/numbers.js";
import type { Replication, SegmentSizes } from "../../contract/replications.js";
import { usePageNumber } from "../address.js";
import { useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Chart } from "../charts/chart.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { Failure } from "../components/notice.js";
import { Empty, Loaded } from "../components/states.js";
import { paged, Table } from "../components/table.js";
import { Ago } from "../components/time.js";
import { compact, day, warehouseName } from "../format.js";
import { useStartJob } from "../jobs/watched-job.js";

// As many as there are colours that are easy to tell apart.
const AT_ONCE = 6;
const WEEK = 7;
const RECOUNT_POLL_MS = 5000;

function changeOf(members: readonly number[]): string {
  const change = (members.at(-1) ?? 0) - (members.at(-1 - WEEK) ?? 0);
  return `${change > 0 ? "+" : ""}${number(change)}`;
}

function Sizes({ days, segments }: SegmentSizes): ReactNode {
  const { items, pager } = paged("segments", segments, usePageNumber("segments"), AT_ONCE);
  const series = items.map(({ segment_id, name, members }, index) => ({
    // Two segments may have one name.
    name: name ? `${name} (${segment_id})` : segment_id,
    members,
    color: `var(--series-${index})`,
  }));
  return (
    <div className="split">
      <Chart
        name="Members of each segment, by day"
        kind="line"
        series={series}
        points={days.map((date, index) => ({
          tick: day(date),
          title: date,
          values: series.map(({ members }) => members[index] ?? 0),
        }))}
        format={number}
        formatTick={compact}
      />
      <div>
        <Table
          grid
          name="Segments"
          rows={series}
          columns={[
            {
              name: "Segment",
              cell: ({ name, color }) => (
                <>
                  <i className="swatch" style={{ background: color }} /> {name}
                </>
              ),
            },
            { name: "Members", kind: "number", cell: ({ members }) => number(members.at(-1) ?? 0) },
            { name: `In ${WEEK} days`, kind: "number", cell: ({ members }) => changeOf(members) },
          ]}
        />
        {pager}
      </div>
    </div>
  );
}

export function Segments({ replication: { id, type, last_merge } }: { replication: Replication }): ReactNode {
  const { isOperator } = useSession();
  // The server counts again by itself where that is free.
  const isFree = type === "duckdb";
  const query = useGet<SegmentSizes>(pathOf(id, "segments"), {
    refetchInterval: ({ state }) =>
      isFree && last_merge !== null && state.data?.stale === true && RECOUNT_POLL_MS,
  });
  const { counted_at = null, stale = false } = query.data ?? {};
  const count = useStartJob(id);
  return (
    <Card
      title="Segment sizes"
      about={
        <>
          Members at each day's end, largest first.{" "}
          {counted_at && (
            <>
              Counted <Ago time={counted_at} />
              {stale && ", before the last merge"}.
            </>
          )}
          {isOperator && !isFree && stale && ` ${warehouseName(type)} bills for a count.`}
        </>
      }
      actions={
        isOperator &&
        !isFree &&
        stale && (
          <Button small busy={count.isPending} onClick={() => count.mutate({ path: "segments/count" })}>
            Count now
          </Button>
        )
      }
    >
      <Failure error={count.error} />
      <Loaded query={query} what="the segment sizes">
        {(sizes) =>
          sizes.segments.length > 0 ? (
            <Sizes {...sizes} />
          ) : (
            <Empty icon={ChartLine} title={counted_at ? "No segment has members yet" : "Not counted yet"}>
              Sizes come from the history of segments, which each merge adds to.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
