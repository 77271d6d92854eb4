// The table of docs/guides/costs.md, from `martsync estimate`.
import { assumedTraffic, estimateFor } from "../shared/admin/estimate/estimate.js";
import { PRICES } from "../shared/admin/estimate/prices.js";
import { number } from "../shared/base/numbers.js";
import { configSchema } from "../shared/runtime/config/schema.js";

const RATES = [10, 1000, 10_000];
const GENERATED = /(?<=<!-- npm run docs:tables writes this -->\n)[\s\S]*?(?=<!-- up to here -->)/;

const row = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
const dollars = (amount: number): string =>
  amount < 10 && amount > 0 ? amount.toFixed(2) : number(Math.round(amount));

/** The page, with its table brought up to date. */
export function withCostTable(page: string): string {
  if (!GENERATED.test(page)) throw new Error("the cost page has lost the comments around its table");
  const defaults = configSchema.parse({
    storage: { type: "folder", path: "unused" },
    warehouse: { type: "duckdb", path: "unused" },
  });
  const columns = (["push", "pull"] as const).flatMap((delivery) =>
    RATES.map((rate) => ({
      title: `${delivery === "push" ? "Push" : "Pull"} ${number(rate)}`,
      ...estimateFor(defaults, assumedTraffic(rate))[delivery],
    })),
  );
  const table = [
    row([`Dollars a month, at the prices of ${PRICES.date}`, ...columns.map(({ title }) => title)]),
    `|---|${"--:|".repeat(columns.length)}`,
    ...(columns[0]?.lines ?? []).map(({ item }, index) =>
      row([item, ...columns.map(({ lines }) => dollars(lines[index]?.dollars ?? 0))]),
    ),
    row(["**Total**", ...columns.map(({ total }) => `**${dollars(total)}**`)]),
  ];
  return page.replace(GENERATED, () => `\n${table.join("\n")}\n\n`);
}
