import { formatMicros } from "../../base/time.js";
import type { DeadLetter } from "../../lake/dead-letters.js";
import type { LogFile } from "../../lake/layout.js";
import { readLogFile } from "../../lake/log-reader.js";
import { LakeWriter, PendingFiles } from "../../lake/writer.js";
import { objectText } from "../../model/calls/call-fields.js";
import { attributesOfMetadata } from "../../model/calls/call-metadata.js";
import { type EventRecord, trackingEvent } from "../../model/calls/record.js";
import { whyLeftOut } from "../../model/calls/rules.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Refusal } from "./catalog.js";
import type { TableLoad } from "./plan.js";

const FILE_BYTES = 16 * 1024 * 1024;

export interface RefusedLoad {
  readonly load: TableLoad;
  readonly refusal: Refusal;
}

/** Finds why a record has no table. One that the refused rule leaves out anyway lacks nothing. */
function refusalFinder(refusals: readonly RefusedLoad[]): (record: EventRecord) => Refusal | undefined {
  const byGroup = new Map<string, Set<RefusedLoad>>();
  for (const refused of refusals) {
    for (const { stem, sourceId } of refused.load.groups) {
      const key = `${stem}/${sourceId}`;
      byGroup.set(key, (byGroup.get(key) ?? new Set()).add(refused));
    }
  }
  return (record) =>
    [...(byGroup.get(`${record.table_stem}/${record.write_key_id}`) ?? [])].findLast(
      ({ load }) => !whyLeftOut(load.rule, record, load.cutoff),
    )?.refusal;
}

/** A call and its metadata that decode into this record again. */
function asMessage(record: EventRecord): Pick<DeadLetter, "data" | "attributes"> {
  const texts = {
    type: record.type,
    messageId: record.id,
    userId: record.user_id,
    anonymousId: record.anonymous_id,
    event: record.event,
    groupId: record.group_id,
    name: record.name,
    category: record.category,
    timestamp: formatMicros(record.ts),
    sentAt: record.sent_at === null ? null : formatMicros(record.sent_at),
  };
  const { properties, traits, context, consent_categories } = record;
  const call = objectText([
    ...Object.entries(texts).map(([name, text]) => [name, text && JSON.stringify(text)] as const),
    ...Object.entries({ properties, traits, context, consent_categories }),
  ]);
  const attributes = attributesOfMetadata({
    via: "log",
    receivedAt: record.received_at,
    // The call has its id, which may be too long for an attribute.
    messageId: "-",
    sender: { workspaceId: record.workspace_id, id: record.write_key_id, name: record.write_key_name },
    serverIp: record.server_ip ?? undefined,
  });
  return { data: Buffer.from(call).toString("base64"), attributes };
}

/**
 * Writes a dead letter for each event of these files that has no table, and returns how many.
 * It reads the files and not the warehouse, whose batch may also hold a folder's older ones.
 */
export async function deadLetterRefused(
  { lake, clock, logger }: Runtime,
  files: readonly LogFile[],
  refusals: readonly RefusedLoad[],
): Promise<number> {
  const writer = new LakeWriter(lake, clock);
  const at = new Date(clock()).toISOString();
  const counts = new Map<string, number>();
  const refusalOf = refusalFinder(refusals);
  let pending = new PendingFiles();
  for (const { name } of refusals.length > 0 ? files : []) {
    let position = 0;
    for await (const block of readLogFile(lake.storage, trackingEvent, name)) {
      for (const record of block as EventRecord[]) {
        position++;
        const refusal = refusalOf(record);
        if (!refusal) continue;
        pending.addDeadLetter({
          at,
          ...refusal,
          place: { file: name, record: position },
          ...asMessage(record),
        });
        counts.set(refusal.code, (counts.get(refusal.code) ?? 0) + 1);
      }
      if (pending.size < FILE_BYTES) continue;
      await writer.commit(pending);
      pending = new PendingFiles();
    }
  }
  await writer.commit(pending);
  for (const [code, count] of counts)
    logger.warn({ event: "dead_letters", code, count }, "wrote dead letters");
  return [...counts.values()].reduce((sum, count) => sum + count, 0);
}
