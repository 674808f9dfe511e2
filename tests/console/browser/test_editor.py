import json
import re

import pytest
from playwright.sync_api import expect

from tests.console.browser.editor import Editor, module
from workflows.spec import parsing, writing, yaml_tree
from workflows.spec.fields import is_null
from workflows.spec.jobs import KINDS

HAND_WRITTEN = """\
# Loads the sales.
name: NAME
params: {region: eu, code: 010}   # as the bank spells it

jobs:
    # The slow one.
    - name: extract
      command: 'echo "rows=1.10" >> "$HYPERDRIVE_OUTPUT"'   # quoted
      colour: blue
      retries: many

    - {name: load, needs: extract, command: "echo ${jobs.extract.rows}"}
# The end.
"""


def status(page):
    return page.locator("#run-status")


def test_a_workflow_is_dragged_together_debugged_released_broken_and_mended(page, accessible):
    editor = Editor(page, "/workflows/new/")
    accessible()
    page.get_by_label("Name of the workflow").fill("editor-journey")
    commands = {
        "extract": 'echo "rows=42" >> "$HYPERDRIVE_OUTPUT"',
        "clean": "echo cleaned ${jobs.extract.rows}",
        "report": "echo reported",
    }
    for row, (name, command) in enumerate(commands.items()):
        editor.drag_in("Shell", name, 130 + 150 * row, 130 + 90 * row)
        expect(editor.job(name)).to_contain_text("command is missing")
        editor.field("Command").fill(command)
    expect(editor.job("clean")).to_contain_text("does not come before this job")
    editor.connect("extract", "clean")
    editor.connect("clean", "report")
    editor.connect("report", "extract")
    expect(editor.said).to_contain_text("cycle: extract → clean → report → extract")
    expect(editor.edges).to_have_count(2)

    editor.press("Debug")
    expect(page.locator(".job.succeeded")).to_have_count(3)
    editor.job("clean").click()
    expect(page.locator("#trial-log")).to_have_text("cleaned 42\n")
    accessible()
    editor.field("Command").fill("echo alone ${jobs.extract.rows}")
    editor.press("Debug the selected jobs")
    expect(page.locator("#trial-log")).to_have_text("alone 42\n")
    editor.release("job report")

    workflow = page.url
    editor = Editor(page, f"{workflow}edit/")
    editor.job("report").dblclick()
    editor.field("Command").fill("echo no such table; exit 3")
    editor.release("exit 3")
    page.get_by_role("link", name="Run", exact=True).click()
    editor.press("Run", editor.dialog)
    expect(status(page)).to_have_text("Failed")
    expect(page.locator("#cause")).to_contain_text("no such table")

    failed = page.url
    page.goto(f"{workflow}history/")
    editor.press("Compare")
    expect(page.locator(".diff .added")).to_contain_text("exit 3")
    page.go_back()
    page.get_by_role("link", name="Restore").click()
    editor.press("Restore", editor.dialog)
    page.wait_for_url(workflow)
    page.goto(failed)
    page.locator("#rerun").click()
    page.get_by_label("The workflow's current version").check()
    editor.press("Rerun", editor.dialog)
    expect(status(page)).to_have_text("Succeeded")


