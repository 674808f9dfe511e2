"""Cancelling, rerunning, selecting and marking."""

from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import members
from hyperdrive.workspaces.access import Role
from runs import bulk, control, filters, reasons
from runs.engine import timers
from runs.filters import RunFilter
from runs.models import Run
from runs.outcomes import Failed
from tests.support import wait_for

CHAIN = {"a": [], "b": ["a"], "c": ["b"]}


@pytest.fixture
def failed(bench):
    workflow = bench.define(CHAIN, params={"region": "eu"})
    run = bench.start(workflow, {"region": "us"}, at=datetime(2027, 1, 1, tzinfo=UTC))
    bench.drain(fail={"b"}, outputs={"a": {"rows": "7"}})
    return control.find(bench.user, run.pk)


def test_a_cancelled_run_finishes_when_its_running_job_has_stopped_and_is_not_retried(bench):
    run = bench.start(bench.define({"a": {"retries": 5}, "b": ["a"]}))
    claim = bench.claim()
    assert control.cancel(bench.user, run, "wrong day").status == "running"
    bench.finish(claim, Failed("stopped"))
    assert (bench.status(run), run.reason) == ("cancelled", "Cancelled by admin: wrong day")
    assert bench.jobs(run) == {"a": "cancelled", "b": "cancelled"}
    assert control.cancel(bench.user, run).status == "cancelled"


def test_a_job_that_succeeds_as_it_is_cancelled_is_recorded_as_it_was(bench):
    run = bench.start(bench.define(CHAIN))
    claim = bench.claim()
    control.cancel(bench.user, run)
    bench.finish(claim)
    assert bench.jobs(run) == {"a": "succeeded", "b": "cancelled", "c": "cancelled"}
    assert bench.status(run) == "cancelled"


def test_cancelling_the_active_run_lets_the_next_begin(bench):
    workflow = bench.define()
    first, second = bench.start(workflow), bench.start(workflow)
    assert control.cancel(bench.user, first).status == "cancelled"
    assert bench.claim().row.run_id == second.pk


def test_a_finished_run_cannot_be_cancelled(bench, failed):
    with pytest.raises(Conflict, match="it failed"):
        control.cancel(bench.user, failed)


def test_cancelling_one_job_leaves_the_others(bench):
    run = bench.start(bench.define(CHAIN | {"other": []}))
    control.cancel_job(bench.user, run, "a")
    assert bench.drain() == ["other"]
    assert bench.reasons(run)["c"] == "a was cancelled"
    assert bench.status(run) == "cancelled"


def test_a_rerun_copies_what_succeeded_and_keeps_instant_and_parameters(bench, failed):
    new = control.rerun(bench.user, failed)
    with pytest.raises(Conflict, match=f"already rerun by run {new.pk}"):
        control.rerun(bench.user, failed)
    assert bench.drain() == ["b", "c"]
    assert (bench.status(new), new.logical_time, new.params) == ("succeeded", failed.logical_time, {"region": "us"})
    assert new.jobs.get(name="a").outputs == {"rows": "7"}
    assert bench.status(failed) == "failed"
    with pytest.raises(Conflict, match="Nothing"):
        control.rerun(bench.user, control.find(bench.user, new.pk))


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, "bc"), ({"from_job": "a"}, "abc"), ({"everything": True}, "abc"), ({"current": True}, "bn")],
)
def test_a_rerun_takes_the_old_plan_unless_asked(bench, failed, options, expected):
    bench.define({"a": [], "b": ["a"], "n": ["b"]})
    control.rerun(bench.user, control.find(bench.user, failed.pk), **options)
    assert "".join(bench.drain()) == expected


def test_selected_jobs_keep_their_order_across_the_ones_left_out_also_in_a_rerun(bench):
    run = bench.start(bench.define(CHAIN), only=["a", "c"])
    (a,) = bench.claim_all()
    bench.finish(a, Failed("broke"))
    new = control.rerun(bench.user, control.find(bench.user, run.pk))
    assert bench.drain() == ["a", "c"]
    assert bench.reasons(new)["b"] == f"Skipped by admin in run {run.pk}"


def test_selecting_an_unknown_job_suggests_the_nearest(bench):
    with pytest.raises(Refused, match="extract"):
        bench.start(bench.define({"extract": []}), only=["extrakt"])


def test_marking_a_failed_job_lets_the_same_run_go_on_within_the_limit(bench, failed):
    other = bench.start(failed.workflow)
    assert control.mark(bench.user, failed, "b", "succeeded", "loaded by hand").status == "queued"
    (claim,) = bench.claim_all()
    assert claim.row.run_id == other.pk
    bench.finish(claim, Failed("broke"))
    assert bench.drain() == ["c"]
    assert (bench.status(failed), failed.reason) == ("succeeded", "")
    job = failed.jobs.get(name="b")
    assert (job.reason, job.marked_by) == ("Marked succeeded by admin: loaded by hand", "admin")
    assert job.tries.get().status == "failed"


def test_a_job_marked_ahead_of_its_turn_still_keeps_the_order(bench):
    run = bench.start(bench.define(CHAIN))
    claim = bench.claim()
    control.mark(bench.user, run, "b", "skipped", "not today")
    assert bench.claim() is None
    assert bench.reasons(run)["b"] == "Marked skipped by admin: not today. Waits for a, and then ends as skipped"
    bench.finish(claim)
    assert bench.drain() == ["c"]


