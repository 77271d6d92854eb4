// Awkward values, as JSON text, and what each type makes of them on every warehouse. What isn't given is NULL.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Spark would fill them in
const time = (text: string) => `${text}Z`;
const at = (millis: number) => new Date(millis).toISOString();
const number = (string: string, value: number, more = {}) => ({ string, float: value, ...more });
const whole = (value: number, string = String(value)) =>
  number(string, value, { integer: String(value), decimal: String(value), timestamp: at(value) });

export const VALUES: [json: string | undefined, expected: Record<string, unknown>][] = [
  ["8", whole(8)],
  ['"8"', whole(8)],
  ["8.0", whole(8)],
  ['"+08"', whole(8, "+08")],
  ["-120", whole(-120)],
  ["1e3", { ...whole(1000), string: undefined }],
  ['"1.5E3"', whole(1500, "1.5E3")],
  ["2.6", number("2.6", 2.6, { decimal: "2.6" })],
  ['"2.60"', number("2.60", 2.6, { decimal: "2.6" })],
  ["0.1", number("0.1", 0.1, { decimal: "0.1" })],
  ['"0.2"', number("0.2", 0.2, { decimal: "0.2" })],
  ["1e-7", { string: undefined, float: 1e-7, decimal: "0.0000001" }],
  ['"1e-10"', number("1e-10", 1e-10)],
  ["0.1234567891", number("0.1234567891", 0.1234567891)],
  ["1234567890.123456789", { string: undefined, float: undefined }],
  [
    '"1234567890.123456789"',
    { string: "1234567890.123456789", float: undefined, decimal: "1234567890.123456789" },
  ],
  [
    "9007199254740993",
    number("9007199254740993", 2 ** 53, { integer: "9007199254740993", decimal: "9007199254740993" }),
  ],
  ['"9223372036854775808"', number("9223372036854775808", 2 ** 63, { decimal: "9223372036854775808" })],
  ['"1e999"', { string: "1e999" }],
  ...[
    "n/a",
    "",
    " 8",
    "8\n",
    "0x10",
    "1_000",
    "1,5",
    "NaN",
    "Infinity",
    "null",
    'a"b\\c é😀',
    "2026-02-30",
    "2026-07-01T24:00:00Z",
    "today",
  ].map((text): [string, Record<string, unknown>] => [JSON.stringify(text), { string: text }]),
  ["true", { string: "true", boolean: true }],
  ['"False"', { string: "False", boolean: false }],
  ["1782907200123", whole(1782907200123)],
  ['"1782907200123"', whole(1782907200123)],
  ...[
    ["2026-07-01", "2026-07-01T00:00:00.000"],
    ["2026-07-01 12:30", "2026-07-01T12:30:00.000"],
    ["2026-07-01T12:30:15.25Z", "2026-07-01T12:30:15.250"],
    ["2026-07-01T12:30:15.123456789Z", "2026-07-01T12:30:15.123456"],
    ["2026-07-01T01:30:15+05:30", "2026-06-30T20:00:15.000"],
    ["2026-07-01T23:30-0030", "2026-07-02T00:00:00.000"],
    ["1969-12-31T23:00:00-02", "1970-01-01T01:00:00.000"],
    ["9999-12-31T23:00:00-02:00", null],
  ].map(([text, utc]): [string, Record<string, unknown>] => [
    `"${text}"`,
    { string: text, timestamp: utc && time(utc) },
  ]),
  ['{"a":[1]}', { json: { a: [1] } }],
  ['["8"]', { json: ["8"] }],
  ["null", { json: null }],
  [undefined, { json: null }],
];

const TYPES = ["string", "integer", "decimal", "float", "boolean", "timestamp", "json"];
const ODD_KEY = "it's `a` ${key}; --é";

export const VALUE_COLUMNS = Object.fromEntries(TYPES.map((type) => [type, { path: `${ODD_KEY}.v`, type }]));

export const documentOf = (json: string | undefined) =>
  `{${JSON.stringify(ODD_KEY)}:{${json ? `"v":${json}` : ""}}}`;

/** Leaves out of both sides what a case gives as undefined: there the warehouses spell a double differently. */
export function comparable(rows: Record<string, unknown>[]) {
  const pairs = VALUES.map(([json, expected], index) => {
    const types = TYPES.filter((type) => (type in expected ? expected[type] !== undefined : type !== "json"));
    const { decimal, float } = rows[index];
    const row = {
      ...rows[index],
      float: float === null ? null : Number(float),
      decimal:
        decimal &&
        String(decimal)
          .replace(/(\.\d*?)0*$/, "$1")
          .replace(/\.$/, ""),
    };
    const pick = (from: object) => ({
      from: json,
      ...Object.fromEntries(types.map((type) => [type, from[type] ?? null])),
    });
    return [pick(row), pick(expected)];
  });
  return [pairs.map(([found]) => found), pairs.map(([, expected]) => expected)];
}
