"""Web, two schedulers and two workers, each in a home of its own, sharing only PostgreSQL, Redis and the key."""

import json
import signal
from contextlib import suppress
from types import SimpleNamespace

import psutil
import psycopg
import pytest

from tests.runs.live import Live
from tests.support import wait_for
from tests.support.installation import Installation
from tests.support.receiver import Receiver
from tests.support.smtp import Mailbox

WORKFLOW = """
name: both
sensors: [{kind: recurring, runs_per_hour: 1}]
jobs:
  - {name: east, queue: east, command: "./bin/where.sh ${secrets.word} east"}
  - {name: west, queue: west, needs: east, command: "./bin/where.sh ${secrets.word} ${jobs.east.said}"}
"""
SCRIPT = '#!/bin/sh\necho "$PWD"; echo "$1 has ${#1} letters"; echo "said=$2 again" >> "$HYPERDRIVE_OUTPUT"\n'


@pytest.fixture(scope="module")
def site(tmp_path_factory, server_programs):
    folder, mailbox = tmp_path_factory.mktemp("apart"), Mailbox()
    with Installation(folder) as site, Receiver() as listener:
        site.servers()
        site.env |= {
            "DATABASE_URL": site.home.database_url,
            "REDIS_URL": site.home.redis_url,
            "HYPERDRIVE_SECRET_KEY": site.home.secret_keys()[0],
            "HYPERDRIVE_HOME": str(folder / "command"),
            "HYPERDRIVE_ENVIRONMENT": "apart",
            "HYPERDRIVE_LOG_FORMAT": "json",
        }

        def start(home, *command, **env):
            return site.start(*command, HYPERDRIVE_HOME=str(folder / home), **env)

        beat = {"HYPERDRIVE_HEARTBEAT_URL": f"{listener.url}/ping/never-shown", "HYPERDRIVE_HEARTBEAT_SECONDS": "1"}
        for home in ("first", "second"):
            start(home, "runscheduler", **beat)
        mail = {"HYPERDRIVE_SMTP_URL": f"smtp://127.0.0.1:{mailbox.port}"}

        def start_workers():
            site.workers = {queue: start(queue, "runworker", "--queue", queue, **mail) for queue in ("east", "west")}
            wait_for(lambda: all("slots for" in worker.output for worker in site.workers.values()), 120)

        site.start_workers = start_workers
        start_workers()
        site.serve(HYPERDRIVE_HOME=str(folder / "web"))
        wait_for(lambda: [each["state"] for each in site.api("GET", "instances").json["items"]] == ["alive"] * 4, 120)
        site.outside = SimpleNamespace(mailbox=mailbox, listener=listener)
        yield site
        mailbox.stop()


@pytest.fixture
def live(site):
    return Live(site)


@pytest.fixture
def database(site):
    with psycopg.connect(site.home.database_url, autocommit=True) as connection:
        yield connection


def notifications(site, path):
    return site.api("GET", f"notifications?workflow={path.removeprefix('workflows/')}").json["items"]


