import { expect, test } from "vitest";
import { playKills } from "../../admin/erase/kill-checks.js";

test("killed after any of its changes, an erasure shows in status and is finished without naming anyone", async () => {
  expect(await playKills()).toBeGreaterThan(40);
}, 600_000);
