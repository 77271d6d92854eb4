import { Plus, Route, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "../../../shared/base/numbers.js";
import type { Replication } from "../../contract/replications.js";
import type { Rule } from "../../contract/streams.js";
import { usePageNumber } from "../address.js";
import { useGet } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Button, LinkButton } from "../components/button.js";
import { Confirm } from "../components/dialog.js";
import { Empty, Loaded } from "../components/states.js";
import { None, paged, Table } from "../components/table.js";
import { toast } from "../components/toasts.js";
import { describe } from "./rule-values.js";
import { StreamsHeader } from "./streams-header.js";

function Takes({ only, except, require_consent = [] }: Rule): ReactNode {
  const parts = Object.entries({
    "Only if": only && describe(only),
    Unless: except && describe(except),
    "With consent to": require_consent.join(" and "),
  }).filter(([, text]) => text);
  if (parts.length === 0) return <None>Every call</None>;
  return parts.map(([word, text]) => (
    <p key={word}>
      <None>{word}</None> {text}
    </p>
  ));
}

function Actions({
  replication,
  rule: { id, schema, revision },
}: {
  replication: string;
  rule: Rule;
}): ReactNode {
  return (
    <div className="actions">
      <LinkButton small href={pathOf(replication, "streams", "rules", id)} aria-label={`Edit ${id}`}>
        Edit
      </LinkButton>
      <Confirm
        trigger={<Button small icon={Trash2} aria-label={`Remove ${id}`} title="Remove" />}
        title={`Remove the rule ${id}?`}
        verb="Remove the rule"
        change={() => request("DELETE", `${pathOf(replication, "rules", id)}?revision=${revision}`)}
        onDone={() => toast(`The rule ${id} was removed`)}
      >
        <p>
          This destroys the rule's settings. Its tables in <code>{schema}</code> keep their rows, and get no
          new ones from it.
        </p>
      </Confirm>
    </div>
  );
}

export function RulesPage({ replication }: { replication: Replication }): ReactNode {
  const { isOperator } = useSession();
  const query = useGet<Rule[]>(pathOf(replication.id, "rules"));
  const { items, pager } = paged("rules", query.data ?? [], usePageNumber());
  const table = (
    <Table
      name="Forwarding rules"
      rows={items}
      keyOf={({ id }) => id}
      columns={[
        {
          name: "Rule",
          cell: ({ id, defined_in }) => (
            <>
              <p>
                <b>{id}</b>
              </p>
              {defined_in === "configuration" && <small className="muted">Configuration</small>}
              {defined_in === "default" && <small className="muted">Default</small>}
            </>
          ),
        },
        { name: "Source", cell: ({ source }) => source ?? <None>All</None> },
        {
          name: "Tables",
          cell: ({ schema, table, partition_column }) => (
            <>
              <p>
                <code>
                  {schema}.{table ?? "*"}
                </code>
              </p>
              <small className="muted">By {partition_column}</small>
            </>
          ),
        },
        { name: "Takes", cell: (rule) => <Takes {...rule} /> },
        {
          name: "Keeps",
          kind: "time",
          cell: ({ retention_days: days }) => (days ? counted(days, "day") : <None>For ever</None>),
        },
        isOperator && {
          name: "Actions",
          kind: "actions",
          cell: (rule) =>
            rule.defined_in !== "configuration" && <Actions replication={replication.id} rule={rule} />,
        },
      ]}
    />
  );
  return (
    <>
      <StreamsHeader replication={replication}>
        <LinkButton tone="primary" icon={Plus} href={pathOf(replication.id, "streams", "new-rule")}>
          Create Forwarding Rule
        </LinkButton>
      </StreamsHeader>
      <div className="card">
        <Loaded query={query} what="the rules">
          {() =>
            items.length > 0 ? (
              table
            ) : (
              <Empty icon={Route} title="No forwarding rules">
                Events reach no table until a rule takes them.
              </Empty>
            )
          }
        </Loaded>
        {pager}
      </div>
    </>
  );
}
