"""What a notification or a digest says, whichever way it travels."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from urllib.parse import quote
from zoneinfo import ZoneInfo

from django.conf import settings

from runs import logs
from runs.archive import moving, reading
from runs.models import JobRun
from runs.notifications.channels import TEST
from runs.notifications.models import GOOD_NEWS, Notification
from runs.statuses import Status

VERBS = {
    "failure": "failed",
    "success": "succeeded",
    "retry": "is retrying",
    "recovery": "recovered",
    "cancel": "was cancelled",
    "late": "is late",
    "test": "is being tested",
}
TAIL_LINES, TAIL_CHARACTERS = 30, 2500
LONGEST_LINE = 1000
DIGEST_LINES = 25


@dataclass
class Message:
    event: str  # of a digest, its last
    key: str  # the same for all that concerns one workflow
    subject: str
    link: str
    facts: dict[str, str]
    lines: list[str] = field(default_factory=list)  # of a digest
    log: str = ""
    count: int = 1

    @property
    def summary(self) -> str:
        facts = "\n".join(f"{label}: {value}" for label, value in self.facts.items())
        return "\n\n".join(filter(None, [facts, "\n".join(self.lines)]))

    @property
    def text(self) -> str:
        # Indented, so that no line of a log can pass for one of ours.
        log = "".join(f"\n    {line}" for line in self.log.splitlines())
        return "\n\n".join(filter(None, [self.summary, f"Link: {self.link}", log and f"The end of the log:{log}"]))

    @property
    def values(self) -> dict[str, str]:
        """What a webhook's body can name."""
        named = ("Workflow", "Run", "Job", "Cause", "Owner", "Runbook", "Environment")
        return {label.lower(): self.facts.get(label, "") for label in named} | {
            "event": self.event,
            "action": "resolve" if self.event in GOOD_NEWS else "trigger",
            "key": self.key,
            "subject": self.subject,
            "text": self.text,
            "log": self.log,
            "link": self.link,
            "count": str(self.count),
        }


def compose(rows: list[Notification]) -> Message:
    return _single(rows[0]) if len(rows) == 1 else _digest(rows)


def _single(row: Notification) -> Message:
    document = row.workflow.document if row.workflow else None
    run = reading.runs([row.run_id]).get(row.run_id) if row.run_id else None
    if run and run.archived:  # while the message waited, or before it was sent again
        moving.lend(run.pk)
    job = _job_at_fault(row)
    facts = {
        "Workflow": row.workflow and row.workflow.path,
        "Run": row.run_id,
        "Job": job and job.name,
        "Cause": row.cause,
        "Application": job and job.details.get("url"),
        "Logical time": run and run.dated and _time(run.logical_time),
        "Started": run and _time(run.started_at),
        "Finished": run and row.event != "retry" and _time(run.finished_at),
        "Owner": document and document.owner,
        "Runbook": document and document.runbook,
        "Rule": row.rule and row.rule.path,
        "Environment": settings.ENVIRONMENT,
    }
    return Message(
        row.event,
        f"hyperdrive-{settings.ENVIRONMENT or 'default'}-{'test' if row.channel.endswith(TEST) else row.workflow_id}",
        _subject(f"{_name(row)} {VERBS[row.event]}"),
        _link(row),
        {label: _line(str(value)) for label, value in facts.items() if value},
        log=_tail(job, row.attempt) if job else "",
    )


def _digest(rows: list[Notification]) -> Message:
    groups: dict[tuple[str, str], list[Notification]] = {}
    for row in rows:
        groups.setdefault((_name(row), row.event), []).append(row)
    # Bad news first, as only so many lines are shown.
    ordered = sorted(groups.items(), key=lambda group: group[0][1] in GOOD_NEWS)
    lines = []
    for (name, event), group in ordered[:DIGEST_LINES]:
        times, last = f" ({len(group):,} times)" if len(group) > 1 else "", group[-1]
        lines += [_line(f"- {name} {VERBS[event]}{times}{last.cause and ': '}{last.cause[:200]}"), f"  {_link(last)}"]
    if len(groups) > DIGEST_LINES:
        lines.append(f"- and {len(groups) - DIGEST_LINES:,} more")
    counts = ", ".join(f"{count:,} {event}" for event, count in Counter(row.event for row in rows).most_common())
    names = {name for name, _ in groups}
    if len(names) == 1:  # then the latest of them is told in full
        message = _single(rows[-1])
    else:
        facts = {"Environment": settings.ENVIRONMENT} if settings.ENVIRONMENT else {}
        message = Message(rows[-1].event, "hyperdrive-digest", "", f"{_origin()}/notifications/", facts)
    about = names.pop() if len(names) == 1 else f"{len(names):,} workflows"
    message.subject, message.lines, message.count = _subject(f"Digest of {about}: {counts}"), lines, len(rows)
    return message


def _job_at_fault(row: Notification) -> JobRun | None:
    if row.job_id:
        return JobRun.objects.filter(pk=row.job_id).first()
    if row.event != "failure" or not row.run_id:
        return None
    # A run that timed out has only cancelled jobs.
    begun = JobRun.objects.filter(run_id=row.run_id).order_by("finished_at")
    return begun.filter(status=Status.FAILED).first() or begun.filter(status=Status.CANCELLED, attempts__gt=0).first()


def _tail(job: JobRun, attempt: int | None) -> str:
    lines = logs.CONTROLS.sub("", logs.read(job, attempt, start=-4 * TAIL_CHARACTERS).text).strip().splitlines()
    return "\n".join(lines[-TAIL_LINES:])[-TAIL_CHARACTERS:]


def _name(row: Notification) -> str:
    return row.workflow.path if row.workflow else f"The rule {row.rule}"


def _subject(words: str) -> str:
    return _line(f"[{' '.join(filter(None, ['Hyperdrive', settings.ENVIRONMENT]))}] {words}")


def _link(row: Notification) -> str:
    if row.run_id:
        return f"{_origin()}/runs/{row.run_id}/"
    about = row.workflow or row.rule
    return f"{_origin()}/{about.kind}s/{quote(about.path)}/" if about else _origin()


def _origin() -> str:
    return str(settings.PUBLIC_URL or settings.LOCAL_URL)


def _line(text: str) -> str:
    return " ".join(logs.CONTROLS.sub("", text).split())[:LONGEST_LINE]


def _time(moment: datetime | None) -> str:
    return moment.astimezone(ZoneInfo(settings.DEFAULT_ZONE)).strftime("%Y-%m-%d %H:%M:%S %Z") if moment else ""
