import type { Random } from "../../cli/sample/random.js";
import { ContainerWriter } from "../../shared/base/avro/container-writer.js";
import type { Entry } from "../../shared/lake/entries.js";
import type { PersonId } from "../../shared/lake/erasure/erasure-list.js";
import { recordEncoder } from "../../shared/lake/record-encoder.js";
import { avroSchemaOf } from "../../shared/model/documents/avro-schema.js";
import { userSegment } from "../../shared/model/documents/types/user-segment.js";
import type { Message } from "../../shared/model/messages/message.js";
import { call, collected } from "../support/calls.js";
import { asMessage, decoder, HOUR, id, link, NOW, remove, T, update } from "../support/messages.js";

export const DOCUMENTS = ["UserPoint", "UserSegment", "UserPointParent"];
export const ACTIVITIES = ["UserActivity", "UserEvent"];
export const CLOCKS = [0, 1, 2, 3].map((hours) => NOW + hours * HOUR);
export const LAST_CLOCK = NOW + 3 * HOUR;

const PEOPLE = [1, 2, 3, 4, 5, 6].map(id);
const USERS = ["customer-a", "customer-b", "customer-c"];
const decode = decoder({ clock: () => LAST_CLOCK });

/** A message, and what it has to become. */
export interface Sent {
  readonly message: Message;
  readonly entries?: readonly Entry[];
  readonly event?: { id: string; user_id: string; table: string };
  /** Set if it can only ever be a dead letter: the user point that it is about. */
  readonly hopeless?: string;
}

/** Few people and keys, so that messages collide. Each has a time of its own, by which its row is known. */
export class Traffic {
  private count = 0;

  constructor(
    private readonly random: Random,
    private readonly withActivities: boolean,
  ) {}

  next(): Sent {
    const { random } = this;
    const [person, ts] = [random.pick(PEOPLE), this.time()];
    if (this.withActivities && random.chance(35)) return this.activity();
    if (random.chance(25)) return this.event();
    if (random.chance(15)) return { message: asMessage(update("UserHat", person, ts)), hopeless: person };
    // Too far ahead of the first clocks: a dead letter, until it is replayed at a later one.
    if (random.chance(8))
      return this.sent(update("UserSegment", `${person}:${ts}`, NOW + 26 * HOUR + this.count));
    if (random.chance(8))
      return this.sent(link(random.pick(PEOPLE.slice(2)), random.pick(PEOPLE.slice(2)), ts));
    if (random.chance(15)) return this.sent((random.chance(40) ? remove : update)("UserPoint", person, ts));
    return this.segment();
  }

  /** A file as the platform writes it. A broken one loses its end. */
  async foreignFile() {
    const entries = [this.segment(), this.segment(), this.segment()].flatMap(({ entries }) => entries);
    const file = new ContainerWriter(avroSchemaOf(userSegment), recordEncoder(userSegment.fields));
    for (const { record } of entries) file.add(record);
    const bytes = await file.finish();
    if (!this.random.chance(30)) return { bytes, entries };
    return { bytes: Buffer.concat([bytes, bytes.subarray(-40, -20)]), entries: [] };
  }

  /** An UPDATE and its later DELETE, of a segment that no other message has. */
  overtakenSegment() {
    const key = `${this.random.pick(PEOPLE)}:2`;
    const times = [this.time(), this.time()];
    return {
      late: this.sent(update("UserSegment", key, Math.min(...times))),
      deletion: this.sent(remove("UserSegment", key, Math.max(...times))),
    };
  }

  /** Two memberships that no DELETE reaches, being newer than all other messages. */
  lastingSegments() {
    const keys = [0, 1].map(() => `${this.random.pick(PEOPLE)}:${this.random.below(4)}`);
    return keys.map((key) => this.sent(update("UserSegment", key, this.time() + 6 * HOUR)));
  }

  someoneToErase(): PersonId[] {
    const { random } = this;
    const user: PersonId[] = random.chance(60) ? [{ kind: "user", id: random.pick(USERS) }] : [];
    return [{ kind: "user_point", id: random.pick(PEOPLE) }, ...user];
  }

  private time() {
    return T + this.random.below(6) * HOUR + ++this.count;
  }

  private segment() {
    const { random } = this;
    const [key, ts] = [`${random.pick(PEOPLE)}:${random.below(2)}`, this.time()];
    if (random.chance(30)) return this.sent(remove("UserSegment", key, ts));
    const $expiration_ts = random.chance(25) ? random.pick([...CLOCKS, LAST_CLOCK + 1]) : null;
    return this.sent(update("UserSegment", key, ts, { $expiration_ts }));
  }

  /** Its versions lie on different days. One key is everyone's, and one each person's own. */
  private activity() {
    const { random } = this;
    const person = random.below(PEOPLE.length);
    const key = `${PEOPLE[person]}:${id(random.chance(25) ? 900 : 901 + person)}`;
    const ts = this.time() - random.pick([0, 0, 48, 960]) * HOUR;
    if (random.chance(15)) return this.sent(remove("UserActivity", key, ts));
    return this.sent(update("UserActivity", key, ts, { $events: Array(random.below(3)).fill({}) }));
  }

  private event(): Sent {
    const type = this.random.pick(["track", "page"]);
    const event = { id: `event-${this.count}`, user_id: this.random.pick(USERS), table: `${type}s` };
    return { message: collected(call(event.id, { type, event: "Seen", userId: event.user_id })), event };
  }

  private sent(operation: object) {
    const message = asMessage(operation);
    return { message, entries: decode(message) };
  }
}
