"""Translates Snowflake and Databricks statements to DuckDB with sqlglot, one line of JSON at a time."""
import json
import re
import sys

import sqlglot
from sqlglot import exp


def duckdb(template, *values):
    return sqlglot.parse_one(template.format(*(v.sql("duckdb") for v in values)), read="duckdb")


def mend(node, dialect):
    """Does what sqlglot leaves undone, or does otherwise than the warehouse would."""
    if isinstance(node, exp.DataType) and node.is_type("variant"):
        return exp.DataType.build("json")
    if isinstance(node, exp.DataType) and node.is_type("array") and not node.expressions:
        return exp.DataType.build("json")
    if isinstance(node, exp.DataType) and node.is_type("timestamptz", "timestampltz"):
        return exp.DataType.build("timestamp")
    if isinstance(node, exp.Properties):
        return None
    if isinstance(node, exp.Anonymous) and node.name.upper() == "TRY_PARSE_JSON":
        return duckdb("TRY_CAST({} AS JSON)", node.expressions[0].transform(mend, dialect))
    if isinstance(node, exp.ParseJSON):
        return duckdb("TRY_CAST({} AS JSON)", node.this.transform(mend, dialect))
    if isinstance(node, exp.JSONFormat):
        return duckdb("CAST(JSON_NORMALIZE(TO_JSON({})) AS TEXT)", node.this.transform(mend, dialect))
    if isinstance(node, exp.JSONExtract):
        return exp.JSONExtractScalar(this=node.this, expression=node.expression)
    if isinstance(node, exp.UnixToTime) and str(node.args.get("scale")) == "6":
        return duckdb("MAKE_TIMESTAMP(CAST({} AS BIGINT))", node.this.transform(mend, dialect))
    if isinstance(node, exp.MD5NumberLower64) or (isinstance(node, exp.Anonymous) and node.name.upper() == "XXHASH64"):
        value = node.expressions[0] if isinstance(node, exp.Anonymous) else node.this
        return duckdb("CAST(HASH({}) >> 1 AS BIGINT)", value.transform(mend, dialect))
    if isinstance(node, exp.Anonymous) and node.name.upper() == "TIMESTAMP_MICROS":
        return duckdb("MAKE_TIMESTAMP(CAST({} AS BIGINT))", node.expressions[0].transform(mend, dialect))
    if isinstance(node, exp.Anonymous) and node.name.upper() == "TRY_VARIANT_GET":
        value, path, kind = node.expressions
        keys = path.name.replace('["', '."').replace('"]', '"') + ("[*]" if kind.name == "array<variant>" else "")
        if kind.name == "variant":
            # sqlglot would write a path without escaping its quotes, and DuckDB takes a constant for one key.
            return duckdb("({})[TRIM({})]", value.transform(mend, dialect), exp.Literal.string(keys))
        name = "JSON_EXTRACT_STRING" if kind.name == "string" else "JSON_EXTRACT"
        return exp.Anonymous(this=name, expressions=[value.transform(mend, dialect), exp.Literal.string(keys)])
    if isinstance(node, exp.Anonymous) and node.name.upper() == "AS_VARCHAR":
        return duckdb("CASE WHEN JSON_TYPE({0}) = 'VARCHAR' THEN {0} ->> '$' END", node.expressions[0].transform(mend, dialect))
    if isinstance(node, exp.Lateral) and isinstance(node.this, exp.Explode):
        items = duckdb("SELECT UNNEST(JSON_EXTRACT({}, '$[*]')) AS value", node.this.this.expression)
        return exp.Lateral(this=items.subquery(node.alias))
    if isinstance(node, exp.RegexpLike) and dialect == "snowflake":
        return duckdb("REGEXP_FULL_MATCH({}, {})", node.this, node.expression)
    if isinstance(node, exp.RegexpExtract) and dialect == "snowflake":
        return duckdb("NULLIF(REGEXP_EXTRACT({}, {}, 1), '')", node.this, node.expression)
    if isinstance(node, exp.Table) and node.db.lower() == "information_schema":
        return exp.table_(node.name, db=node.db)
    return node


def translate(dialect, sql):
    if re.fullmatch(r"ALTER TABLE \S+ ALTER( COLUMN)?(\n  (COLUMN )?\S+ COMMENT '.+',?)+", sql):
        return "SELECT 1"  # sqlglot knows no list of columns here.
    if re.fullmatch(r"COMMENT ON (TABLE|COLUMN) \S+ IS '.+'", sql):
        return "SELECT 1"  # Databricks says TABLE of a view too.
    # sqlglot doesn't read the escape that keeps Spark from filling in a variable.
    tree = sqlglot.parse_one(sql.replace("\\u0024{", "${"), read=dialect)
    if isinstance(tree, exp.Command):
        raise ValueError("sqlglot does not know this statement")
    if isinstance(tree, exp.Create) and tree.kind == "TABLE" and tree.expression and isinstance(tree.this, exp.Schema):
        # DuckDB takes only the columns' names before AS.
        tree.this.set("expressions", [column.this for column in tree.this.expressions])
    elif isinstance(tree, exp.Create) and tree.expression and dialect == "snowflake" and tree.find(exp.Cluster):
        raise ValueError("CREATE TABLE AS needs a column list when it has clustering keys")
    return tree.transform(mend, dialect, copy=False).sql("duckdb", copy=False)


for line in sys.stdin:
    try:
        print(json.dumps({"result": translate(**json.loads(line))}))
    except Exception as error:
        print(json.dumps({"error": f"{type(error).__name__}: {error}"}))
