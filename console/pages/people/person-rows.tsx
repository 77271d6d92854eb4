import { Table2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { number } from "../../../shared/base/numbers.js";
import type { Person } from "../../contract/people.js";
import { usePageNumber, useParameter } from "../address.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { Switcher } from "../components/fields.js";
import { Empty } from "../components/states.js";
import { None, paged, Table } from "../components/table.js";

const PER_PAGE = 10;

export function PersonRows({ tables: all }: Pick<Person, "tables">): ReactNode {
  const tables = all.filter(({ total }) => total > 0);
  const [wanted, choose] = useParameter("table", { replace: true, drop: ["rows"] });
  const [isWhole, setWhole] = useState(false);
  const paging = usePageNumber("rows");
  const chosen = tables.find(({ table }) => table === wanted) ?? tables[0];
  if (!chosen)
    return (
      <Card title="Rows">
        <Empty icon={Table2} title="No table has a row of theirs" />
      </Card>
    );
  const { table, columns, rows, total } = chosen;
  const { items, pager } = paged("rows", rows, paging, PER_PAGE);
  return (
    <Card
      title="Rows"
      about={
        total > rows.length &&
        `The first ${number(rows.length)} of ${number(total)}. The export has them all.`
      }
      actions={
        <Button small onClick={() => setWhole(!isWhole)}>
          {isWhole ? "Shorten long values" : "Show whole values"}
        </Button>
      }
    >
      <div className="body">
        <Switcher
          name="Table"
          value={table}
          onChange={choose}
          options={tables.map(({ table, total }) => ({ value: table, label: `${table} (${number(total)})` }))}
        />
      </div>
      <div className="rows" data-whole={isWhole}>
        <Table
          grid
          name={`Rows of ${table}`}
          rows={items}
          columns={columns.map((name, index) => ({
            name,
            cell: (row: (string | null)[]) => row[index] ?? <None>NULL</None>,
          }))}
        />
      </div>
      {pager}
    </Card>
  );
}
