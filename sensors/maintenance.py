"""Pausing all scheduling: no sensor fires and no job starts, while what is running goes on to its end."""

import logging
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User

from hyperdrive import sql
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.validation import check_reason
from runs.engine import wakeups
from runs.maintenance.models import Pause
from runs.models import ACTIVE, WAITING, Run
from sensors import clock
from sensors.kinds import time
from sensors.models import Sensor
from workflows.spec.cron.expression import TICK
from workflows.spec.cron.moments import iso

logger = logging.getLogger(__name__)

LISTED = 200
WHAT = "Pausing and resuming all scheduling"
CATCHING_UP = {
    "kafka": "Reads on from its stored offsets",
    "file": "Fires for each file that it has not recorded",
    "recurring": "Starts a run",
}
MISFIRES = {"latest": "the latest fires", "all": "each fires", "none": "none fires"}

PAUSE = sql.Statement("""
    INSERT INTO maintenance_pause AS pause (id, paused_at, paused_by, reason) VALUES (1, now(), %(by)s, %(reason)s)
    ON CONFLICT (id) DO UPDATE
    SET paused_at = coalesce(pause.paused_at, now()), paused_by = excluded.paused_by, reason = excluded.reason
""")
LOCK = sql.Statement("SELECT paused_at FROM maintenance_pause WHERE id = 1 AND paused_at IS NOT NULL FOR UPDATE")
RESUME = sql.Statement("UPDATE maintenance_pause SET paused_at = NULL, resumed_at = clock_timestamp() WHERE id = 1")
# The time in which a run could start nothing does not count towards its time-out.
EXTEND = sql.Statement("""
    UPDATE runs_run SET deadline = deadline + (clock_timestamp() - greatest(admitted_at, %(since)s))
    WHERE id = ANY(ARRAY(SELECT id FROM runs_run WHERE deadline IS NOT NULL ORDER BY id FOR NO KEY UPDATE))
""")


class Held(NamedTuple):
    """Something that goes ahead once scheduling is resumed."""

    workflow: str
    what: str
    then: str
    run: int | None = None


def pause(user: User, reason: str = "") -> None:
    access.require_administrator(user, WHAT)
    reason = check_reason(reason)
    with sql.transaction() as batch:
        batch.add(PAUSE, by=user.get_username(), reason=reason)
        batch.add(clock.RING)
        audit.record(user, "scheduling.pause", "all scheduling", detail={"reason": reason}, batch=batch)


def resume(user: User) -> bool:
    """False if it was not paused. Sensors take the pause for a time in which no scheduler ran."""
    access.require_administrator(user, WHAT)
    with sql.transaction() as batch:
        if not (paused := batch.add(LOCK).row):
            return False
        batch.add(EXTEND, since=paused.paused_at)
        batch.add(RESUME)
        for channel in (clock.CHANNEL, wakeups.UPKEEP, wakeups.WORKERS):
            batch.add(wakeups.NOTIFY, channel=channel)
        audit.record(user, "scheduling.resume", "all scheduling", batch=batch)
    return True


def at_start(paused: bool) -> None:
    """A pause is stored, so it outlasts a restart. Whoever starts the process should hear of one."""
    if paused and not Pause.current():
        pause(access.local_user(), "Started with --paused")
    if current := Pause.current():
        logger.warning("%s. `hyperdrive scheduling` lists what is held, and `scheduling resume` lifts it.", current)


def held(user: User) -> tuple[list[Held], bool]:
    """What the pause holds back, and whether there is more than is listed."""
    access.require_administrator(user, WHAT)
    if not Pause.current():
        return [], False
    now = clock.now()
    sensors = Sensor.objects.filter(active=True).select_related("workflow__project__workspace", "calendar")
    runs = Run.objects.filter(ACTIVE | WAITING).select_related("project__workspace", "workflow").order_by("pk")
    groups = [
        [_schedule(sensor, now) for sensor in sensors.filter(kind="time", next_fire_at__lte=now)[: LISTED + 1]],
        [_sensor(sensor, CATCHING_UP[sensor.kind]) for sensor in sensors.filter(kind__in=CATCHING_UP)[: LISTED + 1]],
        [_run(run) for run in runs[: LISTED + 1]],
    ]
    return [each for group in groups for each in group[:LISTED]], any(len(group) > LISTED for group in groups)


def _sensor(sensor: Sensor, then: str) -> Held:
    return Held(sensor.workflow.path, f"Sensor {sensor.name}", then)


def _schedule(sensor: Sensor, now: datetime) -> Held:
    first = sensor.next_fire_at
    assert first
    count = 1 + sum(1 for _ in islice(time.schedule_of(sensor).between(first + TICK, now), 100))
    amount = "More than 100 instants" if count > 100 else f"{count} instant{'s' * (count > 1)}"
    return _sensor(sensor, f"{amount} from {iso(first)}; {MISFIRES[sensor.spec.misfire]}")


def _run(run: Run) -> Held:
    place = f"{run.project.path}/{run.workflow.name}" if run.workflow else run.project.path
    return Held(place, f"Run {run.pk}", "Goes on with its unfinished jobs" if run.started_at else "Begins", run.pk)
