"""Runs that wait for each other.

A release refuses a loop of calls, but runs of an older version can still close one: a run of A calls B while a run of
B calls A, and each holds the place that the other's child needs. A subflow job looks for that whenever it finds its
child not yet admitted.
"""

from typing import NamedTuple

from hyperdrive import sql
from runs.engine import admission, graph, waiting
from runs.engine.admission import ACTIVE, BLOCKER
from runs.statuses import Status

TAKE_TURN = sql.Statement("SELECT pg_advisory_xact_lock(hashtext('hyperdrive.deadlocks'))")
RUNS = sql.Statement(f"""
    SELECT id, workflow_id, logical_time, admitted_at IS NOT NULL AS admitted,
        (SELECT plan_id FROM workflows_workflow WHERE id = run.workflow_id) AS live_plan,
        admitted_at IS NULL AND {BLOCKER} IS NOT NULL AS follows,
        ARRAY(SELECT id FROM runs_run WHERE parent_id = run.id AND awaited IS TRUE) AS children
    FROM runs_run run WHERE id = ANY(%(runs)s) AND finished_at IS NULL AND NOT stopping
""")
HOLDERS = sql.Statement(f"""
    SELECT id, dated, logical_time FROM runs_run run
    WHERE workflow_id = %(workflow)s AND {ACTIVE}
        AND (SELECT true FROM runs_run WHERE parent_id = run.id AND awaited IS TRUE LIMIT 1)
""")
CALLERS = sql.Statement(f"""
    SELECT parent_job_id FROM runs_run WHERE workflow_id = %(workflow)s AND {admission.WAITING} AND awaited IS TRUE
""")


class Obstacle(NamedTuple):
    """It never gives way if `enough` of these runs never end."""

    runs: frozenset[int]
    enough: int = 1


def fail_if_trapped(batch: sql.Batch, run_id: int) -> None:
    """Fail this waiting run if it waits, however indirectly, for its own end."""
    if not _circle(batch, run_id):
        return
    batch.add(TAKE_TURN)  # so that of two that close a circle at once, one goes on
    with admission.changing(batch, run_id) as run:
        if not run.row.admitted and (others := _circle(batch, run_id)):
            run.stop(
                Status.FAILED,
                f"It could never begin: it waits for run {min(others)}, which through its subflows waits for this one. "
                "Their versions call each other in a circle",
            )


def look_again(batch: sql.Batch, workflow_id: int) -> None:
    """After a release, since a lower limit can close a circle too."""
    waiting.wake(batch, [row.parent_job_id for row in batch.add(CALLERS, workflow=workflow_id).rows])


def _circle(batch: sql.Batch, run_id: int) -> set[int]:
    """The runs that keep this one from beginning for ever, if it keeps them from ending."""
    stuck = _waits(batch, run_id)

    def awaited(run: int) -> set[int]:
        standing = ((stuck.keys() & obstacle.runs, obstacle.enough) for obstacle in stuck.get(run, ()))
        return {other for others, enough in standing if len(others) >= enough for other in others}

    while free := [run for run in stuck if not awaited(run)]:
        for run in free:
            del stuck[run]
    reached: set[int] = set()
    level = awaited(run_id)
    while level:
        reached |= level
        level = {other for run in level for other in awaited(run)} - reached
    return awaited(run_id) if run_id in reached else set()


def _waits(batch: sql.Batch, run_id: int) -> dict[int, list[Obstacle]]:
    """What this run waits for, what those wait for, and so on. Only a holder with subflows under way can be stuck."""
    waits: dict[int, list[Obstacle]] = {}
    holders: dict[int, sql.Answer] = {}
    seen, level = {run_id}, {run_id}
    while level:
        rows = batch.add(RUNS, runs=list(level)).rows
        for workflow in {run.workflow_id for run in rows if not run.admitted} - holders.keys():
            holders[workflow] = batch.add(HOLDERS, workflow=workflow)
        for run in rows:
            waits[run.id] = obstacles = [Obstacle(frozenset(run.children))]
            if run.admitted:
                continue
            live, active = graph.load(run.live_plan), holders[run.workflow_id].rows
            if live.limit is not None and len(active) >= live.limit:
                obstacles.append(Obstacle(frozenset(each.id for each in active), live.limit))
            if live.document.wait_for_previous and run.follows:
                earlier = (each.id for each in active if each.dated and each.logical_time < run.logical_time)
                obstacles.append(Obstacle(frozenset(earlier)))
        level = {other for run in rows for obstacle in waits[run.id] for other in obstacle.runs} - seen
        seen |= level
    return waits
