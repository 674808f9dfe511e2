"""Running, pausing and resuming workflows: one, or those ticked in the list."""

from typing import Any
from uuid import uuid4

from django import forms
from django.http import HttpResponse
from django.urls import reverse

from console import fields
from console.pages import Request, ask, back, done, page
from hyperdrive.errors import NotFound, Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs import bulk, control
from workflows import activation, definitions
from workflows.models import Workflow
from workflows.spec.fields import as_text
from workflows.spec.params import Param

NAMED = 8


class Value(forms.CharField):
    """A value for a parameter. The parameter itself says what it accepts."""

    def __init__(self, name: str, param: Param) -> None:
        self.param = param
        default = "" if param.default is None else as_text(param.default)
        choices = [as_text(choice) for choice in param.choices or ((True, False) if param.type == "boolean" else ())]
        widget: forms.Widget
        if choices:
            widget = forms.Select(choices=[(choice, choice) for choice in [""] * (param.default is None) + choices])
        elif "\n" in default:
            widget = forms.Textarea({"rows": 3})
        else:
            widget = forms.DateInput({"type": "date"}) if param.type == "date" else forms.TextInput()
        super().__init__(
            label=name,
            initial=default,
            help_text=param.description,
            required=param.default is None or param.type != "string",
            strip=False,
            widget=widget,
        )

    def clean(self, value: Any) -> Any:
        try:
            return self.param.accept(super().clean(value).replace("\r\n", "\n"))
        except (Refused, ValueError) as error:
            raise forms.ValidationError(str(error)) from None


@page
def start(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path, Role.OPERATOR)
    document = workflow.document
    form: dict[str, forms.Field] = {f"param:{name}": Value(name, param) for name, param in document.params.items()}
    form["at"] = fields.Moment("Logical time", "Empty means now.", control.zone(workflow))
    if document.may_skip:
        form["force"] = forms.BooleanField(label="Force: run jobs even if their evidence exists", required=False)
    # The same form sent twice carries the same key, and so makes one run.
    form["key"] = forms.CharField(widget=forms.HiddenInput, initial=uuid4().hex)
    if selected := "jobs" in request.GET:
        form["only"] = forms.MultipleChoiceField(
            label="Jobs",
            help_text="The others are skipped.",
            choices=[(job.name, job.name) for job in document.jobs],
            initial=request.GET.getlist("jobs"),
            widget=forms.CheckboxSelectMultiple,
        )

    def act(values: dict[str, Any]) -> str:
        params = {name: values[f"param:{name}"] for name in document.params}
        only = values["only"] if selected else None
        started = control.start(
            request.user,
            workflow,
            params,
            at=values["at"],
            only=only,
            key=values["key"],
            force=values.get("force", False),
        )
        return reverse("run", args=[started.run.pk])

    return ask(request, act, title=f"Run {workflow.name}", button="Run", fields=form)


@page
def start_all(request: Request) -> HttpResponse:
    workflows, what, names = _ticked(request)

    def act(_: dict[str, Any]) -> str:
        bulk.start(request.user, workflows)
        return done(request, f"Started {what}.", back(request, reverse("runs")))

    return ask(request, act, title=f"Run {what}?", text=f"{names}Each runs with its default parameters.", button="Run")


@page
def pause(request: Request) -> HttpResponse:
    workflows, what, names = _ticked(request)

    def act(values: dict[str, Any]) -> str:
        activation.pause(request.user, workflows, **values)
        return done(request, f"Paused {what}.", back(request, reverse("workflows")))

    text = f"{names}Sensors start no runs during a pause. Runs under way go on, and manual ones still start."
    form: dict[str, forms.Field] = {
        "reason": fields.text("Reason"),
        "until": fields.Moment("Until", "Leave it empty to pause until someone resumes."),
    }
    return ask(request, act, title=f"Pause {what}?", text=text, button="Pause", fields=form)


@page
def resume(request: Request) -> HttpResponse:
    workflows, what, names = _ticked(request)

    def act(_: dict[str, Any]) -> str:
        activation.resume(request.user, workflows)
        return done(request, f"Resumed {what}.", back(request, reverse("workflows")))

    text = f"{names}Scheduled times that fell in the pause are not made up."
    return ask(request, act, title=f"Resume {what}?", text=text, button="Resume")


def _ticked(request: Request) -> tuple[list[Workflow], str, str]:
    """The workflows whose ids are in the query, what to call them, and a line of their names."""
    ids = {fields.whole(text, "A workflow's id") for text in request.GET.getlist("workflow")}
    if not ids:
        raise Refused("Tick at least one workflow.")
    workflows = list(definitions.visible(request.user).filter(pk__in=ids).order_by("name"))
    if len(workflows) < len(ids):
        raise NotFound("One of these workflows no longer exists, or you have no role on its project.")
    for project in {workflow.project for workflow in workflows}:
        access.require(request.user, project, Role.OPERATOR)
    if len(workflows) == 1:
        return workflows, workflows[0].name, ""
    names = ", ".join(workflow.name for workflow in workflows[:NAMED]) + (", and others" if len(ids) > NAMED else "")
    return workflows, f"{len(workflows)} workflows", f"{names}.\n"
