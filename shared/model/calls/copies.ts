// Where SDKs repeat a field of a call. Redacting the field must reach each of those places.
import type { JsonNode } from "../../base/json/node.js";
import { itemsOf } from "./batch.js";
import { optionalText } from "./call-fields.js";

/** What the copies depend on. Of a batch, what holds for any of its calls. */
export interface CallFacts {
  /** A page or a screen, whose properties repeat `context.page`. Other calls' properties are their own. */
  readonly isView: boolean;
  /** Its URL may have given `context.campaign`. */
  readonly hasUtm: boolean;
  /** The top-level fields, such as `name`, that have the same value as this property. */
  repeating(property: string): string[];
}

/** A field that holds a part of the value, or holds the value among other things. */
export interface Overlap {
  readonly path: string;
  /** Takes the value out of the field's text. Without it, the field goes. */
  readonly cut?: (text: string) => string;
}

export interface Copies {
  /** The paths that hold the same value, the given one included. */
  readonly same: string[];
  readonly overlaps: Overlap[];
}

// Segment's browser SDK sends the first five. RudderStack's sends them all.
const PAGE_KEYS = [
  ...["url", "path", "search", "referrer", "title"],
  ...["tab_url", "initial_referrer", "referring_domain", "initial_referring_domain"],
];
const OWN_URLS = ["url", "tab_url"];
const REFERRERS = ["referrer", "initial_referrer"];
const DOMAINS = ["referring_domain", "initial_referring_domain"];
// A page's URL is the next page's referrer.
const URLS = [...OWN_URLS, ...REFERRERS];
const ALIKE = [OWN_URLS, REFERRERS, DOMAINS];

// A view's name and category are sent beside its properties too, and by mobile SDKs as its event.
const REPEATED_AS = new Map([
  ["name", ["name", "event"]],
  ["category", ["category"]],
]);

export function factsOf(body: JsonNode, routeType: string | undefined): CallFacts {
  const calls = itemsOf(body, Infinity) ?? [];
  if (calls.length === 0 || routeType !== undefined || body.get("type")) calls.push(body);
  const typeOf = (call: JsonNode): string | undefined => routeType ?? optionalText(call, "type");
  const repeats = (call: JsonNode, field: string, property: string): boolean =>
    call.get(field) !== undefined &&
    call.get(field)?.scalar() === call.get("properties")?.get(property)?.scalar();
  return {
    // A call without a type becomes a dead letter, and may have been a page.
    isView: calls.some((call) => /^(?:page|screen)$/i.test(typeOf(call) ?? "page")),
    hasUtm: body.text().includes("utm_"),
    repeating: (property) =>
      (REPEATED_AS.get(property) ?? []).filter((field) =>
        calls.some((call) => repeats(call, field, property)),
      ),
  };
}

const withoutQuery = (url: string): string => url.replace(/\?.*/s, "");
const withoutPath = (url: string): string => url.replace(/^([^/?#]*\/\/[^/?#]*)?\/[^?#]*/, "$1/");

/** SDKs make `context.campaign.term` of `utm_term`, and `name` of `utm_campaign`. */
function withoutUtm(member: string | undefined): (url: string) => string {
  const name = member === "name" ? "campaign" : member;
  return (url) =>
    url.replace(/(?<=^|[?&])utm_([^=&#]*)=[^&#]*&?/g, (parameter, found) =>
      name === undefined || found === name ? "" : parameter,
    );
}

function under(prefix: string, path: string): string | undefined {
  return path.startsWith(`${prefix}.`) ? path.slice(prefix.length + 1) : undefined;
}

function onPage({ isView }: CallFacts, keys: readonly string[]): string[] {
  return keys.flatMap((key) => [`context.page.${key}`, ...(isView ? [`properties.${key}`] : [])]);
}

function overlapsOnPage(call: CallFacts, keys: readonly string[], cut?: Overlap["cut"]): Overlap[] {
  return onPage(call, keys).map((path) => ({ path, cut }));
}

function overlapsOfPageKey(call: CallFacts, key: string): Overlap[] {
  if (key === "search" || OWN_URLS.includes(key)) {
    const campaign = call.hasUtm ? [{ path: "context.campaign" }] : [];
    return [...overlapsOnPage(call, URLS, withoutQuery), ...overlapsOnPage(call, ["search"]), ...campaign];
  }
  if (key === "path") return overlapsOnPage(call, URLS, withoutPath);
  if (REFERRERS.includes(key)) return overlapsOnPage(call, DOMAINS);
  return DOMAINS.includes(key) ? overlapsOnPage(call, REFERRERS) : [];
}

function copiesOfPageKey(call: CallFacts, key: string): Copies {
  const alike = ALIKE.find((keys) => keys.includes(key)) ?? [key];
  return {
    same: [...onPage(call, alike), ...(call.isView ? call.repeating(key) : [])],
    overlaps: overlapsOfPageKey(call, key),
  };
}

function findCopies(call: CallFacts, path: string): Partial<Copies> {
  // SDKs repeat a person's traits in the context, and some of RudderStack's send them only there.
  if (under("traits", path)) return { same: [`context.${path}`] };
  if (under("context.traits", path) || path === "context.traits")
    return { same: [path.slice("context.".length)] };
  const pageKey = under("context.page", path) ?? under("properties", path);
  if (pageKey) return copiesOfPageKey(call, pageKey);
  if (path === "context.page")
    return { overlaps: [...overlapsOnPage(call, PAGE_KEYS), ...overlapsOfPageKey(call, "url")] };
  const campaignMember = under("context.campaign", path);
  if (campaignMember || path === "context.campaign")
    return { overlaps: overlapsOnPage(call, [...URLS, "search"], withoutUtm(campaignMember)) };
  // RudderStack's servers add it, so its exports have it.
  return path === "context.ip" ? { same: ["request_ip"] } : {};
}

export function copiesOf(call: CallFacts, path: string): Copies {
  const { same = [], overlaps = [] } = findCopies(call, path);
  return { same: [path, ...same], overlaps };
}
