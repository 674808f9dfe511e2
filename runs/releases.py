"""What the release of a workflow means for its calls, its pools and its runs that wait."""

from typing import Any

from django.contrib.auth.models import User

from hyperdrive import sql
from runs import calls, pools
from runs.engine import admission, deadlocks
from workflows.models import Workflow
from workflows.spec.document import Document

ANY_WAITING = sql.Statement(f"SELECT id FROM runs_run WHERE workflow_id = %(id)s AND {admission.WAITING} LIMIT 1")


def on_release(workflow: Workflow, document: Document, user: User, first: bool, **_: Any) -> None:
    calls.register(user, workflow, document, first=first)
    if not first or any(job.pools for job in document.all_jobs):
        pools.register_use(workflow, document)
    if not first and sql.query(ANY_WAITING, id=workflow.pk):
        with sql.transaction() as batch:
            admission.admit_on_commit(batch, workflow.pk)  # its limit may have been raised
            deadlocks.look_again(batch, workflow.pk)
