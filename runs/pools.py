"""Pools: named slots that the jobs of a workspace share."""

from collections import Counter
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count
from django.db.models.functions import Now
from pydantic import TypeAdapter, ValidationError

from hyperdrive import sql
from hyperdrive.errors import Conflict, NotFound, Refused
from hyperdrive.workspaces import access, audit
from hyperdrive.workspaces.access import Role
from hyperdrive.workspaces.models import Workspace
from hyperdrive.workspaces.validation import check_reason, storable
from runs.engine import lanes, wakeups
from runs.models import JobRun, Pool, PoolUse
from runs.statuses import Status
from workflows.models import Workflow
from workflows.spec.document import Document
from workflows.spec.fields import Name, suggest

MOST_SLOTS = 1_000_000


class Load(NamedTuple):
    pool: Pool
    used: int  # slots
    queued: int  # jobs


FORGET_USE = sql.Statement("DELETE FROM runs_pooluse WHERE workflow_id = %(id)s")


def visible(user: User) -> list[Load]:
    with sql.transaction() as batch:
        used = lanes.traffic(batch).used
    queued: Counter[lanes.PoolKey] = Counter()
    pooled = JobRun.objects.filter(status=Status.QUEUED, demand__gte=lanes.POOLED).order_by()
    for demand, jobs in pooled.values_list("demand").annotate(Count("pk")):
        queued.update(dict.fromkeys(lanes.slots(demand), jobs))
    pools = Pool.objects.filter(workspace__in=access.workspaces(user)).select_related("workspace")
    return [Load(pool, used[pool.key], queued[pool.key]) for pool in pools.order_by("workspace__name", "name")]


def find(user: User, path: str) -> Pool:
    workspace, _, name = storable(path, "The pool's name").partition("/")
    if not name:
        raise Refused(f"A pool is written WORKSPACE/NAME, not {path!r}.")
    pools = Pool.objects.filter(workspace__in=access.workspaces(user), workspace__name=workspace, name=name)
    if pool := pools.select_related("workspace").first():
        return pool
    raise NotFound(f"There is no pool {path}, or you have no role on its workspace.")


@transaction.atomic
def save(user: User, workspace: Workspace, name: str, slots: int, description: str = "") -> Pool:
    access.require(user, workspace, Role.EDITOR)
    try:
        name = TypeAdapter(Name).validate_python(name)
    except ValidationError as error:
        raise Refused(f"The pool's name: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None
    if not 1 <= slots <= MOST_SLOTS:
        raise Refused(f"A pool has 1 to {MOST_SLOTS:,} slots. To stop its jobs, hold it.")
    values = {"slots": slots, "description": storable(description, "The description")}
    pool, _ = Pool.objects.update_or_create(workspace=workspace, name=name, defaults=values)
    _require_enough(pool, slots)
    _changed(user, "pool.save", pool, slots=slots)
    return pool


@transaction.atomic
def delete(user: User, pool: Pool) -> None:
    access.require(user, pool.workspace, Role.EDITOR)
    Pool.objects.select_for_update().filter(pk=pool.pk).first()
    _require_enough(pool, 0)
    _changed(user, "pool.delete", pool)
    pool.delete()


def hold(user: User, pool: Pool, reason: str) -> Pool:
    """No job of the pool starts until it is released. Those that run go on."""
    held = {"held_at": Now(), "held_by": user.get_username(), "hold_reason": check_reason(reason)}
    return _set_hold(user, "pool.hold", pool, held)


def release(user: User, pool: Pool) -> Pool:
    return _set_hold(user, "pool.release", pool, {"held_at": None, "held_by": "", "hold_reason": ""})


def register_use(workflow: Workflow, document: Document) -> None:
    """Refuse a release whose jobs could never get their slots, and note what it takes, so that it keeps them."""
    sql.write(FORGET_USE, id=workflow.pk)
    if any(job.pools for job in document.all_jobs):
        most = require_room(workflow.project.workspace, document)
        PoolUse.objects.bulk_create(PoolUse(pool=pool, workflow=workflow, slots=slots) for pool, slots in most.items())


@transaction.atomic
def require_room(workspace: Workspace, document: Document) -> Counter[Pool]:
    """Gives the most slots that any one job takes in each pool."""
    wanted = [(job.name, name, slots) for job in document.all_jobs for name, slots in job.pools.items()]
    pools = {pool.name: pool for pool in workspace.pools.select_for_update(no_key=True).order_by("pk")}
    most: Counter[Pool] = Counter()
    for job, name, slots in wanted:
        if (pool := pools.get(name)) is None:
            raise Refused(f"job {job!r}: the workspace {workspace.name} has no pool {name!r}{suggest(name, pools)}")
        if slots > pool.slots:
            raise Refused(f"job {job!r} takes {slots} slots of the pool {name!r}, which has only {pool.slots}")
        most[pool] = max(most[pool], slots)
    return most


def _require_enough(pool: Pool, slots: int) -> None:
    """The workflows are not named, since they may be in projects that the user cannot see."""
    if count := pool.uses.filter(slots__gt=slots, workflow__deleted_at=None).count():
        need = f"takes more than {slots} of its slots at once" if slots else "uses it"
        raise Conflict(f"The pool {pool} must stay as it is: a job in {count} of the workspace's workflows {need}.")


@transaction.atomic
def _set_hold(user: User, action: str, pool: Pool, values: dict[str, object]) -> Pool:
    access.require(user, pool.workspace, Role.OPERATOR)
    Pool.objects.filter(pk=pool.pk).update(**values)
    pool.refresh_from_db()
    _changed(user, action, pool, reason=pool.hold_reason)
    return pool


def _changed(user: User, action: str, pool: Pool, **detail: object) -> None:
    with sql.transaction() as batch:
        audit.record(user, action, str(pool), workspace=pool.workspace, detail=detail, batch=batch)
        batch.add(wakeups.NOTIFY, channel=wakeups.WORKERS)  # each worker then looks for jobs that now fit
