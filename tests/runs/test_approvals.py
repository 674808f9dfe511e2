import pytest

from hyperdrive.errors import Conflict, Forbidden, Refused
from hyperdrive.workspaces import members, places
from hyperdrive.workspaces.access import Role
from runs import control
from runs.approvals import deciding
from runs.approvals.models import Approval
from tests.runs.conftest import Bench
from tests.support import wait_for

GATED = [
    {"name": "ask", "kind": "approval", "message": "Load ${dt}?", "retries": 3},
    {"name": "job", "needs": "ask", "command": 'printf %s "${jobs.ask.approved_by}: ${jobs.ask.reason}"'},
]


def asked(live, run):
    return wait_for(
        lambda: [
            each for each in live.site.api("GET", "approvals?limit=1000").json["items"] if each["run"] == run["id"]
        ]
    )[0]


def test_an_approval_waits_in_the_inbox_and_records_who_and_why(live):
    run = live.start(GATED)
    assert asked(live, run)["question"] == f"Load {run['logical_time'][:10].replace('-', '')}?"
    assert str(run["id"]) in live.site.cli("approvals", check=True).stdout
    assert live.site.api("POST", f"runs/{run['id']}/jobs/ask/approve", {"reason": "checked"}).json["approved"]
    assert (live.finish(run)["status"], live.log(run)) == ("succeeded", "admin: checked")
    again = live.site.api("POST", f"runs/{run['id']}/jobs/ask/reject", {"reason": "no"})
    assert again.status == 409 and "already approved by admin" in again.text


def test_a_rejection_needs_a_reason_and_is_not_retried(live):
    asked(live, run := live.start(GATED))
    assert live.site.api("POST", f"runs/{run['id']}/jobs/ask/reject", {}).status == 422
    live.site.cli("approvals", "reject", run["id"], "ask", "--reason", "wrong day", check=True)
    ask, job = live.finish(run)["jobs"]
    assert ask["reason"].startswith("Rejected by ") and ask["reason"].endswith("(local): wrong day")
    assert (ask["attempts"], job["status"]) == (1, "upstream_failed")


def test_one_that_timed_out_or_was_cancelled_cannot_be_approved(live):
    late = live.start([GATED[0] | {"timeout": "300ms", "retries": 0}])
    asked(live, cancelled := live.start(GATED))
    live.site.api("POST", f"runs/{cancelled['id']}/cancel", {})
    assert [live.finish(run)["status"] for run in (late, cancelled)] == ["failed", "cancelled"]
    assert live.site.api("POST", f"runs/{cancelled['id']}/jobs/ask/approve", {}).status == 409
    waits = {each["run"] for each in live.site.api("GET", "approvals?limit=1000").json["items"]}
    assert not waits & {late["id"], cancelled["id"]}


@pytest.fixture
def people(admin, project, django_user_model):
    def person(name, role):
        members.grant(admin, project, role, username=django_user_model.objects.create_user(name).username)
        return django_user_model.objects.get(username=name)

    return person("operator", Role.OPERATOR), person("starter", Role.RELEASER), person("second", Role.RELEASER)


GUARDED = {"before": [], "ask": {"kind": "approval", "role": "releaser", "others_only": True}, "after": ["ask"]}


def test_it_takes_the_role_and_another_person_also_in_a_rerun(bench, people):
    operator, starter, second = people
    first = control.cancel(starter, control.start(starter, bench.define(GUARDED)).run)
    run = control.rerun(operator, first)
    job = run.jobs.get(name="ask")
    Approval.objects.create(run=run, job=job, question="", role=Role.RELEASER, others_only=True)
    assert [deciding.for_user(user).count() for user in people] == [0, 1, 1]
    for user, why in ((operator, "releaser role"), (starter, "someone other")):
        with pytest.raises(Forbidden, match=why):
            deciding.decide(user, run, job, True)
    with pytest.raises(Refused, match="NUL"):
        deciding.decide(second, run, job, True, "\0")
    assert deciding.decide(second, run, job, True).decided_by == "second"
    with pytest.raises(Conflict):
        deciding.decide(second, run, job, False, "no")


