"""The commands that the manual gives, against the real argument parsers."""

import re
import shlex
from argparse import _SubParsersAction
from functools import cache

import pytest
from django.core.management import get_commands, load_command_class

from hyperdrive import usage
from tests.manual.pages import PAGES, SPANS, shell_lines

OPTION = r"(?<![\w-])--[a-z][a-z-]*"
# `hyperdrive` where a command begins, up to a comment, a pipe or the end of a $(…).
TYPED = re.compile(r"""(?:^|\$\(|&& )(?:\S*/bin/)?hyperdrive ((?:"[^"]*"|'[^']*'|[^"'#|&<>)])*)""")
# The options of other programs.
FOREIGN = {"--flow-yaml", "--validate", "--scaffold", "--export", "--generate-docs", "--list", "--describe"}
FOREIGN |= {"--version", "--runs", "--seed"}


@cache
def parser(name):
    own = usage.commands().get(name)
    app = own.module.partition(".management")[0] if own else get_commands()[name]
    return load_command_class(app, name).create_parser("hyperdrive", name)


def verbs(parser):
    groups = [action.choices for action in parser._actions if isinstance(action, _SubParsersAction)]
    return groups[0] if groups else {}


def options(parser):
    return set(parser._option_string_actions).union(*map(options, verbs(parser).values()))


LINES = [line._replace(text=found) for line in shell_lines() for found in TYPED.findall(line.text)]
# In prose a command is a synopsis, with or without the program's name.
SYNOPSES = [
    span._replace(text=span.text.removeprefix("hyperdrive "))
    for span in SPANS
    if re.match("hyperdrive [a-z]", span.text)
    or (span.text.split()[0] in usage.commands() and (span.page == "docs/cli.md" or re.search(OPTION, span.text)))
]


def test_no_command_of_a_block_is_overlooked():
    lines = [line for line in shell_lines() if re.search(r"(^|\(|/bin/)hyperdrive [a-z]", line.text)]
    assert len(LINES) >= len(lines) > 50


@pytest.mark.parametrize("line", LINES, ids=str)
def test_a_command_line_parses(line):
    name, *args = shlex.split(line.text)
    parser(name).parse_args(args)


def faults(synopsis):
    name, *words = synopsis.split()
    if name not in get_commands():
        return [name]
    named = words[0].strip("[],").split("|") if words and re.match(r"\[?[a-z]", words[0]) else []
    if (known := verbs(parser(name))) and named:
        if unknown := [verb for verb in named if verb not in known]:
            return unknown
        taken = set().union(*(options(known[verb]) for verb in named))
    else:
        taken = options(parser(name))
    return [option for option in re.findall(OPTION, synopsis) if option not in taken]


def is_a_verb_s(synopsis):
    """`restore NAME VERSION [--draft]` in a table of verbs is not the command `restore`."""
    return any(not faults(f"{name} {synopsis}") for name in ("workflows", "nifi"))


def test_a_synopsis_has_real_verbs_and_options():
    assert faults("pools hld") == ["hld"] and faults("pools set --reason") == ["--reason"]
    assert [(str(each), each.text) for each in SYNOPSES if faults(each.text) and not is_a_verb_s(each.text)] == []


def test_every_option_in_the_prose_is_some_command_s():
    known = FOREIGN.union(*map(options, map(parser, [*usage.commands(), "check"])))
    named = {(str(span), option) for span in SPANS for option in re.findall(OPTION, span.text)}
    assert {(where, option) for where, option in named if option not in known} == set()


def test_every_command_is_in_the_manual():
    text = "".join(PAGES.values())
    assert [name for name in usage.commands() if not re.search(rf"(`|hyperdrive ){name}\b", text)] == []
