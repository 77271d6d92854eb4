// What a history is made of: each of these starts the real code in a process, and returns at once.

import { compact } from "../../shared/admin/compact/compact.js";
import { continueErasures, erase } from "../../shared/admin/erase/erase.js";
import { importList, restoreList } from "../../shared/admin/erase/import-list.js";
import { reconcile, undoReconcile } from "../../shared/admin/reconcile/reconcile.js";
import { replay } from "../../shared/admin/replay/replay.js";
import { HOUR_MS } from "../../shared/base/time.js";
import { createIntake } from "../../shared/ingest/create-intake.js";
import { DrainWriter } from "../../shared/ingest/drain/drain-writer.js";
import { GroupCommit } from "../../shared/ingest/group-commit.js";
import type { Intake } from "../../shared/ingest/intake.js";
import type { PersonId } from "../../shared/lake/erasure/erasure-list.js";
import { listName, parseList } from "../../shared/lake/erasure/stored-list.js";
import { listRuns } from "../../shared/lake/reconcile-runs.js";
import type { StoredObject } from "../../shared/lake/storage/storage.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import { loadEvents } from "../../shared/tables/events/load.js";
import { loadLogs } from "../../shared/tables/log/load-logs.js";
import { Refresher } from "../../shared/tables/log/refresher.js";
import { merge } from "../../shared/tables/merge/merge.js";
import type { MergeOptions, MergeReport } from "../../shared/tables/run/run.js";
import { deletedUpdates } from "./checks.js";
import { confirmedSince } from "./reconciled.js";
import { CLOCKS, LAST_CLOCK, type Sent } from "./traffic.js";
import type { Process, World } from "./world.js";

// In percent of calls. A merge makes about ten times as many as a writer.
const SHORT_JOB = 8;
const LONG_JOB = 0.8;
// A little more than an erasure makes, so that a kill can meet any of them.
const ERASE_CALLS = 300;

function requireComplete({ complete, failures }: MergeReport) {
  if (!complete) throw new Error(failures[0]?.error ?? "unfinished");
}

const hasUnread = ({ damaged }: World) => [...damaged.values()].some(({ merged }) => !merged);

export class Actors {
  // Instances that serve many requests, and so remember things that may no longer be true.
  private readonly pushers: { process: Process; intake?: Intake }[] = [];
  private readonly refreshers: { process: Process; refresher: Refresher }[] = [];
  private foreignFiles = 0;

  constructor(private readonly world: World) {}

  push(messages: readonly Sent[]) {
    const { world } = this;
    const instance = this.instance(this.pushers, () => ({ process: world.spawn("push", SHORT_JOB) }));
    const { process } = instance;
    world.start(process, async () => {
      instance.intake ??= await this.intake(process);
      const commits = new GroupCommit(instance.intake, process.runtime.config.ingest);
      const answers = messages.map((sent) =>
        commits.submit(sent.message).then(() => world.acknowledge(process, sent)),
      );
      await Promise.all([...answers, commits.stop()]);
    });
  }

  drain(messages: readonly Sent[]) {
    const { world } = this;
    const process = world.spawn("drain", SHORT_JOB);
    world.start(process, async () => {
      const writer = new DrainWriter({
        intake: await this.intake(process),
        prepare: (message) => message,
        limits: { max_messages: 4, max_bytes: 1e6, ack_deadline_seconds: 4000 },
        acknowledger: {
          acknowledge: (ackIds) =>
            world.scheduler.call(process, "acknowledge", async () => {
              for (const ackId of ackIds)
                world.acknowledge({ ...process, dead: false }, messages[Number(ackId)]);
            }),
          handBack: async () => {},
        },
      });
      const taken = writer.take(messages.map(({ message }, index) => ({ ackId: String(index), message })));
      await Promise.all([taken, writer.finish()]);
      if (writer.failure) throw writer.failure;
    });
  }

  refresh(object: StoredObject) {
    const { world } = this;
    const { process, refresher } = this.instance(this.refreshers, () => {
      const process = world.spawn("refresh", SHORT_JOB);
      return { process, refresher: new Refresher(process.runtime) };
    });
    world.start(process, async () => {
      await refresher.fileArrived(object);
      // Now and then the answer is lost, and the event comes again.
      if (!world.scheduler.faulty || world.random.chance(75)) world.finalizeEvents.delete(object);
    });
  }

  async foreignFile() {
    const { direct, random, traffic, foreign } = this.world;
    const { bytes, entries } = await traffic.foreignFile();
    const partition = random.pick(["0", "9"]);
    const name = direct.lake.layout.logName(userSegment, random.pick(CLOCKS), partition, this.foreignFiles++);
    this.world.scheduler.trace.push(`the platform writes ${name}${entries.length > 0 ? "" : ", broken"}`);
    await direct.lake.storage.create(name, bytes);
    foreign.push(...entries);
  }

