// Every operation's end is shown through this, as the library judged it.
import type { ReactNode } from "react";
import type { Outcome } from "../../contract/common.js";
import type { Job } from "../../contract/jobs.js";
import { sentence } from "../format.js";
import { useAnnouncement } from "./announcer.js";
import type { Tone } from "./badge.js";
import { Notice } from "./notice.js";

/** A job, or the answer of an operation that is over at once. */
export type Ended = Pick<Outcome, "warnings"> & Partial<Pick<Job, "state" | "outcome" | "summary" | "error">>;

export function verdictOf({ state, outcome, warnings }: Ended): { text: string; tone: Tone } {
  if (state === "running") return { text: "Running", tone: "info" };
  if (state === "failed") return { text: "Failed", tone: "bad" };
  if (state === "interrupted") return { text: "Interrupted", tone: "warning" };
  if (outcome === "nothing_done") return { text: "Nothing done", tone: "warning" };
  if (outcome === "partly_done") return { text: "Partly done", tone: "warning" };
  if (state === "findings" || warnings.length > 0) return { text: "Needs a look", tone: "warning" };
  return { text: "Succeeded", tone: "good" };
}

function linesOf({ summary, error, warnings }: Ended): string[] {
  return [...new Set([summary, error, ...warnings].flatMap((line) => (line ? sentence(line) : [])))];
}

export function OutcomeLines({ ended }: { ended: Ended }): ReactNode {
  return linesOf(ended).map((line) => (
    <p key={line} className="lines">
      {line}
    </p>
  ));
}

interface Props {
  /** What was done, such as "Merge". */
  name: string;
  ended: Ended;
  action?: ReactNode;
  children?: ReactNode;
}

export function OutcomeNotice({ name, ended, action, children }: Props): ReactNode {
  const { text, tone } = verdictOf(ended);
  const title = `${name}: ${text.toLowerCase()}`;
  useAnnouncement([`${title}.`, ...linesOf(ended)].join(" "));
  return (
    <Notice tone={tone} title={title} action={action} silent>
      <OutcomeLines ended={ended} />
      {children}
    </Notice>
  );
}
