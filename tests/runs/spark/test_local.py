"""Real Spark as the job's own process: local mode, and Spark Connect."""

import importlib.util
import json
import socket
from contextlib import suppress
from uuid import uuid4

import psutil
import pytest

from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.spark import Spark, bundled_home
from tests.runs.spark import real
from tests.runs.spark.conftest import Spark as Runs
from tests.runs.spark.real import LIGHT
from tests.support import free_port, wait_for
from workflows.spec import attachments
from workflows.spec.attachments import File

HOSTILE = 'it\'s "x"; DROP TABLE sales; -- \\ ${env:HOME} é😀'

pytestmark = [pytest.mark.usefixtures("jar"), pytest.mark.timeout(400)]


def test_a_jar_gets_each_value_as_one_argument_and_its_root_cause_is_shown(spark, jar, tmp_path):
    (tmp_path / "end").write_text("fail")
    args = [str(tmp_path), "${p}", "", "--conf"]
    job = spark.run(jar=jar, main_class="Program", args=args, conf=LIGHT, params={"p": HOSTILE})
    assert (tmp_path / "started").read_text() == f"{tmp_path}\t{HOSTILE}\t\t--conf\n"
    assert (job["status"], job["reason"]) == ("failed", "java.nio.file.NoSuchFileException: /data/sales")
    assert "IllegalStateException: not built\n\tat Program.main" in job["details"]["trace"]


def test_a_cancel_ends_the_driver(spark, jar, tmp_path):
    run = spark.submit(jar=jar, main_class="Program", args=[str(tmp_path)], conf=LIGHT)
    wait_for((tmp_path / "started").exists, real.PATIENCE)
    spark.cancel(run)
    assert spark.end(run)["status"] == "cancelled"
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_pyspark_has_its_files_by_alias_and_its_secrets_off_the_command_line(spark, stack, tmp_path):
    stack.api("PUT", "secrets/default/default/sparks", {"value": "s3cr\\et:é=x"})
    (tmp_path / "prices-v2.txt").write_text("42")
    (tmp_path / "job.py").write_text("""
import os, psutil
from pyspark import SparkContext, SparkFiles
sc = SparkContext()
assert sc.getConf().get("spark.db.password") == "s3cr\\\\et:é=x"
assert "s3cr" not in str(psutil.Process().parent().cmdline())
print("password", sc.getConf().get("spark.db.password"))
there = sc.parallelize([1], 1).map(lambda _: open(SparkFiles.get("prices")).read()).first()
print(f"read={open('prices').read()},{there}", file=open(os.environ["HYPERDRIVE_OUTPUT"], "a"))
""")
    conf = LIGHT | {"spark.db.password": "${secrets.sparks}"}
    run = spark.submit(file=f"{tmp_path}/job.py", files=[f"{tmp_path}/prices-v2.txt#prices"], conf=conf)
    assert spark.end(run)["outputs"] == {"read": "42,42"}
    assert "password ***" in spark.log(run)


def test_a_program_and_what_it_reads_may_be_project_files(spark, stack):
    program = """
import os, helper
read = f"{open('prices').read()},{open('near.txt').read()},{helper.N}"
print(f"read={read}", file=open(os.environ["HYPERDRIVE_OUTPUT"], "a"))
"""
    files = {"jobs/main.py": program, "lib/helper.py": "N = 3", "data/v2.txt": "1", "near.txt": "2"}
    job = {"file": "jobs/main.py", "py_files": ["./lib/helper.py"], "files": ["data/v2.txt#prices", "near.txt"]}
    texts = {name + ".yaml": attachments.document(name, File(text.encode())) for name, text in files.items()}
    workflow = {"name": (name := uuid4().hex), "jobs": [{"name": "job", "kind": "spark", "conf": LIGHT, **job}]}
    assert stack.api("POST", "apply", {"files": texts | {"a.json": json.dumps(workflow)}}).status == 200
    run = stack.api("POST", f"workflows/default/default/{name}/runs", {}).json
    assert spark.end(run)["outputs"] == {"read": "1,2,3"}


def test_inline_code_that_fails_on_an_executor_shows_pythons_own_error(spark):
    code = "import pyspark, sys\npyspark.SparkContext().parallelize([0], 1).map(lambda n: {}[sys.argv[0] and n]).sum()"
    job = spark.run(code=code, conf=LIGHT)
    assert (job["status"], job["reason"]) == ("failed", "KeyError: 0")


