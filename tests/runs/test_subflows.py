import json
import random
from datetime import UTC, datetime

import pytest

from hyperdrive import sql
from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import members, places
from runs import control, upkeep
from runs.engine import finishing, recovery, timers, waiting
from runs.models import JobRun, Run
from runs.outcomes import Failed
from sensors import due
from sensors.backfills import control as backfills
from sensors.backfills.planning import Ask
from tests.runs.live import Live
from tests.support import wait_for
from workflows import definitions


def call(workflow="child", **fields):
    return {"kind": "subflow", "workflow": workflow, **fields}


def inline(*jobs, **fields):
    return {"kind": "subflow", "jobs": [{"kind": "noop", **job} for job in jobs], **fields}


def say(name, text):
    return {"name": name, "kind": "shell", "command": f'echo "said={text}" >> $HYPERDRIVE_OUTPUT'}


def test_parameters_and_the_logical_time_go_in_and_outputs_come_out(bench):
    child = bench.define({"say": say("say", "${word} ${dt}")}, name="child", params={"word": "none"})
    jobs = {"all": call(params={"word": "${w}"}), "one": call(at="2020-02-02", outputs={"it": "<${jobs.say.said}>"})}
    run = bench.start(bench.define(jobs, params={"w": "$(x) ${dt}"}), at=datetime(2024, 3, 1, tzinfo=UTC))
    bench.work()
    assert [job.outputs for job in run.jobs.all()] == [{"said": "$(x) ${dt} 20240301"}, {"it": "<none 20200202>"}]
    assert list(child.runs.values_list("trigger", "parent", "dated")) == [("subflow", run.pk, True)] * 2


def test_inline_subflows_nest_and_see_the_parameters_and_the_item(bench):
    inner = {"name": "inner", **inline(say("say", "${region}-${item}-${own}"), params={"own": "x"})}
    run = bench.start(bench.define({"outer": inline(inner, for_each=["a", "b"])}, params={"region": "eu"}))
    bench.work()
    assert json.loads(run.jobs.get().outputs["said"]) == ["eu-a-x", "eu-b-x"]
    assert {"flow / outer [a]", "flow / outer [b] / inner"} <= {
        each.title for each in Run.objects.filter(workflow=None)
    }
    with pytest.raises(Conflict, match=f"Rerun its parent, run {run.pk}"):
        bench.rerun(run.children.first())


@pytest.mark.parametrize("overlap", ["skip", "coalesce", "replace", "queue"])
def test_a_subflow_queues_whatever_the_overlap_policy(bench, overlap):
    child = bench.define(name="child", overlap=overlap, max_waiting_runs=1)
    run = bench.start(bench.define({"each": call(for_each=[1, 2, 3, 4])}))
    assert bench.work() == ["a"] * 4
    assert (bench.status(run), {each.status for each in child.runs.all()}) == ("succeeded", {"succeeded"})


@pytest.mark.parametrize("job", [call(), inline({"name": "a"}, {"name": "b", "needs": "a"})])
def test_a_retry_and_a_rerun_go_on_where_the_child_failed(bench, job):
    bench.define({"a": [], "b": ["a"]}, name="child")
    run = bench.start(bench.define({"sub": job | {"retries": 1}}))
    assert bench.work(fail=["b"]) == ["a", "b", "b"]
    assert bench.reasons(run)[""] == f"sub: Run {run.children.latest('pk').pk} failed: b: broke"
    rerun = bench.rerun(run)
    assert bench.work() == ["b"]
    bench.rerun(rerun, from_job="sub")
    assert bench.work() == ["a", "b"]


def test_a_rerun_takes_the_child_that_someone_has_rerun_by_hand(bench):
    bench.define(name="child")
    run = bench.start(bench.define({"sub": call()}))
    bench.work(fail=["a"])
    bench.rerun(run.children.get())
    bench.work(hold=["a"])
    rerun = bench.rerun(run)
    assert bench.work() == []
    bench.finish(bench.held["a"])
    assert (bench.work(), bench.status(rerun)) == ([], "succeeded")


@pytest.mark.parametrize("how", ["cancel", "timeout"])
def test_cancel_and_time_out_reach_through_every_level_and_wait_for_it(bench, how):
    child = bench.define(name="child")
    run = bench.start(bench.define({"sub": inline({"name": "in", **call()}, timeout="1h")}))
    bench.work(hold=["a"])
    assert f"Waits for run {run.children.get().pk}" in bench.reasons(run)["sub"]
    if how == "cancel":
        control.cancel(bench.user, run)
    else:
        run.jobs.get().tries.update(started_at=datetime(2020, 1, 1, tzinfo=UTC))
        run.jobs.update(wake_at=datetime(2020, 1, 1, tzinfo=UTC))
        timers.fire()
    bench.work()
    assert (child.runs.get().stopping, bench.status(run)) == (True, "running")
    bench.finish(bench.held["a"], Failed("Stopped"))
    bench.work()
    assert [each.status for each in Run.objects.order_by("pk")][1:] == ["cancelled", "cancelled"]
    assert (bench.status(run), run.reason) == {
        "cancel": ("cancelled", "Cancelled by admin"),
        "timeout": ("failed", "sub: Timed out after 1h"),
    }[how]


