"""A run's page: why it failed, its graph or timeline, its jobs, and one job in full."""

from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from console import fields, paging
from console.pages import Request, page
from console.runs import forensics, log
from console.runs.naming import job_in
from console.runs.timeline import Timeline
from hyperdrive.workspaces import access
from hyperdrive.workspaces.access import Role
from runs import control, items, reasons
from runs.archive.models import AnyRun
from runs.archive.reading import steady
from runs.models import JobRun, Run
from runs.notifications import control as notifications
from runs.statuses import Status
from runs.triage.models import Failure
from workflows import plans

ITEMS_SHOWN = 50
CAUSES_SHOWN = 3
WORTH_A_LOOK = (Status.FAILED, Status.RUNNING, Status.WAITING, Status.QUEUED, Status.CANCELLED, Status.PENDING)
MARKABLE = (Status.FAILED, Status.UPSTREAM_FAILED, Status.CANCELLED)


@page
@steady
def detail(request: Request, run_id: int) -> HttpResponse:
    run = control.find(request.user, run_id)
    document = plans.load(run.plan_id)
    timeline = Timeline(run, document) if request.GET.get("view") == "timeline" else None
    statuses = timeline.statuses if timeline else dict(run.jobs.values_list("name", "status"))
    jobs, cursor = _listed(request, run, timeline.critical if timeline and "critical" in request.GET else None)
    chosen = _chosen(request, run, statuses)
    reasons.explain(run, [*jobs, chosen] if chosen else jobs)
    may_operate = access.allows(request.user, run.project, Role.OPERATOR)
    # Where a workflow has been moved to is no business of those who can see its old runs.
    workflow = run.workflow if run.workflow and run.workflow.project_id == run.project_id else None
    context: dict[str, Any] = {
        "run": run,
        "name": run.title or document.name,
        "workflow": workflow,
        "document": document,
        "statuses": " ".join(statuses.get(job.name, Status.SKIPPED) for job in document.jobs),
        "counts": _in_order(Counter(statuses.values())),
        "total": len(statuses),
        "jobs": [(job, _bar(run, job)) for job in jobs],
        "next": cursor,
        "changes": forensics.changes(run) if workflow else None,
        "notified": notifications.tally(run.pk),
        "reruns": AnyRun.objects.filter(rerun_of=run.pk).order_by("-pk")[:5],
        "may_cancel": may_operate,
        "may_start": may_operate and not run.project.retired_at and workflow and not workflow.deleted_at,
        "seconds": 10 if run.finished else 1,
    }
    context |= _causes(run, list(statuses.values()).count(Status.FAILED))
    if timeline:
        context |= {"timeline": timeline, "lanes": timeline.rows(jobs)}
    if chosen:
        context |= _panel(request, run, chosen)
        context["spec"] = next(job for job in document.jobs if job.name == chosen.name)
    return render(request, "console/runs/run.html", context)


def _in_order(counts: dict[str, int]) -> list[tuple[str, int]]:
    return [(status, counts[status]) for status in Status.values if counts.get(status)]


def _causes(run: Run, failed: int) -> dict[str, Any]:
    causes = list(run.jobs.filter(status=Status.FAILED).order_by("finished_at")[:CAUSES_SHOWN]) if failed else []
    first = causes[0] if causes else None
    if first and first.item_count:
        first = first.items.filter(status=Status.FAILED).first()
    return {
        "causes": causes,
        "other_causes": max(failed - len(causes), 0),
        "last_lines": log.last_lines(first) if first else "",
        "failure": Failure.objects.filter(pk=run.pk).first() if run.status == Status.FAILED else None,
    }


def _listed(request: Request, run: Run, only: list[str] | None) -> tuple[list[JobRun], int | None]:
    jobs = run.jobs.defer("outputs", "details", "carried")
    if only is not None:
        jobs = jobs.filter(name__in=only)
    if status := request.GET.get("status"):
        jobs = jobs.filter(status=status)
    if text := request.GET.get("q"):
        jobs = jobs.filter(name__icontains=text)
    return paging.oldest(request, jobs)


def _chosen(request: Request, run: Run, statuses: dict[str, str]) -> JobRun | None:
    """The job in the address, or else the one that an operator would open first."""
    if request.GET.get("job"):
        return job_in(request, run)
    present = set(statuses.values())
    if status := next((status for status in WORTH_A_LOOK if status in present), None):
        return run.jobs.filter(status=status).order_by("finished_at", "pk").first()
    return run.jobs.order_by("-attempts", "-finished_at").first()


def _panel(request: Request, run: Run, job: JobRun) -> dict[str, Any]:
    context = {
        "job": job,
        "resolved": forensics.resolved(run, job).items(),
        "attempts": list(job.tries.order_by("-number")[:20])[::-1],
        "attempt": fields.number(request, "attempt") or job.attempts,
        "markable": job.status in MARKABLE,
    }
    if job.item or not job.item_count:
        return context
    found = items.page(job, request.GET.get("of_status"), fields.number(request, "after") or 0, ITEMS_SHOWN + 1)
    reasons.explain(run, found)
    return context | {
        "attempt": 0,
        "items": found[:ITEMS_SHOWN],
        "next_item": found[ITEMS_SHOWN - 1].item if len(found) > ITEMS_SHOWN else None,
        "item_counts": _in_order(items.counts(job)),
    }


def _bar(run: Run, job: JobRun) -> dict[str, Any] | None:
    """Where the job lies in the run's time, in per cent."""
    if not (run.started_at and job.started_at):
        return None
    now = timezone.now()
    whole = ((run.finished_at or now) - run.started_at).total_seconds() or 1
    width = min(max(100 * ((job.finished_at or now) - job.started_at).total_seconds() / whole, 3), 100)
    start = min(100 * (job.started_at - run.started_at).total_seconds() / whole, 100 - width)
    return {"x": f"{start:.1f}%", "width": f"{width:.1f}%"}
