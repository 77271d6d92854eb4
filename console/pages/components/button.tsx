import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Link } from "wouter";

interface Look {
  tone?: "plain" | "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: LucideIcon;
}

function classOf({ tone = "plain", small }: Look): string {
  return `button ${tone}${small ? " small" : ""}`;
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

/**
 * While it is busy or disabled it keeps the focus, which the browser takes from a disabled button.
 * One that can be busy, or has `once`, takes a double click as one click.
 */
export function Button(
  props: Look & ComponentProps<"button"> & { busy?: boolean; once?: boolean },
): ReactNode {
  const { tone, small, icon: Icon, busy, once, disabled, onClick, children, ...rest } = props;
  const isOff = busy || disabled;
  return (
    <button
      type="button"
      {...rest}
      className={classOf({ tone, small })}
      aria-disabled={isOff || undefined}
      onClick={(event) => {
        // Work may be over between the two clicks of a double click.
        const isRepeat = (once || busy !== undefined) && event.detail > 1;
        if (isOff || isRepeat) event.preventDefault();
        else onClick?.(event);
      }}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton(
  props: Look & { href: string; children: ReactNode; "aria-label"?: string },
): ReactNode {
  const { tone, small, icon: Icon, children, ...rest } = props;
  return (
    <Link {...rest} className={classOf({ tone, small })}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
