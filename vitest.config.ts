import { defineConfig } from "vitest/config";
import { testOptions } from "./test/support/vitest-options.js";

// These replace modules or set handlers on the process.
const ISOLATED = "test/{functions,simulation}/**/*.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    ...testOptions(mode, ["test/**/*.test.ts"], ISOLATED),
    exclude: ["test/integration/**", "**/*.slow.test.ts"],
  },
}));
