from datetime import datetime, time, timedelta
from typing import Any

from runs import nesting
from runs.events import receiving
from runs.executors import Context, say
from runs.outcomes import Done, Wait
from workflows.spec.jobs.events import ReceiveEventJob

LOOK_AGAIN = timedelta(days=1)  # a sender wakes the job


def step(job: ReceiveEventJob, context: Context) -> Done | Wait:
    logical_time = context.values.logical_time
    day = logical_time.date() if job.only == "logical_date" else None

    def receive() -> tuple[Any, datetime | None]:
        chain, topic = nesting.chain(context.job_id), receiving.topic_id(context.project_id, job.topic)
        since, zone = None, logical_time.tzinfo
        if job.only == "today" and (started_at := chain[-1].started_at):
            since = datetime.combine(started_at.astimezone(zone), time(), zone)
        return receiving.receive(chain, topic, job.event, since, day), since

    message, since = context.patiently(receive)
    if message is None:
        which = f" for the logical date {day}" if day else f" sent since {since:%Y-%m-%d %H:%M %Z}" if since else ""
        reason = f"It waits for the event {job.event} on {job.topic}{which}"
        if context.state is None:
            say(context, reason)
        return Wait(LOOK_AGAIN, reason, state={})
    say(context, f"Received event {message.id}, sent at {message.sent_at.isoformat(' ', 'seconds')}")
    return Done({job.save_as: message.body})
