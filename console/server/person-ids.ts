import { type IdOptions, type Mart, UsageError } from "../../shared/api.js";
import type { Who } from "../contract/people.js";
import { badFields } from "./refusal.js";

const OPTIONS = {
  email: "email",
  email_hash: "emailHash",
  account: "account",
  device: "device",
  user_point: "userPoint",
  user_id: "userId",
  anonymous_id: "anonymousId",
} as const satisfies Record<Who["kind"], keyof IdOptions>;

/** Checked at once, so that a wrong one is a fault of the form, and gets into no job. */
export async function idsOf(mart: Mart, { more = [], ...first }: Who): Promise<IdOptions> {
  const ids: Partial<Record<keyof IdOptions, string[]>> = {};
  for (const [index, { kind, value }] of [first, ...more].entries()) {
    const option = OPTIONS[kind];
    await mart.console.checkIds({ [option]: [value] }).catch((error: unknown) => {
      const field = index === 0 ? "value" : `more.${index - 1}.value`;
      // The library starts with the command's flag.
      throw error instanceof UsageError
        ? badFields({ [field]: error.message.replace(/^--\S+ /, "") })
        : error;
    });
    ids[option] = [...(ids[option] ?? []), value];
  }
  return ids;
}
