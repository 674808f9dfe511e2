import io
from contextlib import redirect_stdout
from typing import Literal

import pytest
from pydantic import Field

from hyperdrive.errors import Refused
from tests.support.offline import run_offline
from workflows.spec import reference
from workflows.spec.jobs import Job


def kinds(*args):
    with redirect_stdout(io.StringIO()) as out:
        run_offline("kinds", *args)
    return out.getvalue()


def test_every_kind_says_what_it_does_and_what_each_field_means():
    for kind in reference.kinds():
        assert f"| `{kind.name}` | {kind.of} | {kind.summary} |" in kinds() and kind.summary
        assert "|  |\n" not in kinds(kind.name, "--common")


def test_a_kind_s_table_follows_from_its_class():
    class Count(Job):
        """Counts words."""

        kind: Literal["count"] = "count"
        text: str = Field(description="As a | b")
        unit: Literal["word", "line"] = Field("word", description="What to count.")

    assert reference.page(reference.Kind("job", "count", Count)).splitlines()[2:] == [
        "Counts words.",
        "",
        "| Field | Default | Meaning |",
        "|---|---|---|",
        "| `text` | required | As a \\| b. |",
        "| `unit` | `word` | What to count. Takes `word`, `line`. |",
    ]
    assert "`for_each.every`" in kinds("Shell", "--common") and "`needs`" not in kinds("shell")
    with pytest.raises(Refused, match="did you mean 'shell'"):
        kinds("shel")
