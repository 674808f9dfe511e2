import sqlite3
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import connections, members
from runs import control
from runs.models import JobRun
from sensors.backfills import control as backfills
from sensors.backfills import coverage
from sensors.backfills.planning import Ask, Span
from workflows import definitions

DAY = datetime(2024, 3, 1, tzinfo=UTC)
THREE_DAYS = {"first": "2024-03-01", "last": "2024-03-03", "every": "1d"}


@pytest.fixture
def data(tmp_path):
    (folder := tmp_path / "data").mkdir()
    return folder


def making(path, then="true", **fields):
    return {"kind": "shell", "command": f"touch {path}; {then}", "evidence": str(path), **fields}


def test_a_satisfied_job_is_skipped_with_whatever_was_needed_only_for_it(bench, data):
    jobs = {
        "fetch": [],
        "shared": [],
        "load": making(data / "${dt}", needs=["fetch", "shared"]),
        "report": ["load", "shared"],
        "alert": {"needs": ["fetch", "load"], "when": "any_failed"},
    }
    workflow = bench.define(jobs)
    first = bench.start(workflow, at=DAY)
    assert bench.reasons(first)["fetch"].startswith("Its evidence is checked first")
    assert bench.work() == ["fetch", "shared", "report"]
    second = bench.start(workflow, at=DAY)
    assert bench.work() == ["shared", "report"]
    assert bench.reasons(second)["load"] == f"Already satisfied: found {data}/20240301"
    assert bench.reasons(second)["fetch"] == "Not needed, since load can be skipped"
    assert (second.status, bench.jobs(second)["load"]) == ("succeeded", "skipped")
    for again in (lambda: bench.start(workflow, at=DAY, force=True), lambda: bench.rerun(second, from_job="fetch")):
        run = again()
        assert "fetch" in bench.work()
        assert bench.jobs(run)["load"] == "succeeded"


def test_an_approval_is_skipped_only_if_nothing_below_it_runs(bench, data):
    jobs = {"ask": {"kind": "approval"}, "load": {"needs": "ask", "evidence": str(data)}}
    alone, followed = bench.start(bench.define(jobs)), bench.start(bench.define(jobs | {"end": ["load"]}, name="more"))
    assert bench.work() == []
    assert (bench.jobs(alone)["ask"], bench.jobs(followed)["ask"]) == ("skipped", "waiting")


def test_a_job_that_leaves_no_evidence_fails(bench, data):
    run = bench.start(bench.define({"load": {"evidence": [str(data), f"{data}/_SUCCESS"]}}))
    bench.work()
    assert bench.reasons(run)[""] == f"load: It ended well, but its evidence is missing: {data}/_SUCCESS"


def test_what_a_failed_attempt_left_behind_satisfies_neither_its_retry_nor_its_rerun(bench, data):
    run = bench.start(bench.define({"load": making(data / "half", "false", retries=1)}))
    bench.work()
    rerun = bench.rerun(run)
    bench.work()
    assert [(bench.status(each), each.jobs.get().attempts) for each in (run, rerun)] == [("failed", 2)] * 2


def test_items_are_satisfied_one_by_one(bench, data):
    workflow = bench.define({"fetch": [], "each": making(data / "${item}", for_each=["a", "b"], needs="fetch")})
    (data / "a").touch()
    run = bench.start(workflow)
    assert (bench.work(), bench.items(run, "each")) == (["fetch"], ["skipped", "succeeded"])
    bench.start(workflow)
    assert bench.work() == []


def test_a_skipped_job_still_gives_the_outputs_of_the_run_that_made_its_evidence(bench, data):
    load = making(data / "made", "echo rows=${run_id} >> $HYPERDRIVE_OUTPUT")
    report = {"kind": "shell", "needs": "load", "command": "echo saw=${jobs.load.rows} >> $HYPERDRIVE_OUTPUT"}
    workflow = bench.define({"load": load, "report": report})
    first, second = bench.start(workflow), bench.start(workflow)
    bench.work()
    assert (bench.jobs(second)["load"], second.jobs.get(name="report").outputs) == ("skipped", {"saw": str(first.pk)})


@pytest.mark.parametrize("listing", [["a", "b"], "${jobs.list.names}"])
def test_satisfied_items_keep_their_places_in_the_lists_of_outputs(bench, data, listing):
    command = f"touch {data}/${{item}}; echo made=${{item}}${{run_id}} >> $HYPERDRIVE_OUTPUT"
    load = {"kind": "shell", "needs": "list", "for_each": listing, "command": command, "evidence": f"{data}/${{item}}"}
    names = {"kind": "shell", "command": "echo names=a,b >> $HYPERDRIVE_OUTPUT"}
    workflow = bench.define({"list": names, "load": load, "use": {"needs": "load", "for_each": "${jobs.load.made}"}})
    first = bench.start(workflow).pk
    assert bench.work() == [f"use:a{first}", f"use:b{first}"]
    (data / "b").unlink()
    second = bench.start(workflow).pk
    assert bench.work() == [f"use:a{first}", f"use:b{second}"]
    third = bench.start(workflow)
    assert (bench.work(), bench.jobs(third)["load"]) == ([f"use:a{first}", f"use:b{second}"], "skipped")


def test_force_reaches_into_a_subflow(bench, data):
    workflow = bench.define(
        {"sub": {"kind": "subflow", "jobs": [{"name": "a", "kind": "noop", "evidence": str(data)}]}}
    )
    bench.start(workflow)
    assert bench.work() == []
    bench.start(workflow, force=True)
    assert bench.work() == ["a"]


