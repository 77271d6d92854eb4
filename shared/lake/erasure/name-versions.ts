import type { Lake } from "../lake.js";
import { isTrusted } from "../log/file-names.js";

/** The newest version of the erasure list that the names of our log files show: its last three digits. */
export async function erasureVersionOf({ storage, layout }: Lake, maxNames = Infinity): Promise<number> {
  let [newest, seen] = [0, 0];
  for await (const object of storage.list(`${layout.root}type=`)) {
    const baseName = layout.parseLogFile(object)?.baseName ?? "";
    const version = Number(/(\d{3})_offset_/.exec(baseName)?.[1]);
    if (version > newest && isTrusted(baseName, version)) newest = version;
    if (++seen >= maxNames) break;
  }
  return newest;
}