def test_a_workflow_is_built_debugged_and_released_by_keyboard_alone(page, stack):
    editor = Editor(page, "/workflows/new/")

    def keys(*pressed):
        for key in pressed:
            page.keyboard.press(key)

    def tab_to(target, key="Tab"):
        for _ in range(60):
            keys(key)
            if target.evaluate("element => element.matches(':focus')"):
                return
        pytest.fail(f"{key} does not reach {target}")

    tab_to(page.get_by_label("Name of the workflow"))
    page.keyboard.type("editor-keys")
    tab_to(page.locator("#palette button").first)
    for name in "one", "two":
        keys("Enter")
        page.keyboard.type(name)
        tab_to(editor.field("Command"))
        page.keyboard.type(f"ls / # {name}")
        keys("Escape", "Tab", "Escape")
        expect(editor.job(name)).to_be_focused()
        keys("a")
    keys("Escape", "c", "ArrowLeft", "Enter")
    expect(editor.said).to_contain_text("cycle")
    keys("ArrowRight", "ControlOrMeta+c", "ControlOrMeta+v")
    expect(editor.job("two-2")).to_be_focused()
    keys("Delete")
    expect(page.locator(".job")).to_have_count(2)
    keys("ControlOrMeta+z", "f")
    page.keyboard.type("two")
    keys("Enter", "c", "ArrowDown", "Enter", "Home", "c", "End", "Enter", "l")
    expect(editor.edges).to_have_count(2)

    keys("ControlOrMeta+Shift+Enter")
    expect(page.locator(".job.succeeded")).to_have_count(3)
    tab_to(page.get_by_role("tab", name="Canvas"), "Shift+Tab")
    keys("End", "ArrowLeft")
    tab_to(page.get_by_label("Add a time sensor"))
    keys("Enter")
    tab_to(page.get_by_label("Cron", exact=True))
    page.keyboard.type("0 0 6 1 1 ? 2090")
    expect(page.locator(".preview")).to_contain_text("2090-01-01 06:00:00")
    tab_to(page.locator("#release"), "Shift+Tab")
    keys("Enter")
    expect(editor.dialog).to_contain_text("From now on it is started by")
    page.keyboard.type("By keys")
    keys("Enter")
    page.wait_for_url("**/editor-keys/")
    jobs = stack.api("GET", "workflows/default/default/editor-keys").json["document"]["jobs"]
    assert [(job["name"], job.get("needs"), job["command"]) for job in jobs] == [
        ("one", None, "ls / # one"),
        ("two", ["one"], "ls / # two"),
        ("two-2", ["two"], "ls / # two"),
    ]


def test_the_forms_and_the_text_change_one_draft_and_lose_nothing(page, accessible):
    text = HAND_WRITTEN.replace("NAME", "editor-both")
    editor = Editor(page, "/workflows/new/")
    editor.write(text)
    expect(page.locator(".cm-lintRange-error")).not_to_have_count(0)
    accessible()
    editor.tab("Canvas")
    editor.job("extract").dblclick()
    expect(editor.field("Retries")).to_have_accessible_description(re.compile("expected a whole number"))
    expect(editor.field("colour")).to_have_text("blue")
    assert editor.text() == text

    editor.field("Name").fill("fetch")
    editor.field("Retries").fill("2")
    editor.press("Remove colour")
    editor.field("Default", editor.tab("Parameters")).first.fill("us")
    editor.field("Owner", editor.tab("Settings")).fill("Zoë: 経理")
    changed = text.replace("extract", "fetch").replace("many", "2").replace("      colour: blue\n", "")
    changed = changed.replace("eu,", "us,").replace("spells it\n", 'spells it\nowner: "Zoë: 経理"\n')
    assert editor.text() == changed
    expect(page.locator("#verdict")).to_have_text("No problems")

    editor.write("jobs: [")
    editor.tab("Canvas")
    expect(page.locator("#unread")).to_be_visible()
    editor.press("Undo")
    expect(editor.job("fetch")).to_be_visible()
    for _ in range(5):
        editor.press("Undo")
    assert editor.text() == text


def test_every_field_of_every_kind_has_a_control(page, accessible):
    editor = Editor(page, "/workflows/new/")
    jobs = [{"name": kind, "kind": kind} for kind in KINDS]
    editor.write(json.dumps({"name": "editor-kinds", "jobs": jobs, "params": {"a": "b"}}))
    editor.tab("Canvas")
    drawn = page.evaluate(
        f"""async (kinds) => {{
          const {{ tell }} = await {module("draft")};
          return kinds.map((key) => {{
            tell("open", {{ key }});
            const unfold = () => document.querySelectorAll("#inspector details").forEach((details) => details.fill());
            unfold(), unfold();
            const slots = [...document.querySelectorAll("#inspector .slot")].filter((slot) => slot.at().length === 3);
            const controls = "input, select, textarea, button, .code-editor";
            return slots.filter((slot) => slot.querySelector(controls)).map((slot) => slot.at()[2]);
          }});
        }}""",
        list(KINDS),
    )
    for job, fields in zip(KINDS.values(), drawn, strict=True):
        assert set(fields) == {field.alias or name for name, field in job.model_fields.items()}
    editor.tab("Sensors")
    for button in page.locator("#pane-sensors > .stack > .row button").all():
        button.click()
    accessible()


