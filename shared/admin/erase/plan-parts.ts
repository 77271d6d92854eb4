// Finds the files that an erasure has to rewrite, and stores them as parts.
import type { LogSurvey } from "../../connectors/warehouse/log-loader.js";
import { addPart, type Part } from "../../lake/erasure/plans.js";
import { type HourFolder, type Lake, listHourFolders, type Place, placeKey } from "../../lake/lake.js";
import { START } from "../../lake/log/cursor.js";
import { trackingEvent } from "../../model/calls/record.js";
import type { RecordType } from "../../model/documents/fields.js";
import { DOCUMENT_TYPES } from "../../model/documents/registry.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Progress } from "../../tables/run/progress.js";
import { locateFiles, NO_SURVEY } from "../person/locate.js";

// About a minute's work, so that a function ends its last part well within its time-out.
const PART_BYTES = 512 * 1024 * 1024;
const PART_FILES = 2000;
const PART_FOLDERS = 200;

export const LOG_TYPES: readonly RecordType[] = [...DOCUMENT_TYPES, trackingEvent];

export interface Whereabouts {
  /** By each type that can hold the people. */
  readonly surveys: ReadonlyMap<RecordType, LogSurvey>;
  readonly progress: Progress;
  /** Folders to read whole, since their rows may have been deleted since an earlier attempt found them. */
  readonly foundBefore: readonly Place[];
}

/** Each folder's entry in a part, with its files. */
async function* entriesOf(
  lake: Lake,
  type: RecordType,
  whereabouts: Whereabouts | undefined,
): AsyncGenerator<[Part[number], HourFolder["files"]]> {
  const { recordName } = type;
  const survey = whereabouts?.surveys.get(type);
  if (whereabouts && !survey) return;
  const foundBefore = new Set(whereabouts?.foundBefore.map(placeKey));
  const whole: HourFolder[] = [];
  async function* others(): AsyncGenerator<HourFolder> {
    for await (const hour of listHourFolders(lake, type)) {
      if (survey && !foundBefore.has(placeKey(hour))) yield hour;
      else whole.push(hour);
    }
  }
  const cursor = whereabouts?.progress.cursor(type) ?? START;
  for await (const { folder, files } of locateFiles(lake, others(), cursor, survey ?? NO_SURVEY)) {
    const sound = files.flatMap(({ file, verdict }) => (verdict === "holds" ? file.identity : []));
    const located = files.map(({ file }) => file);
    yield [{ recordName, folder, files: located.map(({ identity }) => identity), sound }, located];
  }
  for (const { folder, files } of whole) yield [{ recordName, folder, sound: [] }, files];
}

/** Without `whereabouts`, of every file. The people must be on the list by now, so that no later file holds them. */
export async function storeParts(
  { lake, config }: Runtime,
  whereabouts: Whereabouts | undefined,
  onPart: () => Promise<void>,
): Promise<void> {
  let part: Part = [];
  let [bytes, count] = [0, 0];
  async function store(): Promise<void> {
    await onPart();
    if (part.length > 0) await addPart(lake, part);
    [part, bytes, count] = [[], 0, 0];
  }
  for (const type of LOG_TYPES) {
    for await (const [entry, files] of entriesOf(lake, type, whereabouts)) {
      part.push(entry);
      count += files.length;
      for (const { size } of files) bytes += size;
      if (
        bytes >= Math.min(PART_BYTES, config.merge.slice_bytes) ||
        count >= PART_FILES ||
        part.length === PART_FOLDERS
      )
        await store();
    }
  }
  await store();
}
