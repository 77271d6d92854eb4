// The console's pages import this too, so it uses nothing of Node's.

/** With commas between the thousands. */
export function number(count: number | bigint): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
