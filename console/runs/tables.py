"""A job's result tables: paged, sorted, charted and downloaded."""

import html
from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.safestring import mark_safe

from console import downloads, fields
from console.pages import Request, page
from console.runs import quick_chart
from console.runs.naming import job_in
from hyperdrive import cells
from hyperdrive.cells import Cell, Row
from runs import control
from runs.models import JobRun, Run
from runs.tables import reading

PAGE = 100
MOST_CELLS = 3000  # a wide table gets fewer rows to a page
LONGEST_SHOWN = 500


def table_rows(rows: Iterable[Row]) -> str:
    """As HTML. A template would take many times as long over thousands of cells."""
    return mark_safe("".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows))


def _cell(cell: Cell) -> str:
    if cell is None:
        return '<td class="null">NULL</td>'
    text = cells.text(cell[:LONGEST_SHOWN] if isinstance(cell, bytes) else cell)
    text = text if len(text) <= LONGEST_SHOWN else f"{text[:LONGEST_SHOWN]}\N{HORIZONTAL ELLIPSIS}"
    look = ' class="number"' if cells.is_number(cell) else ""
    return f"<td{look}>{html.escape(text.encode(errors='replace').decode())}</td>"


@page
def show(request: Request, run_id: int) -> HttpResponse:
    run, job = _job(request, run_id)
    return render(request, "tables/page.html", {"run": run, "job": job, **context(request, job)})


def context(request: Request, job: JobRun) -> dict[str, Any]:
    """What tables/result.html shows, as the request's query chooses."""
    if not (tables := reading.of_job(job)):
        return {}
    table = reading.choose(tables, fields.number(request, "statement"))
    found: dict[str, Any] = {"tables": tables, "table": table, "sortable": table.kept <= reading.MAX_SORTED}
    if kind := request.GET.get("chart"):
        rows = reading.page(table, 0, quick_chart.MOST_ROWS)
        x, y = (fields.number(request, axis) for axis in "xy")
        return found | {"chart": quick_chart.draw(kind, table.columns, rows, x, y)}
    size = max(min(PAGE, MOST_CELLS // max(len(table.columns), 1)), 5)
    start, sort = min(max(fields.number(request, "start") or 0, 0), table.kept), fields.number(request, "sort")
    rows = reading.page(table, start, size, sort)
    return found | {
        "rows": table_rows(rows),
        "columns": [
            {
                "name": name,
                "numeric": any(cells.is_number(row[at - 1]) for row in rows),
                "order": {at: "ascending", -at: "descending"}.get(sort or 0),
                "then": {at: -at, -at: None}.get(sort or 0, at),
            }
            for at, name in enumerate(table.columns, 1)
        ],
        "first": start + 1,
        "last": start + len(rows),
        "earlier": max(start - size, 0),
    }


@page
def download(request: Request, run_id: int) -> HttpResponseBase:
    run, job = _job(request, run_id)
    table = reading.find(job, fields.number(request, "statement"))
    form = request.GET.get("format", "csv")
    return downloads.sheet(reading.download(request.user, run, job, table, form), f"run-{run_id}-{job.name}", form)


def _job(request: Request, run_id: int) -> tuple[Run, JobRun]:
    run = control.find(request.user, run_id)
    return run, job_in(request, run)
