import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { testOptions } from "../support/vitest-options.js";

// It replaces modules.
const ISOLATED = "test/simulation/*.slow.test.ts";
const LONG = /\/integration\/(databricks|faults|install|limits|operations|translation)\//;

/** On a clean clone Vitest goes by a file's size, and a short file that runs for long would end alone. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isLong = ({ moduleId }: TestSpecification) => Number(LONG.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig(({ mode }) => ({
  test: {
    ...testOptions(mode, ["test/integration/**/*.test.ts", "test/**/*.slow.test.ts"], ISOLATED),
    setupFiles: ["test/support/setup.ts", "test/integration/setup.ts"],
    sequence: { sequencer: LongFirst },
    testTimeout: 480_000,
    // More of these tests wait, for an emulator's deadline or a download.
    maxWorkers: availableParallelism() + 2,
  },
}));
