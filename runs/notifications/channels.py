"""Each recipient's line: what goes out next, alone or in a digest, and what follows from how that went."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, Min, QuerySet

from hyperdrive import sql
from runs import bells, clock
from runs.notifications.models import Channel, Notification

QUEUE = "notifications/"  # no queue of jobs can have this name
TEST = " (test)"  # after a key: the channel of its tests
BURST = 5  # messages to one recipient in a window; what comes after them waits for the next, as a digest
MOST_FOLDED = 10_000
LONGEST_BACKOFF = 300
PATIENCE = timedelta(hours=24)

QUEUED = sql.Statement("""
    INSERT INTO notifications_channel AS channel (key, due_at)
    SELECT * FROM unnest(%(keys)s::text[], %(times)s::timestamptz[]) ORDER BY 1
    ON CONFLICT (key) DO UPDATE SET due_at = least(channel.due_at, excluded.due_at)
""")
# The hold ends with its worker's lease, or after ten minutes if the worker never heard that its claim went through.
CLAIM = sql.Statement("""
    UPDATE notifications_channel SET token = %(token)s, worker = %(worker)s, held_at = now()
    WHERE key = (
        SELECT key FROM notifications_channel
        WHERE due_at <= now() AND not_before <= now() AND (
            token IS NULL OR held_at < now() - interval '10 minutes'
            OR (held_at < now() - %(lease)s::interval AND NOT EXISTS (
                SELECT FROM runs_instance
                WHERE id = worker AND stopped_at IS NULL AND heartbeat_at > now() - %(lease)s::interval)))
        ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING key, token, now(), CASE WHEN window_ends > now() THEN sent ELSE 0 END AS sent
""")


@dataclass(frozen=True)
class Hold:
    key: str
    token: UUID
    now: datetime
    sent: int


def of_incident(connection_id: int, workflow_id: int | None) -> str:
    """Each workflow has its own, since a digest of several could resolve none of them."""
    return f"incident {connection_id} {workflow_id}"


def queue(rows: list[Notification]) -> None:
    Notification.objects.bulk_create(rows, batch_size=1000)
    ring([row for row in rows if row.state == Notification.State.PENDING])


def ring(rows: list[Notification]) -> None:
    due = {row.channel: row.due_at for row in sorted(rows, key=lambda row: row.due_at, reverse=True)}
    if due:
        with sql.transaction() as batch:
            batch.add(QUEUED, keys=list(due), times=list(due.values()))
            batch.on_commit(lambda: bells.ring(QUEUE))


def claim(worker: UUID) -> Hold | None:
    rows = sql.query(CLAIM, token=uuid4(), worker=worker, lease=timedelta(seconds=settings.LEASE_SECONDS))
    return Hold(*rows[0]) if rows else None


def next_message(hold: Hold) -> list[Notification]:
    """One notification, or those of a digest."""
    pending = _pending(hold.key).select_related("project__workspace", "workflow__project__workspace").order_by("pk")
    if not hold.key.startswith("incident") and not pending.filter(backlog=True, due_at__lte=hold.now).exists():
        pending = pending.filter(backlog=False)  # news of the present overtakes a backfill's digest
    rows = list(pending[:MOST_FOLDED])
    return rows if len(rows) > BURST - hold.sent or any(row.backlog for row in rows) else rows[:1]


@transaction.atomic
def settle(hold: Hold, rows: list[Notification], error: str = "", *, final: bool = False) -> None:
    """Records how a delivery went, and lets go of the channel. One that lost its hold changes nothing."""
    if not (channel := Channel.objects.select_for_update().filter(key=hold.key, token=hold.token).first()):
        return
    moment = clock.now()
    tried = Notification.objects.filter(pk__in=[row.pk for row in rows])
    tried.update(tries=F("tries") + 1, error=error)
    if error:
        (tried if final else tried.filter(due_at__lt=moment - PATIENCE)).update(state=Notification.State.FAILED)
        channel.failures = 0 if final else channel.failures + 1
        channel.not_before = moment + timedelta(seconds=min(2 ** min(channel.failures, 10) - 1, LONGEST_BACKOFF))
    elif rows:
        tried.update(state=Notification.State.SENT, sent_at=moment, folded=len(rows) if len(rows) > 1 else 0)
        _count(channel, moment, storm=sum(not row.backlog for row in rows) > 1)
    channel.due_at = _pending(hold.key).aggregate(first=Min("due_at"))["first"]
    channel.token = channel.worker = channel.held_at = None
    channel.save()


def _count(channel: Channel, moment: datetime, storm: bool) -> None:
    window = timedelta(seconds=settings.DIGEST_SECONDS)
    if channel.window_ends > moment:
        channel.sent += 1
    else:
        goes_on = storm and channel.sent >= BURST and moment < channel.window_ends + window
        channel.sent, channel.window_ends = BURST if goes_on else 1, moment + window
    channel.failures, channel.not_before = 0, channel.window_ends if channel.sent >= BURST else moment


def _pending(key: str) -> QuerySet[Notification]:
    return Notification.objects.filter(channel=key, state=Notification.State.PENDING)
