import { Download, Eraser, GitMerge, UserX } from "lucide-react";
import type { ReactNode } from "react";
import { counted, sum } from "../../../shared/base/numbers.js";
import type { Identifier, Person, Who } from "../../contract/people.js";
import { usePageNumber, useParameter } from "../address.js";
import { useAnnouncement } from "../components/announcer.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { Switcher } from "../components/fields.js";
import { Empty } from "../components/states.js";
import { paged, Table } from "../components/table.js";
import { Time } from "../components/time.js";
import type { Exports } from "./exports.js";
import { PersonRows } from "./person-rows.js";
import { PersonTimeline } from "./person-timeline.js";
import { Plan } from "./plan.js";
import { identifiersOf, KINDS, nameOf } from "./search.js";

function Merges({ merges }: Pick<Person, "merges">): ReactNode {
  const { items, pager } = paged("merges", merges, usePageNumber("merges"));
  return (
    <Card title="Merges" about="User points that the platform found to be the same person.">
      {merges.length === 0 ? (
        <Empty icon={GitMerge} title="None of their user points was merged" />
      ) : (
        <Table
          name="Merges"
          rows={items}
          columns={[
            { name: "When", kind: "time", cell: ({ at }) => <Time time={at} /> },
            { name: "User point", cell: ({ from }) => <code>{from}</code> },
            { name: "Merged into", cell: ({ into }) => <code>{into}</code> },
          ]}
        />
      )}
      {pager}
    </Card>
  );
}

interface Props {
  replication: string;
  who: Who;
  person: Person;
  exports: Exports;
  onTake(identifier: Identifier): void;
  onErase(): void;
}

export function PersonView({ replication, who, person, exports, onTake, onErase }: Props): ReactNode {
  const { found, doubtful, merges, tables } = person;
  const [view, setView] = useParameter("view", { replace: true });
  const filled = tables.filter(({ total }) => total > 0);
  const rows = `${counted(sum(filled.map(({ total }) => total)), "row")} in ${counted(filled.length, "table")}`;
  const kinds = [...new Set(identifiersOf(who).map(({ kind }) => KINDS[kind]))].join(", ");
  const doubts = doubtful.length > 0 ? `, and ${counted(doubtful.length, "doubtful id")}` : "";
  useAnnouncement(`Found ${found ? rows : "nobody"}${doubts}.`);
  const views = [
    { value: "", label: "Rows" },
    { value: "merges", label: `Merges (${merges.length})` },
    { value: "timeline", label: "Timeline" },
  ];
  return (
    <>
      <Card
        title={nameOf(who)}
        about={found ? `${kinds} · ${rows}` : kinds}
        actions={
          <>
            {found && (
              <Button icon={Download} busy={exports.isRunning(who)} onClick={() => exports.start(who)}>
                Export
              </Button>
            )}
            <Button icon={Eraser} onClick={onErase}>
              Erase…
            </Button>
          </>
        }
      >
        <Plan person={person} onTake={onTake} />
        {!found && doubtful.length === 0 && (
          <Empty icon={UserX} title="Nobody has this identifier">
            Check its kind. Someone who arrived after the last merge may not be found yet.
          </Empty>
        )}
      </Card>
      {found && (
        <>
          <div>
            <Switcher
              name="View"
              value={views.some(({ value }) => value === view) ? view : ""}
              onChange={setView}
              options={views}
            />
          </div>
          {view === "timeline" ? (
            <PersonTimeline replication={replication} who={who} />
          ) : view === "merges" ? (
            <Merges merges={merges} />
          ) : (
            <PersonRows tables={tables} />
          )}
        </>
      )}
    </>
  );
}
