"""Consuming an event. Thousands of jobs may begin to wait at once, so it takes prepared statements."""

from datetime import date, datetime
from hashlib import sha256
from typing import Any

from hyperdrive import sql
from hyperdrive.workspaces.models import Project
from runs.events import messages, topics
from runs.events.models import Right

AUDIBLE = sql.Statement("""
    SELECT id FROM events_topic topic
    WHERE name = %(name)s AND workspace_id = coalesce(
            (SELECT id FROM workspaces_workspace WHERE name = %(workspace)s),
            (SELECT workspace_id FROM workspaces_project WHERE id = %(project)s AND %(workspace)s = ''))
        AND (project_id = %(project)s OR (
            SELECT true FROM events_grant WHERE topic_id = topic.id AND project_id = %(project)s AND "right" = 'hear'))
""")


def _taking(window: str, order: str) -> sql.Statement:
    # A job that took a message and was then lost or cancelled did nothing with it.
    return sql.Statement(f"""
        WITH mine AS (
            SELECT message_id AS id FROM events_receipt WHERE job_id = %(job)s
        ), fresh AS (
            SELECT id FROM events_message message
            WHERE NOT EXISTS (SELECT FROM mine) AND topic_id = %(topic)s AND event = %(event)s AND {window} AND (
                SELECT coalesce((SELECT status IN ('failed', 'cancelled') FROM runs_jobrun WHERE id = job_id), false)
                FROM events_receipt WHERE message_id = message.id AND receiver = %(receiver)s) IS NOT FALSE
            ORDER BY {order}, id LIMIT 1
        ), receipt AS (
            INSERT INTO events_receipt (message_id, receiver, job_id) SELECT id, %(receiver)s, %(job)s FROM fresh
            ON CONFLICT (message_id, receiver) DO UPDATE SET job_id = excluded.job_id
        ), taken AS (
            SELECT id FROM mine UNION ALL SELECT id FROM fresh
        ), waiter AS (
            INSERT INTO events_waiter (job_id, topic_id, event, day)
            SELECT %(job)s, %(topic)s, %(event)s, %(day)s::date WHERE NOT EXISTS (SELECT FROM taken)
            ON CONFLICT DO NOTHING
        )
        SELECT id, body, sent_at FROM events_message WHERE id = (SELECT id FROM taken)
    """)


TAKE_NEWS = _taking(
    "sent_at >= coalesce(%(since)s::timestamptz, '-infinity') AND (%(aside)s::boolean OR NOT aside)", "sent_at"
)
# Ordered by a plain column, it might read all of the event's messages by time.
TAKE_OF_DAY = _taking("day = %(day)s::date", "sent_at + interval '0'")


def topic_id(project_id: int, path: str) -> int:
    """As `topics.reach`, which has the last word on a topic that is new or forbidden."""
    workspace, _, name = path.rpartition("/")
    if found := sql.query(AUDIBLE, project=project_id, workspace=workspace, name=name):
        return int(found[0].id)
    return topics.reach(Project.objects.get(pk=project_id), path, Right.HEAR).pk


def receive(chain: list[Any], topic: int, event: str, since: datetime | None, day: date | None) -> Any:
    """The oldest such message that this job has not consumed in any run. With none, the next one wakes the job.

    `chain` is the job's, from `runs.nesting`.
    """
    job = chain[-1]
    asked = {"job": job.id, "receiver": _receiver(chain), "since": since, "day": day, "aside": messages.is_aside(job)}
    with sql.transaction() as batch:
        batch.add(messages.LOCK, topic=topic, event=event)
        taken = batch.add(TAKE_OF_DAY if day else TAKE_NEWS, topic=topic, event=event, **asked)
    return taken.row


def _receiver(chain: list[Any]) -> str:
    """The same in every run of a workflow. A debug run or a script is a receiver of its own, and takes from none."""
    owner = chain[0].workflow_id or f"run {chain[0].run_id}"
    path = "".join(f"/{job.name}/{job.value or ''}" for job in chain)
    return sha256(f"{owner}{path}".encode()).hexdigest()  # an item may be longer than an index entry
