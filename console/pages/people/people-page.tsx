import { Plus, Search, UserSearch, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useSearchParams } from "wouter";
import type { Identifier, Person, Who } from "../../contract/people.js";
import type { Replication } from "../../contract/replications.js";
import { Button } from "../components/button.js";
import { optionsOf, SelectField, TextField } from "../components/fields.js";
import { type Bound, Form, partsOf, useValues } from "../components/form.js";
import { Empty, Loaded } from "../components/states.js";
import { useJob } from "../jobs/job-state.js";
import { useWatchedJob } from "../jobs/watched-job.js";
import { EraseDialog } from "./erase-dialog.js";
import { useExports } from "./exports.js";
import { PeopleFrame } from "./people-frame.js";
import { PersonView } from "./person.js";
import { ReceiptCard } from "./receipts.js";
import { KINDS, usePeopleQuery, useSearched } from "./search.js";

const HINTS: Partial<Record<Who["kind"], string>> = {
  email: "Its usual hashes are searched for too.",
  account: "As COMPARTMENT:ID.",
  user_id: "As in tracking events.",
  anonymous_id: "As in tracking events.",
};

function ReceiptsOf({ replication, job }: { replication: string; job: string }): ReactNode {
  const { data } = useJob(replication, job);
  const receipts = data?.kind === "erase" ? data.result?.receipts : undefined;
  return receipts?.map((id) => <ReceiptCard key={id} replication={replication} id={id} />);
}

const BLANK: Identifier = { kind: "email", value: "" };

function FurtherIdentifier({
  number,
  onRemove,
  ...bound
}: Bound<Identifier> & { number: number; onRemove(): void }): ReactNode {
  const bind = partsOf(bound);
  return (
    <>
      <SelectField label={`Kind of identifier ${number}`} options={optionsOf(KINDS)} {...bind("kind")} />
      <TextField label={`Identifier ${number}`} hint={HINTS[bound.value.kind]} {...bind("value")} />
      <div className="actions">
        <Button tone="quiet" icon={X} aria-label={`Remove identifier ${number}`} onClick={onRemove} />
      </div>
    </>
  );
}

function Finder({ replication }: { replication: string }): ReactNode {
  const [who, setWho] = useSearched(replication);
  const [typed, bind, setTyped] = useValues<Required<Who>>({ ...BLANK, more: [], ...who });
  const [isErasing, setErasing] = useState(false);
  const [, setParameters] = useSearchParams();
  const [job] = useWatchedJob();
  const exports = useExports(replication);
  const query = usePeopleQuery<Person>(replication, "search", who);
  const refusal = query.error?.status === 400 ? query.error : null;
  const more = bind("more");
  function show(next: Who | null, parameters = {}): void {
    setWho(next);
    if (next) setTyped({ more: [], ...next });
    else exports.clear();
    setParameters(parameters, { replace: true });
  }
  function search(): void {
    const trimmed = ({ kind, value }: Identifier): Identifier => ({ kind, value: value.trim() });
    show({ ...trimmed(typed), more: typed.more.map(trimmed).filter(({ value }) => value) });
  }
  // Naming a doubtful id takes it.
  const take = (identifier: Identifier) => who && show({ ...who, more: [...(who.more ?? []), identifier] });
  return (
    <>
      <div className="card">
        <Form className="search" error={refusal} onSubmit={search}>
          <SelectField label="Search by" options={optionsOf(KINDS)} {...bind("kind")} />
          <TextField label="Identifier" hint={HINTS[typed.kind]} {...bind("value")} />
          <div className="actions">
            <Button type="submit" tone="primary" icon={Search} busy={query.isFetching}>
              Search
            </Button>
            <Button icon={Plus} onClick={() => more.onChange([...more.value, BLANK])}>
              Add an identifier
            </Button>
            {who && (
              <Button
                onClick={() => {
                  show(null);
                  setTyped({ kind: typed.kind, value: "", more: [] });
                }}
              >
                Clear
              </Button>
            )}
          </div>
          {more.value.map((identifier, index) => (
            <FurtherIdentifier
              key={`more.${index}`}
              name={`more.${index}`}
              number={index + 2}
              value={identifier}
              onChange={(changed) => more.onChange(more.value.with(index, changed))}
              onRemove={() => more.onChange(more.value.toSpliced(index, 1))}
            />
          ))}
        </Form>
      </div>
      {exports.notices}
      {job && <ReceiptsOf replication={replication} job={job} />}
      {who && !refusal && (
        <Loaded query={query} what="the person">
          {(person) => (
            <PersonView
              {...{ replication, who, person, exports }}
              onTake={take}
              onErase={() => setErasing(true)}
            />
          )}
        </Loaded>
      )}
      {who && isErasing && (
        <EraseDialog
          replication={replication}
          who={who}
          search={query}
          onTake={take}
          onClose={() => setErasing(false)}
          onStart={({ id }) => {
            setErasing(false);
            show(null, { job: id });
          }}
        />
      )}
      {!who && !job && (
        <Empty icon={UserSearch} title="Search for a person">
          See their rows, merges and timeline, export them, or erase them. What you type stays out of
          addresses and logs.
        </Empty>
      )}
    </>
  );
}

export function PeoplePage({ replication }: { replication: Replication }): ReactNode {
  return (
    <PeopleFrame replication={replication}>
      <Finder replication={replication.id} />
    </PeopleFrame>
  );
}
