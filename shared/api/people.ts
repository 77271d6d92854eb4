import { writeFile } from "node:fs/promises";
import type { AllowReport } from "../admin/erase/allow-again.js";
import type { ImportReport } from "../admin/erase/import-list.js";
import type { EraseReport } from "../admin/erase/report.js";
import { UsageError } from "../base/errors.js";
import type { ErasureReceipt } from "../lake/erasure/requests.js";
import { readSettingsFile } from "../runtime/config/load.js";
import type { EraseOptions, ErasurePlan, ErasureRequestOptions } from "./erase-people.js";
import { requireBucket, requireWarehouse } from "./local-data.js";
import { readNamed } from "./person.js";
import type { IdOptions } from "./person-ids.js";
import type { Session, WorkOptions } from "./session.js";

export type {
  AllowReport,
  EraseOptions,
  EraseReport,
  ErasurePlan,
  ErasureReceipt,
  ErasureRequestOptions,
  IdOptions,
  ImportReport,
};

export interface ImportListOptions extends ErasureRequestOptions {
  /** Restore a lost list from an older copy. Whoever was erased since must be erased again. */
  readonly acceptOlder?: boolean;
}

export interface ExportedList {
  readonly file: string;
  readonly version: number;
  readonly ids: number;
}

export interface PeopleApi {
  /** Removes people, and every id merged with them, from the warehouse and the bucket for good. */
  erase(options: EraseOptions): Promise<EraseReport>;
  /** Lets in what these erased ids do from now on. What is dated earlier stays erased. */
  allowAgain(options: IdOptions & ErasureRequestOptions): Promise<AllowReport>;
  /** One for each finished request, oldest first. With `reference`, only those that have it. */
  erasureReceipts(options?: WorkOptions & { readonly reference?: string }): Promise<ErasureReceipt[]>;
  /** Writes the erasure list, which holds only hashes, to a file. */
  exportErasureList(file: string, options?: WorkOptions): Promise<ExportedList>;
  /** Erases everyone on an exported list here too. It also restores a list that is lost. */
  importErasureList(file: string, options?: ImportListOptions): Promise<ImportReport>;
  /** Restores a lost erasure list from the warehouse's copy. */
  restoreErasureList(options?: ImportListOptions): Promise<ImportReport>;
}

export function peopleApi(session: Session): PeopleApi {
  const { runtime } = session;
  return {
    erase: (options = {}) =>
      session.call(options, async (work) => {
        const { erasePeople } = await import("./erase-people.js");
        return erasePeople(runtime, options, work);
      }),

    allowAgain: (options = {}) =>
      session.call(options, async (work) => {
        const named = await readNamed(runtime, options);
        const ids = named.flatMap(({ ids }) => ids);
        if (named.some(({ identifiers }) => identifiers.length > 0)) {
          throw new UsageError(
            "an erased person's addresses, accounts and devices are gone, and lead nowhere; name their user points or tracking ids",
          );
        }
        requireBucket(runtime);
        await options.approve?.({ ids: ids.length });
        const { allowAgain } = await import("../admin/erase/allow-again.js");
        return allowAgain(runtime, ids, { ...work, reference: options.reference });
      }),

    erasureReceipts: (options = {}) =>
      session.call(options, async () => {
        requireBucket(runtime);
        const receipts = await (await import("../lake/erasure/requests.js")).listReceipts(runtime.lake);
        return receipts.filter(({ reference }) => reference === (options.reference ?? reference));
      }),

    exportErasureList: (file, options = {}) =>
      session.call(options, async () => {
        requireBucket(runtime);
        const list = await runtime.erasures.read();
        await writeFile(file, list.toBytes());
        return { file, version: list.version, ids: list.entries.length };
      }),

    importErasureList: (file, options = {}) =>
      session.call(options, async (work) => {
        const text = await readSettingsFile(file, "the erasure list");
        const { importList } = await import("../admin/erase/import-list.js");
        return importList(runtime, file, text, { ...options, ...work });
      }),

    restoreErasureList: (options = {}) =>
      session.call(options, async (work) => {
        requireWarehouse(runtime);
        const { restoreList } = await import("../admin/erase/import-list.js");
        return restoreList(runtime, { ...options, ...work });
      }),
  };
}
