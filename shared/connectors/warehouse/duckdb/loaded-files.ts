import type { DuckDBConnection } from "@duckdb/node-api";
import { append } from "../../../base/lists.js";
import { fragment } from "../../../base/sql.js";
import { fileKey, type LogFile } from "../../../lake/layout.js";
import { keysOf } from "../../../lake/log/follow.js";
import { duckdbDialect as dialect, schemaOf } from "./dialect.js";
import { LOG_FILES } from "./log-tables.js";

interface Entry {
  readonly id: bigint;
  readonly name: string;
  readonly identity: string;
}

function entriesOf(file: LogFile): string[] {
  return [...new Set([fileKey(file), ...keysOf(file)])];
}

/** What `LOG_FILES` says of some files, as a transaction that loads them changes it. */
export class LoadedFiles {
  /** The ids of loads that were replaced or that failed, whose rows have to go. */
  readonly dropped = new Set<bigint>();
  private readonly added: Entry[] = [];
  private readonly byName = new Map<string, Entry[]>();
  private readonly sizes = new Map<bigint, number>();
  private readonly byIdentity = new Map<string, Entry[]>();

  private constructor(private lastId: bigint) {}

  static async read(connection: DuckDBConnection, files: readonly LogFile[]): Promise<LoadedFiles> {
    const table = dialect.table(LOG_FILES);
    const isNamed = dialect.isAmong(
      fragment`name`,
      files.map(({ name }) => name),
    );
    const isHeld = dialect.isAmong(fragment`identity`, files.flatMap(entriesOf));
    const found = await connection.runAndReadAll(
      `SELECT coalesce(max(id), 0), NULL, NULL FROM ${table}
       UNION ALL SELECT id, name, identity FROM ${table} WHERE id IN (SELECT id FROM ${table} WHERE ${isNamed} OR ${isHeld})
       ORDER BY 2 NULLS FIRST`,
    );
    const [[lastId], ...rows] = found.getRows() as [[bigint], ...[bigint, string, string][]];
    const loaded = new LoadedFiles(lastId);
    for (const [id, name, identity] of rows) loaded.index({ id, name, identity });
    return loaded;
  }

  /** The ids whose rows a load of the file replaces. Absent if it need not be loaded. */
  replacedBy(file: LogFile, reload: boolean): bigint[] | undefined {
    const live = (entries: Entry[] = []): Entry[] => entries.filter(({ id }) => !this.dropped.has(id));
    const shared = new Map<bigint, number>();
    for (const { id } of entriesOf(file).flatMap((key) => live(this.byIdentity.get(key))))
      shared.set(id, (shared.get(id) ?? 0) + 1);
    // A load's rows can't be told apart, so it goes only if the file holds all of it, or has been written over it.
    const covered = [...shared].filter(([id, count]) => count === this.sizes.get(id)).map(([id]) => id);
    const replaced = [...covered, ...live(this.byName.get(file.name)).map(({ id }) => id)];
    const isLoaded = keysOf(file).every((key) => live(this.byIdentity.get(key)).length > 0);
    return isLoaded && !(reload && replaced.length > 0) ? undefined : replaced;
  }

  nextId(): bigint {
    return ++this.lastId;
  }

  add(file: LogFile, id: bigint, replaced: readonly bigint[]): void {
    for (const old of replaced) this.dropped.add(old);
    for (const identity of entriesOf(file)) {
      const entry = { id, name: file.name, identity };
      this.added.push(entry);
      this.index(entry);
    }
  }

  async write(connection: DuckDBConnection): Promise<void> {
    if (this.dropped.size > 0)
      await connection.run(`DELETE FROM ${dialect.table(LOG_FILES)} WHERE id IN (${[...this.dropped]})`);
    const appender = await connection.createAppender(LOG_FILES.name, schemaOf(LOG_FILES.area));
    for (const { id, name, identity } of this.added.filter(({ id }) => !this.dropped.has(id))) {
      appender.appendBigInt(id);
      appender.appendVarchar(name);
      appender.appendVarchar(identity);
      appender.endRow();
    }
    appender.closeSync();
  }

  private index(entry: Entry): void {
    this.sizes.set(entry.id, (this.sizes.get(entry.id) ?? 0) + 1);
    append(this.byName, entry.name, entry);
    append(this.byIdentity, entry.identity, entry);
  }
}
