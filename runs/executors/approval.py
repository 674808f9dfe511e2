from runs.approvals import asking
from runs.executors import Context
from runs.outcomes import Outcome
from workflows.spec.jobs.people import ApprovalJob


def step(job: ApprovalJob, context: Context) -> Outcome:
    message = context.values.fill(job.message)
    return asking.ask(context, job, message or job.description)
