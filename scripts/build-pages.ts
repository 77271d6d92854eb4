// Builds the console's pages into dist/console/public/, unless they are as their sources would make them.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const OUT = "dist/console/public";
const STAMP = "dist/pages.sha256";

async function sourceHash(): Promise<string> {
  const hash = createHash("sha256");
  const sources = (await readdir("console", { recursive: true })).sort().map((name) => join("console", name));
  const others = ["package.json", "package-lock.json", "scripts/build-pages.ts", "shared/base/numbers.ts"];
  for (const path of [...others, ...sources]) {
    if (existsSync(path) && (await stat(path)).isFile()) hash.update(path).update(await readFile(path));
  }
  return hash.digest("hex");
}

/** The bundle is a copy of these packages, and their licences ask to go with it. */
async function licences(inputs: readonly string[]): Promise<string> {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const notices = [...folders].sort().map(async (folder) => {
    const { name, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8")) as Record<
      string,
      string
    >;
    const file = (await readdir(folder)).find((file) => /^licen[cs]e/i.test(file));
    return `${name} (${license})\n\n${file ? await readFile(join(folder, file), "utf8") : ""}`;
  });
  return (await Promise.all(notices)).join("\n\n");
}

async function buildPages(): Promise<void> {
  await rm(OUT, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: ["console/pages/main.tsx", "console/pages/styles/styles.css", "console/pages/icon.svg"],
    outdir: join(OUT, "assets"),
    entryNames: "[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    minify: true,
    metafile: true,
    target: ["chrome123", "firefox120", "safari17.5"],
    loader: { ".woff2": "file", ".svg": "copy" },
    preserveSymlinks: true,
    logLevel: "warning",
  });
  const built = Object.keys(metafile.outputs).map((path) => basename(path));
  const page = (await readFile("console/pages/index.html", "utf8")).replace(
    /\/assets\/(\w+)(\.\w+)/g,
    (_, name: string, ending: string) =>
      `/assets/${built.find((file) => file.startsWith(`${name}-`) && file.endsWith(ending))}`,
  );
  await writeFile(join(OUT, "licences.txt"), await licences(Object.keys(metafile.inputs)));
  await writeFile(join(OUT, "index.html"), page);
}

const hash = await sourceHash();
const isBuilt =
  existsSync(join(OUT, "index.html")) && existsSync(STAMP) && (await readFile(STAMP, "utf8")) === hash;
if (!isBuilt) {
  await buildPages();
  await writeFile(STAMP, hash);
}
