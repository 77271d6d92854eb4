// The purposes of a consent string in version 2 of the IAB's Transparency and Consent Framework.
import { TCString } from "@iabtechlabtcf/core";

const PURPOSES = 11;
// "C" is the version, 2. The shortest core segment, which names no vendor, has 44 characters.
const VERSION_2 = /^C[\w-]{43}/;
// The purposes lie in the first 35 characters. Vendor ranges follow, and the library sets each id of each
// range, so a few kilobytes from any caller could cost it minutes. It is given empty ones in their place.
const BEFORE_VENDORS = 35;
const NO_VENDORS = "A".repeat(9);

export const TCF_PREFIX = "tcf_";

/** `tcf_1` to `tcf_11`, and whether each has consent. Nothing if it is no such string. */
export function tcfPurposes(consentString: string): [string, boolean][] | undefined {
  const text = consentString.trim();
  if (!VERSION_2.test(text)) return undefined;
  try {
    const { purposeConsents } = TCString.decode(text.slice(0, BEFORE_VENDORS) + NO_VENDORS);
    return Array.from({ length: PURPOSES }, (_, n) => [`${TCF_PREFIX}${n + 1}`, purposeConsents.has(n + 1)]);
  } catch {
    // A consent string may be the sender's own, in any form.
    return undefined;
  }
}
