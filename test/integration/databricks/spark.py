"""Puts Databricks statements to Spark's parser and analyzer, one line of JSON at a time."""
import json
import re
import sys
import tempfile

from pyspark.sql import SparkSession

folder = tempfile.TemporaryDirectory()
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    .config("spark.sql.warehouse.dir", folder.name)
    .config("spark.sql.session.timeZone", "America/Los_Angeles")
    .getOrCreate()
)
jvm = spark._jvm
state = spark._jsparkSession.sessionState()


def analyze(sql):
    """Tables are made as Parquet and left empty: plain Spark has no Delta."""
    commented = re.match(r"COMMENT ON COLUMN (\S+)\.(`\w+`) IS (.*)", sql)
    if commented:
        # This form is Databricks' own, so Spark is asked only for the column and the text.
        sql = f"SELECT {commented[2]}, {commented[3]} FROM {commented[1]}"
    plan = state.sqlParser().parsePlan(sql)
    made = re.match(r"CREATE OR REPLACE TABLE (\S+) USING DELTA(?:\nCLUSTER BY \S+)? AS\n(.*)", sql, re.S)
    if made:
        columns = spark.sql(made[2]).schema.toDDL()
        spark.sql(f"DROP TABLE IF EXISTS {made[1]}")
        spark.sql(f"CREATE TABLE {made[1]} ({columns}) USING PARQUET")
    elif " ALTER COLUMN\n" in sql:
        # A Parquet table takes one column at a time.
        head, *columns = sql.split("\n")
        for column in columns:
            analyze(head + column.rstrip(","))
    elif sql.startswith("COMMENT ON") and spark.catalog.getTable(sql.split()[3]).tableType == "VIEW":
        pass  # Databricks takes a comment on a view, and plain Spark only parses it.
    elif sql.startswith("CREATE VIEW"):
        # The statements come from several warehouses, each of which makes it once.
        spark.sql(f"DROP VIEW IF EXISTS {sql.split()[2]}")
        spark.sql(sql)
    elif sql.startswith("CREATE"):
        spark.sql(sql.replace("USING DELTA", "USING PARQUET"))
    elif not sql.startswith("DROP"):
        mode = jvm.org.apache.spark.sql.execution.CommandExecutionMode.SKIP()
        state.executePlan(plan, mode).assertAnalyzed()


def parse(sql):
    state.sqlParser().parsePlan(sql)


def run(sql):
    return [list(row) for row in spark.sql(sql).collect()]


def read_avro(path, schema):
    """Reads a file under another schema, with the library that Spark would use."""
    avro = jvm.org.apache.avro
    reader = avro.generic.GenericDatumReader(None, getattr(avro, "Schema$Parser")().parse(schema))
    records = avro.file.DataFileReader(jvm.java.io.File(path), reader)
    return json.loads(records.next().toString())


for line in sys.stdin:
    request = json.loads(line)
    try:
        action = {"analyze": analyze, "parse": parse, "run": run, "read_avro": read_avro}[request.pop("action")]
        print(json.dumps({"result": action(**request)}))
    except Exception as error:
        print(json.dumps({"error": str(error)[:600]}))
spark.stop()
