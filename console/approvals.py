"""The inbox of jobs that wait for a person."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from console import fields, paging, scope
from console.pages import Request, ask, back, done, page
from console.runs.naming import job_in
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs import control
from runs.approvals import deciding

CARDS = 20


@page
def inbox(request: Request) -> HttpResponse:
    asked = scope.within(request, deciding.inbox(request.user), "run__project")
    rows, cursor = paging.newest(request, asked, CARDS)
    mine = deciding.for_user(request.user).filter(pk__in=[row.pk for row in rows]).values_list("pk", flat=True)
    waiting = [(row, deciding.subject(row.run)) for row in rows]
    return render(request, "console/approvals.html", {"waiting": waiting, "mine": set(mine), "next": cursor})


@page
def decide(request: Request, run_id: int, approved: bool) -> HttpResponse:
    run = control.find(request.user, run_id, Role.OPERATOR)
    job = job_in(request, run)
    approval = deciding.find(job)
    access.require(request.user, run.project, Role(approval.role))
    verb, past = ("Approve", "Approved") if approved else ("Reject", "Rejected")

    def act(values: dict[str, Any]) -> str:
        deciding.decide(request.user, run, job, approved, values["reason"])
        return done(request, f"{past} {job} of run {run.pk}.", back(request, reverse("approvals")))

    form: dict[str, forms.Field] = {"reason": fields.text("Reason", required=not approved)}
    text = "The run goes on at once." if approved else "The job fails, and is not retried."
    return ask(request, act, title=f"{verb} {job}?", text=text, button=verb, danger=not approved, fields=form)


urlpatterns = [
    path("approvals/", inbox, name="approvals"),
    path("runs/<int:run_id>/job/approve/", decide, {"approved": True}, "approve"),
    path("runs/<int:run_id>/job/reject/", decide, {"approved": False}, "reject"),
]
