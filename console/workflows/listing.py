"""The workflow list."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BigIntegerField, F, Func, Min, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Coalesce, Concat
from django.http import HttpResponse
from django.shortcuts import render

from console import activity, fields, paging, scope
from console.pages import Request, page
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.models import Run
from runs.triage import failures
from runs.triage.models import Failure
from sensors.models import Sensor
from workflows import definitions
from workflows.models import Workflow

RECENT_RUNS = 14
LATELY = 1000
NEVER = 10**17
STATES: dict[str, Callable[[QuerySet[Workflow]], QuerySet[Workflow]]] = {
    "active": lambda rows: rows.filter(active=True, version__isnull=False),
    "paused": lambda rows: rows.filter(active=False),
    "failing": lambda rows: rows.filter(pk__in=failures.last_results(Failure.objects.all()).values("workflow")),
    "draft": lambda rows: rows.filter(draft__isnull=False),
    "deleted": lambda rows: rows,
}
_NEXT_FIRE = Min("sensors__next_fire_at")
# Each is a whole number, and the least comes first. Looking in the archive too would double the time of the first.
SORTS = {
    "run": ("Last run", -Subquery(activity.newest_runs(F("pk"), Run)[:1], BigIntegerField())),
    "next": (
        "Next fire",
        Func(_NEXT_FIRE, template="date_part('epoch', %(expressions)s)::bigint", output_field=BigIntegerField()),
    ),
    "changed": ("Last changed", -Coalesce("draft_id", "version_id", output_field=BigIntegerField())),
}


def matching(workflows: QuerySet[Workflow], text: str) -> QuerySet[Workflow]:
    """Those that have each word in their name, owner or description, or as a tag."""
    for word in text.split()[:10]:
        named = Q(name__icontains=word) | Q(owner__icontains=word) | Q(description__icontains=word)
        workflows = workflows.filter(named | Q(tags__contains=[word]))
    return workflows


@page
def listing(request: Request) -> HttpResponse:
    user = request.user
    projects = fields.project_paths(user)
    filters = fields.filters(
        request,
        q=fields.text("Search", hint="Name or description"),
        project=fields.choice("Project", projects, blank="All"),
        state=fields.choice("State", {state: state.title() for state in STATES}, blank="Any"),
        owner=fields.text("Owner"),
        tag=fields.text("Tag"),
        sort=fields.choice("Sort by", {name: label for name, (label, _) in SORTS.items()}, blank="Name"),
        workspace=fields.hidden(),
    )
    chosen = scope.narrow(request, filters)
    sort = chosen.pop("sort", "")
    found, cursor = _page(request, _select(user, **chosen), sort) if filters.is_valid() else ([], None)
    context = {
        "filters": filters,
        "workflows": found,
        "rows": _with_sensors(found),
        "next": cursor,
        "narrowed": chosen.get("workspace"),
        "has_projects": bool(projects),
        "operated": activity.operated(user),
        "may_edit": access.projects(user, Role.EDITOR).exists(),
    }
    return render(request, "console/workflows/list.html", context)


def _select(
    user: User, q: str = "", project: str = "", workspace: str = "", state: str = "", owner: str = "", tag: str = ""
) -> QuerySet[Workflow]:
    rows = matching(definitions.visible(user, deleted=state == "deleted"), q)
    if project:
        rows = rows.filter(project=access.find_project(user, project))
    if workspace:
        rows = rows.filter(project__workspace=access.find_workspace(user, workspace))
    if owner:
        rows = rows.filter(owner__icontains=owner)
    if tag:
        rows = rows.filter(tags__contains=[tag])
    return STATES[state](rows) if state else rows


def _page(request: Request, rows: QuerySet[Workflow], sort: str) -> tuple[list[Workflow], str | None]:
    bars = activity.newest_runs(Concat("pk", Value(" "), "status", output_field=TextField()))[:RECENT_RUNS]
    if not sort:
        return paging.by_name(request, rows.annotate(recent=ArraySubquery(bars)))
    keyed: Any = rows.values("pk").annotate(key=Coalesce(SORTS[sort][1], NEVER, output_field=BigIntegerField()))
    lately = Run.objects.order_by("-pk")
    if cursor := request.GET.get("cursor"):
        pk, key = (fields.whole(part, "The cursor") for part in cursor.partition("/")[::2])
        keyed, lately = keyed.filter(key__gte=key).exclude(key=key, pk__lte=pk), lately.filter(pk__lte=-key)
    keyed = keyed.order_by("key", "pk").values_list("pk", "key")
    keys = []
    if sort == "run":
        # The workflows of the latest runs mostly fill the page, which spares a look at all the others.
        keys = list(keyed.filter(pk__in=lately.values("workflow")[:LATELY])[: paging.PAGE + 1])
    if len(keys) <= paging.PAGE or keys[-1][1] == NEVER:
        keys = list(keyed[: paging.PAGE + 1])
    ids = [pk for pk, _ in keys[: paging.PAGE]]
    found = rows.annotate(recent=ArraySubquery(bars)).in_bulk(ids)
    cursor = "{}/{}".format(*keys[paging.PAGE - 1]) if len(keys) > paging.PAGE else None
    return [found[pk] for pk in ids if pk in found], cursor


def _with_sensors(workflows: list[Workflow]) -> list[tuple[Workflow, list[Any]]]:
    """A prefetch would make a query set for each workflow, and a model for each sensor."""
    own = defaultdict(list)
    rows = Sensor.objects.filter(workflow__in=[each.pk for each in workflows])
    for sensor in rows.values_list("workflow_id", "definition", "next_fire_at", named=True):
        own[sensor.workflow_id].append(sensor)
    return [(each, own[each.pk]) for each in workflows]
