"""Sensors: all of them, those of one workflow, and one with what it has seen."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import quote, urlencode

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from console import fields, paging, scope
from console.pages import Request, absolute, page
from console.workflows.detail import frame
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.models import Trigger
from sensors import previews, status
from sensors.kinds import time
from sensors.models import Sensor
from workflows import definitions
from workflows.spec.sensors import KINDS

TONES = {"active": "success", "paused": "warning", "failing": "error", "ended": "neutral"}
TABLES = ("partitions", "notes", "last_unreadable", "warning", "waiting")  # facts with a place of their own


@page
def listing(request: Request) -> HttpResponse:
    filters = fields.filters(
        request,
        project=fields.choice("Project", fields.project_paths(request.user), blank="Any"),
        kind=fields.choice("Kind", list(KINDS), blank="Any"),
        state=fields.choice("State", ["failing"], blank="Any"),
    )
    chosen = fields.chosen(filters)
    rows = status.narrowed(status.visible(request.user), chosen.get("kind"), "state" in chosen)
    if "project" in chosen:
        rows = rows.filter(workflow__project=access.find_project(request.user, chosen["project"]))
    else:
        rows = scope.within(request, rows, "workflow__project")
    sensors, cursor = paging.newest(request, rows)
    return render(request, "sensors/listing.html", {"filters": filters, "sensors": _dressed(sensors), "next": cursor})


@page
def of_workflow(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path)
    return render(request, "sensors/tab.html", frame(request, workflow) | {"sensors": _dressed(workflow.sensors.all())})


@page
def detail(request: Request, path: str, name: str) -> HttpResponse:
    sensor = status.find(request.user, path, name)
    triggers, cursor = paging.newest(request, status.triggers(sensor))
    facts = status.facts(sensor)
    context = {
        **_dressed([sensor])[0],
        "workflow": sensor.workflow,
        "facts": facts,
        "figures": {name: value for name, value in facts.items() if name not in TABLES},
        "events": [(*event, _backfill_link(sensor, event.trigger)) for event in status.with_runs(sensor, triggers)],
        "next": cursor,
        "may_operate": access.allows(request.user, sensor.workflow.project, Role.OPERATOR),
    }
    if sensor.kind == "time":
        context["fires"] = previews.coming(time.schedule_of(sensor), timezone.now())
    if sensor.kind == "webhook":
        context["address"] = absolute(request, quote(f"/api/v1/hooks/{path}/{name}"))
    return render(request, "sensors/detail.html", context)


def _dressed(sensors: Iterable[Sensor]) -> list[dict[str, Any]]:
    return [{"sensor": each, "state": (state := status.condition(each)), "tone": TONES[state]} for each in sensors]


def _backfill_link(sensor: Sensor, trigger: Trigger) -> str:
    if trigger.outcome != Trigger.Outcome.MISSED:
        return ""
    first, last = time.missed_range(trigger)
    query = urlencode({"first": first, "last": last, "sensor": sensor.name})
    return f"{reverse('new_backfill', args=[sensor.workflow.path])}?{query}"
