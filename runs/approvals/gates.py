"""The approvals that a job stands for: itself, or those in its subflow, inline or called, at any depth."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hyperdrive.workspaces.models import Project
from runs.engine import graph
from runs.models import Run
from runs.statuses import SATISFYING
from workflows import lookup
from workflows.models import Workflow
from workflows.spec.jobs import Job
from workflows.spec.jobs.people import ApprovalJob
from workflows.spec.jobs.subflow import SubflowJob


class Gate(NamedTuple):
    project: Project  # where its role is needed
    approval: ApprovalJob


def within(project: Project, jobs: Iterable[Job], run: Run | None = None) -> Iterator[Gate]:
    """If they are jobs of a `run`, a subflow that has begun counts with its own version, and without what it passed."""
    seen: set[str] = set()
    unvisited = [(project, job, run) for job in jobs]
    while unvisited:
        project, job, run = unvisited.pop()
        if isinstance(job, ApprovalJob):
            yield Gate(project, job)
        elif isinstance(job, SubflowJob):
            begun = _begun(job, run) if run else []
            for child in begun:
                # Of many items, one may have passed what another has not.
                passed = set() if job.for_each else _passed(child)
                unvisited += [
                    (child.project, inner, None if job.for_each else child)
                    for inner in graph.load(child.plan_id).document.jobs
                    if inner.name not in passed
                ]
            if job.for_each or not begun:
                unvisited += [(place, inner, None) for place, inner in _to_come(project, job, seen)]


def _begun(job: SubflowJob, run: Run) -> list[Run]:
    """The job's latest run, or one for each version that its items have run."""
    head = run.jobs.filter(name=job.name).values("pk")
    children = run.children.select_related("project__workspace")
    if job.for_each:
        return list(children.filter(parent_job__name=job.name).order_by("plan").distinct("plan"))
    return list(children.filter(parent_job__in=head).order_by("-pk")[:1])


def _passed(run: Run) -> set[str]:
    return set(run.jobs.filter(status__in=SATISFYING).values_list("name", flat=True))


def _to_come(project: Project, job: SubflowJob, seen: set[str]) -> list[tuple[Project, Job]]:
    if not job.workflow:
        return [(project, inner) for inner in job.jobs]
    if (path := job.target(project.path)) in seen:
        return []
    seen.add(path)
    called = lookup.by_path(Workflow, *path.split("/"))
    if called is None or called.deleted_at:
        return []
    return [(called.project, inner) for inner in graph.load(called.plan_id).document.jobs]
