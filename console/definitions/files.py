"""The project files of a version of a workflow."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from console import downloads
from console.definitions.versions import asked_for
from console.pages import Request, page
from console.workflows.detail import frame
from workflows import definitions, project_files


@page
def listing(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path, deleted=True)
    version = asked_for(request, workflow)
    files = project_files.listed(version)
    context: dict[str, Any] = {"version": version, "files": list(files.items())}
    if name := request.GET.get("file") or next(iter(files), ""):
        file = project_files.read(request.user, version, name)
        if "download" in request.GET:
            return downloads.whole(file.content, name.rpartition("/")[2])
        context |= {"name": name, "text": file.text if len(file.content) <= project_files.MAX_SHOWN_BYTES else None}
    return render(request, "console/definitions/files.html", frame(request, workflow) | context)