def test_a_child_starts_exactly_once_whichever_step_is_lost_or_repeated(bench, monkeypatch):
    child, report = bench.define(name="child", overlap="parallel"), waiting.report
    workflow = bench.define({"sub": call(for_each=[1, 2], retries=100)})
    for seed in range(15):
        chance, run, zombies = random.Random(seed), bench.start(workflow), []
        # The process that finished a child may die before it tells the parent.
        monkeypatch.setattr(waiting, "report", lambda run, luck=chance: luck.random() < 0.5 and report(run))
        while bench.status(run) in ("queued", "running"):
            if zombies and chance.random() < 0.3:
                bench.finish(zombie := zombies.pop(), bench.task(zombie).perform())
            elif not (claim := bench.claim() or bench.claim(bench.poller)):
                recovery.sweep()
            elif claim.row.item > 0 and chance.random() < 0.5:
                for _ in range(chance.randint(0, 2)):
                    bench.task(claim).perform()
                with sql.transaction() as batch:
                    finishing.lose(batch, JobRun.objects.get(pk=claim.id), "gone")
                zombies.append(claim)
            else:
                bench.finish(claim, bench.task(claim).perform())
        assert (run.status, child.runs.filter(parent=run).count()) == ("succeeded", 2)


def test_recursion_is_refused_on_saving_and_in_a_run_of_an_older_version(bench):
    with pytest.raises(Refused, match="as subflows for ever: flow -> flow"):
        bench.define({"sub": inline({"name": "in", **call("flow")})})
    run = bench.start(bench.define({"sub": call()}))
    with pytest.raises(Refused, match="as subflows for ever"):
        bench.define({"back": call("flow")}, name="child")
    bench.define()
    bench.define({"back": call("flow")}, name="child")
    bench.work()
    assert "would so run itself for ever" in bench.reasons(run)[""]


@pytest.mark.parametrize("sensor_first", [True, False])
def test_a_loop_through_a_sensor_and_a_subflow_is_refused(bench, sensor_first):
    steps = [
        lambda: bench.define({"sub": call("middle")}, sensors=[{"kind": "workflow", "workflow": "child"}]),
        lambda: bench.define({"sub": call()}, name="middle"),
    ]
    steps[not sensor_first]()
    with pytest.raises(Refused, match="start each other for ever"):
        steps[sensor_first]()


@pytest.mark.parametrize("downstream", [False, True])
def test_the_children_of_a_backfill_start_workflows_only_if_asked(bench, downstream):
    bench.define(name="child")
    after = bench.define(name="after", sensors=[{"kind": "workflow", "workflow": "child"}])
    workflow = bench.define({"sub": inline({"name": "in", **call()})})
    backfills.start(bench.user, workflow, Ask(first="2024-01-01", last="2024-01-01", every="1d", downstream=downstream))
    assert bench.work() == ["a"]
    upkeep.announce()
    due.step()
    assert after.runs.count() == downstream


def test_a_subflow_needs_the_right_to_run_its_target_and_hides_no_command(bench, django_user_model):
    other = places.create_project(bench.user, bench.project.workspace, "other")
    user = django_user_model.objects.create_user("ann")
    members.grant(bench.user, bench.project, members.parse_role("releaser"), username="ann")

    def save(*jobs):
        document = {"name": "flow", "jobs": [{"name": "sub", **inline(*jobs)}]}
        return definitions.save(user, bench.project, json.dumps(document))

    far = {"name": "in", **call("default/other/child")}
    with pytest.raises(NotFound):
        save(far)
    members.grant(bench.user, other, members.parse_role("viewer"), username="ann")
    with pytest.raises(Forbidden, match="runs default/other/child"):
        save(far)
    members.grant(bench.user, other, members.parse_role("operator"), username="ann")
    run = bench.start(save(far).workflow)
    bench.work()
    assert "There is no workflow default/other/child" in bench.reasons(run)[""]
    for job in (say("say", "x"), {"name": "look", "evidence": "/etc/passwd"}):
        with pytest.raises(Forbidden, match="Only an administrator"):
            save(job)


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        ({"kind": "subflow"}, "either a workflow or jobs"),
        (call(pool="db"), "takes no pool slots"),
        (call(params={"key": "${secrets.key}"}), "would be shown"),
        (inline({"name": "a", "needs": "b"}), r"jobs\[sub\].jobs\[a\].needs.*no job 'b'"),
        (inline({"name": "a", "retrys": 1}), "did you mean 'retries'"),
        (inline({"name": "a"}, outputs={"x": "${jobs.b.x}"}), "no job 'b'"),
    ],
)
def test_what_cannot_work_is_refused_on_saving(bench, job, cause):
    with pytest.raises(Refused, match=cause):
        bench.define({"sub": job})


