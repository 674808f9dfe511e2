import json
import socket
import threading

import pytest
from django.db import connection

from hyperdrive.errors import Forbidden
from hyperdrive.workspaces import connections
from monitoring import findings, health
from runs.heartbeat import Heartbeat
from runs.pulse import Pulse
from tests.support import free_port
from tests.support.kafka import Cluster


def test_a_check_that_hangs_is_given_up_holds_up_no_other_and_is_not_started_twice():
    release = threading.Event()

    def hang():
        release.wait(60)
        return findings.ok("At last.")

    def crash():
        raise RuntimeError("with a password in it")

    try:
        for _ in range(2):
            assert findings.examine({"hanging": hang}, 0.05)[0].detail == "No answer within 0.05 s."
        found = findings.examine({"crashing": crash, "sound": lambda: findings.ok("Yes.")}, 60)
        assert [thread.name for thread in threading.enumerate()].count("ask hanging") == 1
    finally:
        release.set()
    assert [(each.name, each.status) for each in found] == [("crashing", "error"), ("sound", "ok")]
    assert "password" not in found[0].detail


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(health, "SECONDS", 60)
    monkeypatch.setattr(health, "OUTSIDE_SECONDS", 60)
    monkeypatch.setattr(health, "OUTSIDE_FRESH_SECONDS", 0)


def test_it_says_what_is_missing_and_how_to_mend_it(bench, admin, project, member):
    bench.start(bench.define(queue="gpu"))
    found = {each.name: each for each in health.own(admin)}
    assert {name: each.status for name, each in found.items() if each.status != "ok"} == {
        "schedulers": "error",
        "workers": "warning",
    }
    assert ("runscheduler" in found["schedulers"].remedy, "gpu" in found["workers"].detail) == (True, True)
    with pytest.raises(Forbidden):
        health.own(member("admin", project.workspace, name="owner"))


def test_it_asks_each_cluster_broker_and_the_mail_server(bench, admin, project, receiver, settings):
    brokers = Cluster()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.SMTP_URL = f"smtp://127.0.0.1:{closed.getsockname()[1]}"
        for name in ("events", "the-same"):
            connections.save(admin, project, name, {"kind": "kafka", "servers": brokers.servers})
        connections.save(admin, project, "yarn", {"kind": "spark", "master": "yarn", "web_url": receiver.url})
        found = health.outside(admin)
    assert [(each.name, each.status) for each in found] == [
        ("kafka default/default/events", "ok"),
        ("cluster default/default/yarn", "error"),
        ("mail", "error"),
    ]
    assert "does not answer as YARN does" in found[1].detail


def test_the_heartbeat_is_withheld_while_no_run_could_be_served(bench, receiver, settings):
    settings.HEARTBEAT_URL = receiver.url
    Pulse().beat()
    assert not receiver.calls
    Heartbeat("scheduler", [], 0).beat(connection.connection)
    pulse = Pulse()
    pulse.beat()
    pulse.beat()
    assert len(receiver.calls) == 1


def test_doctor_needs_no_server_changes_nothing_and_names_each_remedy(installation):
    def doctor(**env):
        done = installation.cli("doctor", "--json", **env)
        assert (done.returncode, "Traceback" in done.stderr) == (1, False)
        return {check["name"]: f"{check['detail']} {check['remedy']}" for check in json.loads(done.stdout)["checks"]}

    found = doctor(HYPERDRIVE_SMPT_URL="x")
    assert "hyperdrive up" in found["database"]
    assert "Rename it to HYPERDRIVE_SMTP_URL" in found["variables"]
    assert not installation.home.path.exists()
    assert "HYPERDRIVE_ZONE cannot be 'Mars'" in doctor(HYPERDRIVE_ZONE="Mars")["variables"]
    installation.home.create()
    installation.home.key_file.chmod(0o644)
    found = doctor(DATABASE_URL=f"postgres://me:hidden@127.0.0.1:{free_port()}/db")
    assert "chmod 600" in found["key"]
    assert "Cannot reach the database" in found["database"] and "hidden" not in str(found)
