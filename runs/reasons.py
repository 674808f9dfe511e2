"""Why a run or a job is not moving. Worked out when someone asks, it is never stale and costs a hop nothing."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property

from hyperdrive import sql
from runs.engine import graph, lanes
from runs.engine.admission import ACTIVE, BLOCKER, HELD
from runs.engine.waiting import FOR_EVER
from runs.maintenance.models import Pause
from runs.models import POLLS, Instance, JobRun, Pool, Run
from runs.statuses import UNFINISHED, Status

NAMED = 3
SURVEYING = "Its evidence is checked first"

OBSTACLES = sql.Statement(f"""
    SELECT id, {BLOCKER} AS blocker, (SELECT plan_id FROM workflows_workflow WHERE id = run.workflow_id),
        ARRAY(SELECT id FROM runs_run WHERE workflow_id = run.workflow_id AND {ACTIVE} LIMIT {NAMED + 1}) AS active
    FROM runs_run run WHERE id = ANY(%(runs)s) AND admitted_at IS NULL
""")
# Of each run, its first queued job or else its first waiting one, unless some job of it is running.
STILL = sql.Statement("""
    SELECT job.id FROM unnest(%(runs)s::bigint[]) run, LATERAL (
        SELECT id, status FROM runs_jobrun
        WHERE run_id = run AND status IN ('running', 'queued', 'waiting') AND item_count IS NULL
        ORDER BY status = 'running' DESC, status, id LIMIT 1) job
    WHERE status <> 'running'
""")


def explain(run: Run, jobs: Iterable[JobRun] | None = None) -> None:
    """Fill in `reason`, in memory only, on the run and on these jobs of it."""
    if run.finished:
        return
    capacity = _Capacity()
    _explain_runs([run], capacity)
    jobs = list(jobs or ())
    nodes = graph.load(run.plan_id).nodes
    whole = sum(not job.item for job in jobs) >= len(nodes)
    unfinished = (
        {job.name for job in jobs if not job.finished}
        if whole or not jobs
        else set(run.jobs.filter(status__in=UNFINISHED).values_list("name", flat=True))
    )
    for job in jobs:
        if job.status == Status.PENDING and job.item:
            job.reason = _in_line(nodes[job.name]) if run.admitted_at else run.reason
        elif job.status == Status.PENDING:
            needs = [need for need in nodes[job.name].job.needs if need in unfinished]
            begin = SURVEYING if run.surveying and run.admitted_at else "Waits for its run to begin"
            waits = f"Waits for {_listed(needs)}" if needs else run.reason or begin
            job.reason = f"{job.reason}. {waits}, and then ends as {job.stop}" if job.stop else waits
        elif job.stop and not job.finished:
            job.reason = f"{job.reason}. It is being stopped"
        elif job.item_count and job.items_left and not job.finished:
            job.reason = f"{job.item_count - job.items_left:,} of {job.item_count:,} items have ended"
        else:
            job.reason = capacity.reason(job)


def explain_runs(runs: Iterable[Run]) -> None:
    _explain_runs([run for run in runs if not run.finished], _Capacity())


def _explain_runs(runs: Sequence[Run], capacity: "_Capacity") -> None:
    if waiting := {run.pk: run for run in runs if not run.admitted_at}:
        for row in sql.query(OBSTACLES, runs=list(waiting)):
            run = waiting[row.id]
            run.reason = _not_admitted(run, graph.load(row.plan_id), row.blocker, sorted(row.active), capacity)
    if active := {run.pk: run for run in runs if run.admitted_at and not run.stopping}:
        for job in JobRun.objects.filter(pk__in=[row.id for row in sql.query(STILL, runs=list(active))]):
            if job.status in (Status.QUEUED, Status.WAITING):  # it may have been claimed since
                active[job.run_id].reason = f"{SURVEYING if job.item < 0 else job}: {capacity.reason(job)}"


def _in_line(node: graph.Node) -> str:
    return "Waits for the item before it" if node.job.in_order else f"Waits its turn: at_once is {node.job.at_once}"


def _not_admitted(run: Run, live: graph.Graph, blocker: int | None, active: list[int], capacity: "_Capacity") -> str:
    if run.not_before == HELD:
        return f"Waits for its turn in the backfill{capacity.without_scheduler}"
    if run.not_before:
        return f"Throttled until {_time(run.not_before)}{capacity.without_scheduler}"
    if blocker and live.document.wait_for_previous:
        return f"Waits for the previous instant to succeed (run {blocker})"
    if active and live.limit is not None:
        others = _listed([f"run {run_id}" for run_id in active], counted=False)
        return f"Waits for {others} to finish: max_active_runs is {live.limit}"
    return f"About to begin{capacity.without_scheduler}"


class _Capacity:
    """The workers and pools as they stand, each read once and only if needed."""

    @cached_property
    def instances(self) -> list[Instance]:
        return list(Instance.objects.alive().filter(draining=False))

    @cached_property
    def pause(self) -> Pause | None:
        return Pause.current()

    @cached_property
    def pools(self) -> dict[lanes.PoolKey, Pool]:
        return {pool.key: pool for pool in Pool.objects.all()}

    @cached_property
    def used(self) -> dict[lanes.PoolKey, int]:
        with sql.transaction() as batch:
            return lanes.traffic(batch).used

    @property
    def without_scheduler(self) -> str:
        running = any(instance.role == Instance.Role.SCHEDULER for instance in self.instances)
        return "" if running else ", but no scheduler is running"

    def reason(self, job: JobRun) -> str:
        if job.wake_at and job.wake_at - datetime.now(UTC) > FOR_EVER / 2:
            return job.reason
        if job.status == Status.WAITING and job.outside and job.reason:  # its time is only that of the next look
            return f"{job.reason}{self.without_scheduler}"
        if job.status == Status.WAITING and job.wake_at:
            what = "Retries at" if job.state is None else "Waits until"
            return f"{what} {_time(job.wake_at)}{self.without_scheduler}. {job.reason}"
        if job.status != Status.QUEUED:
            return job.reason
        queue = job.queue.removeprefix(POLLS)
        if self.pause and queue == job.queue:
            return str(self.pause)
        workers = [instance for instance in self.instances if instance.serves(queue)]
        if not workers:
            return f"No worker serves the queue {queue}"
        for key, slots in lanes.slots(job.demand).items():
            if reason := self._pool_reason(key, slots):
                return reason
        if queue != job.queue:
            return "About to go on"
        pooled = ", or for its turn in its pool" if job.demand else ""
        return f"Waits for one of the {sum(worker.slots for worker in workers)} slots of the queue {queue}{pooled}"

    def _pool_reason(self, key: lanes.PoolKey, slots: int) -> str | None:
        if (pool := self.pools.get(key)) is None:
            return f"The pool {key[1]} no longer exists. Create it again, or cancel the job"
        if pool.held_at:
            return f"The pool {pool.name} is held by {pool.held_by}" + (pool.hold_reason and f": {pool.hold_reason}")
        if slots > pool.slots:
            return f"It takes {slots} slots of the pool {pool.name}, which now has only {pool.slots}"
        if (used := self.used.get(key, 0)) + slots > pool.slots:
            return f"Waits for {slots} of the {pool.slots} slots of the pool {pool.name}; {used} in use"
        return None


def _listed(names: list[str], *, counted: bool = True) -> str:
    if len(names) > NAMED:
        names = [*names[:NAMED], f"{len(names) - NAMED:,} more" if counted else "others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
