from functools import cached_property
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from hyperdrive.workspaces import audit_log
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry
from hyperdrive.workspaces.scoped_admin import IdsFirst, ScopedAdmin, actor


class NewestOnly(IdsFirst):
    """Never counts the whole log. Filters, and the console's page, reach further back."""

    @cached_property
    def count(self) -> int:
        entries: Any = self.object_list
        return int(entries.values("pk")[:2000].count())


@admin.register(AuditEntry)
class AuditEntryAdmin(ScopedAdmin[AuditEntry]):
    project_field = "project"
    workspace_field = "workspace"
    view_role = Role.ADMIN
    list_display = ["at", "actor", "action", "target", "place", "detail"]
    fields = ["at", "actor", "action", "target", "place", "detail"]
    list_filter = ["at", "workspace", "project"]
    search_fields = ["actor__exact", "action__exact"]
    search_help_text = "An actor, or an action such as secret.change"
    sortable_by = ()
    paginator = NewestOnly
    list_max_show_all = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[AuditEntry]:
        if not audit_log.may_read(actor(request)):
            return AuditEntry.objects.none()
        return audit_log.select(actor(request), audit_log.AuditFilter())

    def holds(self, request: HttpRequest, role: Role, row: AuditEntry | None = None) -> bool:
        # The queryset decides about rows, as an entry's project may be gone. Nobody changes any.
        return role == self.view_role and super().holds(request, role)
