import { History } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { counted } from "../../../shared/base/numbers.js";
import type { Timeline, Who } from "../../contract/people.js";
import { usePageNumber } from "../address.js";
import { PAGE_SIZE } from "../api/queries.js";
import { Badge, type Tone } from "../components/badge.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { SelectField, TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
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
  // Not in the address, since a key may name a person.
  const [typed, bind] = useValues({ table: "", text: "" });
  const [filter, setFilter] = useState(typed);
  const query = usePeopleQuery<Timeline>(
    replication,
    "timeline",
    { ...who, table: filter.table || undefined, text: filter.text, offset: start - first, limit: AT_ONCE },
    ({ items, total, tables }) => ({
      tables,
      items: items.slice(first, first + PAGE_SIZE),
      more: start + PAGE_SIZE < total,
      total,
    }),
  );
  // The choice stays while the next answer is on its way.
  const tables = useRef<string[]>([]);
  tables.current = query.data?.tables ?? tables.current;
  const isFiltered = filter.table !== "" || filter.text !== "";
  function apply(next: typeof filter): void {
    setFilter(next);
    if (paging[0] > 1) paging[1](1);
  }
  const records = query.data ? counted(query.data.total, "record") : "Their records";
  return (
    <Card title="Timeline" about={`${records} in the log, oldest first, and what became of each.`}>
      <Form className="search" error={null} onSubmit={() => apply(typed)}>
        <SelectField
          label="Table"
          options={[
            { value: "", label: "Every table" },
            ...tables.current.map((value) => ({ value, label: value })),
          ]}
          {...bind("table")}
          onChange={(table: string) => {
            bind("table").onChange(table);
            apply({ ...typed, table });
          }}
        />
        <TextField label="Contains" hint="Such as a segment's id, or “left segment”." {...bind("text")} />
        <div className="actions">
          <Button type="submit">Filter</Button>
        </div>
      </Form>
      <PagedList
        what="the timeline"
        query={query}
        paging={paging}
        empty={
          <Empty
            icon={History}
            title={isFiltered ? "No record matches" : "The log has no record of theirs"}
          />
        }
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
