import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Problem } from "../../contract/common.js";
import type { ApiError } from "../api/request.js";
import { sentence } from "../format.js";
import type { Tone } from "./badge.js";

const ICONS = { good: CircleCheck, warning: TriangleAlert, bad: CircleAlert, info: Info, neutral: Info };

interface Props {
  tone: Tone;
  title?: ReactNode;
  action?: ReactNode;
  /** Its text is announced in another way. */
  silent?: boolean;
  children?: ReactNode;
}

export function Notice({ tone, title, action, silent, children }: Props): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div
      className={`notice ${tone}`}
      role={tone === "bad" ? "alert" : "status"}
      aria-live={silent ? "off" : undefined}
    >
      <Icon />
      <div className="text">
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      {[...new Set(warnings)].map((warning) => (
        <p key={warning}>{sentence(warning)}</p>
      ))}
    </Notice>
  );
}

export function Problems({ problems }: { problems: readonly Problem[] }): ReactNode {
  return problems.map(({ part, cause, fix }) => (
    <div className="problem" key={`${part} ${cause}`}>
      <p>
        <b>Cause</b>{" "}
        <span>
          <code>{part}</code> {sentence(cause)}
        </span>
      </p>
      <p>
        <b>Fix</b> <span>{sentence(fix)}</span>
      </p>
    </div>
  ));
}

export function Failure({
  error,
  ...rest
}: { error: ApiError | null } & Pick<Props, "title" | "action">): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="bad" {...rest}>
      <p>{sentence(error.message)}</p>
      <Problems problems={error.problems} />
    </Notice>
  );
}
