"""`finish_by` and `success_within`: a row each, which costs nothing until its time comes."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings

from hyperdrive import sql
from runs.notifications.watching import COUNTS
from sensors import clock
from sensors.deadlines.models import Deadline, Kind
from sensors.deadlines.recording import record
from sensors.kinds.time import schedule_of
from sensors.models import Sensor
from workflows.models import Workflow
from workflows.spec import durations
from workflows.spec.cron.expression import TICK
from workflows.spec.cron.moments import iso
from workflows.spec.cron.schedule import Schedule
from workflows.spec.document import Document

BATCH = 200
DISARM = sql.Statement("DELETE FROM deadlines_deadline WHERE workflow_id = %(workflow)s AND kind <> ALL(%(kept)s)")
ARM = sql.Statement("""
    INSERT INTO deadlines_deadline AS old (workflow_id, kind, definition, since, due_at)
    VALUES (%(workflow)s, %(kind)s, %(definition)s, %(since)s, %(due_at)s)
    ON CONFLICT (workflow_id, kind) DO UPDATE
    SET definition = excluded.definition, since = excluded.since, due_at = excluded.due_at
    WHERE old.definition <> excluded.definition
""")
CLAIM = sql.Statement(f"""
    SELECT id FROM deadlines_deadline WHERE due_at <= now() ORDER BY due_at LIMIT {BATCH} FOR UPDATE SKIP LOCKED
""")
MOVE = sql.Statement("UPDATE deadlines_deadline SET since = %(since)s, due_at = %(due_at)s WHERE id = %(id)s")
# A success that is still in the outbox counts too.
SUCCESSES = sql.Statement(f"""
    SELECT id, max(at) AS at, max(instant) AS instant FROM (
        SELECT workflow_id AS id, succeeded_at AS at, succeeded_for AS instant FROM notifications_standing
        WHERE workflow_id = ANY(%(ids)s)
        UNION ALL
        SELECT workflow_id, finished_at, least(logical_time, finished_at) FROM runs_outbox, LATERAL (
            SELECT * FROM runs_run WHERE id = run_id LIMIT 1) run
        WHERE workflow_id = ANY(%(ids)s) AND status = 'succeeded' AND {COUNTS}) success
    GROUP BY id
""")


def arm(workflow: Workflow, document: Document | None = None, first: bool = False, **_: Any) -> None:
    """A workflow that is paused has no deadlines, and they begin afresh when it is resumed."""
    document = document or workflow.document
    deadlines = document.deadlines if workflow.active and not workflow.deleted_at else None
    if first and not deadlines:
        return
    wanted: dict[Kind, tuple[str, datetime, datetime]] = {}
    if deadlines and deadlines.success_within:
        now = clock.now()
        wanted[Kind.SUCCESS_WITHIN] = str(deadlines.success_within), now, now + deadlines.success_within
    if deadlines and deadlines.finish_by and (due := (schedule := _schedule(document)).after(now := clock.now())):
        period = (schedule.after(due) or due) - due
        wanted[Kind.FINISH_BY] = f"{deadlines.finish_by} {schedule.zone}", min(due - period, now), due
    sql.write(DISARM, workflow=workflow.pk, kept=[kind.value for kind in wanted])
    for kind, (definition, since, due_at) in wanted.items():
        sql.write(ARM, workflow=workflow.pk, kind=kind.value, definition=definition, since=since, due_at=due_at)


def step() -> int:
    """Judges one batch of those that are due, and returns its size."""
    if not sql.query(CLAIM):  # which spares an idle scheduler the rest
        return 0
    with sql.atomic() as batch:
        ids, now = [row.id for row in batch.add(CLAIM).rows], clock.now()
        rows = list(Deadline.objects.filter(pk__in=ids).select_related("workflow"))
        workflows = [row.workflow_id for row in rows]
        successes = {success.id: success for success in batch.add(SUCCESSES, ids=workflows).rows}
        schedules: dict[int, list[Sensor]] = {}
        for sensor in Sensor.objects.filter(workflow__in=workflows, kind="time").select_related("calendar"):
            schedules.setdefault(sensor.workflow_id, []).append(sensor)
        for row in rows:
            success = successes[row.workflow_id]
            if row.kind == Kind.FINISH_BY:
                _finish_by(batch, row, schedules.get(row.workflow_id, []), success.instant, now)
            else:
                _success_within(batch, row, success.at, now)
            batch.add(MOVE, id=row.pk, since=row.since, due_at=row.due_at)
    return len(rows)


def _schedule(document: Document) -> Schedule:
    assert document.deadlines
    zones = (getattr(sensor, "zone", None) for sensor in document.sensors)
    return document.deadlines.schedule(next(filter(None, zones), settings.DEFAULT_ZONE))


def _finish_by(
    batch: sql.Batch, row: Deadline, sensors: list[Sensor], succeeded_for: datetime | None, now: datetime
) -> None:
    assert row.due_at
    schedule = _schedule(row.workflow.document)
    # Of those that passed with no scheduler, the last one stands for all.
    deadline = schedule.latest(row.due_at, now)
    since = row.since if deadline == row.due_at or sensors else schedule.latest(row.due_at, deadline - TICK)
    # Yesterday's run, finishing late, must not pass for today's.
    owed = _last_instant(sensors, since, deadline) if sensors else since
    row.since, row.due_at = deadline, schedule.after(deadline)
    if owed and not (succeeded_for and succeeded_for >= owed):
        what = f"The run for {_time(owed, schedule)} had not" if sensors else "No run had"
        words = f"{what} succeeded by {_time(deadline, schedule)}."
        record(batch, row.workflow_id, Kind.FINISH_BY, iso(deadline), words, at=deadline)
        if not sensors and row.due_at:  # a run in the first half of the next stretch only makes good this one
            row.since += (row.due_at - deadline) / 2


def _last_instant(sensors: list[Sensor], since: datetime, deadline: datetime) -> datetime | None:
    instants = []
    for sensor in sensors:
        schedule = schedule_of(sensor)
        first = schedule.after(max(since - TICK, sensor.armed_at or since))
        if first and first < deadline:
            instants.append(schedule.latest(first, deadline - TICK))
    return max(instants, default=None)


def _success_within(batch: sql.Batch, row: Deadline, succeeded_at: datetime | None, now: datetime) -> None:
    deadlines = row.workflow.document.deadlines
    assert deadlines and deadlines.success_within
    span = deadlines.success_within
    row.due_at = max(row.since, succeeded_at or row.since) + span
    if row.due_at <= now:
        last = f"The last was at {_time(succeeded_at)}." if succeeded_at else "None is on record."
        words = f"No run has succeeded for {durations.format(span)}. {last}"
        record(batch, row.workflow_id, Kind.SUCCESS_WITHIN, iso(row.due_at), words, at=row.due_at)
        row.due_at = now + span  # no success from now on can run out sooner


def _time(moment: datetime, schedule: Schedule | None = None) -> str:
    zone = schedule.zone if schedule else ZoneInfo(settings.DEFAULT_ZONE)
    return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M:%S %Z").replace(":00 ", " ")
