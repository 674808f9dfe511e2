"""The overview, and the whole list of failures."""

from collections import Counter
from typing import Any, NamedTuple

from django.db.models import TextField
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from console import activity, scope
from console.overview import throughput
from console.overview.summary import SHOWN, WORKFLOW_PATH, Within, counts, summary
from console.pages import Request, page
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs.approvals import deciding
from runs.models import Instance
from runs.triage import failures
from sensors import status as sensors
from sensors.deadlines import late
from workflows.models import Workflow

GROUPS = 50


class Tile(NamedTuple):
    label: str
    icon: str
    tone: str
    number: int | str
    href: str
    urgent: bool = False


class Part(NamedTuple):
    name: str
    state: str
    tone: str
    href: str = ""


@page
def overview(request: Request) -> HttpResponse:
    user, within = request.user, Within(request.user, scope.workspace(request))
    workflows = within.narrow(Workflow.objects.filter(deleted_at=None))
    overdue = within.narrow(late.visible(user), "workflow__project")
    asked = within.narrow(deciding.inbox(user), "run__project").order_by("asked_at")
    alive = list(Instance.objects.alive())
    context = summary(within, SHOWN)
    found = context["counts"] = context["counts"] | counts(
        failing=failures.last_results(within.failures),
        late=overdue,
        asked=asked,
        paused=workflows.filter(active=False),
        broken=sensors.narrowed(within.sensors, None, failing=True),
    )
    if found["late"]:
        context["late"] = overdue.values("pk", "run_id", "words", "at", "workflow__name", path=WORKFLOW_PATH)[:SHOWN]
    if found["asked"]:
        shown = "pk", "run_id", "question", "asked_at", "job__name", "job__item"
        title = Coalesce("run__workflow__name", "run__title", output_field=TextField())
        context["approvals"] = asked.values(*shown, title=title)[:SHOWN]
    of_runs, of_workflows = f"{reverse('runs')}?status=", f"{reverse('workflows')}?state="
    context |= {
        "tiles": [
            Tile("Failing workflows", "circle-x", "failed", found["failing"], f"{of_workflows}failing", True),
            Tile("Late", "alarm-clock", "warning", found["late"], reverse("late"), True),
            Tile("Waiting for a person", "stamp", "waiting", found["asked"], reverse("approvals"), True),
            Tile("Running", "loader-circle", "running", found["running"], f"{of_runs}running"),
            Tile("Queued", "circle-ellipsis", "queued", found["queued"], f"{of_runs}queued"),
            Tile("Paused", "pause", "neutral", found["paused"], f"{of_workflows}paused"),
        ],
        "chart": throughput.chart(within.runs, within.name),
        "health": _health(within, alive, found["broken"]),
        "absent": sorted(set(Instance.Role.values) - {each.role for each in alive}),
        "narrowed": within.name,
        "has_projects": within.projects != [] or access.projects(user).exists(),
        "has_workflows": context["runs"] or workflows.exists(),
        "may_edit": access.projects(user, Role.EDITOR).exists,
    }
    return render(request, "console/home.html", context)


@page
def all_failures(request: Request) -> HttpResponse:
    named = request.GET.get("workspace")
    within = Within(request.user, access.find_workspace(request.user, named) if named else scope.workspace(request))
    groups = failures.groups(within.failures, GROUPS + 1, brief=True)
    context: dict[str, Any] = {
        "groups": groups[:GROUPS],
        "more": len(groups) > GROUPS,
        "acknowledged": failures.notes(within.failures, GROUPS // 2),
        "operated": activity.operated(request.user),
        "within": within.query,
        "narrowed": within.name,
    }
    return render(request, "console/overview/all_failures.html", context)


def _health(within: Within, alive: list[Instance], broken: int | str) -> list[Part]:
    """How many processes there are, and how busy, is an administrator's business."""
    roles = Counter(each.role for each in alive)
    states = dict.fromkeys(roles, "up")
    href = ""
    if access.is_administrator(within.user):
        workers = [each for each in alive if each.role == Instance.Role.WORKER]
        busy = f"{sum(each.busy for each in workers)} of {sum(each.slots for each in workers)} slots busy"
        states = {role: busy if role == Instance.Role.WORKER else f"{number} up" for role, number in roles.items()}
        href = reverse("instances")
    return [
        *(
            Part(f"{role.label}s", states.get(role, "down"), "success" if roles[role] else "error", href)
            for role in Instance.Role
        ),
        Part("Sensors", f"{broken} failing", "error", f"{reverse('sensors')}?state=failing")
        if broken
        else Part("Sensors", "none failing", "success", reverse("sensors")),
    ]
