"""The base class and the field types of every document."""

import re
from collections.abc import Iterable
from datetime import timedelta
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any, Literal, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    WithJsonSchema,
    model_validator,
)

from workflows.spec import durations

MAX_NAME = 200
MAX_SUGGESTIONS = 5
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


class Null(str):
    """YAML's `~`, `null` or nothing at all: text where text is expected, and otherwise no value."""


def as_text(value: object) -> Any:
    """A scalar as JSON spells it. Lists and mappings pass, for the caller to refuse."""
    if isinstance(value, str):
        if found := UNSTORABLE.search(value):
            raise ValueError(f"holds the character U+{ord(found[0]):04X}, which cannot be stored")
        return str(value)
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, int | float) else value


def check_name(name: str) -> str:
    if not name.strip():
        raise ValueError("a name cannot be empty")
    if len(name) > MAX_NAME:
        raise ValueError(f"a name has at most {MAX_NAME} characters")
    if "/" in name or CONTROL.search(name):
        raise ValueError(f"{name!r} cannot be a name: it holds a '/' or a control character")
    if name in (".", ".."):
        raise ValueError(f"{name!r} cannot be a name: browsers drop it from an address")
    return name


def one_or_more(value: object) -> object:
    """Lets `needs: a` stand for `needs: [a]`."""
    return [value] if isinstance(value, str | int | float) else value


def unique(items: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(items))


def quote(value: object) -> str:
    """A user's value, fit for one line of a message."""
    text = str(value)
    return repr(text if len(text) <= 80 else text[:77] + "...")


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown word."""
    folded = {name.casefold(): name for name in known}
    close = get_close_matches(word[:MAX_NAME].casefold(), folded, n=1)
    return f"; did you mean {folded[close[0]]!r}?" if close else ""


def _duration(value: object) -> timedelta:
    return value if isinstance(value, timedelta) else durations.parse(str(value))


def _positive(value: timedelta) -> timedelta:
    if not value:
        raise ValueError("must be longer than 0s; leave it out for no limit")
    return value


def _project(path: str) -> str:
    if path.count("/") != 1:
        raise ValueError(f"{quote(path)} is not WORKSPACE/PROJECT")
    for part in path.split("/"):
        check_name(part)
    return path


def _workflow(path: str) -> str:
    if path.count("/") not in (0, 2) or not all(path.split("/")):
        raise ValueError(f"a workflow is written WORKSPACE/PROJECT/NAME, or NAME in the same project, not {path!r}")
    return path


Text = Annotated[str, BeforeValidator(as_text)]
Name = Annotated[Text, AfterValidator(check_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(one_or_more), AfterValidator(unique)]
ProjectPath = Annotated[Text, AfterValidator(_project)]
WorkflowPath = Annotated[Text, AfterValidator(_workflow)]
Duration = Annotated[
    timedelta,
    BeforeValidator(_duration),
    PlainSerializer(durations.format, return_type=str, when_used="json"),
    WithJsonSchema({"type": "string", "examples": ["30s", "5m", "1h30m"]}),
]
Timeout = Annotated[Duration, AfterValidator(_positive)]


class Spec(BaseModel):
    # Schemas are built on first use, so that a command pays only for the classes that it needs.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        optional = _optional_fields(cls)
        data = {key: value for key, value in data.items() if not (is_null(value) and key in optional)}
        return data | {key: data[key].lower() for key in _word_fields(cls) if isinstance(data.get(key), str)}


def is_null(value: object) -> bool:
    return value is None or isinstance(value, Null)


@cache
def _optional_fields(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(field.alias or name for name, field in model.model_fields.items() if not field.is_required())


@cache
def _word_fields(model: type[BaseModel]) -> list[str]:
    """Those that take one of a few words, in any letter case."""
    return [
        field.alias or name for name, field in model.model_fields.items() if get_origin(field.annotation) is Literal
    ]
