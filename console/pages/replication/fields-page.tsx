import { ListTree } from "lucide-react";
import type { ReactNode } from "react";
import type { Field, FieldPage } from "../../contract/fields.js";
import type { Replication } from "../../contract/replications.js";
import { usePageNumber, useParameter } from "../address.js";
import { useGet, usePageOf } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Badge } from "../components/badge.js";
import { PageHeader } from "../components/page-header.js";
import { PagedList } from "../components/paged-list.js";
import { Empty } from "../components/states.js";
import { Table } from "../components/table.js";
import { day, sentence } from "../format.js";

const PER_PAGE = 50;
const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 2 });

function FieldTable({ fields }: { fields: readonly Field[] }): ReactNode {
  return (
    <Table
      name="Fields"
      rows={fields}
      columns={[
        {
          name: "Path",
          cell: ({ path, drift }) => (
            <>
              <p>
                <code className="breaks">{path}</code> {drift && <Badge tone="warning">Drift</Badge>}
              </p>
              {drift && <small className="muted breaks">{sentence(drift)}</small>}
            </>
          ),
        },
        {
          name: "Table",
          cell: ({ table, event }) => (
            <>
              <p>
                <code className="breaks">{table}</code>
              </p>
              {event && <small className="muted breaks">{event}</small>}
            </>
          ),
        },
        { name: "Types", cell: ({ types }) => Object.keys(types).join(", ") },
        { name: "Share", kind: "number", cell: ({ share }) => PERCENT.format(share) },
        { name: "First seen", kind: "time", cell: ({ first_seen }) => day(first_seen) },
        { name: "Last seen", kind: "time", cell: ({ last_seen }) => day(last_seen) },
      ]}
    />
  );
}

export function FieldsPage({ replication: { id, name } }: { replication: Replication }): ReactNode {
  const [table, setTable] = useParameter("table", { drop: ["page"] });
  const paging = usePageNumber();
  const path = pathOf(id, "fields");
  // Asked apart, so that the choice stays while another table's fields are on their way.
  const tables = useGet<FieldPage>(`${path}?limit=1`).data?.tables ?? [];
  const query = usePageOf<Field>(path, paging[0], { filter: { table }, size: PER_PAGE });
  const empty = (
    <Empty icon={ListTree} title="No fields are known yet">
      Each merge samples the JSON of new records. It keeps their paths, and no values.
    </Empty>
  );
  return (
    <>
      <PageHeader
        title="Fields"
        within={name}
        about="The paths in each table's JSON, from a sample of its records."
      >
        <div>
          <select aria-label="Table" value={table} onChange={({ target }) => setTable(target.value)}>
            <option value="">Every table</option>
            {tables.map((one) => (
              <option key={one}>{one}</option>
            ))}
          </select>
        </div>
      </PageHeader>
      <div className="card">
        <PagedList what="the fields" query={query} paging={paging} empty={empty}>
          {(fields) => <FieldTable fields={fields} />}
        </PagedList>
      </div>
    </>
  );
}
