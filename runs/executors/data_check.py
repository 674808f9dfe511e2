import time
from datetime import timedelta

from hyperdrive import cells
from hyperdrive.connectors.sessions import Rejected
from runs.evidence import walk
from runs.evidence.looking import Finder, Unknown
from runs.executors import Context, say, sql
from runs.outcomes import Done, Failed, Outcome, Wait
from runs.worker.stoppable import Stoppable
from workflows.spec import durations
from workflows.spec.jobs.data import DataCheckJob

SLOW = 1.0  # seconds; a look that takes longer does not hold one of the few slots for polls again
LAST_LOOK = 0.5  # seconds before the time-out


def step(job: DataCheckJob, context: Context) -> Outcome:
    began = time.monotonic()
    task: Stoppable[list[str]] = Stoppable(context)
    try:
        missing = task.run(lambda: _look(job, context, task))
    except (Unknown, sql.NotConnected) as error:
        # At first that is likely a mistake. Later it is an outage, which the data may well outlast.
        if context.state is None:
            raise
        missing = [str(error)]
    if isinstance(missing, Failed):
        return missing
    if missing != context.details.get("missing") or context.state is None:
        say(context, "\n".join(f"Missing: {each}" for each in missing) or "Everything is there")
    looks = (context.state or {}).get("looks", 0) + 1
    context.details |= {"missing": missing, "looks": looks}
    if not missing:
        return Done()
    what = walk.listed(missing)
    left = context.deadline - time.monotonic()
    if job.timeout and left <= LAST_LOOK:
        time.sleep(max(left, 0))
        return Failed(f"Timed out after {durations.format(job.timeout)}, still missing {what}")
    delay = timedelta(seconds=min(job.interval.total_seconds(), left - LAST_LOOK))
    return Wait(delay, f"It waits for {what}", {"looks": looks}, heavy=time.monotonic() - began > SLOW)


def _look(job: DataCheckJob, context: Context, task: Stoppable[list[str]]) -> list[str]:
    finder = Finder(context.project_id, context.os_user)
    missing = context.patiently(lambda: finder.missing(job.datasets, context.values))
    if not (job.sql and job.connection):
        return missing
    connector = sql.connector_of(job.connection, context)
    *before, query = sql.prepare(job.sql, connector, context)
    with sql.connected(connector, context, task, read_only=True) as session:
        try:
            for statement in before:
                session.run(statement)
            row = next(session.execute(query).rows, None)
        except Rejected as error:  # its table may be what is still to come
            if reason := context.interruption():
                raise ValueError(reason) from None
            return [*missing, f"the condition, which fails for now: {sql.cause(error)}"]
    if row is None or row[0] is None or row[0] == 0:
        return [*missing, f"the condition, which gives {cells.text(row[0]) if row else 'no row'}"]
    if not (row[0] is True or cells.is_number(row[0])):
        raise ValueError(f"The condition must give true, false or a number, but gives {cells.text(row[0])[:80]!r}")
    return missing
