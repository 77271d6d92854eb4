import { type Sql, trustedSql } from "../../../base/sql.js";
import type { Area, TableRef } from "../dialect.js";
import type { BigQuerySettings } from "./settings.js";

// Control characters and line separators, which must not stand in SQL text as they are.
const UNPRINTABLE = /[\p{Cc}\u2028\u2029]/gu;

function quote(text: string, mark: string): Sql {
  const escaped = text
    .toWellFormed()
    .replaceAll("\\", "\\\\")
    .replaceAll(mark, `\\${mark}`)
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return trustedSql(`${mark}${escaped}${mark}`);
}

export function identifier(name: string): Sql {
  return quote(name, "`");
}

export function string(value: string): Sql {
  return quote(value, "'");
}

export function datasetOf(settings: BigQuerySettings, area: Area): string {
  if (typeof area === "object") return area.schema;
  return area === "public" ? settings.dataset : settings.internal_dataset;
}

/** Quote it whole: a last part that is quoted alone becomes an alias, and hides a column of the same name. */
export function tablePath(settings: BigQuerySettings, { area, name }: TableRef): string {
  return `${settings.project_id}.${datasetOf(settings, area)}.${name}`;
}
