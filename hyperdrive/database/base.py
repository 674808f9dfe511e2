"""Django's PostgreSQL backend, with the pool of `hyperdrive.database.pool`."""

from functools import partial
from typing import Any, ClassVar, cast

import psycopg
from django.db import connection
from django.db.backends.base.base import NO_DB_ALIAS
from django.db.backends.postgresql import base
from psycopg.adapt import AdaptersMap
from psycopg.pq import Format

from hyperdrive.database.pool import Pool
from hyperdrive.database.watchful import Watchful


class DatabaseWrapper(base.DatabaseWrapper):
    _connection_pools: dict[str, Pool]
    # Set by a process whose callers would rather have an error than wait for a frozen server.
    watchful: ClassVar[bool] = False

    @property
    def pool(self) -> Any:
        if self.alias == NO_DB_ALIAS:
            return None
        if self.alias not in self._connection_pools:
            connect = partial(
                Watchful.open if self.watchful else psycopg.connect, **self.get_connection_params(), autocommit=True
            )
            self._connection_pools.setdefault(self.alias, Pool(connect, **self.settings_dict["OPTIONS"]["pool"]))
        return self._connection_pools[self.alias]

    def get_connection_params(self) -> dict[str, Any]:
        """With psycopg's own reader of times, which is compiled. Django's is Python, and a list has hundreds."""
        params = super().get_connection_params()
        adapters = params["context"] = AdaptersMap(params["context"])
        oid = adapters.types["timestamptz"].oid
        adapters.register_loader(oid, cast(Any, psycopg.adapters.get_loader(oid, Format.TEXT)))
        return params

    def create_cursor(self, name: str | None = None) -> Any:
        """As Django's, which however insists on its reader of times."""
        if not name:
            return self.connection.cursor()
        named = base.ServerSideCursor  # type: ignore[attr-defined]
        return named(self.connection, name=name, scrollable=False, withhold=self.connection.autocommit)


def disconnect() -> None:
    """Really close this process's connections, as it must before it forks."""
    connection.close()
    connection.close_pool()  # type: ignore[attr-defined]
