"""The package of docs/extending.md, built from the page's own blocks and found as an installed one is."""

import re
import tomllib
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.console.browser.editor import Editor
from tests.support import wait_for
from tests.support.installation import Installation

PAGE = (Path(__file__).parents[3] / "docs" / "extending.md").read_text()
FILES = dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))


def install(folder, files):
    points = tomllib.loads(files["pyproject.toml"])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {value}\n" for group, named in points.items() for name, value in named.items()]
    record = {"METADATA": "Name: wordy\nVersion: 1.0\n", "entry_points.txt": "".join(lines)}
    for name, text in (files | {f"wordy-1.0.dist-info/{name}": text for name, text in record.items()}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return Installation(folder, PYTHONPATH=str(folder))


@pytest.fixture(scope="module")
def stack(tmp_path_factory, server_programs):
    with install(tmp_path_factory.mktemp("wordy"), FILES) as installation:
        installation.seeded().up()
        yield installation


def test_a_package_s_kinds_are_in_the_editor_and_run(page, stack):
    notes = stack.folder / "notes.txt"
    editor = Editor(page, "/workflows/new/")
    editor.write(FILES["words.yaml"].replace("/var/log/notes.txt", str(notes)))
    expect(editor.tab("Sensors")).to_contain_text(f"When {notes} grows")
    editor.tab("Canvas")
    editor.drag_in("Count words", "again", 150, 400)
    expect(editor.form).to_contain_text("With fewer words, the job fails.")
    editor.field("Text").fill("one two three")
    editor.release("job again")
    assert "count_words" in stack.api("GET", "openapi.json").text
    assert "| `at_least` | `0` | With fewer words, the job fails. |" in stack.cli("kinds", "count_words").stdout

    def sensor():
        return stack.api("GET", "sensors/default/default/words/growth-1").json

    def runs():
        return stack.api("GET", "runs?workflow=default/default/words").json["items"]

    wait_for(lambda: "FileNotFoundError" in sensor()["error"])
    notes.write_text("")
    wait_for(lambda: sensor()["state"] == "active")
    notes.write_text("12345")
    wait_for(lambda: [run["status"] for run in runs()] == ["succeeded"])
    jobs = stack.api("GET", f"runs/{runs()[0]['id']}").json["jobs"]
    assert [job["outputs"] for job in jobs] == [{"words": "4"}, {"words": "3"}]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("def step", "def work", "has no attribute 'step'"), ("count_words", "shell", "a kind that exists already")],
)
def test_a_faulty_entry_point_is_named(tmp_path, old, new, cause):
    faulty = install(tmp_path, {name: text.replace(old, new) for name, text in FILES.items()})
    result = faulty.cli("validate", "words.yaml")
    assert result.returncode == 1
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
