import { bare, type Sql } from "../../../base/sql.js";
import type { TableRef } from "../dialect.js";
import { sqlTemplate, unionAll } from "../sql.js";
import { type Connection, queryRecords, queryRows, type TableAdmin } from "../warehouse.js";
import type { DatabricksDialect } from "./dialect.js";

export function databricksTableAdmin(connection: Connection, dialect: DatabricksDialect): TableAdmin {
  const sql = sqlTemplate(dialect);
  /** A query on one of Unity Catalog's own views, for what it has of a table. */
  const about = (table: TableRef, view: string, select: Sql, schemaColumn = "table_schema"): Sql => sql`
    SELECT ${select} FROM ${dialect.catalogView(view)}
    WHERE ${bare(schemaColumn)} = ${dialect.storedSchema(table.area)} AND table_name = ${dialect.string(table.name)}`;
  /** The list has the schema's and the catalog's grants too, which a view inherits by itself. */
  async function readers(table: TableRef, inherited: boolean): Promise<string[]> {
    const found = await queryRecords(connection, {
      step: "read_grants",
      sql: sql`SHOW GRANTS ON TABLE ${table}`,
    });
    return found
      .filter(({ actiontype }) => /^(?:SELECT|ALL.PRIVILEGES)$/.test(String(actiontype)))
      .filter(({ objecttype }) => (objecttype !== "TABLE") === inherited)
      .map(({ principal }) => String(principal));
  }
  return {
    async restrictions(table) {
      const select = unionAll([
        about(table, "row_filters", sql`'a row filter'`),
        about(table, "column_masks", sql`'a mask on ' || column_name`),
        // A policy of the schema or the catalog finds what it hides by tags.
        about(table, "column_tags", sql`'a tag on ' || column_name`, "schema_name"),
        about(table, "table_tags", sql`'the tag ' || tag_name`, "schema_name"),
      ]);
      return (await queryRows(connection, { step: "read_policies", sql: select })).flat().map(String);
    },

    async grants(table) {
      return (await readers(table, false)).map((grantee) => ({ privilege: "SELECT", grantee }));
    },

    inheritedReaders: (table) => readers(table, true),

    async grant(view, grants) {
      for (const { privilege, grantee } of grants) {
        await connection.execute({
          step: "grant_view",
          sql: sql`GRANT ${bare(privilege)} ON VIEW ${view} TO ${dialect.identifier(grantee)}`,
        });
      }
    },
  };
}
