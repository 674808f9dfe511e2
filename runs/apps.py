from typing import Any

from django.apps import AppConfig
from django.dispatch import receiver

from workflows import signals


class RunsConfig(AppConfig):
    name = "runs"


# Here and not in `ready`, so that it comes before the sensors' check for loops, which reads the calls.
@receiver(signals.released)
def _on_release(workflow: Any, document: Any, user: Any, first: bool, **_: Any) -> None:
    from hyperdrive import rows, sql
    from runs import calls, pools
    from runs.engine import admission, deadlocks
    from runs.models import Run

    calls.register(user, workflow, document, first=first)
    if not first or any(job.pools for job in document.all_jobs):
        pools.register_use(workflow, document)
    waiting = "workflow_id = %(id)s AND finished_at IS NULL AND admitted_at IS NULL AND not_before IS NULL LIMIT 1"
    if not first and rows.select(Run, waiting, id=workflow.pk):
        with sql.transaction() as batch:
            admission.admit_on_commit(batch, workflow.pk)  # its limit may have been raised
            deadlocks.look_again(batch, workflow.pk)
