import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { counted } from "../../../shared/base/numbers.js";
import type { RulePreview as Preview } from "../../contract/streams.js";
import { pathOf, request } from "../api/request.js";
import { Card } from "../components/card.js";
import { Notice } from "../components/notice.js";
import { Loaded } from "../components/states.js";
import { Table } from "../components/table.js";
import { sentence } from "../format.js";
import { type RuleValues, settingsFrom } from "./rule-values.js";

const TYPING_MS = 350;

function Tables({ tables, other_types, partition_column, columns, left_out_stored_by }: Preview): ReactNode {
  return (
    <>
      {left_out_stored_by.length > 0 && (
        <Notice tone="warning" title="Other rules still store what this one leaves out">
          <p>
            Its filters and consent hold for its own tables only. To keep those calls out of the warehouse,
            change {left_out_stored_by.join(", ")} too.
          </p>
        </Notice>
      )}
      <Table
        grid
        name="Tables that the rule makes"
        rows={tables}
        columns={[
          { name: "Table", cell: ({ table }) => <code className="breaks">{table}</code> },
          { name: "Types", cell: ({ types }) => types.join(", ") },
        ]}
      />
      <details>
        <summary>
          {counted(columns.length, "column")}, partitioned by <code>{partition_column}</code>
        </summary>
        <Table
          grid
          name="Columns"
          rows={columns}
          columns={[
            { name: "Column", cell: ({ name }) => <code>{name}</code> },
            { name: "Type", cell: ({ type }) => type },
          ]}
        />
      </details>
      {other_types && <Notice tone="neutral">Calls of any other type are taken too.</Notice>}
    </>
  );
}

interface Props {
  replication: string;
  values: RuleValues;
  isNew: boolean;
}

export function RulePreview({ replication, values, isNew }: Props): ReactNode {
  const [settled, setSettled] = useState(values);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(values), TYPING_MS);
    return () => clearTimeout(timer);
  }, [values]);
  const settings = settingsFrom(settled);
  const query = useQuery({
    queryKey: ["preview", replication, settings],
    queryFn: () => request<Preview>("POST", pathOf(replication, "rule-previews"), settings),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  // With nothing chosen yet it would be the default rule's twin, which is no fault of the user's.
  const isBlank = isNew && (["source", "schema", "table"] as const).every((name) => settled[name] === "");
  return (
    <Card title="Preview" about="Each table appears with its first event.">
      {query.error?.status === 400 ? (
        <Notice tone="neutral" title="No tables yet">
          <p>{isBlank ? "Choose a source, a schema or a table name." : sentence(query.error.message)}</p>
        </Notice>
      ) : (
        <Loaded query={query} what="the preview">
          {(preview) => <Tables {...preview} />}
        </Loaded>
      )}
    </Card>
  );
}
