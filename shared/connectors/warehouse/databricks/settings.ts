import * as z from "zod";

const name = z.string().min(1);

/** The OAuth secret is not configuration: it comes from MARTSYNC_DATABRICKS_CLIENT_SECRET. */
export const databricksSettings = z.strictObject({
  type: z.literal("databricks"),
  /** The workspace's URL. */
  host: z.url(),
  warehouse_id: name,
  client_id: name,
  catalog: name,
  schema: name.default("martsync"),
  internal_schema: name.default("martsync_internal"),
  /** The groups or users that may read state, history and the views, and not the log. */
  analysts: z.array(z.string().regex(/^[^\p{Cc}$]+$/u, "must be the name of a group or a user")).optional(),
});

export type DatabricksSettings = z.infer<typeof databricksSettings>;
