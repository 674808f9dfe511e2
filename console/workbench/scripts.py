"""The workbench's first page: the tree of scripts, and keeping them."""

from collections import defaultdict
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse

from console import downloads, fields
from console.pages import Request, ask, done, page
from console.workbench import places
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, connections
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from runs.functions import library as functions
from workbench.scripts import library, running, variables
from workbench.scripts.languages import LANGUAGES
from workbench.scripts.models import Script

MOST_SHOWN = 1000
LARGEST_UPLOAD = 1_000_000


def address(project: Project, script: Script | None = None) -> str:
    opened = {"script": script.pk} if script and script.language else {}
    return f"{reverse('workbench')}?{urlencode({'project': project.path, **opened})}"


@page
def home(request: Request) -> HttpResponse:
    context = places.context(request)
    if not (project := context["project"]):
        return render(request, "workbench/frame.html", context)
    role = access.role_of(request.user, project)
    usable = connections.visible(request.user, project).filter(kind__in=("sql", "spark"))
    context |= _tree(request, project) | {"may_write": role and role >= Role.EDITOR, "rows": running.ROWS}
    context["languages"] = LANGUAGES
    context["setup"] = {
        "key": f"{request.user.pk} {project.pk}",
        "languages": {name: language._asdict() for name, language in LANGUAGES.items()},
        "connections": sorted({(each.kind, each.name, each.target.startswith("hive")) for each in usable}),
        "functions": sorted(
            set(functions.visible(request.user).filter(project=project).values_list("name", flat=True))
        ),
        "variables": list(variables.personal(request.user)),
        "script": reverse("script", args=[0]),
        "names": reverse("script_names", args=[project.path]),
        "mayWrite": context["may_write"],
    }
    return render(request, "workbench/scripts.html", context)


@page
def tree(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path)
    may_write = access.allows(request.user, project, Role.EDITOR)
    return render(
        request, "workbench/tree.html", {"project": project, "may_write": may_write, **_tree(request, project)}
    )


def _tree(request: Request, project: Project) -> dict[str, Any]:
    """One folder's entries, or what a search finds. Folders come first."""
    search = request.GET.get("q", "").strip()
    rows = library.visible(request.user, project, search)
    if folder_id := fields.number(request, "folder"):
        rows = library.children(rows, library.find(request.user, folder_id))
    elif search:
        rows = rows.exclude(language="")
    else:
        rows = library.children(rows, None)
    found = list(rows[: MOST_SHOWN + 1])
    by_owner = defaultdict(list)
    for script in sorted(found[:MOST_SHOWN], key=lambda script: (bool(script.language), script.path.casefold())):
        by_owner[script.shared].append(script)
    return {
        "search": search,
        "folder": folder_id,
        "more": len(found) > MOST_SHOWN,
        "groups": [("Private", False, by_owner[False]), ("Shared", True, by_owner[True])],
    }


def _placing(request: Request, label: str, hint: str, **given: Any) -> dict[str, forms.Field]:
    """The fields that say where something goes. A folder's menu fills them in."""
    initial = {"path": request.GET.get("in", ""), "shared": "shared" in request.GET} | given
    return {
        "path": fields.text(label, required=label != "Folder", hint=hint, initial=initial["path"]),
        "shared": forms.BooleanField(label="Shared with the project", required=False, initial=initial["shared"]),
    }


@page
def new(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.EDITOR)

    def act(given: dict[str, Any]) -> str:
        name = given["path"] + ("" if "." in given["path"].rpartition("/")[2] else LANGUAGES[given["language"]].ending)
        script = library.create(request.user, project, name, shared=given["shared"], language=given["language"])
        return address(project, script)

    form = _placing(request, "Name", "reports/daily")
    language = forms.ChoiceField(label="Language", choices=[(name, each.label) for name, each in LANGUAGES.items()])
    form = {"path": form["path"], "language": language, "shared": form["shared"]}
    return ask(request, act, title="New script", button="Create", fields=form)


