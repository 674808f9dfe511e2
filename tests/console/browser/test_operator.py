"""What someone who is paged at night does: see what broke, find out why, and mend it."""

import re
from uuid import uuid4

from playwright.sync_api import expect

from console.runs.many import AT_A_TIME
from tests.console.browser.test_journeys import confirm, status, until


def word():
    """Unlike any other test's, and without the digits that do not count in a cause."""
    return uuid4().hex[:8].translate(str.maketrans("0123456789abcdef", "ghijklmnopqrstuv"))


def test_failures_of_one_cause_are_rerun_together_and_others_acknowledged(page, define, start, accessible, tmp_path):
    outage, other = word(), word()
    command = f"[ -e {tmp_path / 'mended'} ] || {{ echo {outage} refused run ${{run_id}}; exit 2; }}"
    total = AT_A_TIME + 3  # more than one request of the dialog takes, so that it shows its progress
    for name, count in ("night-a", AT_A_TIME), ("night-b", 3):
        path = define(name, {"name": name, "command": command}, overlap="parallel")
        for _ in range(count):
            start(path)
    start(define("night-c", {"name": "load", "command": f"echo {other}; false"}))
    page.goto("/failures/")
    group = page.locator(".failure", has_text=outage)
    expect(group).to_contain_text(f"All {total} in 2 workflows")
    page.locator(".failure", has_text=other).get_by_role("link", name="Acknowledge").click()
    page.get_by_label("Note").fill("The supplier knows")
    accessible()
    confirm(page, "Acknowledge 1 run")
    expect(page.locator("#acknowledged")).to_contain_text("The supplier knows")
    expect(page.locator(".failure", has_text=other)).to_have_count(0)

    (tmp_path / "mended").touch()
    group.get_by_role("link", name="Rerun").click()
    page.get_by_label("Start at most this many a minute").fill("60000")
    held = []
    page.route(
        "**/runs/rerun/*",
        lambda route: held.append(route) if "past=&" not in route.request.post_data else route.continue_(),
    )
    confirm(page, f"Rerun {total} runs")
    expect(page.locator("#dialog")).to_contain_text(f"{AT_A_TIME} of {total}")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator(".toasts")).to_contain_text(f"Made reruns of {total} runs")
    expect(group).to_have_count(0)
    page.goto("/")
    accessible()


def test_a_broken_release_is_traced_from_the_search_box_to_its_log(page, define, start, stack, accessible):
    def release(table):
        paint = r"printf '\033[31mERROR\033[0m \033[38;5;208mno table\033[0m %s\n'"
        load = f"seq 3; [ {table} = sales ] || {{ {paint} {table}; exit 1; }} && echo ${{secrets.traced}} ${{region}}"
        jobs = [{"name": "fetch", "command": "true"}, {"name": "load", "needs": ["fetch"], "command": load}]
        return define("traced 売上", *jobs, params={"region": "eu"})

    stack.api("PUT", "secrets/default/default/traced", {"value": "hunter2-hunter2"})
    page.goto(start(release("sales")))
    expect(status(page)).to_have_text("Succeeded")
    start(release("sails"))

    page.keyboard.press("/")
    page.keyboard.insert_text("traced")
    expect(page.locator("#found a")).to_have_text([re.compile("traced 売上")])
    accessible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Grid").click()
    expect(page.locator("a.cell.failed")).to_have_count(1)
    accessible()
    page.get_by_role("link", name="Trends").click()
    expect(page.locator(".figures")).to_contain_text("50%")
    accessible()
    page.go_back()
    page.locator("a.cell.failed").click()

    expect(page.locator("#cause")).to_contain_text("ERROR no table sails")
    expect(page.locator("#changes")).to_contain_text("now version 2 by admin")
    expect(page.locator("#changes ins")).to_contain_text("sails = sales")
    expect(page.locator("#job mark")).to_have_text(["***", "eu"])
    assert "hunter2" not in page.content()
    expect(page.locator(".log")).to_have_text("1\n2\n3\nERROR no table sails")
    colours = page.locator(".log, .log .fg").evaluate_all("all => all.map(each => getComputedStyle(each).color)")
    assert len(set(colours)) == 3
    page.get_by_label("Search the log").fill("error NO")
    expect(page.locator(".matches tr")).to_have_text("4ERROR no table sails")
    accessible()
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator("#critical-path")).to_contain_text("fetch → load")
    accessible()


def test_a_long_log_is_followed_in_colour_and_read_from_its_start(page, define, start, tmp_path):
    talk = rf"echo first; seq 30000; printf '\033[3'; {until(tmp_path / 'go')}; echo 2mgreen; {until(tmp_path / 'end')}"
    run = start(define("long-log", {"name": "talk", "command": talk}))
    page.goto(run)
    expect(page.locator(".log")).to_contain_text("30000")
    page.reload()
    expect(page.locator(".log")).to_contain_text("This is the end of the log")
    (tmp_path / "go").touch()
    expect(page.locator(".log .fg")).to_have_text("green")
    (tmp_path / "end").touch()
    page.get_by_role("button", name="Show it from the start").click()
    expect(page.locator(".log")).to_contain_text(re.compile(r"^first\n1\n[\d\n]*30000\ngreen\n$"))
    assert page.locator(".log").evaluate("log => log.scrollTop") == 0


def test_one_item_is_found_and_rerun_on_a_phone(page, define, start, accessible, tmp_path):
    command = f"echo closing ${{item}}; [ ${{item}} != 東京 ] || [ -e {tmp_path / 'mended'} ]"
    child = define("phone-child", {"name": "each", "for_each": ["eu", "東京", "us"], "command": command})
    parent = start(define("phone-parent", {"name": "call", "kind": "subflow", "workflow": "phone-child"}))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(parent)
    expect(status(page)).to_have_text("Failed")
    page.goto(f"{child}dependencies/")
    expect(page.locator(".node")).to_contain_text(["phone-child", "phone-parent"])
    accessible()
    page.goto(child)
    page.locator("#recent a.name").click()
    expect(page.locator("#run-facts a", has_text="#")).to_have_attribute("href", parent)

    page.goto(start(child))
    expect(status(page)).to_have_text("Failed")
    page.locator("#items").get_by_role("link", name="東京").click()
    expect(page.locator(".log")).to_have_text("closing 東京")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    accessible()
    (tmp_path / "mended").touch()
    page.get_by_role("link", name="Rerun from here").click()
    expect(page.locator("#dialog")).to_contain_text("each [東京] and all that follows it")
    confirm(page, "Rerun")
    expect(status(page)).to_have_text("Succeeded")


def test_the_workspace_switcher_narrows_the_lists_until_it_is_cleared(page, define, stack, accessible):
    define("switch-here", {"name": "a", "kind": "noop"})
    stack.api("POST", "workspaces", {"name": "switched-to"})
    stack.api("POST", "projects", {"workspace": "switched-to", "name": "p"})
    stack.api(
        "PUT", "workflows/switched-to/p/switch-there", {"name": "switch-there", "jobs": [{"name": "a", "kind": "noop"}]}
    )
    page.goto("/workflows/")
    page.get_by_label("Workspace: All workspaces").click()
    page.get_by_role("button", name="switched-to").click()
    expect(page.locator("tbody .name")).to_have_text(["switch-there"])
    page.locator(".more summary").click()
    accessible()
    page.get_by_role("link", name="Runs", exact=True).click()
    accessible()
    page.get_by_label("show all workspaces").click()
    expect(page.get_by_label("Workspace: All workspaces")).to_be_visible()
