"""Whether a path or a table's partition exists."""

import re
from collections.abc import Callable
from typing import NamedTuple

from hyperdrive import aside
from hyperdrive.connectors import paths, sessions, web
from hyperdrive.connectors.base import Connector, Unreachable
from hyperdrive.connectors.database import Sql
from hyperdrive.connectors.paths import ANY as ANY
from hyperdrive.connectors.s3 import S3
from hyperdrive.connectors.sessions import Bound

TIMEOUT = 60
IDENTIFIER = re.compile(r"[^\W\d][\w$]*")


class Sought(NamedTuple):
    name: str  # of a path or a table
    partition: dict[str, str]

    def __str__(self) -> str:
        partition = "/".join(f"{column}={value}" for column, value in self.partition.items())
        return self.name.replace(ANY, "*") + (f"{{{partition}}}" if partition else "")


def exist(sought: list[Sought], connector: Connector | None, os_user: str = "") -> list[bool]:
    """With no connector these are local paths. Raises whatever the client does if it cannot tell."""
    if isinstance(connector, Sql):
        with sessions.connect(connector, os_user) as session:
            return [_in_table(each, session) for each in sought]
    names = [each.name for each in sought]
    if isinstance(connector, S3):
        client = connector.shared_client()
        return [paths.in_s3(name, client) for name in names]
    if isinstance(connector, web.Http):
        with web.client(connector.ca_pem) as client:
            return [paths.in_hdfs(name, connector, client) for name in names]
    if not os_user:
        return paths.on_disk(names)
    try:
        return list(aside.call(os_user, paths.on_disk, names, seconds=TIMEOUT))
    except OSError as error:
        raise Unreachable(f"As the OS user {os_user}: {error}") from None


def _in_table(sought: Sought, session: sessions.Session) -> bool:
    """Hive knows its partitions, also empty ones. Elsewhere a partition exists if it has a row."""
    dialect, parts = session.connector.dialect, sought.name.split(".")
    if not all(map(IDENTIFIER.fullmatch, parts)):
        raise Unreachable(f"{sought.name!r} is not the name of a table")

    def quoted(*names: str) -> str:
        """It means what it would without quotes, even if it is a keyword."""
        return ".".join(f'"{name.lower()}"' if dialect in ("postgresql", "trino") else f"`{name}`" for name in names)

    if not _has_table(parts, session, quoted):
        return False
    if not sought.partition:
        return True
    terms: list[str | Bound] = []
    for column, value in sought.partition.items():
        terms += [", " if dialect == "hive" else " AND ", f"{quoted(column)} = ", Bound(value)]
    if dialect == "hive":
        return bool(session.run([f"SHOW PARTITIONS {quoted(*parts)} PARTITION (", *terms[1:], ")"]))
    return bool(session.run([f"SELECT 1 FROM {quoted(*parts)} WHERE ", *terms[1:], " LIMIT 1"]))


def _has_table(parts: list[str], session: sessions.Session, quoted: Callable[..., str]) -> bool:
    *place, table = parts
    query: list[str | Bound]
    match session.connector.dialect:
        case "postgresql":
            query = ["SELECT 1 WHERE to_regclass(", Bound(quoted(*parts)), ") IS NOT NULL"]
        case "sqlite":
            if place not in ([], ["main"]):
                return False
            query = ["SELECT 1 FROM pragma_table_info(", Bound(table), ") LIMIT 1"]
        case "hive":
            if place and not session.run([f"SHOW DATABASES LIKE '{place[-1]}'"]):
                return False
            tables = session.run(f"SHOW TABLES {f'IN {quoted(*place)}' if place else ''} LIKE '{table}'")
            return any(table.lower() in row for row in tables)  # to Hive 4, a `_` in the pattern is any character
        case dialect:
            fold = str.lower if dialect == "trino" else str
            here = "current_schema" if dialect == "trino" else "database()"
            query = [
                f"SELECT 1 FROM {quoted(*place[:-1], 'information_schema', 'tables')} WHERE table_name = ",
                Bound(fold(table)),
                " AND table_schema = ",
                Bound(fold(place[-1])) if place else here,
            ]
    return bool(session.run(query))
