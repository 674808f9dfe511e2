"""What users do with notifications. Each function checks rights and writes the audit log."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit, validation
from hyperdrive.workspaces.access import Role
from runs import clock
from runs.notifications import channels, telling
from runs.notifications.models import Channel, Mute, Notification
from workflows.models import Rule, Workflow

Subject = Workflow | Rule


def visible(user: User) -> QuerySet[Notification]:
    rows = Notification.objects.select_related("workflow__project__workspace", "rule__project__workspace")
    return rows if access.is_administrator(user) else rows.filter(project__in=access.projects(user))


def narrowed(rows: QuerySet[Notification], **filters: object) -> QuerySet[Notification]:
    return rows.filter(**{name: value for name, value in filters.items() if value})


def find(user: User, number: int) -> Notification:
    if not (row := visible(user).filter(pk=number).first()):
        raise NotFound(f"There is no notification {number}, or you have no role on its project.")
    return row


def tally(run_id: int) -> list[tuple[str, int]]:
    """How many of a run's are in each state. For a caller who has found the run."""
    return list(Notification.objects.filter(run_id=run_id).values_list("state").annotate(Count("pk")).order_by("state"))


def as_seen(user: User, rows: list[Notification]) -> list[Notification]:
    """Gives each its `source`, which names no rule of a project that is closed to the user, and its `next_try`."""
    seen = set(access.projects(user).values_list("pk", flat=True)) if any(row.rule for row in rows) else set()
    pending = [row for row in rows if row.state == Notification.State.PENDING]
    lines = Channel.objects.in_bulk({row.channel for row in pending})
    for row in rows:
        rule = row.rule.path if row.rule and row.rule.project_id in seen else None
        vars(row).update(source=rule, next_try=None)
    for row in pending:
        vars(row)["next_try"] = max(row.due_at, lines[row.channel].not_before)
    return rows


def mutes(user: User) -> list[Mute]:
    seen = access.projects(user)
    own = Q(workflow__project__in=seen, workflow__deleted_at=None) | Q(rule__project__in=seen, rule__deleted_at=None)
    rows = Mute.objects.filter(own, until__gt=Now())
    return list(rows.select_related("workflow__project__workspace", "rule__project__workspace").order_by("until"))


def muted(subject: Subject) -> Mute | None:
    return Mute.objects.filter(**{subject.kind: subject}, until__gt=Now()).first()


@transaction.atomic
def mute(user: User, subject: Subject, until: datetime, reason: str = "") -> Mute:
    """What happens meanwhile is recorded as muted, and never sent."""
    access.require(user, subject.project, Role.OPERATOR)
    reason = validation.check_reason(reason)
    if until <= timezone.now():
        raise Refused(f"A mute cannot end at {until.isoformat()}, which has passed.")
    fields = {"until": until, "by": user.get_username(), "reason": reason}
    row, _ = Mute.objects.update_or_create(fields, None, **{subject.kind: subject})
    audit.record(
        user, f"{subject.kind}.mute", subject.path, project=subject.project, detail={"until": until, "reason": reason}
    )
    return row


@transaction.atomic
def unmute(user: User, subject: Subject) -> None:
    access.require(user, subject.project, Role.OPERATOR)
    if Mute.objects.filter(**{subject.kind: subject}).delete()[0]:
        audit.record(user, f"{subject.kind}.unmute", subject.path, project=subject.project)


def recipients(subject: Subject) -> tuple[str, ...]:
    if isinstance(subject, Rule):
        return subject.document.to if subject.version_id else ()
    return subject.document.notify.everyone if subject.document.notify else ()


@transaction.atomic
def test(user: User, subject: Subject) -> list[Notification]:
    """Sends each recipient a message by the usual way, but with no second try, so that a fault shows at once."""
    access.require(user, subject.project, Role.OPERATOR)
    if not recipients(subject):
        raise Conflict(f"The live version of {subject.path} names no recipient.")
    audience, rows = telling.Audience(set()), []
    for recipient in recipients(subject):
        for event in ("test", "recovery"):
            row = Notification(
                **{subject.kind: subject},
                project=subject.project,
                event=event,
                cause=f"{user.get_username()} asked for this test.",
                backlog=False,
                recipient=recipient,
                due_at=audience.now,
            )
            keyed = audience.address(row, subject.project_id)
            row.channel += channels.TEST
            rows.append(row)
            if not keyed:  # otherwise the incident that it opens is resolved again
                break
    channels.queue(rows)
    audit.record(user, f"{subject.kind}.test", subject.path, project=subject.project)
    return rows


@transaction.atomic
def resend(user: User, notification: Notification) -> Notification:
    access.require(user, notification.project, Role.OPERATOR)
    row = Notification.objects.select_for_update().get(pk=notification.pk)
    if row.state != Notification.State.FAILED:
        raise Conflict(f"Only one that failed can be sent again, and this one is {row.state}.")
    if not row.repeatable:
        raise Conflict("It cannot be sent again: its webhook did not exist, or is one that opens incidents.")
    row.state, row.due_at, row.backlog = Notification.State.PENDING, clock.now(), False
    row.save()
    channels.ring([row])
    audit.record(user, "notification.resend", f"{row.workflow or row.project}", project=row.project)
    return row
