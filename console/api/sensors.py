"""Sensors: their state and events, webhook deliveries, and the preview of a schedule."""

from datetime import datetime
from typing import Any, Literal

from django.conf import settings
from django.http import HttpRequest
from ninja import Query, Router, Status
from pydantic import Field

from console.api import intake
from console.api.paging import Paging, page_by
from console.api.shapes import Answer, Body, Call, Page
from hyperdrive.workspaces import access
from sensors import models, previews, status
from sensors.kinds import webhook
from workflows import definitions

router = Router(tags=["sensors"])

ONE = "/{workspace}/{project}/{name}/{sensor}"


class Sensor(Answer):
    workflow: str
    name: str
    kind: str
    description: str
    state: Literal["active", "paused", "failing", "ended"]
    next_fire_at: datetime | None
    last_event_at: datetime | None
    error: str = Field(description="The last fault, which may be over")
    error_at: datetime | None


class SensorDetail(Sensor):
    facts: dict[str, Any] = Field(description="What is particular to its kind, such as `lag`")


class Event(Answer):
    key: str = Field(description="The instant, the message's place, the delivery id, the run or the file")
    outcome: Literal["started", "skipped", "missed", "refused", "shadow"]
    reason: str
    run_id: int | None
    created_at: datetime


class SensorListing(Paging):
    workflow: str | None = None
    project: str | None = None
    kind: str | None = None
    failing: bool = False


class ScheduleText(Body):
    cron: str
    zone: str | None = None


class Schedule(Answer):
    words: str
    zone: str
    fires: list[datetime]


class Delivery(Answer):
    outcome: Literal["started", "skipped", "refused", "duplicate", "shadow"]
    run_id: int | None
    reason: str


def _shown(sensor: models.Sensor) -> dict[str, Any]:
    words = {"description": sensor.spec.describe(), "state": status.condition(sensor)}
    return vars(sensor) | words | {"workflow": sensor.workflow.path}


@router.get("/sensors", response=Page[Sensor])
def list_sensors(request: Call, query: Query[SensorListing]) -> object:
    rows = status.visible(request.auth)
    if query.workflow is not None:
        rows = rows.filter(workflow=definitions.find(request.auth, query.workflow))
    if query.project is not None:
        rows = rows.filter(workflow__project=access.find_project(request.auth, query.project))
    sensors, cursor = page_by("id", status.narrowed(rows, query.kind, query.failing), query)
    return Page[Sensor](items=[Sensor(**_shown(sensor)) for sensor in sensors], next=cursor)


@router.get(f"/sensors{ONE}", response=SensorDetail)
def get_sensor(request: Call, workspace: str, project: str, name: str, sensor: str) -> SensorDetail:
    row = status.find(request.auth, f"{workspace}/{project}/{name}", sensor)
    return SensorDetail(**_shown(row), facts=status.facts(row))


@router.get(f"/sensors{ONE}/events", response=Page[Event])
def list_events(request: Call, workspace: str, project: str, name: str, sensor: str, query: Query[Paging]) -> object:
    """Newest first, each with the run that it made or why it made none."""
    row = status.find(request.auth, f"{workspace}/{project}/{name}", sensor)
    triggers, cursor = page_by("-id", status.triggers(row), query)
    return Page[Event](items=[Event.model_validate(trigger) for trigger in triggers], next=cursor)


@router.get("/schedule", response=Schedule)
def preview_schedule(request: Call, query: Query[ScheduleText]) -> Schedule:
    """A schedule in words, with its next five fires."""
    return Schedule.model_validate(previews.of_schedule(query.cron, query.zone or settings.DEFAULT_ZONE))


@router.post(f"/hooks{ONE}", auth=None, response={200: Delivery, 201: Delivery})
def deliver(request: HttpRequest, workspace: str, project: str, name: str, sensor: str) -> Status[Delivery]:
    """A webhook. It takes no API token: the sender proves that it knows the sensor's secret."""
    # Read before the sensor is looked up, so that no answer tells a stranger which webhooks exist.
    body = intake.read(request, intake.MIB)
    delivery = webhook.deliver(f"{workspace}/{project}/{name}", sensor, request.headers, body)
    return Status(201 if delivery.outcome == "started" else 200, Delivery.model_validate(delivery))
