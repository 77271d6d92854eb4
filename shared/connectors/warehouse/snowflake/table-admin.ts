import { bare, fragment, joined, type Sql } from "../../../base/sql.js";
import { sqlTemplate } from "../sql.js";
import { type Connection, type Grant, queryRecords, queryRows, type TableAdmin } from "../warehouse.js";
import { quoted } from "./names.js";

const VIEW_PRIVILEGES = ["SELECT", "REFERENCES"];
// A tag can carry a masking policy.
const RESTRICTION = /\b(?:(?:ROW ACCESS|MASKING|PROJECTION|AGGREGATION|JOIN|PRIVACY) POLICY|TAG)\b/gi;
const LITERAL_OR_NAME = /'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"/gs;

function granteeSql(grantee: string, kind: string): Sql {
  if (kind === "ROLE") return fragment`ROLE ${quoted(grantee)}`;
  if (kind === "USER") return fragment`USER ${quoted(grantee)}`;
  if (kind === "DATABASE_ROLE") return fragment`DATABASE ROLE ${joined(grantee.split(".").map(quoted), ".")}`;
  throw new Error(`a view can't be granted to the ${kind.toLowerCase()} ${grantee}`);
}

export function snowflakeTableAdmin(connection: Connection): TableAdmin {
  const { dialect } = connection;
  const sql = sqlTemplate(dialect);
  return {
    // POLICY_REFERENCES leaves out the policies that the role has no right to. A table's definition names them all.
    async restrictions(table) {
      const select = sql`SELECT GET_DDL('TABLE', ${dialect.string(dialect.table(table))})`;
      const definition = String(
        (await queryRows(connection, { step: "read_policies", sql: select })).flat()[0],
      );
      const found = definition.replace(LITERAL_OR_NAME, "").toLowerCase().match(RESTRICTION) ?? [];
      return [...new Set(found)].map((kind) => `a ${kind}`);
    },

    async grants(table) {
      const found = await queryRecords(connection, {
        step: "read_grants",
        sql: sql`SHOW GRANTS ON TABLE ${table}`,
      });
      return found
        .filter(({ privilege }) => VIEW_PRIVILEGES.includes(String(privilege)))
        .map(({ privilege, granted_to, grantee_name, grant_option }) => ({
          privilege: String(privilege),
          grantee: String(grantee_name).replace(/^"(.*)"$/s, "$1"),
          terms: { kind: String(granted_to), grant_option: String(grant_option) },
        }));
    },

    async grant(view, grants) {
      // Roles first, so that a grantee of another kind, which is refused, costs them nothing.
      const isRole = ({ terms }: Grant): number => Number(terms?.kind?.endsWith("ROLE") ?? false);
      for (const { privilege, grantee, terms } of grants.toSorted((a, b) => isRole(b) - isRole(a))) {
        const option = terms?.grant_option === "true" ? sql`WITH GRANT OPTION` : "";
        await connection.execute({
          step: "grant_view",
          sql: sql`GRANT ${bare(privilege)} ON VIEW ${view} TO ${granteeSql(grantee, terms?.kind ?? "ROLE")} ${option}`,
        });
      }
    },
  };
}
