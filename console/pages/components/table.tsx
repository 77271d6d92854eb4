import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { number } from "../../../shared/base/numbers.js";
import { PAGE_SIZE } from "../api/queries.js";
import { Button } from "./button.js";

export interface Column<Row> {
  name: string;
  cell(row: Row): ReactNode;
  /** A number is set right, a time isn't broken, and actions show no heading. */
  kind?: "number" | "time" | "actions";
}

interface TableProps<Row> {
  name: string;
  rows: readonly Row[];
  /** A column that is `false` is left out. */
  columns: readonly (Column<NoInfer<Row>> | false)[];
  /** Default: the row's place. */
  keyOf?(row: Row, index: number): string | number;
  /** Keeps its columns on a phone, where other tables put each cell on a line of its own. */
  grid?: boolean;
}

export function Table<Row>({
  name,
  rows,
  columns,
  keyOf = (_, index) => index,
  grid,
}: TableProps<Row>): ReactNode {
  const shown = columns.filter((column) => column !== false);
  return (
    // The keyboard must be able to scroll it.
    <div className={grid ? "table grid" : "table"} tabIndex={grid ? 0 : undefined}>
      <table aria-label={name}>
        <thead>
          <tr>
            {shown.map(({ name, kind }) => (
              <th key={name} scope="col" className={kind && `is-${kind}`}>
                {kind === "actions" ? <span className="unseen">{name}</span> : name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf(row, index)}>
              {shown.map(({ name, kind, cell }) => (
                <td key={name} className={kind && `is-${kind}`} data-name={name}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagerProps {
  name: string;
  page: number;
  more: boolean;
  pages?: number;
  onPage(page: number): void;
}

export function Pager({ name, page, more, pages, onPage }: PagerProps): ReactNode {
  if (page === 1 && !more) return null;
  return (
    <nav className="pager" aria-label={`Pages of ${name}`}>
      <span className="muted" aria-live="polite">
        Page {number(page)}
        {pages !== undefined && ` of ${number(pages)}`}
      </span>
      <Button small icon={ChevronLeft} disabled={page === 1} onClick={() => onPage(page - 1)}>
        Previous
      </Button>
      <Button small disabled={!more} onClick={() => onPage(page + 1)}>
        Next <ChevronRight />
      </Button>
    </nav>
  );
}

/** One page of a list that is all here, and its pager. A page past the end gives the last. */
export function paged<Item>(
  name: string,
  items: readonly Item[],
  [wanted, onPage]: [number, (page: number) => void],
  size = PAGE_SIZE,
): { items: Item[]; pager: ReactNode } {
  const pages = Math.max(Math.ceil(items.length / size), 1);
  const page = Math.min(wanted, pages);
  return {
    items: items.slice((page - 1) * size, page * size),
    pager: <Pager name={name} page={page} pages={pages} more={page < pages} onPage={onPage} />,
  };
}

export function None({ children = "–" }: { children?: ReactNode }): ReactNode {
  return <span className="muted">{children}</span>;
}