def test_it_names_no_end_to_its_wait_but_its_time_out_and_an_item_must_be_named(bench):
    run = bench.start(bench.define({"ask": {"kind": "approval"}, "each": {"kind": "approval", "for_each": ["a"]}}))
    bench.work()
    assert bench.reasons(run)["ask"].startswith("It waits for an approval")
    with pytest.raises(Refused, match="say which item"):
        deciding.decide(bench.user, run, run.jobs.get(name="each"), True)


def test_marking_it_or_leaving_it_out_takes_what_approving_does(bench, people):
    operator, starter, second = people
    workflow = bench.define(GUARDED, overlap="parallel")
    run = control.start(starter, workflow).run
    for user in (operator, starter):
        with pytest.raises(Forbidden):
            control.mark(user, run, "ask", "succeeded", "hurry")
        with pytest.raises(Forbidden):
            control.start(user, workflow, only=["after"])
    control.mark(second, run, "ask", "succeeded", "seen")
    bench.drain()

    part = control.start(operator, workflow, only=["before"]).run
    bench.drain()
    rerun = control.rerun(operator, part, from_job="after")
    assert bench.jobs(rerun) == {"before": "succeeded", "ask": "queued", "after": "pending"}


def test_marking_a_job_that_a_refused_approval_blocked_takes_what_approving_does(bench, people):
    operator, starter, second = people
    run = control.start(starter, bench.define(GUARDED | {"last": ["after"]})).run
    control.cancel_job(operator, run, "ask")
    bench.drain()
    for user in (operator, starter):
        with pytest.raises(Forbidden, match="ask"):
            control.mark(user, run, "after", "succeeded", "hurry")
    assert bench.drain() == []
    control.mark(second, run, "after", "succeeded", "seen")
    assert bench.drain() == ["last"]


def test_a_job_that_failed_after_its_approval_is_any_operators_to_mark(bench, people):
    operator, starter, _ = people
    run = control.start(starter, bench.define(GUARDED | {"last": ["after"]})).run
    bench.drain(fail=["after"])
    control.mark(operator, run, "after", "succeeded", "done by hand")
    assert bench.drain() == ["last"]


@pytest.mark.parametrize("fields", [{}, {"for_each": ["x"]}])
def test_an_approval_in_a_called_workflow_guards_the_job_that_calls_it(bench, people, fields):
    operator, starter, second = people
    bench.define(GUARDED, name="inner")
    bench.define({"in": {"kind": "subflow", "workflow": "inner"}}, name="middle")
    workflow = bench.define({"sub": {"kind": "subflow", "workflow": "middle", **fields}, "last": ["sub"]})
    run = control.start(starter, workflow).run
    with pytest.raises(Forbidden, match="approval ask"):
        control.start(operator, workflow, only=["last"])
    with pytest.raises(Forbidden, match="approval ask"):
        control.mark(operator, run, "sub", "succeeded", "before it begins")
    bench.work()
    if not fields:
        bench.define(name="inner")  # the version that is running still asks
    for user in (operator, starter):
        with pytest.raises(Forbidden, match="ask"):
            control.mark(user, run, "sub", "succeeded", "hurry")
    control.mark(second, run, "sub", "succeeded", "seen")
    assert "last" in bench.work()


def test_a_call_that_failed_after_its_approval_is_any_operators_to_mark(bench, people):
    operator, starter, second = people
    inner = bench.define(GUARDED, name="inner")
    run = control.start(starter, bench.define({"sub": {"kind": "subflow", "workflow": "inner"}, "last": ["sub"]})).run
    bench.work()
    deciding.decide(second, child := inner.runs.get(), child.jobs.get(name="ask"), True)
    bench.work(fail=["after"])
    control.mark(operator, run, "sub", "succeeded", "done by hand")
    assert bench.work() == ["last"]


def test_the_role_is_needed_on_the_project_of_the_called_workflow(bench, people, admin, project):
    other = places.create_project(admin, project.workspace, "other")
    Bench(admin, other).define({"ask": {"kind": "approval"}})
    run = bench.start(bench.define({"sub": {"kind": "subflow", "workflow": "default/other/flow"}}))
    with pytest.raises(Forbidden, match="where you have no role"):
        control.mark(people[2], run, "sub", "skipped", "hurry")
