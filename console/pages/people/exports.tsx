// An export may arrive when the page shows someone else, so its file and its message say whose it is.
import { type ReactNode, useState } from "react";
import type { Outcome } from "../../contract/common.js";
import type { Who } from "../../contract/people.js";
import { pathOf, respond } from "../api/request.js";
import { download } from "../components/code.js";
import { type Ended, OutcomeNotice } from "../components/outcome.js";
import { nameOf } from "./search.js";

async function save(replication: string, who: Who): Promise<Ended> {
  const response = await respond("POST", pathOf(replication, "people", "export"), who);
  const file = `person-${who.value.replace(/[^\p{L}\p{N}@.-]+/gu, "_").slice(0, 80)}.json`;
  download(file, await response.blob());
  const outcome: Outcome = JSON.parse(response.headers.get("martsync-outcome") ?? "");
  return { ...outcome, summary: `Saved as ${file}.` };
}

export interface Exports {
  notices: ReactNode;
  isRunning(who: Who): boolean;
  start(who: Who): void;
  clear(): void;
}

export function useExports(replication: string): Exports {
  const [byName, setByName] = useState<ReadonlyMap<string, Ended>>(new Map());
  return {
    notices: [...byName].map(([name, ended]) => (
      <OutcomeNotice key={name} name={`Export of ${name}`} ended={ended} />
    )),
    isRunning: (who) => byName.get(nameOf(who))?.state === "running",
    start(who) {
      const show = (ended: Ended) => setByName((old) => new Map(old).set(nameOf(who), ended));
      show({ state: "running", warnings: [] });
      save(replication, who).then(show, ({ message }: Error) =>
        show({ state: "failed", error: message, warnings: [] }),
      );
    },
    clear: () => setByName(new Map()),
  };
}
