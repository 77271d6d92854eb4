import { Component, type ReactNode, useEffect, useRef } from "react";
import { useLocation } from "wouter";
import { Button } from "../components/button.js";
import { Notice } from "../components/notice.js";
import { useKeptFocus } from "./keep-focus.js";
import { Sidebar } from "./sidebar.js";

/** Keeps the menu working when a page can't be drawn, as after an upgrade has replaced its scripts. */
class Boundary extends Component<{ path: string; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidUpdate({ path }: { path: string }): void {
    if (path !== this.props.path && this.state.error) this.setState({ error: undefined });
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const reload = (
      <Button small onClick={() => location.reload()}>
        Reload
      </Button>
    );
    return (
      <Notice tone="bad" title="This page couldn't be shown" action={reload}>
        <p>{this.state.error.message}</p>
      </Notice>
    );
  }
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  useKeptFocus(main);
  const shown = useRef(path);
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    // The arrow keys step through the replications, and would get no further than the next.
    if (!document.activeElement?.matches("select")) main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div className="shell">
      <a className="skip" href="#page">
        Skip to the page
      </a>
      <Sidebar />
      <main id="page" ref={main} tabIndex={-1}>
        <Boundary path={path}>{children}</Boundary>
      </main>
    </div>
  );
}
