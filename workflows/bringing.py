"""What a definition uses goes with it to another project."""

from django.contrib.auth.models import User

from hyperdrive.workspaces.models import Project
from workflows import releasing, saving
from workflows.library import Shelf
from workflows.models import Component, Definition, Template, Version, Workflow
from workflows.spec import parsing, writing


def bring(user: User, definition: Definition, version: Version, project: Project, *, release: bool) -> None:
    """Copies the templates and components that the project lacks. One that it has under the same name is used instead.

    The caller holds `locks.editing` for the project.
    """
    if project == definition.project:
        return
    used: list[Template | Component] = []
    if isinstance(definition, Workflow):
        used = _of_workflow(definition, version)
    elif isinstance(definition, Component):
        used = list(Component.objects.filter(project=definition.project, name__in=definition.nested, deleted_at=None))
    for row in used:
        if not type(row).objects.filter(project=project, name=row.name, deleted_at=None).exists():
            own = row.version or row.head
            bring(user, row, own, project, release=release)
            entry = parsing.parse_one(writing.assign(own.source, {}, unless_absent={"project": project.path}))
            options = saving.Options(f"Copy version {own.number} of {row.name}, for {definition.name}", release=release)
            saving.save(user, type(row), project, entry, options)  # type: ignore[type-var]


def _of_workflow(workflow: Workflow, version: Version) -> list[Template | Component]:
    if version == workflow.version:
        return [*workflow.templates.order_by("name"), *workflow.components.order_by("name")]
    read = releasing.read_version(workflow, version, Shelf(workflow.project, draft=True))
    own = {"project": workflow.project, "deleted_at": None}
    return [
        *Template.objects.filter(**own, name__in=read.templates),
        *Component.objects.filter(**own, name__in=read.components),
    ]
