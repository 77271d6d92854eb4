import type { ReactNode } from "react";
import type { Replication } from "../../contract/replications.js";
import { useSession } from "../api/session.js";
import { commandFor } from "../command-line.js";
import { Card } from "../components/card.js";
import { Code } from "../components/code.js";

/** How to feed a local replication, until something has arrived. */
export function FirstSteps({ replication }: { replication: Replication }): ReactNode {
  const { dir } = useSession();
  const { type, status, last_arrival, last_merge } = replication;
  if (!dir || type !== "duckdb" || status === "ERROR" || last_arrival || last_merge) return null;
  const start = status === "PAUSED" ? "Activate it, then give" : "Give";
  return (
    <Card
      title="Feed it"
      about={`Nothing has arrived yet. ${start} it a file of operations or tracking calls, take them over HTTP, or synchronize another replication into it.`}
    >
      <div className="body">
        <Code name="From a file" text={commandFor(replication, dir, "run operations.jsonl")} />
        <Code name="Over HTTP" text={commandFor(replication, dir, "dev")} />
      </div>
    </Card>
  );
}
