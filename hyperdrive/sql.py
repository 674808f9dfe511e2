"""Prepared statements, sent several to a round trip: for hot paths, where one ORM query costs as much as a commit.

A batch goes to the server as one message. A transaction that needs no answer before it commits therefore takes its
locks, does its work and commits without waiting for this process, however busy or frozen that is.
"""

import contextlib
import hashlib
import logging
import re
import threading
from collections import namedtuple
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import cached_property
from typing import Any

import psycopg
from django.db import connections
from django.db import transaction as django_transaction
from psycopg import generators
from psycopg.adapt import Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

logger = logging.getLogger(__name__)

# A plan is made once and kept, perhaps while a table is still empty, so it must never be one that reads a whole table.
PLANNER = b"SET LOCAL enable_seqscan = off", b"SET LOCAL enable_bitmapscan = off"
# Types that need no quoting, and so none of psycopg's look-ups.
LITERALS: dict[type, Callable[[Any], bytes]] = {
    type(None): lambda _: b"NULL",
    bool: lambda value: b"true" if value else b"false",
    int: lambda value: b"%d" % value,
}

_open: ContextVar["Batch | None"] = ContextVar("open_batch", default=None)
_put_off: ContextVar[list[tuple["Statement", dict[str, Any]]] | None] = ContextVar("put_off", default=None)


class _Thread(threading.local):
    """Django's own way to a thread's connection asks whether an event loop runs, at the price of an exception."""

    @cached_property
    def database(self) -> Any:
        return connections["default"]


_thread = _Thread()


def release_connection() -> None:
    """Give back the connection that the ORM took in this thread, if it took one."""
    if _thread.database.connection is not None:
        _thread.database.close()


class Statement:
    """SQL with `%(name)s` parameters. JSON goes in as text, and a `jsonb` column comes back as text."""

    def __init__(self, sql: str) -> None:
        self.parameters = list(dict.fromkeys(re.findall(r"%\((\w+)\)s", sql)))
        self.name = f"s{hashlib.sha256(sql.encode()).hexdigest()[:16]}"
        numbered = sql % {name: f"${number}" for number, name in enumerate(self.parameters, 1)}
        self.prepare = f"PREPARE {self.name} AS {numbered}"
        arguments = ",".join(["%b"] * len(self.parameters))
        self.execute = (f"EXECUTE {self.name}({arguments})" if arguments else f"EXECUTE {self.name}").encode()


class _Prepared:
    """A statement on one connection. A cursor would look up its adapters at every call, which doubles the cost."""

    def __init__(self, connection: psycopg.Connection[Any], statement: Statement) -> None:
        connection.execute(statement.prepare)
        self._statement = statement
        self._adapters = Transformer(connection)
        self._row: Callable[[Any], Any] | None = None

    def call(self, values: dict[str, Any]) -> bytes:
        quote = self._adapters.as_literal
        given = map(values.__getitem__, self._statement.parameters)
        return self._statement.execute % tuple([LITERALS.get(type(value), quote)(value) for value in given])

    def rows(self, result: PGresult) -> list[Any]:
        if not result.ntuples:
            return []
        self._adapters.set_pgresult(result, set_loaders=self._row is None)
        if self._row is None:
            names = [(result.fname(index) or b"").decode() for index in range(result.nfields)]
            self._row = namedtuple("Row", names, rename=True)._make  # type: ignore[attr-defined]
        try:
            return self._adapters.load_rows(0, result.ntuples, self._row)
        finally:
            self._adapters.set_pgresult(None, set_loaders=False)


class Answer:
    """A statement's rows, as named tuples. Asking for them sends the batch so far."""

    def __init__(self, batch: "Batch") -> None:
        self._batch = batch
        self._rows: list[Any] | None = None

    @property
    def rows(self) -> list[Any]:
        if self._rows is None:
            self._batch.send()
        assert self._rows is not None
        return self._rows

    @property
    def row(self) -> Any:
        """The first row, or None."""
        return self.rows[0] if self.rows else None


