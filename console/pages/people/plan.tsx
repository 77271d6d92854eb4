// Whom a request leads to: what goes and why, and what is in doubt. The page and the erasure's dialog both show it.
import type { ReactNode } from "react";
import type { Identifier, Person } from "../../contract/people.js";
import { Tags } from "../components/badge.js";
import { Button } from "../components/button.js";
import { Facts } from "../components/card.js";
import { Notice } from "../components/notice.js";
import { type Column, Table } from "../components/table.js";
import { sentence } from "../format.js";

type Decided = Person["doubtful"][number];

const ID_KINDS: Record<Decided["kind"], { text: string; namedAs?: Identifier["kind"] }> = {
  user_point: { text: "User point", namedAs: "user_point" },
  user: { text: "User id", namedAs: "user_id" },
  anonymous: { text: "Anonymous id", namedAs: "anonymous_id" },
  device: { text: "Device's anonymous calls", namedAs: "anonymous_id" },
  dead_letter: { text: "Dead letter" },
};

const COLUMNS: Column<Decided>[] = [
  {
    name: "Id",
    cell: ({ kind, id }) => (
      <>
        <p>
          <code className="breaks">{id}</code>
        </p>
        <small className="muted">{ID_KINDS[kind].text}</small>
      </>
    ),
  },
  { name: "Why", cell: ({ reason }) => <span className="breaks">{sentence(reason)}</span> },
];

export function Plan({
  person,
  onTake,
}: {
  person: Person;
  onTake(identifier: Identifier): void;
}): ReactNode {
  const { people, taken, doubtful, not_found } = person;
  function take({ kind, id }: Decided): ReactNode {
    const { namedAs } = ID_KINDS[kind];
    return (
      namedAs && (
        <Button small once aria-label={`Take ${id}`} onClick={() => onTake({ kind: namedAs, value: id })}>
          Take
        </Button>
      )
    );
  }
  return (
    <>
      {people.length > 1 && (
        <Notice tone="warning">This request takes {people.length} people who were never merged.</Notice>
      )}
      {people.map(({ survivor, user_points }) => {
        const merged = user_points.filter((id) => id !== survivor);
        return (
          <Facts
            key={survivor}
            facts={{
              "User point": <code>{survivor}</code>,
              "Merged into it": merged.length > 0 && <Tags names={merged} />,
            }}
          />
        );
      })}
      {taken.length > 0 && <Table name="Ids that are taken" rows={taken} columns={COLUMNS} />}
      {doubtful.length > 0 && (
        <>
          <Notice tone="warning" title="Doubtful">
            <p>
              These may be someone else's, so they are neither exported nor erased. Take each one that you
              know to be theirs.
            </p>
          </Notice>
          <Table
            name="Doubtful ids"
            rows={doubtful}
            keyOf={({ kind, id }) => `${kind} ${id}`}
            columns={[...COLUMNS, { name: "Actions", kind: "actions", cell: take }]}
          />
        </>
      )}
      {not_found.length > 0 && <Facts facts={{ "Nothing is held for": <Tags names={not_found} /> }} />}
    </>
  );
}
