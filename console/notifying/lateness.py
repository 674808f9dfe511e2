"""What is late."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import fields, paging, scope
from console.notifying.deliveries import operated
from console.pages import Request, ask, back, done, page
from hyperdrive.workspaces.access import Role
from sensors.deadlines import late


@page
def listing(request: Request) -> HttpResponse:
    filters = fields.filters(request, show=fields.choice("Show", ["history"], blank="late now"))
    rows = (late.history if "show" in fields.chosen(filters) else late.visible)(request.user)
    found, cursor = paging.newest(request, scope.within(request, rows, "workflow__project"))
    context = {"filters": filters, "lateness": found, "next": cursor, "operated": operated(request)}
    return render(request, "notifications/late.html", context)


@page
def dismiss(request: Request, lateness_id: int) -> HttpResponse:
    row = late.find(request.user, lateness_id, Role.OPERATOR)

    def act(_: dict[str, Any]) -> str:
        late.dismiss(request.user, row)
        return done(request, "Dismissed.", back(request, reverse("late")))

    return ask(request, act, title="Take this off the list?", text=row.words, button="Dismiss")
