"""An application whose driver is the job's own process: local mode, client mode, and Spark Connect."""

import contextlib
import fcntl
import importlib.util
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from urllib.parse import quote

from django.conf import settings

from hyperdrive.connectors.spark import Spark
from runs.executors import Context
from runs.functions.models import Function
from runs.outcomes import Done, Failed, Outcome, Wait
from runs.processes.child import Child, child
from runs.spark import causes, results
from runs.spark.application import Application, python_with, sql_program
from runs.spark.launcher import Launcher
from workflows.spec import spark_sql
from workflows.spec.jobs.spark import SparkProgram

METASTORE = "spark.hadoop.javax.jdo.option.ConnectionURL"
SCALA_TABLES = re.compile(r"\b(sql|table|saveAsTable|insertInto|catalog)\b")
# Only ever shown. An id that was read from a log may be another application's, so nothing is killed by it.
APPLICATION_ID = re.compile(r"\b(local-\d{13}|app-\d{14}-\d{4,}|application_\d{13}_\d{4,})\b")


def run(job: SparkProgram, application: Application, connector: Spark, context: Context) -> Outcome:
    environment, tables = {}, {}
    if connector.backend == "local":
        environment = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
        tables = _project_tables(application, connector, context)
        application = replace(application, conf={"spark.ui.enabled": "false"} | tables | application.conf)
    launcher = Launcher(connector, application)
    with _metastore_lock(context.project_id) if tables and _opens_hive(job) else contextlib.nullcontext(True) as held:
        if not held:
            reason = "Another job of the project is using the local Hive metastore"
            return Wait(timedelta(seconds=1), reason, {}, heavy=True)
        with child(context) as process:
            argv, own = launcher.command(process, "client")
            return _run(job, process, argv, environment | own, context)


def connect(job: SparkProgram, connector: Spark, functions: list[Function], context: Context) -> Outcome:
    """SQL on a Spark Connect server, which spares the start of a JVM."""
    if not all(map(importlib.util.find_spec, ("pyspark", "grpc", "grpc_status", "pandas", "pyarrow"))):
        raise ValueError("Spark Connect needs the extra hyperdrive[spark-connect]")
    values, url = context.values, connector.connect_url
    if connector.connect_token:
        url += f"{'' if ';' in url else '/'};token={quote(connector.connect_token.strip(), safe='')}"
    conf = {key: values.fill(text) for key, text in job.conf.items()}
    program = python_with(sql_program(spark_sql.statements(job.sql or "", values), conf, job.max_rows), functions)
    with child(context) as process:
        argv = [sys.executable, process.write("hyperdrive_job.py", program)]
        return _run(job, process, argv, {"SPARK_REMOTE": url, "PYTHONWARNINGS": "ignore::FutureWarning"}, context)


def _run(job: SparkProgram, process: Child, argv: list[str], environment: dict[str, str], context: Context) -> Outcome:
    outcome = process.run(argv, environment)
    if job.sql and not context.interruption():
        results.keep(process.folder, job.max_rows, context)
    return _explained(outcome, context)


def _explained(outcome: Done | Failed, context: Context) -> Done | Failed:
    if context.interruption():
        return outcome
    printed = causes.printed(context)
    if found := APPLICATION_ID.search(printed):
        context.details["application_id"] = found[0]
    if isinstance(outcome, Failed) and (cause := causes.show(context, printed)):
        return Failed(cause)
    return outcome


def _opens_hive(job: SparkProgram) -> bool:
    """As far as the job's own text shows."""
    return bool(job.sql or "enableHiveSupport" in (job.code or "") or SCALA_TABLES.search(job.scala or ""))


def _project_tables(application: Application, connector: Spark, context: Context) -> dict[str, str]:
    """Where a project's Hive tables outlive its jobs' folders, unless something else may say where they are."""
    named = any(key == METASTORE or key.endswith("hive.metastore.uris") for key in application.conf)
    if named or connector.spark_home or connector.hadoop_conf_dir:
        return {}
    home = os.path.expanduser(f"~{context.os_user}/.hyperdrive") if context.os_user else settings.HYPERDRIVE_HOME
    folder = f"{home}/spark/{context.project_id}"
    return {
        "spark.sql.warehouse.dir": f"{folder}/warehouse",
        METASTORE: f"jdbc:derby:;databaseName={folder}/metastore;create=true",
    }


@contextlib.contextmanager
def _metastore_lock(project_id: int) -> Iterator[bool]:
    """Derby admits one process at a time."""
    folder = settings.HYPERDRIVE_HOME / "spark"
    folder.mkdir(mode=0o700, exist_ok=True)
    with open(folder / f"{project_id}.lock", "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            held = True
        except BlockingIOError:
            held = False
        yield held
