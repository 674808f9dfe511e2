"""Trying out a schedule, and calendars."""

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import fields, paging, scope
from console.pages import Request, ask, done, page
from hyperdrive.errors import Conflict, Forbidden, Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from sensors import calendars, previews
from sensors.models import Calendar
from workflows.spec import writing
from workflows.spec.cron.phrases import EXAMPLES

STARTER = "weekdays: mon-fri\nholidays: []\nexclude: []\n"


@page
def preview(request: Request) -> HttpResponse:
    filters = fields.filters(
        request,
        cron=fields.text("Cron expression or phrase", hint="0 15 10 ? * MON-FRI"),
        zone=fields.text("Time zone", hint=settings.DEFAULT_ZONE),
    )
    chosen = fields.chosen(filters)
    context: dict[str, Any] = {"filters": filters, "examples": [*EXAMPLES, "*/10 8-18 * * 1-5", "0 0 18 LW * ?"]}
    try:
        if "cron" in chosen:
            context["preview"] = previews.of_schedule(chosen["cron"], chosen.get("zone", settings.DEFAULT_ZONE))
    except Refused as refusal:
        context["cause"] = str(refusal)
    return render(request, "sensors/schedule.html", context)


@page
def calendar_listing(request: Request) -> HttpResponse:
    rows, cursor = paging.by_name(request, scope.within(request, calendars.visible(request.user)))
    writes = set(access.projects(request.user, Role.RELEASER).values_list("pk", flat=True))
    return render(request, "sensors/calendars.html", {"calendars": rows, "next": cursor, "writes": writes})


@page
def new_calendar(request: Request) -> HttpResponse:
    if not (projects := fields.project_paths(request.user, Role.RELEASER)):
        raise Forbidden(f"Making a calendar needs the {Role.RELEASER.label} role on a project.")

    def create(values: dict[str, Any]) -> str:
        project, name = access.find_project(request.user, values["project"]), values["name"]
        if project.calendars.filter(name=name).exists():
            raise Conflict(f"The calendar {project.path}/{name} already exists.")
        calendars.save(request.user, project, calendars.read(values["days"], project, name))
        return done(request, f"Made the calendar {name}.", reverse("calendars"))

    form = {"project": fields.choice("Project", projects), "name": fields.text("Name", required=True)}
    return ask(request, create, title="New calendar", button="Create", fields=form | _days(STARTER))


@page
def edit_calendar(request: Request, path: str) -> HttpResponse:
    calendar = _calendar(request, path)

    def save(values: dict[str, Any]) -> str:
        calendars.save(request.user, calendar.project, calendars.read(values["days"], calendar.project, calendar.name))
        return done(request, f"Saved the calendar {calendar.name}.", reverse("calendars"))

    form = _days(writing.dump(calendars.fields(calendar.spec)))
    return ask(request, save, title=f"Edit {path}", text="Its schedules follow at once.", button="Save", fields=form)


@page
def delete_calendar(request: Request, path: str) -> HttpResponse:
    calendar = _calendar(request, path)

    def remove(_: dict[str, Any]) -> str:
        calendars.delete(request.user, calendar)
        return done(request, f"Deleted the calendar {path}.", reverse("calendars"))

    return ask(request, remove, title=f"Delete {path}?", button="Delete", danger=True)


def _calendar(request: Request, path: str) -> Calendar:
    place, _, name = path.rpartition("/")
    return calendars.find(request.user, access.find_project(request.user, place, Role.RELEASER), name)


def _days(source: str) -> dict[str, forms.Field]:
    hint = "YAML, with weekdays, holidays (CZ, US-NY or NYSE), dates that always count, and exclude."
    return {"days": forms.CharField(label="Days", widget=forms.Textarea({"rows": 8}), initial=source, help_text=hint)}
