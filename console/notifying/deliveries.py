"""What was sent to whom: of everything, of a workflow, and of a rule."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import fields, paging, scope
from console.pages import Request, ask, back, done, page
from console.workflows.detail import frame
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.notifications import control
from runs.notifications.models import Notification
from sensors.deadlines import late
from workflows import definitions, notification_rules
from workflows.spec.notifying import EVENTS, Deadlines

LATEST_LATE = 10


def table(request: Request, rows: QuerySet[Notification]) -> dict[str, Any]:
    """The context of notifications/table.html."""
    found, cursor = paging.newest(request, rows)
    failed = any(row.state == Notification.State.FAILED for row in found)
    return {
        "notifications": control.as_seen(request.user, found),
        "next": cursor,
        "operated": operated(request) if failed else (),
    }


def operated(request: Request) -> set[int]:
    return set(access.projects(request.user, Role.OPERATOR).values_list("pk", flat=True))


@page
def listing(request: Request) -> HttpResponse:
    filters = fields.filters(
        request,
        workflow=fields.Path(request.user),
        run=forms.IntegerField(label="Run", required=False, min_value=1, max_value=2**63 - 1),
        state=fields.choice("State", Notification.State.values, blank="any"),
    )
    chosen, rows = fields.chosen(filters), scope.within(request, control.visible(request.user))
    workflow = definitions.find(request.user, chosen["workflow"], deleted=True) if "workflow" in chosen else None
    rows = control.narrowed(rows, workflow=workflow, run_id=chosen.get("run"), state=chosen.get("state"))
    context = table(request, rows.none() if filters.errors else rows)
    return render(
        request, "notifications/list.html", context | {"filters": filters, "mutes": control.mutes(request.user)}
    )


@page
def of_workflow(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path)
    notify = workflow.document.notify
    context = {
        "told": [(event, names) for event in EVENTS if notify and (names := notify.recipients(event))],
        "rules": notification_rules.covering(request.user, workflow),
        "deadlines": workflow.document.deadlines or Deadlines(),
        "next_deadline": late.next_deadline(workflow),
        "lateness": late.history(request.user).filter(workflow=workflow)[:LATEST_LATE],
        "mute": control.muted(workflow),
        "testable": control.recipients(workflow),
    }
    context |= table(request, control.visible(request.user).filter(workflow=workflow))
    return render(
        request, "notifications/workflow.html", frame(request, workflow) | context | {"operated": operated(request)}
    )


@page
def resend(request: Request, notification_id: int) -> HttpResponse:
    row = control.find(request.user, notification_id)
    access.require(request.user, row.project, Role.OPERATOR)

    def act(_: dict[str, Any]) -> str:
        control.resend(request.user, row)
        return done(request, "It is on its way again.", back(request, reverse("notifications")))

    return ask(request, act, title=f"Send it to {row.recipient} again?", text=row.error, button="Send again")
