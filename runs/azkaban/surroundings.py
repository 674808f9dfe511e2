"""What Azkaban tells a job about its run, and the outputs that reach it."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import NAMESPACE_URL, uuid5

from django.conf import settings

from runs import nesting
from runs.engine import graph
from runs.executors import Context
from runs.models import JobRun, Run
from workflows.formats.azkaban import expansion


class Surroundings(NamedTuple):
    run: Run  # the outermost, for a job of an inline subflow
    facts: dict[str, str]
    enclosing: dict[str, str]  # the outputs of what the subflows around it need
    outputs: dict[str, str]  # of the jobs that it needs itself


def of(context: Context) -> Surroundings:
    chain = nesting.chain(context.job_id)
    runs = Run.objects.select_related("project", "workflow", "version")
    run = runs.defer("version__source", "version__written", "version__meaning").get(pk=chain[0].run_id)
    nodes = [graph.load(job.plan_id).nodes[job.name] for job in chain]
    *above, outputs = (_outputs(job.run_id, node.job.needs) for job, node in zip(chain, nodes, strict=True))
    version, link = run.version, f"{settings.PUBLIC_URL}/runs/{run.pk}/"
    flow = {
        "flowid": run.workflow.name if run.workflow else run.title,
        "execid": run.pk,
        "uuid": uuid5(NAMESPACE_URL, f"{run.pk} {run.created_at}"),
        "submituser": run.triggered_by,
        "executionsource": {"time": "schedule", "manual": "adhoc", "rerun": "adhoc"}.get(run.trigger, "event"),
        "projectid": run.project_id,
        "projectname": run.project.name,
        "projectversion": version.number if version else 0,
        "projectlastchangedby": version.author if version else run.triggered_by,
        "projectlastchangeddate": int((version or run).created_at.timestamp() * 1000),
        "nested.path": ":".join(job.name for job in chain),
    }
    job = {
        "id": context.name,
        "attempt": context.attempt - 1,
        "innodes": ",".join(nodes[-1].job.needs),
        "outnodes": ",".join(nodes[-1].children),
    }
    facts = {
        **expansion.start_properties(context.values.logical_time),
        **{f"azkaban.flow.{name}": str(value) for name, value in flow.items()},
        **{f"azkaban.job.{name}": str(value) for name, value in job.items()},
        **{name: link for name in expansion.RUN_TIME if name.startswith("azkaban.link.")},
    }
    return Surroundings(run, facts, {key: value for each in above for key, value in each.items()}, outputs)


def _outputs(run_id: int, needs: Sequence[str]) -> dict[str, str]:
    """Where two give the same key, the later of the needs wins. An embedded flow gives those of its last jobs."""
    jobs = {job.name: job for job in JobRun.objects.filter(run=run_id, item=0, name__in=needs)}
    found: dict[str, str] = {}
    for job in map(jobs.__getitem__, needs):
        inner = Run.objects.filter(parent=run_id, parent_job=job, workflow=None) if job.outputs else Run.objects.none()
        if run := inner.order_by("id").last():
            found |= _outputs(
                run.pk, [name for name, node in graph.load(run.plan_id).nodes.items() if not node.children]
            )
        else:
            found |= {key: str(value) for key, value in job.outputs.items()}
    return found
