"""The audit log, and the report of who can do what."""

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from console import downloads, fields
from console.pages import Request, page
from hyperdrive.errors import Forbidden
from hyperdrive.workspaces import access, audit_log, report
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models.places import Place

REPORT_ROWS = 500


@page
def log(request: Request) -> HttpResponse:
    filters = _filters(request)
    found = audit_log.Page([], None)
    if filters.is_valid():
        found = audit_log.page(request.user, audit_log.AuditFilter(**fields.chosen(filters)), request.GET.get("cursor"))
    return render(request, "console/teams/audit.html", {"filters": filters, "entries": found.items, "next": found.next})


@page
def export_log(request: Request) -> HttpResponseBase:
    chosen = audit_log.AuditFilter(**fields.insist(_filters(request)))
    return downloads.text(audit_log.export(request.user, chosen), "audit-log.csv", "text/csv")


@page
def rights(request: Request) -> HttpResponse:
    found = report.rights(request.user, _place(request))
    filters = fields.filters(request, place=_places(request), user=fields.text("User"))
    wanted = request.GET.get("user", "").strip().casefold()
    found = [right for right in found if wanted in right.username.casefold()]
    context = {"filters": filters, "rights": found[:REPORT_ROWS], "count": len(found)}
    return render(request, "console/teams/rights.html", context)


@page
def export_rights(request: Request) -> HttpResponseBase:
    return downloads.text(report.export(request.user, _place(request)), "access-report.csv", "text/csv")


def _filters(request: Request) -> forms.Form:
    if not audit_log.may_read(request.user):
        raise Forbidden("The audit log is for the admins of a workspace or a project.")
    return fields.filters(
        request,
        place=_places(request),
        actor=fields.text("Who"),
        action=fields.text("Action", hint="run, or run.start"),
        target=fields.text("Target contains"),
        since=fields.Moment("From"),
        until=fields.Moment("Before"),
    )


def _places(request: Request) -> forms.Field:
    workspaces = access.workspaces(request.user, Role.ADMIN).values_list("name", flat=True)
    paths = sorted([*workspaces, *fields.project_paths(request.user, Role.ADMIN)])
    return fields.choice("Workspace or project", paths, blank="All")


def _place(request: Request) -> Place | None:
    path = request.GET.get("place")
    return access.find_place(request.user, path, Role.ADMIN) if path else None
