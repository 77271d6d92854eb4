import fc from "fast-check";
import { expect, test } from "vitest";
import { tcfPurposes } from "../../shared/model/calls/tcf.js";
import { runs } from "./runs.js";

const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
// Made by a CMP with the id 7, in English, for France. It consents to the purposes 1, 3 and 11.
const SOUND = "CQfAHkAQfAHkAAHABBENBaFgAKAgAP___wqIAAAAAAAA";
/** The specification puts the purposes' consents at this bit of the core segment. */
const PURPOSES_AT = 152;

const edit = fc.tuple(fc.nat(SOUND.length), fc.nat(2), fc.constantFrom("", ...ALPHABET, ...". =+/é\0"));

test("a damaged TCF string is unreadable, or gives the purposes that its bits say", () => {
  let read = 0;
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 4 }), (edits) => {
      const text = edits.reduce(
        (soFar, [at, drop, add]) => soFar.slice(0, at) + add + soFar.slice(at + drop),
        SOUND,
      );
      const purposes = tcfPurposes(text);
      if (!purposes) return;
      read++;
      const bits = [...text.trim()]
        .map((char) => ALPHABET.indexOf(char).toString(2).padStart(6, "0"))
        .join("");
      expect(purposes.map(([, granted]) => Number(granted)).join("")).toBe(
        bits.slice(PURPOSES_AT, PURPOSES_AT + 11),
      );
    }),
    runs(1000),
  );
  expect(read).toBeGreaterThan(200);
});
