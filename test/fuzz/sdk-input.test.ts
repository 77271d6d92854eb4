import { createHmac } from "node:crypto";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BadInput } from "../../shared/base/errors.js";
import { parseJson } from "../../shared/base/json/scan.js";
import { parseRequestBody } from "../../shared/ingest/events/request-body.js";
import { hashValue, redactJson, redactSettings } from "../../shared/model/calls/redaction.js";
import { readSentTime } from "../../shared/model/calls/sdk-times.js";
import { attempt, damage, damaged, JSON_PIECES, runs } from "./runs.js";

const nodeOf = (value: unknown) => parseJson(Buffer.from(JSON.stringify(value)), "it");

test("a batch that is damaged anywhere is refused, or cut into stretches of its own bytes", () => {
  const call = (n: number) => ({
    type: "track",
    messageId: `m${n}`,
    userId: "u",
    properties: { a: [n, {}] },
  });
  const whole = Buffer.from(JSON.stringify({ context: { a: [1] }, batch: [1, 2, 3].map(call), sentAt: "x" }));
  let salvaged = 0;
  fc.assert(
    fc.property(damage([...JSON_PIECES, "NaN", "-Infinity", "\0\0\0"]), (edits) => {
      const body = attempt(() => parseRequestBody(damaged(whole, edits), true));
      if (body instanceof BadInput || !body.calls?.some(({ json }) => !json)) return;
      salvaged++;
      let at = 0;
      for (const { bytes, json } of body.calls) {
        if (json) expect(() => JSON.parse(bytes.toString())).not.toThrow();
        // A call whose NaN became null is no longer the bytes that were sent.
        if (bytes.includes("null")) continue;
        at = body.bytes.indexOf(bytes, at);
        expect(at).toBeGreaterThanOrEqual(0);
        at += bytes.length;
      }
    }),
    runs(2000),
  );
  expect(salvaged).toBeGreaterThan(200);
});

const instant = fc.integer({ min: 1e9, max: 4e9 }).map((seconds) => new Date(seconds * 1000));
const iso = (date: Date, hours = 0) =>
  new Date(date.getTime() + hours * 3_600_000).toISOString().slice(0, -1);
const SPELLINGS: ((date: Date) => string)[] = [
  (date) => `${iso(date, 2)}+02:00[Europe/Paris]`,
  (date) => `${iso(date, -5).replace("T", " ")} -0500 EST`,
  (date) => `${iso(date)}:Z`,
  (date) => `${iso(date, 3)}GMT+03:00`,
  (date) => `${iso(date)}Z`.replace(/\d/g, (digit) => String.fromCharCode(0x660 + Number(digit))),
  (date) => `${iso(date).slice(0, 11)}${date.toLocaleTimeString("en-US", { timeZone: "UTC" })}.000Z`,
  (date) => date.toUTCString(),
  (date) => String(date.getTime()),
];
const spelled = fc.tuple(instant, fc.constantFrom(...SPELLINGS));

test("a time means the same instant however an SDK spells it", () => {
  fc.assert(
    fc.property(spelled, ([date, spell]) => {
      expect(readSentTime(nodeOf(spell(date)))).toEqual({ micros: BigInt(+date) * 1000n, hasZone: true });
    }),
    runs(1000),
  );
});

test("a damaged time is a time or nothing, and never an error", () => {
  fc.assert(
    fc.property(spelled, damage([..."0:+-.TZ ", "PM", "99"]), ([date, spell], edits) => {
      const time = readSentTime(nodeOf(damaged(Buffer.from(spell(date)), edits).toString()));
      expect(typeof (time?.micros ?? 0n)).toBe("bigint");
    }),
    runs(2000),
  );
});

test("redaction changes the fields that it names, wherever lists put them, and no others", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.integer(), fc.constant(null)),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value")),
    ),
  }));
  const settings = redactSettings.parse({ drop: ["properties.a", "properties.c.a"], hash: ["properties.b"] });
  const hashed = (item) =>
    Array.isArray(item)
      ? item.map(hashed)
      : item === null
        ? null
        : createHmac("sha256", "secret")
            .update(typeof item === "string" ? item : JSON.stringify(item))
            .digest("hex");
  function expected(item, path: string) {
    if (path === "properties.b") return hashed(item);
    if (Array.isArray(item)) return item.map((inner) => expected(inner, path));
    if (typeof item !== "object" || item === null) return item;
    const kept = Object.entries(item).filter(([name]) => !settings.drop.includes(`${path}.${name}`));
    return Object.fromEntries(kept.map(([name, inner]) => [name, expected(inner, `${path}.${name}`)]));
  }
  fc.assert(
    fc.property(value, value, (properties, traits) => {
      const redacted = JSON.parse(
        redactJson(nodeOf({ batch: [{ properties, traits }] }), settings, {
          isHashed: () => false,
          hash: (value) => hashValue(value, "secret"),
        }),
      );
      expect(redacted).toEqual({ batch: [{ properties: expected(properties, "properties"), traits }] });
    }),
    runs(1000),
  );
});
