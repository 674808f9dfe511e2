"""Reads and writes a model's rows through prepared statements, for loops where the ORM's own work would be most of it.

No model signal is sent.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import count, islice
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import NOT_PROVIDED, JSONField, Model
from django.db.models.base import ModelState

from hyperdrive import sql

M = TypeVar("M", bound=Model)

MOST_IDS = 256
NEXT_IDS = sql.Statement(
    "SELECT nextval(pg_get_serial_sequence(%(table)s, 'id')) AS id FROM generate_series(1, %(count)s::int)"
)

_ids: ContextVar[dict[type[Model], Iterator[int]] | None] = ContextVar("ids", default=None)


def select(model: type[M], where: str, **values: Any) -> list[M]:
    """`where` may end with ORDER BY or FOR UPDATE."""
    return [instance(model, iter(row)) for row in sql.query(_select(model, where), **values)]


def instance(model: type[M], values: Iterator[Any]) -> M:
    """From the next values, which are those of the model's columns."""
    names, documents = _layout(model)
    row = model.__new__(model)  # as unpickling does: `__init__` takes several times as long
    stored = vars(row)
    stored.update(zip(names, islice(values, len(names)), strict=True))
    stored.update((name, json.loads(stored[name])) for name in documents if stored[name] is not None)
    row._state = ModelState()
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def save(row: M, only: Iterable[str] | None = None) -> M:
    """A new row takes its id and the database's defaults. Of one that exists, `only` names the fields to write."""
    model, new, ids = type(row), row.pk is None, _ids.get()
    if new and ids is not None:
        row.pk = next(ids.setdefault(model, _drawn(model)))
    statement, fields = _write(model, new, row.pk is not None, None if only is None else tuple(only))
    values = {field.attname: _stored(field, getattr(row, field.attname)) for field in fields}
    if row.pk is None:
        vars(row).update(sql.query(statement, **values)[0]._asdict())
    else:
        sql.write(statement, id=row.pk, **values)
        for field in _defaulted(model) if new else ():
            del vars(row)[field.attname]  # the ORM fetches it if it is asked for
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


@contextmanager
def in_bulk() -> Iterator[None]:
    """`sql.in_bulk`, in which `save` waits for no answer either. What is put off goes before the ORM's next query."""

    def after_writes(execute: Callable[..., Any], *query: Any) -> Any:
        _send()
        return execute(*query)

    _send()
    outer = _ids.set({})
    try:
        with sql.in_bulk(), connections[DEFAULT_DB_ALIAS].execute_wrapper(after_writes):
            yield
    finally:
        _ids.reset(outer)


def _send() -> None:
    with sql.transaction():
        pass


def _drawn(model: type[Model]) -> Iterator[int]:
    """Twice as many each time, so that few are left unused."""
    for turn in count():
        for row in sql.query(NEXT_IDS, table=model._meta.db_table, count=min(2**turn, MOST_IDS)):
            yield row.id


def _stored(field: Any, value: Any) -> Any:
    if value is None or (type(value) in (str, int, bool) and not isinstance(field, JSONField)):
        return value
    return field.get_db_prep_save(value, connections[DEFAULT_DB_ALIAS])


@cache
def _layout(model: type[Model]) -> tuple[list[str], list[str]]:
    """The names of its fields, and of those that hold JSON."""
    fields = model._meta.concrete_fields
    return [field.attname for field in fields], [field.attname for field in fields if isinstance(field, JSONField)]


@cache
def _select(model: type[Model], where: str) -> sql.Statement:
    return sql.Statement(f"SELECT {_columns(model._meta.concrete_fields)} FROM {model._meta.db_table} WHERE {where}")


@cache
def _write(
    model: type[Model], new: bool, has_id: bool, only: tuple[str, ...] | None
) -> tuple[sql.Statement, list[Any]]:
    meta = model._meta
    made = [meta.pk, *(_defaulted(model) if new else ())]
    fields = [field for field in meta.concrete_fields if field not in made and (only is None or field.name in only)]
    written = [meta.pk, *fields] if new and has_id else fields
    places = ", ".join(f"%({field.attname})s" for field in written)
    if new:
        text = f"INSERT INTO {meta.db_table} ({_columns(written)}) VALUES ({places})"
        text += "" if has_id else f" RETURNING {_columns(made)}"
    else:
        text = f"UPDATE {meta.db_table} SET ({_columns(fields)}) = ROW({places}) WHERE id = %(id)s"
    return sql.Statement(text), fields


@cache
def _defaulted(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.db_default is not NOT_PROVIDED]


def _columns(fields: Iterable[Any]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
