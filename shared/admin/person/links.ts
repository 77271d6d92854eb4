// The rules for links and reach of docs/reference/state.md, for the few records of some people.
import { HOUR_MS, toMicros } from "../../base/time.js";
import type { LogRecord } from "../../model/documents/fields.js";

export interface Link {
  readonly from: string;
  readonly into: string;
  readonly ts: bigint;
}

/** An id in its family's tree. Jumps are of skew-binary lengths, so any ancestor is logarithmically many steps away. */
interface Node {
  readonly depth: number;
  readonly up?: Step;
  readonly jump?: Step;
}

interface Step {
  readonly to: Node;
  /** Of the latest link on the way. */
  readonly ts: bigint;
}

function later(a: bigint, b: bigint): bigint {
  return a > b ? a : b;
}

function childOf(parent: Node, ts: bigint): Node {
  const [up, first, second] = [{ to: parent, ts }, parent.jump, parent.jump?.to.jump];
  const joins = first && second && parent.depth - first.to.depth === first.to.depth - second.to.depth;
  const jump = joins ? { to: second.to, ts: later(ts, later(first.ts, second.ts)) } : up;
  return { depth: parent.depth + 1, up, jump };
}

export class Links {
  private readonly byId = new Map<string, Link>();
  private readonly survivors = new Map<string, string>();
  private readonly nodes = new Map<string, Node>();

  /** `records` are UserPointParent's. */
  constructor(records: Iterable<LogRecord>) {
    for (const { op, ts, user_point_id: from, parent_user_point_id: into } of records) {
      if (op !== "UPDATE" || into === null || into === from) continue;
      const link = { from, into, ts } as Link;
      const known = this.byId.get(link.from);
      if (!known || link.ts < known.ts || (link.ts === known.ts && link.into < known.into))
        this.byId.set(link.from, link);
    }
    this.cutCycles();
  }

  of(id: string): Link | undefined {
    return this.byId.get(id);
  }

  survivorOf(id: string): string {
    const passed: string[] = [];
    let at = id;
    for (let link = this.of(at); link && !this.survivors.has(at); link = this.of(at)) {
      passed.push(at);
      at = link.into;
    }
    const survivor = this.survivors.get(at) ?? at;
    for (const one of passed) this.survivors.set(one, survivor);
    return survivor;
  }

  /** The ids whose DELETEs can reach this one, itself first. */
  *above(id: string): Generator<string> {
    yield id;
    for (let link = this.of(id); link; link = this.of(link.into)) yield link.into;
  }

  depthOf(id: string): number {
    return this.nodeOf(id).depth;
  }

  /** The time from which `ancestor`'s DELETEs reach a record of `id` dated `ts`. Nothing if it is no ancestor. */
  reach(ancestor: string, id: string, ts: bigint): bigint | undefined {
    const goal = this.nodeOf(ancestor);
    let [at, since] = [this.nodeOf(id), ts];
    while (at.up && at.jump && at.depth > goal.depth) {
      const step = at.jump.to.depth >= goal.depth ? at.jump : at.up;
      [at, since] = [step.to, later(since, step.ts)];
    }
    return at === goal ? since : undefined;
  }

  /** Whether a UserPoint DELETE is the clean-up after its id's merge. */
  isCleanUp({ user_point_id, ts }: LogRecord): boolean {
    const link = this.of(String(user_point_id));
    return link !== undefined && (ts as bigint) >= link.ts - toMicros(HOUR_MS);
  }

  private nodeOf(id: string): Node {
    const passed: Link[] = [];
    let at = id;
    for (let link = this.of(at); link && !this.nodes.has(at); link = this.of(at)) {
      passed.push(link);
      at = link.into;
    }
    let node = this.nodes.get(at) ?? { depth: 0 };
    this.nodes.set(at, node);
    for (const { from, ts } of passed.reverse()) {
      node = childOf(node, ts);
      this.nodes.set(from, node);
    }
    return node;
  }

  private cutCycles(): void {
    const visited = new Set<string>();
    for (const start of [...this.byId.keys()]) {
      const path: string[] = [];
      let at: string | undefined = start;
      for (; at !== undefined && !visited.has(at); at = this.of(at)?.into) {
        visited.add(at);
        path.push(at);
      }
      const entry = at === undefined ? -1 : path.indexOf(at);
      if (entry >= 0) this.byId.delete(path.slice(entry).sort()[0] as string);
    }
  }
}
