"""Bringing a database up to date."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from hyperdrive.database.base import disconnect
from hyperdrive.errors import Refused
from hyperdrive.workspaces.bootstrap import ensure_defaults

Migration = tuple[str, str]  # its app and its name


def is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def applied() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: Iterable[Migration] | None = None) -> list[Migration]:
    """Those that this version does not have, by default among the database's."""
    known = MigrationLoader(None).disk_migrations
    return sorted(set(applied() if migrations is None else migrations) - known.keys())


def require_known() -> None:
    if newer := unknown():
        raise Refused(
            f"A newer Hyperdrive has migrated this database ({'.'.join(newer[0])}). "
            "Run that version, or restore the backup from before the upgrade."
        )


@contextmanager
def locked() -> Iterator[None]:
    """Processes that start together take turns. The lock ends with the connection, which is closed afterwards."""
    with connection.cursor() as cursor:
        cursor.execute("SET idle_in_transaction_session_timeout = 0")  # a busy machine may think long between steps
        cursor.execute("SELECT pg_advisory_lock(hashtext('hyperdrive.schema'))")
    try:
        yield
    finally:
        disconnect()


def make_defaults() -> None:
    if password := ensure_defaults():
        print(f"Sign in as admin with the password {password}", flush=True)
        print("It is shown only this once. `hyperdrive changepassword admin` sets another.", flush=True)
