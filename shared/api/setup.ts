import type { DoctorOptions } from "../admin/doctor/doctor.js";
import type { Check, DoctorReport, Feature } from "../admin/doctor/report.js";
import type { Estimate, EstimateOptions } from "../admin/estimate/estimate.js";
import type { InitOptions, InitResult } from "../admin/init/init.js";
import type { Outcome } from "../base/outcome.js";
import { doctorOutcome } from "./outcomes.js";
import type { Session, WorkOptions } from "./session.js";

export type {
  Check,
  DoctorOptions,
  DoctorReport,
  Estimate,
  EstimateOptions,
  Feature,
  InitOptions,
  InitResult,
};

export interface SetupApi {
  /** A month's bill for push and for pull, computed from list prices. It opens no warehouse. */
  estimate(options?: EstimateOptions & Pick<WorkOptions, "signal">): Promise<Estimate>;
  /** The files of a Terraform root that prepares a project and deploys into it. It writes nothing. */
  init(options: InitOptions): Promise<InitResult>;
  /** Checks a project before an apply, or this replication. Only throw-away objects and the canary are written. */
  doctor(options?: DoctorOptions & WorkOptions): Promise<DoctorReport & Outcome>;
}

export function setupApi(session: Session): SetupApi {
  const { runtime } = session;
  return {
    estimate: (options = {}) =>
      session.call(options, async ({ signal }) =>
        (await import("../admin/estimate/estimate.js")).estimate(runtime, options, signal),
      ),
    init: (options) =>
      session.call({}, async () => (await import("../admin/init/init.js")).init(runtime.config, options)),
    doctor: (options = {}) =>
      session.call(options, async (work) => {
        const report = await (await import("../admin/doctor/doctor.js")).doctor(runtime, options, work);
        return { ...report, ...doctorOutcome(report) };
      }),
  };
}
