"""Starting a debug run from the editor, and following it there."""

from typing import Any

from django import forms
from django.template.loader import render_to_string
from django.urls import reverse

from console import fields
from console.editor.editing import Answer, Edition
from console.workflows.actions import Value
from hyperdrive.errors import Refused
from hyperdrive.workspaces.access import Role
from runs import control, debugging, logs, reasons
from runs.models import JobRun, Run
from runs.statuses import UNFINISHED, Status
from sensors import messages
from workflows.models import Workflow

LOG_BYTES = 32 * 1024


def _source(edition: Edition) -> str:
    if edition.catalog.model is not Workflow:
        raise Refused("Only a workflow can be run.")
    return edition.source


def options(edition: Edition) -> Answer:
    """The form for a run's parameters, time and event, filled in as it was last time."""
    document = debugging.document(edition.request.user, edition.project, edition.name, _source(edition))
    form = forms.Form(auto_id="debug_%s", initial=edition.request.POST.dict())
    form.fields |= {f"param:{name}": Value(name, param) for name, param in document.params.items()}
    form.fields["at"] = fields.text("Logical time", hint="YYYY-MM-DD hh:mm", help_text="Empty means now.")
    form.fields["event"] = forms.CharField(
        label="Event", required=False, widget=forms.Textarea({"rows": 3}), help_text="JSON, for ${event.FIELD}."
    )
    form.fields["force"] = forms.BooleanField(label="Also run jobs whose evidence exists", required=False)
    return {"dialog": edition.dialog("options", form=form, name=document.name)}


def start(edition: Edition) -> Answer:
    given = edition.request.POST
    event = messages.read(given["event"].encode()) if given.get("event", "").strip() else None
    messages.require_storable(event)
    chosen = debugging.Options(
        params={key.removeprefix("param:"): given[key] for key in given if key.startswith("param:")},
        at=given.get("at", "").strip(),
        only=given.getlist("only") or None,
        outputs_of=fields.whole(given["outputs_of"], "A run's id") if "outputs_of" in given else None,
        event=event,
        force="force" in given,
    )
    run = debugging.start(edition.request.user, edition.project, edition.name, _source(edition), chosen)
    return {"run": run.pk}


def _run(edition: Edition, role: Role) -> Run:
    return control.find(edition.request.user, fields.whole(edition.request.POST.get("run", ""), "A run's id"), role)


def watch(edition: Edition) -> Answer:
    """Every job's status, and the end of one's log: that of `job`, or else of the one that matters most."""
    run = _run(edition, Role.VIEWER)
    jobs = list(run.jobs.all())
    wanted = edition.request.POST.get("job")
    own = [job for job in jobs if job.name == wanted and job.attempts]
    # The jobs of a component are named after its use.
    shown = max(own or [job for job in jobs if f"{job.name}.".startswith(f"{wanted}.")] or jobs, key=_interest)
    reasons.explain(run, [shown])
    printer = (shown.item_count and (shown.items.filter(status=Status.FAILED).first() or shown.items.first())) or shown
    log = logs.read(printer, start=-LOG_BYTES).text if printer.attempts else ""
    return {
        "status": run.status,
        "reason": run.reason,
        "finished": run.status not in UNFINISHED,
        "url": reverse("run", args=[run.pk]),
        "statuses": [(job.name, job.status) for job in jobs],
        "job": {
            "name": shown.name,
            "status": shown.status,
            "reason": shown.reason,
            "outputs": shown.outputs,
            "result": render_to_string("tables/of_job.html", {"job": printer, "run": run}),
            "log": logs.CONTROLS.sub("", log),
        },
    }


def _interest(job: JobRun) -> tuple[Any, ...]:
    going = job.status in (Status.RUNNING, Status.WAITING, Status.QUEUED)
    return job.status == Status.FAILED, going, job.attempts > 0, job.started_at.timestamp() if job.started_at else 0


def stop(edition: Edition) -> Answer:
    control.cancel(edition.request.user, _run(edition, Role.OPERATOR))
    return {}
