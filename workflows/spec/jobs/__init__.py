"""The kinds of job. A new kind is one class, added to `Kinds`, and one executor."""

from typing import TYPE_CHECKING, Annotated, Any, get_args

from pydantic import BeforeValidator, Field

from workflows.spec import extensions
from workflows.spec.fields import is_null
from workflows.spec.jobs import subflow
from workflows.spec.jobs.azkaban import AzkabanJob
from workflows.spec.jobs.base import Job, Priority
from workflows.spec.jobs.basic import NoopJob, ShellJob, WaitJob
from workflows.spec.jobs.data import DataCheckJob, PythonJob, SqlJob
from workflows.spec.jobs.events import ReceiveEventJob, SendEventJob
from workflows.spec.jobs.nifi import NifiJob
from workflows.spec.jobs.people import ApprovalJob, EmailJob
from workflows.spec.jobs.spark import IngestJob, SparkJob
from workflows.spec.jobs.subflow import SubflowJob
from workflows.spec.jobs.web import HttpJob
from workflows.spec.lazily import Lazily

__all__ = ["KINDS", "AnyJob", "IngestJob", "Job", "NoopJob", "Priority", "ShellJob", "SparkJob", "WaitJob"]


def _default_kind(data: Any) -> Any:
    return data | {"kind": "shell"} if isinstance(data, dict) and is_null(data.get("kind")) else data


Kinds = (
    ShellJob
    | NoopJob
    | WaitJob
    | PythonJob
    | SqlJob
    | HttpJob
    | DataCheckJob
    | SparkJob
    | IngestJob
    | SubflowJob
    | AzkabanJob
    | SendEventJob
    | ReceiveEventJob
    | ApprovalJob
    | EmailJob
    | NifiJob
)
if not TYPE_CHECKING:
    Kinds = extensions.widened(Kinds, extensions.JOBS, Job)
_Whole = Annotated[Kinds, Field(discriminator="kind")]
AnyJob = Annotated[_Whole, Lazily(_Whole), BeforeValidator(_default_kind)]
# Not lazily here, since only pydantic itself can end the recursion of a JSON Schema.
vars(subflow)["AnyJob"] = Annotated[_Whole, BeforeValidator(_default_kind)]
KINDS: dict[str, type[Job]] = {kind.model_fields["kind"].default: kind for kind in get_args(Kinds)}
