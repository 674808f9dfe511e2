"""Workflows, as pages, the API and commands use them."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from hyperdrive.errors import Conflict, Refused
from hyperdrive.workspaces import audit, rules, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workflows import bringing, locks, lookup, project_files, releasing, saving
from workflows.catalog import Catalog
from workflows.library import Shelf
from workflows.models import Component, Template, Workflow
from workflows.spec import parsing, writing
from workflows.spec.fields import check_name

catalog = Catalog(Workflow)
visible, find, save, delete, undelete = catalog.visible, catalog.find, catalog.save, catalog.delete, catalog.undelete
release, discard, restore, copy = catalog.release, catalog.discard, catalog.restore, catalog.copy


def users(user: User, used: Template | Component) -> QuerySet[Workflow]:
    """The workflows whose live version has this template or component, directly or through a component."""
    return visible(user).filter(**{f"{used.kind}s": used}).order_by("name")


def move(user: User, workflow: Workflow, project: Project, name: str | None = None) -> Workflow:
    """To another project, another name or both, with its versions and sensors. Past runs stay in their project."""
    name = validation.storable(workflow.name if name is None else name, "The name")
    try:
        check_name(name)
    except ValueError as error:
        raise Refused(str(error)) from None
    saving.require_writer(user, project, Role.RELEASER)
    with locks.editing([workflow.project_id, project.pk]), catalog.holding(user, workflow, Role.RELEASER) as row:
        if other := lookup.locked(Workflow, project, name):
            raise Conflict(f"There is already a {'deleted ' if other.deleted_at else ''}workflow {other.path}.")
        if row.draft:
            raise Conflict(f"{row.path} has a draft. Release or discard it first.")
        old_path, old_project = row.path, row.project
        if project != old_project:
            # The mover puts this text before the new project's secrets, and so counts as its author there.
            rules.require_other_releaser(user, project, user.get_username())
        bringing.bring(user, row, row.head, project, release=True)
        row.project, row.name = project, name
        entry = parsing.parse_one(writing.assign(row.head.source, {"name": name}))
        read = releasing.read(
            Workflow, Shelf(project), entry, row.head.zone, stored=True, files=project_files.of(row.head)
        )
        releasing.require_host_access(user, project, read)
        options = saving.Options(f"Move from {old_path}")
        row.draft = saving.add_version(user, row, entry, read, options, row.head.zone)
        releasing.release(user, row, read, reviewed=True)
        for place in {old_project, project}:
            audit.record(user, "workflow.move", row.path, project=place, detail={"from": old_path})
    return row
