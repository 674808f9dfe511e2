"""Archiving, restoring and deleting many runs: a request, which workers or its maker carry out chunk by chunk."""

import logging
from datetime import timedelta
from typing import Any, Self

from django.apps import apps
from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.db.models.functions import Now
from pydantic import BaseModel, ConfigDict, Field, model_validator

from hyperdrive import sql
from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from runs import bells, clock, control, filters
from runs.archive import moving, tables, unused
from runs.archive.models import Archival
from runs.models import Instance, Run
from runs.statuses import Status
from workflows.spec import durations

logger = logging.getLogger(__name__)

Action = Archival.Action
State = Archival.State
WHAT = "manage the archive"
QUEUE = "archive/"  # no queue of jobs can have this name
CHUNK_SIZE = 1000
MOVES = {Action.ARCHIVE: moving.archive, Action.RESTORE: moving.restore, Action.DELETE: moving.delete}

# One chunk at a time in the whole installation, so that history never takes more than one core from the jobs.
TAKE_TURN = sql.Statement("SELECT pg_advisory_xact_lock(hashtext('hyperdrive.archive'))")


class Ask(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    action: Action = Field(Action.ARCHIVE, description="`delete` takes only runs that are archived, and is final")
    older_than: str | None = Field(None, description="Runs that finished longer ago than this, such as 3mo; 0s for all")
    max_records: int | None = Field(None, ge=1, lt=2**62, description="Only so many runs, the oldest")
    chunk_size: int = Field(CHUNK_SIZE, ge=1, le=100_000, description="Runs in one transaction")

    @model_validator(mode="after")
    def _has_an_age(self) -> Self:
        if self.older_than is None and self.action != Action.RESTORE:
            raise ValueError("older_than is needed, such as 3mo, or 0s for all")
        return self


def age(text: str) -> timedelta:
    if (number := text.strip()).isdecimal():
        raise Refused(f"{number[:20]} needs a unit: d for days, mo for months, or m for minutes.")
    try:
        return durations.parse(text)
    except ValueError as error:
        raise Refused(f"{error}.") from None


def plan(user: User, ask: Ask, wanted: filters.RunFilter | None = None) -> Archival:
    """What `start` would do, unsaved."""
    access.require_administrator(user, WHAT)
    archival = Archival(
        action=ask.action,
        cut_off=None if ask.older_than is None else clock.now() - age(ask.older_than),
        wanted=wanted.model_dump(mode="json", exclude_defaults=True) if wanted else {},
        chunk_size=ask.chunk_size,
        created_by=user.get_username(),
    )
    runs = _runs(archival)
    found = (runs[: ask.max_records] if ask.max_records else runs).aggregate(total=Count("pk"), last=Max("pk"))
    archival.total, archival.last = found["total"], found["last"] or 0
    return archival


def start(user: User, ask: Ask, wanted: filters.RunFilter | None = None) -> Archival:
    return begin(user, plan(user, ask, wanted))


def begin(user: User, archival: Archival) -> Archival:
    with sql.atomic() as batch:
        archival.save()
        detail = {"archival": archival.pk, "runs": archival.total, "cut_off": archival.cut_off, **archival.wanted}
        audit.record(user, f"archive.{archival.action}", "runs", detail=detail, batch=batch)
        batch.on_commit(ring)
    return archival


def unarchive(user: User, run: Run) -> None:
    access.require(user, run.project, Role.OPERATOR)
    if not run.archived:
        raise Conflict(f"Run {run.pk} is not archived.")
    with sql.transaction() as batch:
        moving.revive(batch, run.pk)
        audit.record(user, "run.unarchive", f"run {run.pk}", project=run.project, detail={"run": run.pk}, batch=batch)


def visible(user: User) -> QuerySet[Archival]:
    access.require_administrator(user, WHAT)
    return Archival.objects.all()


def find(user: User, number: int) -> Archival:
    archivals = visible(user)
    if not 0 < number <= control.LARGEST_ID or not (archival := archivals.filter(pk=number).first()):
        raise NotFound(f"There is no archival {number}.")
    return archival


def cancel(user: User, number: int) -> Archival:
    """What has been moved stays moved."""
    find(user, number)
    with sql.atomic() as batch:
        if _end(number, State.CANCELLED, f"Cancelled by {user.get_username()}"):
            audit.record(user, "archive.cancel", "runs", detail={"archival": number}, batch=batch)
    return find(user, number)


def advance(user: User, number: int) -> Archival:
    """Do one chunk here and now, for when no worker does."""
    step(find(user, number).pk)
    return find(user, number)


def step(number: int) -> None:
    try:
        with sql.atomic() as batch:
            batch.add(TAKE_TURN)
            batch.send()
            if archival := Archival.objects.select_for_update().filter(pk=number, finished_at=None).first():
                _move_chunk(batch, archival)
    except (OperationalError, InterfaceError):
        raise
    except Exception as error:
        logger.exception("Archival %s failed", number)
        _end(number, State.FAILED, str(error).partition("\n")[0])


def has_workers() -> bool:
    return Instance.objects.alive().filter(role=Instance.Role.WORKER, draining=False).exists()


def ring() -> None:
    bells.ring(QUEUE)


def _move_chunk(batch: sql.Batch, archival: Archival) -> None:
    size = min(archival.chunk_size, archival.total - archival.done)
    ahead = _runs(archival).filter(pk__gt=archival.reached, pk__lte=archival.last)
    # A finished run that is locked is being rerun or reopened, and so is not one to archive.
    locked = ahead.select_for_update(skip_locked=archival.action == Action.ARCHIVE, of=["self"])
    if runs := list(locked.values_list("pk", flat=True)[:size]):
        MOVES[Action(archival.action)](batch, runs)
        batch.send()
        archival.reached, archival.done = runs[-1], archival.done + len(runs)
        archival.save(update_fields=["reached", "done"])
    if len(runs) < size or archival.done == archival.total:
        if archival.action == Action.DELETE:
            unused.delete_plans()
        _end(archival.pk, State.SUCCEEDED)


def _runs(archival: Archival) -> QuerySet[Any]:
    wanted = filters.RunFilter(**archival.wanted | {"archived": archival.action != Action.ARCHIVE})
    runs: QuerySet[Any] = filters.select(access.system_user(archival.created_by), wanted).order_by("pk")
    if archival.cut_off:
        runs = runs.filter(finished_at__lt=archival.cut_off)
    return _settled(runs) if archival.action == Action.ARCHIVE else runs


def _settled(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Without those that something under way still needs, such as the parent or subflows of a run that goes on."""
    for label, condition in tables.BLOCKING.items():
        runs = runs.exclude(pk__in=apps.get_model(label).objects.filter(condition, run__isnull=False).values("run"))
    going_on = Run.objects.filter(status__in=[Status.QUEUED, Status.RUNNING])
    runs = runs.exclude(pk__in=going_on.exclude(parent=None).values("parent"))
    return runs.filter(Q(parent=None) | ~Exists(going_on.filter(pk=OuterRef("parent"))), awaited=False)


def _end(number: int, state: State, reason: str = "") -> int:
    return Archival.objects.filter(pk=number, finished_at=None).update(state=state, reason=reason, finished_at=Now())
