import { Download, FileCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { number, sum } from "../../../shared/base/numbers.js";
import type { Receipt } from "../../contract/people.js";
import type { Replication } from "../../contract/replications.js";
import { usePageNumber, useParameter } from "../address.js";
import { useGet, usePageOf } from "../api/queries.js";
import { pathOf } from "../api/request.js";
import { Button } from "../components/button.js";
import { Card, Facts } from "../components/card.js";
import { download } from "../components/code.js";
import { TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { PageHeader } from "../components/page-header.js";
import { PagedList } from "../components/paged-list.js";
import { Empty, ForOperators, Loaded } from "../components/states.js";
import { None, Table } from "../components/table.js";
import { Time } from "../components/time.js";
import { label } from "../format.js";
import { Counts } from "../jobs/job-result.js";
import { PeopleFrame } from "./people-frame.js";

export function ReceiptCard({ replication, id }: { replication: string; id: string }): ReactNode {
  const query = useGet<Receipt>(pathOf(replication, "receipts", id));
  const save = () =>
    download(
      `receipt-${id}.json`,
      new Blob([JSON.stringify(query.data, null, 2)], { type: "application/json" }),
    );
  return (
    <Card
      title="Receipt"
      about={id}
      actions={
        query.data && (
          <Button small icon={Download} onClick={save}>
            Download
          </Button>
        )
      }
    >
      <Loaded query={query} what="the receipt">
        {({ action, reference, by, doubtful, resumed, requested_at, finished_at, ids, people, removed }) => (
          <>
            <Facts
              facts={{
                Action: label(action),
                Reference: reference,
                "Erased by": by ?? <None>Not recorded</None>,
                "Doubtful ids left alone": doubtful > 0 && number(doubtful),
                Counts: resumed && "Of the run that finished it, which took up interrupted or other work",
                Requested: <Time time={requested_at} />,
                Finished: <Time time={finished_at} />,
                "Named, as SHA-256": ids.map(({ kind, digest }) => (
                  <p key={digest}>
                    <None>{kind}</None> <code>{digest}</code>
                  </p>
                )),
              }}
            />
            <Counts name="Ids" counts={people} />
            <Counts name="Removed" counts={removed} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function ReceiptPage({ replication, id }: { replication: Replication; id: string }): ReactNode {
  return (
    <>
      <PageHeader
        title="Erasure receipt"
        within={replication.name}
        back={{ href: pathOf(replication.id, "people", "receipts"), name: "Erasure receipts" }}
      />
      <ForOperators why="Viewers see no personal data.">
        <ReceiptCard replication={replication.id} id={id} />
      </ForOperators>
    </>
  );
}

function Receipts({ replication }: { replication: string }): ReactNode {
  const paging = usePageNumber();
  const [reference, setReference] = useParameter("reference", { drop: ["page"] });
  const [typed, bind] = useValues({ reference });
  const query = usePageOf<Receipt>(pathOf(replication, "receipts"), paging[0], { filter: { reference } });
  const total = (counts: Record<string, number>) => number(sum(Object.values(counts)));
  return (
    <div className="card">
      <Form className="search single" error={null} onSubmit={() => setReference(typed.reference.trim())}>
        <TextField label="Reference" {...bind("reference")} />
        <div className="actions">
          <Button type="submit">Search</Button>
        </div>
      </Form>
      <PagedList
        what="the receipts"
        query={query}
        paging={paging}
        empty={
          <Empty
            icon={FileCheck}
            title={reference ? "No receipt has this reference" : "Nobody has been erased"}
          >
            Each finished erasure leaves a receipt here.
          </Empty>
        }
      >
        {(receipts) => (
          <Table
            name="Receipts"
            rows={receipts}
            keyOf={({ id }) => id}
            columns={[
              {
                name: "Finished",
                kind: "time",
                cell: ({ id, finished_at }) => (
                  <Link href={pathOf(replication, "people", "receipts", id)}>
                    <Time time={finished_at} />
                  </Link>
                ),
              },
              { name: "Action", cell: ({ action }) => label(action) },
              { name: "Reference", cell: ({ reference }) => reference ?? <None /> },
              { name: "By", cell: ({ by }) => by ?? <None /> },
              { name: "Ids", kind: "number", cell: ({ people }) => total(people) },
            ]}
          />
        )}
      </PagedList>
    </div>
  );
}

export function ReceiptsPage({ replication }: { replication: Replication }): ReactNode {
  return (
    <PeopleFrame replication={replication}>
      <Receipts replication={replication.id} />
    </PeopleFrame>
  );
}