def test_a_hive_table_outlives_its_job_and_values_stay_data(spark):
    write = """
        CREATE TABLE sales_${n} (note STRING) PARTITIONED BY (day STRING) STORED AS TEXTFILE;  -- a Hive table; really
        INSERT INTO sales_${n} PARTITION (day = '${dt}') VALUES (${p}), ('<${p}>')
    """
    read = "SELECT max(note) AS plain, min(note) AS quoted, count(*) - ${n} AS left FROM `sales_${n}`"
    # The second waits for the metastore, which the first has taken by then.
    pause = {"name": "pause", "kind": "wait", "duration": "3s"}
    jobs = [{"name": "job", "sql": write}, {"name": "read", "sql": read, "needs": ["pause"]}]
    run = spark.start(
        [*(job | {"kind": "spark", "conf": LIGHT} for job in jobs), pause], params={"p": HOSTILE, "n": "2"}
    )
    last = next(job for job in spark.finish(run, 2 * real.PATIENCE)["jobs"] if job["name"] == "read")
    assert last["outputs"] == {"plain": HOSTILE, "quoted": f"<{HOSTILE}>", "left": "0"}, spark.log(run)


def test_a_scala_script_runs_with_its_arguments(spark):
    script = """
        case class Sale(amount: Int)
        val total = sc.parallelize(Seq(Sale(40), Sale(2)), 1)
          .map(_.amount).sum()
        println(s"total ${total} of ${args(0)}")
    """
    run = spark.submit(scala=script, args=["${p}"], conf=LIGHT, params={"p": HOSTILE})
    job = spark.end(run)
    assert (job["status"], job["details"]["application_id"][:6]) == ("succeeded", "local-")
    assert f"total 42.0 of {HOSTILE}" in spark.log(run)


def test_a_scala_script_that_throws_fails(spark):
    job = spark.run(scala='require(1 > 2, "too small")\nprintln("went on")', conf=LIGHT)
    assert (job["status"], job["reason"]) == (
        "failed",
        "java.lang.IllegalArgumentException: requirement failed: too small",
    )


def test_spark_connect_runs_sql_with_no_jvm_of_the_jobs_own(installation, tmp_path):
    pytest.importorskip("grpc", reason="the extra `spark-connect` is not installed")
    installation.seeded().up()  # with the usual grace, in which a cancelled job can tell the server
    spark, port = Runs(installation), free_port()
    conf = LIGHT | {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.connect.grpc.binding.port": port}
    options = [word for key, value in conf.items() for word in ("--conf", f"{key}={value}")]
    main = ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    server = real.start(tmp_path, "connect", "spark-submit", "--master", "local[1]", *options, *main)

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        wait_for(listens, real.PATIENCE)
        name = spark.connect(master="local", java_home="/no/java", connect_url=f"sc://127.0.0.1:{port}")
        zone = {"spark.sql.session.timeZone": "Asia/Tokyo"}
        job = spark.run(connection=name, sql="SELECT ${p} p, current_timezone() z", conf=zone, params={"p": HOSTILE})
        assert job["outputs"] == {"p": HOSTILE, "z": "Asia/Tokyo"}
        assert "TABLE_OR_VIEW_NOT_FOUND" in spark.run(connection=name, sql="SELECT * FROM absent")["reason"]
        spark.site.api("PUT", "secrets/default/default/quoted", {"value": "o'hush$"})
        run = spark.submit(connection=name, sql="SELECT FROM FROM '${secrets.quoted}' (")
        assert "SYNTAX" in spark.end(run)["reason"] and "hush" not in spark.log(run) + str(spark.job(run))

        started = server.output.count("Running task")
        run = spark.submit(connection=name, sql="SELECT max(sha2(string(id), 512)) FROM range(1000000000000)")
        wait_for(lambda: server.output.count("Running task") > started, real.PATIENCE)
        spark.cancel(run)
        assert spark.end(run)["status"] == "cancelled"
        wait_for(lambda: "SPARK_JOB_CANCELLED" in server.output, 30, "the server to stop the statement")
    finally:
        server.destroy()


@pytest.mark.parametrize(
    ("job", "settings", "said"),
    [
        ({"jar": "/opt/absent.jar", "main_class": "Main"}, None, "There is no jar /opt/absent.jar"),
        ({"file": "job.py"}, None, "job.py needs a full path"),
        ({"code": "pass", "files": ["/opt/absent.jks#trust"]}, None, "There is no file /opt/absent.jks"),
        ({"code": "pass", "connection": "absent"}, None, "There is no connection absent"),
        ({"code": "pass"}, {"java_home": "/opt/absent"}, "needs Java, but there is no program /opt/absent/bin/java"),
        ({"code": "pass"}, {"spark_home": "/opt/absent"}, "There is no program /opt/absent/bin/spark-submit"),
    ],
)
def test_what_is_missing_is_named(spark, job, settings, said):
    connection = {"connection": spark.connect(master="local[1]", **settings)} if settings else {}
    assert said in spark.run(**job, **connection)["reason"]


def test_the_extras_spark_passes_its_test_and_is_named_where_it_is_missing(monkeypatch):
    assert Spark(master="local").probe().endswith("spark-submit starts.")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(Unreachable, match=r"hyperdrive\[spark\]"):
        bundled_home.__wrapped__()
