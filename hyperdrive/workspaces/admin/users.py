"""Users and groups, for administrators. Django's own permissions play no part: roles do."""

from collections.abc import Iterable
from typing import Any, TypeVar

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest

from hyperdrive.errors import Conflict
from hyperdrive.workspaces import accounts, members, users
from hyperdrive.workspaces.directory.sync import GROUP_PREFIX
from hyperdrive.workspaces.scoped_admin import ScopedAdmin, actor

H = TypeVar("H", bound=User | Group)

WORDING = {
    "is_superuser": {"label": "Administrator", "help_text": "Holds every role everywhere, and manages users."},
    "groups": {"help_text": "The user holds the roles of these groups."},
}

admin.site.unregister([User, Group])


class HolderAdmin(ScopedAdmin[H]):
    def log_deletions(self, request: HttpRequest, queryset: Iterable[H]) -> Any:
        """Their roles go with them, which the admins of those places should find in their own log."""
        for holder in queryset:
            for membership in holder.memberships.all():
                members.record_revocation(actor(request), membership)
        return super().log_deletions(request, queryset)


@admin.register(User)
class UserAdmin(HolderAdmin[User], auth_admin.UserAdmin):  # type: ignore[type-arg]
    add_form = UserCreationForm  # refuses a name that differs from another only by case
    add_fieldsets = [(None, {"fields": ["username", "password1", "password2"]})]
    list_display = ["username", "first_name", "last_name", "email", "kind", "is_active", "administrator", "last_login"]
    list_filter = ["is_active", "is_superuser", "groups"]
    filter_horizontal = ["groups"]
    actions = ["unlock"]
    audited_values = ("is_active", "is_superuser", "groups")

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        people = super().get_queryset(request).filter(service_account=None)
        return people.select_related("directory_account", "service_account")

    def get_fieldsets(self, request: HttpRequest, obj: User | None = None) -> Any:
        if obj is None:
            return self.add_fieldsets
        return [
            (None, {"fields": ["username", "password" if self.kind(obj) == "local" else "directory_account"]}),
            ("Person", {"fields": ["first_name", "last_name", "email"]}),
            ("Rights", {"fields": ["is_active", "is_superuser", "groups"]}),
        ]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        if obj is None:
            return []
        # Versions, runs and the audit log hold the name as text, so it never changes.
        if self.kind(obj) == "local":
            return ["username"]
        return ["username", "directory_account", "first_name", "last_name", "email", "is_superuser"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return super().formfield_for_dbfield(db_field, request, **kwargs | WORDING.get(db_field.name, {}))

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if obj == actor(request) and not (obj.is_active and obj.is_superuser):
            raise Conflict("Another administrator must do that, so that one always remains.")
        super().save_model(request, obj, form, change)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return obj != actor(request) and super().has_delete_permission(request, obj)

    @admin.action(description="Unlock: forget failed sign-ins")
    def unlock(self, request: HttpRequest, chosen: QuerySet[User]) -> None:
        for user in chosen:
            users.unlock(actor(request), user)
        self.message_user(request, f"Unlocked {', '.join(map(str, chosen))}.")

    @admin.display(boolean=True, ordering="is_superuser")
    def administrator(self, user: User) -> bool:
        return user.is_superuser

    def kind(self, user: User) -> str:
        return accounts.kind_of(user)


class GroupForm(forms.ModelForm):  # type: ignore[type-arg]
    members = forms.ModelMultipleChoiceField(
        User.objects.filter(service_account=None).order_by("username"),
        required=False,
        widget=FilteredSelectMultiple("users", is_stacked=False),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["members"] = list(self.instance.user_set.all())

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if name.lower().startswith(GROUP_PREFIX):
            raise forms.ValidationError(f"Names that start with {GROUP_PREFIX} are the directory's.")
        return name


@admin.register(Group)
class GroupAdmin(HolderAdmin[Group]):
    form = GroupForm
    fields = audited_values = ("name", "members")
    search_fields = ordering = ["name"]

    def has_change_permission(self, request: HttpRequest, obj: Group | None = None) -> bool:
        return not (obj and obj.name.startswith(GROUP_PREFIX)) and super().has_change_permission(request, obj)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        form.instance.user_set.set(form.cleaned_data["members"])

    def members(self, group: Group) -> str:
        return ", ".join(group.user_set.order_by("username").values_list("username", flat=True))
