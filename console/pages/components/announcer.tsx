// A screen reader reads what changes inside a live region, but often not a region that appears with its text.
import { type ReactNode, useEffect } from "react";

const ID = "announcer";

export function Announcer(): ReactNode {
  return <div id={ID} className="unseen" aria-live="polite" aria-atomic="true" />;
}

/** Has a result read out when it appears or changes. */
export function useAnnouncement(text: string | undefined): void {
  useEffect(() => {
    const region = document.getElementById(ID);
    if (!region || !text) return;
    region.textContent = text;
    // It may name a person, so it stays no longer than what it is about.
    return () => {
      if (region.textContent === text) region.textContent = "";
    };
  }, [text]);
}
