import { History } from "lucide-react";
import type { ReactNode } from "react";
import type { Timeline, Who } from "../../contract/people.js";
import { counted } from "../../numbers.js";
import { usePageNumber } from "../address.js";
import { PAGE_SIZE } from "../api/queries.js";
import { Badge, type Tone } from "../components/badge.js";
import { Card } from "../components/card.js";
import { PagedList } from "../components/paged-list.js";
import { Empty } from "../components/states.js";
import { Table } from "../components/table.js";
import { Time } from "../components/time.js";
import { label, sentence } from "../format.js";
import { usePeopleQuery } from "./search.js";

// Each request works the whole timeline out, which a warehouse bills for.
const AT_ONCE = 50 * PAGE_SIZE;
const FATE_TONES: Partial<Record<string, Tone>> = {
  state: "good",
  deleted: "bad",
  not_merged: "info",
};

export function PersonTimeline({ replication, who }: { replication: string; who: Who }): ReactNode {
  const paging = usePageNumber("timeline");
  const start = (paging[0] - 1) * PAGE_SIZE;
  const first = start % AT_ONCE;
  const query = usePeopleQuery<Timeline>(
    replication,
    "timeline",
    { ...who, offset: start - first, limit: AT_ONCE },
    ({ items, total }) => ({
      items: items.slice(first, first + PAGE_SIZE),
      more: start + PAGE_SIZE < total,
      total,
    }),
  );
  const records = query.data ? counted(query.data.total, "record") : "Their records";
  return (
    <Card title="Timeline" about={`${records} in the log, oldest first, and what became of each.`}>
      <PagedList
        what="the timeline"
        query={query}
        paging={paging}
        empty={<Empty icon={History} title="The log has no record of theirs" />}
      >
        {(entries) => (
          <Table
            name="Timeline"
            rows={entries}
            columns={[
              {
                name: "Record",
                kind: "time",
                cell: ({ number, ts }) => (
                  <>
                    <p>Record {number}</p>
                    <small className="muted">
                      <Time time={ts} />
                    </small>
                  </>
                ),
              },
              {
                name: "Operation",
                cell: ({ op, table, key, user_point_id }) => (
                  <>
                    <p>
                      <b>{op}</b> <code>{table}</code>
                    </p>
                    <small className="muted breaks">{key || user_point_id}</small>
                  </>
                ),
              },
              { name: "Fate", cell: ({ fate }) => <Badge tone={FATE_TONES[fate]}>{label(fate)}</Badge> },
              { name: "Why", cell: ({ explanation }) => sentence(explanation) },
            ]}
          />
        )}
      </PagedList>
    </Card>
  );
}
