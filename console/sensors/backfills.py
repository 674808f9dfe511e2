"""A workflow's backfills, one with its runs, and steering it."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import paging
from console.pages import Request, ask, page
from console.workflows.detail import frame
from hyperdrive.errors import NotFound
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.archive import reading
from sensors.backfills import control
from sensors.models import Backfill
from workflows import definitions

TONES = {"running": "info", "paused": "warning", "cancelled": "neutral", "finished": "success"}
EFFECTS = {
    "pause": "Runs that have begun go on. No other begins until it is resumed.",
    "resume": "Its waiting runs begin again, oldest first.",
    "cancel": "All its runs that have not finished are cancelled.",
    "retry": "Each failed run is rerun, and repeats only the jobs that did not succeed.",
}


@page
def of_workflow(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path)
    rows, cursor = paging.newest(request, control.visible(request.user).filter(workflow=workflow))
    context = {"backfills": _dressed(rows), "next": cursor}
    return render(request, "sensors/backfills.html", frame(request, workflow) | context)


@page
def detail(request: Request, number: int) -> HttpResponse:
    backfill = control.find(request.user, number)
    rows = backfill.items.defer("event")
    if wanted := {word: status for status, word in control.COUNTED.items()}.get(request.GET.get("status", "")):
        rows = rows.filter(status=wanted)
    items, cursor = paging.oldest(request, rows)
    runs = reading.runs(item.run_id for item in items if item.run_id)
    context = {
        **_dressed([backfill])[0],
        "items": [(item, runs.get(item.run_id or 0)) for item in items],
        "next": cursor,
        "may_operate": access.allows(request.user, backfill.project, Role.OPERATOR),
    }
    return render(request, "sensors/backfill.html", context)


@page
def steer(request: Request, number: int, action: str) -> HttpResponse:
    backfill = control.find(request.user, number)
    access.require(request.user, backfill.project, Role.OPERATOR)
    if action not in EFFECTS:
        raise NotFound("A backfill has no such action.")

    def act(values: dict[str, Any]) -> str:
        getattr(control, action)(request.user, backfill, **values, **({"wait": False} if action == "cancel" else {}))
        return reverse("backfill", args=[number])

    current = forms.BooleanField(label="With the live version of the workflow", required=False)
    return ask(
        request,
        act,
        title=f"{action.capitalize()} backfill {number}?",
        text=EFFECTS[action],
        button="Cancel its runs" if action == "cancel" else action.capitalize(),
        danger=action == "cancel",
        fields={"current": current} if action == "retry" else {},
    )


def _dressed(backfills: list[Backfill]) -> list[dict[str, Any]]:
    progress = control.progress(backfills)
    return [
        {
            "backfill": backfill,
            "counts": (counts := progress[backfill.pk]),
            "ended": counts["total"] - counts["waiting"] - counts["running"],
            "tone": "error" if backfill.state == "finished" and counts["failed"] else TONES[backfill.state],
        }
        for backfill in backfills
    ]
