import { expect } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { verify } from "../../../shared/admin/verify/verify.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { ERASE_SETTINGS, TRAFFIC, userPoint } from "../../admin/erase/checks.js";
import { martsync } from "../../support/command.js";
import { A } from "../../support/messages.js";
import { ingest, query, tempDir } from "../../support/workspace.js";
import type { CloudDialect } from "./database.js";
import { translatedRuntime } from "./runtime.js";

/** What `martsync sql` prints for all types, then what the driver sends for the work that it leaves out. */
export async function everyStatement(dialect: CloudDialect) {
  const runtime = await translatedRuntime(dialect, ERASE_SETTINGS);
  await ingest(runtime, TRAFFIC);
  await merge(runtime);
  await query(runtime, "DELETE FROM user_segment_log");
  runtime.server.ran.pop();
  expect(await merge(runtime, { fromScratch: true })).toMatchObject({ complete: true });
  await verify(runtime);
  await erase(runtime, [userPoint(A)]);
  await merge(runtime, { full: true });

  const { stdout, stderr } = await martsync(["sql", "--dialect", dialect, "--json", "--dir", tempDir()]);
  expect(stderr).toBe("");
  const printed = JSON.parse(stdout).map(({ sql }) =>
    sql.replaceAll("my_catalog", "spark_catalog").replaceAll("MY_DATABASE", "ANALYTICS"),
  );
  const sent = runtime.server.ran.map((sql) => sql.replace(/(?<=work_)[0-9a-f]{12}/gi, "0"));
  return [...new Set<string>([...printed, ...sent])];
}
