import type { Message } from "../../model/messages/message.js";

export interface AvroRecordSchema {
  readonly type: "record";
  readonly name: string;
  readonly fields: readonly { readonly name: string; readonly type: unknown }[];
}

export interface InferredSchema {
  /** The content of an `.avsc` file. */
  readonly schema: AvroRecordSchema;
  /** What it rests on and what it leaves open, a sentence each. They quote no data. */
  readonly evidence: string[];
}

/** Works the schema out of the messages of one encoding. Both methods throw `CannotInfer`. */
export interface Inference {
  add(message: Message): void;
  finish(): InferredSchema;
}

/** The messages don't settle the schema. It says what is lacking. */
export class CannotInfer extends Error {
  constructor(lacking: string) {
    super(`can't infer the schema: ${lacking}`);
  }
}

export function operationSchema(fields: AvroRecordSchema["fields"]): AvroRecordSchema {
  return { type: "record", name: "Operation", fields };
}

/** A name as an enum can hold it. */
export function symbolOf(name: string): string {
  return name.replace(/\W|^(?=\d|$)/g, "_");
}
