import { expect } from "vitest";
import { erase } from "../../../shared/admin/erase/erase.js";
import { mergeEverything } from "../../../shared/tables/merge-everything.js";
import { A, B, HOUR, NOW, update } from "../../support/messages.js";
import { ingest } from "../../support/workspace.js";
import { exported } from "../person/checks.js";
import { expectNoTrace, userPoint } from "./checks.js";

/** The same runtime, which notes each log file that it opens. */
export function counting(runtime) {
  const opened = new Set<string>();
  const real = runtime.lake.storage;
  const storage = Object.create(real);
  for (const method of ["read", "stream"]) {
    storage[method] = (name: string, ...more) => {
      if (name.includes("/type=")) opened.add(name);
      return real[method](name, ...more);
    };
  }
  return { opened, runtime: { ...runtime, lake: { ...runtime.lake, storage } } };
}

/** Segment n is in file n, and is A's in the files that `theirs` names. */
export async function writeFiles(runtime, count: number, perHour: number, theirs: number[]) {
  for (let n = 0; n < count; n++) {
    const clock = () => NOW + Math.floor(n / perHour) * HOUR;
    await ingest({ ...runtime, clock }, [update("UserSegment", `${theirs.includes(n) ? A : B}:${n}`)]);
  }
}

/** For any warehouse. Of 80 merged files two hold the person, and a third waits. Returns how many files were opened. */
export async function playBulk(base, perHour: number) {
  await writeFiles(base, 80, perHour, [7, 61]);
  await mergeEverything(base);
  await ingest(base, [update("UserSegment", `${A}:7`)]);
  const { opened, runtime } = counting(base);
  const { document } = await exported(runtime, { userPoint: [A] });
  expect(document.log.user_segment.map(({ segment_id }) => segment_id).sort()).toContain("61");
  const exporting = opened.size;

  await mergeEverything(base);
  opened.clear();
  const { bucket } = await erase(runtime, [userPoint(A)]);
  expect(bucket).toMatchObject({ log_files: 3, log_records: 3 });
  const erasing = opened.size;
  await expectNoTrace(base, [A]);
  return { exporting, erasing, records: document.log.user_segment.length };
}
