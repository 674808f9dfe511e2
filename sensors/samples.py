"""What a sensor that is not saved yet would match, among what is there now. Nothing is stored, and nothing starts."""

import contextlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.contrib.auth.models import User

from hyperdrive.connectors.s3 import S3
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access, connections, rules
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from runs import control
from runs.events import messages as events
from runs.events import topics
from sensors import firing, listing, messages, previews
from workflows import definitions

SHOWN = 5
LONGEST_TEXT = 300
SECONDS = 10
S3_PAGES = 20
LAST_MESSAGES = 1000
LAST_RUNS, MOST_SOURCES = 100, 20


class Match(NamedTuple):
    at: datetime
    text: str


class Sample(NamedTuple):
    words: str
    matches: list[Match]  # the latest first


def take(user: User, project: Project, fields: object) -> Sample:
    access.require(user, project, Role.EDITOR)
    if (spec := previews.read(fields)) is None:
        raise Refused("Mend the sensor's fields first.")
    if spec.kind not in KINDS:
        raise Refused(f"A {spec.kind} sensor has nothing to look at.")
    words, matches = KINDS[spec.kind](user, project, spec)
    latest = sorted(matches, reverse=True)[:SHOWN]
    return Sample(words, [Match(at, firing.printable(text[:LONGEST_TEXT])) for at, text in latest])


def _require_reach(user: User, project: Project) -> None:
    """Looking outside tells what the released sensor would, so it takes what releasing it alone takes."""
    access.require(user, project, Role.RELEASER)
    rules.require_open(project)
    if project.separate_releaser:
        raise Forbidden(f"In {project.path} only a released sensor looks at files and topics.")


def _files(user: User, project: Project, spec: Any) -> Sample:
    _require_reach(user, project)
    if spec.connection:
        connector = connections.reveal(project.pk, spec.connection, "s3")
        assert isinstance(connector, S3)
        try:
            files = listing.s3(spec.path, connector, S3_PAGES)
        except Exception as error:  # boto3 has several families
            raise Refused(firing.cause(error)) from None
    else:
        rules.require_host_access(user, project, "name a local path")
        files = listing.local_within(spec.path, project.os_user, SECONDS)
    words = "1 file matches now." if len(files) == 1 else f"{len(files):,} files match now."
    if files:
        words += " Each gets a run." if spec.start == "earliest" else " Only new and rewritten ones get a run."
    return Sample(words, [Match(datetime.fromtimestamp(file.modified, UTC), file.path) for file in files[-SHOWN:]])


def _messages(user: User, project: Project, spec: Any) -> Sample:
    from sensors.kafka.topic import Topic, config_for

    _require_reach(user, project)
    matches, read, unreadable = [], 0, 0
    with contextlib.closing(Topic(config_for(project.pk, spec), spec.topic)) as topic:
        topic.connect()
        survey = topic.survey()
        share = max(LAST_MESSAGES // len(survey.high), 1)
        starts = {number: max(survey.low[number], end - share) for number, end in survey.high.items()}
        for message in topic.between(starts, survey.high, SECONDS):
            read += 1
            try:
                if messages.matches(messages.read(message.value), spec.conditions):
                    text = (message.value or b"")[:LONGEST_TEXT].decode(errors="ignore")
                    matches.append(Match(message.moment, text))
            except Refused:
                unreadable += 1
    words = f"Of the last {read:,} messages, {len(matches):,} match" if read else "The topic holds no message"
    return Sample(words + (f", and {unreadable:,} cannot be read as JSON." if unreadable else "."), matches)


def _events(user: User, project: Project, spec: Any) -> Sample:
    topic = topics.find(user, spec.topic if "/" in spec.topic else f"{project.workspace.name}/{spec.topic}")
    sent = events.history(user, topic).filter(event=spec.event).order_by("-sent_at")[:SHOWN]
    matches = [Match(each.sent_at, each.body or f"For {each.day}") for each in sent]
    return Sample("The latest such events." if matches else "No such event has been sent.", matches)


def _runs(user: User, project: Project, spec: Any) -> Sample:
    def ended(path: str) -> Iterator[Match]:
        runs = control.visible(user).filter(workflow=definitions.find(user, path)).order_by("-id")
        for run in runs.only("status", "quiet", "finished_at")[:LAST_RUNS]:
            if run.finished_at and run.status in spec.status and not run.quiet:
                yield Match(run.finished_at, f"Run {run.pk} of {path} {run.status}")

    matches = [match for path in spec.sources(project.path)[:MOST_SOURCES] for match in ended(path)]
    return Sample("The latest runs that ended so." if matches else "No recent run has ended so.", matches)


KINDS: dict[str, Callable[[User, Project, Any], Sample]] = {
    "file": _files,
    "kafka": _messages,
    "event": _events,
    "workflow": _runs,
}
