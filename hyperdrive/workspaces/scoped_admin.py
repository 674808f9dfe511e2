"""Puts a model's admin pages under the rule of `access`."""

import contextlib
from collections.abc import Iterable
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar, cast

from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db import models, transaction
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from hyperdrive.errors import Refused
from hyperdrive.widgets import Select
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project, Workspace
from hyperdrive.workspaces.models.places import Place

M = TypeVar("M", bound=models.Model)

if not TYPE_CHECKING:  # the stubs make ModelAdmin generic, Django does not
    admin.ModelAdmin.__class_getitem__ = classmethod(lambda cls, _: cls)


def actor(request: HttpRequest) -> User:
    """The admin site lets nobody in who is not signed in."""
    return cast(User, request.user)


def highest_roles(request: HttpRequest) -> tuple[int, int]:
    """The user's highest role on any workspace and anywhere. The menu asks for each model, so once a request."""
    if "hyperdrive.roles" not in request.META:
        held = access.grants(actor(request))
        request.META["hyperdrive.roles"] = (
            max((grant.role for grant in held if not grant.project_id), default=0),
            max((grant.role for grant in held), default=0),
        )
    return cast(tuple[int, int], request.META["hyperdrive.roles"])


class VisibleOnly(admin.RelatedFieldListFilter):
    """Offers the rows that the user may see, where Django's own filter would list them all."""

    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> Any:
        rows = model_admin.related_rows(request, field.related_model, Role.VIEWER)
        return [(row.pk, str(row)) for row in rows]


class IdsFirst(Paginator):  # type: ignore[type-arg]
    """Joins other tables only to the rows of the page, and not to all those before it."""

    def page(self, number: int | str) -> Any:
        page: Any = super().page(number)
        if page.has_previous():
            page.object_list = cast(Any, self.object_list).filter(pk__in=page.object_list.values("pk"))
        return page


