import { readFile, writeFile } from "node:fs/promises";
import { withCostTable } from "./cost-docs.js";
import { tableDocs } from "./table-docs.js";

await writeFile("docs/reference/tables.md", tableDocs());
await writeFile("docs/guides/costs.md", withCostTable(await readFile("docs/guides/costs.md", "utf8")));
