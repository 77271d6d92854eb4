import type { Column, KeyColumn, TableDefinition } from "../../connectors/warehouse/dialect.js";
import type { DocumentType } from "../../model/documents/declaration.js";
import { DOCUMENT_TYPES, findDocumentType } from "../../model/documents/registry.js";
import { canHaveHistory } from "../../runtime/config/merge.js";
import type { Runtime } from "../../runtime/runtime.js";
import { inputsOf, memoryTable } from "../memory/tables.js";
import { stateKey, stateTable } from "../state/tables.js";

/** Whatever the settings are now, these may have been given a history. */
export const POSSIBLE_HISTORY = DOCUMENT_TYPES.filter(canHaveHistory);

export function historyTypes({ config, selection }: Pick<Runtime, "config" | "selection">): DocumentType[] {
  const named = (config.merge.history ?? ["UserSegment"]).map(findDocumentType);
  return selection.selected.filter((type) => named.includes(type));
}

/** State's columns without `ts`. A change in one of them starts a new row. */
export function contentColumns(type: DocumentType): Column[] {
  return stateTable(type).columns.filter(({ name }) => name !== "ts");
}

export function historyTable(type: DocumentType): TableDefinition {
  const period: Column[] = [
    { name: "valid_from", type: "timestamp" },
    { name: "valid_to", type: "timestamp" },
    { name: "end_reason", type: "string" },
  ];
  const columns = [...contentColumns(type), ...period];
  return { area: "public", name: `${type.table}_history`, columns, clusterBy: type.clusterBy };
}

/** Each merge reads all versions, of which the user point's id is half. These 128 bits stand for it, in 16 bytes of its 38. */
export const ID_HASHES: readonly Column[] = [
  { name: "id_hash_1", type: "long" },
  { name: "id_hash_2", type: "long" },
];

/** Every record of a type, where memory keeps only the newest. It lets history outlive the log files. */
export function versionsTable(type: DocumentType): TableDefinition {
  const memory = memoryTable(type);
  return { ...memory, name: `versions_${type.table}`, columns: [...memory.columns, ...ID_HASHES] };
}

/** The types whose versions the configured history tables are made from. */
export function versionedTypes(types: readonly DocumentType[]): DocumentType[] {
  return [...new Set(types.flatMap(inputsOf))];
}

export function periodKey(type: DocumentType): KeyColumn[] {
  return [...stateKey(type), { name: "valid_from" }];
}

/** The key of the files that have been read to fill a type's versions with its past. */
export function backfillKey(type: DocumentType): string {
  return `history:${type.recordName}`;
}
