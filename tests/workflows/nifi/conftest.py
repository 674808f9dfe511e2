import io
import os
import subprocess
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from hyperdrive.connectors import nifi_api
from hyperdrive.connectors.base import tls
from tests.support import free_port
from tests.support.offline import run_offline
from tests.workflows.nifi.server import Server

ZOOKEEPER = Path("/usr/share/java/zookeeper.jar")

FLOW = """\
name: ingest
global_vars: {pin: open-sesame, folder: /in}
controller_services:
  - {name: outer, config: {package_id: test.Pool, properties: {URL: b, Uses: "{{ controller('inner') }}"}}}
  - {name: inner, config: {package_id: test.Pool, properties: {URL: a, Pin: "{{ env('POOL_PIN', 'fall-back') }}"}}}
canvas:
  - name: take
    type: process_group
    component_path: take.yaml
    vars: {folder: "{{ folder }}/sales"}
    controllers: {pool: outer}
    connections: [{name: put, from_port: out, back_pressure_object_threshold: 50}]
  - name: put
    type: processor
    config: {package_id: test.Put, penalty_duration: 5 sec, properties: {Target: "${filename}"}}
    connections:
      - {name: put, relationships: [retry]}
      - {name: away, to_port: in, relationships: [success]}
  - name: away
    type: remote_process_group
    config: {target_uri: "https://other.invalid/nifi", proxy_password: proxy-word}
"""
TAKE = """\
name: take
required_vars: [folder]
required_controllers: {pool: test.Pool}
process_group:
  - name: list
    type: processor
    config:
      package_id: test.List
      scheduling_strategy: PRIMARY_NODE_ONLY
      properties: {Folder: "{{ folder }}", Pin: "{{ pin }}", Pool: "{{ controller('pool') }}"}
    connections: [{name: out, relationships: success}]
  - {name: out, type: output_port}
"""
SECRETS = ("open-sesame", "fall-back", "proxy-word")


class Project:
    """A flowlib project as the working folder, and the command in this process."""

    def __init__(self, folder):
        self.folder, self.printed = folder, ""

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def __call__(self, *args):
        out, err = io.StringIO(), io.StringIO()
        try:
            with redirect_stdout(out), redirect_stderr(err):
                run_offline("nifi", *args)
        finally:
            self.printed = out.getvalue() + err.getvalue()
        return out.getvalue()


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "components").mkdir()
    (tmp_path / "flow.yaml").write_text(FLOW)
    (tmp_path / "components/take.yaml").write_text(TAKE)
    monkeypatch.chdir(tmp_path)
    for name in ("FLOWLIB_CFG", "NIFI_USERNAME", "NIFI_PASSWORD", "NIFI_TOKEN", "POOL_PIN"):
        monkeypatch.delenv(name, raising=False)
    # Reading the system's authorities for each command would be most of these tests' time.
    plain = tls("")
    monkeypatch.setattr(nifi_api, "tls", lambda pem: tls(pem) if pem else plain)
    return Project(tmp_path)


@pytest.fixture
def server(request, project):
    with Server(getattr(request, "param", "2.7.2")) as fake:
        (project.folder / ".flowlib.yml").write_text(f"nifi_endpoint: {fake.url}\ncontainer: passed over\n")
        yield fake


@pytest.fixture(scope="session")
def zookeeper(tmp_path_factory):
    """A client of a real one."""
    from kazoo.client import KazooClient

    if not ZOOKEEPER.exists():
        pytest.skip("ZooKeeper is not installed")
    folder, port = tmp_path_factory.mktemp("zookeeper"), free_port()
    settings = (
        f"dataDir={folder}\nclientPort={port}\nclientPortAddress=127.0.0.1\nadmin.enableServer=false\nforceSync=no\n"
    )
    (folder / "zoo.cfg").write_text(settings)
    java = ["java", "-Xmx64m", "-XX:TieredStopAtLevel=1", "-Dzookeeper.jmx.log4j.disable=true", "-cp", ZOOKEEPER]
    with open(os.devnull, "w") as nowhere:
        main = ["org.apache.zookeeper.server.ZooKeeperServerMain", folder / "zoo.cfg"]
        process = subprocess.Popen([*java, *main], stdout=nowhere, stderr=nowhere)
    client = KazooClient(f"127.0.0.1:{port}", connection_retry={"max_tries": -1, "max_delay": 0.2})
    try:
        client.start(120)
        client.address = f"127.0.0.1:{port}"
        yield client
    finally:
        client.stop()
        client.close()
        process.kill()
        process.wait()
