"""What a user can do with one run. Each function checks the user's rights and writes the audit log."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple, cast

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from hyperdrive import rows, sql
from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit, rules
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import check_key, check_reason
from runs import calls
from runs.approvals import deciding
from runs.archive import moving, reading
from runs.archive.models import ArchivedRun
from runs.engine import admission, graph, resuming, starting, steering
from runs.engine.progress import LockedRun
from runs.engine.rows import Preset
from runs.engine.starting import Request
from runs.models import PRIVATE_SCRIPT, JobRun, Run
from runs.statuses import SATISFYING, Status
from workflows import plans
from workflows.models import Version, Workflow
from workflows.spec.document import Document
from workflows.spec.fanout import MAX_ITEMS
from workflows.spec.fields import suggest

LARGEST_ID = 2**63 - 1


class Started(NamedTuple):
    run: Run
    created: bool  # False if the idempotency key had made it before


def visible(user: User, *, archived: bool = False) -> QuerySet[Run]:
    """Rows of the archive have only the columns of `runs.archive.models.Summary`."""
    runs = cast(QuerySet[Run], (ArchivedRun if archived else Run).objects.all())
    if access.is_administrator(user):
        return runs
    # As a list, so that the planner can tell a project of few runs from one of many.
    runs = runs.filter(project__in=list(access.projects(user).values_list("pk", flat=True)))
    mine = Q(triggered_by=user.get_username(), created_at__gte=user.date_joined)
    return runs.filter(~Q(trigger=PRIVATE_SCRIPT) | mine)


def withheld(user: User, run: Run) -> bool:
    """Whether it is of someone else's private script. An account that was made later under their name is not theirs."""
    mine = run.triggered_by == user.get_username() and run.created_at >= user.date_joined
    return run.trigger == PRIVATE_SCRIPT and not (mine or access.is_administrator(user))


def find(user: User, run_id: int, role: Role = Role.VIEWER) -> Run:
    missing = NotFound(f"There is no run {run_id}, or you have no role on its project.")
    if not 0 < run_id <= LARGEST_ID or (run := reading.runs([run_id]).get(run_id)) is None or withheld(user, run):
        raise missing
    try:
        access.require(user, run.project, role)
    except NotFound:
        raise missing from None
    if run.archived:
        moving.lend(run.pk)
    return run


def find_job(run: Run, name: str, item: int = 0) -> JobRun:
    _require_job(run, name, item)
    job = run.jobs.get(name=name)
    if found := job.items.filter(item=item).first() if item else job:
        found.run = run
        return found
    raise NotFound(f"The job {name} has no item {item}.")


def zone(workflow: Workflow) -> str:
    """The zone in which a logical time for this workflow is to be read."""
    return graph.load(workflow.plan_id).zone


def start(
    user: User,
    workflow: Workflow,
    params: Mapping[str, object] | None = None,
    *,
    at: datetime | None = None,
    only: Collection[str] | None = None,
    key: str | None = None,
    force: bool = False,
) -> Started:
    """Start a run, for the logical time `at`, of `only` some jobs. Calls with the same `key` make one run.

    With `force`, jobs run even if their evidence exists.
    """
    access.require(user, workflow.project, Role.OPERATOR)
    rules.require_open(workflow.project)
    check_key(key)
    name = user.get_username()
    presets = {} if only is None else _unselected(graph.load(workflow.plan_id), only, name)
    if presets:
        deciding.require_may_pass(user, workflow.project, deciding.bypassed(graph.load(workflow.plan_id), presets))
    request = Request("manual", name, f"manual:{workflow.pk}", key, params, at, presets=presets, force=force)

    with sql.transaction() as batch:
        run, created = starting.start(batch, workflow, request)
        if run is None:
            raise Conflict("This idempotency key has been used, for a run that is no longer kept.")
        if created:
            detail = {"run": run.pk, "params": run.params} | _given(only=only and sorted(only), force=force)
            audit.record(user, "run.start", workflow.path, project=workflow.project, detail=detail, batch=batch)
    if not created and _differs(run, params, at):
        raise Conflict(f"This idempotency key has made run {run.pk}, with other parameters or another time.")
    return Started(run, created)


