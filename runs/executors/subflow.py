import contextlib
import json
from dataclasses import replace
from typing import Any
from uuid import UUID

from hyperdrive import sql
from hyperdrive.errors import Conflict, NotFound
from runs.engine import children, deadlocks, steering
from runs.engine.waiting import FOR_EVER
from runs.executors import Context, say
from runs.outcomes import Done, Failed, Outcome, Wait
from runs.processes.outputs import MAX_BYTES
from runs.statuses import Status
from workflows.spec import names
from workflows.spec.jobs.subflow import SubflowJob


def step(job: SubflowJob, context: Context) -> Outcome:
    token = UUID(context.marker)
    if context.state:
        run_id = context.state["run"]
    else:
        run_id = context.patiently(lambda: children.start(context.job_id, token, job, context.values))
        say(context, f"Its run is {run_id}.")
    context.details["run"] = run_id
    if ending := context.ending():
        context.patiently(lambda: _cancel(run_id, f"Its parent, run {context.values.run_id}, ended it: {ending}"))
    rows = context.patiently(lambda: sql.query(children.AWAIT, run=run_id))
    if not rows:
        return Failed(f"Its run {run_id} is no longer kept", final=True)
    if not (rows[0].finished or rows[0].admitted):
        context.patiently(lambda: _fail_if_trapped(run_id))  # its end then wakes this job
    if not rows[0].finished:
        return Wait(FOR_EVER, f"Waits for run {run_id}" + (" to stop" if ending else ""), {"run": run_id})
    if rows[0].status == Status.SUCCEEDED:
        return _outputs(job, context, context.patiently(lambda: _collect(run_id, context.job_id, token)))
    if ending:
        return Failed(ending)
    if rows[0].status == Status.CANCELLED:  # by someone who would not want it retried
        return Failed(f"Run {run_id} was cancelled: {rows[0].reason}", final=True)
    return Failed(f"Run {run_id} failed: {rows[0].reason}")


def _cancel(run_id: int, reason: str) -> None:
    with contextlib.suppress(Conflict, NotFound), sql.transaction() as batch:  # it has finished
        steering.cancel(batch, run_id, reason)


def _fail_if_trapped(run_id: int) -> None:
    with sql.transaction() as batch:
        deadlocks.fail_if_trapped(batch, run_id)


def _collect(run_id: int, job_id: int, token: UUID) -> list[Any]:
    with sql.transaction() as batch:
        batch.add(children.FORGET, job=job_id, token=token)
        outputs = batch.add(children.OUTPUTS, run=run_id)
    return outputs.rows


def _outputs(job: SubflowJob, context: Context, rows: list[Any]) -> Done | Failed:
    if job.outputs:
        by_job = {row.name: names.readable(json.loads(row.outputs), row.status) for row in rows}
        inner = replace(context.values, outputs=by_job)
        outputs = {key: names.substitute(text, inner, ()) for key, text in job.outputs.items()}
    else:
        outputs = {key: value for row in rows for key, value in json.loads(row.outputs).items()}
    if sum(len(f"{key}{value}".encode()) for key, value in outputs.items()) > MAX_BYTES:
        return Failed(f"Its run gave over {MAX_BYTES:,} bytes of outputs: choose some with `outputs`", final=True)
    return Done(outputs)
