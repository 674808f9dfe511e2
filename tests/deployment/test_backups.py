import json
import zipfile
from pathlib import Path

import psycopg
import pytest

from tests.runs.live import Live
from tests.support import wait_for
from tests.support.installation import Installation


@pytest.fixture(scope="module")
def origin(tmp_path_factory, server_programs):
    """Stopped, with a backup that was taken while it ran: of a finished run and a waiting one."""
    with Installation(tmp_path_factory.mktemp("origin")) as site:
        up, live = site.seeded().up(), Live(site)
        site.api("PUT", "secrets/default/default/word", {"value": "sesame"})
        site.flow = live.define('test "${secrets.word}" = sesame; echo opened')
        site.finished = live.finish(live.again(site.flow))
        site.waiting = live.start([{"name": "job", "kind": "wait", "duration": "1h"}])
        site.backup = Path(site.cli("backup", check=True).stdout.strip())
        site.later = live.finish(live.again(site.flow))
        up.stop()
        yield site


def test_a_backup_restores_in_another_home_with_its_key_and_starts_paused(origin, installation):
    assert origin.backup.stat().st_mode & 0o777 == 0o600
    said = installation.cli("restore", origin.backup, check=True).stdout
    assert f"Run {origin.waiting['id']}" in said
    assert installation.home.secret_keys() == origin.home.secret_keys()
    up, live = installation.up(), Live(installation)
    assert "Restored from the backup of" in up.output
    assert (live.get(origin.finished), live.log(origin.finished)) == (origin.finished, "opened\n")
    assert installation.api("GET", f"runs/{origin.later['id']}").status == 404
    run = live.again(origin.flow)
    wait_for(lambda: "paused by restore" in live.get(run)["reason"])
    assert "Stop it first" in installation.cli("restore", origin.backup, "--replace").stderr
    installation.api("POST", "scheduling/resume")
    assert live.finish(run)["status"] == "succeeded"


def altered(backup, target, name, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(target, "w") as new:
        for each in old.namelist():
            new.writestr(each, change(old.read(each)) if each == name else old.read(each))
    return target


def test_a_backup_that_cannot_be_used_replaces_nothing(origin, tmp_path):
    def newer(text):
        return json.dumps(json.loads(text) | {"migrations": [["runs", "9999_later"]]})

    (cut := tmp_path / "cut.zip").write_bytes(origin.backup.read_bytes()[:-100])
    refusals = {
        "not a whole backup": cut,
        "which is newer": altered(origin.backup, tmp_path / "new.zip", "backup.json", newer),
        "pg_restore failed": altered(origin.backup, tmp_path / "half.zip", "database.dump", lambda data: data[:-3000]),
    }
    for cause, file in refusals.items():
        refused = origin.cli("restore", file, "--replace")
        assert (refused.returncode, cause in refused.stderr) == (1, True), refused.stderr
    assert "Add --replace" in origin.cli("restore", origin.backup).stderr


def test_up_backs_up_before_it_migrates_and_that_backup_rolls_back(origin):
    def change(statement):
        origin.servers()  # which migrates, so the statement comes after it
        with psycopg.connect(origin.home.database_url, autocommit=True) as database:
            found = database.execute(statement).rowcount
        origin.redis.stop(), origin.postgres.stop()
        return found

    change("DROP VIEW archive_anyrun; DELETE FROM django_migrations WHERE app = 'archive' AND name >= '0002'")
    up, live = origin.up("--paused"), Live(origin)
    (automatic,) = origin.home.backups.glob("before-migrating-*.zip")
    assert str(automatic) in up.output
    assert origin.api("GET", "scheduling").json["reason"] == "Started with --paused"
    assert live.get(origin.later) == origin.later
    since = live.again(origin.flow)
    up.stop()
    assert "is kept in" in origin.cli("restore", automatic, "--replace", check=True).stdout
    assert change(f"SELECT FROM runs_run WHERE id IN ({origin.later['id']}, {since['id']})") == 1
