import { expect } from "vitest";
import { Erasures } from "../../shared/lake/erasure/erasure-list.js";
import { digestOf } from "../../shared/lake/erasure/person-id.js";
import { erasureIsUnfinished } from "../../shared/lake/erasure/plans.js";
import { listReceipts, openRequests } from "../../shared/lake/erasure/requests.js";
import { GRACE_MS } from "../../shared/tables/run/retention-grace.js";
import { Actors } from "./actors.js";
import { watchBucket } from "./bucket-watch.js";
import { expectNothingBack, expectPromisesKept, expectSecondAgrees } from "./checks.js";
import { backToFormat1, damageLogFile, restoreLogFiles } from "./damage.js";
import type { Plant } from "./plant.js";
import { reconciledDeletes } from "./reconciled.js";
import { drawFrom } from "./seeded-node.js";
import { CLOCKS, LAST_CLOCK } from "./traffic.js";
import { World } from "./world.js";

const ACTIONS_BEFORE = 18;
const ACTIONS_AFTER = 8;
const ERASE_ATTEMPTS = 4;
// Far more than any history takes, so reaching it means a hang.
const MAX_STEPS = 50_000;

/** New messages, some that wait to be delivered again, and some that come again although acknowledged. */
function delivery({ random, traffic, unacknowledged, acknowledged }: World) {
  const messages = [...unacknowledged].filter(() => random.chance(40));
  messages.push(...[...acknowledged].filter(() => random.chance(5)));
  for (let count = 1 + random.below(6); count > 0; count--) {
    const sent = traffic.next();
    unacknowledged.add(sent);
    messages.splice(random.below(messages.length + 1), 0, sent);
  }
  return messages;
}

function act(world: World, actors: Actors, erasing: boolean) {
  const { random, scheduler, traffic } = world;
  const someEvents = () => [...world.finalizeEvents].filter(() => random.chance(40));
  const mergeOptions = [
    {},
    {},
    {},
    { full: true },
    { fromScratch: true },
    { fromScratch: true },
    { deadline: -1 },
  ];
  const weighted: [number, () => unknown][] = [
    [4, () => actors.push(delivery(world))],
    [3, () => actors.drain(delivery(world))],
    [4, () => someEvents().map((object) => actors.refresh(object))],
    [2, () => actors.foreignFile()],
    [4, () => actors.merge(random.pick(mergeOptions))],
    [1, () => [actors.merge(), actors.merge()]],
    [world.second ? 2 : 0, () => actors.mergeSecond()],
    [1, () => actors.eraseParts()],
    [2, () => actors.loadEvents()],
    [1, () => actors.loadLogs()],
    [1, () => actors.replay()],
    [2, () => actors.compact()],
    [world.features.reconcile ? 1 : 0, () => actors.reconcile()],
    [world.features.reconcile ? 2 : 0, () => actors.undoReconcile()],
    [erasing ? 2 : 0, () => actors.erase(random.pick([...world.requests]) ?? traffic.someoneToErase())],
    [1, () => Object.assign(world, { now: random.pick(CLOCKS) })],
    [1, () => scheduler.passTime()],
  ];
  return random.pick(weighted.flatMap(([weight, action]) => Array(weight).fill(action)))();
}

function listIsLost({ direct }: World) {
  return new Erasures(direct.lake).read().then(
    () => false,
    () => true,
  );
}

/** Whether the bucket has a request or a receipt for all of these, so that nobody need name them again. */
async function isOnRecord({ direct: { lake } }: World, people) {
  const records = [...(await openRequests(lake)), ...(await listReceipts(lake))];
  return records.some(({ ids }) => people.every((id) => ids.some(({ digest }) => digest === digestOf(id))));
}

/** Returns the check that each step has to pass. */
function watch(world: World) {
  const { warehouse } = world;
  let shown: string | undefined;
  world.warehouse = {
    ...warehouse,
    async execute(statement) {
      const result = await warehouse.execute(statement);
      const showsRows = ["merge_user_segment", "insert_events"].includes(statement.step);
      if (showsRows && result.rowsChanged > 0) shown = statement.step;
      return result;
    },
  };
  return async () => {
    if (shown) await expectNothingBack(world, shown);
    shown = undefined;
  };
}