def test_a_scheduled_runs_files_secrets_outputs_and_logs_reach_from_one_process_to_the_others(site, live, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/where.sh").write_text(SCRIPT)
    (tmp_path / "bin/where.sh").chmod(0o755)
    (tmp_path / "both.yaml").write_text(WORKFLOW)
    assert site.api("PUT", "secrets/default/default/word", {"value": "swordfish"}).status == 201
    remote = {"HYPERDRIVE_URL": site.url, "HYPERDRIVE_TOKEN": site.token, "DATABASE_URL": "", "REDIS_URL": ""}
    site.cli("apply", tmp_path, check=True, **remote)
    (tmp_path / "bin/where.sh").unlink()

    (run,) = wait_for(lambda: site.api("GET", "runs?workflow=default/default/both").json["items"], 120)
    run = live.finish(run, 120)
    assert (run["status"], run["jobs"][1]["outputs"]) == ("succeeded", {"said": "east again again"})
    for name in ("east", "west"):
        folder, words = live.log(run, name).splitlines()
        assert (folder.startswith(f"{site.folder / name}/work/"), words) == (True, "*** has 9 letters")
    assert [path.parent.name for path in site.folder.glob("*/secret-key")] == ["home"]  # that of the servers


def test_mail_goes_out_once_when_its_server_comes_up_and_the_log_names_the_run(site, live):
    mailbox = site.outside.mailbox
    path = live.define("echo the last words; exit 3", queue="east", notify={"failure": "ops@example.com"})
    run = live.finish(live.again(path))
    wait_for(lambda: [row for row in notifications(site, path) if "refused" in row["error"]], 60)
    mailbox.start()
    wait_for(lambda: notifications(site, path)[0]["state"] == "sent", 120)
    (letter,) = mailbox.messages
    assert letter["Subject"].strip().startswith("[Hyperdrive apart] ")
    assert "    the last words" in letter.get_content()

    lines = [json.loads(line) for line in site.workers["east"].output.splitlines() if line.endswith("}")]
    (failed,) = (line for line in lines if line.get("run") == run["id"] and "job" in line)
    assert failed.items() >= {"job": "job", "attempt": 1, "role": "runworker", "environment": "apart"}.items()


def test_two_schedulers_fire_a_deadline_once_and_a_success_resolves_it(site, live):
    with Receiver() as pager:
        hook = {"kind": "webhook", "url": pager.url, "body": '["${action}", "${key}"]'}
        assert site.api("PUT", "connections/default/default/pager", hook).status == 201
        path = live.define("true", queue="west", deadlines={"success_within": "1s"}, notify={"late": "pager"})
        wait_for(lambda: pager.taken, 60)
        assert "No run has succeeded for 1s" in site.cli("late", check=True).stdout
        site.api("POST", f"{path}/pause")  # or it would be late again a second after its success
        live.finish(live.again(path))
        wait_for(lambda: [row["state"] for row in notifications(site, path)] == ["sent"] * 2, 60)
        (opened, key), resolved = pager.taken
        assert (opened, resolved) == ("trigger", ["resolve", key])
        tested = site.cli("notifications", "test", path.removeprefix("workflows/"), check=True)
        assert (tested.stdout.count("sent"), len(pager.taken)) == (2, 4)


def test_doctor_tells_a_process_that_has_another_key(site):
    site.api("PUT", "secrets/default/default/sealed", {"value": "anything"})
    found = site.cli("doctor", "--json", HYPERDRIVE_SECRET_KEY="another key, and long enough to pass for one")
    checks = {check["name"]: check for check in json.loads(found.stdout)["checks"]}
    assert (found.returncode, checks["secrets"]["status"], checks["migrations"]["status"]) == (1, "error", "ok")
    assert "HYPERDRIVE_SECRET_KEY" in checks["secrets"]["remedy"]


def test_an_archive_loses_nothing_when_its_command_and_workers_are_killed_in_a_chunk(site, live, database):
    jobs = [{"name": "a", "command": "echo ${run_id}"}, {"name": "b", "needs": ["a"], "command": "echo no; exit 3"}]
    path = live.define(jobs, queue="east", overlap="parallel")
    runs = [live.finish(run, 120) for run in [live.again(path) for _ in range(8)]]
    wait_for(lambda: not database.execute("SELECT FROM runs_outbox").rowcount)

    def answers():
        return [(live.get(run), live.log(run, "a"), site.api("GET", f"runs/{run['id']}/jobs/b").json) for run in runs]

    def archived():
        return [run["id"] for run in site.api("GET", f"runs?archived=true&{only}").json["items"]]

    only = f"workflow={path.partition('/')[2]}"
    before = answers()
    archive = "archive", "--older-than", "0s", "--chunk-size", 2, f"--{only}"
    # A lock on one of the fifth run's attempts stops the third chunk in the middle of its statement.
    with psycopg.connect(site.home.database_url) as obstacle:
        obstacle.execute("SELECT FROM runs_attempt WHERE run_id = %s FOR UPDATE", [runs[4]["id"]])
        command = site.start(*archive)
        stuck = "SELECT FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))"
        wait_for(lambda: database.execute(stuck, [obstacle.info.backend_pid]).rowcount, 120)
        for process in (command, *site.workers.values()):
            process.stop(signal.SIGKILL)
    assert archived() == [run["id"] for run in runs[3::-1]]
    assert answers() == before

    assert "Archived 4 runs" in site.cli(*archive, check=True).stdout
    assert len(archived()) == 8
    assert answers() == before
    site.cli("unarchive", "--all", check=True)
    assert (archived(), answers()) == ([], before)
    site.start_workers()  # only now, as they would have gone on with the archival


@pytest.mark.parametrize("command", ["runworker", "migrate"])
def test_a_process_refuses_a_schema_that_it_does_not_know(site, database, command):
    database.execute("INSERT INTO django_migrations (app, name, applied) VALUES ('runs', '9999_later', now())")
    refused = site.cli(command)
    database.execute("DELETE FROM django_migrations WHERE name = '9999_later'")
    assert refused.returncode == 1
    assert refused.stderr.startswith("A newer Hyperdrive has migrated this database (runs.9999_later).")


def test_the_heartbeat_comes_while_all_is_well_and_healthz_answers_while_the_database_is_frozen(site):
    listener = site.outside.listener
    assert wait_for(lambda: listener.calls, 60)[0].path == "/ping/never-shown"
    listener.status = 500
    wait_for(lambda: any("status 500" in process.output for process in site.processes), 60)
    assert not any("never-shown" in process.output for process in site.processes)

    assert site.api("GET", "runs").status == 200
    server = psutil.Process(site.postgres.process.pid)
    server.send_signal(signal.SIGSTOP)
    frozen = [server, *server.children()]

    def send(number):
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    try:
        send(signal.SIGSTOP)
        assert site.api("GET", "runs").status == 503, "on a connection from before"
        assert site.request("GET", "/healthz").status == 503
    finally:
        send(signal.SIGCONT)
