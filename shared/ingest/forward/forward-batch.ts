import { BadInput } from "../../base/errors.js";
import { type HubEvent, type HubProducer, tooLargeForHub } from "../../connectors/event-hubs/producer.js";
import type { Erasures } from "../../lake/erasure/erasure-list.js";
import { Sieve, storeMergedLetters } from "../../lake/erasure/sieve.js";
import { LakeWriter } from "../../lake/writer.js";
import type { Message } from "../../model/messages/message.js";
import type { Runtime } from "../../runtime/runtime.js";
import { requireSameSelection } from "../../runtime/selection.js";
import { configuredSchema } from "../create-intake.js";
import { addCounts, Batch, type Intake, noCounts } from "../intake.js";
import { OpEvidence } from "../operations/op-evidence.js";
import { createScreen, type Screen } from "./screen.js";

export interface Forwarding {
  readonly screen: Screen;
  /** Throws unless what was screened is known to have been read right. */
  checkScreened(): Promise<void>;
  readonly erasures: Erasures;
  /** Makes a dead letter of each message, for its `problem`. */
  readonly letters: Intake;
}

export async function prepareForwarding(runtime: Runtime): Promise<Forwarding> {
  const { config, lake, erasures, clock, logger } = runtime;
  await requireSameSelection(runtime);
  const decode = ({ problem }: Message): never => {
    throw problem;
  };
  const evidence = new OpEvidence();
  return {
    screen: createScreen(runtime, await configuredSchema(config.replication), evidence),
    checkScreened: () => evidence.requireProof(lake),
    erasures,
    letters: { decode, writer: new LakeWriter(lake, clock), clock, logger },
  };
}

function refused(message: Message, { code, message: reason }: BadInput): Message {
  return { ...message, problem: new BadInput(code, `not forwarded: ${reason}`) };
}

/** Messages that go to the hub together. None may be acknowledged before `commit` resolves. */
export class ForwardBatch {
  /** `written` counts what the hub has. */
  readonly counts = noCounts();
  size = 0;
  private readonly messages: Message[] = [];

  constructor(
    private readonly forwarding: Forwarding,
    private readonly producer: Pick<HubProducer, "send">,
  ) {}

  add(message: Message): void {
    this.messages.push(message);
    this.size += message.data.length;
  }

  async commit(): Promise<void> {
    const { screen, checkScreened, erasures, letters } = this.forwarding;
    // Read last thing, since nothing can be called back from a hub. If the list is lost, this throws.
    const erased = new Sieve(await erasures.refresh(), Infinity);
    const events: (HubEvent & { message: Message })[] = [];
    const bad: Message[] = [];
    for (const message of this.messages) {
      try {
        const event = screen(message, erased);
        if (event) events.push({ ...event, message });
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        bad.push(refused(message, error));
      }
    }
    await checkScreened();
    const filtered = this.messages.length - events.length - bad.length;
    const tooLarge = await this.producer.send(events);
    const written = events.length - tooLarge.length;
    addCounts(this.counts, { received: written + filtered, written, filtered, dead_letters: 0 });
    // After the send, or each attempt during an outage would write the same letters again.
    await this.keep([...bad, ...tooLarge.map((event) => refused(event.message, tooLargeForHub(event)))]);
    await storeMergedLetters({ ...letters, lake: letters.writer.lake }, erased.merged);
    letters.logger.info({ event: "batch_forwarded", ...this.counts }, "forwarded a batch");
  }

  private async keep(messages: readonly Message[]): Promise<void> {
    if (messages.length === 0) return;
    const { letters } = this.forwarding;
    await letters.writer.erasures.refresh();
    const batch = new Batch(letters);
    for (const message of messages) batch.add(message);
    await batch.commit();
    addCounts(this.counts, batch.counts);
  }
}
