import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Estimate as Bills } from "../../contract/replications.js";
import { useGet } from "../api/queries.js";
import { Card } from "../components/card.js";
import { TextField } from "../components/fields.js";
import { type Bound, partsOf } from "../components/form.js";
import { Notice, Warnings } from "../components/notice.js";
import { Loaded } from "../components/states.js";
import { Table } from "../components/table.js";
import { label, sentence, type Warehouse } from "../format.js";

export type Traffic = Record<"messages_per_second" | "message_bytes", string>;

const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

function Bill({ bills, delivery }: { bills: Bills; delivery: string }): ReactNode {
  const { push, pull, choose, note, not_included } = bills;
  const rows = [
    ...push.lines.map(({ item, dollars }, index) => ({
      item,
      push: dollars,
      pull: pull.lines[index]?.dollars ?? 0,
    })),
    { item: "Total", push: push.total, pull: pull.total },
  ];
  return (
    <>
      <Table
        grid
        name="Dollars a month"
        rows={rows}
        columns={[
          { name: "Item", cell: ({ item }) => label(item) },
          { name: "Push", kind: "number", cell: (row) => DOLLARS.format(row.push) },
          { name: "Pull", kind: "number", cell: (row) => DOLLARS.format(row.pull) },
        ]}
      />
      <Notice tone="neutral" title={`${label(choose)} is cheaper at this rate`}>
        <p>
          {note} Not included: {not_included.join("; ")}.
        </p>
      </Notice>
      <Warnings
        warnings={(delivery === "pull" ? pull : push).needs.map(
          (need) => `this rate needs ${need} in Terraform`,
        )}
      />
    </>
  );
}

interface Props {
  warehouse: Warehouse;
  delivery: string;
  traffic: Bound<Traffic>;
}

export function Estimate({ warehouse, delivery, traffic }: Props): ReactNode {
  const bind = partsOf(traffic);
  const query = useGet<Bills>(`/estimate?${new URLSearchParams({ warehouse, ...traffic.value })}`, {
    placeholderData: keepPreviousData,
  });
  const [fault] = Object.entries(query.error?.fields ?? {});
  return (
    <Card title="Monthly estimate" about="What Google Cloud would charge for delivery and the log.">
      <div className="body">
        <div className="fields">
          <TextField
            label="Messages per second"
            hint="The mean over a month."
            {...bind("messages_per_second")}
          />
          <TextField label="Message bytes" hint="The mean size." {...bind("message_bytes")} />
        </div>
      </div>
      {fault ? (
        <Notice tone="neutral">{sentence(`${label(fault[0])} ${fault[1]}`)}</Notice>
      ) : (
        <Loaded query={query} what="the estimate">
          {(bills) => <Bill bills={bills} delivery={delivery} />}
        </Loaded>
      )}
    </Card>
  );
}
