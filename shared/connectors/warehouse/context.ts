import type { Logger } from "../../base/logger.js";
import type { Lake } from "../../lake/lake.js";
import type { Layout } from "../../lake/layout.js";
import type { BucketAddress } from "../../lake/storage/address.js";

/** What a dialect is given besides its own settings: where the log is. */
export interface DialectContext {
  readonly address: BucketAddress;
  readonly layout: Layout;
}

/** What a driver is given besides its own settings. */
export interface WarehouseContext extends DialectContext {
  readonly lake: Lake;
  readonly logger: Logger;
  /** The limit on a statement's whole life. */
  readonly statementTimeoutSeconds: number;
  /** Where secrets come from. */
  readonly env: NodeJS.ProcessEnv;
}
