"""The skip check and the backlog, against librdkafka's mock cluster."""

import json
import os
import socket
import ssl
import subprocess
import tempfile
import threading
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest

from hyperdrive.connectors.spark import Spark
from hyperdrive.workspaces import connections
from runs.ingestion import backlog, checkpoint, source, survey
from runs.ingestion import topic as reader
from tests.hyperdrive import certificates
from tests.runs.spark.fakes import NameNode
from tests.runs.spark.real import LIGHT
from tests.support import free_port, need_program
from tests.support.kafka import Cluster
from workflows import definitions
from workflows.spec.jobs import IngestJob
from workflows.spec.names import Values

VALUES = Values({}, datetime(2027, 1, 2, tzinfo=UTC), 1)
READ = {0: 3, 1: 2, 2: 0, 3: 0}  # all of the topic
PROGRAM = {"jar": "hdfs:///a.jar", "main_class": "A"}


@pytest.fixture(scope="module")
def kafka():
    return Cluster()


@pytest.fixture
def topic(kafka):
    kafka.create(name := uuid4().hex)
    kafka.send(name, 1, 2, 3)
    kafka.send(name, 1, 2, partition=1)
    return name


@pytest.fixture(autouse=True)
def own_tickets(monkeypatch):
    """A survey sets this in its process, which in some of these tests is pytest's."""
    monkeypatch.setenv("KRB5CCNAME", "")


def write(folder, topic, offsets, batch=10, committed=True):
    for name in ("offsets", "commits"):
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / f".{batch + 1}.crc").touch()
    (folder / f"offsets/{batch}").write_text(f'v1\n{{"batchWatermarkMs":0}}\n{json.dumps({topic: offsets})}')
    if committed:
        (folder / f"commits/{batch}").write_text('v1\n{"nextBatchWatermarkMs":0}')


def arguments(kafka, topic, location):
    brokers = f"reader.kafka.brokers={kafka.servers}"
    return [f"reader.kafka.topic={topic}", brokers, f"writer.common.checkpoint.location={location}"]


def gathered(args, cluster=None, **more):
    return source.of(IngestJob(name="a", args=args, **PROGRAM, **more), 0, cluster or Spark(master="local"), VALUES)


@pytest.mark.parametrize(
    ("batches", "skip", "left", "said"),
    [
        ([(9, READ | {0: 1}, True), (10, READ, True)], True, 0, "nothing new since batch 10"),
        ([(9, READ | {0: 1}, True), (10, READ, False)], False, 2, "Batch 10 was begun, but not committed"),
        ([(0, READ, False)], False, 5, "Batch 0 was begun"),
        ([(3, READ | {0: 1, 1: 1}, True)], False, 3, "has 3 new messages"),
        ([(3, READ | {0: 9}, True)], False, -6, "ahead of"),
        ([(3, {0: 3, 1: 2}, True)], False, 0, "other partitions"),
        ([], False, 5, "no offsets"),
    ],
)
def test_it_is_skipped_only_if_the_last_commit_is_at_every_end(kafka, topic, tmp_path, batches, skip, left, said):
    for batch, offsets, committed in batches:
        write(tmp_path, topic, offsets, batch, committed)
    finding = survey.compare(gathered(arguments(kafka, topic, tmp_path)))
    assert (finding.skip, finding.backlog) == (skip, left) and said in finding.reason


def test_an_empty_topic_is_skipped_and_a_missing_one_is_not(kafka, monkeypatch):
    kafka.create("empty")
    asked = gathered(arguments(kafka, "empty", "gs://unreadable/x"))
    assert survey.compare(asked).skip
    monkeypatch.setattr(reader, "offsets", lambda *_: {})  # the mock makes every topic that it is asked for
    assert (survey.compare(asked).skip, survey.compare(asked).reason) == (False, "The topic empty does not exist")


def test_the_last_argument_wins_and_may_be_part_of_another(kafka, topic, tmp_path):
    write(tmp_path / topic, topic, READ)
    template = arguments(kafka, "the-templates", f"{tmp_path}/${{reader.kafka.topic}}")
    assert survey.compare(gathered([*template, "--flag", f" reader.kafka.topic = {topic}"])).skip


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('v1\n{}\n-\n{"t":{"1":95,"0":120}}', {0: 120, 1: 95}),
        ('v1\r\n{}\r\n{"t":{"0":1}}\r\n', {0: 1}),
        ('v2\n{}\n0:{"t":{"0":1}}', {0: 1}),
        ('v1\n{}\n{"other":{"0":1}}', None),
        ('v1\n{}\n{"t":{"0":1}}\n{"logOffset":4}', ValueError),
        ('v1\n{}\n{"t":{"0":1},"u":{"0":1}}', ValueError),
        ('v1\n{}\n{"t":{"0":1', ValueError),
        ("v1\n{}", ValueError),
        ("", ValueError),
    ],
)
def test_an_offsets_file_is_read_or_doubted(text, expected):
    if expected is ValueError:
        with pytest.raises(ValueError):
            checkpoint.offsets(text, "t")
    else:
        assert checkpoint.offsets(text, "t") == expected


