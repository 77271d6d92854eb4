import type { Storage } from "./storage.js";

// One of the rivals wins each round, so only a crowd of this size can use them up.
const MAX_ROUNDS = 100;

/** The object's new bytes, null to delete it, or undefined to leave it as it is. */
export type ObjectChange = Buffer | null | undefined;

/** Compare-and-swap. If someone else writes first, `change` is called again with what they wrote. */
export async function updateObject(
  storage: Storage,
  name: string,
  change: (current: Buffer | undefined) => ObjectChange | Promise<ObjectChange>,
): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const current = await storage.read(name);
    const bytes = await change(current?.bytes);
    if (bytes === undefined) return;
    if (bytes !== null) {
      if (await (current ? storage.replace(name, bytes, current.generation) : storage.create(name, bytes)))
        return;
    } else {
      if (!current) return;
      await storage.delete(name, current.generation);
      if (!(await storage.read(name))) return;
    }
  }
  throw new Error(`others keep changing ${name}; nothing was changed, so try again`);
}
