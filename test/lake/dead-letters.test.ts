import { expect, test } from "vitest";
import { readStoredLetters } from "../../shared/lake/dead-letters.js";
import type { Lake } from "../../shared/lake/lake.js";
import { collect } from "../support/workspace.js";

test.each([1, 7, 1000])(
  "letters come back whole from chunks of %i bytes, whatever their text",
  async (size) => {
    const letters = ["a\u2028b\u2029c\u0085", "é😀\r\n"].map((reason) => ({
      code: "bad_field",
      reason,
      place: {},
      attributes: {},
      data: "",
    }));
    const bytes = Buffer.from(letters.map((letter) => JSON.stringify(letter)).join("\r\n"));
    async function* stream() {
      for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    }
    const read = await collect(readStoredLetters({ storage: { stream } } as unknown as Lake, { name: "it" }));
    expect(read.map(({ letter }) => letter)).toEqual(letters);
  },
);
