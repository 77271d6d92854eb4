// All that a merge keeps besides state, in the order that makes a crash harmless.
import type { DocumentType } from "../../model/documents/declaration.js";
import { History } from "../history/history.js";
import type { Watermarks } from "../memory/watermarks.js";
import type { Change } from "../run/checkpoints.js";
import type { Consumer } from "../run/job.js";
import { PublicNames } from "../run/public-names.js";
import type { Round } from "../run/round.js";
import type { Run } from "../run/run.js";
import type { Applied, Follower } from "../state/recompute.js";
import { CHANGES, ChangeFeed } from "../views/changes.js";
import { Publisher } from "../views/publisher.js";
import { tableClock } from "../views/table-clocks.js";

export class ForAnalysts implements Follower {
  private readonly applied: Applied[] = [];
  private readonly names: PublicNames;
  private readonly history: History;
  private readonly changes: ChangeFeed | undefined;
  private readonly publisher: Publisher;

  /** `existing` are the names in the public area. */
  constructor(
    private readonly run: Run,
    watermarks: Watermarks,
    existing: readonly string[],
  ) {
    this.names = new PublicNames(run, existing);
    this.history = new History(run, watermarks, this.names);
    this.changes = this.names.mayUse(CHANGES.name) ? new ChangeFeed(run) : undefined;
    this.publisher = new Publisher(run, this.names, this.history.types);
  }

  async begin(): Promise<void> {
    const { run, names, history } = this;
    const isNew = run.checkpoints.format === undefined;
    await run.save(names.claims(), ...history.lapses(), ...history.versions.holdings(isNew));
    if (this.changes) await run.attempt(CHANGES.name, () => names.createTable(CHANGES));
  }

  /** Before a rebuild from scratch begins. */
  doWithoutMemory(withLog: boolean): Promise<void> {
    return this.publisher.doWithoutMemory(withLog);
  }

  consumers(type: DocumentType, memory: Consumer): Consumer[] {
    return this.history.versions.consumers(type, memory);
  }

  async beforeRebuild(type: DocumentType): Promise<void> {
    await this.changes?.nameStrays(type);
  }

  async follow(applied: Applied, now: number): Promise<void> {
    this.applied.push(applied);
    await this.history.follow(applied, now);
  }

  /** Returns what to save with the state tables' watermarks, or nothing if those must not rise. */
  async finish(round: Round): Promise<Change[] | undefined> {
    const { run, changes, history, applied: tables } = this;
    const named = await run.attempt(CHANGES.name, async () => {
      await changes?.name(tables);
      await changes?.dropOld();
    });
    const definitions = run.outOfTime ? [] : await this.publisher.publish(round);
    const clocks = tables.map(({ type }) => tableClock(type, round.now));
    return named
      ? [...(changes ? [changes.done] : []), ...history.done, ...definitions, ...clocks]
      : undefined;
  }
}
