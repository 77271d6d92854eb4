// Takes fields out of a call's JSON, or hashes them. Whatever it doesn't touch keeps its text.
import { createHmac } from "node:crypto";
import { isIPv4, isIPv6 } from "node:net";
import * as z from "zod";
import { type JsonNode, Kind } from "../../base/json/node.js";
import { type CallFacts, copiesOf, factsOf } from "./copies.js";

const paths = z
  .array(
    z
      .string()
      .regex(
        /^(?:properties|traits|context)(?:\.[^.*[\]]+)+$/,
        "must lie under properties, traits or context, like properties.email, with no * or [ ]; ids must stay whole",
      ),
  )
  // A message's attribute lists the hashed ones, and holds 1,024 bytes.
  .max(60);

export const redactSettings = z.strictObject({
  drop: paths.default([]),
  hash: paths.default([]),
  ip: z.enum(["keep", "truncate", "drop"]).default("keep"),
});

export type RedactSettings = z.infer<typeof redactSettings>;

/** Gives a value's new JSON text, or nothing to drop it. `inner` gives it with only the paths inside it redacted. */
type Edit = (value: JsonNode, inner: () => string) => string | undefined;

const KEEP: Edit = (_, inner) => inner();
const DROP: Edit = () => undefined;

const IP_PATHS = ["context.ip", "request_ip"];

/** Keeps an IPv4 address's first 24 bits, and an IPv6 address's first 48. What is no address is dropped. */
export function redactIp(given: string | undefined, how: RedactSettings["ip"]): string | undefined {
  if (how !== "truncate") return how === "keep" ? given : undefined;
  const address = given?.replace(/^::ffff:(?=\d+\.)/i, "") ?? "";
  if (isIPv4(address)) return address.replace(/\d+$/, "0");
  if (!isIPv6(address)) return undefined;
  const [head = [], tail = []] = address.split("::").map((part) => part.match(/[^:]+/g) ?? []);
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return new URL(`http://[${groups.slice(0, 3).join(":")}::]`).hostname.slice(1, -1);
}

export function hashValue(value: JsonNode, secret: string): string {
  if (value.kind === Kind.Null) return "null";
  if (value.kind === Kind.Array) return `[${[...value.items()].map((item) => hashValue(item, secret))}]`;
  const hmac = createHmac("sha256", secret).update(value.scalar() ?? value.text());
  return `"${hmac.digest("hex")}"`;
}

export interface RedactOptions {
  /** The type that the call's route names. */
  readonly type?: string;
  /** Whether an earlier pass has hashed this path. */
  isHashed(path: string): boolean;
  /** Gives the JSON text that takes the value's place. */
  hash(value: JsonNode, path: string): string;
}

/** The edit of each path. Of two for one path, the stronger is set last. */
function editsFor(
  call: CallFacts,
  { drop, hash, ip }: RedactSettings,
  options: RedactOptions,
): Map<string, Edit> {
  const edits = new Map<string, Edit>();
  const [dropped = [], hashed = []] = [drop, hash].map((list) =>
    list.map((path) => copiesOf(call, path.normalize())),
  );
  for (const { path, cut } of [...dropped, ...hashed].flatMap(({ overlaps }) => overlaps)) {
    const earlier = edits.get(path) ?? KEEP;
    edits.set(path, cut ? (value, inner) => cutText(earlier(value, inner), cut) : DROP);
  }
  // An address that is hashed already is no address, and truncating would drop it.
  for (const path of ip === "keep" ? [] : IP_PATHS)
    if (ip === "drop" || !options.isHashed(path))
      edits.set(path, (value) => JSON.stringify(redactIp(value.scalar(), ip)));
  for (const path of hashed.flatMap(({ same }) => same))
    edits.set(path, (value) => (options.isHashed(path) ? value.text() : options.hash(value, path)));
  for (const path of dropped.flatMap(({ same }) => same)) edits.set(path, DROP);
  return edits;
}

function cutText(json: string | undefined, cut: (text: string) => string): string | undefined {
  return json?.startsWith('"') ? JSON.stringify(cut(JSON.parse(json) as string)) : json;
}

/** Rewrites a call or a batch, with the copies that SDKs make of each path. */
export function redactJson(body: JsonNode, settings: RedactSettings, options: RedactOptions): string {
  const edits = editsFor(factsOf(body, options.type), settings, options);
  const targets = [...edits.keys()];

  function rewrite(node: JsonNode, prefix: string): string {
    if (node.kind === Kind.Array) return `[${[...node.items()].map((item) => rewrite(item, prefix))}]`;
    if (node.kind !== Kind.Object) return node.text();
    const members = node.entries().flatMap(([name, value]) => {
      // An accent may be typed as one character or as two.
      const path = prefix + name.normalize();
      const inside = path === "batch" ? "" : `${path}.`;
      const inner = (): string =>
        targets.some((target) => target.startsWith(inside)) ? rewrite(value, inside) : value.text();
      const text = (edits.get(path) ?? KEEP)(value, inner);
      return text === undefined ? [] : `${JSON.stringify(name)}:${text}`;
    });
    return `{${members}}`;
  }
  return rewrite(body, "");
}
