// Stands in for grants and row policies, which DuckDB has none of.
import type { Answer, Engine } from "../../connectors/warehouse/remote/loopback.js";
import type { CloudDialect } from "./database.js";

export function withAccessControl(dialect: CloudDialect, engine: Engine) {
  /** Who may read each table or view, and the tables that have a row policy. */
  const access = { grants: new Map<string, string[]>(), filtered: new Set<string>() };
  const type = dialect === "snowflake" ? "text" : "STRING";
  const texts = (names: string[], rows: string[][]): Answer => ({
    columns: names.map((name) => ({ name, type })),
    rows,
  });
  const nameAfter = (start: string, sql: string) =>
    new RegExp(`^${start}\\S+[\`"](\\w+)[\`"]`).exec(sql)?.[1].toLowerCase();

  function grantsOn(name: string) {
    const readers = access.grants.get(name) ?? [];
    return dialect === "snowflake"
      ? texts(
          ["privilege", "granted_to", "grantee_name", "grant_option"],
          [
            ["OWNERSHIP", "ROLE", "MARTSYNC", "true"],
            ...readers.map((role) => ["SELECT", "ROLE", role, "false"]),
          ],
        )
      : texts(
          ["Principal", "ActionType", "ObjectType"],
          [["everyone", "SELECT", "SCHEMA"], ...readers.map((group) => [group, "SELECT", "TABLE"])],
        );
  }

  const guarded: Engine = (sql) => {
    const shown = nameAfter("SHOW GRANTS ON TABLE ", sql);
    if (shown) return grantsOn(shown);
    const revoked = nameAfter("REVOKE SELECT ON (?:TABLE|VIEW) ", sql);
    if (revoked) {
      const reader = /(\w+)\W*$/.exec(sql)[1];
      access.grants.set(
        revoked,
        access.grants.get(revoked).filter((other) => other !== reader),
      );
      return texts([], []);
    }
    const granted = nameAfter("GRANT SELECT ON (?:TABLE|VIEW) ", sql);
    if (granted) {
      access.grants.set(granted, [...(access.grants.get(granted) ?? []), /(\w+)\W*$/.exec(sql)[1]]);
      return texts([], []);
    }
    const defined = /^SELECT GET_DDL\('TABLE', '.*\W(\w+)"'\)/.exec(sql)?.[1].toLowerCase();
    if (defined) {
      const policy = access.filtered.has(defined) ? "WITH ROW ACCESS POLICY P ON (TS)" : "";
      return texts(["DDL"], [[`create or replace TABLE T (TS TIMESTAMP_TZ COMMENT 'a tag') ${policy};`]]);
    }
    const asked = /row_filters.*?table_name = '(\w+)'/s.exec(sql)?.[1];
    if (asked) return texts(["what"], access.filtered.has(asked) ? [["a row filter"]] : []);
    if (!sql.includes("COPY GRANTS"))
      access.grants.delete(nameAfter("(?:DROP|CREATE OR REPLACE) (?:TABLE|VIEW) (?:IF EXISTS )?", sql));
    return engine(sql);
  };
  return { access, engine: guarded };
}
