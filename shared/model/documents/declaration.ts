import type { Long } from "../../base/int64.js";
import type { Text } from "../../base/span.js";
import type { Sql } from "../../base/sql.js";
import {
  type Draft,
  type DraftOf,
  type Field,
  fieldsOf,
  type LogRecord,
  OPERATION_HEAD,
  type Op,
  type RecordType,
  type Shapes,
  type ValuesOf,
} from "./fields.js";
import type { DocId } from "./values/doc-id.js";
import type { DocumentValue, ValueStyle } from "./values/document-value.js";
import type { TechnicalIdPrefixes } from "./values/technical-ids.js";

/** One message, checked as far as it can be without knowing its type. */
export interface Operation {
  readonly ts: Long;
  readonly op: Op;
  readonly user_point_id: Text;
  /** What follows the user point id in `doc_id`. */
  readonly id: DocId;
  readonly value: DocumentValue;
  readonly prefixes: TechnicalIdPrefixes;
}

/** As much of a warehouse's dialect as a declaration needs. */
interface SqlValues {
  string(value: string): Sql;
  /** An integer as text. */
  text(sql: Sql): Sql;
}

/** SQL for a state column that is more than a copy. `field` gives the SQL for a field of the record. */
export type Computation = (
  field: (name: string) => Sql,
  dialect: SqlValues,
  prefixes: TechnicalIdPrefixes,
) => Sql;

export interface StateColumn {
  readonly name: string;
  /** The field that it copies, or whose type it has when it is computed. */
  readonly field: Field;
  readonly compute?: Computation;
}

/**
 * Overrides for turning a record back into a message. By default `doc_id` is the user point and
 * the key, and `value` is `data`, or else each other field as the property `$<name>`.
 */
interface Unmapped {
  /** What follows the user point id in `doc_id`. */
  readonly id?: readonly (string | bigint)[];
  readonly value?: string;
}

declare const VALUES: unique symbol;

export interface DocumentType<Values = unknown> extends RecordType {
  readonly docType: string;
  /** What identifies a document under its user point. */
  readonly key: readonly Field[];
  readonly state: readonly StateColumn[];
  readonly clusterBy: string | undefined;
  /** The type whose DELETE also removes this one's documents. Its key is a part of this one's. */
  readonly owner: DocumentType | undefined;
  readonly valueStyle: ValueStyle;
  /** Present when the queue carries this type. */
  readonly fromOperation: ((operation: Operation) => Draft) | undefined;
  /** Present when its documents travel inside their owner's message. */
  readonly fromOwner: ((operation: Operation, owner: Draft) => Iterable<Draft>) | undefined;
  readonly unmap: ((record: LogRecord, prefixes: TechnicalIdPrefixes) => Unmapped) | undefined;
  readonly [VALUES]?: Values;
}

type FieldName<S> = (keyof S & string) | keyof typeof OPERATION_HEAD;

interface Declaration<S extends Shapes, Owner> {
  docType: string;
  table: string;
  /** The record's fields after `ts`, `op` and `user_point_id`. */
  fields: S;
  key: (keyof S & string)[];
  /** The state table's columns between `user_point_id` and `ts`. */
  state: (FieldName<S> | { name: string; field: FieldName<S>; compute?: Computation })[];
  clusterBy?: keyof S & string;
  owner?: DocumentType<Owner>;
  valueStyle?: ValueStyle;
  map?: (operation: Operation) => DraftOf<ValuesOf<typeof OPERATION_HEAD & S>>;
  mapFromOwner?: (
    operation: Operation,
    owner: DraftOf<Owner>,
  ) => Iterable<DraftOf<ValuesOf<typeof OPERATION_HEAD & S>>>;
  /** The way back from a record to a message, for `sync`. Most types need none. */
  unmap?: (record: ValuesOf<S> & { user_point_id: string }, prefixes: TechnicalIdPrefixes) => Unmapped;
}

function recordNameOf(table: string): string {
  return `${table.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase())}OperationRecord`;
}

/** Everything about a document type follows from this: Avro schema, tables, merge SQL and reference docs. */
export function declareDocument<S extends Shapes, Owner = never>(
  declaration: Declaration<S, Owner>,
): DocumentType<ValuesOf<S>> {
  const fields = fieldsOf({ ...OPERATION_HEAD, ...declaration.fields });
  const field = (name: string): Field => fields.find((candidate) => candidate.name === name) as Field;
  return {
    docType: declaration.docType,
    table: declaration.table,
    recordName: recordNameOf(declaration.table),
    fields,
    key: declaration.key.map(field),
    state: ["user_point_id", ...declaration.state, "ts"].map((column) =>
      typeof column === "string"
        ? { name: column, field: field(column) }
        : { ...column, field: field(column.field) },
    ),
    clusterBy: declaration.clusterBy,
    owner: declaration.owner,
    valueStyle: declaration.valueStyle ?? "properties",
    fromOperation: declaration.map as DocumentType["fromOperation"],
    fromOwner: declaration.mapFromOwner as DocumentType["fromOwner"],
    unmap: declaration.unmap as DocumentType["unmap"],
  };
}

export function hasField(type: RecordType, name: string): boolean {
  return type.fields.some((field) => field.name === name);
}
