export const MAGIC = Buffer.from("Obj\x01", "latin1");
export const SYNC_BYTES = 16;

// Avro has no mark for a file's end, so one that is cut off between two blocks reads as whole. Our sync markers
// therefore say how many bytes of blocks follow the header. A tool that rewrites the file draws a marker of its own.
const OWN_SYNC = Buffer.from("msync");
const LENGTH_BYTES = 5;

/** Leaves the marker's last six bytes as they are, which should be random. */
export function writeBlocksLength(sync: Buffer, length: number): void {
  sync.writeUIntBE(length, OWN_SYNC.copy(sync), LENGTH_BYTES);
}

/** 0 for a file that doesn't say. */
export function readBlocksLength(sync: Buffer): number {
  return OWN_SYNC.equals(sync.subarray(0, OWN_SYNC.length))
    ? sync.readUIntBE(OWN_SYNC.length, LENGTH_BYTES)
    : 0;
}
