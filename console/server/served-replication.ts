import type { Journal, Mart } from "../../shared/api.js";
import { type Change, change, type User } from "../contract/common.js";
import { type Job, type JobKind, job } from "../contract/jobs.js";
import type { Replication } from "../contract/replications.js";
import { Jobs, type Work } from "./jobs.js";
import { Refusal, textOf } from "./refusal.js";
import { StatusCache } from "./status.js";

export type Identity = Pick<Replication, "id" | "name" | "config_file">;

/** One replication, with what the console keeps about it. */
export class ServedReplication {
  readonly status: StatusCache;
  readonly jobs: Jobs;

  private constructor(
    readonly identity: Identity,
    readonly mart: Mart,
    readonly changes: Journal<Change>,
    jobs: Journal<Job>,
  ) {
    this.status = new StatusCache(mart);
    this.jobs = new Jobs(mart, jobs, ({ kind }) =>
      this.status.forget({ warehouse: kind === "erase" || kind === "doctor" }),
    );
  }

  static async open(identity: Identity, mart: Mart): Promise<ServedReplication> {
    const { journal } = mart.console;
    return new ServedReplication(
      identity,
      mart,
      await journal("changes", change),
      await journal("jobs", job),
    );
  }

  async describe(): Promise<Replication> {
    const { config, bucket, console } = this.mart;
    const documents = console.documents.filter(({ selected }) => selected).map(({ name }) => name);
    return {
      ...(await this.status.read()),
      ...this.identity,
      type: config.warehouse.type,
      bucket,
      documents,
    };
  }

  /** For what was just done. `action` is a sentence that names no person but the user. */
  async record(user: User, action: string): Promise<void> {
    this.status.forget();
    await this.writeChange(user, action).catch((error: unknown) => {
      throw new Refusal(500, `${action}, but that could not be recorded: ${textOf(error)}`);
    });
  }

  startJob<Kind extends JobKind>(user: User, kind: Kind, action: string, work: Work<Kind>): Promise<Job> {
    const given = { kind, replication: this.identity.id, by: user.user };
    return this.jobs.start(given, work, ({ id }) => this.writeChange(user, action, id));
  }

  async close(): Promise<void> {
    await this.jobs.stop();
    await this.mart.close();
  }

  private writeChange({ user }: User, action: string, job?: string): Promise<void> {
    const at = new Date();
    return this.changes.write({ id: this.changes.newId(+at), at: at.toISOString(), by: user, action, job });
  }
}
