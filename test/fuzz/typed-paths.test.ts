import fc from "fast-check";
import { expect, test } from "vitest";
import { viewsSettings } from "../../shared/runtime/config/views.js";
import { typedViews } from "../../shared/tables/typed/declarations.js";
import { selectTyped } from "../../shared/tables/typed/select.js";
import { rowsOf, testRuntime, withOneConnection } from "../support/workspace.js";
import { runs } from "./runs.js";

const PIECES = [
  ..."a0 '`$#@:;,/~-(){}é😀\u00a0\u2028",
  '"',
  "\\",
  "*",
  "[0]",
  "\n",
  "\ud800",
  "--",
  "$1",
  "__proto__",
];
const key = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 3 });

test("a path is refused, or reads the value at exactly its keys", async () => {
  const runtime = await withOneConnection(await testRuntime({ replication: { documents: ["UserProfile"] } }));
  const warehouse = await runtime.openWarehouse();
  const { dialect } = warehouse;
  let accepted = 0;
  await fc.assert(
    fc.asyncProperty(key, key, fc.boolean(), async (outer, inner, inList) => {
      const columns = { found: { path: inList ? inner : `${outer}.${inner}`, type: "string" } };
      const { data: views } = viewsSettings.safeParse({
        v: { from: "user_profile", columns, ...(inList && { each: outer }) },
      });
      if (!views) return;
      accepted++;
      const [view] = typedViews({ ...runtime, config: { ...runtime.config, views } });
      const item = { [`${inner}x`]: "beside", [inner]: "here" };
      const data = dialect.parseJson(dialect.string(JSON.stringify({ [outer]: inList ? [item] : item })));
      const select = selectTyped(dialect, { ...view, kept: ["data"] });
      const rows = await rowsOf(
        warehouse,
        select.replace(dialect.table(view.source), () => `(SELECT ${data} AS data)`),
      );
      expect(rows).toMatchObject([{ found: "here" }]);
    }),
    runs(150),
  );
  expect(accepted).toBeGreaterThan(30);
});
