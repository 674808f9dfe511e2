import os
import shutil
import tempfile
import threading
import time
from pathlib import Path

import pytest
from django.utils import timezone

from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import connections
from sensors import listing, looking, status
from sensors.models import Sensor
from tests.sensors.conftest import finish, runs_of, tick, triggers_of
from tests.support import wait_for
from workflows import activation


def watching(path, **more):
    return {"kind": "file", "path": str(path), "settle": "0s", "poll": "1h", **more}


def look():
    Sensor.objects.filter(active=True).update(due_at=timezone.now())
    tick()
    wait_for(lambda: not looking.under_way)


def put(path, text="x"):
    time.sleep(0.02)  # a file's times come from a clock that ticks coarsely
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


def names(workflow):
    return [run.event["name"] for run in runs_of(workflow)]


def test_each_new_or_rewritten_file_makes_one_run(define, tmp_path):
    put(tmp_path / "old.csv")
    workflow = define(watching(tmp_path / "*.csv"))
    for name in ("a.csv", "b.txt", ".hidden.csv", "folder.csv/c"):
        put(tmp_path / name)
    look(), look()
    assert names(workflow) == ["a.csv"]
    put(tmp_path / "a.csv", "again")
    look()
    assert names(workflow) == ["a.csv"] * 2


def test_a_folder_that_goes_away_and_comes_back_fires_nothing(define, tmp_path):
    put(tmp_path / "in/old")
    workflow = define(watching(tmp_path / "in"))
    put(tmp_path / "in/new")
    look()
    (tmp_path / "in").rename(tmp_path / "away")
    look()
    (tmp_path / "away").rename(tmp_path / "in")
    look()
    assert names(workflow) == ["new"]


def test_a_file_must_settle_but_a_marker_need_not(define, tmp_path):
    workflow = define(watching(tmp_path / "*/*", settle="1h"))
    put(tmp_path / "day/part-0"), put(tmp_path / "day/_SUCCESS", "")
    look()
    assert [run.event["folder"] for run in runs_of(workflow)] == [str(tmp_path / "day")]
    assert status.facts(workflow.sensors.get())["lag"] == 1


def test_a_pause_is_not_replayed_but_what_came_before_it_is_kept(define, tmp_path, admin):
    workflow = define(watching(tmp_path))
    put(tmp_path / "before")
    activation.pause(admin, [workflow])
    put(tmp_path / "during")
    activation.resume(admin, [workflow])
    look()
    assert names(workflow) == ["before"]


def test_at_the_cap_files_wait(define, tmp_path):
    for name in "abc":
        put(tmp_path / name)
    workflow = define(watching(tmp_path, start="earliest"), max_waiting_runs=1)
    look()
    assert names(workflow) == ["a", "b"]
    finish(runs_of(workflow)[0])
    look()
    assert names(workflow) == ["a", "b", "c"]


def test_a_name_that_is_not_utf8_is_recorded_and_blocks_nothing(define, tmp_path):
    workflow = define(watching(tmp_path))
    put(tmp_path / os.fsdecode(b"\xff")), put(tmp_path / "good")
    look()
    assert [trigger.outcome for trigger in triggers_of(workflow)] == ["refused", "started"]


def test_a_listing_that_hangs_or_fails_delays_no_other(define, tmp_path, monkeypatch):
    release, real = threading.Event(), listing.local
    monkeypatch.setattr(listing, "local", lambda path, user: (path != "/hung" or release.wait(60)) and real(path, user))
    define(watching("/hung"), name="hung")
    failing, sound = define(watching("/x", connection="absent"), name="failing"), define(watching(tmp_path))
    put(tmp_path / "a")
    tick()
    wait_for(lambda: names(sound) and "no connection absent" in failing.sensors.get().error)
    release.set()
    wait_for(lambda: not looking.under_way)


def test_a_local_path_falls_under_the_os_user_rule(define, member, tmp_path):
    with pytest.raises(Forbidden, match="name a local path"):
        define(watching(tmp_path), user=member("releaser"), jobs=[{"name": "a", "kind": "noop"}])


def test_a_project_with_an_os_user_lists_with_that_users_rights():
    folder = Path(tempfile.mkdtemp())  # only its owner can read it
    try:
        put(folder / "a")
        with pytest.raises(Refused, match=r"As the OS user nobody.*(Permission denied|cannot act as)"):
            listing.local(f"{folder}/*", "nobody")
        assert [file.path for file in listing.local(f"{folder}/*", folder.owner())] == [f"{folder}/a"]
    finally:
        shutil.rmtree(folder)


def test_a_marker_in_s3_makes_a_run(define, admin, project, bucket):
    connections.save(admin, project, "lake", bucket.settings)
    workflow = define(watching(f"s3://{bucket.name}/sales/*/_SUCCESS", connection="lake"))
    for key in ("sales/dt=1/part-0", "sales/dt=1/_SUCCESS", "sales/dt=1/deeper/_SUCCESS", "stock/dt=1/_SUCCESS"):
        bucket.put(key)
    look(), look()
    assert [run.event["folder"] for run in runs_of(workflow)] == [f"s3://{bucket.name}/sales/dt=1"]


TREE = ["a.csv", ".b.csv", "day/c.csv", "day/.done", "day/deep/d.csv", ".staging/e.csv", "day/.staging/f.csv"]
MATCHED = {
    "*.csv": ["a.csv"],
    ".*.csv": [".b.csv"],
    "*/*.csv": ["day/c.csv"],
    "**/*.csv": ["a.csv", "day/c.csv", "day/deep/d.csv"],
    "day/**": ["day/c.csv", "day/deep/d.csv"],
    "**/.done": ["day/.done"],
    ".staging/": [".staging/e.csv"],
    "*/.staging/*": ["day/.staging/f.csv"],
    "d[a-z]?/c.csv": ["day/c.csv"],
    "absent/*": [],
}


def matched(files, root):
    return sorted(file.path.removeprefix(f"{root}/") for file in files)


def test_a_pattern_means_the_same_on_disk_and_in_s3_and_enters_no_hidden_folder(tmp_path, bucket):
    for name in TREE:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
        bucket.put(name)
    assert {each: matched(listing.local(f"{tmp_path}/{each}"), tmp_path) for each in MATCHED} == MATCHED
    root = f"s3://{bucket.name}"
    assert {each: matched(listing.s3(f"{root}/{each}", bucket.connector), root) for each in MATCHED} == MATCHED
    assert matched(listing.local(f"{tmp_path}//*.csv"), tmp_path) == ["a.csv"]


def test_links_are_followed_and_give_no_file_twice(tmp_path):
    put(tmp_path / "elsewhere/far.csv"), put(tmp_path / "in/own.csv"), put(tmp_path / "in/day/part.csv")
    links = {"linked.csv": "../elsewhere/far.csv", "latest.csv": "own.csv", "broken.csv": "absent"}
    for name, target in (links | {"current": "day", "loop": ".", "again": "."}).items():
        (tmp_path / "in" / name).symlink_to(target)
    (root := tmp_path / "mount").symlink_to("in")
    assert matched(listing.local(f"{root}/*.csv"), root) == ["linked.csv", "own.csv"]
    assert matched(listing.local(f"{root}/*/part.csv"), root) == ["day/part.csv"]
    assert matched(listing.local(f"{root}/**/*.csv"), root) == ["day/part.csv", "linked.csv", "own.csv"]
