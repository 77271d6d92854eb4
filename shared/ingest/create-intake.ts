import type { WriterSchema } from "../base/avro/schema.js";
import { BadInput, UsageError } from "../base/errors.js";
import { UsedPrefixes } from "../lake/used-prefixes.js";
import { LakeWriter } from "../lake/writer.js";
import { isTrackingMessage } from "../model/calls/call-metadata.js";
import { parseOperationSchema } from "../model/messages/version-2.js";
import { readSettingsFile } from "../runtime/config/load.js";
import type { Config } from "../runtime/config/schema.js";
import { LiveStreams } from "../runtime/live-streams.js";
import type { Runtime } from "../runtime/runtime.js";
import { requireSameSelection } from "../runtime/selection.js";
import { createEventDecoder } from "./events/decoder.js";
import { mayNeedRedacting, withoutBytes } from "./events/redact-message.js";
import type { Intake } from "./intake.js";
import { createDecoder, type Decoder } from "./operations/decoder.js";
import { OpEvidence } from "./operations/op-evidence.js";

export async function configuredSchema({
  schema,
  schema_file,
}: Config["replication"]): Promise<WriterSchema | undefined> {
  const given = schema_file ? await readSettingsFile(schema_file, "the Version 2 schema") : schema;
  if (given === undefined) return undefined;
  try {
    return parseOperationSchema(typeof given === "string" ? given : JSON.stringify(given));
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    throw new UsageError(`${schema_file ?? "replication.schema"}: ${error.message}`);
  }
}

export async function createIntake({
  config,
  selection,
  prefixes,
  lake,
  clock,
  logger,
  wallClock,
}: Runtime): Promise<Intake> {
  const schema = await configuredSchema(config.replication);
  await requireSameSelection({ config, selection, lake, logger });
  const [used, evidence] = [new UsedPrefixes(prefixes), new OpEvidence()];
  const decodeOperation = createDecoder({
    logged: selection.logged,
    prefixes: used,
    schema,
    clock,
    evidence,
  });
  const streams = await LiveStreams.open({ config, lake, logger, wallClock });
  const decode: Decoder = (message) => {
    if (isTrackingMessage(message)) return createEventDecoder(streams.current())(message);
    try {
      return decodeOperation(message);
    } catch (error) {
      const fromLine = error instanceof BadInput && message.place.line !== undefined;
      throw fromLine && mayNeedRedacting(streams.current(), message) ? withoutBytes(error, {}) : error;
    }
  };
  async function checkDecoded(): Promise<void> {
    await evidence.requireProof(lake);
    await used.record(lake);
  }
  return { decode, checkDecoded, writer: new LakeWriter(lake, clock), clock, logger };
}
