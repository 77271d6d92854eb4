// The replications that a console serves: those that it was given, and those that were made in it.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, join, parse, resolve } from "node:path";
import pLimit from "p-limit";
import { type Mart, type OpenOptions, open, UsageError } from "../../shared/api.js";
import type { Replication } from "../contract/replications.js";
import { watchedLog } from "./logged-warnings.js";
import { badFields, Refusal, textOf } from "./refusal.js";
import { type Identity, ServedReplication } from "./served-replication.js";
import { unknownHealth } from "./status.js";

const CONFIG_FILE = "config.json";
const NAME_FILE = "name.txt";

export interface ReplicationsOptions extends Omit<OpenOptions, "config"> {
  readonly configs?: readonly string[];
}

function placesOf({ bucket, config: { replication, warehouse } }: Mart): string[] {
  const log = `${bucket}/${replication.path ?? `replication=${replication.id}`}`;
  return warehouse.type === "duckdb" ? [log, warehouse.path] : [log];
}

function overlap(one: Mart, other: Mart): boolean {
  return placesOf(one).some((place) => placesOf(other).includes(place));
}

function idFor(name: string): string {
  const words = name
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z\d]+/g);
  return words?.join("-") ?? "replication";
}

/** One whose configuration can't be used. It is opened again at each request, so mending it needs no restart. */
interface Broken {
  readonly identity: Identity;
  readonly fault: string;
}

function describeBroken({ identity, fault }: Broken): Replication {
  const problem = { part: "configuration", cause: fault, fix: `correct ${identity.config_file}` };
  const health = unknownHealth(problem, new Date().toISOString());
  return { ...health, ...identity, type: null, bucket: null, documents: [] };
}

export class Replications {
  private readonly entries = new Map<string, ServedReplication | Broken>();
  /** The text of each made replication's configuration when it was opened, by its folder. */
  private readonly made = new Map<string, { id: string; text: string }>();
  private readonly oneAtATime = pLimit(1);
  private readonly options: ReplicationsOptions;

  private constructor(options: ReplicationsOptions) {
    this.options = { ...options, log: watchedLog(options.log) };
  }

  /** Without `dir`, the console keeps nothing on its disk. */
  static async open(options: ReplicationsOptions): Promise<Replications> {
    const replications = new Replications(options);
    await replications.openGiven();
    await replications.refresh();
    return replications;
  }

  /** Those that work. The first was given at the start, and stays. */
  get all(): [ServedReplication, ...ServedReplication[]] {
    return [...this.entries.values()].filter((entry) => entry instanceof ServedReplication) as [
      ServedReplication,
    ];
  }

  get(id: string): ServedReplication {
    const found = this.entry(id);
    if (found instanceof ServedReplication) return found;
    throw new Refusal(409, `its configuration can't be used: ${found.fault}`);
  }

  async describe(id: string): Promise<Replication> {
    const found = this.entry(id);
    return found instanceof ServedReplication ? found.describe() : describeBroken(found);
  }

  describeAll(): Promise<Replication[]> {
    return Promise.all([...this.entries.keys()].map((id) => this.describe(id)));
  }

  /** Follows the disk: a made replication's folder may have been deleted, and a configuration changed. */
  refresh(): Promise<void> {
    return this.oneAtATime(async () => {
      const folder = this.folder("replications");
      const names = folder && existsSync(folder) ? (await readdir(folder)).sort() : [];
      const homes = names.filter((name) => !name.startsWith(".")).map((name) => join(folder ?? "", name));
      for (const home of new Set([...this.made.keys(), ...homes])) await this.follow(home);
      for (const entry of this.entries.values()) if ("fault" in entry) await this.reopen(entry.identity);
    });
  }

  /** A place for the console's own files. A deployed one has none. */
  folder(name: "." | "replications" | "syncs"): string | undefined {
    return this.options.dir === undefined ? undefined : resolve(this.options.dir, name);
  }

  /** Makes a PAUSED replication on a folder and DuckDB. */
  create(name: string, documents: string[] | undefined): Promise<ServedReplication> {
    return this.oneAtATime(() => this.make(name, documents));
  }

  async close(): Promise<void> {
    await Promise.all(this.all.map((replication) => replication.close()));
  }

