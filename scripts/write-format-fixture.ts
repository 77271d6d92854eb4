// Stores a small bucket and warehouse as this version writes them, for later versions to open.
// Run it once for each new FORMAT_VERSION. A released fixture is never written again.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { zipSync } from "fflate";
import { FORMAT_VERSION } from "../shared/tables/run/checkpoints.js";

const NOW = "2026-01-02T00:00:00Z";
const EARLIER = "2026-01-01T20:00:00Z";
const CLI = resolve("dist/cli/main.js");
const target = resolve(`test/fixtures/formats/${FORMAT_VERSION}.zip`);
const dir = mkdtempSync(join(tmpdir(), "martsync-fixture-"));

function martsync(args: string[], input = "", now = NOW): string {
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args, "--dir", dir, "--now", now], {
    input,
    encoding: "utf8",
  });
  if (status !== 0 && status !== 3) throw new Error(stderr);
  return stdout;
}

function query<Row>(sql: string): Row[] {
  return JSON.parse(martsync(["query", sql, "--json"]));
}

const operations = martsync(["sample", "--count", "250"]);
const calls = [1, 2].map((n) =>
  JSON.stringify({ type: "track", messageId: `m${n}`, userId: `u${n}`, event: "Paid", timestamp: NOW }),
);
const version2 = JSON.stringify({
  message: { data: "gAEC", attributes: { doc_type: "UserPoint" }, messageId: "1" },
});
const others = `${calls.join("\n")}\n${version2}\n{"cut short\n`;

const foreign = join(
  dir,
  "bucket/replication=local/type=UserSegmentOperationRecord/year=2025/month=01/day=01/hour=00",
);
mkdirSync(foreign, { recursive: true });
writeFileSync(join(foreign, "data_0_offset_0.avro"), "for the quarantine");
martsync(["sources", "add", "web", "--drop", "properties.email"]);
// Two files of a type in a past hour, for the compaction.
const lines = operations.split(/(?<=\n)/);
for (const some of [lines.slice(0, 50), lines.slice(50, 100)])
  martsync(["ingest", "-"], some.join(""), EARLIER);
martsync(["run", "-"], lines.slice(100).join("") + others);
martsync(["compact"]);
const names = join(dir, "segments.csv");
writeFileSync(names, "id,name\n7,Readers\n");
martsync(["names", names, "--kind", "segment"]);
rmSync(names);
const [merged] = query<{ id: string }>("SELECT user_point_id AS id FROM user_point_parent ORDER BY 1");
martsync(["erase", "--user-point", merged?.id ?? "", "--user-id", "u2", "--yes"]);
martsync(["merge"]);

// The change feed depends on how often merges ran.
const tables = query<{ name: string }>(
  "SELECT table_schema || '.' || table_name AS name FROM information_schema.tables WHERE table_schema <> 'martsync_internal' AND table_name <> 'martsync_changes' ORDER BY 1",
);
const expected = {
  now: NOW,
  input: operations + others,
  tables: Object.fromEntries(tables.map(({ name }) => [name, query(`FROM ${name} ORDER BY ALL`)])),
  dead_letters: JSON.parse(martsync(["dead-letters", "list", "--json"])),
};
const files = readdirSync(dir, { recursive: true, encoding: "utf8" }).filter((name) =>
  statSync(join(dir, name)).isFile(),
);
const entries = Object.fromEntries(files.sort().map((name) => [name, readFileSync(join(dir, name))]));
writeFileSync(
  target,
  zipSync({ ...entries, "expected.json": Buffer.from(JSON.stringify(expected)) }, { level: 9 }),
  { flag: "wx" },
);
rmSync(dir, { recursive: true });
console.log(target);
