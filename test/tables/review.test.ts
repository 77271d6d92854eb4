import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { DIALECT_NAMES } from "../../shared/connectors/warehouse/registry.js";
import { statementsForReview } from "../../shared/tables/review.js";
import { objectNames, testRuntime } from "../support/workspace.js";

// Most statements repeat for each document type. A reviewer reads those of user_segment, which has
// history, and the merge of user_event, which is kept by day.
const SHOWN = /^(\w+_)?user_(segment\w*|event(_log|_outlying)?)$/;
const NAME_OF_A_TYPE = /\w*user_(?!point_id)\w+/;

/** A step's SQL, with a hash in the place of each statement that is about another type or only saves progress. */
function abridged({ step, sql }) {
  const parts = sql.split(";\n").map((statement) => {
    const subject = NAME_OF_A_TYPE.exec(`${step} ${statement.split("\n")[0].toLowerCase()}`)?.[0];
    if (step !== "write_meta" && (!subject || SHOWN.test(subject))) return `-- ${step}\n${statement};\n`;
    const hash = createHash("sha256").update(statement).digest("hex").slice(0, 16);
    return `-- ${[...new Set([step, subject ?? step])].join(" ")} ${hash}\n`;
  });
  return parts.join("");
}

// A change to the SQL shows in a review as a change to these files. "vitest -u" writes them again, and
// "martsync sql" prints the text behind a hash.
test.each(DIALECT_NAMES)("the statements for %s are those of the snapshot", async (dialect) => {
  const runtime = await testRuntime();
  const config = { ...runtime.config, storage: { type: "gcs", bucket: "my-bucket" } };
  const statements = await statementsForReview({ ...runtime, config }, dialect);
  await expect(statements.map(abridged).join("")).toMatchFileSnapshot(`snapshots/${dialect}.sql`);
  expect(await objectNames(runtime)).toEqual([]);
});
