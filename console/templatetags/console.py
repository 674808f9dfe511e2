"""How icons, statuses, times and the header are written on every page."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any, cast
from urllib.parse import urlencode

from django import template
from django.conf import settings
from django.template import defaultfilters
from django.template.defaultfilters import stringfilter
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html, json_script
from django.utils.safestring import mark_safe

from console import navigation, times
from console.pages import Request
from runs.models import JobRun, Run
from runs.statuses import Status
from sensors.models import Sensor
from workflows.models import Definition
from workflows.spec.diffs import Difference
from workflows.spec.document import Document

register = template.Library()

STATUS_ICONS: dict[str, str] = {
    Status.PENDING: "circle-dashed",
    Status.QUEUED: "circle-ellipsis",
    Status.WAITING: "hourglass",
    Status.RUNNING: "loader-circle",
    Status.SUCCEEDED: "circle-check",
    Status.FAILED: "circle-x",
    Status.UPSTREAM_FAILED: "triangle-alert",
    Status.CANCELLED: "ban",
    Status.SKIPPED: "circle-arrow-right",
    Status.LOST: "unplug",
}
KIND_ICONS = {
    "approval": "stamp",
    "data_check": "list-checks",
    "email": "mail",
    "http": "globe",
    "ingest": "import",
    "nifi": "waypoints",
    "noop": "circle-dot",
    "receive_event": "inbox",
    "send_event": "send",
    "shell": "terminal",
    "spark": "sparkles",
    "sql": "database",
    "subflow": "workflow",
    "wait": "clock",
}
AROUND = 100
SPRITE = "vendor/lucide/icons.svg"


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static(SPRITE), name)


@register.filter
def words(status: str) -> str:
    return status.replace("_", " ").capitalize()


@register.simple_tag
@cache
def badge(status: str) -> str:
    return format_html('<span class="badge {}">{}{}</span>', status, icon(STATUS_ICONS[status]), words(status))


@register.simple_tag
@cache
def dot(status: str) -> str:
    """A status as its icon alone."""
    markup = '<span class="toned {0}" role="img" title="{1}" aria-label="{1}">{2}</span>'
    return format_html(markup, status, words(status), icon(STATUS_ICONS[status]))


@register.simple_tag
def strip(runs: list[str | None]) -> str:
    """Recent runs, given newest first as "ID STATUS", as bars with the newest on the right."""
    bars = [_bar(status).replace("{id}", number) for number, status in map(str.split, filter(None, runs[::-1]))]
    return mark_safe(f'<div class="strip">{"".join(bars)}</div>')


@cache
def _bar(status: str) -> str:
    """Escaped once, since a page has a thousand."""
    markup = '<a class="{}" href="{}{{id}}/" title="Run {{id}}: {}" tabindex="-1"></a>'
    return format_html(markup, status, reverse("runs"), words(status))


@register.simple_tag
def link(definition: Definition, page: str = "") -> str:
    """The address of one of the pages that workflows and job templates both have."""
    return reverse(f"{definition.kind}_{page}" if page else definition.kind, args=[definition.path])


@register.simple_tag
def live(seconds: float) -> str:
    """The attributes of the part of a page that refreshes itself from the page's own address."""
    return format_html(
        'id="live" data-every="{}" hx-get="" hx-trigger="refresh" hx-select="#live" hx-swap="morph" '
        'hx-sync="this:drop"',
        seconds,
    )


@register.inclusion_tag("parts/header.html", takes_context=True)
def header(context: template.RequestContext) -> dict[str, Any]:
    return navigation.header(cast(Request, context.request))


@register.simple_tag
@cache
def kind_template(kind: str) -> str:
    """The name of the template with which a job kind adds to its job's panel, if it has one."""
    name = f"kinds/{kind}.html"
    return name if (settings.ASSETS / "templates" / name).exists() else ""


@register.simple_tag
def graph_data(document: Document) -> str:
    """What static/js/graph.js draws."""
    place = {job.name: at for at, job in enumerate(document.jobs)}
    return nodes_data(
        [
            {
                "name": job.name,
                "note": job.kind,
                "icon": KIND_ICONS.get(job.kind, "file-code"),
                "needs": [place[need] for need in job.needs],
            }
            for job in document.jobs
        ]
    )


@register.simple_tag
def nodes_data(nodes: list[dict[str, Any]]) -> str:
    return json_script({"jobs": nodes, "icons": STATUS_ICONS, "sprite": static(SPRITE)}, "graph-data")


@register.filter
def title_of(run: Run) -> str:
    return run.workflow.name if run.workflow else run.title


@register.filter
def job_query(job: JobRun) -> str:
    """How an address names a job, or an item of one."""
    return urlencode({"job": job.name} | ({"item": str(job.item)} if job.item else {}))


@register.simple_tag(takes_context=True)
def without_job(context: template.RequestContext) -> str:
    """The page's query without what belongs to the chosen job, for a `job_query` to follow."""
    query = context.request.GET.copy()
    for name in "job", "item", "attempt", "after", "of_status":
        query.pop(name, None)
    return f"?{query.urlencode()}&" if query else "?"


@register.filter
def meets(some: Iterable[object], others: set[object]) -> bool:
    return not others.isdisjoint(some)


@register.filter
def plain(value: object) -> str:
    """Text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


@register.filter
def indented(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def narrowed_down(change: Difference) -> dict[str, str]:
    """The words that differ, with a little of the `start` and the `end` that both texts share."""
    old, new = (re.findall(r"\w+|\W", text or "") for text in (change.before, change.after))
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start, end = "".join(old[:head]), "".join(old[len(old) - tail :])
    return {
        "start": start if len(start) <= AROUND else f"…{start[-AROUND:]}",
        "before": "".join(old[head : len(old) - tail]),
        "after": "".join(new[head : len(new) - tail]),
        "end": end if len(end) <= AROUND else f"{end[:AROUND]}…",
    }


def _shared(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """A template's `mapping.items` would give the value of a key that someone named "items"."""
    return list(mapping.items())


@register.filter
@lru_cache(maxsize=1024)
def in_words(definition: str) -> str:
    """What a sensor of this definition waits for."""
    return str(Sensor(definition=definition).spec.describe())


@register.filter
def soonest(sensors: Iterable[Sensor]) -> datetime | None:
    return min((sensor.next_fire_at for sensor in sensors if sensor.next_fire_at), default=None)


@register.filter(is_safe=True)
@stringfilter
def truncatechars(text: str, most: int) -> str:
    """Django's own looks up every character of a text, even of one that is short enough."""
    return text if len(text) <= most else defaultfilters.truncatechars(text, most)


for wording in times.span, times.round_span, times.took, times.when, times.ago:
    register.filter(wording)
