"""Hyperdrive's own commands and their summaries, found without importing any of them."""

import ast
import textwrap
from dataclasses import dataclass
from pathlib import Path

from hyperdrive import APPS

ROOT = Path(__file__).resolve().parent.parent
# Any other command is listed under the last heading.
SECTIONS = {
    "Run Hyperdrive": ("up", "serve", "runscheduler", "runworker", "migrate", "doctor"),
    "Maintain": ("scheduling", "archive", "unarchive", "purge", "retention", "backup", "restore"),
    "Define workflows": (
        "scaffold",
        "validate",
        "apply",
        "export",
        "workflows",
        "pause",
        "resume",
        "delete",
        "cron",
        "kinds",
        "nifi",
    ),
    "Move in": ("convert", "shadow", "azkaban"),
    "Work with runs": (
        "run",
        "debug",
        "runs",
        "show",
        "logs",
        "failures",
        "acknowledge",
        "cancel",
        "rerun",
        "mark",
        "wake",
        "backfill",
        "evidence",
    ),
}
LAST_SECTION = "Manage"


@dataclass(frozen=True)
class Command:
    module: str
    file: Path

    @property
    def summary(self) -> str:
        """The first sentence of the class's `help`."""
        for node in ast.walk(ast.parse(self.file.read_bytes())):
            match node:
                case ast.Assign(targets=[ast.Name(id="help")], value=ast.Constant(value=str(text))):
                    return text.partition(". ")[0].rstrip(".")
        return ""


def commands() -> dict[str, Command]:
    return {
        file.stem: Command(f"{app}.management.commands.{file.stem}", file)
        for app in APPS
        for file in sorted(ROOT.joinpath(*app.split("."), "management", "commands").glob("[!_]*.py"))
    }


def overview() -> str:
    found = commands()
    others = sorted(set(found).difference(*SECTIONS.values()))
    lines = ["usage: hyperdrive COMMAND [OPTIONS]", "", "To try it: hyperdrive up --demo"]
    for heading, names in {**SECTIONS, LAST_SECTION: others}.items():
        lines += ["", f"{heading}:"]
        lines += [
            textwrap.fill(found[name].summary, 100, initial_indent=f"  {name:<14}", subsequent_indent=" " * 16)
            for name in names
            if name in found
        ]
    lines += [
        "",
        "`hyperdrive COMMAND --help` lists a command's options. Django's commands, such as `shell`, work too.",
    ]
    return "\n".join(lines)
