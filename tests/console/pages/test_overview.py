from datetime import timedelta

import pytest
from django.utils import timezone

from console.overview import throughput
from console.runs import many
from hyperdrive import sql
from hyperdrive.workspaces import places
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry
from runs import control
from runs.approvals.models import Approval
from runs.archive import moving
from runs.models import JobRun, Run
from runs.triage import failures
from runs.triage.models import Failure
from workflows import definitions

HTMX = {"HX-Request": "true"}


def groups(client):
    return client.get("/").context["groups"]


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("load: Exit status 1: no partition 20270101", "fetch: Exit status 1: no partition 20270102", True),
        ("a: Query 5f3e9c1a-77b2-4c1d-9e0f-2ab4c6d8e0f1 failed", "a: Query 0badcafe-1111-4abc-8def-00a failed", True),
        ("Timed out after 1h", "Timed out after 2h", True),
        ("load: Exit status 1", "load: Exit status 1", True),
        ("load: Exit status 1", "fetch: Exit status 1", False),
        ("load: Exit status 1: stopped", "load: Exit status 137: stopped", False),
        ("call: HTTP 404", "call: HTTP 503", False),
        ("load: Exit status 1: disk full", "load: Exit status 1: no such table", False),
    ],
)
def test_failures_are_grouped_by_what_is_not_incidental(client, admin, define, one, other, alike):
    for name, reason in ("a", one), ("b", other):
        run = control.start(admin, define(name)).run
        Run.objects.filter(pk=run.pk).update(status="failed", reason=reason, finished_at=timezone.now())
    assert [(group.count, group.workflows) for group in groups(client)] == ([(2, 2)] if alike else [(1, 1)] * 2)


def test_a_group_is_acknowledged_with_a_note_and_a_later_failure_shows_again(client, client_as, define, fail):
    workflow = define()
    seen, other = [fail(workflow, "disk full") for _ in range(2)], fail(workflow, "no table")
    path = f"/runs/acknowledge/?group={groups(client)[1].key}"
    up_to = client.get(path).context["form"]["up_to"].initial
    later = fail(workflow, "disk full")
    assert client_as(Role.VIEWER).post(path, {"up_to": up_to, "note": "mine"}).status_code == 403
    assert client.post(path, {"up_to": up_to, "note": " "}).status_code == 422
    client.post(path, {"up_to": up_to, "note": "<b>Storage</b> is on it"})

    assert [group.runs for group in groups(client)] == [[later], [other]]
    for page in "/", "/failures/", f"/runs/{seen[0].pk}/":
        assert "&lt;b&gt;Storage&lt;/b&gt; is on it" in client.get(page).text
    assert AuditEntry.objects.get(action="run.acknowledge").detail["runs"] == [run.pk for run in seen]
    assert client.get("/").context["counts"]["failing"] == 1


def test_an_action_that_someone_else_has_done_meanwhile_does_nothing(client, admin, define, fail):
    run = fail(define())
    failures.acknowledge(admin, run, "first")
    assert client.post("/runs/acknowledge/?status=failed", {"up_to": run.pk, "note": "second"}).url == "/runs/"
    assert Failure.objects.get().note == "first"


def test_the_last_result_outlives_its_archival(client, define, fail):
    run = fail(define())
    with sql.transaction() as batch:
        moving.archive(batch, [run.pk])
    context = client.get("/").context
    assert (context["counts"]["failing"], context["groups"]) == (1, [])
    assert f'href="/runs/{run.pk}/"' in client.get("/workflows/").text
    assert f'href="/runs/{run.pk}/"' in client.get("/runs/?archived=on").text
    assert "Archived" in client.get(f"/runs/{run.pk}/?view=timeline").text
    assert client.get("/runs/rerun/?archived=on").status_code == 422


def test_only_a_failed_run_is_acknowledged(client, admin, define):
    run = control.start(admin, define()).run
    assert client.post(f"/runs/{run.pk}/acknowledge/", {"note": "why"}).status_code == 409


def test_a_failure_leaves_the_list_when_it_is_rerun_marked_or_its_workflow_deleted(client, admin, define, fail):
    rerun, marked, deleted = (fail(define(name)) for name in "abc")
    assert groups(client)[0].count == 3
    control.rerun(admin, rerun)
    control.mark(admin, marked, "first", "skipped", "done by hand")
    definitions.delete(admin, deleted.workflow)
    assert groups(client) == []


def test_an_old_failure_stays_only_while_it_is_its_workflows_last_result(client, define, fail):
    monthly, recovered, recent = fail(define("monthly")), fail(define("recovered")), fail(define("recent"))
    for run in recovered, recent:
        Run.objects.filter(pk=fail(run.workflow).pk).update(status="succeeded")
    Failure.objects.exclude(pk=recent.pk).update(failed_at=timezone.now() - timedelta(days=8))
    failures.tidy()
    assert groups(client)[0].runs == [recent, monthly]
    assert [each.name for each in client.get("/workflows/?state=failing").context["workflows"]] == ["monthly"]


