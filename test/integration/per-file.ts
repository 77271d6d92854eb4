// Test files share a process, so a hook at the top of a helper would serve only the first of them.
type Stop = () => unknown;

const stops: Stop[] = [];

/** Something that starts at a test file's first use of it, and ends with that file. */
export function perFile<T>(start: (onStop: (stop: Stop) => void) => T): () => T {
  let started: T | undefined;
  return () => {
    if (started === undefined) {
      stops.push(() => {
        started = undefined;
      });
      started = start((stop) => stops.push(stop));
    }
    return started;
  };
}

export async function stopAll() {
  await Promise.all(stops.splice(0).map((stop) => stop()));
}
