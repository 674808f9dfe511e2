"""The names of a connection's tables and columns, for the editor to suggest."""

from django.contrib.auth.models import User

from hyperdrive.connectors.base import PATIENCE
from hyperdrive.connectors.sessions import Session
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workbench import querying
from workbench.browsing.catalogs import CATALOGS

MOST = 5000
# Each table's name as a statement would write it.
LISTING = """
    SELECT CASE WHEN table_schema = {0} THEN table_name ELSE concat(table_schema, '.', table_name) END
    FROM information_schema.tables
    WHERE table_schema NOT IN ('information_schema', 'pg_catalog', 'mysql', 'performance_schema', 'sys')
    ORDER BY table_schema = {0} DESC, 1 LIMIT {1}
"""
TABLES = {
    "postgresql": LISTING.format("current_schema", MOST),
    "trino": LISTING.format("current_schema", MOST),
    "mysql": LISTING.format("database()", MOST),
    "sqlite": f"SELECT name FROM sqlite_master WHERE type IN ('table', 'view') ORDER BY 1 LIMIT {MOST}",
    "hive": "SHOW TABLES",
}


def names(user: User, project: Project, connection: str, table: str = "") -> list[str]:
    """Of the connection's tables, or of one table's columns."""
    access.require(user, project, Role.EDITOR)
    with querying.session(project, querying.connector(project, connection), PATIENCE) as session:
        return _columns(session, table) if table else _tables(session)


def _tables(session: Session) -> list[str]:
    # Spark puts the name in its second column.
    return [str(row[len(row) > 1]) for row in session.run(TABLES[session.connector.dialect])][:MOST]


def _columns(session: Session, table: str) -> list[str]:
    if not all(part.replace("$", "_").isidentifier() for part in table.split(".")):
        raise Refused("That is not the name of a table.")
    quoted = CATALOGS[session.connector.dialect](session).quoted(*table.split("."))
    result = session.execute(f"SELECT * FROM {quoted} LIMIT 0")
    list(result.rows)
    return [column.rpartition(".")[2] for column in result.columns]  # Hive puts the table's name first