  private async make(name: string, documents: string[] | undefined): Promise<ServedReplication> {
    const folder = this.folder("replications");
    if (!folder) throw new Refusal(409, "a deployed console has no disk to keep a local replication on");
    const taken = badFields({ name: "another replication has this name" });
    const names = [...this.entries.values()].map(({ identity }) => identity.name.toLowerCase());
    if (names.includes(name.toLowerCase())) throw taken;
    const id = this.freeId(idFor(name), (wanted) => existsSync(join(folder, wanted)));
    const config = {
      replication: { id, documents },
      storage: { type: "folder", path: "bucket" },
      warehouse: { type: "duckdb", path: "warehouse.duckdb" },
    };
    // Made aside and then renamed, so that a crash leaves none that is half made, or ACTIVE.
    await mkdir(folder, { recursive: true });
    const draft = await mkdtemp(join(folder, ".new-"));
    try {
      await writeFile(join(draft, CONFIG_FILE), `${JSON.stringify(config, null, 2)}\n`);
      await writeFile(join(draft, NAME_FILE), name);
      const mart = await open({ config: join(draft, CONFIG_FILE) });
      await mart.console.fixSelection();
      await mart.pause();
      if (existsSync(join(folder, id))) throw taken;
      await rename(draft, join(folder, id));
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
    await this.follow(join(folder, id));
    return this.get(id);
  }

  private entry(id: string): ServedReplication | Broken {
    const found = this.entries.get(id);
    if (!found) throw new Refusal(404, "this console has no such replication");
    return found;
  }

  private async openGiven(): Promise<void> {
    const { configs = [], dir } = this.options;
    const given: { file: string; mart: Mart }[] = [];
    const broken: { file: string; error: unknown }[] = [];
    for (const file of new Set(configs.map((path) => resolve(path)))) {
      const mart = await open({ ...this.options, config: file }).catch((error: unknown) => {
        // A name that was mistyped is no replication.
        if (!existsSync(file)) throw error;
        broken.push({ file, error });
      });
      if (!mart) continue;
      const twin = given.find((other) => overlap(other.mart, mart));
      if (twin)
        throw new UsageError(`${twin.file} and ${file} have the same log or warehouse; give only one`);
      given.push({ file, mart });
    }
    if (given.length === 0 && broken[0]) throw broken[0].error;
    for (const { file, mart } of given) await this.add(mart, file);
    if (given.length === 0 || (dir && existsSync(join(dir, "bucket")))) {
      // A configuration that names no storage is about the folder's replication, and takes its place.
      const plain = await open({ ...this.options, config: given.length > 0 ? {} : undefined });
      if (!given.some(({ mart }) => overlap(mart, plain))) await this.add(plain, null);
    }
    for (const { file, error } of broken) {
      const id = this.freeId(idFor(parse(file).name));
      this.entries.set(id, { identity: { id, name: id, config_file: file }, fault: textOf(error) });
    }
  }

  private async follow(home: string): Promise<void> {
    const [config_file, nameFile] = [join(home, CONFIG_FILE), join(home, NAME_FILE)];
    if (this.options.configs?.some((given) => resolve(given) === config_file)) return;
    const known = this.made.get(home);
    // Opening it says why it can't be read.
    const text = await readFile(config_file, "utf8").catch(() => "");
    const exists = existsSync(config_file) || existsSync(nameFile);
    const entry = known && this.entries.get(known.id);
    if (entry instanceof ServedReplication) {
      if (exists && (text === known?.text || entry.jobs.isBusy)) return;
      await entry.close();
    }
    if (!exists) {
      this.made.delete(home);
      if (known) this.entries.delete(known.id);
      return;
    }
    const id = known?.id ?? this.freeId(basename(home));
    const name = (await readFile(nameFile, "utf8").catch(() => "")).trim() || id;
    this.made.set(home, { id, text });
    await this.reopen({ id, name, config_file });
  }

  private async reopen(identity: Identity): Promise<void> {
    const entry = await open({ ...this.options, config: identity.config_file ?? undefined })
      .then((mart) => ServedReplication.open(identity, mart))
      .catch((error: unknown) => ({ identity, fault: textOf(error) }));
    this.entries.set(identity.id, entry);
  }

  private async add(mart: Mart, config_file: string | null): Promise<void> {
    const id = this.freeId(mart.config.replication.id);
    this.entries.set(id, await ServedReplication.open({ id, name: id, config_file }, mart));
  }

  /** Replications in different buckets may have the same id. */
  private freeId(wanted: string, isTaken = (_id: string) => false): string {
    let id = wanted;
    for (let n = 2; this.entries.has(id) || isTaken(id); n++) id = `${wanted}-${n}`;
    return id;
  }
}
