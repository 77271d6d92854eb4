import { MailCheck, RotateCcw, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { counted, sum } from "../../../shared/base/numbers.js";
import type { DeadLetterCodes } from "../../contract/dead-letters.js";
import type { Job } from "../../contract/jobs.js";
import type { Replication } from "../../contract/replications.js";
import { useParameter } from "../address.js";
import { useGet } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Tags } from "../components/badge.js";
import { Button } from "../components/button.js";
import { Card } from "../components/card.js";
import { Confirm } from "../components/dialog.js";
import { Failure } from "../components/notice.js";
import { PageHeader } from "../components/page-header.js";
import { Empty, ForOperators, Loaded } from "../components/states.js";
import { Ago } from "../components/time.js";
import { atLeast } from "../format.js";
import { useStartJob, useWatchedJob, WatchedJob } from "../jobs/watched-job.js";
import { Letters } from "./letters.js";

const MEND = "Correct the sender, or mend the bytes and ingest them.";
const ADVICE: Partial<Record<string, string>> = {
  bad_json: `The message doesn't parse. ${MEND}`,
  bad_field: `A field is missing or invalid. ${MEND}`,
  bad_id: `An id is missing or invalid. ${MEND}`,
  bad_time: "A time is missing or invalid. One in the future can be replayed once it has passed.",
  unknown_type: "This version of martsync doesn't know the type. Upgrade, then replay.",
  unknown_id_prefix: "Add the prefix to replication.technical_id_prefixes, then replay.",
  no_schema: "Version 2 messages need their schema. Set replication.schema, then replay.",
  schema_mismatch: "The messages don't fit replication.schema. Correct it, then replay.",
  bad_envelope: `A push body's data isn't base64. ${MEND}`,
  bad_avro: `An Avro record doesn't fit its type. ${MEND}`,
  too_large: "The message is over the size limit.",
  type_not_allowed: "The source doesn't allow this type. Correct the source, then replay.",
  unknown_source: "No source has this key. Correct the source, then replay.",
  too_many_tables: "A rule has reached max_tables. Raise it or drop tables, then replay.",
  table_taken: "Another table has this type's name. Rename or drop it, then replay.",
  undelivered: "Pub/Sub gave up delivering it. Mend what failed, then replay.",
  unreadable_file: "An input file is damaged or in another format.",
  damaged_letter: "A line of a dead letter file is unreadable.",
};

function ByCode({ replication, codes, more }: DeadLetterCodes & { replication: Replication }): ReactNode {
  const { id, name } = replication;
  const [code] = useParameter("code");
  const [, watch] = useWatchedJob();
  const replay = useStartJob(id);
  const chosen = codes.filter((one) => !code || one.code === code);
  const count = sum(chosen.map((one) => one.count));
  const letters = counted(count, "dead letter");
  const body = { codes: code ? [code] : undefined };
  const page = pathOf(id, "dead-letters");
  const actions = (
    <>
      <Button
        icon={RotateCcw}
        busy={replay.isPending}
        onClick={() => replay.mutate({ path: "dead-letters/replay", body })}
      >
        {code ? "Replay these" : "Replay all"}
      </Button>
      <Confirm
        trigger={<Button icon={Trash2}>{code ? "Discard these" : "Discard all"}</Button>}
        title={`Discard ${letters}?`}
        verb={`Discard ${letters}`}
        change={() => request<Job>("POST", `${page}/discard`, { ...body, at_most: count })}
        onDone={(job) => watch(job.id)}
      >
        <p>
          This destroys {letters} of <b>{name}</b> for good, payloads included. What they hold, even a DELETE,
          will never reach the tables.
        </p>
        <Tags names={chosen.map((one) => `${one.code}: ${atLeast({ ...one, more })}`)} />
        {more && (
          <p>
            There are more than were counted, so this may be refused. Then use “martsync dead-letters
            discard”.
          </p>
        )}
      </Confirm>
    </>
  );
  return (
    <div className="with-aside">
      <nav className="card codes" aria-label="Codes">
        <Link href={page} aria-current={code ? undefined : "true"}>
          <b>All codes</b> <span>{atLeast({ count: sum(codes.map((one) => one.count)), more })}</span>
        </Link>
        {codes.map((one) => (
          <Link
            key={one.code}
            href={`${page}?${new URLSearchParams({ code: one.code })}`}
            aria-current={one.code === code ? "true" : undefined}
          >
            <code>{one.code}</code> <span>{atLeast({ ...one, more })}</span>
            <small className="muted">
              newest <Ago time={one.newest} />
            </small>
          </Link>
        ))}
      </nav>
      <Card
        title={code || "All codes"}
        about={
          Object.hasOwn(ADVICE, code)
            ? ADVICE[code]
            : "Oldest first. A replay tries them again with today's configuration."
        }
        actions={useSession().isOperator && count > 0 && actions}
      >
        <Failure title="The replay didn't start" error={replay.error} />
        <ForOperators why="Payloads and reasons may hold personal data.">
          <Letters replication={id} code={code} />
        </ForOperators>
      </Card>
    </div>
  );
}

export function DeadLettersPage({ replication }: { replication: Replication }): ReactNode {
  const { id, name } = replication;
  // Counting reads every dead letter, so it isn't polled.
  const query = useGet<DeadLetterCodes>(pathOf(id, "dead-letters", "codes"));
  return (
    <>
      <PageHeader
        title="Dead letters"
        within={name}
        about={`Messages that ${name} couldn't write. They are kept until they are replayed or discarded.`}
      />
      <WatchedJob replication={id} />
      <Loaded query={query} what="the dead letters' codes">
        {(found) =>
          found.codes.length > 0 ? (
            <ByCode replication={replication} {...found} />
          ) : (
            <div className="card">
              <Empty icon={MailCheck} title="No dead letters">
                A message that can't be written appears here, with its reason.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
