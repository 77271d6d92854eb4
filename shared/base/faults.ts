import type * as z from "zod";
import { number } from "./numbers.js";

const TYPES: Partial<Record<string, string>> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  array: "a list",
};
const UNITS: Partial<Record<string, string>> = { string: "characters", array: "items" };

function bound(origin: string, relation: string, limit: number | bigint): string {
  const unit = UNITS[origin];
  const amount = `${relation} ${number(Number(limit))}`;
  return unit ? `must have ${amount} ${unit}` : `must be ${amount}`;
}

/** What is wrong with a setting, as a clause to follow its name. A schema's own wording is kept. */
export function plainFault(issue: z.core.$ZodIssue): string {
  const { message } = issue;
  if (!/^(?:Invalid|Too) /.test(message)) return message;
  switch (issue.code) {
    case "invalid_type":
      if (message.endsWith("received undefined")) return "is needed";
      return `must be ${TYPES[issue.expected] ?? "an object"}`;
    case "too_small":
      if (UNITS[issue.origin] && issue.minimum === 1) return "can't be empty";
      return bound(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return bound(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    default:
      return "is not valid";
  }
}
