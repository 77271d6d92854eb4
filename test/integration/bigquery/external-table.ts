// A Hive-partitioned Avro table over the bucket, as BigQuery's documentation describes one. Read with avsc.
import avro from "avsc";
import snappy from "snappyjs";
import type { TableDefinitions } from "../../../shared/connectors/warehouse/bigquery/api.js";
import type { Storage } from "../../../shared/lake/storage/storage.js";
import { JobError } from "../../connectors/warehouse/bigquery/server.js";
import { avscType } from "../../support/avsc.js";
import { collect } from "../../support/workspace.js";
import { demand } from "./rules.js";
import { field } from "./trees.js";
import { evaluate, type Proto, type Relation } from "./zetasql.js";

const objectName = (uri: string) => uri.replace(/^gs:\/\/[^/]+\//, "");

const FILE_NAME = { name: "_FILE_NAME", type: { typeKind: "TYPE_STRING" }, isPseudoColumn: true };

function typeOf(schema: Proto, logicalTypes: boolean): Proto {
  if (Array.isArray(schema)) return typeOf(schema[1], logicalTypes);
  if (logicalTypes && schema.logicalType === "timestamp-micros") return { typeKind: "TYPE_TIMESTAMP" };
  if (schema.items)
    return { typeKind: "TYPE_ARRAY", arrayType: { elementType: typeOf(schema.items, logicalTypes) } };
  if (!schema.fields)
    return { typeKind: { long: "TYPE_INT64", boolean: "TYPE_BOOL" }[schema.type ?? schema] ?? "TYPE_STRING" };
  const fields = schema.fields.map(({ name, type }) => ({
    fieldName: name,
    fieldType: typeOf(type, logicalTypes),
  }));
  return { typeKind: "TYPE_STRUCT", structType: { field: fields } };
}

function toValue(type: Proto, datum: Proto): Proto {
  if (datum === null || datum === undefined) return {};
  if (type.arrayType)
    return { arrayValue: { element: datum.map((item) => toValue(type.arrayType.elementType, item)) } };
  if (type.structType)
    return {
      structValue: { field: type.structType.field.map((f) => toValue(f.fieldType, datum[f.fieldName])) },
    };
  if (type.typeKind === "TYPE_INT64") return { int64Value: String(datum) };
  if (type.typeKind === "TYPE_BOOL") return { boolValue: datum };
  if (type.typeKind === "TYPE_STRING") return { stringValue: datum };
  const micros = ((datum % 1_000_000n) + 1_000_000n) % 1_000_000n;
  return { timestampValue: { seconds: String((datum - micros) / 1_000_000n), nanos: Number(micros) * 1000 } };
}

async function readAvro(storage: Storage, name: string) {
  const stored = await storage.read(name);
  if (!stored) throw new JobError("notFound", `Not found: Files ${name}`);
  let schema: Proto;
  const decoder = new avro.streams.BlockDecoder({
    codecs: {
      ...avro.streams.BlockDecoder.defaultCodecs(),
      snappy: (block, done) => done(null, Buffer.from(snappy.uncompress(block.subarray(0, -4)))),
    },
    parseHook(written) {
      schema = written;
      return avscType(written);
    },
  });
  const records: Proto[] = [];
  try {
    for await (const record of decoder.end(stored.bytes)) records.push(record);
  } catch (error) {
    throw new JobError("invalid", `Error while reading ${name}: ${error.message}`);
  }
  if (!schema) throw new JobError("invalid", `Error while reading ${name}: it is not an Avro file`);
  return { schema, records, size: stored.bytes.length };
}

/** A table that one job defines for itself. A file that it names must exist. */
export async function readTemporaryTable(storage: Storage, definition: TableDefinitions[string]) {
  const { sourceFormat, sourceUris, referenceFileSchemaUri, avroOptions } = definition;
  demand(sourceFormat === "AVRO", "this harness reads only Avro");
  demand(sourceUris.length > 0 && sourceUris.length <= 10_000, "a table has 1 to 10,000 URIs");
  const names: string[] = [];
  for (const uri of sourceUris) {
    const [prefix, suffix] = objectName(uri).split("*");
    const matches = suffix === undefined ? [{ name: prefix }] : await collect(storage.list(prefix));
    names.push(...matches.map(({ name }) => name).filter((name) => name.endsWith(suffix ?? "")));
  }
  const { schema } = await readAvro(storage, objectName(referenceFileSchemaUri ?? names.at(-1)));
  const type = typeOf(schema, avroOptions?.useAvroLogicalTypes === true);
  const files = await Promise.all(names.map((name) => readAvro(storage, name)));
  return {
    names,
    columns: type.structType.field.map((f) => ({ name: f.fieldName, type: f.fieldType })),
    rows: files.flatMap(({ records }) => records.map((record) => toValue(type, record).structValue.field)),
    bytes: files.reduce((sum, { size }) => sum + size, 0),
  };
}

export class ExternalTable {
  columns: Relation["columns"] = [];
  readonly options: Record<string, Proto> = {};
  readonly connection: string | undefined;
  private readonly keys: Relation["columns"];
  private record: Proto;
  /** The files that the metadata cache knows, once it has been refreshed. */
  private cache: string[] | undefined;

  constructor(
    private readonly storage: Storage,
    statement: Proto,
  ) {
    for (const { name, value } of field(statement, "optionList")) {
      const literal = field(value, "value")?.value ?? { computed: true };
      this.options[name] = literal.arrayValue?.element.map((e) => e.stringValue) ?? Object.values(literal)[0];
    }
    this.connection = field(statement, "connection")?.connection.name;
    const keys = field(statement, "withPartitionColumns").columnDefinitionList;
    this.keys = keys.map(({ name, type }) => ({ name, type }));
  }

  async create() {
    const {
      format,
      uris,
      hive_partition_uri_prefix: prefix,
      metadata_cache_mode,
      max_staleness,
    } = this.options;
    demand(format === "AVRO", "this harness reads only Avro");
    demand(uris.length === 1 && uris[0].split("*").length === 2, "a URI may hold one wildcard");
    demand(uris[0].startsWith(prefix), "the URIs must start with the partition prefix");
    demand(!metadata_cache_mode === !max_staleness, "metadata_cache_mode and max_staleness go together");
    demand(
      !metadata_cache_mode || this.connection,
      "only a table with a connection can have a metadata cache",
    );
    const names = await this.list();
    demand(names.length > 0, "Cannot create a hive partitioned table without any associated files");
    const { schema } = await readAvro(
      this.storage,
      objectName(this.options.reference_file_schema_uri ?? names.at(-1)),
    );
    this.record = typeOf(schema, this.options.enable_logical_types === true);
    const columns = this.record.structType.field.map((f) => ({ name: f.fieldName, type: f.fieldType }));
    demand(!columns.some(({ name }) => this.keys.some((key) => key.name === name)), "a key is also a column");
    this.columns = [...columns, ...this.keys, FILE_NAME];
  }

  async refresh(uris?: string[]) {
    demand(this.options.metadata_cache_mode === "MANUAL", "the table has no manual metadata cache");
    const covered = (name: string) =>
      uris?.some((uri) => name.startsWith(objectName(uri).slice(0, -1))) ?? true;
    this.cache = [
      ...(this.cache ?? []).filter((name) => !covered(name)),
      ...(await this.list()).filter(covered),
    ];
  }

  /** Skips files only if `filter` can be worked out from the partition keys alone. */
  async read(filter?: string) {
    let names = this.cache ?? (await this.list());
    demand(names.length > 0, "Cannot query hive partitioned data without any associated files");
    if (filter) {
      const columns = [...this.keys, { name: "_file", type: { typeKind: "TYPE_STRING" } }];
      const rows = names.map((name) => [...this.partition(name), { stringValue: name }]);
      names = await evaluate(
        `SELECT _file FROM files WHERE ${filter}`,
        new Map([["files", { columns, rows }]]),
      ).then(
        (kept) => kept.rows.map(([name]) => name.stringValue),
        () => names,
      );
    }
    const files = await Promise.all(names.map((name) => readAvro(this.storage, name)));
    const rows = files.flatMap(({ records }, i) =>
      records.map((record) => [
        ...toValue(this.record, record).structValue.field,
        ...this.partition(names[i]),
        { stringValue: this.options.uris[0].split("/", 3).concat(names[i]).join("/") },
      ]),
    );
    return { names, rows, bytes: files.reduce((sum, { size }) => sum + size, 0) };
  }

  private async list() {
    const [prefix, suffix] = objectName(this.options.uris[0]).split("*");
    return (await collect(this.storage.list(prefix)))
      .map(({ name }) => name)
      .filter((name) => name.endsWith(suffix));
  }

  private partition(name: string) {
    const path = name.slice(objectName(this.options.hive_partition_uri_prefix).length);
    const match = new RegExp(`^/?${this.keys.map((key) => `${key.name}=(\\d+)/`).join("")}[^/]+$`).exec(path);
    demand(match, `Incompatible partition schemas in ${name}`);
    return match.slice(1).map((value) => ({ int64Value: Number(value) }));
  }
}
