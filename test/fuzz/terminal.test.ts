import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatTable } from "../../cli/output/table.js";
import { segmentFile, segmentRecord } from "../support/avsc.js";
import { martsync } from "../support/command.js";
import { A, T, update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";

const HOSTILE = "'\"`\\$$;--\x1b[2J\x07\r\u009b\u202e\u2028";
const UNSAFE = /(?!\n)[\p{Cc}\u202e\u2028]/u;

test("hostile text in messages and file names stays text in every command's output", async () => {
  const [dir, inputs] = [tempDir(), tempDir()];
  const lines = [
    update("UserAccount", `${A}:1:${HOSTILE}`),
    update("UserAccount", `${A}:2:=1+1`),
    update("UserAccount", `${A}:3: @SUM(A1)`),
    update("UserProfile", `${A}:1`, T, { [HOSTILE]: HOSTILE }),
    update(HOSTILE, A),
    { type: HOSTILE, event: HOSTILE, userId: HOSTILE },
    { message: { data: "!", messageId: HOSTILE, attributes: { [HOSTILE]: HOSTILE } } },
  ].map((line) => JSON.stringify(line));
  writeFileSync(join(inputs, HOSTILE), [...lines, HOSTILE].join("\n"));
  const hour = join(
    dir,
    "bucket/replication=local/type=UserSegmentOperationRecord/year=2026/month=06/day=01/hour=00",
  );
  mkdirSync(hour, { recursive: true });
  writeFileSync(join(hour, `good${HOSTILE}.avro`), await segmentFile([segmentRecord()]));
  writeFileSync(join(hour, `bad${HOSTILE}.avro`), HOSTILE);

  async function output(...args: string[]) {
    const { stdout, stderr } = await martsync([...args, "--dir", dir]);
    expect(stdout + stderr, args.join(" ")).not.toMatch(UNSAFE);
    return stdout + stderr;
  }
  const shown = "\\u001b[2J";
  const accounts = "SELECT user_account_id AS id FROM user_account";
  const ran = await output("run", inputs);
  expect(ran).toMatch(/bad.*u001b.* was moved to/);
  expect(ran).toMatch(/^user_segment +1 +1 /m);
  expect(await output("dead-letters", "list")).toContain(shown);
  expect(await output("dead-letters", "list", "--json")).toContain(shown);
  expect(await output("status")).toMatch(/quarantine/i);
  expect(await output("query", `${accounts} UNION ALL SELECT data::TEXT FROM user_profile`)).toContain(shown);
  expect(await output("query", `SELECT error(id) FROM (${accounts} WHERE compartment_id = 1)`)).toContain(
    shown,
  );
  expect(await output("ingest", `no${HOSTILE}`)).toContain(shown);
  expect(await output(`--${HOSTILE}`)).toContain(shown);
  expect(JSON.parse(await output("query", "--json", `${accounts} WHERE compartment_id = 1`))).toEqual([
    { id: HOSTILE },
  ]);
  expect(await output("query", "--csv", `${accounts} WHERE compartment_id > 1 ORDER BY compartment_id`)).toBe(
    "id\n'=1+1\n' @SUM(A1)\n",
  );
});

test("one huge cell doesn't widen every row", () => {
  const rows = [["x".repeat(1e6), "a"], ...Array(999).fill(["y", "b"])];
  expect(formatTable(["one", "two"], rows).length).toBeLessThan(3e6);
});
