"""What an operator does to one run or one of its jobs."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from console import fields
from console.pages import Request, ask, back, done, page
from console.runs.naming import job_in
from hyperdrive.workspaces.access import Role
from runs import control
from runs.models import JobRun, Run
from runs.statuses import Status
from runs.triage import failures


@page
def cancel(request: Request, run_id: int) -> HttpResponse:
    run = control.find(request.user, run_id, Role.OPERATOR)
    return ask(
        request,
        lambda values: _stay(request, control.cancel(request.user, run, **values), f"Cancelling run {run.pk}."),
        title=f"Cancel run {run.pk}?",
        text="Its running jobs are ended, and the others do not start.",
        button="Cancel the run",
        danger=True,
        fields={"reason": fields.text("Reason")},
    )


@page
def rerun(request: Request, run_id: int) -> HttpResponse:
    run = control.find(request.user, run_id, Role.OPERATOR)
    job = job_in(request, run) if "job" in request.GET else None
    scopes = [("job", f"{job} and all that follows it")] if job else []
    if run.status != Status.SUCCEEDED:
        scopes.append(("failed", "Only the jobs that did not succeed"))
    scopes.append(("everything", "Every job"))
    form = {"scope": _radios("Repeat", scopes)}
    if run.workflow and run.workflow.plan_id != run.plan_id and not run.workflow.deleted_at:
        versions = [("old", "The definition that this run used"), ("current", "The workflow's current version")]
        form["version"] = _radios("With", versions)

    def act(values: dict[str, Any]) -> str:
        new = control.rerun(
            request.user,
            run,
            from_job=job.name if job and values["scope"] == "job" else None,
            item=job.item if job and values["scope"] == "job" else 0,
            everything=values["scope"] == "everything",
            current=values.get("version") == "current",
        )
        return reverse("run", args=[new.pk])

    text = (
        "This makes a new run with the same parameters and logical time. Jobs that are not repeated keep their outputs."
    )
    return ask(request, act, title=f"Rerun run {run.pk}", text=text, button="Rerun", fields=form)


@page
def acknowledge(request: Request, run_id: int) -> HttpResponse:
    run = control.find(request.user, run_id, Role.OPERATOR)

    def act(values: dict[str, Any]) -> str:
        failures.acknowledge(request.user, run, **values)
        return _stay(request, run, f"Acknowledged run {run.pk}.")

    text = "It leaves the overview's list, and stays failed. Your name and note stay with it."
    form: dict[str, forms.Field] = {"note": fields.text("Note", required=True)}
    return ask(request, act, title=f"Acknowledge run {run.pk}", text=text, button="Acknowledge", fields=form)


@page
def cancel_job(request: Request, run_id: int) -> HttpResponse:
    run, job = _job(request, run_id)
    return ask(
        request,
        lambda values: _stay(
            request, control.cancel_job(request.user, run, job.name, item=job.item, **values), f"Cancelling {job}."
        ),
        title=f"Cancel {job}?",
        text="It is ended and not retried. Jobs that do not need it go on.",
        button="Cancel the job",
        danger=True,
        fields={"reason": fields.text("Reason")},
    )


@page
def wake(request: Request, run_id: int) -> HttpResponse:
    run, job = _job(request, run_id)
    return ask(
        request,
        lambda _: _stay(request, control.wake_job(request.user, run, job.name, item=job.item), f"Woke {job}."),
        title=f"Wake {job}?",
        text="Its wait, or the delay before its next attempt, ends now.",
        button="Wake",
    )


@page
def mark(request: Request, run_id: int) -> HttpResponse:
    run, job = _job(request, run_id)
    return ask(
        request,
        lambda values: _stay(
            request, control.mark(request.user, run, job.name, item=job.item, **values), f"Marked {job}."
        ),
        title=f"Mark {job} by hand",
        text="The jobs that it blocked go on. Your name and reason stay with the job.",
        button="Mark",
        fields={
            "status": _radios("As", [("succeeded", "Succeeded"), ("skipped", "Skipped")]),
            "reason": fields.text("Reason", required=True),
        },
    )


def _job(request: Request, run_id: int) -> tuple[Run, JobRun]:
    run = control.find(request.user, run_id, Role.OPERATOR)
    return run, job_in(request, run)


def _radios(label: str, choices: list[tuple[str, str]]) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, initial=choices[0][0], widget=forms.RadioSelect)


def _stay(request: Request, run: Run, message: str) -> str:
    return done(request, message, back(request, reverse("run", args=[run.pk])))
