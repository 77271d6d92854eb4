// Which partitions a filter leaves to be scanned. Only comparisons of a bare partition column with constants count.
import { at, functionName, list, open, type Tree } from "./trees.js";

/** The least and greatest value that a partition can hold in a column. Null in the partition of NULLs. */
export type Range = readonly [bigint, bigint] | null;
export type Bounds = Readonly<Record<string, Range>>;
type Test = (partition: Bounds) => boolean;
type Comparison = (range: NonNullable<Range>, value: bigint) => boolean;

const less: Comparison = ([low], value) => low < value;
const atMost: Comparison = ([low], value) => low <= value;
const greater: Comparison = ([, high], value) => high > value;
const atLeast: Comparison = ([, high], value) => high >= value;
const equal: Comparison = (range, value) => atMost(range, value) && atLeast(range, value);

/** With the column on the left, and on the right. */
const COMPARISONS: Record<string, [Comparison, Comparison]> = {
  $equal: [equal, equal],
  $less: [less, greater],
  $less_or_equal: [atMost, atLeast],
  $greater: [greater, less],
  $greater_or_equal: [atLeast, atMost],
};

function constant(expression: Tree): bigint | undefined {
  if (functionName(expression) === "timestamp_micros")
    return constant(list(expression, "argumentList")[0] ?? {});
  if (open(expression).kind !== "Literal") return undefined;
  const { int64Value, timestampValue } = at(expression, "value", "value");
  if (int64Value !== undefined) return BigInt(String(int64Value));
  if (!timestampValue) return undefined;
  const { seconds = "0", nanos = 0 } = timestampValue as { seconds?: string; nanos?: number };
  return BigInt(seconds) * 1_000_000n + BigInt(Math.floor(nanos / 1000));
}

/** `keys` names a scan's partition columns by their ids. Gives nothing if any part of the condition is of another kind. */
function testOf(condition: Tree, keys: ReadonlyMap<unknown, string>): Test | undefined {
  if (open(condition).kind === "Literal") return () => at(condition, "value", "value").boolValue === true;
  const compare = (column: Tree = {}, comparison: Comparison, other: Tree = {}): Test | undefined => {
    const key = open(column).kind === "ColumnRef" ? keys.get(at(column, "column").columnId) : undefined;
    const value = constant(other);
    if (key === undefined || value === undefined) return undefined;
    return ({ [key]: range }) => !!range && comparison(range, value);
  };
  const join = (how: "every" | "some", parts: (Test | undefined)[]): Test | undefined =>
    parts.includes(undefined) ? undefined : (partition) => parts[how]((part) => part?.(partition));
  const name = functionName(condition);
  const operands = list(condition, "argumentList");
  const [first, ...rest] = operands;
  if (name === "$and" || name === "$or")
    return join(
      name === "$and" ? "every" : "some",
      operands.map((part) => testOf(part, keys)),
    );
  if (name === "$in")
    return join(
      "some",
      rest.map((value) => compare(first, equal, value)),
    );
  if (name === "$between")
    return join("every", [compare(first, atLeast, rest[0]), compare(first, atMost, rest[1])]);
  const sides = COMPARISONS[name];
  return sides && (compare(first, sides[0], rest[0]) ?? compare(rest[0], sides[1], first));
}

function conjuncts(condition: Tree): Tree[] {
  return functionName(condition) === "$and"
    ? list(condition, "argumentList").flatMap(conjuncts)
    : [condition];
}

export interface Pruning {
  readonly keeps: Test;
  /** Whether the filter asks about nothing but the partition columns. */
  readonly whole: boolean;
}

export function pruningOf(filters: readonly Tree[], keys: ReadonlyMap<unknown, string>): Pruning {
  const tests = filters.flatMap(conjuncts).map((part) => testOf(part, keys));
  return {
    keeps: (partition) => tests.every((test) => test?.(partition) ?? true),
    whole: !tests.includes(undefined),
  };
}