def test_rerunning_the_first_run_again_does_not_repeat_what_its_reruns_have_done(bench, failed):
    control.rerun(bench.user, failed)
    bench.drain(fail={"b"})
    second = control.rerun(bench.user, failed)  # nothing more has succeeded
    bench.drain(fail={"c"})
    third = control.rerun(bench.user, control.find(bench.user, second.pk))
    with pytest.raises(Conflict, match=f"already rerun by run {third.pk}"):
        control.rerun(bench.user, failed)
    bench.drain()
    with pytest.raises(Conflict, match=f"b has since succeeded, in the rerun {third.pk}"):
        control.rerun(bench.user, failed)
    control.rerun(bench.user, failed, from_job="b")
    assert bench.drain() == ["b", "c"]


def test_a_run_that_moves_while_it_is_explained_gets_no_reason(bench, monkeypatch):
    workflow = bench.define()
    first, second = bench.start(workflow), bench.start(workflow)
    control.cancel(bench.user, first)
    query = reasons.sql.query

    def claim_meanwhile(statement, **values):
        rows = query(statement, **values)
        assert statement is not reasons.STILL or bench.claim()
        return rows

    monkeypatch.setattr(reasons.sql, "query", claim_meanwhile)
    for seen in (second, Run.objects.get(pk=second.pk)):  # before and after its admission
        reasons.explain_runs([seen])
        assert seen.reason == ""


def test_a_mark_needs_a_reason_and_a_run_that_was_not_rerun(bench, failed):
    with pytest.raises(Refused, match="why"):
        control.mark(bench.user, failed, "b", "skipped", " ")
    control.rerun(bench.user, failed)
    with pytest.raises(Conflict, match="nothing runs twice"):
        control.mark(bench.user, failed, "b", "skipped", "why not")


def test_a_viewer_may_look_but_not_act_and_an_outsider_sees_nothing(bench, failed, django_user_model):
    viewer, outsider = (django_user_model.objects.create_user(name) for name in ("viewer", "outsider"))
    members.grant(bench.user, bench.project, Role.VIEWER, username="viewer")
    assert control.find(viewer, failed.pk) == failed
    with pytest.raises(Forbidden):
        control.rerun(viewer, failed)
    with pytest.raises(Forbidden):
        bulk.preview(viewer, "rerun", RunFilter())
    with pytest.raises(NotFound):
        control.find(outsider, failed.pk)
    assert filters.page(outsider, RunFilter(workflow=failed.workflow.path)).items == []


def test_a_bulk_run_starts_all_or_none_up_to_its_limit(bench, settings):
    one, two = bench.define(name="one"), bench.define(name="two")
    needy = bench.define(name="three", params={"day": {"type": "integer"}})
    with pytest.raises(Refused, match=r"three.*day"):
        bulk.start(bench.user, [one, needy])
    assert not Run.objects.exists()
    settings.BULK_RUN_LIMIT = 2
    with pytest.raises(Refused, match="At most 2"):
        bulk.start(bench.user, [one, two, needy])
    assert len(bulk.start(bench.user, [one, two, one])) == len(bench.drain()) == 2


def test_a_mass_rerun_does_what_its_preview_showed_once_and_at_its_pace(bench):
    workflow = bench.define(overlap="parallel")
    for _ in range(3):
        bench.start(workflow)
    bench.drain(fail={"a"})
    wanted = RunFilter(reason="BROKE")
    preview = bulk.preview(bench.user, "rerun", wanted)
    later = bench.start(workflow)
    bench.drain(fail={"a"})

    done = bulk.rerun(bench.user, wanted, up_to=preview.up_to, per_minute=1)
    assert preview.count == len(done.runs) == 3
    wait_for(lambda: timers.fire() and bench.drain())
    assert [bench.status(run) for run in done.runs] == ["succeeded", "queued", "queued"]
    assert bench.reasons(done.runs[1])[""].startswith("Throttled until")
    assert bulk.preview(bench.user, "rerun", wanted).runs == [later]


def test_a_mass_cancel_starts_none_of_the_runs_that_waited(bench):
    workflow = bench.define()
    for _ in range(4):
        bench.start(workflow)
    assert [run.status for run in bulk.cancel(bench.user, RunFilter()).runs] == ["cancelled"] * 4
    assert Run.objects.filter(admitted_at__isnull=False).count() == 1


def test_pages_of_runs_follow_each_other_without_a_gap(bench):
    workflow = bench.define(overlap="parallel")
    runs = [bench.start(workflow) for _ in range(5)]
    first = filters.page(bench.user, RunFilter(), limit=3)
    second = filters.page(bench.user, RunFilter(), first.next, limit=3)
    assert (first.items + second.items, second.next) == (runs[::-1], None)


def test_a_mass_cancel_and_rerun_ask_the_orm_no_more_for_many_runs_than_for_one(bench):
    def queries(count):
        workflow = bench.define({"a": [], "b": ["a"]}, name=f"of-{count}")
        for _ in range(count):
            bench.start(workflow)
        wanted = RunFilter(workflow=workflow.path)
        with CaptureQueriesContext(connection) as asked:
            assert len(bulk.cancel(bench.user, wanted).runs) == len(bulk.rerun(bench.user, wanted).runs) == count
        return len(asked)

    assert queries(1) == queries(5)


def test_a_mass_cancel_takes_a_parent_before_its_subflow_and_a_mass_rerun_leaves_inline_ones_out(bench):
    sub = {"kind": "subflow", "jobs": [{"name": "ask", "kind": "approval"}]}
    run = bench.start(bench.define({"sub": sub, "alert": {"needs": "sub", "when": "any_failed"}}))
    bench.work()
    assert bulk.cancel(bench.user, RunFilter(), part=bulk.Part(1)).runs == [run]
    assert bench.work() == []
    assert list(Run.objects.values_list("status", flat=True)) == ["cancelled"] * 2
    assert bulk.preview(bench.user, "rerun", RunFilter()).runs == [run]
