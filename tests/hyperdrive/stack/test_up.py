import signal
import socket
from contextlib import suppress

import psycopg

from hyperdrive.stack.processes import is_alive
from tests.support import wait_for

TITLES = ("hyperdrive serve", "hyperdrive runscheduler", "hyperdrive runworker", "postgres", "-server")


def start_run(installation, command):
    saved = installation.api(
        "PUT", "workflows/default/default/w", {"name": "w", "jobs": [{"name": "j", "command": command}]}
    )
    assert saved.status in (200, 201), saved.text
    return installation.api("POST", "workflows/default/default/w/runs", {}).json["id"]


def status(installation, run):
    return installation.api("GET", f"runs/{run}").json.get("status")


def works(installation):
    run = start_run(installation, "true")
    return wait_for(lambda: status(installation, run) == "succeeded")


def is_healthy(installation):
    with suppress(OSError):
        return installation.request("GET", "/healthz").status == 200


def start_blocked_job(installation):
    """A job that runs until the file `go` appears."""
    run = start_run(installation, f"cd '{installation.folder}'; touch began; until [ -e go ]; do sleep 0.05; done")
    wait_for((installation.folder / "began").exists)
    return run


def test_ps_shows_each_role(stack):
    assert [title for title in TITLES if not stack.processes[0].child(title)] == []


def test_the_address_is_printed_and_static_files_are_served(stack):
    assert stack.url in stack.processes[0].output
    assert stack.request("GET", "/static/admin/css/base.css").status == 200


def test_a_second_up_in_the_same_home_is_refused(stack):
    second = stack.cli("up", "--port", stack.port)
    assert second.returncode == 1
    assert second.stderr == f"Hyperdrive is already up in {stack.home.path} (process {stack.processes[0].pid}).\n"


def test_a_port_in_use_is_refused_before_any_server_is_made(installation):
    with socket.create_server(("127.0.0.1", installation.port)):
        done = installation.cli("up", "--port", installation.port)
    assert done.returncode == 1
    assert done.stderr == f"Port {installation.port} is already in use on 127.0.0.1. Choose another with --port.\n"
    assert not any(installation.home.postgres.iterdir())


def test_whatever_dies_is_started_again(installation):
    up = installation.seeded().up()
    for title in TITLES:
        victim = up.child(title)
        victim.kill()
        wait_for(lambda: up.child(title) not in (None, victim) and is_healthy(installation), what=title)  # noqa: B023
        assert works(installation)


def test_one_interrupt_lets_jobs_finish_and_a_second_start_keeps_everything(installation):
    up = installation.up(HYPERDRIVE_ADMIN_PASSWORD="")
    assert "Sign in as admin with the password" in up.output
    keys = installation.home.secret_keys()
    run = start_blocked_job(installation)
    family = up.family()
    up.send_signal(signal.SIGINT)
    wait_for(lambda: "Waiting for running jobs" in up.output)
    (installation.folder / "go").touch()
    assert up.wait(60) == 0
    wait_for(lambda: not any(map(is_alive, family)))
    assert "WARNING" not in up.output

    again = installation.up(HYPERDRIVE_ADMIN_PASSWORD="")
    assert "password" not in again.output
    assert status(installation, run) == "succeeded"
    assert installation.home.secret_keys() == keys


def test_a_second_interrupt_ends_the_jobs(installation):
    up = installation.seeded().up(HYPERDRIVE_DRAIN_SECONDS="600")
    start_blocked_job(installation)
    family = up.family()
    up.terminate()
    wait_for(lambda: "Interrupt again" in up.output)
    assert up.stop() == 0
    wait_for(lambda: not any(map(is_alive, family)))


def test_a_killed_up_leaves_nothing_behind_that_blocks_the_next(installation):
    up = installation.seeded().up()
    assert works(installation)
    family = up.family()
    up.stop(signal.SIGKILL)
    installation.up()
    assert works(installation)
    wait_for(lambda: not any(map(is_alive, family)))


def test_a_stop_during_the_first_start_is_clean(installation):
    up = installation.start("up", "--port", installation.port)
    wait_for((installation.home.postgres / "draft").exists)
    family = up.family()
    assert up.stop() == 0
    assert "Traceback" not in up.output
    wait_for(lambda: not any(map(is_alive, family)))
    installation.up()


def test_the_demo_runs_by_itself_and_keeps_the_users_changes(installation):
    up = installation.up("--demo")
    listed = installation.api("GET", "workflows?project=default/demo").json["items"]
    assert len(listed) > 1
    with psycopg.connect(installation.home.database_url) as database:  # or the first run is up to a minute away
        database.execute("""
            UPDATE sensors_sensor SET due_at = now(), next_fire_at = next_fire_at - interval '1 minute'
            WHERE next_fire_at BETWEEN now() AND now() + interval '1 minute' AND definition LIKE '%"* * * * *"%';
            NOTIFY hyperdrive_sensors
        """)
    wait_for(lambda: installation.api("GET", "runs?status=succeeded").json["items"], 90)
    edited, deleted = (f"workflows/default/demo/{workflow['name']}" for workflow in listed[:2])
    mine = {"name": listed[0]["name"], "description": "mine", "jobs": [{"name": "j", "kind": "noop"}]}
    assert installation.api("PUT", edited, mine).status == 200
    assert installation.api("DELETE", deleted).status < 300
    up.terminate()
    wait_for(lambda: up.poll() is not None or up.terminate(), 60)
    installation.up("--demo")
    assert installation.api("GET", edited).json["document"]["description"] == "mine"
    assert installation.api("GET", deleted).status == 404


def test_pages_and_calls_answer_503_while_the_database_is_down(installation):
    installation.servers().serve()
    signed_in = {"Cookie": "sessionid=" + "s" * 32}
    assert installation.api("GET", "runs").status == 200
    installation.postgres.stop()
    assert installation.api("GET", "runs").status == 503
    assert installation.request("GET", "/runs/", headers=signed_in).status == 503
    installation.postgres.start()
    assert installation.api("GET", "runs").status == 200
