import { addDbt } from "../commands/dbt.js";
import { addMerge } from "../commands/merge.js";
import { addNames } from "../commands/names.js";
import { addQuery } from "../commands/query.js";
import { addSql } from "../commands/sql.js";

export const TABLES_COMMANDS = [addMerge, addQuery, addSql, addDbt, addNames];
