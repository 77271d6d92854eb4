import type { ReactNode } from "react";
import { Link } from "wouter";
import { number } from "../../../shared/base/numbers.js";
import type { Job, JobResult as Result } from "../../contract/jobs.js";
import { pathOf } from "../api/request.js";
import { Badge } from "../components/badge.js";
import { Facts } from "../components/card.js";
import { type Column, Table } from "../components/table.js";
import { bytes, label, sentence } from "../format.js";

const CHECK_TONES = { passed: "good", failed: "bad", skipped: "neutral" } as const;
const tableName: Column<{ table: string }> = { name: "Table", cell: ({ table }) => <code>{table}</code> };

function figures<Key extends string>(...keys: Key[]): Column<Record<Key, number>>[] {
  return keys.map((key) => ({
    name: label(key),
    kind: "number",
    cell: (row) => (key === "bytes_billed" ? bytes : number)(row[key]),
  }));
}

/** Those that are zero are left out. */
export function Counts({ name, counts }: { name: string; counts: Record<string, number> }): ReactNode {
  const entries = Object.entries(counts).filter(([, count]) => count > 0);
  if (entries.length === 0) return null;
  return (
    <figure className="counts">
      <figcaption>{name}</figcaption>
      <dl>
        {entries.map(([key, count]) => (
          <div key={key}>
            <dt>
              <code>{key}</code>
            </dt>
            <dd>{number(count)}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}

function Checks({ checks }: Result<"doctor">): ReactNode {
  return (
    <Table
      name="Checks"
      rows={checks.toSorted((a, b) => Number(b.status === "failed") - Number(a.status === "failed"))}
      columns={[
        { name: "Check", cell: ({ name }) => <b>{name}</b> },
        { name: "Result", cell: ({ status }) => <Badge tone={CHECK_TONES[status]}>{label(status)}</Badge> },
        {
          name: "Details",
          cell: ({ cause, fix }) => (
            <>
              <p>{sentence(cause)}</p>
              {fix && (
                <p>
                  <b>Fix:</b> {sentence(fix)}
                </p>
              )}
            </>
          ),
        },
      ]}
    />
  );
}

export function Erased({ ids, tables, bucket }: Result<"erase_preview">): ReactNode {
  return (
    <>
      <Counts name="Ids" counts={ids} />
      <Counts name="Rows" counts={tables} />
      <Counts name="In the bucket" counts={bucket} />
    </>
  );
}

export function JobResult({ job }: { job: Job }): ReactNode {
  if (!job.result) return null;
  switch (job.kind) {
    case "merge":
      return (
        <Table
          grid
          name="Tables"
          rows={job.result.tables}
          columns={[tableName, ...figures("files_read", "rows_changed", "bytes_billed")]}
        />
      );
    case "verify":
      return (
        <Table
          grid
          name="Tables"
          rows={job.result.tables}
          columns={[tableName, ...figures("same", "missing", "extra", "duplicate", "differing")]}
        />
      );
    case "doctor":
      return <Checks {...job.result} />;
    case "sync":
      return <Counts name="Messages" counts={job.result.by_type} />;
    case "erase_preview":
      return <Erased {...job.result} />;
    case "erase": {
      const receipts = job.result.receipts.map((id) => (
        <p key={id}>
          <Link href={pathOf(job.replication, "people", "receipts", id)}>{id}</Link>
        </p>
      ));
      return (
        <>
          <Erased {...job.result} />
          <Facts facts={{ Receipt: receipts }} />
        </>
      );
    }
    // Their summaries say it all.
    case "replay":
    case "discard":
    case "count_segments":
      return null;
  }
}
