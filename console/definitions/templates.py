"""Job templates and components: the list, and one with the workflows that use it."""

from typing import Any

from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render

from console import fields, paging, scope
from console.pages import Request, page
from console.workflows.detail import frame
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from workflows import definitions
from workflows.catalog import Catalog

TITLES = {"template": "Job templates", "component": "Components"}


@page
def listing(request: Request, catalog: Catalog[Any]) -> HttpResponse:
    kind = catalog.model.kind
    found, context = searched(request, catalog, user_count=Count("users"))
    context |= {"kind": kind, "title": TITLES[kind], "templates": found}
    return render(request, "console/definitions/templates.html", context)


def searched(request: Request, catalog: Catalog[Any], **annotations: Any) -> tuple[list[Any], dict[str, Any]]:
    """A page of templates, components or rules, and what their lists have in common."""
    filters = fields.filters(
        request, q=fields.text("Search"), state=fields.choice("State", ["deleted"], blank="not deleted")
    )
    chosen = fields.chosen(filters)
    rows = scope.within(request, catalog.visible(request.user, deleted="state" in chosen))
    found, cursor = paging.by_name(request, rows.filter(name__icontains=chosen.get("q", "")).annotate(**annotations))
    return found, {"filters": filters, "next": cursor, "may_edit": access.projects(request.user, Role.EDITOR).exists()}


@page
def detail(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    template = catalog.find(request.user, path)
    users, cursor = paging.by_name(request, definitions.users(request.user, template))
    context = {"users": users, "next": cursor, "version": template.version or template.head}
    return render(request, "console/definitions/template.html", frame(request, template) | context)
