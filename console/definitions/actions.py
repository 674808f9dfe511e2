"""Releasing, restoring, copying, moving and deleting workflows and job templates."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from console import fields
from console.editor.views import writable_projects
from console.pages import Request, ask, done, page
from hyperdrive.errors import Conflict
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workflows import definitions, history
from workflows.catalog import Catalog
from workflows.models import Definition

WITH_CHANGES = "console/definitions/confirm.html"


@page
def release(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    row = catalog.find(request.user, path, Role.RELEASER)
    if not row.draft:
        raise Conflict(f"{path} has no draft to release.")

    def act(values: dict[str, Any]) -> str:
        catalog.release(request.user, row, values["seen"])
        return _show(request, row, f"Released version {values['seen']}.")

    return ask(
        request,
        act,
        title=f"Release version {row.draft.number} of {row.name}?",
        text=f"Written by {row.draft.author}. New runs use it; runs that exist keep what they have.",
        button="Release",
        fields=_seen(row),
        template=WITH_CHANGES,
        diff=history.compare(row.version, row.draft),
    )


@page
def discard(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    row = catalog.find(request.user, path, Role.EDITOR)
    return ask(
        request,
        lambda _: _show(request, catalog.discard(request.user, row), "Discarded the draft."),
        title=f"Discard the draft of {row.name}?",
        text="It stays in the history.",
        button="Discard",
        danger=True,
    )


@page
def restore(request: Request, catalog: Catalog[Any], path: str, number: int) -> HttpResponse:
    row = catalog.find(request.user, path, Role.EDITOR)
    version = history.find(request.user, row, number)
    live = _releases_own(request, row.project)

    def act(values: dict[str, Any]) -> str:
        catalog.restore(request.user, row, number, base=values["seen"], release=live)
        return _show(request, row, f"Restored version {number}.")

    return ask(
        request,
        act,
        title=f"Restore version {number} of {row.name}?",
        text=f"Its text is saved as a new version, and {'released' if live else 'waits as a draft for release'}.",
        button="Restore",
        fields=_seen(row),
        template=WITH_CHANGES,
        diff=history.compare(row.head, version),
    )


@page
def copy(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    row = catalog.find(request.user, path)

    def act(values: dict[str, Any]) -> str:
        project = access.find_project(request.user, values["project"])
        saved = catalog.copy(request.user, row, project, values["name"], release=_releases_own(request, project))
        return _show(request, saved.definition, f"Copied {path}.")

    text = "The copy has no history." + " It starts paused, so that nothing runs twice." * (row.kind == "workflow")
    form = _destination(request, row.project, f"{row.name}-copy")
    return ask(request, act, title=f"Copy {row.name}", text=text, button="Copy", fields=form)


@page
def move(request: Request, path: str) -> HttpResponse:
    row = definitions.find(request.user, path, Role.RELEASER)

    def act(values: dict[str, Any]) -> str:
        project = access.find_project(request.user, values["project"])
        return _show(request, definitions.move(request.user, row, project, values["name"]), f"Moved {path}.")

    text = "Its versions and sensors go with it. Past runs stay in their project."
    form = _destination(request, row.project, row.name)
    return ask(request, act, title=f"Move or rename {row.name}", text=text, button="Move", fields=form)


@page
def delete(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    row = catalog.find(request.user, path, Role.EDITOR)
    if row.version_id:
        access.require(request.user, row.project, Role.RELEASER)

    def act(_: dict[str, Any]) -> str:
        catalog.delete(request.user, row)
        return done(request, f"Deleted {row.name}.", reverse(f"{row.kind}s"))

    text = f"Its history is kept, and it can be brought back from the list of deleted {row.kind}s."
    return ask(request, act, title=f"Delete {row.name}?", text=text, button="Delete", danger=True)


@page
def undelete(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    row = catalog.find(request.user, path, Role.EDITOR, deleted=True)
    if row.version_id:
        access.require(request.user, row.project, Role.RELEASER)
    return ask(
        request,
        lambda _: _show(request, catalog.undelete(request.user, row), f"{row.name} is back."),
        title=f"Bring back {row.name}?",
        text="It returns as it was." + " If it had active sensors, they start runs again." * (row.kind == "workflow"),
        button="Bring back",
    )


def _releases_own(request: Request, project: Project) -> bool:
    return access.allows(request.user, project, Role.RELEASER) and not project.separate_releaser


def _seen(row: Definition) -> dict[str, forms.Field]:
    """The version that the dialog showed, so that one saved meanwhile is a conflict."""
    return {"seen": forms.IntegerField(widget=forms.HiddenInput, initial=row.head.number)}


def _destination(request: Request, project: Project, name: str) -> dict[str, forms.Field]:
    return {
        "project": fields.choice("Project", writable_projects(request), initial=project.path),
        "name": fields.text("Name", required=True, initial=name),
    }


def _show(request: Request, row: Definition, message: str) -> str:
    return done(request, message, reverse(row.kind, args=[row.path]))
