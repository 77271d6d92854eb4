// Ways into ZetaSQL's parse trees and resolved trees.
import type { Proto } from "./zetasql.js";

type Index = Map<string, Proto[]>;

// A statement's tree is large, and is searched for a dozen keys.
const indexes = new WeakMap<object, Index>();

function addTo(index: Index, tree: Proto): Index {
  for (const name of Object.keys(tree)) {
    const value = tree[name];
    if (!index.get(name)?.push(value)) index.set(name, [value]);
    if (typeof value === "object" && value !== null && name !== "signature") addTo(index, value);
  }
  return index;
}

/** Every value under a key of this name, outermost first. */
export function findAll(tree: Proto, key: string): Proto[] {
  if (typeof tree !== "object" || tree === null) return [];
  if (!indexes.has(tree)) indexes.set(tree, addTo(new Map(), tree));
  return indexes.get(tree).get(key) ?? [];
}

/** A node without the wrappers that say which kind it is. */
export function unwrap(node: Proto): Proto {
  const [key] = Object.keys(node);
  return key?.endsWith("Node") ? unwrap(node[key]) : node;
}

/** A field of a node, or of a class that it inherits from. */
export function field(node: Proto, name: string): Proto {
  const own = unwrap(node);
  return own[name] ?? (own.parent ? field(own.parent, name) : undefined);
}

/** The statement's own text for a node. Positions count bytes. */
export function textOf(sql: string, node: Proto) {
  const { start = 0, end } = field(node, "parseLocationRange");
  return Buffer.from(sql).subarray(start, end).toString();
}

export function pathOf(node: Proto): string {
  return field(node, "names")
    .map(({ idString }) => idString)
    .join(".");
}
