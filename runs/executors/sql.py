import contextlib
import time
from collections.abc import Iterator, Sequence
from typing import Any, cast

from hyperdrive.connectors import sessions
from hyperdrive.connectors.base import Unreachable
from hyperdrive.connectors.database import Sql
from hyperdrive.connectors.sessions import Rejected, Session, Statement
from hyperdrive.workspaces import connections
from hyperdrive.workspaces.masking import Masker
from runs.executors import Context, say
from runs.outcomes import Done, Failed
from runs.tables.writing import Keeper
from runs.worker.stoppable import Stoppable
from workflows.spec import spark_sql, sql_script
from workflows.spec.jobs.data import SqlJob

SHOWN = 200  # characters of each statement in the log


class NotConnected(ValueError):
    """The database could not be reached, or refused to sign in."""


def step(job: SqlJob, context: Context) -> Done | Failed:
    connector = connector_of(job.connection, context)
    statements = prepare(job.sql or _from_file(job, context), connector, context)
    task: Stoppable[Done] = Stoppable(context)

    def work() -> Done:
        with connected(connector, context, task) as session:
            session.notify = lambda notice: say(context, notice)
            return _run(job, statements, session, context)

    return task.run(work)


def connector_of(name: str, context: Context) -> Sql:
    connector = cast(Sql, context.patiently(lambda: connections.reveal(context.project_id, name, "sql")))
    context.details["database"] = connector.target()
    return connector


def prepare(script: str, connector: Sql, context: Context) -> list[Statement]:
    sessions.require_known(connector)
    for secret in context.values.secrets.values():  # a database's errors quote the statement
        doubled = secret.replace("\\", "\\\\")
        context.hide([spark_sql.escaped(secret), doubled.replace("'", "''"), doubled.replace("'", "\\'")])
        context.hide([secret.replace("'", "''")])
    if not (statements := sql_script.statements(script, connector.dialect, context.values)):
        raise ValueError("The script holds no statement")
    return statements


@contextlib.contextmanager
def connected(connector: Sql, context: Context, task: Stoppable[Any], read_only: bool = False) -> Iterator[Session]:
    try:
        with sessions.connect(connector, context.os_user, read_only=read_only) as session:
            task.watch(session.cancel)
            yield session
    except Unreachable as error:
        said = " ".join(Masker([connector.password]).text(str(error)).split())
        raise NotConnected(f"Could not connect to {connector.target()}: {said}") from None


def cause(error: Rejected) -> str:
    return str(error).partition("\n")[0][:1000]


def _from_file(job: SqlJob, context: Context) -> str:
    file = context.files().get((job.file or "").removeprefix("./"))
    if file is None:
        raise ValueError(f"The workflow has no file {job.file}. Apply it with its files.")
    script = file.content.decode("utf-8-sig").replace("\r\n", "\n")
    context.gather(job.model_copy(update={"sql": script}))
    return script


def _run(job: SqlJob, statements: Sequence[Statement], session: Session, context: Context) -> Done:
    keeper, outputs = Keeper(context), {}
    possible = sessions.kind_of(session.connector).transactions and not sql_script.has_own_transactions(statements)
    together = possible and job.transaction and len(statements) > 1
    if together:
        session.begin()
    for number, statement in enumerate(statements, 1):
        place = f"Statement {number} of {len(statements)}"
        text = context.log.masker.text(sql_script.shown(statement))
        say(context, f"{place}: {' '.join(text.split())[:SHOWN]}")
        began = time.monotonic()
        try:
            result = session.execute(statement)
            if result.columns:
                read_all = job.read_all or not sql_script.only_reads(statement)  # stopping it would undo its work
                kept = keeper.keep(number, result.columns, result.rows, job.max_rows, read_all=read_all)
                if kept.total is None:
                    session.abandon(result)
                outputs, said = kept.outputs(), kept.summary()
            elif result.changed is not None:
                outputs, said = {"rows": str(result.changed)}, f"Rows changed: {result.changed:,}"
            else:
                said = "Done"
        except Rejected as error:
            say(context, str(error))
            raise ValueError(f"{place}: {cause(error)}" if len(statements) > 1 else cause(error)) from None
        say(context, f"  {said} ({time.monotonic() - began:.3f} s)")
    if together:
        session.commit()
    return Done(outputs)
