import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { counted, number, sum } from "../../../shared/base/numbers.js";
import type { Replication } from "../../contract/replications.js";
import { Chart, Sparkline } from "../charts/chart.js";
import { Card } from "../components/card.js";
import { Empty } from "../components/states.js";
import { compact, day } from "../format.js";

const HOUR_MS = 3_600_000;

type Tables = Replication["tables"];

function filesByHour(tables: Tables): number[] {
  const hours = tables[0]?.files_by_hour ?? [];
  return hours.map((_, hour) => sum(tables.map(({ files_by_hour }) => files_by_hour[hour] ?? 0)));
}

export function ArrivalsSparkline({ tables }: { tables: Tables }): ReactNode {
  const files = filesByHour(tables);
  return files.length > 0 && <Sparkline name={`${counted(sum(files), "file")} in 24 hours`} values={files} />;
}

export function Arrivals({ replication: { tables, checked_at } }: { replication: Replication }): ReactNode {
  const files = filesByHour(tables);
  const points = files.map((count, hour) => {
    const at = Date.parse(checked_at ?? "") - (files.length - 1 - hour) * HOUR_MS;
    const tick = `${String(new Date(at).getUTCHours()).padStart(2, "0")}:00`;
    return { tick, title: `${day(at)}, ${tick} UTC`, values: [count] };
  });
  return (
    <Card title="Arrivals" about="Log files an hour, in UTC">
      {sum(files) === 0 ? (
        <Empty
          icon={Inbox}
          title={files.length > 0 ? "No file has arrived in 24 hours" : "Arrivals are not known"}
        />
      ) : (
        <Chart
          name={`Arrivals: ${counted(sum(files), "file")} in 24 hours`}
          kind="bar"
          series={[{ name: "Files", color: "var(--series-0)" }]}
          points={points}
          format={number}
          formatTick={compact}
        />
      )}
    </Card>
  );
}