def start_detached(
    user: User,
    project: Project,
    document: Document,
    *,
    title: str,
    trigger: str = "debug",
    params: Mapping[str, object] | None = None,
    at: datetime | None = None,
    only: Collection[str] | None = None,
    outputs_of: Run | None = None,
    version: Version | None = None,
    event: object = None,
    force: bool = False,
) -> Run:
    """Run a document that is no workflow's live version. Whether its author may run code is the caller's to check.

    The run has no workflow, so it takes no part in overlap, sensors, notifications or a workflow's last result.
    Jobs outside `only` are skipped, or copied with their outputs if they succeeded in the run `outputs_of`.
    """
    access.require(user, project, Role.EDITOR)
    rules.require_open(project)
    calls.require_targets(user, project, document)
    name = user.get_username()
    presets = {} if only is None else _unselected(graph.Graph(document), only, name)
    if outputs_of:
        access.require(user, outputs_of.project, Role.VIEWER)
        done = outputs_of.jobs.filter(name__in=presets, status=Status.SUCCEEDED)
        presets |= {job.name: Preset(True, f"Copied from run {outputs_of.pk}", "", job.outputs) for job in done}
    request = Request(
        trigger,
        name,
        params=params,
        logical_time=at,
        event=event,
        presets=presets,
        title=title,
        force=force,
        quiet=True,
    )
    with sql.transaction() as batch:
        plan_id = plans.store(document.model_copy(update={"project": project.path}), released=False)
        run = starting.start_detached(batch, project, plan_id, request, version.pk if version else None)
        _audit(
            user,
            "run.start",
            run,
            batch,
            title=title,
            params={} if trigger == PRIVATE_SCRIPT else run.params,
            trigger=trigger,
        )
    return run


def rerun(
    user: User,
    run: Run,
    *,
    from_job: str | None = None,
    item: int = 0,
    current: bool = False,
    everything: bool = False,
    not_before: datetime | None = None,
) -> Run:
    """A new run for the same instant, event and parameters, which copies what succeeded with its outputs.

    `from_job` also repeats that job, or only its `item`, and all below it, whatever their evidence.
    `current` takes the live version instead of the old plan.
    With `not_before` it is part of a mass rerun: it begins no sooner, and gives way to other runs.
    """
    _may_start(user, run)
    if (workflow := run.workflow) is None:
        instead = f"Rerun its parent, run {run.parent_id}." if run.parent_id else "Start it anew."
        raise Conflict(f"Run {run.pk} belongs to no workflow. {instead}")
    if item and (from_job is None or everything):
        raise Refused("An item goes with the job to rerun from.")
    only = find_job(run, from_job, item) if from_job and item else None
    plan = graph.load(workflow.plan_id if current else run.plan_id)
    _known(plan, [] if from_job is None else [from_job], Refused)
    again = set(plan.nodes) if everything else plan.below([] if from_job is None else [from_job])

    with sql.transaction() as batch:
        batch.add(admission.LOCK_WORKFLOW, workflow=workflow.pk)
        moving.revive(batch, run.pk)
        later = batch.add(resuming.RERUNS, run=run.pk)
        if not LockedRun(batch, run.pk).row.finished:
            raise Conflict(f"Run {run.pk} has not finished. Cancel it first, or wait for it.")
        if rerun_id := next((other.id for other in later.rows if not_before or not other.finished), None):
            raise Conflict(f"Run {run.pk} is already rerun by run {rerun_id}.")
        presets, carries, handlers = resuming.take_over(run, plan, again, only, current=current)
        if len(presets) == len(plan.nodes) or (run.status == Status.SUCCEEDED and not again and not current):
            raise Conflict(f"Nothing in run {run.pk} is left to do. Rerun from a job, or rerun everything.")
        if later.rows and not again:
            _refuse_repeats([other.id for other in later.rows], plan.nodes.keys() - presets.keys() - handlers)
        request = Request(
            "rerun",
            user.get_username(),
            params={name: value for name, value in run.params.items() if name in plan.document.params},
            logical_time=run.logical_time,
            zone=run.zone,
            event=run.event,
            backlog=not_before is not None,
            not_before=not_before,
            rerun_of=run,
            old_plan=not current,
            presets=presets,
            carries=carries,
            dated=run.dated,
            force=run.force,
            quiet=run.quiet,
        )
        new = starting.start(batch, workflow, request).run
        assert new
        options = _given(from_job=from_job, item=item, current=current, everything=everything)
        _audit(user, "run.rerun", run, batch, rerun=new.pk, **options)
    return _afresh(run, new.pk)


def cancel(user: User, run: Run, reason: str = "") -> Run:
    """The run finishes once its running jobs have been stopped."""
    access.require(user, run.project, Role.OPERATOR)
    with sql.transaction() as batch:
        moving.revive(batch, run.pk)
        if steering.cancel(batch, run.pk, _signed("Cancelled", user, reason)):
            _audit(user, "run.cancel", run, batch, reason=reason)
    return _afresh(run, run.pk)


def cancel_job(user: User, run: Run, name: str, reason: str = "", *, item: int = 0) -> Run:
    """The job is not retried, and counts as a failure for the jobs that need it."""
    access.require(user, run.project, Role.OPERATOR)
    _require_job(run, name, item)
    with sql.transaction() as batch:
        moving.revive(batch, run.pk)
        steering.cancel_job(batch, run.pk, name, item, _signed("Cancelled", user, reason), user.get_username())
        _audit(user, "job.cancel", run, batch, **_given(job=name, item=item), reason=reason)
    return _afresh(run, run.pk)


