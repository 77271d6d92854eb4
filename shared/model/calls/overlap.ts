// A filter keeps calls out of its own rule's tables only. This finds the rules that store them all the same.
import { isDeepStrictEqual } from "node:util";
import { type CallFilter, namesType } from "./filters.js";
import type { Rule } from "./rules.js";

/** Whether `wide` matches every call that `narrow` does, as far as their text shows. */
function covers(wide: CallFilter, narrow: CallFilter | undefined): boolean {
  const { types, events, where = [] } = wide;
  return (
    (!types || (narrow?.types?.every((type) => namesType(types, type)) ?? false)) &&
    (!events || (narrow?.events?.every((event) => events.includes(event)) ?? false)) &&
    where.every((test) => narrow?.where?.some((other) => isDeepStrictEqual(test, other)))
  );
}

/** Whether no call can match both. */
function areApart({ types, events }: CallFilter, other: CallFilter | undefined): boolean {
  return Boolean(
    (types && other?.types?.every((type) => !namesType(types, type))) ||
      (events && other?.events?.every((event) => !events.includes(event))),
  );
}

function leavesOutAsMuch(other: Rule, { only, except, require_consent = [] }: Rule): boolean {
  return (
    require_consent.every((category) => other.require_consent?.includes(category)) &&
    (!only || covers(only, other.only)) &&
    (!except || areApart(except, other.only) || (other.except !== undefined && covers(other.except, except)))
  );
}

/** The ids of the other rules that may store a call which `rule` leaves out by a filter or for want of consent. */
export function alsoStoredBy(rules: readonly Rule[], rule: Rule): string[] {
  const sharesSource = ({ source }: Rule): boolean =>
    source === undefined || rule.source === undefined || source === rule.source;
  return rules
    .filter((other) => other !== rule && sharesSource(other) && !leavesOutAsMuch(other, rule))
    .map(({ id }) => id);
}
