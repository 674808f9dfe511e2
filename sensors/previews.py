"""What a sensor that is not saved yet waits for, and when a schedule would fire. It asks nothing outside."""

from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from pydantic import ValidationError

from hyperdrive.errors import Refused
from hyperdrive.workspaces.models import Project
from sensors import calendars
from sensors.models import spec_reader
from workflows.spec.cron import moments, phrases
from workflows.spec.cron.schedule import Schedule
from workflows.spec.sensors import MAX_SENSORS
from workflows.spec.sensors.time import TimeSensor

FIRES = 5


class Preview(NamedTuple):
    words: str
    zone: str
    fires: list[datetime]  # in the schedule's zone
    kind: str = "time"


def of_schedule(text: str, zone: str) -> Preview:
    try:
        schedule = Schedule(phrases.read(text), moments.zone(zone))
    except ValueError as error:
        raise Refused(str(error)[:1].upper() + str(error)[1:]) from None
    return Preview(phrases.words(schedule.rule), str(schedule.zone), coming(schedule, timezone.now()))


def of_sensors(user: User, project: Project, written: object) -> list[Preview | None]:
    """For each sensor of a document that is still being typed, what it waits for, unless it has a fault."""
    sensors = written[:MAX_SENSORS] if isinstance(written, list) else []
    return [_of_sensor(user, project, fields) for fields in sensors]


def _of_sensor(user: User, project: Project, fields: object) -> Preview | None:
    if (spec := read(fields)) is None:
        return None
    if not isinstance(spec, TimeSensor):
        return Preview(spec.describe(), "", [], spec.kind)
    try:
        calendar = calendars.find(user, project, spec.calendar).spec if spec.calendar else None
    except Refused as refusal:
        return Preview(str(refusal), "", [])
    schedule = spec.schedule(calendar)
    return Preview(spec.describe(), str(schedule.zone), coming(schedule, timezone.now()))


def read(fields: object) -> Any:
    """The spec of a sensor as it is typed, or None if it has a fault."""
    try:
        return spec_reader().validate_python(fields, context={"zone": settings.DEFAULT_ZONE})
    except ValidationError:
        return None


def coming(schedule: Schedule, now: datetime) -> list[datetime]:
    return [instant.astimezone(schedule.zone) for instant in islice(schedule.following(now), FIRES)]
