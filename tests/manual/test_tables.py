"""The examples that stand in tables."""

import re
from datetime import UTC, datetime

import pytest

from tests.manual.pages import PAGES
from tests.support.offline import run_offline
from workflows.spec import names

DATES = PAGES["docs/dates.md"]
PHRASES = PAGES["docs/schedules.md"].partition("## Phrases")[2].split("\n\n")[1]


def filled(text):
    return names.Values({}, datetime(2026, 8, 20, 6, 15, tzinfo=UTC), 1).fill(text)


def test_the_date_names_have_the_values_that_are_shown():
    rows = re.findall(r"^\| (`run_.*?) \|.*?\| ([\d, ]+) \|", DATES, re.MULTILINE)
    assert len(rows) == DATES.count("\n| `run_")
    for written, shown in rows:
        values = [filled(f"${{{name}}}") for name in re.findall(r"\w+", written)]
        assert ", ".join(dict.fromkeys(values)) == shown


def test_the_date_patterns_give_what_is_shown():
    shown = dict(re.findall(r"^\| `(&.*?)` \| (.*) \|", DATES, re.MULTILINE))
    assert shown and {pattern: filled(pattern) for pattern in shown} == shown


@pytest.mark.parametrize("phrase", re.findall("`(.+?)`", PHRASES))
def test_a_phrase_is_a_schedule(phrase, capsys):
    run_offline("cron", phrase, "--count", "1")
    assert datetime.fromisoformat(capsys.readouterr().out.strip())
