// Replaces the compiled command with a bundle of it. One file loads in half the time of hundreds, on every run.
import { chmod } from "node:fs/promises";
import { resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { BUNDLER_OPTIONS, withoutUnusedParts } from "./bundle/compile.js";

// The library exports `decode`, which no command calls. Left in, it would load the decoders at every start.
const withoutUnusedDecode: Plugin = {
  name: "without-unused-decode",
  setup(bundler) {
    bundler.onResolve({ filter: /\/api\/decode\.js$/ }, () => ({
      path: resolve("shared/api/decode.ts"),
      sideEffects: false,
    }));
  },
};

// These stay in node_modules, or in Node. An import of one would be lifted to the top of the bundle and loaded at every
// start, while a require() stays in the module that needs it. @duckdb/node-api is compiled in, so package.json pins it
// and its bindings to one version.
const INSTALLED =
  /^(?:@aws-sdk\/|@azure\/|@duckdb\/node-bindings$|@google-cloud\/|@smithy\/|google-|node:(?:http2?|net|readline)$)/;
const requiredOnFirstUse: Plugin = {
  name: "required-on-first-use",
  setup(bundler) {
    const namespace = "installed";
    bundler.onResolve({ filter: INSTALLED }, (found) =>
      found.namespace === namespace ? { path: found.path, external: true } : { path: found.path, namespace },
    );
    bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

await build({
  ...BUNDLER_OPTIONS,
  splitting: false,
  entryPoints: ["cli/main.ts"],
  outdir: "dist/cli",
  plugins: [withoutUnusedParts, withoutUnusedDecode, requiredOnFirstUse],
});
await chmod("dist/cli/main.js", 0o755);