async function play(world: World, actors: Actors) {
  const { random, scheduler } = world;
  const [check, checkBucket] = [watch(world), watchBucket(world)];
  async function run(steps: number) {
    for (let step = 0; step < steps && (world.busy > 0 || !scheduler.idle); step++) {
      await scheduler.step();
      await check();
      checkBucket();
    }
  }
  async function finish(start: () => unknown) {
    start();
    await run(MAX_STEPS);
    expect(world.busy, "an actor hangs").toBe(0);
  }
  const finishWithoutFaults = () => finish(() => Object.assign(scheduler, { faulty: false }));

  async function actFreely(actions: number, erasing: boolean) {
    for (let action = 0; action < actions; action++) {
      await act(world, actors, erasing);
      // It is lost only after the last erasure, or the histories would get too little erased.
      if (!erasing && random.chance(12)) await actors.damageList();
      else if ((await listIsLost(world)) && random.chance(25)) actors.restoreList();
      await run(random.pick([0, 5, 20, 60, 120]));
    }
  }

  /** Lets what is running end, has the warehouse catch up, and calls `change` before faults begin again. */
  async function pause(change: () => Promise<unknown>) {
    await finishWithoutFaults();
    scheduler.passTime();
    await finish(() => actors.merge());
    await change();
    scheduler.faulty = true;
  }

  await actFreely(ACTIONS_BEFORE / 2, true);
  if (world.features.migration) {
    // Left to chance, few histories would need a DELETE that the migration carried over.
    const { late, deletion } = world.traffic.overtakenSegment();
    await finishWithoutFaults();
    world.unacknowledged.add(late).add(deletion);
    await finish(() => actors.drain([deletion]));
    await pause(async () => {
      await backToFormat1(world);
      await finish(() => actors.drain([late]));
    });
  } else if (random.chance(50)) {
    await pause(async () => {
      await finish(() => actors.drain(delivery(world)));
      await damageLogFile(world);
    });
    actors.merge({ fromScratch: true });
  }
  if (world.features.retention) {
    // The setting has then stood for long enough to destroy.
    await pause(async () => Object.assign(scheduler, { wallTime: scheduler.wallTime + GRACE_MS }));
  }
  if (world.features.expiry) {
    // Left to chance, few hours would be both due and merged.
    await pause(async () => {
      // The first hour gets files, and those that come after the merge go into the second.
      world.now = CLOCKS[0];
      await finish(() => actors.drain(delivery(world)));
      await finish(() => actors.merge());
      await finish(() => actors.loadEvents());
      world.now = CLOCKS[1];
      if (world.second && random.chance(50)) await finish(() => actors.mergeSecond());
      if (random.chance(50)) await finish(() => actors.drain(delivery(world)));
      world.now = LAST_CLOCK;
    });
    // An expiry makes so many calls that the usual rate of faults would end nearly all before their first step.
    actors.compact(random.pick([0, 0.5]));
    await run(random.pick([100, MAX_STEPS, MAX_STEPS]));
    world.now = random.pick(CLOCKS);
  }
  if (world.features.reconcile && world.damaged.size === 0) {
    // Left to chance, few runs would get the lease, find both stale and confirmed rows, and outlive the faults.
    await pause(async () => {
      // What arrives in the last hour is confirmed, and what came in the hour before is stale.
      for (const hour of CLOCKS.slice(-2)) {
        world.now = hour;
        const messages = world.traffic.lastingSegments();
        for (const sent of messages) world.unacknowledged.add(sent);
        await finish(() => actors.drain(messages));
      }
    });
    await actors.reconcile(random.pick([0, 0, 0.1]));
    await run(random.pick([300, MAX_STEPS, MAX_STEPS]));
    // Checked now as well, since an undo or an erasure often takes the DELETEs away.
    await reconciledDeletes(world);
  }
  await actFreely(ACTIONS_BEFORE / 2, true);
  if (world.damaged.size > 0) {
    await pause(async () => {
      await restoreLogFiles(world);
      // The copy is from before any erasure since.
      await finish(() => actors.resume({ allFiles: true }));
    });
  }
  // Each erasure tidies up after those before it, so the last one is the one to crowd with writers.
  if (world.requests.size === 0) world.requests.add(world.traffic.someoneToErase());
  for (let attempt = 0; attempt < ERASE_ATTEMPTS && world.requests.size > 0; attempt++) {
    scheduler.passTime();
    actors.erase([...world.requests][0]);
    while (world.erasing) {
      if (random.chance(35)) actors.push(delivery(world));
      if (random.chance(15)) await actors.foreignFile();
      if (random.chance(15)) actors.compact();
      if (random.chance(5)) actors.eraseParts();
      if (random.chance(35)) for (const object of [...world.finalizeEvents].slice(-3)) actors.refresh(object);
      await run(60);
      expect(scheduler.trace.length, "an erasure hangs").toBeLessThan(MAX_STEPS);
    }
  }
  await actFreely(ACTIONS_AFTER, false);

  // Recovery is only what would happen anyway. An erasure that was reported done is not run again.
  await finishWithoutFaults();
  scheduler.passTime();
  world.now = LAST_CLOCK;
  world.failures.length = 0;
  if (await listIsLost(world)) await finish(() => actors.restoreList());
  await finish(() => actors.drain([...world.unacknowledged]));
  if (await erasureIsUnfinished(world.direct.lake)) await finish(() => actors.resume());
  for (const people of [...world.requests]) {
    if (await isOnRecord(world, people)) world.erased.push(...people);
    else await finish(() => actors.erase(people));
  }
  await finish(() => actors.replay());
  for (const object of [...world.finalizeEvents])
    if (random.chance(50)) await finish(() => actors.refresh(object));
  await finish(() => actors.merge());
  await finish(() => actors.loadEvents());
  expect(world.failures, "recovery failed").toEqual([]);
  expect(world.unacknowledged.size, "messages are left in the queue").toBe(0);
  // Checked now as well, since a restore cleans everything again.
  await expectPromisesKept(world);
  if (world.second) {
    await finish(() => actors.mergeSecond());
    await expectSecondAgrees(world);
  }

  // Faults keep many histories from having a list any sooner, so each loses it here.
  await actors.damageList();
  const arrived = world.acknowledged.size;
  await finish(() => actors.push(delivery(world)));
  await finish(() => actors.merge());
  expect([world.acknowledged.size, world.failures.at(-1)], "work went on without the list").toEqual([
    arrived,
    expect.stringMatching(/^merge.*--restore-list/),
  ]);
  world.failures.length = 0;
  await finish(() => actors.restoreList());
  await finish(() => actors.drain([...world.unacknowledged]));
  for (const start of [() => actors.replay(), () => actors.merge(), () => actors.loadEvents()])
    await finish(start);
  expect(world.failures, "the restore failed").toEqual([]);
}

/** Plays the seed's history, recovers from it, and throws if a promise was broken. */
export async function simulate(seed: number, plant: Plant = {}) {
  const world = await World.open(seed, plant);
  drawFrom((limit) => world.random.below(limit));
  try {
    await play(world, new Actors(world));
    await expectPromisesKept(world);
    return world;
  } finally {
    if (process.env.MARTSYNC_TRACE) process.stderr.write(`${world.scheduler.trace.join("\n")}\n`);
    await world.close();
  }
}
