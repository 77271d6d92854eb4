import { Code2, KeyRound, Pencil, Plus, RadioTower, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "../../../shared/base/numbers.js";
import type { Replication } from "../../contract/replications.js";
import type { Source, SourceWithKey } from "../../contract/streams.js";
import { usePageNumber } from "../address.js";
import { useChange, useGet } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Badge, Tags } from "../components/badge.js";
import { Button } from "../components/button.js";
import { Card, Facts } from "../components/card.js";
import { Confirm } from "../components/dialog.js";
import { Failure } from "../components/notice.js";
import { Empty, Loaded } from "../components/states.js";
import { None, paged, Table } from "../components/table.js";
import { Ago } from "../components/time.js";
import { toast } from "../components/toasts.js";
import { SnippetDialog, SourceDialog } from "./source-dialogs.js";
import { StreamsHeader } from "./streams-header.js";

const PER_PAGE = 10;

interface Props {
  replication: string;
  source: Source;
}

function workingKeys({ keys }: Source): number {
  return keys.filter(({ revoked_at }) => revoked_at === null).length;
}

function Keys({ replication, source }: Props): ReactNode {
  const { isOperator } = useSession();
  const revoke = (key: string) => (
    <Confirm
      trigger={
        <Button small aria-label={`Revoke the key ${key}`}>
          Revoke
        </Button>
      }
      title={`Revoke a key of ${source.name}?`}
      verb="Revoke the key"
      change={() => request("DELETE", pathOf(replication, "sources", source.id, "keys", key))}
      onDone={() => toast("The key was revoked")}
    >
      <p>
        The key <code>{key}</code> stops working for good. Within a minute, calls that carry it are refused,
        and lost.
      </p>
      {workingKeys(source) === 1 && (
        <p>
          <b>It is this source's last working key.</b>
        </p>
      )}
    </Confirm>
  );
  return (
    <Table
      name={`Keys of ${source.name}`}
      rows={source.keys}
      keyOf={({ id }) => id}
      columns={[
        {
          name: "Key",
          cell: ({ id }) => (
            <>
              <None>id</None> <code>{id}</code>
            </>
          ),
        },
        {
          name: "Made",
          kind: "time",
          cell: ({ created_at }) => <Ago time={created_at} otherwise="in the configuration" />,
        },
        {
          name: "State",
          cell: ({ revoked_at }) =>
            revoked_at ? (
              <Badge>
                Revoked <Ago time={revoked_at} />
              </Badge>
            ) : (
              <Badge tone="good">Working</Badge>
            ),
        },
        isOperator && {
          name: "Actions",
          kind: "actions",
          cell: ({ id, revoked_at }) => !revoked_at && revoke(id),
        },
      ]}
    />
  );
}

interface CardProps extends Props {
  onShow(source: Source): void;
  onEdit(): void;
}

function SourceCard({ replication, source, onShow, onEdit }: CardProps): ReactNode {
  const { id, name, table_prefix, allowed_origins, allowed_types, rules, defined_in } = source;
  const path = pathOf(replication, "sources", id);
  const mayChange = useSession().isOperator && defined_in === "bucket";
  const addKey = useChange(() => request<SourceWithKey>("POST", `${path}/keys`), onShow);
  const listed = (names?: string[]) => (names ? <Tags names={names} /> : <None>Any</None>);
  const changes = (
    <>
      <Button small icon={Pencil} aria-label={`Edit ${name}`} onClick={onEdit}>
        Edit
      </Button>
      <Button small icon={KeyRound} busy={addKey.isPending} onClick={() => addKey.mutate()}>
        Add a key
      </Button>
      <Confirm
        trigger={
          <Button small icon={Trash2}>
            Remove
          </Button>
        }
        title={`Remove the source ${name}?`}
        verb="Remove the source"
        change={() => request("DELETE", `${path}?revision=${source.revision}`)}
        onDone={() => toast(`${name} was removed`)}
      >
        <p>
          This destroys its settings and its {counted(workingKeys(source), "working key")}. Within a minute,
          its calls are refused. The events that it has sent stay.
        </p>
      </Confirm>
    </>
  );
  return (
    <Card
      title={name}
      about={
        <>
          <code>{id}</code>
          {defined_in === "configuration" && " · defined in the configuration"}
        </>
      }
      actions={
        <>
          <Button small icon={Code2} onClick={() => onShow(source)}>
            Snippet
          </Button>
          {mayChange && changes}
        </>
      }
    >
      <Failure title="No key was added" error={addKey.error} />
      <Facts
        facts={{
          "Forwarding rules":
            rules.length > 0 ? (
              <Tags names={rules} />
            ) : (
              <span className="fault">None, so its events reach no table</span>
            ),
          "Table prefix": <code>{table_prefix}</code>,
          "Allowed origins": listed(allowed_origins),
          "Allowed types": listed(allowed_types),
        }}
      />
      <Keys replication={replication} source={source} />
    </Card>
  );
}

export function SourcesPage({ replication }: { replication: Replication }): ReactNode {
  const { id } = replication;
  const query = useGet<Source[]>(pathOf(id, "sources"));
  const { items, pager } = paged("sources", query.data ?? [], usePageNumber(), PER_PAGE);
  const [shown, show] = useState<Source>();
  // The id of the source whose form is open. Empty for a new one.
  const [edited, edit] = useState<string>();
  function onSaved(source: Source | SourceWithKey): void {
    edit(undefined);
    if ("write_key" in source) show(source);
    else toast(`${source.name} was saved`);
  }
  return (
    <>
      <StreamsHeader replication={replication}>
        <Button tone="primary" icon={Plus} onClick={() => edit("")}>
          New source
        </Button>
      </StreamsHeader>
      <Loaded query={query} what="the sources">
        {() =>
          items.length > 0 ? (
            items.map((source) => (
              <SourceCard
                key={source.id}
                replication={id}
                source={source}
                onShow={show}
                onEdit={() => edit(source.id)}
              />
            ))
          ) : (
            <div className="card">
              <Empty icon={RadioTower} title="No sources yet">
                A source is a site, app or server that sends events with a write key.
              </Empty>
            </div>
          )
        }
      </Loaded>
      {pager}
      {edited !== undefined && (
        <SourceDialog
          replication={id}
          source={query.data?.find((source) => source.id === edited)}
          onSaved={onSaved}
          onClose={() => edit(undefined)}
        />
      )}
      {shown && <SnippetDialog replication={replication} source={shown} onClose={() => show(undefined)} />}
    </>
  );
}
