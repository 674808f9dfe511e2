"""Debug runs: a workflow's text is run as it stands, saved or not, and nothing that is scheduled is touched."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User

from hyperdrive.errors import Forbidden, NotFound
from hyperdrive.workspaces import access, rules
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from runs import control, pools
from runs.engine import graph
from runs.models import Run
from workflows import definitions, drafts, releasing
from workflows.models import Workflow
from workflows.spec import times
from workflows.spec.document import Document


@dataclass(frozen=True)
class Options:
    params: dict[str, Any] | None = None
    at: str | None = None  # the logical time, in the schedule's zone unless it has an offset
    only: list[str] | None = None
    outputs_of: int | None = None  # a run whose outputs stand in for the jobs that are left out
    event: Any = None
    force: bool = False  # also run jobs whose evidence exists


def document(user: User, project: Project, name: str | None, source: str | None) -> Document:
    """What would run: `source`, or else the latest saved text of the workflow `name`.

    Its jobs get the project's secrets and connections, so it takes all that releasing this text would take.
    """
    access.require(user, project, Role.RELEASER)
    rules.require_open(project)
    rules.require_out_of_shadow(project)
    row = Workflow.objects.filter(project=project, name=name, deleted_at=None).first() if name else None
    if source is None:
        if row is None:
            raise NotFound(f"There is no workflow {project.path}/{name}, and no text was given to run in its place.")
        source = row.head.source
    entry = definitions.catalog.entry(project, source, name)
    draft = drafts.check(definitions.catalog, project, entry, row, release=True)
    if not draft.version.pk:
        releasing.require_host_access(user, project, draft.read)
    if not draft.version.released_at and rules.needs_other_releaser(user, project, draft.author(user.get_username())):
        raise Forbidden(
            f"In {project.path} nothing runs on its author's word alone. "
            "Save it as a draft, which another releaser can debug."
        )
    assert isinstance(draft.read.document, Document)
    pools.require_room(project.workspace, draft.read.document)
    return draft.read.document.model_copy(update={"project": project.path})


def start(user: User, project: Project, name: str | None, source: str | None, options: Options) -> Run:
    plan = document(user, project, name, source)
    return control.start_detached(
        user,
        project,
        plan,
        title=plan.name,
        params=options.params,
        at=times.parse(options.at, graph.Graph(plan).zone) if options.at else None,
        only=options.only and _with_members(plan, options.only),
        outputs_of=control.find(user, options.outputs_of) if options.outputs_of else None,
        event=options.event,
        force=options.force,
    )


def _with_members(plan: Document, names: list[str]) -> list[str]:
    """The use of a component stands for its jobs, which are named after it and lead up to it."""
    jobs = {job.name: job for job in plan.jobs}
    found = dict.fromkeys(names)
    for use in (name for name in names if name in jobs and jobs[name].kind == "noop"):
        if any(need.startswith(f"{use}.") for need in jobs[use].needs):
            found |= dict.fromkeys(name for name in jobs if name.startswith(f"{use}."))
    return list(found)