def test_a_mass_rerun_goes_part_by_part_at_one_pace_and_past_refusals(client, admin, define, fail, monkeypatch):
    monkeypatch.setattr(many, "AT_A_TIME", 2)
    workflow, gone = define(), define("gone")
    runs = [fail(gone), fail(gone), *(fail(workflow) for _ in range(4))]
    definitions.delete(admin, gone)
    sent, progress = {"up_to": runs[-1].pk, "per_minute": 1}, []
    while "HX-Redirect" not in (response := client.post("/runs/rerun/?status=failed", sent, headers=HTMX)):
        sent = response.context["carried"]
        progress.append((response.context["handled"], response.context["total"]))
    assert progress == [(2, 6), (4, 6)]
    reruns = list(Run.objects.exclude(rerun_of=None).order_by("pk"))
    assert [run.rerun_of for run in reruns] == runs[2:]
    assert [run.not_before - reruns[0].not_before for run in reruns] == [timedelta(minutes=n) for n in range(4)]
    assert "Made reruns of 4 runs. Left out 2." in client.get("/runs/").text


def test_a_mass_cancel_goes_part_by_part(client, admin, define, monkeypatch):
    monkeypatch.setattr(many, "AT_A_TIME", 2)
    workflow = define()
    runs = [control.start(admin, workflow).run for _ in range(4)]
    first = client.post("/runs/cancel/?workflow=sales", {"up_to": runs[2].pk}, headers=HTMX)
    assert Run.objects.filter(status="cancelled").count() == 2
    client.post("/runs/cancel/?workflow=sales", first.context["carried"], headers=HTMX)
    assert list(Run.objects.exclude(status="cancelled")) == [runs[3]]


def test_the_workspace_in_the_header_narrows_lists_and_what_is_done_to_them(client, admin, define, fail):
    far = places.create_project(admin, places.create_workspace(admin, "far"), "away")
    near = fail(define("near-by", "sensors: [{kind: time, cron: '0 * * * *'}]\n"))
    away = fail(definitions.copy(admin, near.workflow, far, "far-off").workflow)
    client.cookies["workspace"] = far.workspace.pk
    for path in "/", "/failures/", "/workflows/", "/runs/", "/sensors/":
        text = client.get(path).text
        assert "far-off" in text, path
        assert "near-by" not in text, path
    assert "near-by" in client.get("/runs/?project=default/default").text
    client.post("/runs/rerun/?status=failed", {"up_to": away.pk, "per_minute": 60})
    assert [run.rerun_of for run in Run.objects.exclude(rerun_of=None)] == [away]


@pytest.mark.parametrize("cookie", ["hidden", "x", "9" * 30, "²"])
def test_a_workspace_that_cannot_be_chosen_narrows_nothing(client_as, admin, define, cookie):
    define()
    viewer = client_as(Role.VIEWER)
    viewer.cookies["workspace"] = places.create_workspace(admin, "secret-space").pk if cookie == "hidden" else cookie
    text = viewer.get("/workflows/").text
    assert "sales" in text
    assert "secret-space" not in text


def test_the_chart_counts_a_day_or_a_shorter_time_when_there_are_too_many_runs(client, define, fail, monkeypatch):
    workflow = define()
    for minutes in 25 * 60, 600, 590, 30, 0:
        Run.objects.filter(pk=fail(workflow).pk).update(created_at=timezone.now() - timedelta(minutes=minutes))
    chart = client.get("/").context["chart"]
    assert (chart["period"], chart["totals"]) == ("24 hours", [("failed", "failed", 4)])
    assert sum(len(client.get(column["href"]).context["runs"]) for column in chart["columns"]) == 4
    monkeypatch.setattr(throughput, "MOST_COUNTED", 3)
    chart = client.get("/").context["chart"]
    assert (chart["period"], chart["totals"]) == ("4 hours", [("failed", "failed", 2)])


def test_the_overview_links_an_approval_to_the_item_that_asks(client, admin, define):
    run = control.start(admin, define()).run
    job = run.jobs.get(name="first")
    JobRun.objects.filter(pk=job.pk).update(item=3)
    Approval.objects.create(run=run, job=job, question="Pay it?", role=Role.OPERATOR, others_only=False)
    text = client.get("/").text
    assert f'href="/runs/{run.pk}/?job=first&amp;item=3">Pay it?' in text
    assert [each["title"] for each in client.get("/").context["approvals"]] == ["sales"]
    Approval.objects.update(question="")
    assert 'item=3">first</a>' in client.get("/").text
