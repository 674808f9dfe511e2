from uuid import uuid4

import pytest

from hyperdrive.errors import Forbidden, NotFound, Refused
from hyperdrive.workspaces import connections, places
from runs import control
from runs.events import messages, topics
from sensors import samples
from sensors.models import Sensor
from tests.sensors.conftest import finish


@pytest.fixture
def take(admin, project):
    def sample(user=admin, **fields):
        found = samples.take(user, project, fields)
        return found.words, [match.text for match in found.matches]

    return sample


def test_the_files_that_match_now_are_counted_and_the_latest_named(take, tmp_path):
    for name in [*(f"{number}.csv" for number in range(7)), "other.txt"]:
        (tmp_path / name).touch()
    words, named = take(kind="file", path=f"{tmp_path}/*.csv")
    assert words == "7 files match now. Only new and rewritten ones get a run."
    assert named == [f"{tmp_path}/{number}.csv" for number in (6, 5, 4, 3, 2)]
    assert not Sensor.objects.exists()


def test_s3_is_listed_only_so_far_and_its_refusal_is_shown(take, admin, project, bucket, monkeypatch):
    connections.save(admin, project, "lake", bucket.settings)
    bucket.put("in/a")
    sensor = {"kind": "file", "connection": "lake", "path": f"s3://{bucket.name}/in/", "start": "earliest"}
    assert take(**sensor) == ("1 file matches now. Each gets a run.", [f"s3://{bucket.name}/in/a"])
    with pytest.raises(Refused, match="NoSuchBucket"):
        take(**sensor | {"path": "s3://missing/"})
    monkeypatch.setattr(samples, "S3_PAGES", 0)
    with pytest.raises(Refused, match="too many objects"):
        take(**sensor)


def test_looking_outside_takes_what_releasing_the_sensor_would(take, admin, project, member, tmp_path, cluster):
    files, kafka = {"kind": "file", "path": str(tmp_path)}, {"kind": "kafka", "servers": cluster.servers, "topic": "t"}
    editor, releaser = member("editor"), member("releaser")
    for sensor in (files, kafka):
        with pytest.raises(Forbidden, match="releaser role"):
            take(editor, **sensor)
    with pytest.raises(Forbidden, match="name a local path"):
        take(releaser, **files)
    project.separate_releaser = places.change_project(admin, project, separate_releaser=True).separate_releaser
    with pytest.raises(Forbidden, match="only a released sensor"):
        take(releaser, **kafka)


def test_the_last_messages_of_a_topic_are_tried(take, cluster):
    cluster.create(topic := uuid4().hex)
    cluster.send(topic, {"table": "sales"}, {"table": "stock"}, b"not JSON")
    words, matched = take(kind="kafka", servers=cluster.servers, topic=topic, match={"table": "sales"})
    assert (words, matched) == (
        "Of the last 3 messages, 1 match, and 1 cannot be read as JSON.",
        ['{"table": "sales"}'],
    )


def test_ended_runs_and_sent_events_are_listed(take, define, admin, project):
    upstream = define({"kind": "event", "topic": "news", "event": "other"}, name="upstream")
    for status in ("succeeded", "failed"):
        finish(run := control.start(admin, upstream).run, status)
    assert take(kind="workflow", workflow="upstream", status="failed")[1] == [f"Run {run.pk} of {upstream.path} failed"]
    with pytest.raises(NotFound):
        take(kind="workflow", workflow="misspelt")
    for event in ("landed", "left"):
        messages.send_by_hand(admin, topics.find(admin, "default/news"), event, f"it {event}")
    assert take(kind="event", topic="news", event="landed")[1] == ["it landed"]
