from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from console import paging
from console.times import span
from hyperdrive.workspaces import places, tokens
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.scoped_admin import ScopedAdmin
from runs import control, pools
from runs.models import Run
from runs.triage import failures
from workflows import activation, definitions, job_templates

HOURLY = "sensors: [{kind: time, cron: '0 * * * *'}]\n"
PAGES = """
    / /failures/ /search/?q=w /search/?q=p /workflows/ /workflows/?state=failing /workflows/?sort=next /runs/
    /runs/rerun/?status=failed /runs/acknowledge/?status=failed /templates/ /components/ /rules/ /pools/ /tokens/
    /audit/ /workspaces/ /workspaces/default/ /sensors/ /sensors/calendars/ /approvals/ /topics/ /late/ /notifications/
    /admin/workflows/workflow/ /admin/workflows/template/ /admin/workflows/version/ /admin/workspaces/project/
    /admin/workspaces/auditentry/ /admin/workspaces/token/
""".split()  # noqa: SIM905
TABS = ["", "grid/", "trends/", "dependencies/", "sensors/", "backfills/", "history/", "source/", "notifications/"]


def names(response):
    return [workflow.name for workflow in response.context["workflows"]]


@pytest.mark.parametrize("role", [None, Role.ADMIN])
def test_a_page_takes_as_many_queries_for_many_rows_as_for_few(client, client_as, admin, project, define, fail, role):
    viewer = client_as(role) if role else client

    def add(numbers):
        for number in numbers:
            workflow = define(f"w{number}", HOURLY.replace("]", ", {kind: workflow, workflow: hub}]"))
            fail(workflow, f"cause {'x' * number}")
            failures.acknowledge(admin, fail(workflow), f"note {number}")
            control.start(admin, workflow)
            job_templates.save(admin, project, f"{{kind: template, name: t{number}, job: {{retries: 1}}}}")
            pools.save(admin, project.workspace, f"p{number}", 1)
            places.create_project(admin, project.workspace, f"project{number}")
            tokens.issue(admin, admin, f"token{number}")

    def counts(jobs):
        hub = define("hub", "".join(f"  - {{name: j{number}, kind: noop}}\n" for number in range(jobs)) + HOURLY)
        Run.objects.filter(pk=fail(hub).pk).update(status="succeeded")
        run = fail(hub)
        paths = [*PAGES, *(f"/workflows/default/default/hub/{tab}" for tab in TABS)]
        return {path: count(path) for path in paths} | {
            view: count(f"/runs/{run.pk}/?view={view}") for view in ("graph", "timeline")
        }

    def count(path):
        viewer.get(path)  # plans are cached from then on
        with CaptureQueriesContext(connection) as queries:
            assert viewer.get(path).status_code == 200
        return len(queries)

    add([0])
    few = counts(1)
    add(range(1, 6))
    assert counts(8) == few


def test_workflows_page_by_name_without_losing_namesakes(client, admin, project, define, monkeypatch):
    monkeypatch.setattr(paging, "PAGE", 2)
    other = places.create_project(admin, project.workspace, "other")
    for name in "a", "b #1", "c":
        definitions.copy(admin, define(name), other, name)
    define("0")
    seen, cursor = [], ""
    while cursor is not None:
        response = client.get("/workflows/", {"cursor": cursor})
        seen, cursor = seen + names(response), response.context["next"]
    assert seen == ["0", "a", "a", "b #1", "b #1", "c", "c"]


def test_workflows_are_found_by_word_tag_and_state(client, admin, define, fail):
    fail(define("sales", "tags: [money]\nowner: Finance\n"))
    activation.pause(admin, [define("stock")], "moving house")
    definitions.delete(admin, define("old"))
    for query, found in {
        "q=finance+SAL": ["sales"],
        "owner=fin": ["sales"],
        "tag=money": ["sales"],
        "state=failing": ["sales"],
        "state=paused": ["stock"],
        "state=deleted": ["old"],
        "q=nothing": [],
    }.items():
        assert names(client.get(f"/workflows/?{query}")) == found, query
    assert "moving house" in client.get("/workflows/").text


@pytest.mark.parametrize(
    ("sort", "expected"), [("run", ["a", "c", "b", "d"]), ("next", ["c", "b", "a", "d"]), ("changed", list("dcba"))]
)
def test_workflows_are_sorted_and_paged_by_key(client, define, fail, monkeypatch, sort, expected):
    monkeypatch.setattr(paging, "PAGE", 1)
    a, _, c, _ = define("a"), define("b", HOURLY), define("c", HOURLY), define("d")
    c.sensors.update(next_fire_at=datetime(2020, 1, 1, tzinfo=UTC))
    fail(c)
    fail(a)
    seen, cursor = [], ""
    while cursor is not None:
        response = client.get("/workflows/", {"cursor": cursor, "sort": sort})
        seen, cursor = seen + names(response), response.context["next"]
    assert seen == expected


