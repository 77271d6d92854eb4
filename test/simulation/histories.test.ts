import "./seeded-node.js";

import { expect, test } from "vitest";
import { simulate } from "./simulate.js";

const first = Number(process.env.MARTSYNC_FIRST_SEED ?? 1);
const count = Number(process.env.MARTSYNC_SEEDS ?? (import.meta.env.MODE === "long" ? 2000 : 4));
const successes = new Set<string>();

test.each(Array.from({ length: count }, (_, index) => first + index))(
  "history %i loses nothing, doubles no event and brings nobody back",
  async (seed) => {
    for (const job of (await simulate(seed)).successes) successes.add(job);
  },
);

// Any change to the code's calls plays a seed differently, so one history can't be relied on to have them all.
test.runIf(count >= 4)("in spite of the faults, each kind of job got done in one of them", () => {
  expect([...successes]).toEqual(
    expect.arrayContaining(["push", "drain", "refresh", "merge", "events", "erase"]),
  );
});
