"""What a user can see of sensors: how each is doing, and what it has seen."""

from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet

from hyperdrive.errors import NotFound
from hyperdrive.workspaces import access
from hyperdrive.workspaces.validation import storable
from runs.archive.models import AnyRun
from runs.models import Trigger
from sensors import kinds
from sensors.models import Sensor
from workflows import definitions


class Event(NamedTuple):
    trigger: Trigger
    run: AnyRun | None  # None too if it has been deleted for good


def visible(user: User) -> QuerySet[Sensor]:
    rows = Sensor.objects.filter(workflow__deleted_at=None).select_related("workflow__project__workspace")
    return rows if access.is_administrator(user) else rows.filter(workflow__project__in=access.projects(user))


def narrowed(rows: QuerySet[Sensor], kind: str | None, failing: bool) -> QuerySet[Sensor]:
    rows = rows.filter(kind=kind) if kind else rows
    return rows.filter(active=True, failures__gt=0) if failing else rows


def find(user: User, workflow_path: str, name: str) -> Sensor:
    workflow = definitions.find(user, workflow_path)
    if not (sensor := workflow.sensors.filter(name=storable(name, "The sensor's name")).first()):
        raise NotFound(f"{workflow.path} has no sensor {name}.")
    return sensor


def condition(sensor: Sensor) -> str:
    """paused, failing, ended or active."""
    if not sensor.active:
        return "paused"
    if sensor.failures:
        return "failing"
    return "ended" if sensor.kind == "time" and not sensor.next_fire_at else "active"


def facts(sensor: Sensor) -> dict[str, Any]:
    """What is particular to its kind."""
    found = {"waiting": sensor.state.get("waiting") if sensor.active else None} | kinds.of(sensor.kind).facts(sensor)
    return {name: value for name, value in found.items() if value is not None}


def triggers(sensor: Sensor) -> QuerySet[Trigger]:
    return Trigger.objects.filter(source=sensor.source)


def with_runs(sensor: Sensor, found: list[Trigger]) -> list[Event]:
    runs = AnyRun.objects.filter(project=sensor.workflow.project_id).only("status", "reason")
    by_id = runs.in_bulk([trigger.run_id for trigger in found if trigger.run_id])
    return [Event(trigger, by_id.get(trigger.run_id or 0)) for trigger in found]
