"""Finds a definition by its path. Every start of a run does, and the ORM would spend a millisecond on the SQL alone."""

from collections.abc import Iterable
from functools import cache
from typing import TypeVar

from django.db.models import Model

from hyperdrive import rows, sql
from hyperdrive.workspaces.models import Project, Workspace
from workflows.models import Definition, Version

D = TypeVar("D", bound=Definition)


def by_path(model: type[D], workspace: str, project: str, name: str) -> D | None:
    """With its project and workspace, deleted or not. Checks no rights."""
    found = sql.query(_statement(model), workspace=workspace, project=project, name=name)
    if not found:
        return None
    values = iter(found[0])
    definition = rows.instance(model, values)
    definition.project = rows.instance(Project, values)
    definition.project.workspace = rows.instance(Workspace, values)
    return definition


def locked(model: type[D], project: Project, name: str) -> D | None:
    """Deleted or not, and held until the transaction ends."""
    return all_locked(model, project, [name]).get(name)


def all_locked(model: type[D], project: Project, names: Iterable[str]) -> dict[str, D]:
    """Those that exist, with their live versions."""
    where = "project_id = %(project)s AND name = ANY(%(names)s::text[]) ORDER BY id FOR NO KEY UPDATE"
    found = rows.select(model, where, project=project.pk, names=list(names))
    live = {definition.version_id: definition for definition in found if definition.version_id}
    for version in rows.select(Version, "id = ANY(%(ids)s::bigint[])", ids=list(live)) if live else ():
        live[version.pk].version = version
    for definition in found:
        definition.project = project
    return {definition.name: definition for definition in found}


@cache
def _statement(model: type[Model]) -> sql.Statement:
    tables: dict[str, type[Model]] = {"d": model, "p": Project, "w": Workspace}
    columns = ", ".join(
        f'{alias}."{field.column}" AS {alias}_{field.column}'
        for alias, table in tables.items()
        for field in table._meta.concrete_fields
    )
    return sql.Statement(f"""
        SELECT {columns} FROM workspaces_workspace w
        JOIN workspaces_project p ON p.workspace_id = w.id AND p.name = %(project)s
        JOIN {model._meta.db_table} d ON d.project_id = p.id AND d.name = %(name)s
        WHERE w.name = %(workspace)s
    """)
