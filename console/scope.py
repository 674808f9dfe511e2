"""The workspace that the viewer chose in the header. It narrows lists, and has no say in what anyone may see."""

from typing import Any, TypeVar

from django import forms
from django.db.models import QuerySet

from console import fields
from console.pages import Request
from hyperdrive.workspaces import access
from hyperdrive.workspaces.models import Project, Workspace

Rows = TypeVar("Rows", bound=QuerySet[Any])


def workspace(request: Request) -> Workspace | None:
    """None for all of them, and for one that is gone or closed to this user."""
    chosen = request.COOKIES.get("workspace", "")
    return access.workspaces(request.user).filter(pk=chosen[:18]).first() if chosen.isdecimal() else None


def projects(request: Request) -> QuerySet[Project]:
    """Those whose things a list should show."""
    seen, chosen = access.projects(request.user), workspace(request)
    return seen.filter(workspace=chosen) if chosen else seen


def within(request: Request, rows: Rows, project: str = "project") -> Rows:
    """Of rows that the user may see, those in the chosen workspace. `project` is the way from a row to its project."""
    chosen = workspace(request)
    return rows.filter(**{f"{project}__workspace": chosen}) if chosen else rows


def narrow(request: Request, filters: forms.Form) -> dict[str, Any]:
    """A list's chosen filters, with the header's workspace unless the address itself names a place."""
    chosen = fields.chosen(filters)
    if not chosen.keys() & {"workspace", "project", "workflow"} and (place := workspace(request)):
        chosen["workspace"] = place.name
    return chosen