def wake_job(user: User, run: Run, name: str, *, item: int = 0) -> Run:
    access.require(user, run.project, Role.OPERATOR)
    _require_job(run, name, item)
    with sql.transaction() as batch:
        moving.revive(batch, run.pk)
        steering.wake(batch, run.pk, name, item)
        _audit(user, "job.wake", run, batch, **_given(job=name, item=item))
    return _afresh(run, run.pk)


def mark(user: User, run: Run, name: str, status: str, reason: str, *, item: int = 0) -> Run:
    """Declare a job succeeded or skipped. What its failure blocked goes on, in this same run."""
    _may_start(user, run)
    _require_job(run, name, item)
    if status not in SATISFYING:
        raise Refused(f"A job can be marked succeeded or skipped, not {status!r}.")
    if not reason.strip():
        raise Refused("Say why the job is marked.")
    plan = graph.load(run.plan_id)
    deciding.require_may_pass(user, run.project, [plan.nodes[name].job], run)
    with sql.atomic() as batch:
        signed = _signed(f"Marked {status}", user, reason)
        moving.revive(batch, run.pk)
        steering.mark(batch, run.pk, name, item, Status(status), signed, user.get_username())
        batch.send()  # only now, under the run's lock, is it certain what the mark has let through
        deciding.require_may_pass(user, run.project, deciding.overtaken(plan, run, name), run)
        _audit(user, "job.mark", run, batch, **_given(job=name, item=item), status=status, reason=reason)
    return _afresh(run, run.pk)


def record_download(user: User, job: JobRun, attempt: int) -> None:
    detail = {"job": job.name, "attempt": attempt} | _given(item=job.item)
    audit.record(user, "log.download", f"run {job.run_id}", project=job.run.project, detail=detail)


def _afresh(like: Run, run_id: int) -> Run:
    """As it stands now. It has the project and the workflow of `like`."""
    [run] = rows.select(Run, "id = %(id)s", id=run_id)
    run.project, run.workflow = like.project, like.workflow
    return run


def _known(plan: graph.Graph, names: Collection[str], refusal: type[Refused]) -> None:
    for name in names:
        if name not in plan.nodes:
            raise refusal(f"There is no job {name!r}{suggest(name, plan.nodes)}")


def _require_job(run: Run, name: str, item: int) -> None:
    _known(graph.load(run.plan_id), [name], NotFound)
    if not 0 <= item <= MAX_ITEMS:
        raise NotFound(f"The job {name} has no item {item}.")


def _unselected(plan: graph.Graph, only: Collection[str], by: str) -> dict[str, Preset]:
    if not only:
        raise Refused("Select at least one job.")
    _known(plan, only, Refused)
    return dict.fromkeys(plan.nodes.keys() - set(only), Preset(False, f"Not selected by {by}", by))


def _given(**options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if value}


def _may_start(user: User, run: Run) -> None:
    """The workflow may have been deleted or moved to another project since this run."""
    access.require(user, run.project, Role.OPERATOR)
    rules.require_open(run.project)
    if run.workflow and (run.workflow.deleted_at or run.workflow.project_id != run.project_id):
        raise Conflict(f"The workflow of run {run.pk} is no longer in {run.project.path}.")


def _differs(run: Run, params: Mapping[str, object] | None, at: datetime | None) -> bool:
    asked = graph.load(run.plan_id).document.bind(params or {})
    return bool(asked != run.params or at != (run.logical_time if run.dated else None))


def _refuse_repeats(reruns: list[int], jobs: Collection[str]) -> None:
    """A failed run stays failed in the list after its rerun, so a second operator may well pick it."""
    done = JobRun.objects.filter(run__in=reruns, name__in=jobs, status=Status.SUCCEEDED)
    if job := done.filter(Q(item=0) | Q(attempts__gt=0)).order_by("-run_id", "pk").first():
        raise Conflict(
            f"The job {job} has since succeeded, in the rerun {job.run_id}. "
            "To do it once more all the same, rerun from that job."
        )


def _signed(what: str, user: User, reason: str) -> str:
    signed = f"{what} by {user.get_username()}"
    return f"{signed}: {why}" if (why := check_reason(reason)) else signed


def _audit(user: User, action: str, run: Run, batch: sql.Batch, **detail: object) -> None:
    target = f"{run.project.path}/{run.workflow.name}" if run.workflow else run.project.path
    audit.record(user, action, target, project=run.project, detail={"run": run.pk, **detail}, batch=batch)
