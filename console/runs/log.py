"""A job's log: followed piece by piece, searched, or downloaded whole."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from console import downloads, fields
from console.pages import Request, page
from console.runs.naming import job_in
from hyperdrive.errors import NotFound
from runs import control, logs
from runs.archive.reading import steady
from runs.models import JobRun

PIECE = 128 * 1024
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
MOST_MATCHES = 200
AROUND = 200  # characters of a line on each side of a match


class Match(NamedTuple):
    line: int
    before: str
    text: str
    after: str


def last_lines(job: JobRun) -> str:
    text = _plain(logs.read(job, start=-2000).text)
    return "\n".join(text.rstrip().splitlines()[-8:])


@page
@steady
def follow(request: Request, run_id: int) -> HttpResponse:
    """The next piece, and the element that asks for the one after it. With no start, the log's end."""
    job, attempt = _attempt(request, run_id)
    # Asked before reading, so that what a job prints as it ends cannot fall between the two.
    ended = not job.tries.filter(number=attempt, finished_at=None).exists()
    start = fields.number(request, "start")
    piece = logs.read(job, attempt, -PIECE if start is None else start, PIECE)
    if start == piece.end and not ended:
        return HttpResponse(status=204)
    context = {
        "job": job,
        "attempt": attempt,
        "text": piece.text,
        "end": piece.end,
        "ended": ended,
        "more": not ended or (start is not None and piece.end > start),
        "shortened": start is None and piece.end > PIECE,
    }
    return render(request, "console/runs/log.html", context)


@page
@steady
def search(request: Request, run_id: int) -> HttpResponse:
    """The lines of the whole log that hold a text, in any letter case."""
    job, attempt = _attempt(request, run_id)
    if not (wanted := request.GET.get("find", "")[:AROUND]):
        return HttpResponse()
    matches = list(islice(_matches(_plain(logs.read(job, attempt).text), wanted), MOST_MATCHES + 1))
    context = {"matches": matches[:MOST_MATCHES], "more": len(matches) > MOST_MATCHES, "wanted": wanted}
    return render(request, "console/runs/log_matches.html", context)


def _matches(text: str, wanted: str) -> Iterator[Match]:
    line, position = 1, 0
    for found in re.finditer(f"({re.escape(wanted)})(.*)", text, re.IGNORECASE):
        start = found.start()
        line, position = line + text.count("\n", position, start), start
        yield Match(line, text[max(start - AROUND, 0) : start].rpartition("\n")[2], found[1], found[2][:AROUND])


def _plain(text: str) -> str:
    return TERMINAL_CODES.sub("", text)


@page
def whole(request: Request, run_id: int) -> HttpResponseBase:
    job, attempt = _attempt(request, run_id)
    control.record_download(request.user, job, attempt)
    return downloads.text(_pieces(job, attempt), f"run-{run_id}-{job.name}-{attempt}.log")


def _pieces(job: JobRun, attempt: int) -> Iterator[str]:
    start = 0
    while (piece := logs.read(job, attempt, start, 8 * PIECE)).end > start:
        yield piece.text
        start = piece.end


def _attempt(request: Request, run_id: int) -> tuple[JobRun, int]:
    job = job_in(request, control.find(request.user, run_id))
    attempt = fields.number(request, "attempt") or job.attempts
    if not 1 <= attempt <= job.attempts:
        raise NotFound(f"The job {job.name} has no attempt {attempt or 'yet'}.")
    return job, attempt
