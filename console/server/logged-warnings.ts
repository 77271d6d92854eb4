// The command prints what the library logs as a warning. The console shows it with the job that logged it.
import { AsyncLocalStorage } from "node:async_hooks";
import type { OpenOptions } from "../../shared/api.js";

const KEPT_AT_MOST = 20;

const collecting = new AsyncLocalStorage<Set<string>>();

/** Passes each line on to `log`. */
export function watchedLog(log: OpenOptions["log"]): NonNullable<OpenOptions["log"]> {
  return {
    write(line) {
      log?.write(line);
      const warnings = collecting.getStore();
      if (!warnings || warnings.size >= KEPT_AT_MOST) return;
      const { severity, event, message } = JSON.parse(line) as Record<string, string>;
      // The wait for the warehouse is over by the time that anyone reads this.
      if (severity === "WARNING" && message && event !== "warehouse_busy") warnings.add(message);
    },
  };
}

/** Adds to `warnings` those that `work` logs. */
export function collectWarnings<T>(warnings: Set<string>, work: () => Promise<T>): Promise<T> {
  return collecting.run(warnings, work);
}
