// What a person has consented to, settled category by category from the places where a call can say it.
import { type JsonNode, Kind } from "../../base/json/node.js";
import { member, objectText, optionalText } from "./call-fields.js";
import type { EventRecord } from "./record.js";
import { TCF_PREFIX, tcfPurposes } from "./tcf.js";

export type Consent = Pick<EventRecord, "consent_string" | "us_privacy" | "consent_categories">;

/** One category's answer, or a refusal of every category whose name starts in a certain way. */
type Answer = { readonly category: string; readonly granted: boolean } | { readonly refuses: string };

const REFUSES_ALL: Answer = { refuses: "" };
const GRANTS = new Set(["true", "granted", "1"]);
// Segment's docs have spelled it in each of these ways.
const PREFERENCES = /^(?:category|consent)_?preferences?$/i;
const CONSENT_STRING = /^consent_?string$/i;
const NO_CATEGORY = /^(?:us_?privacy|version)$/i;

/** Whatever isn't plainly a grant is a refusal. */
function isGrant(value: JsonNode): boolean {
  return GRANTS.has(value.scalar()?.trim().toLowerCase() ?? "");
}

function answer(id: string, granted: boolean): Answer[] {
  const category = id.trim();
  return category === "" ? [] : [{ category, granted }];
}

/** PHP writes an empty object as an empty list. */
function isBlank(node: JsonNode): boolean {
  return node.kind === Kind.Null || /^(?:""|\[\s*\])$/.test(node.text());
}

/** Something else stands where an object or a list should. It names no category, so it refuses them all. */
function unreadable(node: JsonNode | undefined): Answer[] {
  return !node || isBlank(node) ? [] : [REFUSES_ALL];
}

function ofPreferences(preferences: JsonNode): Answer[] {
  const entries = preferences.entries();
  // To Segment, an empty object is a refusal of everything.
  if (entries.length === 0) return preferences.kind === Kind.Null ? [] : [REFUSES_ALL];
  return entries.flatMap(([id, value]) => answer(id, isGrant(value)));
}

function ofConsentString(value: JsonNode): Answer[] {
  if (isBlank(value)) return [];
  const purposes = tcfPurposes(value.scalar() ?? "");
  return purposes?.map(([category, granted]) => ({ category, granted })) ?? [{ refuses: TCF_PREFIX }];
}

/** A `consent` object: categories of its own, Segment's preferences and a TCF string. */
function ofConsent(consent: JsonNode | undefined): Answer[] {
  if (consent?.kind !== Kind.Object) return consent && isGrant(consent) ? [] : unreadable(consent);
  return consent.entries().flatMap(([name, value]) => {
    if (PREFERENCES.test(name)) return ofPreferences(value);
    if (CONSENT_STRING.test(name)) return ofConsentString(value);
    return NO_CATEGORY.test(name) ? [] : answer(name, isGrant(value));
  });
}

/** RudderStack has a list of ids, or for some consent managers an object of names by id. */
function ofIds(ids: JsonNode | undefined, granted: boolean): Answer[] {
  if (ids?.kind === Kind.Object)
    return ids
      .entries()
      .flatMap(([id, name]) => answer(id, granted && (name.kind === Kind.String || isGrant(name))));
  if (ids?.kind !== Kind.Array) return unreadable(ids);
  return [...ids.items()].flatMap((id) => {
    const text = id.scalar();
    return text === undefined ? unreadable(id) : answer(text, granted);
  });
}

function ofIdLists(holder: JsonNode | undefined): Answer[] {
  if (holder?.kind !== Kind.Object) return unreadable(holder);
  return [
    ...ofIds(member(holder, "allowedConsentIds"), true),
    ...ofIds(member(holder, "deniedConsentIds"), false),
  ];
}

/** What a context or a set of traits says, in any form. */
function answersIn(place: JsonNode): Answer[] {
  return [
    ...ofConsent(place.get("consent")),
    ...ofIdLists(member(place, "consentManagement")),
    // RudderStack's docs for its Node SDK put the two lists straight into the context.
    ...ofIdLists(place),
  ];
}

/** The first level that speaks of a category decides it. Within a level, a refusal wins. */
function settle(levels: readonly Answer[][]): Map<string, boolean> {
  const settled = new Map<string, boolean>();
  const refusedPrefixes = new Set<string>();
  for (const answers of levels) {
    const decided = new Set(settled.keys());
    for (const one of answers) if ("refuses" in one) refusedPrefixes.add(one.refuses);
    for (const one of answers) {
      if ("refuses" in one || decided.has(one.category)) continue;
      const isRefused = [...refusedPrefixes].some((prefix) => one.category.startsWith(prefix));
      settled.set(one.category, one.granted && !isRefused && settled.get(one.category) !== false);
    }
  }
  return settled;
}

/** `own` is the call's context, and `shared` its batch's. */
export function readConsent(
  call: JsonNode,
  own: JsonNode | undefined,
  shared: JsonNode | undefined,
): Consent {
  // A call goes over its batch, and a context over traits. Between the batch's context and the call's traits
  // those two rules disagree, so they share a level.
  const levels = [[own], [shared, call.get("traits"), own?.get("traits")], [shared?.get("traits")]].map(
    (places) => places.filter((place): place is JsonNode => place?.kind === Kind.Object),
  );
  const firstText = (name: string): string | null =>
    levels.flat().flatMap((place) => optionalText(place.get("consent"), name) ?? [])[0] ?? null;
  const categories = [...settle(levels.map((places) => places.flatMap(answersIn)))];
  return {
    consent_string: firstText("consentString"),
    us_privacy: firstText("usPrivacy"),
    consent_categories:
      categories.length > 0 ? objectText(categories.map(([name, granted]) => [name, String(granted)])) : null,
  };
}
