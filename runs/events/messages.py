"""Sending an event, and reading a topic's history."""

from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from hyperdrive import sql
from hyperdrive.errors import Conflict, Forbidden, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import check_key, storable
from runs.engine import waiting
from runs.events import topics
from runs.events.models import Message, Right, Topic
from runs.models import Run
from runs.signals import event_sent
from workflows.spec.fields import check_name

MAX_BODY_BYTES = 64 * 1024

# A receiver looks and registers under this lock, so that a sender sees it or is seen by it.
LOCK = sql.Statement("SELECT pg_advisory_xact_lock(hashtextextended('event ' || %(event)s::text, %(topic)s::bigint))")
END_WAITS = sql.Statement("""
    DELETE FROM events_waiter WHERE topic_id = %(topic)s AND event = %(event)s AND (day IS NULL OR day = %(day)s)
    RETURNING job_id
""")


def send(message: Message, run: Run | None = None, instant: datetime | None = None) -> Message:
    """Stores it and wakes what waits for it. If its key was used before, that message is returned.

    The runs that it starts are for `instant`, in that time's zone.
    """
    if len(message.body.encode()) > MAX_BODY_BYTES:
        raise Refused(f"An event's body has at most {MAX_BODY_BYTES:,} bytes.")
    with sql.atomic() as batch:
        sql.query(LOCK, topic=message.topic_id, event=message.event)
        if message.key and (earlier := Message.objects.filter(topic=message.topic, key=message.key).first()):
            return earlier
        message.aside = run is not None and is_aside(run)
        message.save()
        # Before any job is locked, which is the schedulers' order.
        event_sent.send(Message, message=message, run=run, instant=instant)
        woken = batch.add(END_WAITS, topic=message.topic_id, event=message.event, day=message.day).rows
        waiting.wake(batch, [row.job_id for row in woken])
    return message


def sending_project(user: User, topic: Topic) -> Project:
    """A person sends in the name of a project that may, and where they are an operator."""
    project = topics.holders(user, topic, Right.SEND, Role.OPERATOR).filter(retired_at=None).order_by("pk").first()
    if project is None:
        raise Forbidden(f"This needs the operator role on a project that may send on {topic.path}.")
    return project


def send_by_hand(
    user: User, topic: Topic, event: str, body: str = "", day: date | None = None, key: str | None = None
) -> Message:
    project = sending_project(user, topic)
    try:
        check_name(storable(event, "The event's name"))
    except ValueError as error:
        raise Refused(str(error)) from None
    check_key(key)
    zone = ZoneInfo(settings.DEFAULT_ZONE)
    message = Message(
        topic=topic,
        event=event,
        body=storable(body, "The body"),
        day=day or timezone.now().astimezone(zone).date(),
        key=f"project {project.pk} {key}" if key else None,
        sender=user.get_username(),
        sender_project=project,
    )
    with sql.atomic():
        if key:  # it is the topic's, so another event may be using it just now
            sql.query(LOCK, topic=topic.pk, event=message.key)
        if (stored := send(message, instant=datetime.combine(day, time(), zone) if day else None)) is message:
            audit.record(user, "event.send", topic.path, project=project, detail={"event": event, "id": message.pk})
    if (stored.event, stored.body) != (event, body):
        raise Conflict(f"This idempotency key has sent event {stored.pk}, with another name or body.")
    return stored


def history(user: User, topic: Topic) -> QuerySet[Message]:
    """All of them for those who may hear the topic; a project that may only send sees its own."""
    messages = topic.messages.all()
    if topics.holders(user, topic, Right.HEAR).exists():
        return messages
    return messages.filter(sender_project__in=access.projects(user))


def conceal(messages: list[Message], projects: QuerySet[Project]) -> list[Message]:
    """Who sent a message is the business of the sender's project."""
    known = set(projects.filter(pk__in={each.sender_project_id for each in messages}).values_list("pk", flat=True))
    for message in messages:
        if message.sender_project_id not in known:
            message.sender, message.sender_run = "another project", None
    return messages


def is_aside(run: Any) -> bool:
    """Whether it is of a backfill or a debug run."""
    return bool(run.quiet or run.trigger == "backfill")
