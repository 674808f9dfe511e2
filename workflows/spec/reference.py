"""The manual of a kind of job or sensor, as Markdown, from its class alone. A package's kind gets the same."""

import inspect
import json
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic.fields import FieldInfo

from workflows.spec import durations, jobs, sensors
from workflows.spec.fields import Spec
from workflows.spec.sensors.base import BaseSensor


class Kind(NamedTuple):
    of: str  # "job" or "sensor"
    name: str
    spec: type[Spec]

    @property
    def summary(self) -> str:
        written = self.spec.model_fields["kind"].description or inspect.cleandoc(self.spec.__doc__ or "")
        return " ".join(written.partition("\n\n")[0].split())


def kinds() -> list[Kind]:
    return [
        *(Kind("job", name, spec) for name, spec in jobs.KINDS.items()),
        *(Kind("sensor", name, spec) for name, spec in zip(sensors.KINDS, get_args(sensors.Kinds), strict=True)),
    ]


def overview() -> str:
    return _table(("Kind", "Of", "Does"), [(f"`{kind.name}`", kind.of, kind.summary) for kind in kinds()])


def page(kind: Kind, *, common: bool = False) -> str:
    """Without `common`, the fields that it has like every other job or sensor are left out."""
    base = (jobs.Job if kind.of == "job" else BaseSensor).model_fields
    fields = {
        name: field
        for name, field in kind.spec.model_fields.items()
        if name != "kind" and (common or name not in base or _own_row(name, field) != _own_row(name, base[name]))
    }
    rows = [row for name, field in fields.items() for row in _rows(name, field)]
    table = _table(("Field", "Default", "Meaning"), rows) if rows else "It has no field of its own."
    return "\n\n".join(filter(None, (f"## The {kind.of} `{kind.name}`", kind.summary, table)))


def _rows(name: str, field: FieldInfo, above: str = "", outer: tuple[object, ...] = ()) -> Iterator[tuple[str, ...]]:
    yield _own_row(name, field, above)
    for part in dict.fromkeys(_parts(field.annotation)):
        if isinstance(part, type) and issubclass(part, Spec) and not issubclass(part, jobs.Job) and part not in outer:
            for inner, own in part.model_fields.items():
                yield from _rows(inner, own, f"{above}{field.alias or name}.", (*outer, part))


def _own_row(name: str, field: FieldInfo, above: str = "") -> tuple[str, ...]:
    words = [word for part in _parts(field.annotation) if get_origin(part) is Literal for word in get_args(part)]
    sentences = field.description, words and f"Takes {', '.join(f'`{word}`' for word in words)}"
    return (
        f"`{above}{field.alias or name}`",
        _default(field),
        " ".join(f"{each.removesuffix('.')}." for each in sentences if each),
    )


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True, validated_data={})
    if value in (None, "", (), [], {}) or isinstance(value, Spec):
        return ""
    if isinstance(value, timedelta):
        return f"`{durations.format(value)}`"
    return f"`{value if isinstance(value, str) else json.dumps(value, default=str)}`"


def _table(columns: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in (columns, *rows))
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join((head, "|" + "---|" * len(columns), *body))
