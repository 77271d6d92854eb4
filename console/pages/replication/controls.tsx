import { GitMerge, Pause, Play, ShieldCheck, Stethoscope } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Replication, Switched } from "../../contract/replications.js";
import { useChange } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { Button } from "../components/button.js";
import { Failure, Notice, Warnings } from "../components/notice.js";
import { OutcomeNotice } from "../components/outcome.js";
import { toast } from "../components/toasts.js";
import { utc } from "../format.js";
import { useStartJob } from "../jobs/watched-job.js";

type Verb = "activate" | "pause";

/** A replication's buttons, and what came of pressing one, which the page shows in another place. */
export function useControls({ id, name, status, warnings }: Replication): {
  buttons: ReactNode;
  outcome: ReactNode;
} {
  const start = useStartJob(id);
  const turn = useChange(
    (verb: Verb) => request<Switched>("POST", pathOf(id, verb)),
    (switched) => toast(`${name} is ${switched.status}`),
  );
  // Someone has mended the cause, perhaps outside the console.
  const isWell = status !== "ERROR";
  const wasWell = useRef(isWell);
  useEffect(() => {
    if (isWell && !wasWell.current) for (const action of [start, turn]) if (action.error) action.reset();
    wasWell.current = isWell;
  });
  const jobs = [
    { path: "doctor", text: "Doctor", icon: Stethoscope },
    { path: "verify", text: "Verify", icon: ShieldCheck },
    { path: "merge", text: "Merge now", icon: GitMerge },
  ];
  // An ERROR may be running or not, so it offers both.
  const verbs = ({ ACTIVE: ["pause"], PAUSED: ["activate"], ERROR: ["pause", "activate"] } as const)[status];
  const kept = status === "PAUSED" && turn.data?.backlog_kept_until;
  return {
    buttons: (
      <>
        {jobs.map(({ path, text, icon }) => (
          <Button
            key={path}
            icon={icon}
            busy={start.isPending && start.variables.path === path}
            onClick={() => start.mutate({ path })}
          >
            {text}
          </Button>
        ))}
        {verbs.map((verb, place) => (
          <Button
            // Pause turns into Activate, and keeps the focus.
            key={place}
            tone={verb === "activate" ? "primary" : "plain"}
            icon={verb === "activate" ? Play : Pause}
            busy={turn.isPending && turn.variables === verb}
            onClick={() => turn.mutate(verb)}
          >
            {verb === "activate" ? "Activate" : "Pause"}
          </Button>
        ))}
      </>
    ),
    outcome: (
      <>
        {turn.isPending && turn.variables === "activate" && (
          <Notice tone="info">Checking the bucket, warehouse, subscriptions and schema…</Notice>
        )}
        <Failure title={`Couldn't ${turn.variables} it`} error={turn.error} />
        <Failure title="The job didn't start" error={start.error} />
        {kept && (
          <Notice tone="warning">
            Pub/Sub keeps the waiting messages until {utc(kept)}. Activate it before then.
          </Notice>
        )}
        {turn.data?.status === status && turn.data.warnings.length > 0 && (
          <OutcomeNotice name={turn.variables === "pause" ? "Pause" : "Activation"} ended={turn.data} />
        )}
        <Warnings warnings={warnings} />
      </>
    ),
  };
}
