import { type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import type { Replication, TerraformRoot } from "../../contract/replications.js";
import { useParameter } from "../address.js";
import { useAction, useChange } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { useSession } from "../api/session.js";
import { Button, LinkButton } from "../components/button.js";
import { Card } from "../components/card.js";
import { Code } from "../components/code.js";
import { CheckboxField, RadioField, TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { Notice, Warnings } from "../components/notice.js";
import { PageHeader } from "../components/page-header.js";
import { ForOperators } from "../components/states.js";
import { toast } from "../components/toasts.js";
import { WAREHOUSES, type Warehouse } from "../format.js";
import { type CloudField, type FieldText, partOf, STORAGE_FIELDS, WAREHOUSE_FIELDS } from "./cloud-fields.js";
import { Estimate, type Traffic } from "./estimate.js";

interface Values extends Partial<Record<CloudField, string>> {
  type: Warehouse;
  name: string;
  documents: string[];
  project: string;
  region: string;
  delivery: string;
  traffic: Traffic;
  "storage.type": string;
}

const DELIVERIES = [
  { value: "push", label: "Push", about: "Each message is written as it comes" },
  { value: "pull", label: "Pull", about: "A scheduled job drains the backlog" },
];
const BUCKETS = [
  { value: "", label: "A new one", about: "Terraform makes it" },
  { value: "gcs_hmac", label: "Your Cloud Storage", about: "With an HMAC key" },
  { value: "s3", label: "Your Amazon S3", about: "For Snowflake or Databricks" },
];

function cloudRequest(values: Values): object {
  const { type, name, documents, project, region, delivery, "storage.type": storage } = values;
  const [warehouseFields, storageFields] = [WAREHOUSE_FIELDS[type], STORAGE_FIELDS[storage]];
  return {
    ...{ name, documents, project, region, delivery },
    ...(warehouseFields && { [type]: partOf(warehouseFields, values) }),
    ...(storageFields && { storage: { type: storage, ...partOf(storageFields, values) } }),
  };
}

function Files({ root, onBack }: { root: TerraformRoot; onBack(): void }): ReactNode {
  useEffect(() => {
    scrollTo(0, 0);
    document.querySelector("main")?.focus();
  }, []);
  return (
    <div className="form">
      <Notice
        tone="good"
        title="The form is in order"
        action={
          <Button small onClick={onBack}>
            Change the answers
          </Button>
        }
      >
        <p>Nothing has been created yet. These files deploy the replication, PAUSED until you activate it.</p>
      </Notice>
      <Warnings warnings={root.warnings} />
      <Card
        title="1. Save these files in one folder"
        about="A browser may drop the dot of .gitignore. Put it back: that file keeps the platform's key out of Git."
      >
        <div className="body">
          {root.files.map(({ name, content }) => (
            <Code key={name} file name={name} text={content} />
          ))}
        </div>
      </Card>
      <Card title="2. Run these commands there">
        <div className="body">
          <Code name="Commands" text={root.commands.join("\n")} />
        </div>
      </Card>
    </div>
  );
}

function ReplicationForm(): ReactNode {
  const { local, document_types } = useSession();
  const [, navigate] = useLocation();
  const [values, bind] = useValues<Values>({
    type: local ? "duckdb" : "bigquery",
    name: "",
    documents: document_types,
    project: "",
    region: "europe-west1",
    delivery: "push",
    traffic: { messages_per_second: "100", message_bytes: "1000" },
    "storage.type": "",
  });
  const { type, name, documents } = values;
  const create = useChange(
    () => request<Replication>("POST", "/replications", { name, documents }),
    (made) => {
      toast(`${made.name} was created, ${made.status}`);
      navigate(pathOf(made.id));
    },
  );
  // The files are a step in the browser's history, so Back leads to the answers.
  const [step, setStep] = useParameter("step");
  const check = useAction({
    mutationFn: (answers: Values) =>
      request<TerraformRoot>("POST", "/terraform-roots", cloudRequest(answers)),
    onSuccess: () => setStep("files"),
  });
  if (step === "files" && check.data && check.variables === values)
    return <Files root={check.data} onBack={() => setStep("")} />;

  const isLocal = type === "duckdb";
  const { error, isPending } = isLocal ? create : check;
  const textFields = (fields: FieldText[] | undefined) =>
    fields && (
      <div className="fields">
        {fields.map((field) => (
          <TextField key={field.name} {...field} {...bind(field.name)} value={values[field.name] ?? ""} />
        ))}
      </div>
    );
  const types = (Object.keys(WAREHOUSES) as Warehouse[]).filter((one) => local || one !== "duckdb");
  return (
    <Form
      error={error}
      onSubmit={() => (isLocal ? create.mutate() : check.mutate(values))}
      buttons={
        <>
          <LinkButton href="/">Cancel</LinkButton>
          <Button type="submit" tone="primary" busy={isPending}>
            {isLocal ? "Save Replication" : "Check and show the files"}
          </Button>
        </>
      }
    >
      <Card title="Destination">
        <div className="body">
          <RadioField
            label="Replication type"
            {...bind("type")}
            options={types.map((value) => ({
              value,
              label: WAREHOUSES[value],
              about: value === "duckdb" ? "On this machine" : "Deployed by Terraform",
            }))}
          />
          <TextField
            label="Name"
            {...bind("name")}
            hint={
              isLocal
                ? "It is created at once, PAUSED."
                : "3 to 20 lower-case letters, digits and hyphens. It starts each resource's name."
            }
          />
          {textFields(WAREHOUSE_FIELDS[type])}
        </div>
      </Card>
      {!isLocal && (
        <Card
          title="Google Cloud"
          about="Where the functions run. They have their own service accounts, so no key is needed."
        >
          <div className="body">
            <div className="fields">
              <TextField label="Project id" {...bind("project")} />
              <TextField label="Region" {...bind("region")} />
            </div>
            <RadioField label="Delivery" {...bind("delivery")} options={DELIVERIES} />
            <RadioField label="Bucket" {...bind("storage.type")} options={BUCKETS} />
            {textFields(STORAGE_FIELDS[values["storage.type"]])}
          </div>
        </Card>
      )}
      {!isLocal && <Estimate warehouse={type} delivery={values.delivery} traffic={bind("traffic")} />}
      <Card
        title="What is replicated"
        about="Types can be added afterwards, but not removed."
        actions={
          <Button
            small
            onClick={() => bind("documents").onChange(documents.length > 0 ? [] : document_types)}
          >
            {documents.length > 0 ? "Select none" : "Select all"}
          </Button>
        }
      >
        <div className="body">
          <CheckboxField
            label="Document types"
            {...bind("documents")}
            options={document_types.map((value) => ({ value, label: value }))}
          />
        </div>
      </Card>
    </Form>
  );
}

export function NewReplicationPage(): ReactNode {
  return (
    <>
      <PageHeader title="New Replication" back={{ href: "/", name: "Replications" }} />
      <ForOperators why="Viewers can't create replications.">
        <ReplicationForm />
      </ForOperators>
    </>
  );
}
