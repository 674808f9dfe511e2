"""What a rerun takes over from the run before it."""

from collections.abc import Collection
from typing import Any, NamedTuple

from hyperdrive import rows, sql
from runs.approvals import deciding, gates
from runs.engine.graph import Graph
from runs.engine.rows import Carry, Preset
from runs.models import JobRun, Run
from runs.statuses import SATISFYING, Status

# A run's reruns, theirs, and so on.
RERUNS = sql.Statement("""
    WITH RECURSIVE line AS (
        SELECT %(run)s::bigint AS id, true AS finished
        UNION ALL
        SELECT next.* FROM line, LATERAL (
            SELECT id, finished_at IS NOT NULL FROM runs_run WHERE rerun_of_id = line.id OFFSET 0) next)
    SELECT * FROM line WHERE id <> %(run)s
""")


class Legacy(NamedTuple):
    presets: dict[str, Preset]
    carries: dict[str, Carry]
    handlers: set[str]  # jobs that are repeated although they succeeded, since a failure may come again


def take_over(
    run: Run, plan: Graph, again: Collection[str] = (), only: JobRun | None = None, *, current: bool = False
) -> Legacy:
    """The jobs in `again` start afresh, whatever their evidence; but of the job of the item `only`, just that item."""
    planned = rows.select(JobRun, "run_id = %(run)s AND item = 0", run=run.pk)
    jobs = {job.name: job for job in planned if job.name in plan.nodes}
    bad = {name for name, job in jobs.items() if job.status not in SATISFYING}
    handlers = plan.below(
        name
        for name, node in plan.nodes.items()
        if node.handles_failure and name not in bad and not bad.isdisjoint(node.job.needs)
    )
    legacy = Legacy({}, dict.fromkeys(again, Carry(forced=True)), handlers)
    for name, job in jobs.items():
        if name in again and not (only and only.name == name):
            continue
        if name in handlers and job.status == Status.SUCCEEDED and not job.marked_by:
            continue
        if name not in again and (preset := _preset(run, job)):
            legacy.presets[name] = preset
        elif job.item_count is not None:
            listed = [_item(run, item, item == only, current) for item in job.items]
            legacy.carries[name] = Carry(carried={"items": listed})
        elif job.forced or job.begun or job.carried:
            legacy.carries[name] = _carry(job, current)
    for skipped in deciding.bypassed(plan, legacy.presets):
        if any(gates.within(run.project, [skipped])):
            del legacy.presets[skipped.name]  # it is asked this time
    return legacy


def _preset(run: Run, job: JobRun) -> Preset | None:
    if job.status == Status.SUCCEEDED:
        return Preset(True, job.reason or f"Copied from run {run.pk}", job.marked_by, job.outputs)
    if job.stop == Status.SKIPPED and job.marked_by:  # what was skipped for its evidence is checked again
        reason = job.reason if job.status == Status.SKIPPED else f"Skipped by {job.marked_by} in run {run.pk}"
        return Preset(False, reason, job.marked_by)
    return None


def _carry(job: JobRun, current: bool) -> Carry:
    return Carry(job.forced, job.begun, job.carried and job.carried | {"current": current})


def _item(run: Run, item: JobRun, again: bool, current: bool) -> dict[str, Any]:
    if again:
        return {"value": item.value, "forced": True}
    if item.status == Status.SUCCEEDED or (item.status == Status.SKIPPED and item.marked_by):
        kept = {"status": item.status, "reason": item.reason or f"Copied from run {run.pk}", "outputs": item.outputs}
        return {"value": item.value, "marked_by": item.marked_by, **kept}
    return {"value": item.value, **_carry(item, current)._asdict()}
