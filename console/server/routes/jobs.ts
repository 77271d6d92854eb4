import type { Mart } from "../../../shared/api.js";
import { counted, sum } from "../../../shared/base/numbers.js";
import { outcomeOf } from "../../../shared/base/outcome.js";
import { withoutSecrets } from "../../../shared/base/redact.js";
import { pageOf, paging } from "../../contract/common.js";
import { type JobKind, job } from "../../contract/jobs.js";
import type { Work } from "../jobs.js";
import type { Router } from "../router.js";

function merge(mart: Mart): Work<"merge"> {
  return async (options) => {
    const result = await mart.merge(options);
    const rows = counted(sum(result.tables.map((line) => line.rows_changed)), "row");
    const files = counted(sum(result.tables.map((line) => line.files_read)), "file");
    return {
      result,
      summary: `${rows} changed, from ${files}.`,
      error: result.failures.map(({ table, error }) => `${table}: ${error}`).join("\n"),
    };
  };
}

function verify(mart: Mart): Work<"verify"> {
  return async (options) => {
    const report = await mart.verify(options);
    const { tables, history, differences, files_damaged } = report;
    const summary =
      differences > 0
        ? `${counted(differences, "difference")}. "martsync verify" shows examples.`
        : files_damaged.length > 0
          ? "State can't be checked until the damaged files are restored."
          : "State matches the log that was merged.";
    return { result: { ...report, tables: [...tables, ...history] }, summary };
  };
}

function doctor(mart: Mart): Work<"doctor"> {
  return async (options) => {
    const { checks, ...report } = await mart.doctor(options);
    const count = (wanted: string): number => checks.filter(({ status }) => status === wanted).length;
    return {
      result: {
        ...report,
        checks: checks.map((check) => ({ ...check, cause: withoutSecrets(check.cause) })),
      },
      summary: `${counted(count("passed"), "check")} passed, ${count("failed")} failed, ${count("skipped")} skipped.`,
    };
  };
}

function countSegments(mart: Mart): Work<"count_segments"> {
  return async () => {
    const { segments, days, stale } = await mart.console.countSegmentSizes();
    return {
      result: { segments: segments.length, ...outcomeOf({ didSomething: !stale }) },
      summary: stale
        ? "They can be counted once a merge has finished."
        : `${counted(segments.length, "segment")} over ${counted(days.length, "day")}.`,
    };
  };
}

export function addJobRoutes(router: Router): void {
  function starter<Kind extends JobKind>(
    path: string,
    kind: Kind,
    what: string,
    work: (mart: Mart) => Work<Kind>,
  ): void {
    router.add(
      "post",
      `/replications/{id}/${path}`,
      { summary: `Start ${what}`, answer: job, status: 202 },
      ({ replication, user }) => replication.startJob(user, kind, `Started ${what}`, work(replication.mart)),
    );
  }
  starter("merge", "merge", "a merge", merge);
  starter("verify", "verify", "a verification", verify);
  starter("doctor", "doctor", "the doctor's checks", doctor);
  starter("segments/count", "count_segments", "a count of segment sizes", countSegments);

  router.add(
    "get",
    "/replications/{id}/jobs",
    { summary: "Running and past jobs, newest first", query: paging, answer: pageOf(job) },
    ({ replication, query, user }) => replication.jobs.page(user, query.offset, query.limit),
  );
  router.add(
    "get",
    "/replications/{id}/jobs/{job}",
    { summary: "A job's progress or outcome", answer: job },
    ({ replication, param, user }) => replication.jobs.read(user, param("job")),
  );
}