def test_a_job_is_dropped_on_an_edge_and_an_inline_subflow_has_its_own_canvas(page, define):
    path = define("editor-inner", {"name": "a", "kind": "noop"}, {"name": "z", "kind": "noop", "needs": ["a"]})
    editor = Editor(page, f"{path}edit/")
    canvas, edge = page.locator("#canvas").bounding_box(), editor.edges.bounding_box()
    middle = edge["x"] + edge["width"] / 2 - canvas["x"], edge["y"] + edge["height"] / 2 - canvas["y"]
    editor.drag_in("Subflow", "inner", *middle)
    editor.press("Open them on the canvas")
    editor.drag_in("Shell", "a", 150, 200)
    editor.press("Leave inner")
    expect(editor.job("inner")).to_contain_text("command is missing")
    page.locator("#problems button").click()
    expect(editor.field("Command")).to_be_focused()
    page.keyboard.insert_text("date")
    page.keyboard.press("ControlOrMeta+z")
    page.keyboard.press("ControlOrMeta+y")
    page.keyboard.press("End")
    page.keyboard.type(" -u")
    editor.save(2)
    assert parsing.parse_one(editor.text()).data["jobs"] == [
        {"name": "a", "kind": "noop"},
        {"name": "z", "kind": "noop", "needs": ["inner"]},
        {"name": "inner", "kind": "subflow", "needs": ["a"], "jobs": [{"name": "a", "command": "date -u"}]},
    ]


def test_unsaved_work_outlives_a_reload_and_an_expired_sign_in(page, define, stack):
    path = define("editor-expired", {"name": "a", "command": "true"})
    editor = Editor(page, f"{path}edit/")
    editor.job("a").dblclick()
    editor.field("Command").fill("echo typed")
    page.reload()
    expect(page.locator("#restored")).to_be_visible()
    page.context.clear_cookies(name=re.compile("session"))
    editor.press("Save draft")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(stack.password)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#state")).to_have_text("Unsaved changes")
    editor.release("echo typed")
    Editor(page, f"{path}edit/")
    expect(page.locator("#state")).to_have_text("Version 2, live")


def test_two_people_who_edit_at_once_both_keep_their_work(page, define, stack, accessible):
    path = define("editor-two", {"name": "a", "command": "true"}, {"name": "b", "command": "date"})
    mine, theirs = Editor(page, f"{path}edit/"), Editor(page.context.new_page(), f"{path}edit/")
    for editor, who in (theirs, "theirs"), (mine, "mine"):
        editor.page.bring_to_front()
        editor.job("a").dblclick()
        editor.field("Command").fill(f"echo {who}")
        editor.drag_in("Noop", who, 150, 400)
    theirs.save(2)
    mine.press("Save draft")
    expect(mine.dialog).to_contain_text("Merge version 2")
    accessible()
    for clash in mine.dialog.locator(".clash").all():
        clash.get_by_role("radio", name="Mine" if "echo" in clash.inner_text() else "Both").check()
    mine.press("Merge", mine.dialog)
    mine.save(3)
    jobs = parsing.parse_one(mine.text()).data["jobs"]
    assert [(job["name"], job.get("command")) for job in jobs] == [
        ("a", "echo mine"),
        ("b", "date"),
        ("theirs", None),
        ("mine", None),
    ]


def test_one_job_among_a_thousand_is_found_changed_and_moved(page, define):
    jobs = [{"name": f"job-{n}", "command": "true", "needs": [f"job-{n // 3}"] if n else []} for n in range(1000)]
    editor = Editor(page, f"{define('editor-large', *jobs)}edit/")
    before = editor.text()
    assert page.locator(".job").count() < 300
    page.get_by_label("Find a job").fill("job-987")
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+ArrowDown")
    place = editor.job("job-987").get_attribute("style")
    editor.job("job-987").dblclick()
    editor.field("Command").fill("date")
    editor.save(2)
    assert sum(old != new for old, new in zip(before.splitlines(), editor.text().splitlines(), strict=True)) == 1
    page.reload()
    editor.press("Show the whole graph")
    expect(page.locator(".job")).to_have_count(1000)
    expect(editor.job("job-987")).to_have_attribute("style", place)


