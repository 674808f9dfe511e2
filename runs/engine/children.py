"""The run that a subflow job starts and follows.

It is made in the transaction that writes its id into the job's state, which only the job's holder can do, and only
once in an attempt. So it exists exactly once, whichever process dies.
"""

import json
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.db import OperationalError

from hyperdrive import sql
from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import rules
from hyperdrive.workspaces.models import Project
from runs.archive import moving
from runs.engine import admission, graph, resuming, starting
from runs.engine.starting import Parent, Request
from runs.models import Run
from runs.statuses import Status
from workflows import lookup, plans
from workflows.models import Workflow
from workflows.spec import names, times
from workflows.spec.document import Document
from workflows.spec.jobs.subflow import SubflowJob
from workflows.spec.params import Param

MAX_DEPTH = 20

CALLER = sql.Statement("""
    SELECT job.run_id, job.share, job.forced, job.carried, job.state -> 'run' AS child, job.value, run.*
    FROM runs_jobrun job, LATERAL (
        SELECT plan_id, project_id, triggered_by, dated, zone, backlog, quiet, title FROM runs_run WHERE id = job.run_id
        LIMIT 1) run
    WHERE job.id = %(job)s AND token = %(token)s
""")
ANCESTORS = sql.Statement(f"""
    WITH RECURSIVE line AS (
        SELECT parent_id, workflow_id, 1 AS depth FROM runs_run WHERE id = %(run)s
        UNION ALL
        SELECT up.*, depth + 1 FROM line,
        LATERAL (SELECT parent_id, workflow_id FROM runs_run WHERE id = line.parent_id LIMIT 1) up
        WHERE depth <= {MAX_DEPTH})
    SELECT workflow_id FROM line
""")
BIND = sql.Statement("""
    UPDATE runs_jobrun SET state = %(state)s, carried = %(state)s, outside = true
    WHERE id = %(job)s AND token = %(token)s AND state IS NULL AND stop = ''
    RETURNING id
""")
ADOPT = sql.Statement("UPDATE runs_run SET parent_id = %(parent)s, parent_job_id = %(job)s WHERE id = %(run)s")
# Under the run's lock, so that it either has finished or will wake the job when it does.
AWAIT = sql.Statement("""
    UPDATE runs_run SET awaited = finished_at IS NULL WHERE id = %(run)s
    RETURNING status, reason, admitted_at IS NOT NULL AS admitted, finished_at IS NOT NULL AS finished
""")
# Should the job fail all the same, for its evidence, then its retry starts afresh.
FORGET = sql.Statement("UPDATE runs_jobrun SET carried = NULL WHERE id = %(job)s AND token = %(token)s")
OUTPUTS = sql.Statement("SELECT name, status, outputs FROM runs_jobrun WHERE run_id = %(run)s AND item = 0 ORDER BY id")


def start(job_id: int, token: UUID, job: SubflowJob, values: names.Values) -> int:
    """The id of this attempt's run. After a failure it is a rerun, so what had succeeded is not done twice."""
    with sql.transaction() as batch:
        caller = batch.add(CALLER, job=job_id, token=token).row
        if caller is None:
            raise Conflict("Its worker's lease had expired")
        if caller.child:  # the reply to an earlier commit was lost
            return int(caller.child)
        child = _start(batch, job_id, caller, job, values)
        if not batch.add(BIND, job=job_id, token=token, state=json.dumps({"run": child})).row:
            if (now := batch.add(CALLER, job=job_id, token=token).row) and now.child:
                raise OperationalError("an earlier commit has arrived after all")  # undo this, and look again
            raise Conflict("It was stopped before its run began")
    return child


def _start(batch: sql.Batch, job_id: int, caller: Any, job: SubflowJob, values: names.Values) -> int:
    request = Request(
        "subflow",
        caller.triggered_by,
        params={name: values.fill(text) for name, text in job.params.items()},
        logical_time=times.parse(values.fill(job.at), caller.zone) if job.at else values.logical_time,
        dated=caller.dated or bool(job.at),
        zone=caller.zone,
        parent=Parent(caller.run_id, job_id, caller.share),
        backlog=caller.backlog,
        force=caller.forced,
        quiet=caller.quiet,
    )
    project = Project.objects.select_related("workspace").get(pk=caller.project_id)
    workflow = _target(batch, caller, job.target(project.path)) if job.workflow else None
    if workflow:
        batch.add(admission.LOCK_WORKFLOW, workflow=workflow.pk)  # as a rerun by hand does
        plan_id = workflow.plan_id
    else:
        around = graph.load(caller.plan_id).document
        plan_id = plans.store(_inline(around, job, values), released=False)
        title = f"{caller.title or around.name} / {job.name}" + ("" if caller.value is None else f" [{caller.value}]")
        request = replace(request, params={**values.params, **(request.params or {})}, event=values.event, title=title)

    carried = json.loads(caller.carried or "{}")
    if earlier := _earlier(batch, carried.get("run"), workflow, request):
        if not earlier.finished or earlier.status == Status.SUCCEEDED:  # someone has seen to it by hand
            batch.add(ADOPT, run=earlier.pk, parent=caller.run_id, job=job_id)
            return earlier.pk
        current = bool(carried.get("current"))
        plan = graph.load(plan_id if current or not workflow else earlier.plan_id)
        presets, carries, _ = resuming.take_over(earlier, plan, current=current)
        request = replace(request, rerun_of=earlier, old_plan=not current, presets=presets, carries=carries)
    if not workflow:
        return starting.start_detached(batch, project, plan_id, request).pk
    run = starting.start(batch, workflow, request).run
    assert run
    return run.pk


def _target(batch: sql.Batch, caller: Any, path: str) -> Workflow:
    workflow = lookup.by_path(Workflow, *path.split("/"))
    if workflow is None or workflow.deleted_at:
        raise NotFound(f"There is no workflow {path}.")
    rules.require_open(workflow.project)
    # Saving refuses a loop of live versions, but a run may have an older one.
    above = [row.workflow_id for row in batch.add(ANCESTORS, run=caller.run_id).rows]
    if workflow.pk in above:
        raise Refused(f"This run is itself a part of {path}, which would so run itself for ever.")
    if len(above) > MAX_DEPTH:
        raise Refused(f"Subflows are nested at most {MAX_DEPTH} deep.")
    return workflow


def _inline(around: Document, job: SubflowJob, values: names.Values) -> Document:
    """It keeps the files and the settings for jobs of the document around it."""
    own = {name: Param() for name in job.inner_scope(values.params) if name in job.params or name not in around.params}
    return around.model_copy(
        update={
            "name": job.name,
            "description": job.description,
            "params": around.params | own,
            "jobs": job.jobs,
            "queue": job.queue or around.queue,
            "priority": around.priority if job.priority is None else job.priority,
            "sensors": (),
            "timeout": None,
        }
    )


def _earlier(batch: sql.Batch, run_id: int | None, workflow: Workflow | None, request: Request) -> Run | None:
    """The last rerun of the job's earlier run, if that was for the same work."""
    if run_id is None:
        return None
    moving.revive(batch, run_id)
    run = Run.objects.filter(pk=run_id).first()
    while run and (later := run.reruns.order_by("pk").last()):
        run = later
    if run is None or run.workflow != workflow or run.logical_time != request.logical_time:
        return None
    try:
        return run if graph.load(run.plan_id).document.bind(request.params or {}) == run.params else None
    except Refused:
        return None
