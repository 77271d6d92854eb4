import { type RefObject, useEffect } from "react";

// A dialog gives the focus back by itself, a moment after it has gone.
const SETTLE_MS = 60;

/** When what has the focus is taken off the page, the focus goes back to where it last was, or else to `main`. */
export function useKeptFocus(main: RefObject<HTMLElement | null>): void {
  useEffect(() => {
    let last: Element | undefined;
    let onPage: HTMLElement | undefined;
    let timer: number | undefined;
    function remember({ target }: FocusEvent): void {
      if (!(target instanceof HTMLElement)) return;
      last = target;
      if (main.current?.contains(target)) onPage = target;
    }
    function restore(): void {
      if (!isLost()) return;
      const dialog = document.querySelector<HTMLElement>(".dialog");
      (dialog ?? (onPage?.isConnected ? onPage : main.current))?.focus({ preventScroll: true });
    }
    const isLost = (): boolean => last?.isConnected === false && document.activeElement === document.body;
    const observer = new MutationObserver(() => {
      if (!isLost()) return;
      clearTimeout(timer);
      timer = setTimeout(restore, SETTLE_MS);
    });
    observer.observe(document.body, { childList: true, subtree: true });
    document.addEventListener("focusin", remember);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
      document.removeEventListener("focusin", remember);
    };
  }, [main]);
}
