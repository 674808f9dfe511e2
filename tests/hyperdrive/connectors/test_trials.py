"""Each kind's Test, against a server of the test's own on loopback. NiFi, YARN and Spark's master are fakes."""

import contextlib
import getpass
import json
import os
import socket
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from hyperdrive.connectors import kinds, trial
from hyperdrive.workspaces import connections
from tests.hyperdrive import certificates
from tests.support import free_port


def attempt(kind, **settings):
    return trial.attempt(kinds.parse({"kind": kind} | settings))


def works(kind, **settings):
    outcome = attempt(kind, **settings)
    assert outcome.ok, outcome.message
    return outcome.message


def fails(kind, **settings):
    outcome = attempt(kind, **settings)
    assert not outcome.ok, outcome.message
    return outcome.message


class Site(BaseHTTPRequestHandler):
    pages = {
        "/ws/v1/cluster/info": {"clusterInfo": {"state": "STARTED", "haState": "STANDBY"}},
        "/json/": {"status": "ALIVE"},
    }
    private = {"/": {}, "/nifi-api/flow/about": {"about": {"title": "NiFi", "version": "2.1.0"}}}

    def do_GET(self):
        if self.path in self.pages:
            self.answer(200, json.dumps(self.pages[self.path]))
        elif self.headers["Authorization"] == "Bearer right":
            self.answer(200, json.dumps(self.private[self.path]))
        else:
            self.answer(401, "", f"No such key as {self.headers['Authorization']}")

    def do_POST(self):
        right = self.rfile.read(int(self.headers["Content-Length"])) == b"username=flow&password=right"
        self.answer(201 if right and self.path == "/nifi-api/access/token" else 400, "right")

    def answer(self, status, body, reason=None):
        self.send_response_only(status, reason)
        self.end_headers()
        self.wfile.write(body.encode())


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return certificates.issue(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def site(certificate):
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.socket = certificate.server_context().wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield {"url": f"https://127.0.0.1:{server.server_port}", "ca_pem": certificate.authority.read_text()}
        server.shutdown()


def test_postgresql(database_env):
    assert "postgresql" in works("sql", url=database_env["DATABASE_URL"])
    assert "does not exist" in fails("sql", url=database_env["DATABASE_URL"] + "_missing")


def test_a_file_that_is_no_database_and_a_driver_that_is_not_installed(tmp_path):
    (tmp_path / "notes").write_text("not a database, but long enough to have a header")
    assert "not a database" in fails("sql", url=f"sqlite:///{tmp_path}/notes")
    assert "is not installed" in fails("sql", url=f"nosuchsql://127.0.0.1:{free_port()}/a")


def test_kafka():
    from confluent_kafka import Producer

    cluster = Producer({"test.mock.num.brokers": 1, "log_level": 0})
    [broker] = cluster.list_topics(timeout=10).brokers.values()
    assert "Brokers: 1" in works("kafka", servers=[f"{broker.host}:{broker.port}"])
    assert "refused" in fails("kafka", servers=f"127.0.0.1:{free_port()}")


def test_http(site):
    assert "200" in works("http", token="right", **site)
    assert "401" in fails("http", token="wrong", **site)
    assert "CERTIFICATE_VERIFY_FAILED" in fails("http", url=site["url"], token="right")


def test_nifi(site):
    assert "NiFi 2.1.0" in works("nifi", **site | {"url": f"{site['url']}/nifi/"}, username="flow", password="right")
    assert "400" in fails("nifi", **site, username="flow", password="wrong")


def test_spark(site, tmp_path):
    cluster = {"web_url": site["url"], "ca_pem": site["ca_pem"]}
    assert "alive" in works("spark", master="spark://127.0.0.1:7077", **cluster)
    assert "standby" in fails("spark", master="yarn", **cluster)
    assert "no program" in fails("spark", master="local[2]", spark_home=str(tmp_path))


def test_s3(bucket):
    settings = {name: value for name, value in bucket.settings.items() if name != "kind"}
    assert "can be listed" in works("s3", bucket=bucket.name, **settings)
    assert "NoSuchBucket" in fails("s3", bucket="missing", **settings)


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_smtp(certificate, security):
    server = Controller(
        object(),
        "127.0.0.1",
        free_port(),
        server_hostname="mail.invalid",
        authenticator=lambda *args: AuthResult(success=args[-1].password == b"right", handled=False),
        auth_require_tls=security == "starttls",
        **{"tls_context" if security == "starttls" else "ssl_context": certificate.server_context()},
    )
    with contextlib.ExitStack() as running:
        server.start()
        running.callback(server.stop)
        settings = {"host": "127.0.0.1", "port": server.port, "security": security, "username": "mailer"}
        trusting = settings | {"ca_pem": certificate.authority.read_text()}
        assert "Signed in" in works("smtp", password="right", **trusting)
        assert "535" in fails("smtp", password="wrong", **trusting)
        assert "CERTIFICATE_VERIFY_FAILED" in fails("smtp", password="right", **settings)


def test_a_server_that_never_answers_is_given_up(monkeypatch):
    monkeypatch.setattr(trial, "TIMEOUT", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        connector = kinds.parse({"kind": "http", "url": f"http://127.0.0.1:{silent.getsockname()[1]}"})
        assert trial.run(connector) == trial.Outcome(False, "No answer came within 1 s.")


def test_a_credential_that_the_server_repeats_is_masked(admin, project, site):
    row = connections.save(admin, project, "api", {"kind": "http", "token": "hunter2"} | site).row
    assert "401 No such key as Bearer ***" in connections.test(admin, row).message


def test_a_local_file_is_opened_as_the_projects_os_user(tmp_path):
    sqlite3.connect(tmp_path / "a.db").close()
    tmp_path.chmod(0o700)
    connector = kinds.parse({"kind": "sql", "url": f"sqlite:///{tmp_path}/a.db"})
    assert trial.run(connector, getpass.getuser()).ok
    assert ("Permission denied" if os.geteuid() == 0 else "cannot act as") in trial.run(connector, "nobody").message
    assert "no OS user" in trial.run(connector, "no-such-user").message
