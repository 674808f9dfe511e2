"""Moving in and out: the upload with its preview, a project's shadow and cut-over, and exports."""

from collections import Counter
from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path as route
from django.urls import reverse

from console import downloads, fields, paging
from console.pages import Request, ask, done, page
from hyperdrive.errors import Forbidden, Refused, TooLarge
from hyperdrive.workspaces import access, places
from hyperdrive.workspaces.access import Role
from sensors import shadow
from workflows import downloading, importing
from workflows.deploy import MAX_FILES_BYTES
from workflows.formats.report import HEADINGS
from workflows.formats.sources import Source
from workflows.spec import writing

ROWS_SHOWN = 200
STATES = {"inactive": "Inactive", "shadow": "In shadow: sensors record, nothing runs", "active": "Active, as they were"}
FORMAT_NAMES = {
    "yaml": "Hyperdrive YAML",
    "zip": "A zip, with a file for each document",
    "azkaban": "An Azkaban project",
    "hyperdrive-trigger": "hyperdrive-trigger JSON",
}


class Files(forms.FileInput):
    allow_multiple_selected = True


def _form(request: Request) -> forms.Form:
    projects = fields.project_paths(request.user, Role.RELEASER, retired_at=None)
    workspaces = access.workspaces(request.user, Role.ADMIN).order_by("name").values_list("name", flat=True)
    into = [(name, f"{name}: a project for each label") for name in workspaces] + [(path, path) for path in projects]
    if not into:
        raise Forbidden("Importing needs the releaser role on a project.")
    form = forms.Form(request.POST if request.method == "POST" else None, request.FILES or None)
    form.fields |= {
        "files": forms.Field(
            label="Files",
            widget=Files,
            help_text="hyperdrive-trigger exports with their application.properties, the zip of an Azkaban project, "
            "or a flows.xml with its property files.",
        ),
        "into": fields.choice("Into", dict(into), initial=request.GET.get("project")),
        "zone": fields.text("Time zone of the old server", required=True, initial=settings.DEFAULT_ZONE),
        "state": fields.choice("Workflows arrive", STATES),
        "group_prefix": fields.text(
            "Kafka group prefix", help_text="GROUP_ID_PREFIX-APP_UNIQUE_ID, if application.properties is not given."
        ),
    }
    return form


@page
def upload(request: Request) -> HttpResponse:
    """The browser sends the files again to import them, so nothing is kept between the preview and that."""
    if int(request.META.get("CONTENT_LENGTH") or 0) > MAX_FILES_BYTES:
        raise TooLarge(f"An upload has at most {MAX_FILES_BYTES >> 20} MiB.")
    form, preview = _form(request), "import" not in request.POST
    context: dict[str, Any] = {"form": form, "preview": preview}
    if form.is_valid():
        try:
            context |= _result(_import(request, form.cleaned_data, preview))
        except Refused as refusal:
            context["refusal"] = str(refusal)
    return render(request, "moving/result.html" if request.htmx and form.is_bound else "moving/upload.html", context)


def _import(request: Request, given: dict[str, Any], preview: bool) -> importing.Imported:
    files: list[UploadedFile] = given["files"]
    into = {"project" if "/" in given["into"] else "workspace": given["into"]}
    return importing.apply(
        request.user,
        Source.of_uploads((str(file.name), file.read()) for file in files),
        **into,
        zone=given["zone"],
        active=given["state"] == "active",
        shadow=given["state"] == "shadow",
        group_prefix=given["group_prefix"] or None,
        dry_run=preview,
        by_hand=True,
    )


def _result(imported: importing.Imported) -> dict[str, Any]:
    changes = sorted(imported.changes, key=lambda change: (change.action == "unchanged", change.kind != "workflow"))
    rows = []
    for change in changes[:ROWS_SHOWN]:
        document = imported.workflows.get(change.path) if change.kind == "workflow" else None
        rows.append({"change": change, "document": document, "source": document and writing.dump(document)[:50_000]})
    return {
        "rows": rows,
        "more": len(changes) - len(rows),
        "counts": Counter(change.action for change in changes).items(),
        "report": [
            (heading, level, notes)
            for level, heading in reversed(HEADINGS.items())
            if (notes := [note for note in imported.notes if note.level == level])
        ],
    }


@page
def records(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path)
    triggers, cursor = paging.newest(request, shadow.triggers(request.user, project))
    context = {"project": project, "records": shadow.with_sensors(triggers), "next": cursor}
    return render(request, "moving/shadow.html", context | {"admin": access.allows(request.user, project, Role.ADMIN)})


@page
def start_shadow(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.ADMIN)

    def act(values: dict[str, Any]) -> str:
        places.set_shadow(request.user, project, True)
        return done(request, f"{path} is in shadow.", reverse("shadow", args=[path]))

    text = "No new run starts in it. The sensors of its active workflows record what they would start."
    return ask(request, act, title=f"Put {path} in shadow", button="Put in shadow", text=text, danger=True)


@page
def cut_over(request: Request, path: str) -> HttpResponse:
    project = access.find_project(request.user, path, Role.ADMIN)

    def act(values: dict[str, Any]) -> str:
        taken = shadow.cut_over(request.user, project, force=values["force"])
        said = f"{path} is live. Kafka sensors that took over the old offsets: {taken:,}."
        return done(request, said, reverse("shadow", args=[path]))

    force = forms.BooleanField(label="Force: where a group gives no offsets, keep the shadow's", required=False)
    text = "Stop these workflows in the old system first. Each Kafka sensor goes on where its consumer group stopped."
    return ask(request, act, title=f"Cut {path} over", button="Cut over", text=text, fields={"force": force})


@page
def export(request: Request, path: str) -> HttpResponse:
    access.find_project(request.user, "/".join(path.split("/")[:2]))
    if (form := request.GET.get("format")) in downloading.FORMATS:
        exported = downloading.export(request.user, path, form)
        return downloads.whole(exported.content, exported.name, exported.media_type)
    return render(request, "moving/export.html", {"title": f"Export {path}", "formats": FORMAT_NAMES.items()})


urlpatterns = [
    route("import/", upload, name="import"),
    route("projects/<pair:path>/shadow/", records, name="shadow"),
    route("projects/<pair:path>/shadow/start/", start_shadow, name="start_shadow"),
    route("projects/<pair:path>/cut-over/", cut_over, name="cut_over"),
    route("projects/<pair:path>/export/", export, name="export_project"),
    route("workflows/<workflow:path>/export/", export, name="export_workflow"),
]
