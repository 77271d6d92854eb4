import { expect, test } from "vitest";
import { userSegment } from "../../../shared/model/documents/types/user-segment.js";
import { loadLogs } from "../../../shared/tables/log/load-logs.js";
import { Refresher } from "../../../shared/tables/log/refresher.js";
import { merge } from "../../../shared/tables/merge/merge.js";
import { segmentFile, segmentRecord, VENDOR_SCHEMAS, writeContainer } from "../../support/avsc.js";
import { A, NOW, update } from "../../support/messages.js";
import {
  collect,
  ingest,
  objectNames,
  query,
  type TestRuntime,
  testRuntime,
  withOverrides,
} from "../../support/workspace.js";

const SETTINGS = { replication: { documents: ["UserSegment"] }, refresh: { min_interval_seconds: 0 } };
const SCHEMA = VENDOR_SCHEMAS.UserSegmentOperationRecord;
const GOOD = await segmentFile([segmentRecord()]);
const logCount = async (runtime: TestRuntime) =>
  Number((await query(runtime, "SELECT count(*) AS n FROM user_segment_log"))[0].n);
const withTs = (type: unknown) => ({ ...SCHEMA, fields: [{ name: "ts", type }, ...SCHEMA.fields.slice(1)] });

async function drop(
  runtime: TestRuntime,
  bytes: Buffer,
  name = runtime.lake.layout.logName(userSegment, NOW, "0", 0),
) {
  const generation = (await runtime.lake.storage.create(name, bytes)) as string;
  return { name, generation, size: bytes.length, createdAt: NOW };
}

test.each(["null", "deflate", "snappy"])(
  "another writer's %s file is loaded once, however often it is announced",
  async (codec) => {
    const runtime = await testRuntime(SETTINGS);
    const records = Array.from({ length: 5000 }, (_, n) => segmentRecord({ segment_id: BigInt(n) }));
    const object = await drop(runtime, await segmentFile(records, codec));
    const refresher = new Refresher(runtime);
    await refresher.fileArrived(object);
    expect(await logCount(runtime)).toBe(5000);
    await refresher.fileArrived(object);
    await merge(runtime);
    expect(await logCount(runtime)).toBe(5000);
  },
);

test("fields are matched by name, and UUIDs in any case", async () => {
  const runtime = await testRuntime(SETTINGS);
  const uuid = "4700c85f-17e3-4304-aa7f-dc140173b08d";
  const fields = [
    { name: "extra", type: "int" },
    ...SCHEMA.fields.filter(({ name }) => name !== "expiration_ts").reverse(),
  ];
  await drop(
    runtime,
    await writeContainer({ ...SCHEMA, fields }, [
      segmentRecord({ extra: 1, user_point_id: uuid.toUpperCase() }),
    ]),
  );
  await merge(runtime);
  expect(await query(runtime, "FROM user_segment")).toMatchObject([{ user_point_id: uuid, segment_id: "1" }]);
});

test.each([
  ["not Avro", Buffer.from("hello"), /not an Avro/],
  ["empty", Buffer.alloc(0), /not an Avro/],
  ["cut short", GOOD.subarray(0, -5), /cut short/],
  ["with a wrong sync marker", Buffer.concat([GOOD.subarray(0, -16), Buffer.alloc(16)]), /sync marker/],
  [
    "of another record",
    writeContainer({ ...SCHEMA, name: "Other" }, [segmentRecord()]),
    /"Other", not UserSegment/,
  ],
  [
    "in milliseconds",
    writeContainer(withTs({ type: "long", logicalType: "timestamp-millis" }), [segmentRecord()]),
    /millis/,
  ],
  ["with a null ts", writeContainer(withTs(["null", "long"]), [segmentRecord({ ts: null })]), /no ts/],
  [
    "with a time in year 10000",
    segmentFile([segmentRecord(), segmentRecord({ expiration_ts: 253402300800000000n })]),
    /9999/,
  ],
])("a file that is %s goes to quarantine with the reason", async (_, content, reason) => {
  const runtime = await testRuntime(SETTINGS);
  const bytes = await content;
  await new Refresher(runtime).fileArrived(await drop(runtime, bytes));
  const names = await objectNames(runtime);
  expect(names).toEqual([expect.stringMatching(/quarantine\/type=.*\.avro$/), `${names[0]}.reason.json`]);
  expect((await runtime.lake.storage.read(names[0]))?.bytes).toEqual(bytes);
  expect(JSON.parse(String((await runtime.lake.storage.read(names[1]))?.bytes)).reason).toMatch(reason);
});

test("merge quarantines by itself, a damaged file of ours included, and loads no part of it", async () => {
  const runtime = await testRuntime(SETTINGS);
  await ingest(
    runtime,
    Array.from({ length: 20_000 }, (_, n) => update("UserSegment", `${A}:${n}`)),
  );
  const [{ name, generation }] = await collect(runtime.lake.storage.list("replication=local/type="));
  await runtime.lake.storage.replace(
    name,
    (await runtime.lake.storage.read(name))?.bytes.subarray(0, -20) as Buffer,
    generation,
  );
  await drop(runtime, GOOD);
  expect(await merge(runtime)).toMatchObject({ complete: true, quarantined: [{ name }] });
  expect(await logCount(runtime)).toBe(1);
});

test("objects outside the layout are left alone", async () => {
  const runtime = await testRuntime(SETTINGS);
  const inside = runtime.lake.layout.logName(userSegment, NOW, "0", 0);
  const names = [
    `other/${inside}`,
    inside.replace(".avro", ".txt"),
    inside.replace("UserSegment", "Unknown"),
  ].sort();
  for (const name of names)
    await new Refresher(runtime).fileArrived(await drop(runtime, Buffer.from("junk"), name));
  expect(await objectNames(runtime)).toEqual(names);
});

test("files that arrive during a refresh are answered before it ends, and share the next one", async () => {
  const runtime = await testRuntime(SETTINGS);
  for (let n = 0; n < 20; n++) await ingest(runtime, [update("UserSegment", `${A}:${n}`)]);
  const [first, last, ...during] = await collect(
    runtime.lake.storage.list(runtime.lake.layout.logPrefix(userSegment)),
  );
  const sizes: number[] = [];
  const refresher = new Refresher(
    withOverrides(runtime, (real) => ({
      logs: {
        ...real.logs,
        async load(type, files) {
          if (sizes.push(files.length) === 1)
            for (const object of during) await refresher.fileArrived(object);
          return real.logs.load(type, files);
        },
      },
    })),
  );
  await refresher.fileArrived(first);
  await refresher.fileArrived(last);
  expect(sizes).toEqual([1, 19]);
  expect(await logCount(runtime)).toBe(20);
});

test("the scheduled load picks up the last files of a burst, and a later refresh doesn't repeat them", async () => {
  let now = Date.now();
  const runtime = { ...(await testRuntime({ ...SETTINGS, refresh: {} })), wallClock: () => now };
  const refresher = new Refresher(runtime);
  const arrive = async (n: number) =>
    refresher.fileArrived(await drop(runtime, GOOD, runtime.lake.layout.logName(userSegment, NOW, "0", n)));
  for (const n of [0, 1, 2]) await arrive(n);
  expect(await logCount(runtime)).toBe(1);
  await loadLogs(runtime);
  expect(await logCount(runtime)).toBe(3);
  now += 60_000;
  await arrive(3);
  expect(await logCount(runtime)).toBe(4);
});
