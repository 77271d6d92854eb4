import type { Message } from "../../model/messages/message.js";
import { type AvroRecordSchema, CannotInfer, type Inference, type InferredSchema } from "./inferred.js";

// What a Cloud Storage subscription adds to the fields of the topic's schema.
const METADATA = ["subscription_name", "message_id", "publish_time", "attributes", "ordering_key"];

/** For Avro files that were written in the topic's schema, and so state it. */
export class HeaderInference implements Inference {
  private readonly texts = new Set<string>();

  add({ schema }: Message): void {
    if (schema) this.texts.add(schema.text);
  }

  finish(): InferredSchema {
    const schemas = [...this.texts].map((text): AvroRecordSchema => {
      const stated = JSON.parse(text) as AvroRecordSchema;
      return { ...stated, fields: stated.fields.filter(({ name }) => !METADATA.includes(name)) };
    });
    const [schema] = schemas;
    if (!schema || schemas.some((other) => JSON.stringify(other) !== JSON.stringify(schema)))
      throw new CannotInfer("the files state different schemas; give only the newest");
    return { schema, evidence: ["Their files state this schema. A subscription's own fields are left out."] };
  }
}
