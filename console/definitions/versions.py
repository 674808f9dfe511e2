"""The source and the history of a workflow or a job template."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from console import fields, paging
from console.pages import Request, page
from console.workflows.detail import frame
from workflows import history
from workflows.catalog import Catalog
from workflows.models import Definition, Version


def asked_for(request: Request, definition: Definition) -> Version:
    """The version in the address, or else the live one, or else the draft."""
    number = fields.number(request, "version")
    return history.find(request.user, definition, number) if number else definition.version or definition.head


@page
def source(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    definition = catalog.find(request.user, path, deleted=True)
    version = asked_for(request, definition)
    return render(request, "console/definitions/source.html", frame(request, definition) | {"version": version})


@page
def listing(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    definition = catalog.find(request.user, path, deleted=True)
    versions, cursor = paging.newest(request, history.versions(request.user, definition))
    context = {"versions": versions, "next": cursor}
    return render(request, "console/definitions/history.html", frame(request, definition) | context)


@page
def compare(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    """Any two versions: by default the newest, and the one before it."""
    definition = catalog.find(request.user, path, deleted=True)
    new = history.find(request.user, definition, fields.number(request, "new") or definition.head.number)
    number = fields.number(request, "old") or new.number - 1
    old = history.find(request.user, definition, number) if number else None
    context = {"old": old, "new": new, "diff": history.compare(old, new)}
    return render(request, "console/definitions/compare.html", frame(request, definition) | context)
