"""Every fenced block is given to what would read it. test_commands and test_calls look inside the shell's."""

import json
import shlex
import subprocess
import tomllib

import pytest
import yaml

from hyperdrive.usage import ROOT
from tests.manual.pages import BLOCKS, blocks
from tests.support.offline import run_offline
from workbench.services.definition import Definition
from workflows import deploy
from workflows.formats import report
from workflows.formats.azkaban import building, flows_xml
from workflows.spec import bundle, files, parsing

LANGUAGES = {"console", "json", "python", "sh", "toml", "xml", "yaml"}
# By page, how the blocks begin that are pictures and not examples.
DRAWINGS = {"docs/architecture.md": "BEGIN\n", "docs/project-files.md": "sales/\n"}
# What the pages' documents take to be there.
PROVIDED = {
    "docs/nifi.md": "kind: file\nname: nifi/flow.yaml\ntext: '{name: orders, canvas: [{name: in, type: input_port}]}'",
}
# Its kinds are a package's, which tests/console/browser/test_extending.py installs and runs.
EXTENDING = "docs/extending.md"


def test_every_block_is_of_a_language_that_is_checked():
    others = [block for block in BLOCKS if block.language not in LANGUAGES]
    assert [str(block) for block in others if not block.text.startswith(DRAWINGS.get(block.page, ()))] == []


def completed(text):
    """A part of a workflow, as a whole one."""
    idle = "name: example\njobs: [{name: idle, kind: noop}]\n"
    match next(yaml.safe_load_all(text)):
        case list():
            return f"{idle}sensors:\n{text}"
        case {"sensors": _, **rest} if "jobs" not in rest:
            return idle + text
        case {"kind": "azkaban"} as job:
            return json.dumps({"name": "example", "jobs": [job]})
    return text


@pytest.mark.parametrize("block", [block for block in blocks("yaml") if block.page != EXTENDING], ids=str)
def test_yaml_is_taken_by_what_it_is_written_for(admin, project, block):
    match next(yaml.safe_load_all(block.text)):
        case {"scrape_configs": [_], "rule_files": [rules]}:
            assert (ROOT / "deploy" / rules).exists()
        case {"connection": _, "sql": _}:
            Definition.model_validate(parsing.parse_one(block.text).data).check("postgresql")
        case _:
            texts = {str(block): completed(block.text), "provided": PROVIDED.get(block.page, "")}
            assert deploy.apply(admin, texts)


@pytest.mark.parametrize("block", blocks("sh"), ids=str)
def test_a_shell_script_is_well_formed(block):
    subprocess.run(["sh", "-n"], input=block.text, text=True, check=True)


@pytest.mark.parametrize("block", blocks("console"), ids=str)
def test_a_command_prints_what_is_shown(block, capsys):
    line, _, shown = block.text.partition("\n")
    run_offline(*shlex.split(line.removeprefix("$ hyperdrive ")))
    assert capsys.readouterr().out == shown


@pytest.mark.parametrize("block", blocks("json"), ids=str)
def test_json_is_an_answer_of_healthz(client, transactional_db, block):
    shown, given = json.loads(block.text), client.get("/healthz").json()
    assert shown.keys() <= given.keys() and shown["checks"].keys() == given["checks"].keys()


@pytest.mark.parametrize("block", blocks("python"), ids=str)
def test_python_compiles(block):
    compile(block.text, str(block), "exec")


@pytest.mark.parametrize("block", blocks("toml"), ids=str)
def test_toml_is_a_package_s_description(block):
    assert tomllib.loads(block.text)["project"]["name"]


@pytest.mark.parametrize("block", blocks("xml"), ids=str)
def test_xml_builds_an_azkaban_project(block):
    assert building.build(flows_xml.read("flows.xml", block.text.encode(), lambda name: b"", report.Report()))


def test_the_examples_go_to_any_project(admin, sibling):
    examples = files.collect([str(ROOT / "examples")])
    assert not any("project" in item.entry.data for item in bundle.load(examples))
    assert all(change.action == "created" for change in deploy.apply(admin, examples, sibling))


def test_the_examples_scripts_compile():
    scripts = list(ROOT.glob("examples/**/*.py"))
    assert scripts and all(compile(script.read_text(), script, "exec") for script in scripts)
