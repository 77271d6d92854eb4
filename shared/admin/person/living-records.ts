import type { DocumentType } from "../../model/documents/declaration.js";
import type { LogRecord } from "../../model/documents/fields.js";
import { userPoint } from "../../model/documents/types/user-point.js";
import { Deletions, documentKey } from "./deletions.js";
import { type Families, userPointIds } from "./find-people.js";
import { lookUpRecords, searchByIds } from "./held-records.js";
import type { PersonRecords } from "./person-records.js";

/** The newest UPDATE of each of these people's documents that is not deleted, under its survivor. Waiting files count. */
export async function livingRecords(
  personRecords: PersonRecords,
  type: DocumentType,
  { people, links }: Families,
): Promise<LogRecord[]> {
  const ids = userPointIds(people.flatMap((person) => person.user_points));
  const deletions = new Deletions(links);
  const updates: LogRecord[] = [];
  for (const read of new Set([type, type.owner ?? type, userPoint])) {
    // With no document, there is nothing that a DELETE could remove.
    if (read !== type && updates.length === 0) break;
    const names = read.fields.filter((field) => field.type !== "json").map(({ name }) => name);
    for await (const held of lookUpRecords(personRecords, searchByIds(read, ids), names)) {
      deletions.add(read, held);
      if (read === type && held.record.op === "UPDATE") updates.push(held.record);
    }
  }
  const newest = new Map<string, LogRecord>();
  for (const record of updates.sort((a, b) => Number((a.ts as bigint) - (b.ts as bigint)))) {
    const user_point_id = links.survivorOf(String(record.user_point_id));
    if (!deletions.deathOf(type, record))
      newest.set(documentKey(type, user_point_id, record), { ...record, user_point_id });
  }
  return [...newest.values()];
}