def test_a_checkpoint_on_hdfs_is_read_from_the_active_name_node(kafka, topic, tmp_path):
    write(tmp_path / "my checkpoint", topic, READ)
    with NameNode(tmp_path, standby=True) as standby, NameNode(tmp_path) as active:
        cluster = Spark(master="yarn", web_url=active.url, webhdfs_url=[standby.url, active.url], proxy_user="etl")
        for location in (
            "hdfs://service/my checkpoint",
            "/my checkpoint/",
            f"webhdfs://127.0.0.1:{active.port}/my checkpoint",
        ):
            assert survey.compare(gathered(arguments(kafka, topic, location), cluster)).skip
        assert survey.compare(gathered(arguments(kafka, topic, "hdfs:///absent"), cluster)).backlog == 5
        assert active.requests[0].query["user.name"] == "etl"


def test_a_checkpoint_on_s3_is_read_there_though_the_default_is_hdfs(kafka, topic, tmp_path, admin, project, bucket):
    write(tmp_path, topic, READ)
    for file in tmp_path.glob("*/*"):
        bucket.put(f"a/b/{file.relative_to(tmp_path)}", file.read_bytes())
    own = {"endpoint": bucket.endpoint, "access.key": "test", "secret.key": "test"}
    conf = {f"spark.hadoop.fs.s3a.{key}": value for key, value in own.items()}
    yarn, folder = Spark(master="yarn", web_url=bucket.endpoint), f"{bucket.name}/a/b"
    assert survey.compare(gathered(arguments(kafka, topic, f"s3a://{folder}"), yarn, conf=conf)).skip

    connections.save(admin, project, "lake", bucket.settings)
    connections.save(admin, project, "bus", {"kind": "kafka", "servers": kafka.servers})
    job = IngestJob(name="a", **PROGRAM, topic=topic, kafka="bus", checkpoint=f"s3://{folder}", storage="lake")
    assert backlog.of_job(job, project.pk, "", VALUES).skip


def test_a_checkpoint_is_read_as_the_projects_os_user(kafka, topic):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), topic, READ)
        asked = gathered(arguments(kafka, topic, folder))
        assert ("cannot act as" if os.geteuid() else "Permission denied") in survey.run(asked, "nobody").reason
        os.chmod(folder, 0o755)
        assert survey.run(asked, "nobody").skip == (os.geteuid() == 0)


def test_brokers_are_met_with_the_jobs_own_java_keystores(tmp_path):
    """The mock has no TLS, so a plain TLS server that demands a certificate sees whether the handshake works."""
    keytool, made = need_program("keytool"), certificates.issue(tmp_path)
    jks = ["-noprompt", "-deststoretype", "JKS", "-deststorepass", "store-password", "-destkeystore"]
    p12 = ["-srckeystore", "k.p12", "-srcstorepass", "p12-password", "-srcalias", "1", "-destkeypass", "key-password"]
    export = ["pkcs12", "-export", "-in", made.file, "-inkey", made.key, "-out", "k.p12"]
    for argv in (
        [need_program("openssl"), *export, "-passout", "pass:p12-password"],
        [keytool, "-importkeystore", *p12, *jks, "key-v2.jks"],
        [keytool, "-importcert", "-file", made.authority, *jks, "trust-v2.jks"],
    ):
        subprocess.run(argv, cwd=tmp_path, check=True)
    context, seen = made.server_context(), []
    context.load_verify_locations(made.authority)
    context.verify_mode = ssl.CERT_REQUIRED

    with socket.create_server(("127.0.0.1", 0)) as listener:

        def meet():
            with listener, context.wrap_socket(listener.accept()[0], server_side=True) as secured:
                seen.append((secured.getpeercert()["subject"], b"rdkafka" in secured.recv(1000)))

        options = {
            "security.protocol": "SSL",
            "ssl.truststore.location": "trust.jks",
            "ssl.keystore.location": "./key.jks",
            "ssl.keystore.password": "store-password",
            "ssl.key.password": "key-password",
        }
        args = ["reader.kafka.topic=t", f"reader.kafka.brokers=SSL://127.0.0.1:{listener.getsockname()[1]}"]
        args += [f"reader.option.kafka.{key}={value}" for key, value in options.items()]
        threading.Thread(target=meet, daemon=True).start()
        files = [f"{tmp_path}/trust-v2.jks#trust.jks", f"{tmp_path}/key-v2.jks#key.jks"]
        finding = survey.run(gathered(args, files=files), "")
    assert seen == [(((("commonName", "server"),),), True)], finding


