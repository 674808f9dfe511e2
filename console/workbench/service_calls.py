"""Calling a data service from the browser, and the answer that the API gives too."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import FileResponse, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.utils.http import urlencode

from console import downloads
from console.pages import Request, absolute, page
from console.workbench.rows import shown
from hyperdrive import cells, sheets
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access
from workbench.services import answers, calling, description, publishing
from workbench.services.definition import FORMAT, Parameter
from workbench.services.models import Service
from workflows.spec.fields import as_text

Given = Mapping[str, Sequence[str]]


def asked(query: QueryDict) -> Given:
    return {name: texts for name, texts in query.lists() if name != FORMAT}


def respond(admitted: calling.Admitted, given: Given, form: str) -> HttpResponseBase:
    if form != "json" and form not in sheets.FORMATS:
        raise Refused("The format is json, csv or xlsx.")
    answer = calling.call(admitted, given, form)
    kind = "application/json" if form == "json" else sheets.FORMATS[form].media_type
    response: HttpResponseBase
    if answer.size <= answers.IN_MEMORY:
        with answer.file:
            response = HttpResponse(answer.file.read(), kind)
    else:
        response = FileResponse(answer.file, content_type=kind)
    if form != "json":
        downloads.named(response, f"{admitted.service.name}.{form}")
    response["X-Cache"] = "hit" if answer.cached else "miss"
    return response


def frame(request: Request, service: Service) -> dict[str, Any]:
    """For workbench/service.html, which each of its pages extends."""
    role = access.role_of(request.user, service.project) or 0
    return {"service": service, "member": bool(role), "publisher": role >= publishing.PUBLISHER}


@page
def form_page(request: Request, path: str) -> HttpResponseBase:
    try:
        admitted = calling.admit(request.user, path)
    except Forbidden as refusal:  # a viewer, who may read it
        context = frame(request, publishing.find(request.user, path))
        return render(request, "workbench/service_call.html", context | {"barred": str(refusal)})
    service = admitted.service
    form = forms.Form(request.POST if request.method == "POST" else None, prefix="p")
    form.fields.update({name: _field(name, each) for name, each in service.definition.params.items()})
    context = frame(request, service) | {"form": form}
    given: Given = {}
    if form.is_valid():
        many = {name for name, each in service.definition.params.items() if each.many}
        typed = {name: text for name, text in form.cleaned_data.items() if text}
        given = {
            name: list(filter(None, text.splitlines())) if name in many else [text] for name, text in typed.items()
        }
        try:
            if FORMAT in request.POST:
                return respond(admitted, given, request.POST[FORMAT])
            answer = calling.call(admitted, given, answers.PREVIEW)
            with answer.file:
                columns, *rows = cells.load(answer.file.read().decode())
            context |= {"answer": answer, "shown": len(rows), **shown(columns, rows)}
        except Refused as refusal:
            form.add_error(None, str(refusal))
    context["address"] = absolute(request, description.route(service)) + (
        f"?{urlencode(given, doseq=True)}" if given else ""
    )
    return render(request, "workbench/service_call.html", context, status=422 if form.errors else 200)


def _field(name: str, parameter: Parameter) -> forms.Field:
    notes = [parameter.description, "One value a line." * parameter.many, "Optional." * parameter.optional]
    choices = [str(as_text(each)) for each in parameter.choices or (True, False) * (parameter.type == "boolean")]
    widget: forms.Widget = forms.TextInput(
        {"placeholder": "YYYY-MM-DD" if parameter.type == "date" else parameter.type}
    )
    if parameter.many:
        widget = forms.Textarea({"rows": 3})
    elif choices:
        widget = forms.Select(choices=[(each, each) for each in ["", *choices]])
    initial = None if parameter.default is None else as_text(parameter.default)
    return forms.CharField(
        label=name,
        required=parameter.required,
        strip=False,
        widget=widget,
        initial=initial,
        help_text=" ".join(notes).strip(),
    )
