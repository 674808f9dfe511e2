"""The one path by which a workflow or a job template gets a version, and by which a version goes live.

Callers hold `locks.editing` for the project.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from hyperdrive import rows
from hyperdrive.errors import Conflict, Refused
from hyperdrive.workspaces import access, audit, rules, validation
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from workflows import activation, history, lookup, plans, project_files, releasing
from workflows.library import Shelf
from workflows.models import Component, Definition, Rule, Template, Version, Workflow
from workflows.spec import parsing, reading, writing
from workflows.spec.attachments import File, Offer
from workflows.spec.document import Document
from workflows.spec.parsing import Entry
from workflows.spec.reading import Reading

D = TypeVar("D", Workflow, Component, Template, Rule)

MAX_MESSAGE = 2000
MAX_COMMIT = 200


@dataclass(frozen=True)
class Options:
    message: str = ""
    commit: str = ""
    release: bool = True
    base: int | None = None  # the number of the version that was edited; 0 where none should exist yet
    deployed: bool = False  # it comes from files, through `apply`

    def __post_init__(self) -> None:
        for what, text, most in (("message", self.message, MAX_MESSAGE), ("commit label", self.commit, MAX_COMMIT)):
            if len(validation.storable(text, f"The {what}")) > most:
                raise Refused(f"A {what} has at most {most:,} characters.")


@dataclass(frozen=True)
class Saved(Generic[D]):
    definition: D
    created: bool
    changed: bool
    version: Version  # the one that now says what the document said
    previous: Version | None  # the one whose place it took

    @property
    def workflow(self) -> D:
        return self.definition


def require_writer(user: User, project: Project, role: Role, deployed: bool = False) -> None:
    access.require(user, project, role)
    rules.require_editable(project, deployed=deployed)


class Saver(Generic[D]):
    """Saves documents of one kind in one project. All that they have in common is asked for once."""

    def __init__(self, user: User, model: type[D], project: Project, options: Options) -> None:
        require_writer(user, project, Role.RELEASER if options.release else Role.EDITOR, options.deployed)
        self._user, self._options = user, options
        self._model: type[D] = model
        self._shelf = Shelf(project, draft=not options.release)
        self._held: dict[str, D] = {}

    def hold(self, entries: Iterable[Entry]) -> None:
        """Fetches and locks the rows of the documents that are saved next."""
        self._held = lookup.all_locked(self._model, self._shelf.project, filter(None, map(reading.name_of, entries)))

    def save(self, entry: Entry, files: Mapping[str, File] | None = None, like: Version | None = None) -> Saved[D]:
        """A workflow takes project files from `files`, and from the version that it is `like`, or its latest."""
        row = self._held.get(reading.name_of(entry) or "")
        return _save(self._user, self._model, self._shelf, row, entry, self._options, files, like)


def save(
    user: User, model: type[D], project: Project, entry: Entry, options: Options, like: Version | None = None
) -> Saved[D]:
    saver = Saver(user, model, project, options)
    saver.hold([entry])
    return saver.save(entry, like=like)


def _save(
    user: User,
    model: type[D],
    shelf: Shelf,
    row: D | None,
    entry: Entry,
    options: Options,
    files: Mapping[str, File] | None,
    like: Version | None,
) -> Saved[D]:
    project, created = shelf.project, row is None or row.deleted_at is not None
    current = [] if row is None or created else [version for version in (row.draft, row.version) if version]
    offer = project_files.of(like or next(iter(current), None), files)
    read, version = checked(model, shelf, entry, current, offer)
    if row and not (options.base and current and version == row.head):
        _require_base(row, options.base)
    first = row is None
    row = row or model(project=project, name=read.document.name)
    if created:
        _begin(row, read, options.release)

    previous = row.version if options.release else row.draft or row.version
    if version and version == row.version:
        # An editor who returns to the live text gives the draft up. A deploy of that text leaves it alone.
        if not row.draft or (options.release and options.base is None):
            return Saved(row, False, False, version, version)
        previous = row.draft
        discard(user, row)
        return Saved(row, False, True, version, previous)
    if version and not options.release:
        return Saved(row, False, False, version, version)

    if version is None:
        releasing.require_host_access(user, project, read)
        if files and isinstance(read.document, Document):
            project_files.store(read.document.attached, files)
        version = row.draft = add_version(user, row, entry, read, options, settings.DEFAULT_ZONE, first=first)
        if not row.version:
            row.description = read.document.description
            if isinstance(row, Template):
                row.job = read.meaning["job"]
    if options.release:
        releasing.release(user, row, read, rebuild_users=not options.deployed, first=first)
    else:
        row.save()
    return Saved(row, created, True, version, previous)


def discard(user: User, row: Definition) -> None:
    detail = {"version": row.head.number}
    row.draft = None
    row.save(update_fields=["draft"])
    audit.record(user, f"{row.kind}.discard", row.path, project=row.project, detail=detail)


def checked(
    model: type[D], shelf: Shelf, entry: Entry, current: list[Version], files: Offer
) -> tuple[Reading, Version | None]:
    """The checked document, and the one of the `current` versions that says the same, if any does."""
    check = partial(releasing.read, model, shelf, entry, files=files)
    if not entry.data.get("sensors"):
        read = check(settings.DEFAULT_ZONE)
        return read, next((version for version in current if _same(version, entry, read)), None)
    # What has not changed stays valid and keeps its zone, though its last date has passed or the setting has moved.
    for version in current:
        if _same(version, entry, read := check(version.zone, stored=True)):
            return read, version
    return check(settings.DEFAULT_ZONE), None


def _same(version: Version, entry: Entry, read: Reading) -> bool:
    if json.loads(version.meaning) != read.meaning:
        return False
    return entry.source in (None, version.source) or writing.comments(entry.source or "") == writing.comments(
        version.source
    )


def _require_base(row: Definition, base: int | None) -> None:
    if base is None:
        return
    if row.deleted_at:
        if base:
            raise Conflict(f"The {row.kind} {row.path} has been deleted in the meantime.")
    elif not base:
        raise Conflict(f"There is already a {row.kind} {row.path}.")
    elif base != row.head.number:
        raise history.Stale(row, row.versions.filter(number=base).first())


def _begin(row: Definition, read: Reading, release: bool) -> None:
    """A first save, or the first under a name that was deleted, which carries on that name's history."""
    row.deleted_at = row.version = row.draft = None
    if isinstance(row, Workflow) and isinstance(read.document, Document):
        # A release gives it its plan before the transaction ends, which is when the reference is checked.
        row.plan_id = (
            UUID(int=0) if release else plans.store(Document(name=row.name, project=row.project.path, jobs=()))
        )
        if not row.paused_by:
            row.__dict__.update(activation.ACTIVE)
            if not read.document.active:
                row.active, row.paused_at, row.pause_reason = False, timezone.now(), "It was saved as inactive."
    rows.save(row)


def add_version(
    user: User, row: Definition, entry: Entry, read: Reading, options: Options, zone: str, *, first: bool = False
) -> Version:
    source = writing.dump(entry.data) if entry.source is None else entry.source
    # The next edit starts from this text, so it must name the project that it went to.
    if reading.text_of(entry, "project") not in (None, row.project.path):
        source = writing.assign(source, {"project": row.project.path})
    parsing.check_size(source, entry.file, entry.line)
    latest = [] if first else rows.select(Version, f"{row.kind}_id = %(id)s ORDER BY number DESC LIMIT 1", id=row.pk)
    version = Version(
        **{row.kind: row},
        number=latest[0].number + 1 if latest else 1,
        source=source,
        written=json.dumps(read.written),
        meaning=json.dumps(read.meaning),
        zone=zone,
        author=user.get_username(),
        message=options.message,
        commit=options.commit,
    )
    rows.save(version)
    detail = {"version": version.number, "message": options.message, "commit": options.commit}
    given = {key: value for key, value in detail.items() if value}
    audit.record(user, f"{row.kind}.save", row.path, project=row.project, detail=given)
    return version
