// The server checks a form. Each field has the name of its path in the request, and so finds its own fault.
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import type { ApiError } from "../api/request.js";
import { Failure } from "./notice.js";

const ErrorContext = createContext<ApiError | null>(null);

function isAbout(path: string, name: string): boolean {
  return path === name || path.startsWith(`${name}.`);
}

/** The field's fault, until `onEdit` says that it was changed. */
export function useFault(name: string, label: string): { fault: string | undefined; onEdit(): void } {
  const error = use(ErrorContext);
  const [answered, setAnswered] = useState<ApiError | null>(null);
  const found = Object.entries(error?.fields ?? {}).find(([path]) => isAbout(path, name))?.[1];
  const fault = found && `${label}${/^(is|must|may|can't|has) /.test(found) ? "" : ":"} ${found}`;
  return { fault: answered === error ? undefined : fault, onEdit: () => setAnswered(error) };
}

interface Props {
  error: ApiError | null;
  onSubmit?(): void;
  buttons?: ReactNode;
  /** Shown in the place of an error that no field is about. */
  conflict?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Form({ error, onSubmit, buttons, conflict, className = "form", children }: Props): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [unplaced, setUnplaced] = useState<ApiError | null>(null);
  useEffect(() => {
    const fields = [...(form.current?.querySelectorAll<HTMLElement>("[name]") ?? [])];
    const places = Object.keys(error?.fields ?? {}).map((path) =>
      fields.find((field) => isAbout(path, field.getAttribute("name") ?? "")),
    );
    fields.find((field) => places.includes(field))?.focus();
    setUnplaced(places.length > 0 && places.every(Boolean) ? null : error);
  }, [error]);
  // Enter saves from a field that may be far above it.
  const failure = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!unplaced) return;
    failure.current?.focus();
    failure.current?.scrollIntoView({ block: "center" });
  }, [unplaced]);
  return (
    <form
      ref={form}
      className={className}
      noValidate
      autoComplete="off"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit?.();
      }}
    >
      <ErrorContext value={error}>{children}</ErrorContext>
      {unplaced && (
        <div ref={failure} tabIndex={-1}>
          {conflict || <Failure error={unplaced} />}
        </div>
      )}
      {buttons && <div className="actions end">{buttons}</div>}
    </form>
  );
}

export interface Bound<Value> {
  name: string;
  value: Value;
  onChange(value: Value): void;
}

/** Keeps a form's values, also those of fields that are out of view. `bind` gives a field its own. */
export function useValues<Values extends object>(
  initial: Values,
): [
  Values,
  <Name extends keyof Values & string>(name: Name) => Bound<Values[Name]>,
  (values: Values) => void,
] {
  const [values, setValues] = useState(initial);
  return [
    values,
    (name) => ({
      name,
      value: values[name],
      onChange: (value) => setValues((old) => ({ ...old, [name]: value })),
    }),
    setValues,
  ];
}

/** Binds the parts of a value that is an object. */
export function partsOf<Value>({
  name,
  value,
  onChange,
}: Bound<Value>): <Key extends keyof Value & string>(key: Key) => Bound<Value[Key]> {
  return (key) => ({
    name: `${name}.${key}`,
    value: value[key],
    onChange: (part) => onChange({ ...value, [key]: part }),
  });
}