def test_a_workflow_stops_failing_with_its_next_success(client, admin, define, fail):
    workflow = define()
    fail(workflow, "disk full")
    control.start(admin, workflow)
    assert client.get("/").context["counts"]["failing"] == 1
    Run.objects.filter(pk=fail(workflow).pk).update(status="succeeded")
    assert client.get("/").context["counts"]["failing"] == 0


def test_runs_are_filtered_by_the_address(client, admin, define, fail):
    failed, queued = fail(define("sales"), "disk full"), control.start(admin, define("stock")).run
    for query, found in {
        "status=failed": [failed],
        "status=failed&status=queued": [queued, failed],
        "workflow=stock": [queued],
        "workflow=default/default/sales": [failed],
        "reason=DISK": [failed],
        "until=1+Jan+2020": [],
    }.items():
        assert client.get(f"/runs/?{query}").context["runs"] == found, query


@pytest.mark.parametrize(
    ("query", "cause"),
    [("since=03/04/2027", "ambiguous"), ("workflow=nope", "no workflow nope"), ("status=gone", "valid choice")],
)
def test_a_wrong_filter_says_why_and_selects_nothing(client, define, fail, query, cause):
    fail(define())
    response = client.get(f"/runs/?{query}")
    assert cause in response.text
    assert "runs" not in response.context
    assert client.post(f"/runs/rerun/?{query}", {"up_to": 10**9, "per_minute": 60}).status_code == 422
    assert Run.objects.count() == 1


@pytest.mark.parametrize("path", ["workflows/?cursor=x", "runs/?cursor=x", "workflows/?q=%00", "tokens/?cursor=1e99"])
def test_a_broken_address_is_refused(client, project, path):
    assert client.get(f"/{path}").status_code == 422


def test_the_search_box_jumps_to_the_one_match_or_lists_several(client, admin, project, define):
    run = control.start(admin, define("sales eu")).run
    define("sales us")
    define("sales eu 2")
    job_templates.save(admin, project, "{kind: template, name: spark sales, job: {retries: 1}}")
    for text, address in {
        f"#{run.pk}": f"/runs/{run.pk}/",
        "us sales": "/workflows/default/default/sales%20us/",
        "Sales EU": "/workflows/default/default/sales%20eu/",
        "spark sa": "/templates/default/default/spark%20sales/",
        "pools": "/pools/",
    }.items():
        assert client.get("/search/", {"q": text}).url == address
    found = client.get("/search/", {"q": "sales"}).context["matches"]
    assert [match.name for match in found] == ["sales eu", "sales eu 2", "sales us", "spark sales"]
    assert "Nothing matches" in client.get("/search/", {"q": "9" * 40}).text


def test_the_search_box_offers_nothing_that_is_hidden(client_as, admin, define):
    run = control.start(admin, define("sales")).run
    outsider = client_as(None)
    for text in "sales", "default", "audit", str(run.pk):
        assert outsider.get("/search/", {"q": text, "suggest": ""}).context["matches"] == []


def test_the_empty_overview_teaches_those_who_can_act(client, client_as):
    assert "hyperdrive apply" in client.get("/").text
    assert "needs the editor role" in client_as(Role.VIEWER).get("/").text
    assert "You are in no project" in client_as(None).get("/").text


@pytest.mark.parametrize(("zone", "shown"), [("Asia/Tokyo", "12:00"), ("../etc/passwd", "03:00")])
def test_times_are_in_the_viewers_zone_with_utc_at_hand(client, admin, define, zone, shown):
    control.start(admin, define(), at=datetime(2027, 1, 2, 3, tzinfo=UTC))
    client.cookies["zone"] = zone
    assert f'2027-01-02 03:00:00 UTC">2027-01-02 {shown}:00</time>' in client.get("/runs/").text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(0.0042, "4 ms"), (59.99, "59.9 s"), (61, "1 min 1 s"), (3660, "1 h 1 min"), (90000, "1 d 1 h")],
)
def test_a_duration_has_at_most_two_units(seconds, text):
    assert span(timedelta(seconds=seconds)) == text


def test_the_admin_pages_through_every_workflow_once_and_in_order(client, define, monkeypatch):
    monkeypatch.setattr(ScopedAdmin, "list_per_page", 2)
    for name in "daceb":
        define(name)
    pages = [client.get(f"/admin/workflows/workflow/?p={number}").context["cl"].result_list for number in (1, 2, 3)]
    assert [[row.name for row in page] for page in pages] == [["a", "b"], ["c", "d"], ["e"]]