  /** One with a deadline is tried again, as by Cloud Scheduler. `owed` is what the first try had to see. */
  merge(options: MergeOptions = {}, retries = options.deadline ? 8 : 0, owed: number[] = []) {
    const { world } = this;
    const process = world.spawn("merge", LONG_JOB);
    const deleted = deletedUpdates(world);
    const unreadBefore = hasUnread(world);
    world.scheduler.trace.push(`${process.name} begins with ${JSON.stringify(options)}`);
    world.start(process, async () => {
      const report = await merge(process.runtime, options);
      const seen = report.resumed_from ? owed : deleted;
      if (!report.complete && retries > 0) this.merge(options, retries - 1, seen);
      requireComplete(report);
      // The DELETEs of a file that was damaged before any merge had it are unknown until it is restored.
      if (unreadBefore || hasUnread(world)) return;
      for (const time of seen) world.buried.add(time);
    });
  }

  loadEvents() {
    const process = this.world.spawn("events", 2 * LONG_JOB);
    this.world.start(process, async () => requireComplete(await loadEvents(process.runtime)));
  }

  loadLogs() {
    const process = this.world.spawn("logs", 2 * LONG_JOB);
    this.world.start(process, async () => requireComplete(await loadLogs(process.runtime)));
  }

  compact(faultRate = 4 * LONG_JOB) {
    const process = this.world.spawn("compact", faultRate);
    // Left to chance, few hours would be closed. With a clock that is ahead, they still get files meanwhile.
    const clock = this.world.features.expiry ? process.runtime.clock : () => LAST_CLOCK + 2 * HOUR_MS;
    this.world.start(process, () => compact({ ...process.runtime, clock }));
  }

  /** As after a synchronisation that began this hour. */
  async reconcile(faultRate = LONG_JOB / 4) {
    const { world } = this;
    const since = world.now;
    const confirmed = await confirmedSince(world, since);
    const process = world.spawn("reconcile", faultRate);
    world.start(process, async () => {
      const { run } = await reconcile(process.runtime, { since, force: true });
      if (run) world.confirmed.set(run, confirmed);
    });
  }

  async undoReconcile() {
    const { world } = this;
    const run = world.random.pick((await listRuns(world.direct.lake)).begun);
    if (!run) return;
    const process = world.spawn("reconcile", LONG_JOB);
    world.start(process, () => undoReconcile(process.runtime, run));
  }

  replay() {
    const process = this.world.spawn("replay", SHORT_JOB);
    this.world.start(process, () => replay(process.runtime));
  }

  erase(people: PersonId[]) {
    const { world } = this;
    const process = world.spawn("erase", LONG_JOB / 2);
    if (world.random.chance(40)) process.callsLeft = world.random.below(ERASE_CALLS);
    world.requests.add(people);
    world.scheduler.trace.push(`${process.name} begins with ${people.map(({ id }) => id)}`);
    world.start(process, async () => {
      await erase(process.runtime, people);
      world.requests.delete(people);
      world.erased.push(...people);
    });
  }

  resume(options = {}) {
    const process = this.world.spawn("erase", LONG_JOB / 2);
    this.world.start(process, () => erase(process.runtime, [], options));
  }

  /** Two instances of the schedule. */
  eraseParts() {
    for (const _ of [0, 1]) {
      const process = this.world.spawn("erase", 2 * LONG_JOB);
      this.world.start(process, () => continueErasures(process.runtime, {}));
    }
  }

  mergeSecond() {
    const { world } = this;
    const process = world.spawn("second", LONG_JOB, () => world.second);
    world.start(process, async () => requireComplete(await merge(process.runtime)));
  }

  /** Removes the erasure list, or cuts it short. */
  async damageList() {
    const { direct, random, scheduler } = this.world;
    const { storage } = direct.lake;
    const name = listName(direct.lake);
    const stored = await storage.read(name);
    if (!stored || !parseList(name, String(stored.bytes))) return;
    this.world.savedList = String(stored.bytes);
    const removed = random.chance(50);
    scheduler.trace.push(`the erasure list is ${removed ? "removed" : "cut short"}`);
    if (removed) await storage.delete(name);
    else
      await storage.replace(
        name,
        stored.bytes.subarray(0, random.below(stored.bytes.length)),
        stored.generation,
      );
  }

  /** From the warehouse, or from the saved list if the warehouse's copy is too old. */
  restoreList() {
    const { world } = this;
    const process = world.spawn("erase", LONG_JOB / 2);
    world.start(process, () =>
      restoreList(process.runtime).catch((error) => {
        if (!/had reached \d+, so|holds no erased id/.test(error.message)) throw error;
        return importList(process.runtime, "the saved list", world.savedList);
      }),
    );
  }

  private async intake({ runtime }: Process) {
    const intake = await createIntake(runtime);
    return this.world.plant.intake?.(intake) ?? intake;
  }

  private instance<T extends { process: Process }>(pool: T[], create: () => T) {
    const slot = this.world.random.below(2);
    if (!pool[slot] || pool[slot].process.dead) pool[slot] = create();
    return pool[slot];
  }
}
