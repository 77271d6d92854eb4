import { describe, expect, test } from "vitest";
import { createEventDecoder } from "../../../shared/ingest/events/decoder.js";
import type { CallMetadata } from "../../../shared/model/calls/call-metadata.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { call, collected, DAY, MOBILE, WEB } from "../../support/calls.js";
import { asMessage, HOUR, iso, micros, NOW } from "../../support/messages.js";

const decoderFor = (events = {}) =>
  createEventDecoder(eventsSettings.parse({ sources: [WEB, MOBILE], ...events }));
const recordOf = (content: object | string, metadata: Partial<CallMetadata> = {}) =>
  decoderFor()(collected(content, metadata))[0]?.record;
const failsWith = (code: string) => expect.objectContaining({ code });

test("numbers keep their text, in ids and in JSON", () => {
  const text =
    '{"type":"track","user_id":9007199254740993,"message_id":7,"properties":{"n": 9007199254740993, "p":1.10}}';
  expect(recordOf(text)).toMatchObject({
    id: "7",
    user_id: "9007199254740993",
    properties: '{"n": 9007199254740993, "p":1.10}',
  });
});

test("a call can't set what the metadata decides", () => {
  const forged = {
    workspace_id: "x",
    writeKeyId: "x",
    write_key_name: "x",
    server_ip: "x",
    writeKey: "mobile-key",
  };
  const content = call("1", { ...forged, type: "page", receivedAt: iso(NOW - DAY), event_via: "file" });
  expect(recordOf(content, { type: "track", serverIp: "203.0.113.7" })).toMatchObject({
    type: "track",
    workspace_id: "default",
    write_key_id: "web",
    write_key_name: "Web App",
    server_ip: "203.0.113.7",
    received_at: micros(NOW),
  });
});

test("a batch's context lies under its call's", () => {
  const batch = [call("1", { context: { locale: "fr", consent: { ads: false } } })];
  const context = { locale: "en", app: { v: 1 }, consent: { ads: true, mail: true } };
  const record = recordOf({ batch, context, sent_at: iso(NOW - 5) });
  expect(JSON.parse(record.context as string)).toEqual({
    locale: "fr",
    app: { v: 1 },
    consent: { ads: false },
  });
  expect(record).toMatchObject({ consent_categories: '{"ads":false,"mail":true}', sent_at: micros(NOW - 5) });
});

test.each([
  [
    { type: "identify", context: { traits: { a: 1 } } },
    { traits: '{"a":1}', event: null },
  ],
  [{ type: "track", context: { traits: { a: 1 } } }, { traits: null }],
  [
    { type: "page", properties: { name: "Home", category: "Docs" } },
    { name: "Home", category: "Docs" },
  ],
  [{ type: "track", properties: { name: "Shoe" } }, { name: null }],
  [{ type: "alias", previousId: "old" }, { properties: '{"previous_id":"old"}' }],
  [
    { type: "Group", group_id: 5, context: [] },
    { type: "group", group_id: "5", context: null },
  ],
  [{ type: "purchase", event: "Bought" }, { event: "Bought" }],
  [{ messageId: "" }, { id: "generated" }],
])("%j gives %j", (fields, expected) => {
  expect(recordOf(call("1", fields))).toMatchObject(expected);
});

describe("times", () => {
  const timesOf = (fields: object, metadata = {}) =>
    recordOf(call("1", { timestamp: null, ...fields }), metadata);

  test.each([
    [{ timestamp: iso(NOW - HOUR), sentAt: iso(NOW - 3 * HOUR) }, NOW - HOUR],
    [{ timestamp: NOW - HOUR }, NOW - HOUR],
    [{ timestamp: iso(NOW + DAY) }, NOW + DAY],
    [{ originalTimestamp: iso(NOW - HOUR) }, NOW - HOUR],
    [{ originalTimestamp: iso(5000), sentAt: iso(8000) }, NOW - 3000],
    [{}, NOW],
  ])("%j", (fields, time) => {
    expect(timesOf(fields)).toMatchObject({ ts: micros(time), context: null });
  });

  test.each([
    "soon",
    "2026-07-01T00:00:00",
    iso(NOW + DAY + 1),
    iso(NOW - 3654 * DAY),
    1782900000,
    1e300,
    {},
  ])("%j gives way, and is kept", (timestamp) => {
    const { ts, context } = timesOf({ timestamp, context: { a: 1 } });
    expect([ts, JSON.parse(context as string)]).toEqual([
      micros(NOW),
      { a: 1, original_timestamp: timestamp },
    ]);
  });

  test("a file's call is not moved to the day that it is ingested", () => {
    const then = NOW - 400 * DAY;
    const fields = { originalTimestamp: iso(then), sentAt: iso(then + 10) };
    expect(timesOf(fields, { via: "file" })).toMatchObject({ ts: micros(then), received_at: micros(NOW) });
    expect(timesOf({ ...fields, receivedAt: iso(then + 30) }, { via: "file" })).toMatchObject({
      ts: micros(then + 20),
      received_at: micros(then + 30),
    });
  });
});

test.each([
  [{ type: "track", userId: "" }, "bad_id"],
  [{ userId: "u" }, "bad_field"],
  [call("1", { userId: { id: 1 } }), "bad_field"],
  [call("1", { context: "x" }), "bad_field"],
  [{ batch: [null] }, "bad_field"],
  [{ batch: [call("1"), call("2")] }, "bad_field"],
  ["{", "bad_json"],
])("%j is a dead letter", (content, code) => {
  expect(() => recordOf(content)).toThrow(failsWith(code));
});

test("an event may have 32 KB and no more", () => {
  const padded = (size: number) =>
    call("1", { name: "x".repeat(size - JSON.stringify(call("1", { name: "" })).length) });
  expect(recordOf(padded(32_768)).id).toBe("1");
  expect(() => recordOf(padded(32_769))).toThrow(failsWith("too_large"));
});

test("damaged attributes make a dead letter", () => {
  expect(() => decoderFor()(asMessage(call("1"), { event_via: "http" }))).toThrow(failsWith("bad_envelope"));
});

test("a call that no rule takes is logged", () => {
  expect(decoderFor({ rules: [{ source: "mobile" }] })(collected(call("1")))).toHaveLength(1);
});

test("a file's call is its write key's source's", () => {
  const fromFile = { via: "file", sender: undefined } as const;
  expect(recordOf(call("1", { writeKey: "mobile-key" }), fromFile).write_key_id).toBe("mobile");
  expect(() => recordOf(call("1"), fromFile)).toThrow(failsWith("unknown_source"));
  expect(decoderFor({ sources: [] })(collected(call("1"), fromFile))[0].record.write_key_id).toBe("dev");
});
