"""A run's jobs along its time: how long each was queued, its attempts, and the chain that decided the run's length."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from console import charts
from runs.models import Attempt, JobRun, Run
from runs.statuses import Status
from workflows.spec.document import Document

ATTEMPTS = 20  # the latest of each job are drawn


class Bar(NamedTuple):
    tone: str
    what: str
    length: timedelta
    x: str
    width: str


class Timeline:
    def __init__(self, run: Run, document: Document) -> None:
        self.start, self.end = run.created_at, run.finished_at or timezone.now()
        self.admitted = run.admitted_at
        self.whole = max(self.end - self.start, timedelta(milliseconds=1))
        self.needs = {job.name: job.needs for job in document.jobs}
        jobs = run.jobs.order_by().values_list("name", "status", "started_at", "finished_at")
        self.statuses = {name: status for name, status, _, _ in jobs}
        self.ends = {name: end for name, _, _, end in jobs if end}
        self.critical = critical_path(self.needs, {name: (start, end) for name, _, start, end in jobs}, self.end)
        self.ticks = [(self._percent(tick), tick) for tick in charts.ticks(self.whole)[:-1]]

    def rows(self, jobs: Sequence[JobRun]) -> list[dict[str, Any]]:
        attempts = defaultdict(list)
        for attempt in Attempt.objects.filter(job__in=jobs).defer("reason"):
            attempts[attempt.job_id].append(attempt)
        return [self._row(job, attempts[job.pk]) for job in jobs]

    def _row(self, job: JobRun, attempts: list[Attempt]) -> dict[str, Any]:
        bars = [
            self._bar(each.status, f"Attempt {each.number}, {each.status}", each.started_at, each.finished_at)
            for each in attempts[-ATTEMPTS:]
        ]
        if job.started_at and not attempts:  # those of a job with for_each are its items'
            bars = [self._bar(job.status, job.status.capitalize(), job.started_at, job.finished_at)]
        began = job.started_at or (self.end if job.status == Status.QUEUED else None)
        queued = None
        if began and self.admitted:
            # A job's own `queued_at` is of its latest retry or wake-up. It was first ready when its needs had ended.
            ends = (self.ends[need] for need in self.needs[job.name] if self.ends.get(need, began) < began)
            ready = min(max([self.admitted, *ends]), began)
            queued = began - ready
            bars.insert(0, self._bar("queue", "Queued", ready, began))
        return {"job": job, "bars": bars, "queued": queued, "critical": job.name in self.critical}

    def _bar(self, tone: str, what: str, start: datetime | None, end: datetime | None) -> Bar:
        assert start
        length = (end or self.end) - start
        width = max(length, self.whole / 300 * (tone != "queue"))
        return Bar(tone, what, length, self._percent(min(start - self.start, self.whole - width)), self._percent(width))

    def _percent(self, length: timedelta) -> str:
        return f"{max(100 * (length / self.whole), 0):.2f}%"


def critical_path(
    needs: Mapping[str, Sequence[str]], spans: Mapping[str, tuple[datetime | None, datetime | None]], now: datetime
) -> list[str]:
    """Back from the job that ended last, each time to the need that it had to wait for longest."""
    ran = {name: end or now for name, (start, end) in spans.items() if start}
    ends = {name: end for name, (_, end) in spans.items() if end} | ran
    path: list[str] = []
    name = max(ran, key=ran.__getitem__, default=None)
    while name is not None:
        path += [name] * (name in ran)
        began = spans[name][0] or ends[name]
        earlier = (need for need in needs[name] if need in ends and (name not in ran or ends[need] <= began))
        name = max(earlier, key=ends.__getitem__, default=None)
    return path[::-1]
