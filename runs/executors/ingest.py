from runs.executors import Context, say, spark
from runs.ingestion import backlog
from runs.outcomes import Done, Outcome
from workflows.spec.jobs import IngestJob


def step(job: IngestJob, context: Context) -> Outcome:
    if context.state is None:
        finding = backlog.of_job(job, context.project_id, context.os_user, context.values)
        said = finding.reason if finding.checked else f"It runs, as it could not be checked: {finding.reason}"
        context.details["check"] = said
        say(context, said)
        if finding.skip:
            return Done(skipped=finding.reason)
    return spark.step(job, context)
