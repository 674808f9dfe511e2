"""Rerunning, cancelling or acknowledging all the runs that a filter matches."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from console import fields, scope
from console.pages import Request, ask, back, done, page
from console.runs.listing import filter_form
from runs import bulk, filters

REFUSALS_SHOWN = 3
AT_A_TIME = 200  # runs in one request of a dialog, which shows its progress between them
PAST = {"rerun": "Made reruns of", "cancel": "Cancelled", "acknowledge": "Acknowledged"}


@page
def rerun(request: Request) -> HttpResponse:
    form = {
        "per_minute": forms.IntegerField(label="Start at most this many a minute", min_value=1, initial=60),
        "current": forms.BooleanField(label="Use each workflow's current version", required=False),
        "turn": forms.DateTimeField(widget=forms.HiddenInput, required=False),
    }
    return _ask(request, "rerun", form, "Each new run repeats only the jobs that did not succeed.")


@page
def cancel(request: Request) -> HttpResponse:
    return _ask(request, "cancel", {"reason": fields.text("Reason")}, "Their running jobs are ended.")


@page
def acknowledge(request: Request) -> HttpResponse:
    text = "They leave the overview's list, and stay failed. Your name and note stay with each."
    return _ask(request, "acknowledge", {"note": fields.text("Note", required=True)}, text)


def _ask(request: Request, action: bulk.Action, form: dict[str, forms.Field], text: str) -> HttpResponse:
    given = filter_form(request)
    fields.insist(given)
    wanted = filters.RunFilter(**scope.narrow(request, given))
    preview = None if request.POST.get("past") else bulk.preview(request.user, action, wanted)
    count = preview.count if preview else 0
    # Runs that come after the preview was shown are not what the operator agreed to.
    form["up_to"] = forms.IntegerField(widget=forms.HiddenInput, initial=preview and preview.up_to)
    for name in "past", "total", "acted", "refused":
        form[name] = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=0, max_value=2**62)

    def act(values: dict[str, Any]) -> str | HttpResponse:
        total, acted, refused = values.pop("total") or count, values.pop("acted") or 0, values.pop("refused") or 0
        past = values.pop("past")
        if request.htmx and action != "acknowledge":
            values["part"] = bulk.Part(AT_A_TIME, past)
        outcome = getattr(bulk, action)(request.user, wanted, **values)
        for run, cause in outcome.refused[: max(REFUSALS_SHOWN - refused, 0)]:
            messages.warning(request, f"Run {run} was left out: {cause}")
        acted, refused = acted + len(outcome.runs), refused + len(outcome.refused)
        if outcome.past:
            carried = request.POST.dict() | {"past": outcome.past, "total": total, "acted": acted, "refused": refused}
            if outcome.turn:
                carried["turn"] = outcome.turn.isoformat()
            context = {"title": f"{action.capitalize()} {total} runs", "handled": acted + refused, "total": total}
            return render(request, "console/runs/progress.html", context | {"carried": carried})
        said = f"{PAST[action]} {acted} run{pluralize(acted)}." + (f" Left out {refused}." if refused else "")
        return done(request, said, back(request, reverse("runs")))

    if preview and not count:
        nothing = f"No run that matches is one that you can {action}."
        leave = back(request, reverse("runs"))
        return ask(request, lambda _: leave, title=f"Nothing to {action}", text=nothing, button="")
    what = f"{action.capitalize()} {count} run{pluralize(count)}" if preview else f"{action.capitalize()} the rest"
    return ask(
        request,
        act,
        title=f"{what}?",
        text=text,
        button=what,
        danger=action == "cancel",
        fields=form,
        template="console/runs/preview.html",
        preview=preview,
    )
