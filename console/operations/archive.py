"""The archive's page: retention, and archivals with their progress."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from console import fields, paging
from console.pages import Request, ask, done, page
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs import control, filters
from runs.archive import archivals, retention
from runs.archive.archivals import Action

WORDS = {
    Action.ARCHIVE: ("Archive runs", "They leave the lists and can still be opened, rerun and restored."),
    Action.RESTORE: ("Restore runs", "They come back from the archive, until retention archives them again."),
    Action.DELETE: ("Delete for good", "Archived runs are deleted with their logs. This cannot be undone."),
}


@page
def overview(request: Request) -> HttpResponse:
    found, cursor = paging.newest(request, archivals.visible(request.user))
    busy = any(not each.finished_at for each in found)
    context = {
        "archivals": found,
        "next": cursor,
        "retention": retention.current(request.user),
        "stranded": busy and not archivals.has_workers(),
        "seconds": 1 if busy else 10,
    }
    return render(request, "operations/archive.html", context)


@page
def start(request: Request, action: Action) -> HttpResponse:
    """In two steps: the first shows the cut-off and the count that the second agrees to."""
    access.require_administrator(request.user, archivals.WHAT)
    title, text = WORDS[action]
    form: dict[str, forms.Field] = {
        "older_than": fields.text("Finished longer ago than", required=action != Action.RESTORE, hint="90d, 3mo, 0s"),
        "project": fields.choice("Project", fields.project_paths(request.user), blank="All"),
        "workflow": fields.Path(request.user),
        "since": fields.Moment("Created from"),
    }

    def act(values: dict[str, Any]) -> str | HttpResponse:
        chosen = {name: value for name, value in values.items() if value}
        seen = repr(chosen)
        asked = archivals.Ask(action=action, older_than=chosen.pop("older_than", None))
        archival = archivals.plan(request.user, asked, filters.RunFilter(**chosen))
        if request.POST.get("seen") == seen:
            archivals.begin(request.user, archival)
            return reverse("archive")
        filled = forms.Form(request.POST, auto_id="ask_%s")
        filled.fields.update(form)
        button = f"{action.label} {archival.total:,} run{pluralize(archival.total)}"
        context = {"form": filled, "title": title, "text": text, "button": button, "danger": action == Action.DELETE}
        return render(request, "operations/archival.html", context | {"archival": archival, "seen": seen})

    return ask(request, act, title=title, text=text, button="Count", fields=form)


@page
def cancel(request: Request, archival_id: int) -> HttpResponse:
    archivals.find(request.user, archival_id)

    def act(_: dict[str, Any]) -> str:
        archivals.cancel(request.user, archival_id)
        return reverse("archive")

    return ask(request, act, title="Stop it?", text="What has been moved stays moved.", button="Stop")


@page
def edit_retention(request: Request) -> HttpResponse:
    current = retention.current(request.user)

    def act(values: dict[str, Any]) -> str:
        retention.save(request.user, retention.Settings(**values))
        return done(request, "Saved the retention settings.", reverse("archive"))

    form: dict[str, forms.Field] = {
        name: fields.text(str(field.title), hint="never", initial=getattr(current, name), help_text=field.description)
        for name, field in retention.Settings.model_fields.items()
    }
    text = "Ages such as 90d, 3mo or 2y. Workers apply them now and every hour."
    return ask(request, act, title="Retention", text=text, button="Save", fields=form)


@page
def unarchive(request: Request, run_id: int) -> HttpResponse:
    run = control.find(request.user, run_id, Role.OPERATOR)

    def act(_: dict[str, Any]) -> str:
        archivals.unarchive(request.user, run)
        return done(request, f"Restored run {run_id}.", reverse("run", args=[run_id]))

    text = "It comes back into the lists with its reruns and subflows, until retention archives it again."
    return ask(request, act, title=f"Restore run {run_id}?", text=text, button="Restore")
