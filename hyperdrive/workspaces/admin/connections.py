"""The form of each kind of connection is made from its class."""

import contextlib
import re
from typing import Any, Literal, get_args, get_origin

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse

from hyperdrive.connectors.base import CREDENTIAL, REFERENCE, Connector
from hyperdrive.connectors.kinds import KINDS
from hyperdrive.workspaces import connections, sealing
from hyperdrive.workspaces.admin.values import SealedAdmin, SecretField, TextField
from hyperdrive.workspaces.connections import HIDDEN
from hyperdrive.workspaces.models import Connection
from hyperdrive.workspaces.scoped_admin import actor


class PairsField(TextField):
    """A mapping, as one `name=value` a line."""

    def __init__(self, field: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.field = field

    def prepare_value(self, value: Any) -> str:
        pairs = (
            value.items()
            if isinstance(value, dict)
            else (line.partition("=")[::2] for line in (value or "").splitlines())
        )
        # What was just typed is not sent back either; a credential must then be typed again.
        return "\n".join(
            f"{name}={text if _may_show(text) or not CREDENTIAL.search(f'{self.field}.{name}') else ''}"
            for name, text in pairs
            if text
        )

    def clean(self, value: Any) -> dict[str, str]:
        lines = [line.partition("=") for line in super().clean(value).splitlines() if line.strip()]
        if not all(name.strip() and text.strip() for name, _, text in lines):
            raise forms.ValidationError("Write each as name=value, on a line of its own.")
        return {name.strip(): text.strip() for name, _, text in lines}


class CredentialField(SecretField):
    def prepare_value(self, value: Any) -> str:
        return value if value and _may_show(value) else ""


class AddressField(forms.CharField):
    """A form that comes back with an error leaves out a password that was typed into the address."""

    def prepare_value(self, value: Any) -> Any:
        return re.sub(r"(://[^:/@]*):.*@", r"\1@", value) if isinstance(value, str) else value


def _may_show(credential: str) -> bool:
    return credential == HIDDEN or bool(REFERENCE.fullmatch(credential))


def _form_field(connector: type[Connector], name: str, shown: dict[str, Any]) -> forms.Field:
    field = connector.model_fields[name]
    options: dict[str, Any] = {
        "label": field.title,
        "help_text": field.description or "",
        "required": field.is_required(),
        "initial": shown.get(name, None if field.is_required() else field.default),
    }
    line = forms.TextInput(attrs={"size": 55, "autocomplete": "off"})
    if get_origin(field.annotation) is Literal:
        return forms.ChoiceField(choices=[(choice, choice) for choice in get_args(field.annotation)], **options)
    if get_origin(field.annotation) is dict:
        return PairsField(name, **options | {"help_text": f"{field.description}. One name=value a line."})
    if field.annotation is bool:
        return forms.BooleanField(**options)
    if connector.credential.search(name):
        options["help_text"] = f"The value, or ${{secrets.NAME}}. {HIDDEN} keeps the stored one."
        password = forms.PasswordInput(attrs={"size": 55, "autocomplete": "new-password"}, render_value=True)
        plain = name.endswith("_pem") or REFERENCE.fullmatch(options["initial"] or "")
        return CredentialField(widget=None if plain else password, **options)
    return TextField(**options) if name.endswith(("_pem", "body")) else AddressField(widget=line, **options)


@admin.register(Connection)
class ConnectionAdmin(SealedAdmin[Connection]):
    shelf = connections.store
    list_display = ["name", "place", "kind", "target", "updated_by", "updated_at"]
    list_filter = ["kind", *SealedAdmin.list_filter]
    shown_fields = ("kind", "target")
    change_form_template = "admin/workspaces/connection.html"

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        if (kind := KINDS.get(request.GET.get("kind", ""))) or not self.has_add_permission(request):
            return super().add_view(request, form_url, {"title": f"Add a connection: {kind.label}"} if kind else None)
        context = {"title": "Add a connection to", "kinds": {kind: each.label for kind, each in KINDS.items()}}
        return TemplateResponse(request, "admin/workspaces/kinds.html", self.admin_site.each_context(request) | context)

    def extra_fields(self, request: HttpRequest, row: Connection | None) -> dict[str, forms.Field]:
        shown: dict[str, Any] = {}
        with contextlib.suppress(sealing.Unreadable):  # the form is then the way to set it anew
            shown = connections.shown(row) if row else {}
        connector = KINDS[_kind(request, row)]
        fields = {name: _form_field(connector, name, shown) for name in connector.model_fields if name != "kind"}
        return super().extra_fields(request, row) | fields

    def store(self, request: HttpRequest, row: Connection, values: dict[str, Any], change: bool) -> Connection:
        kind = _kind(request, row)
        settings = {name: values[name] for name in KINDS[kind].model_fields if values.get(name)} | {"kind": kind}
        place = self.chosen_place(request, row, values)
        return connections.save(actor(request), place, row.name, settings, row.description).row

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        # Apart from the save and its transaction: the other side may take long, and a project in git saves nothing.
        if object_id and "_test" in request.POST and (connection := self.get_object(request, object_id)):
            outcome = connections.test(actor(request), connection)
            self.message_user(request, outcome.message, messages.SUCCESS if outcome.ok else messages.ERROR)
            return HttpResponseRedirect(request.path)
        return super().changeform_view(request, object_id, *args, **kwargs)

    def response_add(self, request: HttpRequest, obj: Connection, post_url_continue: str | None = None) -> HttpResponse:
        self.message_user(request, f"Saved {obj.path}. You can test it now.", messages.SUCCESS)
        return HttpResponseRedirect(reverse("admin:workspaces_connection_change", args=[obj.pk]))


def _kind(request: HttpRequest, row: Connection | None) -> str:
    return row.kind if row and row.pk else request.GET["kind"]
