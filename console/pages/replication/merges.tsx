import { GitMerge, Receipt } from "lucide-react";
import type { ReactNode } from "react";
import { counted, number } from "../../../shared/base/numbers.js";
import type { MergeRun, Replication } from "../../contract/replications.js";
import { useParameter } from "../address.js";
import { POLL_MS, useGet } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Chart } from "../charts/chart.js";
import { Card } from "../components/card.js";
import { Switcher } from "../components/fields.js";
import { Empty, Loaded } from "../components/states.js";
import { bytes, compact, day, duration, utc, warehouseName } from "../format.js";

const SHOWN = 60;
const MEASURES = [
  { value: "", label: "Time", key: "seconds", format: duration, formatTick: duration },
  { value: "rows", label: "Rows", key: "rows_changed", format: number, formatTick: compact },
  { value: "bytes", label: "Bytes billed", key: "bytes_billed", format: bytes, formatTick: bytes },
] as const;
const COLORS = { complete: "var(--series-1)", unfinished: "var(--warning)", failed: "var(--bad)" };

function summary(runs: readonly MergeRun[]): string {
  const others = (["failed", "unfinished"] as const).flatMap((wanted) => {
    const count = runs.filter(({ outcome }) => outcome === wanted).length;
    return count > 0 ? `${count} ${wanted}` : [];
  });
  return [`The last ${runs.length === 1 ? "merge" : counted(runs.length, "merge")}`, ...others].join(", ");
}

export function Merges({ replication: { id, type } }: { replication: Replication }): ReactNode {
  const query = useGet<MergeRun[]>(pathOf(id, "merges"), {
    refetchInterval: 4 * POLL_MS,
    select: (runs) => runs.slice(-SHOWN),
  });
  const [chosen, choose] = useParameter("merges", { replace: true });
  const { value, label, key, ...formats } = MEASURES.find(({ value }) => value === chosen) ?? MEASURES[0];
  return (
    <Card
      title="Merges"
      about={query.data?.length ? summary(query.data) : "Whoever started them"}
      actions={<Switcher name="Measure" value={value as string} onChange={choose} options={MEASURES} />}
    >
      <Loaded query={query} what="the merges">
        {(runs) => {
          if (runs.length === 0) return <Empty icon={GitMerge} title="No merge has run yet" />;
          if (key === "bytes_billed" && runs.every((run) => run.bytes_billed === 0))
            return <Empty icon={Receipt} title={`${warehouseName(type)} billed no bytes for these merges`} />;
          return (
            <Chart
              {...formats}
              name={`${label} of each merge`}
              kind="bar"
              fractions={key === "seconds"}
              series={[{ name: label, color: COLORS.complete }]}
              points={runs.map((run) => ({
                tick: day(run.started_at),
                title: `${utc(run.started_at)}, ${run.outcome}`,
                values: [run[key]],
                color: COLORS[run.outcome],
              }))}
            />
          );
        }}
      </Loaded>
    </Card>
  );
}
