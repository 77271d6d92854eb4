// Where `martsync dev` listens, so that the console's snippets name the real port.
import * as z from "zod";
import { ControlObject } from "../../lake/control.js";
import type { Runtime } from "../../runtime/runtime.js";

const NAME = "console/dev.json";
const record = z.object({ url: z.url() });

export async function readDevUrl({ lake }: Runtime): Promise<string | undefined> {
  return (await new ControlObject(lake, NAME, record).read())?.url;
}

/** Returns a function that takes it back. */
export async function recordDevUrl(runtime: Runtime, url: string): Promise<() => Promise<void>> {
  const { lake } = runtime;
  await new ControlObject(lake, NAME, record).write({ url });
  return async () => {
    // Another may have been started on the same folder since.
    if ((await readDevUrl(runtime)) === url) await lake.storage.delete(lake.layout.control(NAME));
  };
}
