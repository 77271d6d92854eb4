// Avro's JSON encoding spells out names and symbols. Only the unions are left to find: it wraps a union's value
// in an object that is named for its branch.
import { type JsonNode, Kind } from "../../base/json/node.js";
import { describePlace, type Message } from "../../model/messages/message.js";
import { CannotInfer, type Inference, type InferredSchema, operationSchema, symbolOf } from "./inferred.js";
import { FIELD_NAMES, type FieldName } from "./layouts.js";

interface SeenField {
  readonly isUnion: boolean;
  /** Its type's name. Unknown while it has only been null. */
  branch: string | undefined;
  readonly symbols: Set<string>;
}

const PRIMITIVES = ["string", "bytes", "long"];

/** Nothing if it is no value that this field can have. */
function readField(name: FieldName, node: JsonNode | undefined): SeenField | undefined {
  if (!node) return name === "value" ? { isUnion: true, branch: undefined, symbols: new Set() } : undefined;
  const isUnion = node.kind === Kind.Object;
  const [[branch, inner] = ["", node], ...others] = isUnion ? node.entries(2) : [];
  const text = inner.scalar();
  if (text === undefined || others.length > 0) return undefined;
  if (!isUnion)
    return { isUnion, branch: inner.kind === Kind.Number ? "long" : "string", symbols: new Set() };
  if (PRIMITIVES.includes(branch)) return { isUnion, branch, symbols: new Set() };
  const isEnum = (name === "doc_type" || name === "op") && /^[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*$/.test(branch);
  return isEnum ? { isUnion, branch, symbols: new Set([symbolOf(text)]) } : undefined;
}

function typeOf({ isUnion, branch = "string", symbols }: SeenField): unknown {
  const type = symbols.size > 0 ? { type: "enum", name: branch, symbols: [...symbols] } : branch;
  return isUnion ? ["null", type] : type;
}

export class JsonInference implements Inference {
  private readonly fields = new Map<FieldName, SeenField>();

  add({ json, place }: Message): void {
    for (const name of FIELD_NAMES) {
      const found = readField(name, json?.get(name));
      const known = this.fields.get(name) ?? found;
      if (known) known.branch ??= found?.branch;
      if (
        !found ||
        !known ||
        found.isUnion !== known.isUnion ||
        (found.branch ?? known.branch) !== known.branch
      )
        throw new CannotInfer(
          `the ${name} of ${describePlace(place)} is missing, or of a type that doesn't fit the others`,
        );
      for (const symbol of found.symbols) known.symbols.add(symbol);
      this.fields.set(name, known);
    }
  }

  finish(): InferredSchema {
    if (this.fields.get("value")?.branch === undefined)
      throw new CannotInfer("no message carries a value; add a profile's or an activity's UPDATE");
    return {
      schema: operationSchema([...this.fields].map(([name, field]) => ({ name, type: typeOf(field) }))),
      evidence: [
        "They are in Avro's JSON encoding, which doesn't show the order of fields, branches or symbols. Use this schema for that encoding only.",
      ],
    };
  }
}
