"""A Spark cluster: where it is, how to submit to it, and what every job on it gets."""

import importlib.util
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from hyperdrive.connectors import web
from hyperdrive.connectors.base import Authority, Connector, Credential, Text, Unreachable, WebAddress, Word
from hyperdrive.connectors.s3 import aws_client

if TYPE_CHECKING:
    import httpx

HOST_FIELDS = ("spark_home", "java_home", "hadoop_conf_dir", "python", "files", "keytab", "machine_identity")


def items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _joined(value: object) -> object:
    return ",".join(map(str, value)) if isinstance(value, list) else value


def _addresses(value: object) -> str:
    try:
        return ",".join(url.rstrip("/") for url in TypeAdapter(list[WebAddress]).validate_python(items(str(value))))
    except ValidationError as error:
        raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


Several = Annotated[Word, BeforeValidator(_joined)]
Addresses = Annotated[str, BeforeValidator(_addresses), BeforeValidator(_joined)]


class Spark(Connector):
    label = "Spark"
    used_by_scheduler = True  # the worker itself reads its keytab and uses its AWS identity

    kind: Literal["spark"] = "spark"
    master: Word = Field(
        pattern=r"^\s*(local(\[[\d*, ]+\])?|yarn|emr|spark://[\w.:,-]+)\s*$",
        description="local[*], spark://host:7077, yarn or emr",
    )
    web_url: Addresses = Field(
        "", title="Web URL", description="Of the ResourceManager or standalone master, then its standbys, with commas"
    )
    rest_url: Addresses = Field(
        "", title="REST URL", description="Of each standalone master's submission server. Empty: on port 6066"
    )
    webhdfs_url: Addresses = Field("", title="WebHDFS URL", description="Of each NameNode, for hdfs:// checkpoints")
    connect_url: Word = Field(
        "",
        title="Connect URL",
        pattern=r"^\s*(sc://[\w.-]+(:\d+)?(/;use_ssl=true)?)?\s*$",
        description="sc://host:15002, a Spark Connect server that takes the SQL jobs",
    )
    connect_token: Credential = ""
    conf: dict[str, Text] = Field({}, repr=False, description="Spark properties of every job")
    files: Several = Field("", description="Files of every job, as PATH or PATH#ALIAS, with commas")

    spark_home: Word = Field("", description="Empty: the pyspark that is installed with Hyperdrive")
    java_home: Word = ""
    hadoop_conf_dir: Word = Field("", description="The folder of yarn-site.xml, core-site.xml and hive-site.xml")
    python: Word = Field("", description="For PySpark. Empty: Hyperdrive's own in local mode, else python3")
    proxy_user: Word = Field("", description="Applications run as this Hadoop user")
    kill_user: Word = Field("", description="Whom the ResourceManager and WebHDFS are asked as, without Kerberos")
    principal: Word = Field("", description="Kerberos principal")
    keytab: Word = Field("", description="The path of its keytab on the workers")

    cluster_id: Word = Field("", title="EMR cluster id")
    region: Word = Field("us-east-1", pattern=r"^[a-z0-9-]+$")
    endpoint: WebAddress | None = Field(None, description="Empty: AWS")
    access_key: Word = ""
    secret_key: Credential = ""
    machine_identity: bool = Field(False, description="Use the machine's own AWS role in place of keys")
    staging: Word = Field("", pattern=r"^(s3://[\w.-]+(/\S*)?)?$", description="s3://bucket/folder, for code and SQL")

    submit_timeout: int = Field(160, ge=1, le=86_400, description="Seconds that a submission may take")
    lost_after: int = Field(60, ge=1, le=86_400, description="Seconds that the cluster may not know an application")
    max_submissions: int = Field(2, ge=1, le=1000, description="Submissions at once, on each worker")
    poll_interval: float | None = Field(None, ge=0.1, le=3600, description="In seconds. Empty: 2, on EMR 15")
    ca_pem: Authority = ""

    @model_validator(mode="after")
    def _be_complete(self) -> Self:
        if self.backend in ("yarn", "standalone") and not self.web_url:
            raise ValueError("web_url: a cluster needs the address of its web interface")
        if self.rest_url and len(items(self.rest_url)) != len(items(self.web_url)):
            raise ValueError("rest_url: give one for each web_url, in the same order")
        if bool(self.principal) != bool(self.keytab):
            raise ValueError("give both principal and keytab, or neither")
        if self.backend == "emr" and not self.cluster_id:
            raise ValueError("cluster_id: EMR needs the id of its cluster, such as j-2AXXXXXXGAPLF")
        if self.backend == "emr" and not (bool(self.access_key) == bool(self.secret_key) != self.machine_identity):
            raise ValueError("give access_key and secret_key, or set machine_identity")
        if self.principal and self.proxy_user:
            raise ValueError("proxy_user: spark-submit takes a proxy user or a principal, not both")
        if stray := [key for key in self.conf if not key.startswith("spark.")]:
            raise ValueError(f"conf: {stray[0]} is not a Spark property, as those begin with spark.")
        return self

    @property
    def backend(self) -> str:
        return "standalone" if self.master.startswith("spark:") else self.master.partition("[")[0]

    def target(self) -> str:
        emr = (self.cluster_id, self.endpoint or self.region) if self.backend == "emr" else ()
        places = ", ".join(filter(None, (*emr, self.web_url, self.rest_url, self.webhdfs_url, self.connect_url)))
        return f"{self.master} ({places})" if places else self.master

    def host_use(self) -> str | None:
        if self.backend == "local":
            return "a local Spark"
        # Properties name class paths and Java options for spark-submit, which runs here.
        return next((f"the setting {name}" for name in (*HOST_FIELDS, "conf") if getattr(self, name)), None)

    def program(self, name: str) -> tuple[str, dict[str, str]]:
        """One of Spark's programs, and the environment that it needs. Raises if it or Java is missing."""
        home = self.spark_home or bundled_home()
        if not shutil.which(program := f"{home}/bin/{name}"):
            raise Unreachable(f"There is no program {program}.")
        java_home = self.java_home or os.environ.get("JAVA_HOME", "")
        if not shutil.which(java := f"{java_home}/bin/java" if java_home else "java"):
            raise Unreachable(f"Spark needs Java, but there is no program {java}. Install it, or set JAVA_HOME.")
        if self.hadoop_conf_dir and not os.path.isdir(self.hadoop_conf_dir):
            raise Unreachable(f"There is no folder {self.hadoop_conf_dir}, the connection's hadoop_conf_dir.")
        environment = {"SPARK_HOME": home, "JAVA_HOME": java_home, "HADOOP_CONF_DIR": self.hadoop_conf_dir}
        return program, {name: value for name, value in environment.items() if value}

    def http(self) -> "httpx.Client":
        """For the cluster's web services, signed in by Kerberos where there is a keytab."""
        client = web.client(self.ca_pem)
        client.headers["Accept"] = "application/json"
        if self.keytab:
            from hyperdrive.connectors.kerberos import Negotiate

            client.auth = Negotiate(self.principal, self.keytab)
        elif user := self.kill_user or self.proxy_user:
            client.params = {"user.name": user}
        return client

    def aws(self, service: str) -> Any:
        return aws_client(service, self.endpoint, self.region, self.access_key, self.secret_key)

    def load_client(self) -> object:
        return self.aws("emr") if self.backend == "emr" else self.http()

    def probe(self) -> str:
        if self.backend == "local":
            program, environment = self.program("spark-submit")
            argv = [program, "--version"]
            done = subprocess.run(argv, env=os.environ | environment, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise Unreachable(f"{program} failed: {done.stderr}")
            return f"{program} starts."
        if self.backend == "emr":
            state = self.aws("emr").describe_cluster(ClusterId=self.cluster_id)["Cluster"]["Status"]["State"]
            if state.startswith("TERMINAT"):
                raise Unreachable(f"The cluster is {state.lower()}.")
            return f"The cluster is {state.lower()}."
        return self._probe_managers()

    def _probe_managers(self) -> str:
        import httpx

        yarn, faults = self.backend == "yarn", []
        with self.http() as client:
            for address in items(self.web_url):
                url = address + ("/ws/v1/cluster/info" if yarn else "/json/")
                try:
                    answer = web.succeeded(client.get(url)).json()
                    state = answer["clusterInfo"]["haState"] if yarn else answer["status"]
                except (httpx.HTTPError, Unreachable) as error:
                    faults.append(f"{address}: {error}")
                except (ValueError, LookupError, TypeError):
                    faults.append(f"{url} does not answer as {'YARN' if yarn else 'a Spark master'} does.")
                else:
                    faults.append(f"The {'ResourceManager' if yarn else 'master'} {address} is {str(state).lower()}.")
                    if state in ("ACTIVE", "ALIVE"):
                        return faults[-1]
        raise Unreachable(" ".join(faults))


@cache
def bundled_home() -> str:
    found = importlib.util.find_spec("pyspark")
    if not (found and found.origin):
        raise Unreachable("Spark is not installed. Install the extra, hyperdrive[spark], or give a spark_home.")
    return str(Path(found.origin).parent)
