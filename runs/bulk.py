"""Acting on many at once: running several workflows, and acting on all runs that match a filter."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from datetime import datetime, timedelta
from itertools import groupby
from typing import Literal, NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from hyperdrive import sql
from hyperdrive.errors import Forbidden, Refused
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import check_reason
from runs import clock, control, filters
from runs.archive import reading
from runs.archive.models import AnyRun
from runs.filters import RunFilter
from runs.models import Run
from runs.statuses import Status
from runs.triage import failures
from runs.triage.models import Failure
from workflows import definitions
from workflows.models import Workflow

MOST_RUNS = 5000
FASTEST_PER_MINUTE = 60_000
SHOWN = 20
TOGETHER = 100

Action = Literal["rerun", "cancel", "acknowledge"]


class Preview(NamedTuple):
    count: int  # type: ignore[assignment]
    runs: list[Run]
    up_to: int | None  # pass it on, so that runs made after the preview are left alone


class Done(NamedTuple):
    runs: list[Run]
    refused: list[tuple[int, str]]
    past: int | None = None  # if some are left, the `Part.past` that goes on with them
    turn: datetime | None = None  # when the next rerun would begin


class Part(NamedTuple):
    """So many of the runs; for a rerun, after this id. A caller that shows progress takes them part by part."""

    most: int = MOST_RUNS
    past: int | None = None


WHOLE = Part()


def start(user: User, workflows: Iterable[Workflow]) -> list[Run]:
    """One run of each, with its default parameters: all or none."""
    distinct = sorted(set(workflows), key=lambda workflow: workflow.pk)  # the order in which they are locked
    if len(distinct) > settings.BULK_RUN_LIMIT:
        raise Refused(f"At most {settings.BULK_RUN_LIMIT} workflows can be run at once, not {len(distinct)}.")
    runs = []
    with transaction.atomic():
        for workflow in distinct:
            try:
                runs.append(control.start(user, workflow).run)
            except Refused as error:
                raise type(error)(f"{workflow.path}: {error}") from None
    return runs


def preview(user: User, action: Action, wanted: RunFilter) -> Preview:
    ids = _ids(user, action, wanted, None)
    return Preview(len(ids), list(_load(ids[:SHOWN]).order_by("-pk")), ids[0] if ids else None)


def pace(per_minute: int) -> timedelta:
    if not 1 <= per_minute <= FASTEST_PER_MINUTE:
        raise Refused(f"The throttle is 1 to {FASTEST_PER_MINUTE:,} runs a minute, not {per_minute}.")
    return timedelta(minutes=1) / per_minute


def rerun(
    user: User,
    wanted: RunFilter,
    *,
    up_to: int | None = None,
    per_minute: int = 60,
    current: bool = False,
    part: Part = WHOLE,
    turn: datetime | None = None,
) -> Done:
    """Rerun the failed and cancelled runs that have no rerun yet, oldest first.

    All exist at once, and begin spaced, from `turn` or from now.
    """
    gap, now = pace(per_minute), clock.now()
    due = max(turn or now, now)

    def one(run: Run) -> Run:
        nonlocal due
        new = control.rerun(user, run, current=current, not_before=due)
        due += gap
        return new

    ids = _ids(user, "rerun", wanted, up_to)[::-1]
    done = _each([pk for pk in ids if pk > (part.past or 0)], part.most, one)
    return done._replace(turn=due)


def cancel(user: User, wanted: RunFilter, *, up_to: int | None = None, reason: str = "", part: Part = WHOLE) -> Done:
    """A run that is cancelled matches no longer, so each part takes the first of those that are left."""
    check_reason(reason)
    ids = _in_cancelling_order(_ids(user, "cancel", wanted, up_to))
    return _each(ids, part.most, lambda run: control.cancel(user, run, reason), _waiting_together)


def acknowledge(user: User, wanted: RunFilter, *, note: str, up_to: int | None = None) -> Done:
    """The failures that are neither rerun nor acknowledged yet."""
    ids = failures.acknowledge_all(user, _ids(user, "acknowledge", wanted, up_to), note)
    return Done(list(Run.objects.filter(pk__in=ids).only("pk").order_by("-pk")), [])


def _ids(user: User, action: Action, wanted: RunFilter, up_to: int | None) -> list[int]:
    if wanted.archived:
        raise Refused(f"Archived runs cannot be chosen by filter to {action} them. Restore them first.")
    runs = filters.select(user, wanted).filter(project__in=_operated(user, wanted))
    if action == "cancel":
        runs = runs.filter(status__in=[Status.QUEUED, Status.RUNNING], stopping=False)
    elif action == "acknowledge":
        runs = runs.filter(pk__in=Failure.objects.unsettled().values("pk"))
    else:
        has_rerun = Exists(AnyRun.objects.filter(rerun_of=OuterRef("pk")))
        runs = runs.filter(~has_rerun, status__in=[Status.FAILED, Status.CANCELLED], workflow__isnull=False)
    if up_to is not None:
        runs = runs.filter(pk__lte=up_to)
    ids = list(runs.values_list("pk", flat=True)[: MOST_RUNS + 1])
    if len(ids) > MOST_RUNS:
        raise Refused(f"More than {MOST_RUNS:,} runs match. Narrow the filter, by time or by workflow.")
    return ids


def _in_cancelling_order(ids: list[int]) -> list[int]:
    """Those that wait go first, or they would begin in the place of a cancelled one.

    But a parent goes before its subflow, whose end would otherwise fail it and start its handlers of failure.
    """
    runs = list(Run.objects.filter(pk__in=ids).values_list("pk", "admitted_at", "parent"))
    parents = {parent for _, _, parent in runs}

    def rank(pk: int, admitted_at: datetime | None, parent: int | None) -> tuple[int, int]:
        if admitted_at:
            return 1 if pk in parents else 2, pk
        return 1 if parent else 0, pk

    return [pk for _, pk in sorted(rank(*run) for run in runs)]


def _waiting_together(run: Run) -> object:
    """Runs that share a commit, and so an announcement. An admission locks such a group in the same order, by id."""
    return run.pk if run.admitted_at or run.parent_id else (run.backlog, run.pk // TOGETHER)


def _operated(user: User, wanted: RunFilter) -> QuerySet[Project]:
    """A misspelt name or a missing role must not read as "nothing to do"."""
    if wanted.workflow:
        definitions.find(user, wanted.workflow, Role.OPERATOR, deleted=True)
    if wanted.project:
        access.find_project(user, wanted.project, Role.OPERATOR)
    projects = access.projects(user, Role.OPERATOR)
    if not projects.exists():
        raise Forbidden(f"This needs the {Role.OPERATOR.label} role, which you have on no project.")
    return projects


def _load(ids: list[int]) -> QuerySet[Run]:
    """Many runs share few workflows, which are read once."""
    return Run.objects.filter(pk__in=ids).prefetch_related(*reading.PLACES)


def _each(
    ids: list[int], most: int, act: Callable[[Run], Run], together: Callable[[Run], object] | None = None
) -> Done:
    """Neighbours with the same key from `together` are acted on in one transaction."""
    done = Done([], [], ids[most - 1] if len(ids) > most else None)
    runs = _load(ids[:most]).in_bulk()
    for _, group in groupby(filter(None, map(runs.get, ids[:most])), together):
        with sql.transaction() if together else nullcontext():
            for run in group:
                try:
                    done.runs.append(act(run))
                except Refused as error:
                    done.refused.append((run.pk, str(error)))
    return done
