"""A workflow's history at a glance: the grid of jobs by runs, and how long they take."""

from datetime import timedelta
from functools import cache
from itertools import groupby
from statistics import median_low
from typing import Any
from urllib.parse import quote

from django.contrib.postgres.aggregates import ArrayAgg
from django.db.models import Count, F, FloatField, Func, Q
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from console import activity, charts, fields
from console.pages import Request, page
from console.templatetags.console import words
from console.times import round_span, span
from console.workflows.detail import frame
from runs.archive import reading
from runs.archive.models import AnyRun
from runs.models import JobRun
from runs.statuses import Status
from workflows import definitions
from workflows.models import Workflow

JOBS = 50
GRID_RUNS = 40
TREND_RUNS = 60
LABELS = 6
# A job is marked as slower only if it is so by both.
SLOWER, SLOWER_BY = 1.5, 1.0


@page
def grid(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path)
    before = fields.number(request, "before")
    found = activity.recent(workflow, GRID_RUNS + 1, **({"pk__lt": before} if before else {}))
    runs = found[:GRID_RUNS][::-1]
    names, cursor = _names(request, workflow)
    reading.open_all(runs)
    jobs = JobRun.planned.filter(run__in=[run.pk for run in runs], name__in=names).order_by()
    statuses = {(run, name): status for run, name, status in jobs.values_list("run", "name", "status")}
    lengths = [_length(run) for run in runs]
    longest = max(lengths, default=0) or 1
    days = groupby(f"{timezone.localtime(run.created_at):%-d %b}" for run in runs)
    context = {
        "runs": [
            (run, charts.percent(1 - max(took / longest, 0.06), 1)) for run, took in zip(runs, lengths, strict=True)
        ],
        "longest": timedelta(seconds=max(lengths, default=0)),
        "rows": [(name, _cells(name, runs, statuses)) for name in names],
        "days": [(day, len(list(columns))) for day, columns in days],
        "statuses": [status for status in Status.values if status in statuses.values()],
        "older": runs[0].pk if len(found) > GRID_RUNS else None,
        "next": cursor,
    }
    return render(request, "console/workflows/grid.html", frame(request, workflow) | context)


@page
def trends(request: Request, path: str) -> HttpResponse:
    workflow = definitions.find(request.user, path)
    runs = activity.recent(workflow, TREND_RUNS, status__in=[Status.SUCCEEDED, Status.FAILED])[::-1]
    good = [run.duration for run in runs if run.status == Status.SUCCEEDED and run.duration is not None]
    waits = [run.started_at - run.created_at for run in runs if run.started_at]
    usual = median_low(good) if good else None
    names, cursor = _names(request, workflow)
    context = {
        "count": len(runs),
        "succeeded": sum(run.status == Status.SUCCEEDED for run in runs),
        "median": usual,
        "slowest": max(good, default=None),
        "wait": median_low(waits) if waits else None,
        "chart": _chart(runs, usual),
        "jobs": _job_trends(runs, names),
        "next": cursor,
    }
    return render(request, "console/workflows/trends.html", frame(request, workflow) | context)


def _names(request: Request, workflow: Workflow) -> tuple[list[str], int | None]:
    """One page of the live version's jobs, and the cursor of the next."""
    jobs, start = workflow.document.jobs, max(fields.number(request, "cursor") or 0, 0)
    return [job.name for job in jobs[start : start + JOBS]], start + JOBS if len(jobs) > start + JOBS else None


def _length(run: AnyRun) -> float:
    return ((run.finished_at or timezone.now()) - run.started_at).total_seconds() if run.started_at else 0


def _cells(name: str, runs: list[AnyRun], statuses: dict[tuple[int, str], str]) -> str:
    job = quote(name, safe="")
    return mark_safe("".join(_cell(statuses.get((run.pk, name))).format(run=run.pk, job=job) for run in runs))


@cache
def _cell(status: str | None) -> str:
    """Escaped once, since a page has two thousand. The way for a keyboard is through the run, at the column's head."""
    if not status:
        return "<td></td>"
    markup = '<td><a class="cell {}" href="{}{{run}}/?job={{job}}" title="Run {{run}}: {}" tabindex="-1"></a></td>'
    return format_html(markup, status, reverse("runs"), words(status))


def _chart(runs: list[AnyRun], usual: timedelta | None) -> dict[str, Any]:
    ticks = charts.ticks(timedelta(seconds=max(map(_length, runs), default=0)), 4)
    top, places = ticks[-1].total_seconds(), max(len(runs), TREND_RUNS // 3)
    columns = []
    for at, run in enumerate(runs):
        height = max(_length(run), top / 60)
        columns.append({
            "href": reverse("run", args=[run.pk]),
            "title": f"Run {run.pk}: {run.status}, {span(run.duration)}",
            "x": charts.percent(at, places),
            "parts": [(run.status, charts.percent(top - height, top), charts.percent(height, top))],
        })  # fmt: skip
    return {
        "levels": [(charts.percent(top - tick.total_seconds(), top), round_span(tick)) for tick in ticks],
        "labels": [
            (charts.percent(at + 0.5, places), f"{timezone.localtime(runs[at].created_at):%-d %b %H:%M}")
            for at in range(0, len(runs), -(-places // LABELS))
        ],
        "step": charts.percent(1, places),
        "columns": columns,
        "mark": usual and charts.percent(top - usual.total_seconds(), top),
    }


def _job_trends(runs: list[AnyRun], names: list[str]) -> list[dict[str, Any]]:
    seconds = Func(F("finished_at") - F("started_at"), template="date_part('epoch', %(expressions)s)")
    seconds.output_field = FloatField()
    reading.open_all(runs)
    counted = JobRun.planned.filter(run__in=[run.pk for run in runs], name__in=names).order_by().values("name")
    rows: dict[str, Any] = {}
    for row in counted.annotate(
        took=ArrayAgg(seconds, filter=Q(status=Status.SUCCEEDED, started_at__isnull=False), order_by="run_id"),
        failed=Count("pk", filter=Q(status=Status.FAILED)),
        retried=Count("pk", filter=Q(attempts__gt=1)),
    ):
        rows[row["name"]] = {**row, "median": None, "latest": None}
        if took := row["took"]:
            usual, latest = median_low(took), took[-1]
            rows[row["name"]] |= {
                "line": charts.sparkline(took),
                "median": timedelta(seconds=usual),
                "latest": timedelta(seconds=latest),
                "slower": usual and latest > max(usual * SLOWER, usual + SLOWER_BY) and latest / usual,
            }
    return [rows[name] for name in names if name in rows]
