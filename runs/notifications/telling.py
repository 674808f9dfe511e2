"""Works out who is told of an event, and queues a notification for each, in the caller's transaction."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from django.db.models.functions import Now

from hyperdrive import sql
from hyperdrive.connectors.webhook import Webhook
from hyperdrive.errors import Refused
from hyperdrive.workspaces import access, connections
from hyperdrive.workspaces.models import Connection
from runs import clock
from runs.notifications import channels
from runs.notifications.models import GOOD_NEWS, Incident, Mute, Notification
from workflows import notification_rules
from workflows.models import Rule, Workflow
from workflows.spec.notifying import is_address

TURN = sql.Statement("SELECT pg_advisory_xact_lock(hashtext('hyperdrive.notifications'))")


@dataclass(frozen=True)
class Event:
    names: tuple[str, ...]  # a recovery is also a success, and a recipient hears the first that they asked for
    workflow: Workflow
    cause: str
    succeeded_at: datetime | None  # the success before it
    run_id: int | None = None
    backlog: bool = False
    heals: bool = False  # it resolves the workflow's incidents
    job_id: int | None = None
    attempt: int | None = None
    project_id: int | None = None  # where the run took place


def take_turn() -> None:
    """Events are told one transaction at a time, so that standings and incidents follow one order."""
    sql.query(TURN)


def tell(events: Iterable[Event]) -> None:
    """The caller has taken its turn."""
    # A run stays in its project when its workflow moves, and the new project's listeners have no right to its log.
    own = [event for event in events if event.project_id in (None, event.workflow.project_id)]
    if own:
        audience = Audience({event.workflow.pk for event in own})
        channels.queue([row for event in own for row in audience.notifications(event)])


class Audience:
    """Reads rules, rights and connections once for a batch of events."""

    def __init__(self, workflow_ids: set[int]) -> None:
        self.now = clock.now()
        self._rules = list(notification_rules.live())
        mutes = list(Mute.objects.filter(until__gt=Now()))
        self._muted_workflows, self._muted_rules = (
            {mute.workflow_id for mute in mutes},
            {mute.rule_id for mute in mutes},
        )
        self._incidents: dict[int, dict[int, Connection]] = {}
        for incident in Incident.objects.filter(workflow__in=workflow_ids).select_related("connection"):
            self._incidents.setdefault(incident.workflow_id, {})[incident.connection_id] = incident.connection
        self._seen_by, self.webhook = cache(_seen_by), cache(_webhook)

    def notifications(self, event: Event) -> Iterable[Notification]:
        workflow, rows = event.workflow, dict[str, Notification]()
        opened = self._incidents.setdefault(workflow.pk, {})
        if event.heals and opened:  # whatever was muted or changed since
            Incident.objects.filter(workflow=workflow).delete()
            for connection in opened.values():
                row = self._row(event, "recovery", connection.name, None)
                row.connection, row.channel = connection, channels.of_incident(connection.pk, workflow.pk)
                rows[row.channel] = row
            opened.clear()
        for name, recipient, rule in self._listeners(event):
            row = self._row(event, name, recipient, rule)
            keyed = self.address(row, rule.project_id if rule else workflow.project_id)
            if workflow.pk in self._muted_workflows or (rule and rule.pk in self._muted_rules):
                row.state = Notification.State.MUTED
            if keyed and name in GOOD_NEWS:
                continue  # only an open incident is resolved, as above
            if row.channel not in rows or rows[row.channel].state == Notification.State.MUTED:
                rows[row.channel] = row
            if keyed and row.connection and row.state == Notification.State.PENDING and row.connection.pk not in opened:
                Incident.objects.create(workflow=workflow, connection=row.connection)
                opened[row.connection.pk] = row.connection
        return rows.values()

    def address(self, row: Notification, project_id: int) -> bool:
        """Gives it its channel, by the connections of this project. Says whether that opens incidents."""
        if is_address(row.recipient):
            row.channel = f"mail {row.recipient.lower()}"
            return False
        row.connection, keyed = self.webhook(project_id, row.recipient)
        if not row.connection:
            row.channel, row.state = f"missing {row.recipient}", Notification.State.FAILED
            row.error = f"There is no webhook connection {row.recipient} in the project or its workspace."
        elif keyed:
            row.channel = channels.of_incident(row.connection.pk, row.workflow_id)
        else:
            row.channel = f"webhook {row.connection.pk}"
        return keyed

    def _listeners(self, event: Event) -> Iterator[tuple[str, str, Rule | None]]:
        workflow, notify = event.workflow, event.workflow.document.notify
        waited = self.now - event.succeeded_at if event.succeeded_at else timedelta.max
        for name in event.names:
            yield from ((name, recipient, None) for recipient in (notify.recipients(name) if notify else ()))
            for rule in self._rules:
                document = rule.document
                if (
                    name in document.events
                    and document.covers(workflow.path)
                    and waited >= (document.min_since_success or timedelta.min)
                    and workflow.project_id in self._seen_by(rule)
                ):
                    yield from ((name, recipient, rule) for recipient in document.to)

    def _row(self, event: Event, name: str, recipient: str, rule: Rule | None) -> Notification:
        return Notification(
            project_id=event.workflow.project_id,
            workflow=event.workflow,
            rule=rule,
            event=name,
            cause=event.cause,
            run_id=event.run_id,
            job_id=event.job_id,
            attempt=event.attempt,
            backlog=event.backlog,
            recipient=recipient,
            due_at=self.now + timedelta(seconds=settings.DIGEST_SECONDS * event.backlog),
        )


def _seen_by(rule: Rule) -> set[int]:
    owner = notification_rules.owner(rule)
    return set(access.projects(owner).values_list("pk", flat=True)) if owner else set()


def _webhook(project_id: int, name: str) -> tuple[Connection | None, bool]:
    connection = connections.store.reachable(project_id, [name]).get(name)
    if not connection or connection.kind != "webhook":
        return None, False
    try:
        connector = connections.stored(connection)
    except Refused:  # its delivery will say why it cannot be read
        return connection, False
    return connection, isinstance(connector, Webhook) and connector.keyed
