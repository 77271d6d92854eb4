import { describe, expect, test } from "vitest";
import { createEventDecoder } from "../../../shared/ingest/events/decoder.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { call, collected, WEB } from "../../support/calls.js";
import { HOUR, iso, micros, NOW } from "../../support/messages.js";

function recordOf(fields: object, source = {}, metadata = {}) {
  const decode = createEventDecoder(eventsSettings.parse({ sources: [{ ...WEB, ...source }] }));
  return decode(collected(call("1", fields), metadata))[0].record;
}

test.each([
  "2026-05-04T15:06:07.000:Z",
  "2026-05-04T17:06:07.000:+02:00",
  "2026-05-04T17:06:07+0200",
  "2026-05-04 17:06:07 +0200",
  "2026-05-04T17:06:07+02:00[Europe/Paris]",
  "2026-05-04 17:06:07 +0200 CEST",
  "2026-05-04T17:06:07.000GMT+02:00",
  "2026-05-04T3:06:07.000\u202fPMZ",
  "2026-05-04T03:06:07 p. m..000Z",
  "٢٠٢٦-٠٥-٠٤T١٥:٠٦:٠٧.٠٠٠Z",
  "Mon, 04 May 2026 15:06:07 GMT",
  "Mon May 04 2026 17:06:07 GMT+0200 (Central European Summer Time)",
  "1777907167000",
])("%s keeps its meaning", (timestamp) => {
  expect(recordOf({ timestamp })).toMatchObject({
    ts: micros(Date.UTC(2026, 4, 4, 15, 6, 7)),
    context: null,
  });
});

test("a time without a zone is placed by a sentAt without one, and by no other", () => {
  const timestamp = "2026-07-01T13:40:00.000000";
  const sentAt = "2026-07-01 14:00:00";
  expect(recordOf({ timestamp, sentAt })).toMatchObject({
    ts: micros(NOW - HOUR / 3),
    sent_at: null,
    context: null,
  });
  const kept = { ts: micros(NOW), context: JSON.stringify({ original_timestamp: timestamp }) };
  expect(recordOf({ timestamp, sentAt: `${sentAt}Z` })).toMatchObject(kept);
  expect(recordOf({ timestamp: iso(NOW - 5), sentAt }, { correct_clock_skew: true }).ts).toBe(
    micros(NOW - 5),
  );
});

test("correct_clock_skew shifts a timestamp, once", () => {
  const fields = { timestamp: iso(NOW + HOUR - 7000), sentAt: iso(NOW + HOUR) };
  const on = { correct_clock_skew: true };
  expect(recordOf(fields, on).ts).toBe(micros(NOW - 7000));
  expect(recordOf(fields).ts).toBe(micros(NOW + HOUR - 7000));
  expect(recordOf(fields, on, { via: "log" }).ts).toBe(micros(NOW + HOUR - 7000));
  // Go's zero time.
  expect(recordOf({ ...fields, sentAt: "0001-01-01T00:00:00Z" }, on).ts).toBe(micros(NOW + HOUR - 7000));
});

describe("a file's call", () => {
  const fromFile = (fields: object, timeZone?: string) =>
    recordOf({ timestamp: null, ...fields }, {}, { via: "file", timeZone });
  const at = (text: string) => micros(Date.parse(text));
  const OLD = "2004-03-04T10:00:00Z";

  test("keeps its old times", () => {
    const all = { ts: at(OLD), received_at: at(OLD), sent_at: at(OLD), context: null };
    expect(fromFile({ timestamp: OLD, receivedAt: OLD, sentAt: OLD })).toMatchObject(all);
    for (const field of ["timestamp", "originalTimestamp", "receivedAt", "sentAt"])
      expect(fromFile({ [field]: OLD }).ts).toBe(at(OLD));
    expect(fromFile({ timestamp: "soon", receivedAt: OLD }).ts).toBe(at(OLD));
    expect(fromFile({}).ts).toBe(micros(NOW));
  });

  test.each([
    [{ timestamp: "2015-03-04 10:00:00" }, "--time-zone"],
    [{ timestamp: "2015-03-04 10:00:00", sentAt: "2015-03-04 10:00:01" }, "--time-zone"],
    [{ timestamp: "2015-03-04 10:00:00", receivedAt: "2015-03-04T10:00:01Z" }, "--time-zone"],
    [{ timestamp: OLD, receivedAt: "2015-03-04 10:00:00" }, "--time-zone"],
    [{ sentAt: "2015-03-04 10:00:00" }, "--time-zone"],
    [{ timestamp: "03/04/2015" }, "is no time"],
    [{ receivedAt: "03/04/2015" }, "is no time"],
    [{ timestamp: 1425463200 }, "milliseconds"],
    [{ timestamp: iso(NOW + 25 * HOUR) }, "over a day ahead"],
  ])("with %j is refused, and not dated today", (fields, words) => {
    const refusal = { code: "bad_time", message: expect.stringContaining(words) };
    expect(() => fromFile(fields)).toThrow(expect.objectContaining(refusal));
  });

  test.each([
    ["2015-03-04 10:00:00.5", "UTC", "2015-03-04T10:00:00.500Z"],
    ["2015-03-04 10:00:00", "-03:30", "2015-03-04T13:30:00Z"],
    ["2015-03-04 10:00:00", "Europe/Paris", "2015-03-04T09:00:00Z"],
    ["2015-07-04 10:00:00", "America/New_York", "2015-07-04T14:00:00Z"],
    ["2015-03-29 01:59:00", "Europe/Paris", "2015-03-29T00:59:00Z"],
    ["2015-03-29 02:30:00", "Europe/Paris", "2015-03-29T01:30:00Z"],
    ["2015-03-29 03:00:00", "Europe/Paris", "2015-03-29T01:00:00Z"],
    ["2015-10-25 02:30:00", "Europe/Paris", "2015-10-25T00:30:00Z"],
    ["2015-10-25 03:00:00", "Europe/Paris", "2015-10-25T02:00:00Z"],
    ["2015-03-04T10:00:00+05:00", "Europe/Paris", "2015-03-04T05:00:00Z"],
  ])("at %s in %s happened at %s", (timestamp, zone, instant) => {
    expect(fromFile({ timestamp }, zone)).toMatchObject({ ts: at(instant), context: null });
  });
});
