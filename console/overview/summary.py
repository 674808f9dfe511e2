"""What is failing, under way and due next, for the overview and for a workspace's home."""

from typing import Any, TypeVar
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.db import connection
from django.db.models import Func, QuerySet, TextField

from console import activity
from hyperdrive.workspaces import access
from hyperdrive.workspaces.models import Workspace
from runs import control
from runs.models import Run
from runs.statuses import Status
from runs.triage import failures
from runs.triage.models import Failure
from sensors.models import Sensor

Rows = TypeVar("Rows", bound=QuerySet[Any])
SHOWN = 6
WORKFLOW_PATH = Func(
    "workflow__project__workspace__name",
    "workflow__project__name",
    "workflow__name",
    template="concat_ws('/', %(expressions)s)",
    output_field=TextField(),
)
COUNTED = 999  # a tile shows "999+" rather than count on


class Within:
    """All that a user may see, or the part of it in one workspace."""

    def __init__(self, user: User, workspace: Workspace | None) -> None:
        self.user, self.workspace = user, workspace
        self.name = workspace.name if workspace else None
        self.query = f"?{urlencode({'workspace': self.name})}" if workspace else ""
        # Found once and given as a list, they spare each of a dozen queries the look-up of the user's roles.
        self.projects = None
        if workspace or not access.is_administrator(user):
            seen = access.projects(user).filter(**{"workspace": workspace} if workspace else {})
            self.projects = list(seen.values_list("pk", flat=True))
        runs = control.visible(user).order_by("-pk")
        self.runs = self.narrow(runs) if workspace else runs
        self.failures = self.narrow(Failure.objects.all())
        self.sensors = self.narrow(Sensor.objects.filter(workflow__deleted_at=None), "workflow__project")

    def narrow(self, rows: Rows, project: str = "project") -> Rows:
        # No project has the id 0. With an empty list, Django would refuse to write the query.
        return rows if self.projects is None else rows.filter(**{f"{project}__in": self.projects or [0]})


def capped(count: int) -> int | str:
    return f"{COUNTED}+" if count > COUNTED else count


def counts(**named: QuerySet[Any]) -> dict[str, int | str]:
    """In one query, and with less work than Django's `count` of a slice takes to write."""
    queries = [rows.order_by().values("pk")[: COUNTED + 1].query.sql_with_params() for rows in named.values()]
    with connection.cursor() as cursor:
        columns = ", ".join(f"(SELECT count(*) FROM ({text}) found)" for text, _ in queries)
        cursor.execute(f"SELECT {columns}", [value for _, values in queries for value in values])
        return dict(zip(named, map(capped, cursor.fetchone()), strict=True))


def summary(within: Within, latest: int = 0) -> dict[str, Any]:
    """The context of overview/failures.html and overview/activity.html, with so many of the latest `runs`."""
    ids = within.runs.values_list("pk", flat=True)
    running, queued = (list(ids.filter(status=status)[: COUNTED + 1]) for status in (Status.RUNNING, Status.QUEUED))
    under_way, newest = (running + queued)[:SHOWN], list(ids[:latest])
    found = Run.objects.filter(pk__in=under_way + newest).select_related("workflow", "project__workspace")
    runs = {run.pk: run for run in activity.for_table(found)}
    due = within.sensors.filter(workflow__active=True, next_fire_at__isnull=False).order_by("next_fire_at")
    return {
        "counts": {"running": capped(len(running)), "queued": capped(len(queued))},
        "groups": failures.groups(within.failures, SHOWN, brief=True),
        "acknowledged": failures.notes(within.failures, SHOWN),
        "under_way": [runs[pk] for pk in under_way if pk in runs],
        "runs": [runs[pk] for pk in newest if pk in runs],
        "due": due.values("pk", "definition", "next_fire_at", "workflow__name", path=WORKFLOW_PATH)[:SHOWN],
        "operated": activity.operated(within.user),
        "within": within.query,
    }
