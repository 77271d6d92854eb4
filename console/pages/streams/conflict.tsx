// Someone else has saved or removed what a form is editing.
import type { ReactNode } from "react";
import { Button } from "../components/button.js";
import { Notice } from "../components/notice.js";

interface Props<Values> {
  /** Such as "rule". */
  what: string;
  /** Of each field that can change. */
  labels: Partial<Record<keyof Values, string>>;
  opened: Values;
  typed: Values;
  /** Nothing if it was removed. */
  newest: Values | undefined;
  /** Default: the value is text. */
  describe?(values: Values, name: keyof Values): string;
  onGoOn(values: Values): void;
}

export function Conflict<Values extends object>(props: Props<Values>): ReactNode {
  const {
    what,
    labels,
    opened,
    typed,
    newest,
    describe = (values, name) => String(values[name]),
    onGoOn,
  } = props;
  if (!newest)
    return (
      <Notice
        tone="bad"
        title={`Someone else has removed this ${what}`}
        action={
          <Button small onClick={() => onGoOn(typed)}>
            Keep my changes
          </Button>
        }
      >
        <p>Nothing was saved. If you keep your changes, saving makes the {what} again.</p>
      </Notice>
    );
  const names = Object.keys(labels) as (keyof Values)[];
  const changedIn = (values: Values) =>
    names.filter((name) => describe(values, name) !== describe(opened, name));
  const mine = changedIn(typed);
  const shown = (values: Values, name: keyof Values) => <code>{describe(values, name) || "nothing"}</code>;
  const both = { ...newest, ...Object.fromEntries(mine.map((name) => [name, typed[name]])) };
  return (
    <Notice
      tone="bad"
      title={`Someone else has changed this ${what}`}
      action={
        <Button small onClick={() => onGoOn(both)}>
          Keep my changes
        </Button>
      }
    >
      {changedIn(newest).map((name) => (
        <p key={String(name)}>
          {labels[name]} was {shown(opened, name)}, and is now {shown(newest, name)}.
          {mine.includes(name) && <> Yours would replace it.</>}
        </p>
      ))}
      <p>Nothing was saved. You can put your changes on top of theirs, look them over, and save again.</p>
    </Notice>
  );
}
