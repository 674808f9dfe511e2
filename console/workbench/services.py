"""Data services: the list, and the versions, grants and calls of one."""

from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone

from console import fields, paging
from console.pages import Request, ask, done, page
from console.workbench import places
from console.workbench.service_calls import frame
from hyperdrive.workspaces import access
from workbench.services import publishing
from workbench.services.publishing import PUBLISHER


@page
def listing(request: Request) -> HttpResponse:
    found = publishing.visible(request.user)
    if text := request.GET.get("q"):
        found = found.filter(name__icontains=text)
    services, cursor = paging.by_name(request, found)
    context: dict[str, Any] = places.context(request) | {"services": services, "next": cursor}
    context["may_publish"] = context["project"] and access.allows(request.user, context["project"], PUBLISHER)
    return render(request, "workbench/services.html", context)


@page
def versions(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path)
    found, cursor = paging.newest(request, service.editions.all())
    return render(
        request, "workbench/service_versions.html", frame(request, service) | {"editions": found, "next": cursor}
    )


@page
def grants(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path)
    passes = publishing.passes(request.user, service)
    return render(request, "workbench/service_grants.html", frame(request, service) | {"passes": passes})


@page
def calls(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path)
    found, cursor = paging.newest(request, publishing.uses(request.user, service.project, service.name))
    return render(request, "workbench/service_uses.html", frame(request, service) | {"uses": found, "next": cursor})


@page
def grant(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path, PUBLISHER)

    def act(values: dict[str, Any]) -> str:
        given = publishing.grant(request.user, service, **values)
        return done(request, f"Granted it to {given}.", reverse("service_grants", args=[path]))

    form: dict[str, forms.Field] = {
        "username": fields.text("User"),
        "group": fields.text("Or a group"),
        "until": fields.Moment("Until", "Empty: until it is revoked."),
    }
    text = "They can call it, and see nothing else of this project."
    return ask(request, act, title=f"Grant {service.name}", text=text, button="Grant", fields=form)


@page
def token(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path, PUBLISHER)

    def act(values: dict[str, Any]) -> HttpResponse:
        until = timezone.now() + timedelta(days=values["days"])
        _, text = publishing.issue(request.user, service, values["name"], until)
        then = reverse("service_grants", args=[path])
        return render(request, "console/teams/token_made.html", {"token": text, "then": then})

    form: dict[str, forms.Field] = {
        "name": fields.text("Who will use it", required=True),
        "days": fields.lifetime(),
    }
    text = "Whoever has it can call this service, and do nothing else."
    return ask(request, act, title=f"New token for {service.name}", text=text, button="Create", fields=form)


@page
def revoke(request: Request, path: str, pass_id: int) -> HttpResponse:
    service = publishing.find(request.user, path)
    given = publishing.find_pass(request.user, service, pass_id)

    def act(_: dict[str, Any]) -> str:
        publishing.revoke(request.user, service, pass_id)
        return done(request, "Revoked.", reverse("service_grants", args=[path]))

    return ask(request, act, title=f"Revoke {given}?", text="Its next call is refused.", button="Revoke", danger=True)


@page
def switch(request: Request, path: str, enabled: bool) -> HttpResponse:
    service = publishing.find(request.user, path, PUBLISHER)

    def act(_: dict[str, Any]) -> str:
        publishing.switch(request.user, service, enabled=enabled)
        return reverse("service", args=[path])

    verb = "Switch on" if enabled else "Switch off"
    return ask(request, act, title=f"{verb} {service.name}?", text="Its grants and tokens stay.", button=verb)


@page
def delete(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path, PUBLISHER)

    def act(_: dict[str, Any]) -> str:
        publishing.delete(request.user, service)
        return done(request, f"Deleted {path}.", reverse("services"))

    text = "Its versions, grants and tokens go with it."
    return ask(request, act, title=f"Delete {service.name}?", text=text, button="Delete", danger=True)
