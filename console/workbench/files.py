"""The file browser."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import urlencode

from console import downloads, fields
from console.pages import Request, ask, done, page
from console.workbench import places, rows
from hyperdrive.errors import Refused, TooLarge
from hyperdrive.workspaces import access
from workbench.browsing import rights
from workbench.browsing.files import KINDS, Files, split
from workbench.browsing.stores import Entry

LARGEST_UPLOAD = 2**30


@page
def browse(request: Request) -> HttpResponse:
    context = places.with_connections(request, *KINDS)
    if context.get("connection"):
        try:
            _look(request, context)
        except Refused as refusal:  # the rest of the page is still the way to another connection
            context["fault"] = str(refusal)
    return render(request, "workbench/files.html", context)


def _look(request: Request, context: dict[str, Any]) -> None:
    files, names = Files(request.user, context["project"], context["connection"]), split(request.GET.get("path", ""))
    path, may_use = "/".join(names), rights.may_use(request.user, context["project"])
    context |= {
        "path": path,
        "root": files.root,
        "may_use": may_use,
        "may_change": may_use and not files.root.read_only,
    }
    context["crumbs"] = [(name, "/".join(names[:depth])) for depth, name in enumerate(names, 1)]
    if (entry := files.entry(path)).kind == "folder":
        found, context["next"] = files.page(path, request.GET.get("q", ""), request.GET.get("cursor", ""))
        context["entries"] = [(each, "/".join([*names, each.name]), _modified(each)) for each in found]
    else:
        preview = files.preview(path)
        context |= {"file": entry, "preview": preview, **rows.shown(preview.columns, preview.rows)}


def _modified(entry: Entry) -> datetime | None:
    return datetime.fromtimestamp(min(max(entry.modified, 0), 2**36), UTC) if entry.modified else None


def _files(request: Request, path: str, name: str) -> tuple[Files, str]:
    return Files(request.user, access.find_project(request.user, path), name), "/".join(
        split(request.GET.get("path", ""))
    )


def _at(project: str, connection: str, folder: str) -> str:
    return f"{reverse('file_browser')}?{urlencode({'project': project, 'connection': connection, 'path': folder})}"


@page
def download(request: Request, path: str, name: str) -> HttpResponseBase:
    files, wanted = _files(request, path, name)
    return downloads.file(files.download(wanted), wanted)


@page
def upload(request: Request, path: str, name: str) -> HttpResponse:
    files, folder = _files(request, path, name)
    files.require_change()

    def act(values: dict[str, Any]) -> str:
        if not (sent := request.FILES.getlist("files")):
            raise Refused("Choose at least one file.")
        if large := [each.name for each in sent if (each.size or 0) > LARGEST_UPLOAD]:
            raise TooLarge(f"{large[0]} is larger than 1 GiB.")
        for count, each in enumerate(sent):
            assert each.file
            try:
                files.upload(f"{folder}/{each.name}".lstrip("/"), each.file, replace=values["replace"])
            except Refused as refusal:
                raise type(refusal)(f"{refusal} The {count} before it were uploaded." if count else refusal) from None
        return done(request, f"Uploaded {len(sent)} file{'s' * (len(sent) > 1)}.", _at(path, name, folder))

    form: dict[str, forms.Field] = {
        "replace": forms.BooleanField(label="Replace files of the same name", required=False)
    }
    title = f"Upload to {folder or name}"
    return ask(request, act, title=title, button="Upload", fields=form, template="workbench/upload_files.html")


@page
def new_folder(request: Request, path: str, name: str) -> HttpResponse:
    files, folder = _files(request, path, name)
    files.require_change()

    def act(values: dict[str, Any]) -> str:
        files.make_folder(made := f"{folder}/{values['name']}".lstrip("/"))
        return _at(path, name, made)

    return ask(request, act, title="New folder", button="Create", fields={"name": fields.text("Name", required=True)})


@page
def rename(request: Request, path: str, name: str) -> HttpResponse:
    files, old = _files(request, path, name)
    files.require_change()

    def act(values: dict[str, Any]) -> str:
        files.rename(old, values["to"])
        return done(request, f"Renamed {old}.", _at(path, name, "/".join(split(values["to"])[:-1])))

    form: dict[str, forms.Field] = {"to": fields.text("New path", required=True, initial=old)}
    return ask(request, act, title="Rename or move", button="Rename", fields=form)


@page
def delete(request: Request, path: str, name: str) -> HttpResponse:
    files, doomed = _files(request, path, name)
    files.require_change()

    def act(_: dict[str, Any]) -> str:
        files.delete(doomed)
        return done(request, f"Deleted {doomed}.", _at(path, name, doomed.rpartition("/")[0]))

    text = "This cannot be undone. A folder must be empty."
    return ask(request, act, title=f"Delete {doomed}?", text=text, button="Delete", danger=True)
