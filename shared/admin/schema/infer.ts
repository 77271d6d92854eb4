// Works out the Version 2 schema from a user's own messages. It refuses rather than guesses.
import { JsonNode, Kind } from "../../base/json/node.js";
import { scanWholeJson } from "../../base/json/scan.js";
import { counted, number } from "../../base/numbers.js";
import { listDeadLetters } from "../../lake/dead-letters.js";
import type { Lake } from "../../lake/lake.js";
import { isTrackingMessage } from "../../model/calls/call-metadata.js";
import { describePlace, type Message } from "../../model/messages/message.js";
import { ENCODING_ATTRIBUTE } from "../../model/messages/wire-format.js";
import { BinaryInference } from "./from-binary.js";
import { HeaderInference } from "./from-file-header.js";
import { JsonInference } from "./from-json.js";
import { CannotInfer, type Inference, type InferredSchema } from "./inferred.js";

const FORMS = {
  "in binary": BinaryInference,
  "in JSON": JsonInference,
  "in files that have a schema": HeaderInference,
} as const;
type Form = keyof typeof FORMS;

/** How a Version 2 message is written. Nothing for any other message. */
function formOf(message: Message): { form: Form; message: Message } | undefined {
  const { data, attributes, schema } = message;
  if (isTrackingMessage(message) || data.length === 0) return undefined;
  if (schema)
    return schema.fields.has("doc_id") ? { form: "in files that have a schema", message } : undefined;
  const json = message.json ?? scanWholeJson(data);
  if (json instanceof JsonNode && json.kind === Kind.Object)
    return json.get("ctx_id") ? { form: "in JSON", message: { ...message, json } } : undefined;
  const isBrokenJson =
    attributes[ENCODING_ATTRIBUTE] !== "BINARY" && /^\ufeff?\s*\{\s*"\w+"/.test(data.toString("utf8", 0, 64));
  return isBrokenJson ? undefined : { form: "in binary", message };
}

/** The messages that were kept for want of a schema. */
export async function* messagesWithoutSchema(lake: Lake, signal?: AbortSignal): AsyncGenerator<Message[]> {
  for await (const { code, truncated, data, attributes, place } of listDeadLetters(lake)) {
    signal?.throwIfAborted();
    if (code === "no_schema" && !truncated) yield [{ data: Buffer.from(data, "base64"), attributes, place }];
  }
}

/** Throws `CannotInfer`. `source` is what to call the messages if none is of use. */
export async function inferSchema(
  groups: AsyncIterable<readonly Message[]> | Iterable<readonly Message[]>,
  source: string,
): Promise<InferredSchema> {
  let found: { form: Form; inference: Inference } | undefined;
  let [used, others, broken] = [0, 0, 0];
  let firstProblem = "";
  for await (const group of groups) {
    for (const given of group) {
      if (given.problem && broken++ === 0)
        firstProblem = `${describePlace(given.place)}: ${given.problem.message}`;
      if (given.problem) continue;
      const { form, message = given } = formOf(given) ?? {};
      if (!form) {
        others++;
        continue;
      }
      found ??= { form, inference: new FORMS[form]() };
      if (form !== found.form)
        throw new CannotInfer(`some messages are ${found.form} and some ${form}; give one kind`);
      found.inference.add(message);
      used++;
    }
  }
  const passedOver = [
    ...(others > 0
      ? [`Passed over ${number(others)} of other kinds, such as Version 1, which needs no schema.`]
      : []),
    ...(broken > 0 ? [`Passed over ${number(broken)} that can't be read. The first is ${firstProblem}`] : []),
  ];
  if (!found) throw new CannotInfer([`there is no Version 2 message in ${source}.`, ...passedOver].join(" "));
  const { schema, evidence } = found.inference.finish();
  return { schema, evidence: [`Read ${counted(used, "Version 2 message")}.`, ...passedOver, ...evidence] };
}
