"""Workspaces and their projects."""

from typing import Any

from django import forms
from django.db.models import Count, Func, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import paging
from console.overview.summary import Within, summary
from console.pages import Request, ask, done, page
from hyperdrive.workspaces import access, places
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project, Workspace
from hyperdrive.workspaces.models.places import Place
from workflows.models import Workflow

PROJECTS_SHOWN = 20


def home_of(place: Place) -> str:
    return reverse("workspace", args=[place.path.partition("/")[0]])


@page
def workspaces(request: Request) -> HttpResponse:
    seen = Count("projects", filter=Q(projects__in=access.projects(request.user)))
    found, cursor = paging.by_name(request, access.workspaces(request.user).annotate(project_count=seen))
    return render(request, "console/teams/workspaces.html", {"workspaces": found, "next": cursor})


@page
def workspace(request: Request, name: str) -> HttpResponse:
    user = request.user
    found = access.find_workspace(user, name)
    projects = access.projects(user).filter(workspace=found)
    own = Workflow.objects.filter(project=OuterRef("pk"), deleted_at=None).order_by()
    counted = projects.annotate(workflow_count=own.values(count=Func("pk", function="count")))  # only those shown
    shown, cursor = paging.by_name(request, counted.prefetch_related("workspace"), PROJECTS_SHOWN)
    context = {
        "workspace": found,
        "projects": shown,
        "next": cursor,
        "administered": set(access.projects(user, Role.ADMIN).filter(workspace=found).values_list("pk", flat=True)),
        "may_administer": access.allows(user, found, Role.ADMIN),
        "may_edit": access.projects(user, Role.EDITOR).filter(workspace=found).exists(),
    }
    return render(request, "console/teams/workspace.html", context | summary(Within(user, found)))


@page
def new_workspace(request: Request) -> HttpResponse:
    access.require_administrator(request.user, "make a workspace")
    return ask(
        request,
        lambda values: home_of(places.create_workspace(request.user, **values)),
        title="New workspace",
        text="A workspace holds the projects, members and pools of one department or product.",
        button="Create",
        fields=_fields(Workspace(), "name", "description"),
    )


@page
def new_project(request: Request, name: str) -> HttpResponse:
    found = access.find_workspace(request.user, name, Role.ADMIN)
    return ask(
        request,
        lambda values: home_of(places.create_project(request.user, found, **values)),
        title=f"New project in {found.name}",
        text="The members of one project see nothing of another.",
        button="Create",
        fields=_fields(Project(), "name", *_settings(request)),
    )


@page
def project_settings(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.ADMIN)

    def change(values: dict[str, Any]) -> str:
        places.change_project(request.user, project, **values)
        return done(request, f"Saved the settings of {path}.", home_of(project))

    return ask(
        request, change, title=f"Settings of {path}", button="Save", fields=_fields(project, *_settings(request))
    )


@page
def retire(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.ADMIN)
    return ask(
        request,
        lambda _: home_of(places.retire(request.user, project)),
        title=f"Retire {path}?",
        text="Its workflows are paused, and nothing in it starts or changes. Running runs go on; the history stays.",
        button="Retire",
        danger=True,
    )


@page
def reopen(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.ADMIN)
    return ask(
        request,
        lambda _: home_of(places.reopen(request.user, project)),
        title=f"Reopen {path}?",
        text="Its workflows stay paused until someone resumes them.",
        button="Reopen",
    )


def _settings(request: Request) -> list[str]:
    hidden = () if access.is_administrator(request.user) else places.HOST_SETTINGS
    return [name for name in places.SETTINGS if name not in hidden]


def _fields(place: Place, *names: str) -> dict[str, forms.Field]:
    found = forms.fields_for_model(type(place), names, widgets={"description": forms.Textarea({"rows": 2})})
    for name, field in found.items():
        field.initial = getattr(place, name)
    return found
