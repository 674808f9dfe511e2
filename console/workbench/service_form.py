"""The form that publishes a data service: a new one, a script, or the next version."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.urls import reverse
from pydantic import ValidationError

from console import fields
from console.pages import Request, ask, done, page
from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, connections
from hyperdrive.workspaces.models import Project
from workbench.scripts import languages, library
from workbench.services import publishing
from workbench.services.definition import Definition, mentioned
from workbench.services.models import Service
from workbench.services.publishing import PUBLISHER
from workflows.spec.fields import as_text
from workflows.spec.params import INTEGER

TYPES = {"string": "Text", "integer": "Whole number", "number": "Number", "date": "Date", "boolean": "True or false"}
TAKES = {"one": "One value", "optional": "One or none (NULL)", "many": "Several, for IN"}
LIMITS = {"max_rows": "Most rows", "timeout": "Time limit", "per_minute": "Calls a minute", "cache": "Cache for"}


@page
def new(request: Request, path: str) -> HttpResponse:
    return _publish(request, access.find_project(request.user, path), "", {})


@page
def from_script(request: Request, script_id: int) -> HttpResponse:
    """A script that has the name of a service becomes its next version."""
    script = library.find(request.user, script_id)
    name = request.POST.get("name", script.name.rpartition(".")[0] or script.name)
    earlier = Service.objects.filter(project=script.project, name=name).first()
    start = earlier.definition.model_dump(exclude_none=True) if earlier else {"params": {}}
    for variable, value in languages.declared(script.text).items():
        start["params"].setdefault(
            variable, {"default": value, "type": "integer" if INTEGER.fullmatch(value) else "string"}
        )
    start |= {"connection": script.connection, "sql": languages.DECLARATION.sub("", script.text).strip()}
    # Only the name that the form was opened with may replace a service.
    return _publish(request, script.project, name, start, replaces=name == script.name.rpartition(".")[0])


@page
def edit(request: Request, path: str) -> HttpResponse:
    service = publishing.find(request.user, path, PUBLISHER)
    number = fields.number(request, "version") or service.number
    if not (edition := service.editions.filter(number=min(number, 2**31 - 1)).first()):
        raise NotFound(f"The service has no version {number}.")
    start = edition.definition.model_dump(exclude_none=True)
    return _publish(request, service.project, service.name, start, replaces=request.POST.get("name") == service.name)


def _publish(
    request: Request, project: Project, name: str, start: dict[str, Any], replaces: bool = False
) -> HttpResponse:
    """The form has a row for each ${name} of the query as it was last sent."""
    publishing.require_publisher(request.user, project)
    usable = connections.visible(request.user, project).filter(kind="sql").values_list("name", flat=True)
    start = {key: Definition.model_fields[key].default for key in LIMITS} | start
    form: dict[str, forms.Field] = {
        "name": fields.text("Name", required=True, initial=name),
        "description": fields.text("Description", initial=start.get("description")),
        "connection": fields.choice("Connection", list(dict.fromkeys(usable)), initial=start.get("connection")),
        "sql": forms.CharField(label="Query", initial=start.get("sql"), widget=forms.Textarea({"rows": 6})),
        **{key: fields.text(label, required=True, initial=start[key]) for key, label in LIMITS.items()},
    }
    wanted = mentioned(request.POST.get("sql", start.get("sql", "")))[:101]
    before = {each: start.get("params", {}).get(each, {}) for each in wanted}
    for each, old in before.items():
        takes = next((key for key in TAKES if old.get(key)), "one")
        form[f"type:{each}"] = forms.ChoiceField(
            label=f"Type of {each}",
            choices=TYPES,
            initial=old.get("type"),
            error_messages={"required": f"{each} is new: choose its type."},
        )
        form[f"takes:{each}"] = forms.ChoiceField(label=f"{each} takes", choices=TAKES, initial=takes, required=False)
        form[f"default:{each}"] = fields.text(f"Default of {each}", initial=as_text(old.get("default", "")))

    def act(values: dict[str, Any]) -> str:
        params = {each: _parameter(old, each, values) for each, old in before.items()}
        try:
            definition = Definition(
                params=params, **{key: values[key] for key in Definition.model_fields if key in values}
            )
        except ValidationError as error:
            fault = error.errors()[0]
            raise Refused(": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])) from None
        if not replaces and Service.objects.filter(project=project, name=values["name"]).exists():
            raise Conflict(f"There is a service {values['name']} already. Edit that one, or choose another name.")
        service, _ = publishing.publish(request.user, project, values["name"], definition)
        return done(request, f"Published version {service.number}.", reverse("service", args=[service.path]))

    text = "Whoever you grant it can run this one query, with ${name} for each value that they give."
    return ask(
        request,
        act,
        title="Publish a data service",
        text=text,
        button="Publish",
        fields=form,
        template="workbench/publish.html",
    )


def _parameter(old: dict[str, Any], name: str, values: dict[str, Any]) -> dict[str, Any]:
    """Its choices and description, which only the API sets, stay."""
    takes, default = values[f"takes:{name}"], values[f"default:{name}"]
    both = takes == "many" and bool(old.get("many") and old.get("optional"))
    kept = {key: old[key] for key in ("choices", "description") if key in old}
    chosen = {"type": values[f"type:{name}"], "many": takes == "many", "optional": takes == "optional" or both}
    return kept | chosen | ({"default": default} if default else {})
