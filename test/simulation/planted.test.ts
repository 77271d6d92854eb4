import "./seeded-node.js";

import { expect, test } from "vitest";
import type { Intake } from "../../shared/ingest/intake.js";
import type { Storage } from "../../shared/lake/storage/storage.js";
import { type Features, featuresOf } from "./features.js";
import type { Plant } from "./plant.js";
import { simulate } from "./simulate.js";

/** Its commits resolve at once, while the files are still on their way. */
function acknowledgingEarly(intake: Intake): Intake {
  const writer = Object.create(intake.writer);
  writer.commit = async (pending) => {
    intake.writer.commit(pending).catch(() => {});
    return [];
  };
  return { ...intake, writer };
}

const skipping = (steps: RegExp): Plant => ({
  sql: ({ step, sql }) => (steps.test(step) ? "SELECT 1" : sql),
});

/** Once a step of expiry is on record, the removal of a file takes the later hours of its type too. */
function expiringTooMuch(real: Storage): Storage {
  let expiring = false;
  const noting =
    (write) =>
    (name: string, ...rest) => {
      expiring ||= name.includes("control/expir");
      return write(name, ...rest);
    };
  return {
    ...real,
    create: noting(real.create),
    replace: noting(real.replace),
    async delete(name, generation) {
      await real.delete(name, generation);
      const [type] = /^.*\/type=\w+\//.exec(name) ?? [];
      if (expiring && type) for await (const other of real.list(type)) await real.delete(other.name);
    },
  };
}

/** A whole file with no record: its header ends at the first of its sync markers. */
const headerOf = (bytes: Buffer) => bytes.subarray(0, bytes.indexOf(bytes.subarray(-16)) + 16);

const PLANTS: [string, (features: Features) => boolean, Plant, RegExp][] = [
  [
    "an acknowledgement that is sent before the write",
    () => true,
    { intake: acknowledgingEarly },
    /an acknowledged message is lost|an event is lost|work went on without the list/,
  ],
  [
    "a compaction that drops records",
    () => true,
    { bytes: (name, bytes) => (/\/data_9.*\.avro$/.test(name) ? headerOf(bytes) : bytes) },
    /an acknowledged message is lost|an event is lost/,
  ],
  [
    "activities that never follow their user point",
    ({ activities, retention }) => activities && !retention,
    skipping(/^overlay_/),
    /state differs from the model/,
  ],
  [
    "a history that is never brought up to date",
    ({ retention }) => !retention,
    skipping(/^history_merge_/),
    /history differs from the model/,
  ],
  [
    "a retention that drops what it should keep",
    ({ retention }) => retention,
    { sql: ({ step, sql }) => (step.startsWith("retain_") ? sql.replace(/\sWHERE\s.*/s, "") : sql) },
    /state differs from the model|a deleted row is shown again/,
  ],
  [
    "an erasure that leaves memory alone",
    () => true,
    { sql: ({ step, sql }) => (step === "erase_rows" && sql.includes("memory_") ? "SELECT 1" : sql) },
    /an erased person/,
  ],
  [
    "an erasure whose parts name no folder",
    () => true,
    { bytes: (name, bytes) => (name.includes("erase-parts/") ? Buffer.from("[]") : bytes) },
    /an erased person is still there/,
  ],
  [
    "an expiry that removes hours which are not due",
    ({ expiry }) => expiry,
    { role: "compact", storage: expiringTooMuch },
    /an acknowledged message is lost|state differs from the model/,
  ],
  [
    "a second warehouse that ignores an erasure",
    ({ secondWarehouse, expiry }) => secondWarehouse && !expiry,
    { role: "second", ...skipping(/^erase_rows/) },
    /an erased person is still there|the second warehouse's/,
  ],
  [
    "a lease that doesn't keep a second merge out",
    () => true,
    {
      bytes: (name, bytes) =>
        name.endsWith(".lease")
          ? Buffer.from(String(bytes).replace(/"expires_at":"\d+/, '"expires_at":"2000'))
          : bytes,
    },
    /two runs held one lease/,
  ],
  [
    "a reconcile that deletes confirmed rows too",
    ({ reconcile }) => reconcile,
    { sql: ({ sql }) => sql.replace('WHERE c."survivor_id" IS NULL', "") },
    /reconcile deleted a confirmed row/,
  ],
  [
    "a migration that forgets the DELETEs",
    ({ migration }) => migration,
    {
      sql: ({ step, sql }) =>
        step === "migrate_memory_user_segment"
          ? `${sql}; DELETE FROM martsync_internal.memory_user_segment WHERE op = 'DELETE'`
          : sql,
    },
    /state differs from the model|a deleted row is shown again/,
  ],
];

// Some take dozens of histories to show, hence the long time-out.
test.each(import.meta.env.MODE === "long" ? PLANTS : PLANTS.slice(0, 1))(
  "it notices %s",
  async (_, suits, plant, complaint) => {
    const seeds = Array.from({ length: 500 }, (_, index) => index + 1).filter((seed) =>
      suits(featuresOf(seed)),
    );
    const someHistories = async () => {
      for (const seed of seeds.slice(0, 40)) await simulate(seed, plant);
    };
    await expect(someHistories()).rejects.toThrow(complaint);
  },
  900_000,
);
