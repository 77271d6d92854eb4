import { basename } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";

/**
 * What Cloud Build installs; all else is compiled in, since one file loads far sooner than hundreds.
 * The framework must be the copy that starts the process, and the gRPC stack reads its own folders.
 */
const INSTALLED = ["@google-cloud/functions-framework", "@google-cloud/pubsub", "google-gax"];

// CommonJS libraries call require() for Node's own modules.
const REQUIRE =
  'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';

export const BUNDLER_OPTIONS = {
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  banner: { js: REQUIRE },
  // Puts constants in place. As variables of a bundle they would be loaded at each use.
  minifySyntax: true,
  // Paths appear in the output, and must not depend on where node_modules really is.
  preserveSymlinks: true,
  logLevel: "warning",
} satisfies BuildOptions;

// Every start would parse zod's 60 translations, and compile the schemas of avsc's remote calls.
const UNUSED = /(?:zod[\\/]v4[\\/]locales[\\/]index|avsc[\\/]lib[\\/]services)\.js$/;
export const withoutUnusedParts: Plugin = {
  name: "without-unused-parts",
  setup(bundler) {
    bundler.onLoad({ filter: UNUSED }, () => ({ contents: "export {};" }));
  },
};

const withoutDuckDb: Plugin = {
  name: "without-duckdb",
  setup(bundler) {
    bundler.onLoad({ filter: /warehouse[\\/]duckdb[\\/]driver\.ts$/ }, () => ({
      contents: `export function openDuckDb() {
        throw new Error("warehouse.type duckdb is for local use, and is not in the functions' bundle");
      }`,
    }));
  },
};

export interface Compiled {
  readonly files: Record<string, Uint8Array>;
  /** The packages that they need installed. */
  readonly imported: string[];
}

/** Each dynamic import becomes a file of its own, so a function loads only what it uses. */
export async function compile(root: string, entry = "functions/index.ts"): Promise<Compiled> {
  const { outputFiles, metafile } = await build({
    ...BUNDLER_OPTIONS,
    absWorkingDir: root,
    entryPoints: { index: entry },
    outdir: "bundle",
    write: false,
    metafile: true,
    external: INSTALLED,
    plugins: [withoutUnusedParts, withoutDuckDb],
  });
  const imports = Object.values(metafile.outputs).flatMap((output) => output.imports.map(({ path }) => path));
  return {
    files: Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents])),
    imported: INSTALLED.filter((name) => imports.some((path) => `${path}/`.startsWith(`${name}/`))),
  };
}
