import { createHash, randomUUID } from "node:crypto";
import type { Bucket, FileMetadata } from "@google-cloud/storage";
import { hasCode, messageOf } from "../../../base/errors.js";
import { ObjectNotFound, type Storage, type StoredObject } from "../storage.js";
import { downloadRange } from "./download.js";
import { retrying } from "./retry.js";
import type { GcsSettings } from "./settings.js";

const TUNING = { firstDelayMs: 170, timeoutMs: 20_000, rangeBytes: 16 * 1024 * 1024 };
// An upload's time-out grows with its size, as if the line carried 250 KB a second.
const SLOWEST_BYTES_PER_MS = 250;
const WRITE_ID = "martsync-write-id";
const LISTED_FIELDS = "items(name,size,generation,timeCreated),nextPageToken";

function md5Of(bytes: Buffer): string {
  return createHash("md5").update(bytes).digest("base64");
}

/** A missing bucket is a 404 too, and must not pass for an empty one. */
function isMissingObject(error: unknown): boolean {
  return hasCode(error, 404) && !/bucket does not exist/i.test(messageOf(error));
}

const EMPTY_MD5 = md5Of(Buffer.alloc(0));

/** Some servers leave out a size of 0. An object that has bytes by its checksum must not pass for empty. */
function sizeOf({ size, md5Hash = EMPTY_MD5 }: FileMetadata): number {
  if (size === undefined && md5Hash !== EMPTY_MD5) throw new Error("the answer lacks the object's size");
  return Number(size ?? 0);
}

/** The client takes a 200 that isn't JSON, such as a proxy's page, for an answer with no fields. */
function checked(metadata: FileMetadata): FileMetadata {
  if (!metadata?.generation) throw new Error("the answer is not an object's");
  return metadata;
}

/** Cloud Storage through its JSON API. */
export class GcsStorage implements Storage {
  readonly location: string;
  private readonly tuning: typeof TUNING;
  private bucket: Promise<Bucket> | undefined;

  constructor(
    private readonly settings: GcsSettings,
    tuning: Partial<typeof TUNING> = {},
  ) {
    this.location = `gs://${settings.bucket}`;
    this.tuning = { ...TUNING, ...tuning };
  }

  create(name: string, bytes: Buffer): Promise<string | undefined> {
    return this.replace(name, bytes, "0");
  }

  replace(name: string, bytes: Buffer, generation: string): Promise<string | undefined> {
    const writeId = randomUUID();
    const md5Hash = md5Of(bytes);
    const timeout = this.tuning.timeoutMs + Math.floor(bytes.length / SLOWEST_BYTES_PER_MS);
    return this.call("write", name, async (bucket, repeated) => {
      const file = bucket.file(name);
      file.interceptors.push({ request: (options) => ({ uri: "", ...options, timeout }) });
      try {
        await file.save(bytes, {
          resumable: false,
          // The service refuses bytes that don't match md5Hash. The client would store them, then delete them.
          validation: false,
          metadata: { md5Hash, contentType: "application/octet-stream", metadata: { [WRITE_ID]: writeId } },
          preconditionOpts: { ifGenerationMatch: generation },
        });
        return String(checked(file.metadata).generation);
      } catch (error) {
        // Writing to a name that is taken needs the right to delete, which ingest and drain lack.
        const maybeTaken = generation === "0" && hasCode(error, 403);
        if (!maybeTaken && !hasCode(error, 412)) throw error;
        // An earlier attempt may have succeeded with its response lost. The write id proves it; equal bytes wouldn't.
        const current = repeated || maybeTaken ? await this.describe(bucket, name) : undefined;
        if (maybeTaken && !current) throw error;
        return current?.metadata?.[WRITE_ID] === writeId ? String(current.generation) : undefined;
      }
    });
  }

  async read(name: string): Promise<{ bytes: Buffer; generation: string } | undefined> {
    const object = await this.open(name, Number.POSITIVE_INFINITY);
    return object && { bytes: object.head, generation: object.generation };
  }

