import type { VerifyReport } from "../admin/verify/verify.js";
import type { Outcome } from "../base/outcome.js";
import { requireWarehouse } from "./local-data.js";
import { verifyOutcome } from "./outcomes.js";
import type { Session, WorkOptions } from "./session.js";

export interface VerifyResult extends VerifyReport, Outcome {
  /** The rows that are missing, extra, duplicate or differing, over all tables. */
  readonly differences: number;
}

export interface ChecksApi {
  /** Recomputes state from the whole log, and reports where the tables differ. */
  verify(options?: WorkOptions): Promise<VerifyResult>;
}

export function checksApi(session: Session): ChecksApi {
  const { runtime } = session;
  return {
    verify: (options = {}) =>
      session.call(options, async (work) => {
        requireWarehouse(runtime);
        const { countDifferences, verify } = await import("../admin/verify/verify.js");
        const report = await verify(runtime, work);
        const differences = countDifferences(report);
        return { differences, ...report, ...verifyOutcome(report, differences) };
      }),
  };
}
