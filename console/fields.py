"""Form fields, and the reading of filters and numbers from an address."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils import timezone

from console.pages import Request
from hyperdrive.errors import Refused
from hyperdrive.widgets import Select
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from workflows.models import Workflow
from workflows.spec import times


class Moment(forms.CharField):
    """A date or a time as people type it, by default in the viewer's zone."""

    def __init__(self, label: str, help_text: str = "", zone: str = "") -> None:
        self.zone = zone = zone or timezone.get_current_timezone_name()
        widget = forms.TextInput({"placeholder": "YYYY-MM-DD hh:mm", "title": f"In {zone}", "autocomplete": "off"})
        super().__init__(label=label, required=False, widget=widget, help_text=help_text and f"{help_text} In {zone}.")

    def clean(self, value: Any) -> datetime | None:
        text = super().clean(value)
        try:
            return times.parse(text, self.zone) if text else None
        except Refused as error:
            raise forms.ValidationError(str(error)) from None


class Path(forms.CharField):
    """A workflow's path, or just its name where the user sees only one of that name."""

    def __init__(self, user: User) -> None:
        super().__init__(label="Workflow", required=False, widget=forms.TextInput({"placeholder": "Name or path"}))
        self.user = user

    def clean(self, value: Any) -> str:
        path: str = super().clean(value)
        if not path:
            return ""
        named = Workflow.objects.filter(project__in=access.projects(self.user), name=path.rpartition("/")[2])
        found = [each.path for each in named.select_related("project__workspace")]
        found = [each for each in found if f"/{each}".endswith(f"/{path}")]
        if len(found) > 1:
            raise forms.ValidationError(f"Several projects have one of that name. Give its path, such as {found[0]}.")
        if not found:
            raise forms.ValidationError(f"There is no workflow {path}.")
        return found[0]


def text(label: str, *, required: bool = False, hint: str = "", **options: Any) -> forms.CharField:
    widget = forms.TextInput({"placeholder": hint, "autocomplete": "off"})
    return forms.CharField(label=label, required=required, max_length=1000, widget=widget, **options)


def hidden() -> forms.CharField:
    """A filter that links set, and that has no field of its own."""
    return forms.CharField(widget=forms.HiddenInput, required=False, max_length=1000)


def choice(label: str, values: Iterable[str], *, blank: str = "", **options: Any) -> forms.ChoiceField:
    """A mapping gives the values their words. `blank` words the choice of none, and makes the field optional."""
    worded = values.items() if isinstance(values, Mapping) else ((value, value) for value in values)
    choices = [("", blank)] * bool(blank) + list(worded)
    return forms.ChoiceField(label=label, choices=choices, required=not blank, widget=Select, **options)


def lifetime(*more: tuple[int, str]) -> forms.Field:
    """Of a token, in days."""
    choices = [(7, "In 7 days"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year"), *more]
    return forms.TypedChoiceField(label="Expires", choices=choices, coerce=int, initial=90)


def project_paths(user: User, role: Role = Role.VIEWER, **conditions: Any) -> list[str]:
    names = access.projects(user, role).filter(**conditions).values_list("workspace__name", "name")
    return sorted(map("/".join, names))


def filters(request: Request, **fields: forms.Field) -> forms.Form:
    """The filters in the address. If one is wrong a list shows why, and no rows that might mislead."""
    form = forms.Form(request.GET)
    form.fields.update(fields)
    form.full_clean()
    return form


def chosen(form: forms.Form) -> dict[str, Any]:
    return {name: value for name, value in form.cleaned_data.items() if value}


def insist(form: forms.Form) -> dict[str, Any]:
    """The chosen filters for an action, which must never go on without one that was wrong."""
    for name, errors in form.errors.items():
        raise Refused(f"{form[name].label}: {errors[0]}")
    return chosen(form)


def whole(text: str, what: str) -> int:
    digits = text.removeprefix("-")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19):
        raise Refused(f"{what} must be a whole number, not {text[:40]!r}.")
    return int(text)


def number(request: Request, name: str) -> int | None:
    return whole(request.GET[name], f"The {name}") if request.GET.get(name) else None
