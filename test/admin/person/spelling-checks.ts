// Holds SQL's comparisons against the normal forms, on any warehouse.
import { expect } from "vitest";
import { Random } from "../../../cli/sample/random.js";
import { mayBeOneOf, normalIdSql } from "../../../shared/admin/person/normal-sql.js";
import { valueDigest } from "../../../shared/lake/erasure/sought.js";
import { normalAddress, normalId } from "../../../shared/model/identity.js";
import { withWarehouse } from "../../../shared/runtime/runtime.js";
import { rowsOf } from "../../support/workspace.js";

/** Each group spells one letter. */
const LETTERS = [
  ["i", "I", "İ", "i\u0307", "I\u0307"],
  ["σ", "ς", "Σ"],
  ["é", "É", "e\u0301", "E\u0301"],
  ["k", "K", "\u212a"],
  ["å", "\u212b", "A\u030a"],
  ...["a", "e", "z"].map((letter) => [letter, letter.toUpperCase()]),
  ...["ı", "ß", "7", ".", "+", "_", "'"].map((letter) => [letter]),
];
const INVISIBLE = ["\u200b", "\u00ad", "\ufeff", "\u200e", "\ufe0f"];
const SPACES = [" ", "\t", "\u00a0"];

function spell(random: Random, letters: string[][]) {
  const maybe = (texts: string[]) => (random.chance(8) ? random.pick(texts) : "");
  const local = letters.map((group) => random.pick(group) + maybe(INVISIBLE)).join("");
  return `${maybe(SPACES)}${local}@${random.pick(["x.org", "X.ORG"])}${maybe(SPACES)}`;
}

/** For each address, some of its spellings. */
export function randomAddresses(random: Random, count: number) {
  return Array.from({ length: count }, () => {
    const letters = Array.from({ length: 1 + random.below(3) }, () => random.pick(LETTERS));
    return Array.from({ length: 4 }, () => spell(random, letters));
  });
}

function randomId(random: Random, n: number) {
  const uuid = [...random.uuid(`id ${n}`)].map((digit) => (random.chance(50) ? digit.toUpperCase() : digit));
  const number = `${random.pick(["", "-", "0"])}${random.below(1e6)}${random.pick(["", ".0", ".000", ".", ".01", ".0.0", "e0"])}`;
  const around = () => (random.chance(15) ? random.pick(["X", " ", "\n", "é", "٣"]) : "");
  return around() + random.pick([uuid.join(""), number]) + around();
}

export function playSpellings(runtime, seed: number) {
  const random = new Random(seed);
  return withWarehouse(runtime, async (warehouse) => {
    const { dialect } = warehouse;
    const evaluate = async (texts: string[], expression: (column) => string) => {
      const rows = texts
        .map((text, n) => `SELECT ${n} AS n, ${dialect.string(text)} AS t`)
        .join(" UNION ALL ");
      const found = await rowsOf(
        warehouse,
        `SELECT ${expression("t")} AS v FROM (${rows}) AS texts ORDER BY n`,
      );
      return found.map((row) => Object.values(row)[0]);
    };

    const ids = Array.from({ length: 100 }, (_, n) => randomId(random, n));
    expect(await evaluate(ids, (column) => normalIdSql(dialect, column))).toEqual(ids.map(normalId));

    const addresses = randomAddresses(random, 30);
    const asked = addresses.slice(0, 15).map(([first]) => normalAddress(first));
    const stored = addresses.flat();
    const passed = await evaluate(stored, (column) => mayBeOneOf(dialect, column, asked.map(valueDigest)));
    // It misses none, and of plain ASCII it passes no other.
    expect(passed).toEqual(
      stored.map((text) => asked.includes(normalAddress(text)) || /[^\w@.+-]/.test(text)),
    );
    expect(passed).toContain(false);
  });
}
