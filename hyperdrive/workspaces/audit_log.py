"""Reads the audit log. The admins of a workspace or project see its entries; administrators see all, sign-ins too."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from pydantic import AwareDatetime, BaseModel, ConfigDict

from hyperdrive import sheets
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access, accounts, audit, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import AuditEntry, Project

LONGEST_PAGE = 1000


class AuditFilter(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    place: str | None = None  # "ws" or "ws/project"
    actor: str | None = None
    action: str | None = None  # "run.start", or "run" for all of them
    target: str | None = None  # a part of it
    since: AwareDatetime | None = None
    until: AwareDatetime | None = None


@dataclass(frozen=True)
class Page:
    items: list[AuditEntry]
    next: str | None


def may_read(user: User) -> bool:
    return access.is_administrator(user) or bool(access.grants(user, Role.ADMIN))


def select(user: User, filter: AuditFilter) -> QuerySet[AuditEntry]:
    """Newest first."""
    entries = AuditEntry.objects.select_related("workspace", "project").order_by("-pk")
    if filter.place:
        place = access.find_place(user, filter.place, Role.ADMIN)
        entries = entries.filter(project=place) if isinstance(place, Project) else entries.filter(workspace=place)
    elif not access.is_administrator(user):
        # Literal ids let the planner use the indexes, where a subquery under OR reads the whole log.
        held = access.grants(user, Role.ADMIN)
        if not held:
            raise Forbidden("The audit log is for the admins of a workspace or a project.")
        entries = entries.filter(
            Q(project_id__in=[grant.project_id for grant in held if grant.project_id])
            | Q(workspace_id__in=[grant.workspace_id for grant in held if not grant.project_id])
        )
    if filter.actor:
        known = accounts.named(filter.actor)  # typed in another letter case, as at sign-in
        entries = entries.filter(actor__in=[filter.actor, known.username] if known else [filter.actor])
    if filter.action:
        action = validation.storable(filter.action.lower(), "The action")
        entries = entries.filter(action=action) if "." in action else entries.filter(action__startswith=f"{action}.")
    if filter.target:
        entries = entries.filter(target__icontains=validation.storable(filter.target, "The target"))
    if filter.since:
        entries = entries.filter(at__gte=filter.since)
    if filter.until:
        entries = entries.filter(at__lt=filter.until)
    return entries


def page(user: User, filter: AuditFilter, cursor: str | None = None, limit: int = 50) -> Page:
    if not 1 <= limit <= LONGEST_PAGE:
        raise Refused(f"The limit is between 1 and {LONGEST_PAGE}.")
    if cursor and not (cursor.isascii() and cursor.isdigit() and len(cursor) < 19):
        raise Refused("The cursor is not one that an earlier page gave.")
    return _page(select(user, filter), cursor, limit)


def export(user: User, filter: AuditFilter) -> Iterator[str]:
    """CSV, in pieces. Rights are checked, and the download recorded, before the first is asked for."""
    entries = select(user, filter)
    place = access.find_place(user, filter.place) if filter.place else None
    audit.record_at(user, "audit.export", "audit log", place, filter.model_dump(exclude_none=True))
    return map(bytes.decode, sheets.csv(["time", "actor", "action", "target", "place", "detail"], _rows(entries)))


def _page(entries: QuerySet[AuditEntry], cursor: str | None, limit: int) -> Page:
    items = list((entries.filter(pk__lt=int(cursor)) if cursor else entries)[: limit + 1])
    return Page(items[:limit], str(items[limit - 1].pk) if len(items) > limit else None)


def _rows(entries: QuerySet[AuditEntry]) -> Iterator[list[str]]:
    cursor: str | None = ""
    while cursor is not None:
        found = _page(entries, cursor, LONGEST_PAGE)
        for entry in found.items:
            detail = json.dumps(entry.detail, ensure_ascii=False) if entry.detail else ""
            yield [entry.at.isoformat(), entry.actor, entry.action, entry.target, entry.place, detail]
        cursor = found.next