@page
def new_folder(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.EDITOR)

    def act(given: dict[str, Any]) -> str:
        return address(project, library.create(request.user, project, given["path"], None, shared=given["shared"]))

    return ask(request, act, title="New folder", button="Create", fields=_placing(request, "Name", "reports"))


@page
def upload(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.EDITOR)

    @transaction.atomic
    def act(given: dict[str, Any]) -> str:
        script = None
        for file in request.FILES.getlist("files"):
            if (file.size or 0) > LARGEST_UPLOAD:
                raise Refused(f"{file.name} is larger than {LARGEST_UPLOAD:,} bytes.")
            try:
                text = file.read().decode("utf-8-sig")
            except UnicodeDecodeError:
                raise Refused(f"{file.name} is not UTF-8 text.") from None
            script = library.create(request.user, project, f"{given['path']}/{file.name}", text, shared=given["shared"])
        if script is None:
            raise Refused("Choose at least one file.")
        return address(project, script)

    form = _placing(request, "Folder", "None")
    return ask(request, act, title="Upload scripts", button="Upload", fields=form, template="workbench/upload.html")


@page
def content(request: Request, script_id: int) -> HttpResponse:
    script = library.find(request.user, script_id)
    latest = running.history(request.user, script, 1)
    shown = {field: getattr(script, field) for field in ("name", "path", "text", "language", "connection", "revision")}
    return JsonResponse(shown | {"output": reverse("script_output", args=[latest[0].pk]) if latest else None})


@page
def save(request: Request, script_id: int) -> HttpResponse:
    script, given = library.find(request.user, script_id, Role.EDITOR), draft(request)
    revision = fields.whole(request.POST["revision"], "The revision") if "revision" in request.POST else None
    saved = library.save(request.user, script, given.text, given.language, given.connection, revision)
    return JsonResponse({"revision": saved.revision})


def draft(request: Request) -> running.Draft:
    """A form sends its line breaks as CRLF."""
    names = "text", "language", "connection", "selection"
    return running.Draft(*(request.POST.get(name, "").replace("\r\n", "\n") for name in names))


@page
def move(request: Request, script_id: int) -> HttpResponse:
    script = library.find(request.user, script_id, Role.EDITOR)

    def act(given: dict[str, Any]) -> str:
        return address(script.project, library.move(request.user, script, given["path"], shared=given["shared"]))

    form = _placing(request, "Path", "", path=script.path, shared=script.shared)
    return ask(request, act, title=f"Rename, move or share {script.name}", button="Save", fields=form)


@page
def delete(request: Request, script_id: int) -> HttpResponse:
    script = library.find(request.user, script_id, Role.EDITOR)

    def act(_: dict[str, Any]) -> str:
        library.delete(request.user, script)
        return done(request, f"Deleted {script.path}.", address(script.project))

    inside = "" if script.language else f"The scripts in it go too: {library.inside(script):,}. "
    return ask(
        request,
        act,
        title=f"Delete {script.name}?",
        text=f"{inside}This cannot be undone.",
        button="Delete",
        danger=True,
    )


@page
def file(request: Request, script_id: int) -> HttpResponseBase:
    script = library.find(request.user, script_id)
    return downloads.text([script.text], script.name)


@page
def personal(request: Request) -> HttpResponse:
    def act(given: dict[str, Any]) -> str:
        variables.replace(request.user, given["lines"])
        return done(request, "Your variables are saved.", reverse("workbench"))

    lines = "\n".join(f"{name}={value}" for name, value in variables.personal(request.user).items())
    field = forms.CharField(
        label="One NAME=VALUE a line", required=False, initial=lines, widget=forms.Textarea({"rows": 8})
    )
    text = (
        "Any of your scripts reads one as ${NAME}. A script's own line --@set NAME=VALUE wins. "
        "A run shows the values that it used, so keep passwords in secrets."
    )
    return ask(request, act, title="Your variables", text=text, button="Save", fields={"lines": field})