def test_the_jobs_own_login_is_put_into_librdkafkas_terms(tmp_path):
    (tmp_path / "etl.keytab").touch()
    (tmp_path / "j").write_text('KafkaClient {\n a.Krb5LoginModule required keyTab="my.keytab" principal="etl@R";\n};')
    args = ["reader.kafka.topic=t", "reader.kafka.brokers=b:1", "reader.option.kafka.security.protocol=SASL_SSL"]
    files = [f"{tmp_path}/etl.keytab#my.keytab", f"{tmp_path}/j#jaas.conf"]
    conf = {"spark.driver.extraJavaOptions": "-Djava.security.auth.login.config=jaas.conf"}
    config = reader.settings(gathered(args, files=files, conf=conf), tmp_path)
    assert (config["sasl.kerberos.keytab"], config["sasl.kerberos.principal"]) == (f"{tmp_path}/etl.keytab", "etl@R")

    own = {"spark.yarn.keytab": "/own.keytab", "spark.yarn.principal": "own@R"}
    assert reader.settings(gathered(args, conf=own), tmp_path)["sasl.kerberos.keytab"] == "/own.keytab"

    jaas = r'reader.option.kafka.sasl.jaas.config=a.Scram required username="u" password="p \"w;";'
    config = reader.settings(gathered([*args, jaas, "reader.option.kafka.sasl.mechanism=PLAIN"]), tmp_path)
    assert (config["sasl.username"], config["sasl.password"]) == ("u", 'p "w;')


def test_in_any_doubt_it_runs_and_says_why(spark, kafka, topic, tmp_path):
    write(tmp_path, topic, READ)
    (tmp_path / "offsets/10").write_text("v1\n")
    down = f"reader.kafka.brokers=127.0.0.1:{free_port()}"
    for args, said in {
        (): "names no topic",
        (*arguments(kafka, topic, tmp_path),): "offsets/10 cannot be used",
        (*arguments(kafka, topic, tmp_path), down): "Connection refused",
    }.items():
        job = spark.run(kind="ingest", jar="/absent.jar", main_class="A", args=args)
        assert job["details"]["check"].startswith("It runs, as it could not be checked") and "no jar" in job["reason"]
        assert said in job["details"]["check"]


@pytest.mark.timeout(400)
def test_after_real_spark_has_read_a_topic_the_job_is_skipped_until_there_is_more(spark, kafka, topic, jar, tmp_path):
    job = {"name": "job", "kind": "ingest", "jar": jar, "main_class": "Ingest", "conf": LIGHT, "topic": topic}
    job |= {"args": [str(tmp_path), json.dumps({topic: READ})], "checkpoint": str(tmp_path)}
    job["kafka"] = spark.connect("kafka", servers=kafka.servers)
    path = spark.define([job, {"name": "after", "kind": "noop", "needs": ["job"]}])
    assert spark.end(spark.again(path))["status"] == "succeeded"

    skipped, after = spark.finish(spark.again(path))["jobs"]
    assert (skipped["status"], skipped["reason"]) == ("skipped", f"{topic} has nothing new since batch 0")
    assert after["status"] == "succeeded"

    kafka.send(topic, 1, 2, partition=3)
    (found,) = spark.site.api("GET", f"{path}/backlog").json["items"]
    assert (found["backlog"], [each["backlog"] for each in found["partitions"]]) == (2, [0, 0, 0, 2])
    lines = spark.site.cli("backlog", path.removeprefix("workflows/"), "job", check=True).stdout.splitlines()
    assert "has 2 new messages" in lines[1] and lines[-1].split() == ["3", "0", "0", "2", "2"]


def test_the_workflows_page_shows_the_backlog_by_partition(client, admin, project, kafka, topic, tmp_path):
    write(tmp_path, topic, READ | {0: 1})
    jobs = [
        {"name": "known", "args": [*arguments(kafka, topic, tmp_path), "day=${event.day}"]},
        {"name": "by event", "args": arguments(kafka, "${event.topic}", tmp_path)},
    ]
    document = {"name": "w", "jobs": [job | PROGRAM | {"kind": "ingest"} for job in jobs]}
    definitions.save(admin, project, json.dumps(document))
    client.force_login(admin)
    url = "/workflows/default/default/w/backlog/"
    assert url in client.get("/workflows/default/default/w/").text
    table = client.get(url).text
    assert "has 2 new messages" in table and table.count(f'"muted">{topic}') == 4
    assert "depend on a value that only a run has" in table
