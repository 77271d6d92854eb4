// What martsync keeps about itself may be cut short or edited by hand.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { open } from "../../shared/api.js";
import { LastingError } from "../../shared/base/lasting.js";
import { MERGE, tableCheckpoint } from "../../shared/tables/memory/checkpoints.js";
import { Checkpoints } from "../../shared/tables/run/checkpoints.js";
import { VIEWS } from "../../shared/tables/run/public-names.js";
import { A, T, update } from "../support/messages.js";
import { tempDir } from "../support/workspace.js";
import { damage, damaged, JSON_PIECES, runs } from "./runs.js";

const ROWS = {
  2: {
    batch: "3",
    merged_at: "2026-07-01T12:00:00.000Z",
    "settled:user_segment": "3",
    "clock:user_segment": "2026-07-01T12:00:00.000Z,none",
    "history:user_segment": '{"batch":3}',
    "old_rows:user_segment": '{"settled":2}',
    owned_names: '["user_identity"]',
  },
  3: {
    merge: '{"batch":3,"finished_at":"2026-07-01T12:00:00.000Z"}',
    "table:user_segment": '{"batch":3,"clock":["2026-07-01T12:00:00.000Z",null]}',
    views: '{"owned":["user_identity"],"definitions":{"user_identity":"1a"},"log_read_at":5}',
  },
};

test.each(["2", "3"])("a damaged checkpoint of format %s has its shape, or is refused for good", (format) => {
  const sound = Object.entries<string>({ format_version: format, ...ROWS[format] });
  const read = (rows) =>
    [MERGE, VIEWS, tableCheckpoint("user_segment")].map((one) => Checkpoints.of(rows).get(one));
  expect(read(sound)).toMatchObject([
    { batch: 3 },
    { owned: ["user_identity"] },
    { clock: [expect.any(String), null] },
  ]);
  fc.assert(
    fc.property(fc.nat(sound.length - 1), damage(JSON_PIECES), (index, edits) => {
      const [name, value] = sound[index];
      try {
        read(sound.with(index, [name, `${damaged(Buffer.from(value), edits)}`]));
      } catch (error) {
        expect(error).toBeInstanceOf(LastingError);
      }
    }),
    runs(500),
  );
});

test("a damaged control object is still of use, or is named by whatever it stops", async () => {
  const dir = tempDir();
  const options = { dir, config: { replication: { documents: ["UserProfile", "UserDeviceTechnicalId"] } } };
  const [messages, names] = [join(dir, "messages"), join(dir, "names")];
  const operations = [
    update("UserProfile", `${A}:1`, T, { $a: 1 }),
    update("UserDeviceTechnicalId", `${A}:udp:1:mob:x`),
  ];
  writeFileSync(messages, JSON.stringify(operations));
  writeFileSync(names, "id,name\n1,A");
  const first = await open(options);
  await first.sources.add({ id: "web", name: "Web" });
  await first.importNames(names, { kind: "segment" });
  await first.run([messages]);
  const control = join(first.bucket, "replication=local/control");
  const objects = readdirSync(control, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".json"))
    .sort();
  expect(objects.length).toBeGreaterThan(6);

  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.constantFrom(...objects)), damage(JSON_PIECES), async (name, edits) => {
      const path = join(control, name);
      const sound = readFileSync(path);
      writeFileSync(path, damaged(sound, edits));
      const mart = await open(options);
      const calls = [
        mart.fields(),
        mart.names(),
        mart.mergeRuns(),
        mart.sources.list(),
        mart.ingest([messages]),
      ];
      const results = await Promise.allSettled(calls);
      writeFileSync(path, sound);
      for (const { reason } of results.filter((result) => result.status === "rejected"))
        expect(reason.message).toContain(basename(name, ".json"));
    }),
    runs(30),
  );
});
