// Sees each change to the log as it happens, since later work may tidy up after a wrong one.
import { expect } from "vitest";
import { ErasureList } from "../../shared/lake/erasure/erasure-list.js";
import { matchesErasureList } from "../../shared/lake/erasure/erasure-match.js";
import { UNKNOWN_TAG } from "../../shared/lake/erasure/person-id.js";
import { listReceipts } from "../../shared/lake/erasure/requests.js";
import { readExpiry } from "../../shared/lake/log/expiry.js";
import { readLogFile } from "../../shared/lake/log-reader.js";
import { trackingEvent } from "../../shared/model/calls/record.js";
import { collect } from "../support/workspace.js";
import type { World } from "./world.js";

/** Keeps the records that expire in `world.expired`. Returns the check that no rewrite has brought anyone back. */
export function watchBucket(world: World) {
  const { lake, selection } = world.direct;
  const { storage, layout } = lake;
  const [replace, remove] = [storage.replace.bind(storage), storage.delete.bind(storage)];
  const back: string[] = [];

  async function entriesOf(name: string) {
    const file = layout.parseLogFile({ name, generation: "" });
    const type = [...selection.logged, trackingEvent].find(
      ({ recordName }) => recordName === file?.recordName,
    );
    // A broken file, or none, has no records.
    const groups = type ? await collect(readLogFile(storage, type, name)).catch(() => []) : [];
    return groups.flat().map((record) => ({ type, record, folder: file.folder }));
  }

  storage.delete = async (name, generation) => {
    const due = (await readExpiry(lake))?.unfinished?.some(({ recordName, folder }) =>
      name.includes(`${recordName}/${folder}/`),
    );
    if (due) world.expired.push(...(await entriesOf(name)));
    return remove(name, generation);
  };

  storage.replace = async (name, bytes, generation) => {
    const written = await replace(name, bytes, generation);
    if (written === undefined || !name.includes("/type=") || world.damaged.has(name)) return written;
    const ids = (await listReceipts(lake)).flatMap((receipt) =>
      receipt.ids.map((id) => ({ ...id, tag: UNKNOWN_TAG })),
    );
    const list = ErasureList.EMPTY.with(ids);
    if ((await entriesOf(name)).some(({ record }) => matchesErasureList(list, record))) back.push(name);
    return written;
  };

  return () => expect(back, "a rewrite put an erased person back after their receipt").toEqual([]);
}