class ScopedAdmin(admin.ModelAdmin[M]):
    """Lists, forms, filters, autocompletes, history and delete pages show only what the user's roles reach.

    Set `project_field`, `workspace_field` or both to the lookup that leads there ("pk" for the model itself). With
    both, a row that has no project is the workspace's. With neither, the model is for administrators.
    A `Refused` from any view or action is shown as a message.
    """

    project_field: str | None = None
    workspace_field: str | None = None
    view_role = Role.VIEWER
    change_role = Role.EDITOR
    audits_itself = False  # set where saving and deleting go through functions that write the audit log
    audited_values: tuple[str, ...] = ()  # fields whose new value the audit log keeps, beside their names
    view_on_site = False
    list_per_page = 25
    paginator = IdsFirst
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def place_of(self, row: M) -> Place | None:
        for path in filter(None, (self.project_field, self.workspace_field)):
            place: Any = row if path == "pk" else reduce(getattr, path.split("__"), row)
            if place is not None:
                return cast(Place, place)
        return None

    def get_queryset(self, request: HttpRequest) -> QuerySet[M]:
        rows, user = super().get_queryset(request), actor(request)
        if access.is_administrator(user):
            return rows
        reached = Q(pk__in=[])
        if self.project_field:
            reached |= Q(**{f"{self.project_field}__in": access.projects(user, self.view_role)})
        if self.workspace_field:
            shared = Q(**{f"{self.project_field}__isnull": True}) if self.project_field else Q()
            reached |= shared & Q(**{f"{self.workspace_field}__in": access.workspaces(user, self.view_role)})
        return rows.filter(reached)

    def holds(self, request: HttpRequest, role: Role, row: M | None = None) -> bool:
        """Whether the user has the role on this row's place or, with no row, on any place that such rows have."""
        user = actor(request)
        if access.is_administrator(user):
            return True
        if row is not None:
            place = self.place_of(row)
            return place is not None and access.allows(user, place, role)
        on_workspace, anywhere = highest_roles(request)
        if self.project_field:
            return anywhere >= role
        return bool(self.workspace_field) and max(on_workspace, min(anywhere, Role.VIEWER)) >= role

    def has_module_permission(self, request: HttpRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.holds(request, self.view_role, obj)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.holds(request, self.change_role)

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.holds(request, self.change_role, obj)

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return self.holds(request, self.change_role, obj)

    def related_rows(self, request: HttpRequest, model: type[models.Model], role: Role) -> QuerySet[Any]:
        if model is Project:
            return access.projects(actor(request), role).select_related("workspace").order_by("workspace__name", "name")
        if model is Workspace:
            # Beside a project, the workspace only says where that project is.
            return access.workspaces(actor(request), Role.VIEWER if self.project_field else role).order_by("name")
        if self.admin_site.is_registered(model):
            return self.admin_site.get_model_admin(model).get_queryset(request)
        rows = model._default_manager.all()
        return rows if access.is_administrator(actor(request)) else rows.none()

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        kwargs.setdefault("queryset", self.related_rows(request, db_field.related_model, self.change_role))
        if db_field.name not in self.autocomplete_fields:
            kwargs.setdefault("widget", Select)
        return super().formfield_for_foreignkey(db_field, request, **kwargs)

    def action_checkbox(self, obj: M) -> SafeString:
        """Django's own renders three templates for each row."""
        markup = '<input type="checkbox" name="_selected_action" value="{}" class="action-select" aria-label="{}">'
        return format_html(markup, obj.pk, f"Select this object for an action - {obj}")

    def get_list_filter(self, request: HttpRequest) -> Any:
        return [
            (entry, VisibleOnly)
            if isinstance(entry, str) and get_fields_from_path(self.model, entry)[-1].is_relation
            else entry
            for entry in super().get_list_filter(request)
        ]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load every row that stands in the way, and a project may have a million runs.
        for link in self.opts.get_fields(include_hidden=True):
            if isinstance(link, models.ManyToOneRel) and link.on_delete is models.PROTECT:
                users = link.field.model
                if users._default_manager.filter(**{f"{link.field.name}__in": objs}).exists():
                    return [], {}, set(), [f"Its {users._meta.verbose_name_plural}"]
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        if access.is_administrator(actor(request)):
            return deleted, counts, set(), protected  # rows with no delete page of their own, such as tokens, go too
        # What hangs on these rows may belong to a project that the user cannot see.
        return [str(row) for row in objs], counts, lacking, ["Rows that still use it"] if protected else []

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refused as refusal:
            if request.method != "POST":
                raise
            # The save was rolled back. Show the form again with the cause, so that nothing typed is lost.
            request.META["hyperdrive.refusal"] = str(refusal)
            return super().changeform_view(request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # An action that is refused for one row changes none.
        with transaction.atomic() if request.method == "POST" else contextlib.nullcontext():
            return super().changelist_view(request, *args, **kwargs)

    def get_form(self, request: HttpRequest, obj: M | None = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change=change, **kwargs)
        if refusal := request.META.get("hyperdrive.refusal"):
            return type(form.__name__, (form,), {"clean": lambda self: self.add_error(None, refusal.splitlines())})
        return form

    def save_model(self, request: HttpRequest, obj: M, form: Any, change: bool) -> None:
        if place := self.place_of(obj):
            access.require(actor(request), place, self.change_role)
        super().save_model(request, obj, form, change)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        # Django calls this once for each save, and it alone has the form.
        detail: dict[str, Any] = {"fields": form.changed_data}
        for name in set(form.changed_data).intersection(self.audited_values):
            value = form.cleaned_data[name]
            detail[name] = sorted(map(str, value)) if isinstance(value, QuerySet) else value
        self._audit(request, "create" if add else "change", getattr(form, "instance", None) or form.user, detail)
        return super().construct_change_message(request, form, formsets, add)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[M]) -> Any:
        for row in queryset:
            self._audit(request, "delete", row)
        return super().log_deletions(request, cast(QuerySet[M], queryset))

    def _audit(self, request: HttpRequest, verb: str, row: M, detail: dict[str, Any] | None = None) -> None:
        if not self.audits_itself:
            audit.record_at(actor(request), f"{self.opts.model_name}.{verb}", str(row), self.place_of(row), detail)
