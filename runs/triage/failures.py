"""Which workflows are failing, which failures share a cause, and acknowledging them."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.contrib.postgres.aggregates import ArrayAgg
from django.db import transaction
from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Now

from hyperdrive.errors import Conflict, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import check_reason
from runs.archive.models import AnyRun
from runs.models import Run
from runs.statuses import Status
from runs.triage.models import Failure, FailureQuerySet

OPEN_FOR = timedelta(days=7)
MOST_GROUPED = 5000  # the newest; as those are dealt with, older ones take their place
EXAMPLES = 3


class Group(NamedTuple):
    key: str
    reason: str  # of its newest run
    count: int  # type: ignore[assignment]
    workflows: int
    projects: list[int]
    first_at: datetime
    last_at: datetime
    runs: list[Run]  # the newest few


def visible(user: User, workspace: str | None = None, project: str | None = None) -> FailureQuerySet:
    rows = Failure.objects.all()
    if project:
        return rows.filter(project=access.find_project(user, project))
    if workspace:
        return rows.filter(project__in=access.projects(user).filter(workspace=access.find_workspace(user, workspace)))
    return rows if access.is_administrator(user) else rows.filter(project__in=access.projects(user))


def last_results(rows: FailureQuerySet) -> FailureQuerySet:
    """At most one for each workflow: its newest run that succeeded or failed, if that failed."""
    here = rows.filter(last=True, workflow__deleted_at=None, workflow__project=F("project"))
    return here.filter(run=_last_result())


def groups(rows: FailureQuerySet, most: int, *, brief: bool = False) -> list[Group]:
    """Of the unsettled ones, with the cause that struck last first. `brief` loads only what names their runs."""
    newest = Failure.objects.filter(pk__in=rows.unsettled().order_by("-pk").values("pk")[:MOST_GROUPED])
    counted = newest.values("group").annotate(
        count=Count("*"),
        workflows=Count("workflow", distinct=True),
        projects=ArrayAgg("project", distinct=True),
        first_at=Min("failed_at"),
        last_at=Max("failed_at"),
        ids=ArrayAgg("pk", order_by="-pk"),
    )
    found: list[Any] = list(counted.order_by("-last_at")[:most])
    examples = [pk for each in found for pk in each["ids"][:EXAMPLES]]
    loaded = Run.objects.select_related("workflow")
    loaded = (
        loaded.only("reason", "workflow__name") if brief else loaded.select_related("project__workspace").defer("event")
    )
    runs = loaded.in_bulk(examples)
    made = []
    for each in found:
        if shown := [runs[pk] for pk in each.pop("ids")[:EXAMPLES] if pk in runs]:  # it may have been archived
            made.append(Group(each.pop("group"), shown[0].reason, runs=shown, **each))
    return made


def notes(rows: FailureQuerySet, most: int) -> list[Any]:
    """The latest acknowledgements, each with the `count` of its runs, the `newest` of them and an `example` reason."""
    lately = rows.filter(acknowledged_at__gt=Now() - OPEN_FOR).order_by("-acknowledged_at").values("pk")
    acts = Failure.objects.filter(pk__in=lately[:MOST_GROUPED]).values("acknowledged_at", "acknowledged_by", "note")
    counted = acts.annotate(count=Count("*"), newest=Max("pk"), example=Max("reason"))
    return list(counted.order_by("-acknowledged_at")[:most])


def acknowledge(user: User, run: Run, note: str) -> None:
    """A second note replaces the first."""
    access.require(user, run.project, Role.OPERATOR)
    if not acknowledge_all(user, [run.pk], note):
        raise Conflict(f"Only a failed run of a workflow can be acknowledged, and run {run.pk} is not one.")


@transaction.atomic
def acknowledge_all(user: User, run_ids: Collection[int], note: str) -> list[int]:
    """Takes off the list those of these runs that have failed and that the user operates, and gives their ids."""
    if not (note := check_reason(note)):
        raise Refused("Write a note, so that others know what is being done.")
    rows = Failure.objects.filter(pk__in=run_ids, project__in=access.projects(user, Role.OPERATOR))
    taken = dict(rows.order_by("pk").select_for_update().values_list("pk", "project"))
    Failure.objects.filter(pk__in=taken).update(
        open=False, acknowledged_by=user.get_username(), acknowledged_at=Now(), note=note
    )
    for project in Project.objects.filter(pk__in=taken.values()).select_related("workspace"):
        detail = {"runs": [pk for pk, place in taken.items() if place == project.pk], "note": note}
        audit.record(user, "run.acknowledge", project.path, project=project, detail=detail)
    return list(taken)


def tidy() -> None:
    """Clear the flags that no longer hold."""
    _clear("last", Failure.objects.filter(last=True, run__lt=_last_result()))
    rerun = Exists(AnyRun.objects.filter(rerun_of=OuterRef("run_id")))
    _clear("open", Failure.objects.filter(rerun | Q(last=False, failed_at__lt=Now() - OPEN_FOR), open=True))


@transaction.atomic
def _clear(flag: str, rows: QuerySet[Failure]) -> None:
    # It never waits for a row, and so cannot deadlock with an acknowledgement or with another scheduler.
    Failure.objects.filter(pk__in=rows.select_for_update(skip_locked=True).values("pk")).update(**{flag: False})


def _last_result() -> Subquery:
    # The range is an equality in disguise. Given a plain one, PostgreSQL may walk all runs by id.
    runs = AnyRun.objects.filter(workflow__gte=OuterRef("workflow"), workflow__lte=OuterRef("workflow"))
    results = runs.filter(status__in=[Status.SUCCEEDED, Status.FAILED]).order_by("-workflow_id", "-pk")
    return Subquery(results.values("pk")[:1])
