"""The job's side of an approval."""

from hyperdrive.workspaces.access import Role
from runs.approvals.models import Approval
from runs.engine.waiting import FOR_EVER
from runs.executors import Context, say
from runs.outcomes import Done, Failed, Outcome, Wait
from workflows.spec.jobs.people import Approvers


def ask(context: Context, approvers: Approvers, question: str) -> Outcome:
    """Done, with who approved and why, only if it is this very question that they approved."""
    question = context.log.masker.text(question)
    asked = {
        "run_id": context.values.run_id,
        "question": question,
        "role": Role[approvers.role.upper()],
        "others_only": approvers.others_only,
    }
    approval, new = context.patiently(lambda: Approval.objects.get_or_create(job_id=context.job_id, defaults=asked))
    context.details["approval"] = {"question": approval.question, "role": approvers.role}
    if approval.approved is None:
        who = f"the {approvers.role} role" + (", other than who started the run" if approvers.others_only else "")
        if new:
            say(context, f"Waiting for an approval by someone with {who}")
        return Wait(FOR_EVER, f"It waits for an approval by someone with {who}", state={})
    context.details["approval"] |= {"approved": approval.approved, "by": approval.decided_by, "reason": approval.reason}
    answer = f"{'Approved' if approval.approved else 'Rejected'} by {approval.decided_by}"
    answer += f": {approval.reason}" if approval.reason else ""
    say(context, answer)
    if not approval.approved:
        return Failed(answer, final=True)
    if approval.question != question:
        return Failed("What was approved has changed since, through a variable. Rerun it to ask again", final=True)
    return Done({"approved_by": approval.decided_by, "reason": approval.reason})