def test_a_job_whose_evidence_cannot_be_checked_fails_without_running(bench, data):
    job = making(data / "ran") | {"evidence": {"table": "sales", "connection": "gone"}}
    run = bench.start(bench.define({"load": job}))
    bench.work()
    assert "no connection gone" in bench.reasons(run)[""]
    assert not (data / "ran").exists()


def test_a_run_is_cancelled_during_its_survey(bench, data):
    run = bench.start(bench.define({"a": {"evidence": str(data)}}))
    survey = bench.claim()
    control.cancel(bench.user, run)
    bench.finish(survey, bench.task(survey).perform())
    assert (bench.status(run), bench.jobs(run)) == ("cancelled", {"a": "cancelled"})


def test_the_holes_of_a_range_are_found_and_filled(bench, data, django_user_model):
    with sqlite3.connect(data / "w.db") as database:
        database.executescript("create table raw (dt text); insert into raw values ('20240301'), ('20240303')")
    connections.save(bench.user, bench.project, "w", {"kind": "sql", "url": f"sqlite:///{data}/w.db"})
    raw = {"kind": "sql", "connection": "w", "sql": "insert into raw values ('${dt}')"}
    raw["evidence"] = {"table": "raw{dt=${dt}}", "connection": "w"}
    workflow = bench.define({"raw": raw, "file": making(data / "${p}${dt}")}, params={"p": ""})
    (data / "20240301").touch()

    def missing():
        return [each.missing for each in coverage.survey(bench.user, workflow, Span(**THREE_DAYS))]

    assert missing() == [[], ["raw{dt=20240302}", f"{data}/20240302"], [f"{data}/20240303"]]
    assert backfills.start(bench.user, workflow, Ask(**THREE_DAYS, only_holes=True)).items.count() == 2
    assert backfills.preview(bench.user, workflow, Ask(**THREE_DAYS, only_holes=True)).items == []
    bench.work()
    assert missing() == [[], [], []]
    backfills.start(bench.user, workflow, Ask(**THREE_DAYS, force=True))
    bench.work()
    assert sqlite3.connect(data / "w.db").execute("select count(*) from raw").fetchone() == (6,)

    viewer = django_user_model.objects.create_user("vi")
    members.grant(bench.user, bench.project, members.parse_role("viewer"), username="vi")
    assert len(coverage.survey(viewer, workflow, Span(**THREE_DAYS))) == 3
    with pytest.raises(Forbidden):
        coverage.survey(viewer, workflow, Span(**THREE_DAYS, params={"p": "../"}))


def test_the_page_and_the_api_show_the_holes(bench, data, client):
    workflow = bench.define({"file": making(data / "${dt}")})
    (data / "20240301").touch()
    client.force_login(bench.user)
    address = f"/workflows/{workflow.path}/evidence/"
    assert address in client.get(f"/workflows/{workflow.path}/").text
    page = client.get(address, THREE_DAYS | {"check": 1}).text
    assert all(text in page for text in ("1 satisfied", "2 missing", f"{data}/20240303", "Fill the holes"))
    assert "is not a date" in client.get(address, {"first": "soon", "check": 1}).text


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ("data/_SUCCESS", "must start with /"),
        ("s3://lake/a", "needs a connection of the kind s3"),
        ({"table": "t{dt}", "connection": "w"}, "not COLUMN=VALUE"),
        ({"table": "t"}, "needs a connection of the kind sql"),
        ("/data/*/_SUCCESS", "last part"),
    ],
)
def test_evidence_that_cannot_be_checked_is_refused_on_saving(bench, evidence, cause):
    with pytest.raises(Refused, match=cause):
        bench.define({"a": {"evidence": evidence}})


def test_the_example_track_makes_an_hour_once(bench, data):
    source = (Path(__file__).parents[2] / "examples/hourly-track.yaml").read_text()
    workflow = definitions.save(bench.user, bench.project, source).workflow
    runs = []
    for _ in range(2):
        runs.append(bench.start(workflow, {"warehouse": str(data)}, at=DAY))
        bench.work()
    assert [set(bench.jobs(run).values()) for run in runs] == [{"succeeded"}, {"skipped"}]
    assert (data / "hourly_clicks/dt=20240301/hour=00/part-00000").read_text().strip() == "2000"


def test_a_skipped_job_in_inline_subflows_gives_the_outputs_of_its_own_earlier_self(bench, data):
    load = making(data / "${item}", "echo rows=${item}${run_id} >> $HYPERDRIVE_OUTPUT")
    inner = {"name": "inner", "kind": "subflow", "jobs": [{"name": "load", **load}]}
    workflow = bench.define({"outer": {"kind": "subflow", "for_each": ["a", "b"], "jobs": [inner]}})
    first, second = bench.start(workflow), bench.start(workflow)
    bench.work()
    assert JobRun.objects.filter(name="load", status="skipped").count() == 2
    assert second.jobs.get().outputs == first.jobs.get().outputs != {}


def test_an_approval_in_a_called_workflow_is_not_skipped_while_something_below_it_runs(bench, data):
    bench.define({"ask": {"kind": "approval"}}, name="asking")
    bench.define(name="plain")
    calls = {name: {"kind": "subflow", "workflow": name} for name in ("asking", "plain")}
    run = bench.start(bench.define(calls | {"load": {"needs": list(calls), "evidence": str(data)}, "end": ["load"]}))
    assert bench.work() == []
    assert [bench.jobs(run)[name] for name in calls] == ["waiting", "skipped"]
