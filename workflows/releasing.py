"""Makes a version live: a workflow gets a new plan, and so does each user of a template or a component."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q
from django.utils import timezone

from hyperdrive import rows, sql
from hyperdrive.workspaces import audit, rules
from hyperdrive.workspaces.models import Project
from workflows import library, plans, project_files, signals
from workflows.library import Shelf
from workflows.models import Component, Definition, Rule, Template, Version, Workflow
from workflows.spec import components, jinja, parsing, reading
from workflows.spec.attachments import Offer
from workflows.spec.components import ComponentDocument
from workflows.spec.document import Document
from workflows.spec.jobs import KINDS
from workflows.spec.jobs.nifi import NifiJob
from workflows.spec.parsing import Entry
from workflows.spec.problems import Invalid, Problem
from workflows.spec.reading import Reading

FORGET_USES = sql.Statement("""
    WITH gone AS (DELETE FROM workflows_workflow_templates WHERE workflow_id = %(id)s)
    DELETE FROM workflows_workflow_components WHERE workflow_id = %(id)s
""")
USE = {
    kind: sql.Statement(f"""
        INSERT INTO workflows_workflow_{kind}s (workflow_id, {kind}_id)
        SELECT %(id)s::bigint, id FROM workflows_{kind} WHERE project_id = %(project)s AND name = ANY(%(names)s::text[])
    """)
    for kind in ("template", "component")
}
RELEASE = sql.Statement("UPDATE workflows_version SET released_by = %(by)s, released_at = %(at)s WHERE id = %(id)s")


def read(
    model: type[Definition], shelf: Shelf, entry: Entry, zone: str, *, stored: bool = False, files: Offer | None = None
) -> Reading:
    if model is Template:
        return reading.template(entry)
    if model is Component:
        return reading.component(entry)
    if model is Rule:
        return reading.rule(entry)
    expansion = shelf.expansion() if reading.uses_components(entry) else None
    known = shelf.templates if expansion or reading.template_names(entry) else {}
    return reading.workflow(entry, known, zone, stored=stored, expansion=expansion, files=files)


def read_version(row: Definition, version: Version, shelf: Shelf | None = None) -> Reading:
    """A saved version, with the templates and components as they are now."""
    entry = parsing.parse_one(version.source, f"{row.name} (version {version.number})")
    return read(
        type(row), shelf or Shelf(row.project), entry, version.zone, stored=True, files=project_files.of(version)
    )


def require_host_access(user: User, project: Project, read: Reading) -> None:
    if isinstance(read.document, Document):
        runs_code = any(job.uses_host for job in read.document.all_jobs)
    elif isinstance(read.document, ComponentDocument):
        runs_code = any(map(_may_use_host, read.document.jobs))
    else:
        runs_code = "job" in read.meaning and _may_use_host(read.meaning["job"])
    if runs_code:
        rules.require_host_access(user, project)


def _may_use_host(fields: Mapping[str, Any]) -> bool:
    """Only a part of a job is known, so its paths and inline jobs, and what it includes, may turn out to be any."""
    kind = KINDS.get(str(fields.get("kind")), KINDS["shell"])
    paths = {"evidence", "files", "pictures"}
    return kind.runs_code or bool(fields.keys() & {*paths, "jobs", "template", "component"})


def release(
    user: User,
    row: Definition,
    read: Reading,
    *,
    rebuild_users: bool = True,
    reviewed: bool = False,
    first: bool = False,
) -> None:
    """`read` is the draft of `row`. A deploy rebuilds a template's users itself, once it has saved them too.

    `first` says that the row was made just now, which spares looking for what hangs on it.
    """
    version = row.head
    if not reviewed:
        rules.require_other_releaser(user, row.project, version.author)
    version.released_by, version.released_at = user.get_username(), timezone.now()
    sql.write(RELEASE, id=version.pk, by=version.released_by, at=version.released_at)
    row.version, row.draft, row.description = version, None, read.document.description
    audit.record(user, f"{row.kind}.release", row.path, project=row.project, detail={"version": version.number})
    if isinstance(row, Workflow):
        install(user, row, read, first=first)
    elif isinstance(row, Rule):
        row.text = read.document.model_copy(update={"project": row.project.path}).model_dump_json()
        row.save()
        signals.rule_released.send(Rule, rule=row, user=user)
    elif isinstance(row, Template):
        row.job = read.meaning["job"]
        row.save()
        if rebuild_users:
            rebuild(user, [row])
    elif isinstance(row, Component) and isinstance(read.document, ComponentDocument):
        row.nested = sorted(name for name in components.named_in(read.document.jobs) if not jinja.is_template(name))
        row.save()
        if rebuild_users:
            rebuild(user, [row])


def install(user: User, workflow: Workflow, read: Reading, *, first: bool = False) -> None:
    assert isinstance(read.document, Document)
    document = read.document.model_copy(update={"project": workflow.project.path})
    workflow.plan_id, workflow.owner, workflow.tags = plans.store(document), document.owner, list(document.tags)
    rows.save(workflow, ["version", "draft", "description", "plan", "owner", "tags", "project", "name"])
    if not first:
        sql.write(FORGET_USES, id=workflow.pk)
    for kind, names in ("template", read.templates), ("component", read.components):
        if names:
            sql.write(USE[kind], id=workflow.pk, project=workflow.project_id, names=sorted(names))
    if deploys := [job for job in document.all_jobs if isinstance(job, NifiJob) and job.flow]:
        _check_flows(deploys, document)
    signals.released.send(Workflow, workflow=workflow, document=document, user=user, first=first)


def _check_flows(jobs: list[NifiJob], document: Document) -> None:
    from workflows.nifi import sources

    files = project_files.load(document.attached)
    for job in jobs:
        design = sources.of_job(job, files)
        if design.unset:
            raise Invalid(
                replace(each, cause=f"{each.cause}; give it in the env of {job.name}") for each in design.unset
            )


def rebuild(user: User, changed: Collection[Definition], fresh: Collection[int] = ()) -> None:
    """Refuses, with their problems, if these templates and components would now break any of their users.

    `fresh` are workflows that have been released since.
    """
    templates = [row for row in changed if isinstance(row, Template)]
    groups = [row for row in changed if isinstance(row, Component)]
    for component in groups:
        library.require_sound(component)
    by_template = Workflow.templates.through.objects.filter(template__in=templates).values("workflow_id")
    by_component = Workflow.components.through.objects.filter(component__in=groups).values("workflow_id")
    users = Workflow.objects.filter(Q(pk__in=by_template) | Q(pk__in=by_component)).select_related("project__workspace")
    problems: list[Problem] = []
    shelves = {row.project_id: Shelf(row.project) for row in changed}
    locked = users.exclude(pk__in=fresh).select_for_update(no_key=True, of=["self"]).order_by("pk")
    with rows.in_bulk():
        for workflow in locked.prefetch_related("version"):
            assert workflow.version
            try:
                install(user, workflow, read_version(workflow, workflow.version, shelves[workflow.project_id]))
            except Invalid as invalid:
                problems += [replace(problem, file=f"the workflow {problem.file}") for problem in invalid.problems]
    if problems:
        raise Invalid(problems)
