// The SQL for the tables that read the log's files in place.

import { hash } from "node:crypto";
import { fragment, joined, type Sql } from "../../../base/sql.js";
import type { Layout, LogFile } from "../../../lake/layout.js";
import { referenceSchemaOf } from "../../../model/documents/avro-schema.js";
import type { RecordType } from "../../../model/documents/fields.js";
import type { DialectContext } from "../context.js";
import { logTable, type TableRef } from "../dialect.js";
import type { TableDefinitions } from "./api.js";
import { identifier, string, tablePath } from "./quoting.js";
import type { BigQuerySettings } from "./settings.js";

const PARTITION_KEYS = ["year", "month", "day", "hour"];

// Past this age BigQuery lists the bucket instead, which bounds what a missed refresh can hide.
const MAX_STALENESS = fragment`INTERVAL 2 HOUR`;

/** For one table. */
export const MAX_URIS = 10_000;

export interface ExternalTable extends TableRef {
  readonly cached: boolean;
}

/** An Avro file without records that gives the tables their columns. It lies outside the log, so it never expires. */
export function schemaFileName(layout: Layout, type: RecordType): string {
  return layout.control(
    `schemas/${type.recordName}-${hash("md5", referenceSchemaOf(type)).slice(0, 8)}.avro`,
  );
}

export class ExternalTables {
  constructor(
    private readonly settings: BigQuerySettings,
    private readonly context: DialectContext,
  ) {}

  of(type: RecordType): ExternalTable {
    return {
      ...logTable(type),
      cached: this.settings.connection !== undefined && this.settings.metadata_cache,
    };
  }

  /**
   * The same files for the live views. Analysts may not read the log table, and a view can read on their behalf
   * only in another dataset. It has no cache, which would need refreshes of its own.
   */
  forLiveViews(type: RecordType): ExternalTable {
    return { area: "internal", name: logTable(type).name, cached: false };
  }

  sourceUri(type: RecordType): string {
    return `${this.root(type)}/*.avro`;
  }

  create(type: RecordType, table: ExternalTable, replace = false): Sql {
    const { connection } = this.settings;
    const name = identifier(tablePath(this.settings, table));
    const options = [
      fragment`format = 'AVRO'`,
      fragment`uris = [${string(this.sourceUri(type))}]`,
      fragment`hive_partition_uri_prefix = ${string(this.root(type))}`,
      fragment`reference_file_schema_uri = ${string(this.uri(schemaFileName(this.context.layout, type)))}`,
      fragment`enable_logical_types = TRUE`,
      ...(table.cached
        ? [fragment`metadata_cache_mode = 'MANUAL'`, fragment`max_staleness = ${MAX_STALENESS}`]
        : []),
    ];
    return joined(
      [
        replace
          ? fragment`CREATE OR REPLACE EXTERNAL TABLE ${name}`
          : fragment`CREATE EXTERNAL TABLE IF NOT EXISTS ${name}`,
        fragment`WITH PARTITION COLUMNS (${PARTITION_KEYS.map((key) => fragment`${identifier(key)} INT64`)})`,
        ...(connection === undefined ? [] : [fragment`WITH CONNECTION ${identifier(connection)}`]),
        fragment`OPTIONS (\n  ${joined(options, ",\n  ")}\n)`,
      ],
      "\n",
    );
  }

  /** Of these hour folders, or of the whole table if there are none. */
  refreshCache(type: RecordType, folders: readonly string[] = []): Sql {
    const uris = folders.map((folder) => string(`${this.root(type)}/${folder}/*`));
    const table = string(tablePath(this.settings, logTable(type)));
    return fragment`CALL BQ.REFRESH_EXTERNAL_METADATA_CACHE(${table}${uris.length > 0 ? fragment`, [${uris}]` : ""})`;
  }

  /** A table over just these files, for one job. It lists nothing, and no cache can hide a file from it. */
  temporary(type: RecordType, files: readonly LogFile[]): TableDefinitions[string] {
    const schema = this.uri(schemaFileName(this.context.layout, type));
    // Files that can't be named are read with their whole folder.
    const unnamed = files.filter(({ baseName }) => files.length > MAX_URIS || /[*,]/.test(baseName));
    const folders = new Set(unnamed.map(({ folder }) => folder));
    const uris = [
      ...[...folders].map((folder) => `${this.root(type)}/${folder}/*.avro`),
      ...files.filter(({ folder }) => !folders.has(folder)).map(({ name }) => this.uri(name)),
    ];
    return {
      sourceFormat: "AVRO",
      sourceUris: uris.length > 0 ? uris : [schema],
      referenceFileSchemaUri: schema,
      avroOptions: { useAvroLogicalTypes: true },
    };
  }

  private root(type: RecordType): string {
    return this.uri(this.context.layout.logPrefix(type)).slice(0, -1);
  }

  private uri(name: string): string {
    return `gs://${this.context.address.bucket}/${name}`;
  }
}
