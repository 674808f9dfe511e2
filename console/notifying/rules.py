"""Notification rules: the list, and one with the workflows that it watches."""

from django.http import HttpResponse
from django.shortcuts import render

from console.definitions.templates import searched
from console.notifying.deliveries import table
from console.pages import Request, page
from console.workflows.detail import frame
from runs.notifications import control
from workflows import notification_rules

WORKFLOWS_SHOWN = 15


@page
def listing(request: Request) -> HttpResponse:
    found, context = searched(request, notification_rules.catalog)
    context |= {"rules": found, "muted": {mute.rule_id for mute in control.mutes(request.user)}}
    return render(request, "notifications/rules.html", context)


@page
def detail(request: Request, path: str) -> HttpResponse:
    rule = notification_rules.find(request.user, path)
    watched = notification_rules.watched(request.user, rule)
    count = watched.count()
    context = {
        "version": rule.version or rule.head,
        "orphan": rule.version and notification_rules.is_orphan(rule),
        "watched": watched.order_by("name", "pk")[:WORKFLOWS_SHOWN],
        "more": max(count - WORKFLOWS_SHOWN, 0),
        "mute": control.muted(rule),
        "testable": control.recipients(rule),
    }
    context |= table(request, control.visible(request.user).filter(rule=rule))
    return render(request, "notifications/rule.html", frame(request, rule) | context)
