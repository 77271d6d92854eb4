import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import type { TestUserConfig } from "vitest/config";

/** What both test commands share. Files share a process, and so import once, but for the `isolated` ones. */
export function testOptions(mode: string, include: string[], isolated: string): TestUserConfig {
  return {
    projects: [
      { extends: true, mode, test: { name: "shared", include, exclude: [isolated], isolate: false } },
      { extends: true, mode, test: { name: "isolated", include: [isolated] } },
    ],
    env: {
      METADATA_SERVER_DETECTION: "none",
      AWS_EC2_METADATA_DISABLED: "true",
      // From Node 22 on, the many processes that tests start compile each file once between them.
      NODE_COMPILE_CACHE: resolve("node_modules/.cache/compiled"),
    },
    setupFiles: ["test/support/setup.ts"],
    execArgv: ["--max-semi-space-size=64"],
    unstubEnvs: true,
    // Generous, because a time-out here should mean a hang and never a slow machine.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    // One more than the cores, since many tests wait for a deadline or a retry.
    maxWorkers: availableParallelism() + 1,
  };
}
