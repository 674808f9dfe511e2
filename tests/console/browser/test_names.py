"""Names as users write them: long, and in their own letter case."""

from urllib.parse import quote
from uuid import uuid4

from playwright.sync_api import expect

from tests.support import wait_for

LISTS = "/ /workflows/ /runs/ /approvals/ /sensors/ /templates/ /audit/ /audit/access/ /workspaces/default/"
TABS = "./ grid/ sensors/ notifications/ source/ history/ history/compare/ edit/"


def test_no_page_is_wider_than_a_phone_however_long_its_names(stack, page):
    name = uuid4().hex * 3
    place = f"default/{name}"
    workflow = f"/workflows/{place}/{name}/"
    document = {
        "name": name,
        "description": name,
        "owner": name,
        "tags": [name],
        "sensors": [{"kind": "time", "name": name, "cron": "0 0 29 2 *"}],
        "jobs": [{"name": name, "kind": "approval", "message": name}],
    }
    template = {"kind": "template", "name": name, "job": {"kind": "noop"}}
    assert stack.api("POST", "projects", {"workspace": "default", "name": name}).status == 201
    assert stack.api("PUT", f"templates/{place}/{name}", template).status == 201
    assert stack.api("PUT", workflow.rstrip("/"), document).status == 201
    run = f"/runs/{stack.api('POST', f'{workflow}runs', {}).json['id']}"
    wait_for(lambda: stack.api("GET", run).json["jobs"][0]["status"] == "waiting")

    page.set_viewport_size({"width": 390, "height": 844})
    too_wide = []
    for address in (
        *LISTS.split(),
        *(workflow + tab for tab in TABS.split()),
        f"{run}/",
        f"/members/of/{place}/",
        f"/workbench/?project={place}",
        f"/admin/workspaces/project/?q={name}",
    ):
        assert page.goto(address).ok, address
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            too_wide.append(address)
    assert stack.api("POST", f"{run}/cancel", {}).status == 200
    assert too_wide == []


def test_a_job_keeps_the_case_of_its_name_in_the_banner_of_its_run(stack, page, define, start):
    run = start(define(uuid4().hex, {"name": "iOS export", "kind": "wait", "duration": "1h"}))
    wait_for(lambda: stack.api("GET", run.rstrip("/")).json["jobs"][0]["status"] == "waiting")
    assert stack.api("POST", f"{run}jobs/{quote('iOS export')}/cancel", {}).status == 200
    page.goto(run)
    expect(page.locator("#reason")).to_contain_text("iOS export: Cancelled by admin")
