"""One module for each job kind, named after it, with a function `step(job, context) -> Outcome`.

A step that raises ValueError or Refused fails its attempt with that message.
"""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import Any, Protocol, TypeVar

from runs.logs import Log
from runs.outcomes import Outcome
from workflows.spec import extensions
from workflows.spec.attachments import File
from workflows.spec.jobs import Job
from workflows.spec.names import Values

T = TypeVar("T")


class Context(Protocol):
    job_id: int
    project_id: int
    name: str
    attempt: int
    marker: str  # unique to this step, and in the environment of every process that it starts
    values: Values
    state: dict[str, Any] | None  # from the last `Wait` or `keep`; None in an attempt's first step
    details: dict[str, Any]  # stored with each outcome and `keep`, for the run's page
    log: Log
    os_user: str
    work_folder: str
    deadline: float  # by `time.monotonic`

    @property
    def followed(self) -> bool:
        """Whether another job waits for this one, while no other is queued."""

    def ending(self) -> str | None:
        """Why the attempt must end, if it was cancelled or has timed out."""

    def interruption(self) -> str | None:
        """Why the step must return now: its `ending`, or because this worker is giving the job up."""

    def keep(self, state: dict[str, Any]) -> None:
        """Commit `state` before starting work outside this worker, such as an application on a cluster.

        From then on the attempt survives its worker, and goes on from that state on another. It keeps its pool slots
        while it waits. When it has an `ending`, its steps must stop that work, and return Failed once it is over.
        Raises ValueError if the work must not be started any more.
        """

    def patiently(self, action: Callable[[], T]) -> T:
        """Use Hyperdrive's database. After an outage the action is repeated, so it must be safe to."""

    def files(self) -> dict[str, File]:
        """The workflow's project files, by path. Each call fetches them, unless there are none."""

    def gather(self, job: Job) -> None:
        """Fetch `values` anew for this form of the job, which names what was not known on saving."""

    def hide(self, values: Iterable[str]) -> None:
        """Mask these too in the log, outputs, details and reasons."""

    def guard(self, pid: int | None) -> None:
        """Tell the guardian the job's first process: 0 while it is being started, None once all are gone."""


def say(context: Context, line: str) -> None:
    context.log.write(f"{line}\n".encode(errors="replace"))


@cache
def find(kind: str) -> Callable[[Any, Context], Outcome]:
    if packaged := extensions.functions.get((extensions.JOBS, kind)):
        return packaged
    step: Callable[[Any, Context], Outcome] = import_module(f"{__name__}.{kind}").step
    return step
