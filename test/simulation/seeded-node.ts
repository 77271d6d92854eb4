// The two things in Node that would make a seed's history differ from run to run. Import this first.
import { vi } from "vitest";

const source = vi.hoisted(() => ({ below: (limit: number) => Math.floor(Math.random() * limit) }));

// Writers draw their ids, and a compacted file is named after its bytes, sync marker included.
// Those names decide the order of a listing.
vi.mock("node:crypto", async (original) => ({
  ...(await original<typeof import("node:crypto")>()),
  randomInt: (limit: number) => source.below(limit),
  randomBytes: (size: number) => Buffer.from(Array.from({ length: size }, () => source.below(256))),
}));

// The thread pool finishes its work in any order.
vi.mock("node:zlib", async (original) => {
  const zlib = await original<typeof import("node:zlib")>();
  return { ...zlib, deflateRaw: (bytes, options, done) => done(null, zlib.deflateRawSync(bytes, options)) };
});

export function drawFrom(below: (limit: number) => number) {
  source.below = below;
}
