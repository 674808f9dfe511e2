"""What a command imports is nearly all the time that it takes."""

import subprocess
import sys

from hyperdrive import cli, usage

READ_DOCUMENTS = {"apply"}


def loaded(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )


def test_a_command_that_calls_a_server_loads_neither_the_orm_nor_the_document():
    modules = [
        command.module
        for name, command in usage.commands().items()
        if command.module.startswith("console.") and name not in cli.DIRECT | READ_DOCUMENTS
    ]
    assert len(modules) > 50
    assert not loaded(f"import {', '.join(modules)}") & {"django.db.models", "psycopg", "pydantic", "yaml", "rich"}


def test_a_command_that_needs_no_server_loads_no_django():
    modules = [usage.commands()[name].module for name in cli.OFFLINE - {"doctor"}]
    assert "django" not in loaded(f"import {', '.join(modules)}")


def test_a_document_builds_only_the_kinds_that_it_uses():
    code = """
from workflows.spec import bundle, jobs
assert not bundle.check(bundle.load({"a": "{name: a, jobs: [{name: a, command: a}]}"}))
assert [name for name, kind in jobs.KINDS.items() if kind.__pydantic_complete__] == ["shell"]
"""
    assert not loaded(code) & {"django", "jinja2", "hyperdrive.connectors.database"}


def test_the_api_loads_no_test_tools_and_leaves_them_usable(monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "hyperdrive.settings")
    start = "import django; django.setup(); import console.api.entry\n"
    assert not loaded(start) & {"django.test", "django.test.signals", "jinja2", "unittest"}
    assert "django.test" in loaded(start + "from django.test.signals import template_rendered")
