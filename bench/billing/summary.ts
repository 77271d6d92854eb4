import type { Charge } from "./meter.js";
import type { MergeBill } from "./play.js";
import { sum } from "./table.js";

/** Bytes and jobs are daily means, and a share is of a plain rebuild. */
export interface StepCost {
  readonly step: string;
  readonly history: boolean;
  /** It didn't run on a metered day, so its cost is spread from the days before. */
  readonly carried: boolean;
  readonly jobs: number;
  readonly read_bytes: number;
  readonly rewritten_bytes: number;
  readonly share: number;
  /** The part of the share that is charged both as read and as rewritten. */
  readonly overlap: number;
}

export interface Summary {
  /** Of every step, those for history too. */
  readonly ratio: number;
  /** What the ratio would be if a column that is read in a rewritten partition were charged once. */
  readonly ratio_without_overlap: number;
  readonly bytes: number;
  readonly rebuild_bytes: number;
  readonly jobs: number;
  readonly minimums_bytes: number;
  readonly history_bytes: number;
  readonly history_jobs: number;
  readonly steps: readonly StepCost[];
}

type Weighted = readonly [Charge, { jobs: number; bytes: number; carried: boolean }];

function stepCosts(charges: readonly Weighted[], rebuild: number): StepCost[] {
  const steps = new Map<string, StepCost>();
  for (const [{ step, history, inScript, read, rewritten, overlap }, { jobs, bytes, carried }] of charges) {
    const key = `${step} ${history}`;
    const earlier = steps.get(key);
    steps.set(key, {
      step,
      history,
      carried,
      jobs: (earlier?.jobs ?? 0) + (inScript ? 0 : jobs),
      read_bytes: (earlier?.read_bytes ?? 0) + read * bytes,
      rewritten_bytes: (earlier?.rewritten_bytes ?? 0) + rewritten * bytes,
      overlap: (earlier?.overlap ?? 0) + (overlap * bytes) / rebuild,
      share: (earlier?.share ?? 0) + ((read + rewritten) * bytes) / rebuild,
    });
  }
  return [...steps.values()].sort((a, b) => b.share - a.share);
}

/**
 * Periodic work must not escape by falling outside the metered days. So a step that ran only before them,
 * the first merge aside, is charged too: its share of a rebuild at the time, spread over those earlier days.
 */
export function summarize(bills: readonly MergeBill[], meteredDays: number): Summary {
  const metered = bills.slice(-meteredDays);
  const earlier = bills.slice(1, -meteredDays);
  const earlierDays = (earlier.at(-1)?.day ?? 0) - (bills[0]?.day ?? 0);
  const rebuild = sum(metered.map((bill) => bill.rebuild)) / meteredDays;
  const charges = metered.flatMap((bill) => bill.charges);
  const seen = new Set(charges.map(({ step }) => step));
  const daily = { jobs: 1 / meteredDays, bytes: 1 / meteredDays, carried: false };
  const carried = earlier.flatMap((bill) => {
    const weight = { jobs: 1 / earlierDays, bytes: rebuild / bill.rebuild / earlierDays, carried: true };
    return bill.charges.filter(({ step }) => !seen.has(step)).map((charge): Weighted => [charge, weight]);
  });
  const steps = stepCosts([...charges.map((charge): Weighted => [charge, daily]), ...carried], rebuild);
  const total = (of: "share" | "overlap" | "jobs", some = steps): number => sum(some.map((step) => step[of]));
  const ofHistory = steps.filter(({ history }) => history);
  return {
    ratio: total("share"),
    ratio_without_overlap: total("share") - total("overlap"),
    bytes: total("share") * rebuild,
    rebuild_bytes: rebuild,
    jobs: total("jobs"),
    minimums_bytes: sum(charges.map(({ minimum }) => minimum)) / meteredDays,
    history_bytes: total("share", ofHistory) * rebuild,
    history_jobs: total("jobs", ofHistory),
    steps,
  };
}
