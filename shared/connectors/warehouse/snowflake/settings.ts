import * as z from "zod";

const name = z.string().min(1);

/** The private key is not configuration: it comes from MARTSYNC_SNOWFLAKE_PRIVATE_KEY, in PEM. */
export const snowflakeSettings = z.strictObject({
  type: z.literal("snowflake"),
  account: z
    .string()
    .regex(
      /^(?!.*snowflakecomputing)[\w-]+(?:\.[\w-]+)*$/i,
      "must be an account identifier like myorg-myaccount, not a URL",
    ),
  user: name,
  role: name.optional(),
  warehouse: name,
  database: name,
  schema: name.default("martsync"),
  internal_schema: name.default("martsync_internal"),
  storage_integration: name,
  /** The roles that may read state, history and the views, and not the log. */
  analysts: z.array(z.string().regex(/^[a-z_][\w$]*$/i, "must be a role's name, without quotes")).optional(),
  endpoint: z.url().optional(),
});

export type SnowflakeSettings = z.infer<typeof snowflakeSettings>;
