"""Pausing and resuming. Whether a workflow is active is state: no save, release or restore lifts a pause."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.db.models import Min, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from hyperdrive import rows
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, audit, rules, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workflows import locks, signals
from workflows.models import Workflow

ACTIVE = {"active": True, "paused_by": "", "pause_reason": "", "paused_at": None, "paused_until": None}


def pause(user: User, workflows: Iterable[Workflow], reason: str = "", until: datetime | None = None) -> list[Workflow]:
    """All or none. Pausing what is paused replaces who, why and until when."""
    reason = validation.check_reason(reason)
    if until and until <= timezone.now():
        raise Refused(f"A pause cannot end at {until.isoformat()}, which has passed.")
    return _set_all(user, workflows, _paused(user, reason, until))


def resume(user: User, workflows: Iterable[Workflow]) -> list[Workflow]:
    return _set_all(user, workflows, ACTIVE)


def resume_due() -> datetime | None:
    """Lifts the pauses whose time has come, and returns when the next one ends."""
    timed = Workflow.objects.filter(paused_until__isnull=False, deleted_at=None, project__retired_at=None)
    next_end: datetime | None = timed.aggregate(end=Min("paused_until"))["end"]
    if next_end is None or next_end > timezone.now():
        return next_end
    with transaction.atomic():
        for workflow in _locked(timed.filter(paused_until__lte=Now()), skip_locked=True):
            _set(access.system_user("scheduler"), workflow, ACTIVE)
    return timed.aggregate(end=Min("paused_until"))["end"]  # type: ignore[no-any-return]


def pause_project(project: Project, user: User, **_: Any) -> None:
    """When a project is retired. Reopening it then starts nothing by surprise."""
    for workflow in _locked(Workflow.objects.filter(project=project, deleted_at=None)):
        if workflow.active or workflow.paused_until:
            _set(user, workflow, _paused(user, "The project was retired.", None))


def _paused(user: User, reason: str, until: datetime | None) -> dict[str, Any]:
    who = user.get_username()
    return {
        "active": False,
        "paused_by": who,
        "pause_reason": reason,
        "paused_at": timezone.now(),
        "paused_until": until,
    }


def _set_all(user: User, workflows: Iterable[Workflow], state: dict[str, Any]) -> list[Workflow]:
    given = list(workflows)
    projects = {workflow.project_id: workflow.project for workflow in given}
    for project in projects.values():
        access.require(user, project, Role.OPERATOR)
    with locks.editing(projects), rows.in_bulk():
        found = Workflow.objects.filter(
            pk__in=[workflow.pk for workflow in given], project__in=projects, deleted_at=None
        )
        changed = [workflow for workflow in _locked(found) if not (workflow.active and state["active"])]
        for workflow in changed:
            rules.require_open(workflow.project)
            _set(user, workflow, state)
        if state["paused_until"]:
            with connection.cursor() as cursor:
                cursor.execute("NOTIFY hyperdrive_sensors")
    for workflow in given:
        workflow.__dict__.update(state)
    return changed


def _locked(workflows: QuerySet[Workflow], skip_locked: bool = False) -> QuerySet[Workflow]:
    locked = workflows.select_for_update(no_key=True, of=["self"], skip_locked=skip_locked)
    return locked.select_related("project__workspace").order_by("pk")


def _set(user: User, workflow: Workflow, state: dict[str, Any]) -> None:
    workflow.__dict__.update(state)
    rows.save(workflow, state)
    action = "workflow.resume" if workflow.active else "workflow.pause"
    detail = {"reason": workflow.pause_reason, "until": workflow.paused_until} if not workflow.active else None
    audit.record(user, action, workflow.path, project=workflow.project, detail=detail)
    signals.activation_changed.send(Workflow, workflow=workflow)
