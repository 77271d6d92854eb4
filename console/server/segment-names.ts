import type { Mart } from "../../shared/api.js";

/** By id, as `martsync names` keeps them in the bucket. */
export async function segmentNames(mart: Mart): Promise<Map<string, string>> {
  return new Map((await mart.names({ kind: "segment" })).map(({ id, name }) => [id, name]));
}
