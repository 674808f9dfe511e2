"""An application on a cluster, from its submission to its end. Each call is one step, and holds a slot only briefly.

The tag is committed before anything is sent. So whichever step dies, the next one looks for the tag, and an attempt
whose submission may have arrived never submits again.
"""

import random
from dataclasses import asdict, dataclass, replace
from datetime import timedelta

from runs import clock
from runs.executors import Context, say
from runs.outcomes import Done, Failed, Outcome, Wait
from runs.spark import causes
from runs.spark.application import Application
from runs.spark.backends import Backend
from runs.spark.cluster import Aborted, Absent, NotSent, Rejected, Sought, Status, Unknown

KILL_AGAIN_SECONDS = 5
KILL_PATIENCE = 10  # times the connection's lost_after


@dataclass(frozen=True)
class Submission:
    """A job's state between steps. Times are by the database's clock."""

    tag: str
    since: float
    main_class: str
    id: str = ""
    under_way: bool = True  # nobody saw the submission end, so its process may still be at it
    fault: str = ""  # how the submission went wrong
    aborted: bool = False
    absent_since: float | None = None
    ending_since: float | None = None

    @property
    def sought(self) -> Sought:
        return Sought(self.tag, self.id, self.since, self.main_class)


def submit(application: Application, backend: Backend, context: Context) -> Outcome:
    state, connector = context.state or {}, backend.connector
    with backend.turns.take(context.job_id) as taken:
        if not taken:
            reason = f"It waits for its turn to be submitted, {connector.max_submissions} at a time"
            return Wait(_about(backend.turns.nap), reason, state | {"in_line": True}, heavy=True)
        submission = Submission(f"hyperdrive-{context.marker}", _now(), application.main_class)
        context.keep(asdict(submission))
        try:
            submission = replace(submission, id=backend.cluster.submit(application, submission.tag, context))
        except NotSent as error:
            first = state.get("first_try", submission.since)
            if (tried := _now() - first) > connector.submit_timeout:
                return Failed(f"It could not be submitted within {connector.submit_timeout} s: {error}")
            reason = f"It could not be submitted yet, and is tried again: {error}"
            return Wait(_about(min(1 + tried / 2, 30)), reason, {"first_try": first}, heavy=True)
        except Rejected as error:
            return Failed(f"It was not submitted: {error}")
        except Exception as error:
            fault = str(error) or type(error).__name__
            submission = replace(submission, fault=fault, aborted=isinstance(error, Aborted))
    # The state holds no secret, as it is stored in the clear.
    submission = replace(submission, under_way=False, fault=context.log.masker.text(submission.fault))
    return follow(submission, backend, context)


def follow(submission: Submission, backend: Backend, context: Context) -> Outcome:
    if context.ending() and not submission.ending_since:
        submission = replace(submission, ending_since=_now())
    report = backend.watcher.report(context.job_id, submission.sought)
    if isinstance(report, Status):
        submission = replace(submission, id=report.id, absent_since=None)
        outcome = _present(submission, report, backend, context)
    elif isinstance(report, Absent):
        outcome = _absent(submission, backend, context)
    elif isinstance(report, Unknown):
        context.details["state"] = "UNKNOWN"
        reason = f"Its state is unknown, and the cluster is asked again: {report.reason}"
        outcome = _wait(replace(submission, absent_since=None), backend.watcher.nap, reason)
    else:
        if submission.id:
            context.details["application_id"] = submission.id
        outcome = _wait(submission, backend.watcher.nap, "The cluster is being asked for its state")

    patience = backend.connector.lost_after * KILL_PATIENCE
    if isinstance(outcome, Wait) and submission.ending_since and _now() - submission.ending_since > patience:
        context.details["cause"] = f"It could not be killed within {patience} s, and may still be running"
        outcome = Failed(f"{context.ending()}. {context.details['cause']}: {outcome.reason}", final=True)
    if not isinstance(outcome, Wait):
        backend.watcher.forget(submission.tag)
    return outcome


def _present(submission: Submission, status: Status, backend: Backend, context: Context) -> Outcome:
    details = context.details
    if (details.get("application_id"), details.get("state")) != (status.id, status.state):
        say(context, f"{status.id} is {status.state}")
    details |= {"application_id": status.id, "url": status.url, "state": status.state, "queue": status.queue}
    for stale in ("cause", "trace"):  # of a spark-submit that failed after it had submitted
        details.pop(stale, None)
    if status.result:
        return _over(submission, status, backend, context)
    if not context.ending():
        where = f" in the queue {status.queue}" if status.queue else ""
        note = f": {_first_line(status.diagnostics, context)}" if status.diagnostics.strip() else ""
        return _wait(submission, backend.watcher.nap, f"{status.id} is {status.state}{where}{note}")
    try:
        backend.cluster.kill(submission.sought, status)
    except Exception as error:
        say(context, f"{status.id} could not be killed yet: {error}")
        return _wait(submission, KILL_AGAIN_SECONDS, f"{status.id} could not be killed yet: {error}")
    return _wait(submission, KILL_AGAIN_SECONDS, f"{status.id} is being killed")


def _over(submission: Submission, status: Status, backend: Backend, context: Context) -> Outcome:
    try:
        printed = backend.cluster.logs(submission.sought, status)
    except Exception as error:
        printed = ""
        say(context, f"The driver's log could not be read: {error}")
    for text in (printed, status.diagnostics):
        if text.strip():
            say(context, text.rstrip())
    if status.result == "succeeded":
        return Done({"application_id": status.id})
    if ending := context.ending():
        return Failed(ending)
    said = _first_line(status.diagnostics, context)
    if status.result == "killed":
        return Failed(f"{status.id} was killed on the cluster{': ' + said if said else ''}")
    # For Python, YARN's diagnostics say no more than that the program exited.
    texts = (printed, status.diagnostics) if causes.PYTHON in printed else (status.diagnostics, printed)
    if not (cause := causes.show(context, *texts)) and said:
        context.details["cause"] = cause = said
    return Failed(cause or f"{status.id} ended as {status.state}")


def _absent(submission: Submission, backend: Backend, context: Context) -> Outcome:
    if submission.aborted:
        return Failed(submission.fault if "cause" in context.details else f"It was not submitted: {submission.fault}")
    connector, now = backend.connector, _now()
    since = submission.absent_since or now
    until = since + connector.lost_after
    if submission.under_way and not submission.id:
        until = max(until, submission.since + connector.submit_timeout + connector.lost_after)
    context.details["state"] = "UNKNOWN"
    if now < until:
        what = submission.id or f"an application with the tag {submission.tag}"
        reason = f"The cluster does not list {what}; it is sought for another {until - now:.0f} s"
        return _wait(replace(submission, absent_since=since), min(backend.watcher.nap, until - now), reason)
    if submission.id:
        what = f"the cluster no longer knows {submission.id}"
    else:
        why = submission.fault or ("its worker was lost during the submission" if submission.under_way else "")
        what = f"no application with the tag {submission.tag} appeared{f' ({why})' if why else ''}"
    return Failed(f"Unknown: {what}. It is not retried, since it may have run", final=True)


def _wait(submission: Submission, seconds: float, reason: str) -> Wait:
    return Wait(_about(seconds), reason, asdict(submission))


def _about(seconds: float) -> timedelta:
    """Jobs that began together drift apart."""
    return timedelta(seconds=seconds * random.uniform(1, 1.25))


def _first_line(text: str, context: Context) -> str:
    return context.log.masker.text(text).strip().partition("\n")[0][: causes.LONGEST_CAUSE]


def _now() -> float:
    return clock.now().timestamp()