def test_a_detached_run_leaves_its_workflow_alone_and_can_borrow_outputs(bench):
    workflow = bench.define({"a": say("a", "1"), "b": say("b", "${jobs.a.said}2") | {"needs": "a"}})
    earlier = bench.start(workflow)
    bench.work()
    bench.start(workflow)
    bench.work(hold=["a"])
    run = control.start_detached(
        bench.user, bench.project, workflow.document, title="t", only=["b"], outputs_of=earlier
    )
    bench.work()
    assert (bench.status(run), run.jobs.get(name="b").outputs) == ("succeeded", {"said": "12"})
    assert workflow.runs.count() == 2


def test_one_slot_finishes_nested_subflows_and_a_receiver_that_waits_for_a_later_sender(installation):
    installation.seeded().up("--workers", "1")
    live = Live(installation)
    event = {"topic": "stock", "event": "ready"}
    child = live.define([{"name": "hear", "kind": "receive_event", **event}]).rpartition("/")[2]
    run = live.start([{"name": "outer", **inline({"name": "inner", **call(child)})}])
    wait_for(lambda: any("stock" in each["reason"] for each in installation.api("GET", "runs").json["items"]))
    live.start([{"name": "sub", **inline({"name": "tell", "kind": "send_event", "body": "hello", **event})}])
    done = live.finish(run)
    assert (done["status"], done["jobs"][0]["outputs"]["body"]) == ("succeeded", "hello")


def test_an_output_may_be_the_status_of_one_of_its_jobs(bench):
    inner = [{"name": "a", "kind": "noop", "condition": "1 == 2"}]
    run = bench.start(bench.define({"sub": {"kind": "subflow", "jobs": inner, "outputs": {"a": "${jobs.a._status}"}}}))
    bench.work()
    assert run.jobs.get().outputs == {"a": "skipped"}


def turned_round(bench, **fields):
    """A run of `flow` that is about to call `child`, and one of `child` that is about to call `flow`."""
    bench.define(name="child", **fields)
    old = bench.start(bench.define({"sub": inline({"name": "in", **call()})}, **fields))
    bench.define(**fields)
    return old, bench.start(bench.define({"back": call("flow")}, name="child", **fields))


def test_of_two_runs_that_wait_for_each_other_one_fails_and_the_other_goes_on(bench):
    old, new = turned_round(bench)
    bench.work()
    assert (bench.status(old), bench.status(new)) == ("failed", "succeeded")
    assert f"It could never begin: it waits for run {new.pk}" in old.reason
    assert not Run.objects.filter(finished_at=None).exists()


@pytest.mark.parametrize("limit", [1, 2])
def test_runs_wait_on_while_a_place_can_come_free_and_not_once_a_release_takes_it_away(bench, limit):
    bench.define({"slow": []}, name="child", max_active_runs=2)
    old = bench.start(bench.define({"first": [], "sub": call(needs="first")}))
    bench.start(definitions.find(bench.user, "default/default/child"))
    bench.define()
    new = bench.start(bench.define({"back": call("flow")}, name="child", max_active_runs=2))
    bench.work(hold=["slow"])
    assert (bench.status(old), bench.status(new)) == ("running", "running")
    bench.define({"other": []}, name="child", max_active_runs=limit)
    bench.work()
    assert bench.status(old) == ("running" if limit == 2 else "failed")
    bench.finish(bench.held["slow"])
    bench.work()
    assert not Run.objects.filter(finished_at=None).exists()
    assert ("It could never begin" in bench.reasons(old)[""]) == (limit == 1)


def test_a_circle_through_the_previous_instant_is_broken_too(bench):
    in_order = {"name": "child", "overlap": "parallel", "wait_for_previous": True}
    old = bench.start(bench.define({"sub": call()}), at=datetime(2024, 3, 2, tzinfo=UTC))
    bench.define()
    new = bench.start(bench.define({"back": call("flow")}, **in_order), at=datetime(2024, 3, 1, tzinfo=UTC))
    bench.work()
    assert f"It could never begin: it waits for run {old.pk}" in bench.reasons(new)[""]
    assert bench.status(new) == "failed"
