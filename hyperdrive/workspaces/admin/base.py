"""Admin pages that save and delete through this package's functions, as the API and the console do."""

from typing import Any, TypeVar

from django import forms
from django.db.models import Model, QuerySet, TextField
from django.http import HttpRequest

from hyperdrive.widgets import Select
from hyperdrive.workspaces import access
from hyperdrive.workspaces.models.places import Place, Placed, Project
from hyperdrive.workspaces.scoped_admin import ScopedAdmin, actor

M = TypeVar("M", bound=Model)
P = TypeVar("P", bound=Placed)


class ThinAdmin(ScopedAdmin[M]):
    audits_itself = True
    formfield_overrides = {TextField: {"widget": forms.Textarea(attrs={"rows": 2, "cols": 55})}}
    fixed_fields: tuple[str, ...] = ()  # given when the row is made, and only shown from then on

    def store(self, request: HttpRequest, row: M, values: dict[str, Any], change: bool) -> M:
        """Saves the form's values, and returns the row that results."""
        raise NotImplementedError

    def get_readonly_fields(self, request: HttpRequest, obj: M | None = None) -> Any:
        return [*super().get_readonly_fields(request, obj), *(self.fixed_fields if obj else ())]

    def save_model(self, request: HttpRequest, obj: M, form: Any, change: bool) -> None:
        # The admin goes on to log and link the object that it passed in.
        obj.__dict__.update(self.store(request, obj, form.cleaned_data, change).__dict__)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[M]) -> None:
        for row in queryset:
            self.delete_model(request, row)


class PlacedAdmin(ThinAdmin[P]):
    """Asks for a workspace or a project in one field."""

    project_field = "project"
    workspace_field = "workspace"
    list_filter = ["workspace", "project"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[P]:
        return super().get_queryset(request).select_related("workspace", "project__workspace")

    def extra_fields(self, request: HttpRequest, row: P | None) -> dict[str, forms.Field]:
        """The form's fields that are not the model's."""
        if row:
            return {}
        user = actor(request)
        shared = [(each.path, f"{each} (whole workspace)") for each in access.workspaces(user, self.change_role)]
        own = [(each.path, each.path) for each in self.related_rows(request, Project, self.change_role)]
        return {"place": forms.ChoiceField(choices=sorted(shared + own), widget=Select)}

    def get_form(self, request: HttpRequest, obj: P | None = None, change: bool = False, **kwargs: Any) -> Any:
        kwargs["form"] = type("Form", (forms.ModelForm,), self.extra_fields(request, obj))
        return super().get_form(request, obj, change, **kwargs)

    def chosen_place(self, request: HttpRequest, row: P, values: dict[str, Any]) -> Place:
        return row.place if row.pk else access.find_place(actor(request), values["place"])
