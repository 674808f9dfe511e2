"""The editor's page. Its script posts what it asks to the same address, with an `action`."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse

from console import fields
from console.editor import debugging, editing, layouts, schema
from console.editor.editing import Answer, Edition
from console.editor.starters import STARTERS
from console.pages import Request, page
from console.templatetags.console import SPRITE, STATUS_ICONS
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access, rules
from hyperdrive.workspaces.access import Role
from workflows.catalog import Catalog
from workflows.history import Stale
from workflows.models import Definition
from workflows.spec import dates, names

ACTIONS: dict[str, Callable[[Edition], Answer]] = {
    "check": editing.check,
    "sample": editing.sample,
    "project": editing.about_project,
    "save": editing.save,
    "review": editing.review,
    "merge": editing.merge,
    "options": debugging.options,
    "debug": debugging.start,
    "watch": debugging.watch,
    "stop": debugging.stop,
}


def writable_projects(request: Request) -> list[str]:
    paths = fields.project_paths(request.user, Role.EDITOR, retired_at=None, managed_from_git=False)
    if not paths:
        raise Forbidden("This needs the editor role on a project that is neither retired nor managed from git.")
    return paths


@page
def new(request: Request, catalog: Catalog[Any]) -> HttpResponse:
    if request.method == "POST" and "action" in request.POST:
        project = request.POST.get("project", "")
        return _answer(lambda: Edition(request, catalog, access.find_project(request.user, project, Role.EDITOR), None))
    projects = writable_projects(request)
    chosen = next(path for path in (request.GET.get("project", ""), "default/default", projects[0]) if path in projects)
    edition = Edition(request, catalog, access.find_project(request.user, chosen), None)
    return _page(edition, STARTERS[catalog.model.kind], projects=projects)


@page
def edit(request: Request, catalog: Catalog[Any], path: str) -> HttpResponse:
    def find() -> Edition:
        row: Definition = catalog.find(request.user, path, Role.EDITOR)
        return Edition(request, catalog, row.project, row)

    if request.method == "POST" and "action" in request.POST:
        return _answer(find)
    edition = find()
    assert edition.row
    rules.require_editable(edition.project)
    return _page(edition, edition.row.head.source)


def _answer(find: Callable[[], Edition]) -> HttpResponse:
    try:
        edition = find()
        if not (action := ACTIONS.get(edition.request.POST["action"])):
            raise Refused("The editor has no such action. Reload the page.")
        return JsonResponse(action(edition))
    except Refused as refusal:
        return JsonResponse({"refusal": str(refusal), "stale": isinstance(refusal, Stale)}, status=refusal.status)


def _page(edition: Edition, source: str, **context: Any) -> HttpResponse:
    row, kind = edition.row, edition.catalog.model.kind
    facts = {
        **schema.of(kind),
        **editing.about_project(edition),
        **editing.state(row),
        "kind": kind,
        "source": source,
        "project": edition.project.path,
        "places": layouts.load(row),
        "user": edition.request.user.get_username(),
        "builtins": [*names.BUILT_IN, *dates.NAMES],
        "statuses": STATUS_ICONS,
        "sprite": static(SPRITE),
        "login": reverse("login"),
    }
    return render(edition.request, "console/editor/editor.html", context | {"facts": facts, "definition": row})
