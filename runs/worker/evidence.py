"""A worker's part in evidence: the survey before a run's first job, and the checks before and after each job."""

import json
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any

from hyperdrive import sql
from hyperdrive.errors import Refused
from hyperdrive.workspaces import connections
from hyperdrive.workspaces.models import Project
from runs import nesting, values
from runs.approvals import gates
from runs.engine.graph import Node
from runs.evidence import walk
from runs.evidence.looking import Finder, Unknown
from runs.outcomes import Done, Failed, Outcome, Surveyed
from runs.processes.outputs import MAX_BYTES
from workflows.spec.jobs import Job
from workflows.spec.names import Values

if TYPE_CHECKING:
    from runs.worker.task import Task

# After a job's work, a place that does not answer is asked again: a failure here would have the work repeated.
PAUSES = (0.5, 2, 5)

STANDING = sql.Statement("""
    SELECT name, status <> 'pending' OR stop <> '' AS settled, forced, begun OR carried IS NOT NULL AS begun
    FROM runs_jobrun WHERE run_id = %(run)s AND item = 0
""")
BEGIN = sql.Statement("UPDATE runs_jobrun SET begun = true WHERE id = %(job)s AND token = %(token)s")
# From the workflow's runs down through the same inline subflows, which `names` and `items` lead through to the job.
EARLIER_OUTPUTS = sql.Statement("""
    WITH RECURSIVE run AS (
        SELECT id, 1 AS depth FROM (
            (SELECT id FROM runs_run WHERE workflow_id = %(workflow)s ORDER BY id DESC LIMIT 100)
            UNION SELECT id FROM runs_run WHERE workflow_id = %(workflow)s AND dated AND logical_time = %(time)s) own
        UNION ALL
        SELECT child.id, depth + 1 FROM run, LATERAL (
            SELECT id FROM runs_run WHERE parent_id = run.id AND coalesce(workflow_id, 0) = 0 AND parent_job_id = (
                SELECT id FROM runs_jobrun
                WHERE run_id = run.id AND name = (%(names)s::text[])[depth] AND item = (%(items)s::int[])[depth])
            OFFSET 0) child
        WHERE depth < cardinality(%(names)s))
    SELECT job.outputs FROM run, LATERAL (
        SELECT * FROM runs_jobrun
        WHERE run_id = run.id AND name = (%(names)s)[depth] AND item = (%(items)s)[depth] LIMIT 1) job
    WHERE depth = cardinality(%(names)s) AND job.status = 'succeeded' AND job.details -> 'evidence' = %(evidence)s
    ORDER BY run.id DESC LIMIT 1
""")


def survey(task: "Task") -> Surveyed:
    """What cannot be told now, such as a path with an earlier job's output in it, is left to the job's own check."""
    claim, finder = task.claim, _finder(task)
    row, here = claim.row, claim.node.job.queue or claim.graph.document.queue
    jobs = task.patiently(lambda: sql.query(STANDING, run=row.run_id))
    begun = {job.name for job in jobs if job.begun}
    outputs: dict[str, dict[str, str]] = {}

    def satisfied(node: Node) -> str | None:
        job = node.job
        elsewhere = (job.queue or node.document.queue) != here and any(dataset.local for dataset in job.evidence)
        if job.name in begun or elsewhere or task.interruption():
            return None
        try:
            known = task.patiently(lambda: values.gather(row.run_id, row, node))
            if walk.lacking(node, known, finder):
                return None
        except (ValueError, Refused):
            return None
        if job.for_each:
            if any(job.name in other.uses.jobs for other in claim.graph.nodes.values()):
                outputs[job.name] = _gathered(task, node, known)
            return "Already satisfied: the evidence of each item exists"
        done = _satisfied(task, job.name, 0, walk.sought(node, known))
        outputs[job.name] = done.outputs
        return done.skipped

    def guards(job: Job) -> bool:
        return task.patiently(lambda: any(gates.within(project(), [job])))

    project = cache(lambda: Project.objects.select_related("workspace").get(pk=task.project_id))
    settled, forced = ({job.name for job in jobs if getattr(job, column)} for column in ("settled", "forced"))
    found = walk.needless(claim.graph, satisfied, settled, forced, guards)
    return Surveyed({name: Done(outputs.get(name, {}), why) for name, why in found.items()})


def around(step: Callable[[Any, "Task"], Outcome], task: "Task") -> Outcome:
    """Once a job has begun its evidence proves nothing, since a failed attempt may have left half of it behind."""
    claim, finder = task.claim, _finder(task)
    job, sought = claim.node.job, walk.sought(claim.node, task.values)
    if not claim.row.begun:
        if not claim.row.forced and not finder.missing(job.evidence, task.values):
            return _satisfied(task, job.name, claim.row.item, sought)
        task.patiently(lambda: sql.query(BEGIN, job=claim.id, token=claim.token))
        if reason := task.interruption():
            return Failed(reason)
    outcome = step(job, task)
    if not isinstance(outcome, Done) or outcome.skipped:
        return outcome
    if missing := _insist(lambda: finder.missing(job.evidence, task.values), task):
        return Failed(f"It ended well, but its evidence is missing: {walk.listed(missing)}")
    if outcome.outputs:
        task.details["evidence"] = sought
    return outcome


def _insist(look: Callable[[], list[str]], task: "Task") -> list[str]:
    for pause in PAUSES:
        try:
            return look()
        except Unknown:
            if task.interruption():
                raise
            time.sleep(pause)
    return look()


def _satisfied(task: "Task", name: str, item: int, sought: list[str]) -> Done:
    """With the outputs that the job gave when it made this very evidence, if that run is at hand."""
    row = task.claim.row
    around = [] if row.workflow_id else task.patiently(lambda: nesting.chain(row.id))[:-1]
    outermost = around[0] if around else row
    asked = {
        "workflow": outermost.workflow_id,
        "time": outermost.logical_time,
        "names": [*(job.name for job in around), name],
        "items": [*(job.item for job in around), item],
        "evidence": json.dumps(sought),
    }
    earlier = task.patiently(lambda: sql.query(EARLIER_OUTPUTS, **asked)) if outermost.workflow_id else []
    return Done(json.loads(earlier[0].outputs) if earlier else {}, f"Already satisfied: found {walk.listed(sought)}")


def _gathered(task: "Task", node: Node, known: Values) -> dict[str, str]:
    """The lists that a job would have whose items had each been found satisfied."""
    given = [
        _satisfied(task, node.job.name, item, walk.sought(node, own)).outputs
        for item, own in enumerate(walk.of_items(node, known), 1)
        if not task.interruption()
    ]
    lists = {key: json.dumps([own.get(key) for own in given], ensure_ascii=False) for key in set().union(*given)}
    return lists if sum(len(text.encode()) for text in lists.values()) <= MAX_BYTES else {}


def _finder(task: "Task") -> Finder:
    return Finder(task.project_id, task.os_user, lambda *asked: task.patiently(lambda: connections.reveal(*asked)))
