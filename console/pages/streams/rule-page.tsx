import { FileCog, Route } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useLocation } from "wouter";
import type { Replication } from "../../contract/replications.js";
import type { Rule, Source } from "../../contract/streams.js";
import { useChange, useGet } from "../api/queries.js";
import { pathOf, request } from "../api/request.js";
import { Button, LinkButton } from "../components/button.js";
import { Card } from "../components/card.js";
import { Modal } from "../components/dialog.js";
import { optionsOf, SelectField, TextField } from "../components/fields.js";
import { Form, useValues } from "../components/form.js";
import { PageHeader } from "../components/page-header.js";
import { Empty, ForOperators, Loaded, Loading } from "../components/states.js";
import { toast } from "../components/toasts.js";
import { Conflict } from "./conflict.js";
import { FilterFields } from "./filter-fields.js";
import { RulePreview } from "./rule-preview.js";
import { deletesRows, describeValue, RULE_LABELS, settingsFrom, valuesOf } from "./rule-values.js";

const PARTITIONS = optionsOf({ timestamp: "timestamp", received_at: "received_at", sent_at: "sent_at" });

interface FormProps {
  replication: string;
  sources: readonly Source[];
  rule?: Rule;
}

function RuleForm({ replication, sources, rule: newest }: FormProps): ReactNode {
  // Saving names the revision that was opened, so that it fails if someone else has saved since.
  const [rule, setRule] = useState(newest);
  const [values, bind, setValues] = useValues(valuesOf(rule));
  const [isAsking, setAsking] = useState(false);
  const [, navigate] = useLocation();
  const list = pathOf(replication, "streams", "rules");
  const { mutate, reset, isPending, error } = useChange(
    () =>
      rule
        ? request<Rule>("PUT", pathOf(replication, "rules", rule.id), {
            ...settingsFrom(values),
            revision: rule.revision,
          })
        : request<Rule>("POST", pathOf(replication, "rules"), settingsFrom(values)),
    ({ id }) => {
      toast(`The rule ${id} was saved`);
      navigate(list);
    },
  );
  const conflict = rule && newest?.revision !== rule.revision && (
    <Conflict
      what="rule"
      labels={RULE_LABELS}
      describe={describeValue}
      opened={valuesOf(rule)}
      typed={values}
      newest={newest && valuesOf(newest)}
      onGoOn={(both) => {
        setRule(newest);
        setValues(both);
        reset();
      }}
    />
  );
  function save(): void {
    setAsking(false);
    mutate();
  }
  const sourceOptions = [
    { value: "", label: "Every source" },
    ...sources.map(({ id, name }) => ({ value: id, label: name })),
  ];
  return (
    <div className="with-preview">
      <Form
        error={error}
        conflict={conflict}
        onSubmit={() => (deletesRows(values, rule) ? setAsking(true) : save())}
        buttons={
          <>
            <LinkButton href={list}>Cancel</LinkButton>
            <Button type="submit" tone="primary" busy={isPending}>
              Save
            </Button>
          </>
        }
      >
        <Card title="Source and tables">
          <div className="body">
            <div className="fields">
              <TextField label="Rule id" optional={!rule} readOnly={rule !== undefined} {...bind("id")} />
              <SelectField label="Source" options={sourceOptions} {...bind("source")} />
            </div>
            <div className="fields">
              <TextField
                optional
                label="Schema name"
                placeholder="signalsmith_events"
                hint="The dataset or schema."
                {...bind("schema")}
              />
              <TextField
                optional
                label="Custom table name"
                hint="Default: a table for each type."
                {...bind("table")}
              />
            </div>
            <div className="fields">
              <SelectField
                label="Partition column"
                hint="BigQuery can't change it for a table that exists."
                options={PARTITIONS}
                {...bind("partition_column")}
              />
              <TextField
                optional
                label="Retention in days"
                hint="Older rows are deleted. Default: for ever."
                {...bind("retention_days")}
              />
            </div>
            <TextField
              optional
              label="Required consent"
              placeholder="e.g. analytics, marketing"
              hint="Each category must be granted. One that is missing counts as denied."
              {...bind("require_consent")}
            />
          </div>
        </Card>
        <FilterFields
          title="Take only"
          about="Calls that match all that is given here. Default: every call."
          {...bind("only")}
        />
        <FilterFields
          title="Leave out"
          about="Calls that match all that is given here. Default: none."
          {...bind("except")}
        />
      </Form>
      <RulePreview replication={replication} values={values} isNew={!rule} />
      {isAsking && (
        <Modal
          title={`Delete rows that are older than ${values.retention_days} days?`}
          onClose={() => setAsking(false)}
        >
          <p>
            From the next load on, the rows in this rule's tables, those that are there already included, are
            deleted once their <code>{values.partition_column}</code> is that old. They can be restored only
            while the bucket still has their log files.
          </p>
          <div className="actions end">
            <Button onClick={() => setAsking(false)}>Cancel</Button>
            <Button tone="danger" onClick={save}>
              Save, and delete older rows
            </Button>
          </div>
        </Modal>
      )}
    </div>
  );
}

function StoredRule({ id, ...form }: FormProps & { id: string }): ReactNode {
  // Not a copy from before someone's last change.
  const rules = useGet<Rule[]>(pathOf(form.replication, "rules"), { staleTime: 0 });
  // A rule that is removed meanwhile mustn't take its form, and what was typed, with it.
  const wasThere = useRef(false);
  if (!rules.isFetchedAfterMount) return <Loading what="the rule" />;
  return (
    <Loaded query={rules} what="the rule">
      {(all) => {
        const rule = all.find((one) => one.id === id);
        wasThere.current ||= rule !== undefined;
        if (!wasThere.current) return <Empty icon={Route} title="There is no such rule" />;
        if (rule?.defined_in !== "configuration") return <RuleForm {...form} rule={rule} />;
        return (
          <Empty icon={FileCog} title="This rule is defined in the configuration">
            Change it there.
          </Empty>
        );
      }}
    </Loaded>
  );
}

/** Without `id`, a new rule. */
export function RulePage({ replication, id }: { replication: Replication; id?: string }): ReactNode {
  const sources = useGet<Source[]>(pathOf(replication.id, "sources"));
  return (
    <>
      <PageHeader
        title={id ? `Forwarding rule ${id}` : "Create Forwarding Rule"}
        within={replication.name}
        about={
          <>
            A rule applies from the next load. <code className="whole">martsync merge --full</code> applies it
            to past events too.
          </>
        }
        back={{ href: pathOf(replication.id, "streams", "rules"), name: "Forwarding rules" }}
      />
      <ForOperators why="Viewers can't change rules.">
        <Loaded query={sources} what="the sources">
          {(all) =>
            id ? (
              <StoredRule key={id} id={id} replication={replication.id} sources={all} />
            ) : (
              <RuleForm replication={replication.id} sources={all} />
            )
          }
        </Loaded>
      </ForOperators>
    </>
  );
}
