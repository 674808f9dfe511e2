"""What an ingest job reads, gathered from its fields, its arguments and its connections."""

import re
from typing import cast

from hyperdrive.connectors.kafka import Kafka
from hyperdrive.connectors.s3 import S3
from hyperdrive.connectors.spark import Spark
from hyperdrive.workspaces import connections
from runs.ingestion.shapes import Source
from runs.spark import application, launcher
from workflows.spec import names
from workflows.spec.jobs.spark import IngestJob, properties

READER = "reader.option.kafka."
S3A = "spark.hadoop.fs.s3a."
MAX_REFERENCES = 50


def of(job: IngestJob, project_id: int, cluster: Spark, values: names.Values) -> Source:
    """Raises ValueError or Refused if that cannot be told."""
    resolved = application.resolve(job, job.name, cluster, values)
    given, conf = properties(resolved.args), resolved.conf

    def setting(own: str | None, key: str) -> str:
        return values.fill(own) if own else _expanded(given, key)

    if not (topic := setting(job.topic, "reader.kafka.topic")):
        raise ValueError("The job names no topic, as topic or as the argument reader.kafka.topic")
    reader = {key.removeprefix(READER): _expanded(given, key) for key in given if key.startswith(READER)}
    if job.kafka:
        kafka = cast(Kafka, connections.reveal(project_id, job.kafka, "kafka"))
    elif brokers := _expanded(given, "reader.kafka.brokers"):
        kafka = Kafka(servers=re.sub(r"\w+://", "", brokers))
    else:
        raise ValueError("The job names no brokers, as kafka or as the argument reader.kafka.brokers")
    jaas = re.findall(r"-Djava\.security\.auth\.login\.config=(\S+)", conf.get("spark.driver.extraJavaOptions", ""))
    return Source(
        topic=topic,
        kafka=kafka,
        reader={} if job.kafka else reader,
        isolation=reader.get("isolation.level", "read_uncommitted"),
        jaas_file=jaas[-1].strip("\"'") if jaas else "",
        files={
            launcher.alias(file): path for file in resolved.files if (path := launcher.local_path(file)).startswith("/")
        },
        checkpoint=setting(job.checkpoint, "writer.common.checkpoint.location"),
        cluster=_with_own_login(cluster, conf),
        storage=cast(S3, connections.reveal(project_id, job.storage, "s3")) if job.storage else _s3(cluster, conf),
    )


def _expanded(given: dict[str, str], key: str) -> str:
    """With each `${other.key}` filled in, as the ingestion program does."""
    text = given.get(key, "")
    for _ in range(MAX_REFERENCES):
        if not (found := names.REFERENCE.search(text)):
            return text
        if found[1] not in given:
            break
        text = text[: found.start()] + given[found[1]] + text[found.end() :]
    raise ValueError(f"The argument {key} holds a ${{...}} that no other argument fills in")


def _with_own_login(cluster: Spark, conf: dict[str, str]) -> Spark:
    for prefix in ("spark.kerberos.", "spark.yarn."):
        if conf.get(f"{prefix}principal") and conf.get(f"{prefix}keytab"):
            return cluster.model_copy(update={name: conf[prefix + name] for name in ("principal", "keytab")})
    return cluster


def _s3(cluster: Spark, conf: dict[str, str]) -> S3 | None:
    """The keys that the application itself uses, or those of its EMR cluster's connection."""
    if conf.get(f"{S3A}access.key") and conf.get(f"{S3A}secret.key"):
        endpoint = conf.get(f"{S3A}endpoint")
        return S3(
            access_key=conf[f"{S3A}access.key"],
            secret_key=conf[f"{S3A}secret.key"],
            endpoint=endpoint if not endpoint or "://" in endpoint else f"https://{endpoint}",
            region=conf.get(f"{S3A}endpoint.region") or cluster.region,
        )
    if cluster.backend == "emr":
        return S3(**cluster.model_dump(include={"access_key", "secret_key", "machine_identity", "endpoint", "region"}))
    return None
