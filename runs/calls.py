"""Which workflows call which through subflows: who may set that up, and that none comes back to itself."""

from collections.abc import Callable, Iterable
from graphlib import CycleError, TopologicalSorter

from django.contrib.auth.models import User

from hyperdrive import sql
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from runs.models import Call
from workflows.models import Workflow
from workflows.spec.document import Document
from workflows.spec.jobs.subflow import SubflowJob

FORGET = sql.Statement("DELETE FROM runs_call WHERE workflow_id = %(id)s")
# Two saves at once could each add half of a loop.
LOCK_LOOPS = sql.Statement("SELECT pg_advisory_xact_lock(hashtext('loops of workflows'))")

Address = tuple[int, str]  # a project's id and a workflow's name
# For some workflows, pairs of one and another that starts it. It may give more than was asked for.
Starters = Callable[[set[int], set[str]], Iterable[tuple[int, str, int, str]]]


def require_targets(user: User, project: Project, document: Document) -> set[Address]:
    """Whoever makes a subflow live must be allowed to run its target, which need not exist yet."""
    places, targets = {project.path: project}, set()
    for job in document.all_jobs:
        if isinstance(job, SubflowJob) and job.workflow:
            place, _, name = job.target(project.path).rpartition("/")
            try:
                places[place] = places.get(place) or access.find_project(user, place, Role.OPERATOR)
            except Refused as refusal:
                raise type(refusal)(f"job {job.name!r} runs {place}/{name}: {refusal}") from None
            targets.add((places[place].pk, name))
    return targets


def register(user: User, workflow: Workflow, document: Document, *, first: bool) -> None:
    if not first:
        sql.write(FORGET, id=workflow.pk)
    if targets := require_targets(user, workflow.project, document):
        sql.query(LOCK_LOOPS)
        Call.objects.bulk_create(Call(workflow=workflow, project_id=project, name=name) for project, name in targets)
        refuse_loops(workflow, "these workflows would run each other as subflows for ever", callers)


def callers(projects: set[int], names: set[str]) -> Iterable[tuple[int, str, int, str]]:
    calls = Call.objects.filter(project__in=projects, name__in=names, workflow__deleted_at=None)
    return calls.values_list("project", "name", "workflow__project", "workflow__name")


def refuse_loops(workflow: Workflow, fault: str, *sources: Starters) -> None:
    """Walks upstream only, a level to a query."""
    graph: dict[Address, set[Address]] = {}
    level = {(workflow.project_id, workflow.name)}
    while level:
        graph |= {node: set() for node in level}
        for starters in sources:
            for project, name, *starter in starters({node[0] for node in level}, {node[1] for node in level}):
                if (project, name) in level:
                    graph[project, name].add(tuple(starter))  # type: ignore[arg-type]
        level = {starter for node in level for starter in graph[node]} - graph.keys()
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        # Workflows of other projects go unnamed, as this user may not be allowed to see them.
        names = (name if project == workflow.project_id else "(another project)" for project, name in error.args[1])
        raise Refused(f"{fault}: {' -> '.join(names)}") from None
