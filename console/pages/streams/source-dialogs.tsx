import { type ReactNode, useState } from "react";
import type { Replication } from "../../contract/replications.js";
import type { Source, SourceWithKey } from "../../contract/streams.js";
import { useChange } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { Button } from "../components/button.js";
import { Code } from "../components/code.js";
import { Modal } from "../components/dialog.js";
import { TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { Notice } from "../components/notice.js";
import { Conflict } from "./conflict.js";
import { Snippet } from "./snippet.js";
import { listText, namesFrom } from "./typed-values.js";

const LABELS = { name: "Name", allowed_origins: "Allowed origins", allowed_types: "Allowed types" };

function valuesOf(source?: Source): Record<"id" | keyof typeof LABELS, string> {
  const { id = "", name = "", allowed_origins, allowed_types } = source ?? {};
  return { id, name, allowed_origins: listText(allowed_origins), allowed_types: listText(allowed_types) };
}

interface SourceDialogProps {
  replication: string;
  /** As it is now. Without one, the dialog adds a source. */
  source?: Source;
  onSaved(source: Source | SourceWithKey): void;
  onClose(): void;
}

export function SourceDialog({
  replication,
  source: newest,
  onSaved,
  onClose,
}: SourceDialogProps): ReactNode {
  // Saving names the revision that was opened, so that it fails if someone else has saved since.
  const [source, setSource] = useState(newest);
  const [values, bind, setValues] = useValues(valuesOf(source));
  const { mutate, reset, isPending, error } = useChange(() => {
    const settings = {
      name: values.name,
      allowed_origins: namesFrom(values.allowed_origins),
      allowed_types: namesFrom(values.allowed_types),
    };
    return source
      ? request<Source>("PUT", pathOf(replication, "sources", source.id), {
          ...settings,
          revision: source.revision,
        })
      : request<SourceWithKey>("POST", pathOf(replication, "sources"), { ...settings, id: values.id });
  }, onSaved);
  const conflict = source && newest?.revision !== source.revision && (
    <Conflict
      what="source"
      labels={LABELS}
      opened={valuesOf(source)}
      typed={values}
      newest={newest && valuesOf(newest)}
      onGoOn={(both) => {
        setSource(newest);
        setValues(both);
        reset();
      }}
    />
  );
  const nameHint = source
    ? "A new name keeps the table prefix."
    : "It starts the table names of rules that take only this source.";
  return (
    <Modal title={source ? `Edit ${source.name}` : "New source"} onClose={onClose}>
      <Form
        error={error}
        conflict={conflict}
        onSubmit={() => mutate()}
        buttons={
          <>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" tone="primary" busy={isPending}>
              {source ? "Save" : "Add the source"}
            </Button>
          </>
        }
      >
        <div className="fields">
          <TextField label="Name" hint={nameHint} {...bind("name")} />
          <TextField
            label="Id"
            hint="Stored with each event. It can't be changed."
            readOnly={source !== undefined}
            {...bind("id")}
          />
        </div>
        <TextField
          optional
          label="Allowed origins"
          placeholder="e.g. https://shop.example.com, https://*.example.com"
          hint="With commas between them. Default: any."
          {...bind("allowed_origins")}
        />
        <TextField
          optional
          label="Allowed types"
          placeholder="e.g. track, page, identify"
          hint="Default: any."
          {...bind("allowed_types")}
        />
      </Form>
    </Modal>
  );
}

/** With the source's new key, if it has just been given one. */
export function SnippetDialog({
  replication,
  source,
  onClose,
}: {
  replication: Replication;
  source: Source | SourceWithKey;
  onClose(): void;
}): ReactNode {
  const key = "write_key" in source ? source.write_key : undefined;
  const [isAsking, setAsking] = useState(false);
  return (
    <Modal
      title={key ? `The new key of ${source.name}` : `Send events as ${source.name}`}
      onClose={key ? () => setAsking(true) : onClose}
    >
      {key ? (
        <>
          <Notice tone="warning">Copy it now. Only its hash is kept, so it can't be shown again.</Notice>
          <Code name="Write key" text={key} />
        </>
      ) : (
        <p className="muted">Put in one of the source's keys. A key is shown only when it is made.</p>
      )}
      <Snippet replication={replication} writeKey={key} />
      <div className="actions end">
        <Button tone="primary" onClick={onClose}>
          Done
        </Button>
      </div>
      {isAsking && (
        <Modal title="Have you copied the key?" onClose={() => setAsking(false)}>
          <p>It can't be shown again.</p>
          <div className="actions end">
            <Button onClick={() => setAsking(false)}>Back to the key</Button>
            <Button tone="danger" onClick={onClose}>
              Close it for good
            </Button>
          </div>
        </Modal>
      )}
    </Modal>
  );
}
