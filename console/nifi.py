"""A `nifi` job's flow, drawn: as it is written, or as the job last saw it in NiFi."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console.pages import Request, page
from console.runs.naming import job_in
from runs import control
from runs.archive.reading import steady
from workflows import definitions, project_files
from workflows.spec.jobs.nifi import NifiJob

ICONS = {"processor": "settings", "input_port": "import", "output_port": "log-out", "remote_port": "globe"}
STATUSES = {"running": "running", "invalid": "failed", "stopped": "neutral"}


@page
def written(request: Request, path: str) -> HttpResponse:
    from workflows.nifi import sketch, sources

    workflow = definitions.find(request.user, path)
    document, name = workflow.document, request.GET.get("job")
    context = {"back": reverse("workflow", args=[path]), "owner": workflow.name, "said": "As it is written"}
    for job in document.all_jobs:
        if job.name == name and isinstance(job, NifiJob) and job.flow:
            design = sources.of_job(job, project_files.load(document.attached))
            return _drawn(request, sketch.of_design(design), context | {"title": design.name})
    return _drawn(request, None, context)


@page
@steady
def seen(request: Request, run_id: int) -> HttpResponse:
    job = job_in(request, control.find(request.user, run_id))
    details = job.details or {}
    context = {"back": reverse("run", args=[run_id]), "owner": f"Run {run_id}", "title": details.get("group")}
    said = f"As {job.name} last saw it in NiFi"
    return _drawn(request, details["flow"] if "nifi" in details else None, context | {"said": said})


def _drawn(request: Request, flow: dict[str, Any] | None, context: dict[str, Any]) -> HttpResponse:
    from workflows.nifi import layout

    parts, links = (flow["parts"], flow["links"]) if flow else ([], [])
    place = {path: at for at, (path, *_) in enumerate(parts)}
    before = layout.forward(place, ((source, end) for source, end, _ in links))
    feeds: dict[str, list[dict[str, Any]]] = {path: [] for path in place}
    for source, end, through in links:
        feeds[source].append({"to": end, "through": through, "loops": source not in before[end]})
    nodes = [
        {
            "name": path,
            "href": f"#part-{at}",
            # The graph draws no arrow that leads backwards.
            "note": "↺ " * any(each["loops"] for each in feeds[path])
            + (package.rpartition(".")[2] or kind.replace("_", " ")),
            "icon": ICONS.get(kind, "circle-dot"),
            "needs": [place[feeder] for feeder in before[path]],
        }
        for at, (path, kind, package, _) in enumerate(parts)
    ]
    rows = [(path, package or kind.replace("_", " "), state, feeds[path]) for path, kind, package, state in parts]
    statuses = " ".join(STATUSES.get(state, "neutral") for *_, state in parts)
    return render(request, "console/nifi.html", context | {"nodes": nodes, "rows": rows, "statuses": statuses})
