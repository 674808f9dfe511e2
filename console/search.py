"""The search box in the header, which jumps to anything that the user may see."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from console import navigation
from console.pages import Request, page
from console.workflows.listing import matching
from hyperdrive.errors import NotFound
from hyperdrive.workspaces import access
from runs import control
from runs.events import topics
from runs.models import Pool
from sensors.models import Calendar
from workflows import components, definitions, job_templates, notification_rules
from workflows.catalog import Catalog

WORKFLOWS, OTHERS = 8, 3  # the most that are offered of a kind
MOST_WORDS = 10
IN_PROJECT, IN_WORKSPACE = ("project__workspace__name", "project__name"), ("workspace__name",)
CATALOGS: dict[str, Catalog[Any]] = {
    "file-code": job_templates.catalog,
    "boxes": components.catalog,
    "bell-ring": notification_rules.catalog,
}


class Match(NamedTuple):
    icon: str
    name: str
    note: str
    href: str


@page
def jump(request: Request) -> HttpResponse:
    """With `suggest`, the list under the box. Otherwise go to the one match, or to the one of that very name."""
    text = request.GET.get("q", "").strip()[:300]
    matches = list(_matches(request, text))
    if "suggest" in request.GET:
        return render(request, "parts/matches.html", {"matches": matches, "text": text})
    exact = [match for match in matches if match.name.casefold().lstrip("#") == text.casefold().lstrip("#")]
    if len(best := exact or matches) == 1:
        return redirect(best[0].href)
    return render(request, "console/search.html", {"matches": matches, "text": text})


def _matches(request: Request, text: str) -> Iterator[Match]:
    user, words = request.user, text.casefold().split()[:MOST_WORDS]
    yield from _run(user, text.removeprefix("#"))
    for section in navigation.sections(request):
        if all(f" {word}" in f" {section.label.casefold()}" for word in words):
            yield Match(section.icon, section.label, "Page", section.href)
    if not words:
        return
    # That very name first, then those that begin with it.
    rank = Case(When(name__iexact=text, then=0), When(name__istartswith=text, then=1), default=2)
    named = [Q(name__icontains=word) for word in text.split()[:MOST_WORDS]]

    def best(rows: QuerySet[Any], place: tuple[str, ...], most: int = OTHERS) -> list[tuple[int, str, str]]:
        """The id and name of each, and the path of where it is."""
        found = rows.order_by(rank, "name").values_list("pk", "name", *place)[:most]
        return [(pk, name, "/".join(around)) for pk, name, *around in found]

    workflows = best(matching(definitions.visible(user), text), IN_PROJECT, WORKFLOWS + 1)
    for _, name, place in workflows[:WORKFLOWS]:
        yield Match("workflow", name, place, reverse("workflow", args=[f"{place}/{name}"]))
    if len(workflows) > WORKFLOWS:
        yield Match("search", "All workflows that match", "", reverse("workflows", query={"q": text}))
    for icon, catalog in CATALOGS.items():
        kind = catalog.model.kind
        for _, name, place in best(catalog.visible(user).filter(*named), IN_PROJECT):
            yield Match(icon, name, f"{kind.title()} in {place}", reverse(kind, args=[f"{place}/{name}"]))
    projects, workspaces = access.projects(user), access.workspaces(user)
    for _, name, place in best(projects.filter(*named), IN_WORKSPACE):
        yield Match("folder", name, f"Project in {place}", reverse("workflows", query={"project": f"{place}/{name}"}))
    for _, name, _ in best(workspaces.filter(*named), ()):
        yield Match("layers", name, "Workspace", reverse("workspace", args=[name]))
    for pk, name, place in best(Pool.objects.filter(*named, workspace__in=workspaces), IN_WORKSPACE):
        yield Match("gauge", name, f"Pool in {place}", f"{reverse('pools')}#pool-{pk}")
    for _, name, place in best(topics.visible(user).filter(*named), IN_WORKSPACE):
        yield Match("radio", name, f"Topic in {place}", reverse("topic", args=[f"{place}/{name}"]))
    for _, name, place in best(Calendar.objects.filter(*named, project__in=projects), IN_PROJECT):
        yield Match("calendar-days", name, f"Calendar in {place}", reverse("calendars"))


def _run(user: User, number: str) -> Iterator[Match]:
    if not (number.isdecimal() and len(number) < 19):
        return
    try:
        run = control.find(user, int(number))
    except NotFound:
        return
    what = f"Run of {run.workflow.name}" if run.workflow else "Run"
    yield Match("play", f"#{run.pk}", f"{what}, {run.status}", reverse("run", args=[run.pk]))
