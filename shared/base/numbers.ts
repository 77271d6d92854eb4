/** With commas between the thousands. */
export function number(count: number | bigint): string {
  return count.toLocaleString("en-US");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}