  /** Downloads one generation in ranges, each retried on its own, so no connection waits on a slow reader. */
  async *stream(name: string, wantedBytes?: number): AsyncGenerator<Buffer> {
    const { rangeBytes, timeoutMs } = this.tuning;
    const object = await this.open(name, wantedBytes ?? rangeBytes);
    if (!object) throw new ObjectNotFound(name);
    const { head, size, generation } = object;
    if (size > 0) yield head;
    for (let start = head.length; start < size; start += rangeBytes) {
      const end = Math.min(size, start + rangeBytes);
      yield await this.call("read", name, (bucket) =>
        downloadRange(bucket.file(name, { generation }), start, end, timeoutMs),
      );
    }
  }

  async *list(prefix: string): AsyncGenerator<StoredObject> {
    let pageToken: string | undefined;
    do {
      const query = { prefix, fields: LISTED_FIELDS, autoPaginate: false, ...(pageToken && { pageToken }) };
      const page = await this.call("list", prefix, async (bucket) => {
        const [, , answer] = await bucket.getFiles(query);
        if (typeof answer !== "object") throw new Error("the answer is not a listing");
        return answer as { items?: FileMetadata[]; nextPageToken?: string };
      });
      for (const { name = "", size, generation, timeCreated = "" } of page.items ?? []) {
        yield {
          name,
          size: Number(size ?? 0),
          generation: String(generation),
          createdAt: Date.parse(timeCreated),
        };
      }
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  delete(name: string, generation?: string): Promise<void> {
    return this.call("delete", name, async (bucket) => {
      try {
        await bucket.file(name).delete(generation === undefined ? {} : { ifGenerationMatch: generation });
      } catch (error) {
        if (!isMissingObject(error) && !hasCode(error, 412)) throw error;
      }
    });
  }

  /** The current generation and its first bytes. Retries if the object is replaced between the two requests. */
  private open(
    name: string,
    headBytes: number,
  ): Promise<{ generation: string; size: number; head: Buffer } | undefined> {
    return this.call("read", name, async (bucket) => {
      const metadata = await this.describe(bucket, name);
      if (!metadata) return undefined;
      const [generation, size] = [String(metadata.generation), sizeOf(metadata)];
      if (size === 0) return { generation, size, head: Buffer.alloc(0) };
      const file = bucket.file(name, { generation });
      const head = await downloadRange(file, 0, Math.min(size, headBytes), this.tuning.timeoutMs).catch(
        (error: unknown) => {
          throw hasCode(error, 404) ? new Error("it changed while it was being read") : error;
        },
      );
      if (head.length === size && metadata.md5Hash && metadata.md5Hash !== md5Of(head)) {
        throw new Error("the download doesn't match its checksum");
      }
      return { generation, size, head };
    });
  }

  private async describe(bucket: Bucket, name: string): Promise<FileMetadata | undefined> {
    try {
      return checked((await bucket.file(name).getMetadata())[0]);
    } catch (error) {
      if (isMissingObject(error)) return undefined;
      throw error;
    }
  }

  private async call<T>(
    verb: string,
    name: string,
    attempt: (bucket: Bucket, repeated: boolean) => Promise<T>,
  ): Promise<T> {
    this.bucket ??= this.connect();
    const bucket = await this.bucket;
    try {
      return await retrying(this.tuning.firstDelayMs, (repeated) => attempt(bucket, repeated));
    } catch (error) {
      throw new Error(`could not ${verb} ${this.location}/${name}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** On first use, which keeps the client's import out of a function's start. */
  private async connect(): Promise<Bucket> {
    const { Storage: Client } = await import("@google-cloud/storage");
    const { bucket, project_id: projectId, endpoint: apiEndpoint } = this.settings;
    const { timeoutMs: timeout } = this.tuning;
    return new Client({ projectId, apiEndpoint, timeout, retryOptions: { autoRetry: false } }).bucket(bucket);
  }
}
