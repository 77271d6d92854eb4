import type { Mart } from "../../../shared/api.js";
import {
  type CloudReplication,
  cloudReplication,
  estimate,
  estimateQuery,
  newReplication,
  replication,
  type TerraformRoot,
  terraformRoot,
} from "../../contract/replications.js";
import { badFields } from "../refusal.js";
import type { Replications } from "../replications.js";
import type { Router } from "../router.js";

/** Undefined for every type, so that those of later versions are taken too. */
function selection(mart: Mart, documents: string[] | undefined): string[] | undefined {
  const known = mart.console.documents.map(({ name }) => name);
  if (documents?.some((name) => !known.includes(name)))
    throw badFields({ documents: `must be among ${known.join(", ")}` });
  return known.every((name) => documents?.includes(name) ?? true) ? undefined : documents;
}

type Variables = Pick<CloudReplication, "storage" | "snowflake" | "databricks">;

function block(variable: string, settings: Record<string, string | undefined>): string {
  const width = Math.max(...Object.keys(settings).map((key) => key.length));
  const lines = Object.entries(settings).map(
    ([key, value]) => `    ${key.padEnd(width)} = ${JSON.stringify(value).replace(/([$%])\{/g, "$1$1{")}\n`,
  );
  return `  ${variable} = {\n${lines.join("")}  }\n`;
}

/** Terraform lays a file of this name over main.tf, which so stays just as `init` writes it. */
function overrideFiles(variables: Variables): TerraformRoot["files"] {
  const blocks = Object.entries(variables).flatMap(([name, value]) => (value ? block(name, value) : []));
  const content = `module "martsync" {\n${blocks.join("")}}\n`;
  return blocks.length > 0 ? [{ name: "destination_override.tf", content }] : [];
}

/** What the module would refuse of fields that are each well formed. */
function checkTogether({ storage, snowflake, databricks }: Variables): void {
  if (snowflake && databricks) throw badFields({ databricks: "give snowflake or databricks, not both" });
  if (storage?.type === "s3" && !snowflake && !databricks)
    throw badFields({ "storage.type": "BigQuery reads only from Cloud Storage" });
  if (storage && (storage.type === "s3") !== (storage.region !== undefined))
    throw badFields({ "storage.region": "is needed for s3, and for nothing else" });
}

function destinationWarnings({ storage, snowflake, databricks }: Variables): string[] {
  const warehouse = snowflake ?? databricks;
  if (!warehouse) return [];
  const name = snowflake ? "snowflake" : "databricks";
  const setUp = `the warehouse needs setting up too, as docs/guides/${name}.md says`;
  if (storage || warehouse.service_account) return [setUp];
  return [`${setUp}; then add its service_account to destination_override.tf`];
}

async function rootFor(replications: Replications, form: CloudReplication): Promise<TerraformRoot> {
  const { storage, snowflake, databricks, ...answers } = form;
  const variables = { storage, snowflake, databricks };
  checkTogether(variables);
  const [{ mart }] = replications.all;
  const documents = selection(mart, answers.documents);
  // A deployed console's own folders mean nothing on the user's machine.
  const isLocal = replications.folder("replications") !== undefined;
  const module = isLocal ? undefined : "./node_modules/martsync/terraform";
  const root = await mart.init({ ...answers, documents, module });
  const place = isLocal
    ? `save the files in ${process.cwd()}, since they name the module by its path from there`
    : "save the files in a folder where martsync is installed";
  return {
    ...root,
    files: [...root.files, ...overrideFiles(variables)],
    warnings: [...root.warnings, ...destinationWarnings(variables), place],
  };
}

export function addNewReplicationRoutes(router: Router): void {
  const { replications } = router;
  router.add(
    "post",
    "/replications",
    { summary: "Create a local replication, PAUSED", body: newReplication, answer: replication, status: 201 },
    async ({ body, user }) => {
      const made = await replications.create(body.name, selection(replications.all[0].mart, body.documents));
      await made.record(user, "Created the replication");
      return made.describe();
    },
  );
  router.add(
    "post",
    "/terraform-roots",
    {
      summary: "The files that deploy a cloud replication. Nothing is written.",
      body: cloudReplication,
      answer: terraformRoot,
    },
    ({ body }) => rootFor(replications, body),
  );
  router.add(
    "get",
    "/estimate",
    { summary: "A month's bill for a new cloud replication", query: estimateQuery, answer: estimate },
    ({ query: { warehouse, messages_per_second, message_bytes } }) =>
      replications.all[0].mart.console.estimate(warehouse, messages_per_second, message_bytes),
  );
}
