/** How an operation ended. The command and the console both show this, and neither works out its own. */
export interface Outcome {
  readonly outcome: "done" | "partly_done" | "nothing_done";
  /** What its user should look at, as clauses. They get stored and shown to viewers, so they name no person. */
  readonly warnings: string[];
}

/** A warning that doesn't apply is given as `false`, so that each can stand beside its condition. */
export type Warnings = readonly (string | false)[];

export interface Ending {
  /** Whether any of what was asked for happened. */
  readonly didSomething: boolean;
  /** What was asked for and didn't happen. */
  readonly undone?: Warnings;
  /** What else was noticed on the way. */
  readonly noticed?: Warnings;
}

export function outcomeOf({ didSomething, undone = [], noticed = [] }: Ending): Outcome {
  return {
    outcome: !didSomething ? "nothing_done" : undone.some(Boolean) ? "partly_done" : "done",
    warnings: [...undone, ...noticed].filter((warning) => warning !== false),
  };
}