class Batch:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._begun = False
        self._waiting: list[tuple[Statement, dict[str, Any], Answer]] = []
        self.callbacks: list[Callable[[], object]] = []

    def add(self, statement: Statement, /, **values: Any) -> Answer:
        answer = Answer(self)
        self._waiting.append((statement, values, answer))
        return answer

    def on_commit(self, callback: Callable[[], object]) -> None:
        """Call this once the transaction has committed. Its failure is logged, and undoes nothing."""
        self.callbacks.append(callback)

    def send(self, *closing: bytes) -> None:
        waiting, self._waiting = self._waiting, []
        if not waiting and not (self._begun and closing):
            return
        calls = [(self._prepared(statement), values, answer) for statement, values, answer in waiting]
        opening = [] if self._begun else list(PLANNER)
        if self._connection.pgconn.transaction_status == TransactionStatus.IDLE:
            if closing:
                closing = ()  # a message is a transaction by itself
            else:
                opening.insert(0, b"BEGIN")  # also in `atomic`, which sends none before the ORM's first query
        self._begun = True
        message = [*opening, *(prepared.call(values) for prepared, values, _ in calls), *closing]
        results = self._exchange(b";".join(message))
        for (prepared, _, answer), result in zip(calls, results[len(opening) :], strict=False):
            answer._rows = prepared.rows(result)

    def _prepared(self, statement: Statement) -> _Prepared:
        # Kept on the connection, since both end together.
        known: dict[str, _Prepared] = vars(self._connection).setdefault("hyperdrive_statements", {})
        if statement.name not in known:
            known[statement.name] = _Prepared(self._connection, statement)
        return known[statement.name]

    def _exchange(self, message: bytes) -> list[PGresult]:
        connection = self._connection
        connection.pgconn.send_query(message)
        results: list[PGresult] = connection.wait(generators.execute(connection.pgconn))
        for result in results:
            if result.status == ExecStatus.FATAL_ERROR:
                error = error_from_result(result)
                ended = connection.closed or error.diag.severity_nonlocalized == "FATAL"
                raise psycopg.OperationalError(str(error)) if ended else error
        return results


@contextlib.contextmanager
def transaction() -> Iterator[Batch]:
    """A transaction in which the ORM may only read. Inside another, or inside `atomic`, it is part of that one."""
    if outer := _open.get():
        yield outer
        return
    database = _thread.database
    with database.wrap_database_errors:
        if database.in_atomic_block:
            batch = Batch(database.connection)
            if put_off := _put_off.get():
                for statement, values in put_off:
                    batch.add(statement, **values)
                put_off.clear()
            yield batch
            batch.send()
            for callback in batch.callbacks:
                database.on_commit(lambda callback=callback: _call(callback))
            return
        with _connection(database) as connection:
            batch = Batch(connection)
            opened = _open.set(batch)
            try:
                yield batch
                batch.send(b"COMMIT")
            finally:
                _open.reset(opened)
                if connection.pgconn.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR):
                    with contextlib.suppress(psycopg.Error):  # then the server has ended the transaction itself
                        connection.rollback()
    for callback in batch.callbacks:
        _call(callback)


@contextlib.contextmanager
def atomic() -> Iterator[Batch]:
    """A transaction for statements and the ORM together. The ORM sees a statement's work once it has been sent."""
    with django_transaction.atomic(), transaction() as batch:
        yield batch


def query(statement: Statement, /, **values: Any) -> list[Any]:
    """Run one statement, in one round trip."""
    with transaction() as batch:
        answer = batch.add(statement, **values)
    return answer.rows


def write(statement: Statement, /, **values: Any) -> None:
    """Run a statement whose work the ORM does not read in this transaction, so that `in_bulk` may put it off."""
    if (put_off := _put_off.get()) is None:
        query(statement, **values)
    else:
        put_off.append((statement, values))


@contextlib.contextmanager
def in_bulk() -> Iterator[None]:
    """Each `write` travels with the next statement. Only inside an `atomic` that any failure here rolls back."""
    outer = _put_off.set([])
    try:
        yield
        with transaction():
            pass
    finally:
        _put_off.reset(outer)


@contextlib.contextmanager
def _connection(database: Any) -> Iterator[psycopg.Connection[Any]]:
    """The thread's own connection if it has one, else one that goes straight back to the pool.

    The ORM is lent it too. If it took a second while this one held a lock, a busy pool would deadlock.
    """
    if database.connection is not None:
        yield database.connection
        return
    pool = database.pool
    connection = database.connection = pool.getconn()
    database.autocommit = True
    try:
        yield connection
    finally:
        database.connection = None
        pool.putconn(connection)


def _call(callback: Callable[[], object]) -> None:
    try:
        callback()
    except Exception:
        logger.exception("A step after a commit failed; the recovery sweep makes it good")
