import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readNames } from "../../shared/admin/names/read-names.js";
import { UsageError } from "../../shared/base/errors.js";
import { damage, damaged, JSON_PIECES, runs } from "./runs.js";

const name = fc
  .string({
    unit: fc.constantFrom(...",;\t\n\"' a=é😀{[#", "sep=;", "\nsep=;\n", "id", "name"),
    minLength: 1,
  })
  .filter((text) => text === text.trim());
const names = fc.uniqueArray(fc.tuple(fc.nat().map(String), name), { selector: ([id]) => id, minLength: 1 });
const FORMS = [
  (rows) => JSON.stringify({ data: rows.map(([id, name]) => ({ id, name })) }),
  ...[",", ";", "\t"].flatMap((delimiter) =>
    [true, false].map((quoted) => (rows) => stringify([["id", "name"], ...rows], { delimiter, quoted })),
  ),
];
const form = fc.constantFrom(...FORMS);

test("any name comes back as it was saved, in any form", () => {
  fc.assert(
    fc.property(names, form, (rows, save) => {
      expect([...readNames(save(rows), "segment", "f")]).toEqual(rows);
    }),
    runs(500),
  );
});

test("a damaged file is refused by its name, or gives whole numbers as ids", () => {
  fc.assert(
    fc.property(names, form, damage([...JSON_PIECES, ";", "\t"]), (rows, save, edits) => {
      let ids: string[];
      try {
        ids = [...readNames(`${damaged(Buffer.from(save(rows)), edits)}`, "segment", "f").keys()];
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
        // The reader wraps whatever is thrown, so a bug would show as its words.
        return void expect(error.message).toMatch(/^f: (?!Cannot read|.* is not (?:a function|iterable))/);
      }
      expect(ids.join()).toMatch(/^-?\d+(?:,-?\d+)*$/);
    }),
    runs(500),
  );
});
