"""The inbox, and a person's answer. Each function checks the user's rights."""

from collections.abc import Iterable, Mapping

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from hyperdrive import sql
from hyperdrive.errors import Conflict, Forbidden, NotFound, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Project
from hyperdrive.workspaces.validation import check_reason
from runs.approvals import gates
from runs.approvals.models import Approval
from runs.archive import reading
from runs.engine import waiting
from runs.engine.graph import Graph
from runs.engine.rows import Preset
from runs.models import JobRun, Run
from runs.statuses import SATISFYING
from workflows.spec.jobs import Job
from workflows.spec.jobs.people import ApprovalJob
from workflows.spec.jobs.subflow import SubflowJob


def inbox(user: User) -> QuerySet[Approval]:
    """All that waits in the user's projects, whether or not they may decide it."""
    waits = Approval.objects.filter(approved=None, job__finished_at=None, job__stop="")
    return waits.filter(run__project__in=access.projects(user)).select_related(
        "job", "run__project__workspace", "run__workflow__project__workspace"
    )


def for_user(user: User) -> QuerySet[Approval]:
    """The part of the inbox that their role lets them decide."""
    allowed = Q(pk=None)
    for role in Role:
        allowed |= Q(role=role, run__project__in=access.projects(user, role))
    return inbox(user).filter(allowed)


def subject(run: Run) -> str:
    return run.workflow.path if run.workflow else f"{run.project.path}/{run.title}"


def find(job: JobRun) -> Approval:
    if job.item_count:
        raise Refused(f"Each item of the job {job.name} is decided by itself: say which item.")
    if not (approval := Approval.objects.filter(job=job).first()):
        raise NotFound(f"The job {job.name} has asked for no approval.")
    return approval


def decide(user: User, run: Run, job: JobRun, approved: bool, reason: str = "") -> Approval:
    access.require(user, run.project, Role.OPERATOR)
    approval, reason = find(job), check_reason(reason)
    access.require(user, run.project, Role(approval.role))
    if approved and approval.others_only:
        _require_other(user, job.name, _starters(run))
    if not (approved or reason):
        raise Refused("Say why it is rejected.")
    with sql.atomic() as batch:
        still_waits = JobRun.objects.select_for_update().filter(pk=job.pk, finished_at=None, stop="").exists()
        approval.refresh_from_db()
        if approval.approved is not None:
            raise Conflict(
                f"It was already {'approved' if approval.approved else 'rejected'} by {approval.decided_by}."
            )
        if not still_waits:
            raise Conflict(f"The job {job.name} no longer waits for an approval.")
        answer = {"approved": approved, "decided_by": user.get_username(), "decided_at": Now(), "reason": reason}
        Approval.objects.filter(pk=approval.pk).update(**answer)
        action, detail = "job.approve" if approved else "job.reject", {"job": job.name, "reason": reason}
        audit.record(user, action, f"run {run.pk}", project=run.project, detail=detail)
        waiting.wake(batch, [job.pk])
    approval.refresh_from_db()
    return approval


def bypassed(plan: Graph, presets: Mapping[str, Preset]) -> list[Job]:
    """The approvals, and subflows that may hold one, that a run would skip on its way to a job that it runs."""
    return [
        job
        for job in _possible_gates(plan)
        if (preset := presets.get(job.name)) and not preset.copied and plan.below([job.name]) - presets.keys()
    ]


def overtaken(plan: Graph, run: Run, name: str) -> list[Job]:
    """The approvals, and subflows that may hold one, that this job has been put past without their consent."""
    above = [job for job in _possible_gates(plan) if job.name != name and name in plan.below([job.name])]
    if not (above and plan.nodes[name].children):
        return []
    passed = run.jobs.filter(name__in=[name, *(job.name for job in above)], status__in=SATISFYING)
    names = set(passed.values_list("name", flat=True))
    return [job for job in above if job.name not in names] if name in names else []


def require_may_pass(user: User, project: Project, jobs: Iterable[Job], run: Run | None = None) -> None:
    """Marking an approval, or leaving it out of a run, lets through what it guards. That takes what approving does.

    With no `run`, the user is about to start it.
    """
    for place, approval in gates.within(project, jobs, run):
        if (role := access.role_of(user, place)) is None:
            raise Forbidden("This would pass an approval in a workflow of a project where you have no role.")
        if role < Role[approval.role.upper()]:
            raise Forbidden(f"Passing the approval {approval.name} needs the {approval.role} role on {place.path}.")
        if approval.others_only:
            _require_other(user, approval.name, _starters(run) if run else {user.get_username()})


def _possible_gates(plan: Graph) -> list[Job]:
    return [job for job in plan.document.jobs if isinstance(job, ApprovalJob | SubflowJob)]


def _require_other(user: User, name: str, starters: set[str]) -> None:
    if user.get_username() in starters:
        raise Forbidden(f"The job {name} must be approved by someone other than who started the run.")


def _starters(run: Run) -> set[str]:
    """Also of the runs that this one repeats or is a subflow of."""
    names, level = set(), [run]
    while level:
        names |= {each.triggered_by for each in level}
        above = {pk for each in level for pk in (each.rerun_of_id, each.parent_id) if pk}
        level = list(reading.runs(above).values()) if above else []
    return names