LAYOUTS = [
    HAND_WRITTEN,
    "jobs:\n- name: a # one\n  command: | # two\n    x\n    # no comment\n\n  # three\n  env:\n    A:\n    B: # four\n"
    "- name: b\n  needs:\n  - a # five\n  command: >-\n    long\n    line\n  args: []\nname: 'it''s'",
    '{"name": "json", "jobs": [{"name": "a", "env": {"A": 1}},\n  # one\n  {"name": "b", "needs": ["a", "c"]}\n]}',
    "---\nname: 月次\njobs:\n  -\n    name: a\n    command: plain and\n      folded\n  - - nested\n    - list\n...\n",
]
VALUES = [
    *("", "a", "010", "null", "~", "no", "a: b", "a #b", "- x", "-x", "${a}", "{{ a }}", "[a]", "a, b", " a ", "it's"),
    *('"a"', "a\\b", "a\nb", "a\n  b\n", "\na", "a\n\n", "a\n\nb", "\ta", "a\x1b", "a\u2028b", "*a", "<<", "---", "😀"),
    *([], ["a", "b c"], {}, {"k": "v\nw"}, [{"name": "n", "needs": ["a"]}], {"__proto__": ["x" * 50]}),
]
RANDOM_EDITS = f"""async ([texts, values]) => {{
  const [{{ read }}, {{ rewrite }}] = await Promise.all([{module("reading")}, {module("rewriting")}]);
  let seed = 1;
  const pick = (from) => from[(seed = (seed * 48271) % 2147483647) % from.length];
  const containers = (node) => (Object(node) === node ? [node, ...Object.values(node).flatMap(containers)] : []);
  const steps = [];
  for (let round = 0; round < 400; round++) {{
    let reading = read(pick(texts));
    for (let step = 0; step < 4; step++) {{
      const before = reading.text;
      let how, wanted;
      try {{
        reading = rewrite(reading, (data) => {{
          const node = pick(containers(data));
          const [key, value] = [pick(Object.keys(node)), JSON.parse(pick(values))];
          how = key === undefined ? "add" : pick(node === data ? ["add"] : ["add", "set", "remove"]);
          if (how === "set") node[key] = value;
          else if (Array.isArray(node) && how === "add") node.splice(Number(key ?? 0) + pick([0, 1]), 0, value);
          else if (Array.isArray(node)) node.splice(key, 1);
          else if (how === "add") node[`new ${{step}}`] = value;
          else delete node[key];
          wanted = JSON.stringify(data);
        }});
        steps.push([how, before, reading.text, wanted]);
      }} catch (error) {{
        steps.push([how, before, null, wanted]);
      }}
    }}
  }}
  return steps;
}}"""


def test_whatever_is_changed_the_server_reads_just_that(page):
    def plain(node):
        if isinstance(node, dict):
            return {key: plain(value) for key, value in node.items()}
        return list(map(plain, node)) if isinstance(node, list) else None if is_null(node) else node

    Editor(page, "/workflows/new/")
    for how, before, after, wanted in page.evaluate(RANDOM_EDITS, [LAYOUTS, list(map(json.dumps, VALUES))]):
        assert after is not None, f"{how} was refused:\n{before}\n{wanted}"
        assert plain(next(yaml_tree.trees(after + "\n")).value) == json.loads(wanted), after
        if how == "add":
            assert writing.comments(after) == writing.comments(before), after


def test_a_change_that_would_reach_other_jobs_through_an_anchor_is_refused(page):
    text = "name: editor-anchors\njobs:\n  - &base {name: a, command: date}\n  - <<: *base\n    name: b\n"
    editor = Editor(page, "/workflows/new/")
    editor.write(text)
    editor.tab("Canvas")
    editor.job("a").dblclick()
    editor.field("Command").fill("true")
    expect(editor.said).to_contain_text("shared through an anchor")
    editor.job("b").click()
    editor.field("Command").fill("id")
    assert editor.text() == text + "    command: id\n"


def test_a_sensor_shows_what_it_matches_now_until_it_is_changed(page, define, tmp_path):
    (tmp_path / "sales.csv").touch()
    sensor = {"kind": "file", "path": f"{tmp_path}/*.csv"}
    editor = Editor(
        page, define("editor-sample", {"name": "a", "kind": "noop"}, sensors=[sensor], active=False) + "edit/"
    )
    pane = editor.tab("Sensors")
    editor.press("Show what matches now", pane)
    expect(pane.locator(".sample")).to_contain_text(f"{tmp_path}/sales.csv")
    editor.field("Path", pane).fill(f"{tmp_path}/*.json")
    expect(pane.locator(".preview")).to_contain_text("*.json")
    expect(pane.locator(".sample")).to_be_empty()
    editor.press("Show what matches now", pane)
    expect(pane.locator(".sample")).to_have_text("0 files match now.")
