from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from workflows.spec.fields import Duration, Name, Text
from workflows.spec.sensors.base import BaseSensor


class FileSensor(BaseSensor):
    """Starts a run when a file arrives."""

    kind: Literal["file"]
    path: Annotated[Text, Field(min_length=1, max_length=1000)] = Field(
        description="A file, a folder or a pattern such as /landing/*/_SUCCESS or s3://bucket/in/*.csv"
    )
    connection: Name | None = Field(None, description="An S3 connection of the project; without one, the path is local")
    start: Literal["latest", "earliest"] = Field("latest", description="`earliest` also takes files that are there")
    poll: Annotated[Duration, Field(ge=timedelta(milliseconds=100), le=timedelta(days=1))] = Field(
        timedelta(seconds=5), description="How often it looks"
    )
    settle: Annotated[Duration, Field(le=timedelta(days=1))] = Field(
        timedelta(seconds=2), description="How long a local file, other than a _SUCCESS marker, must stay unchanged"
    )

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not self.connection and not self.path.startswith("/"):
            raise ValueError("`path` is a local path that starts with /, or an S3 path with a `connection`")
        return self

    def describe(self) -> str:
        return f"A new file at {self.path}" + (f" on {self.connection}" if self.connection else "")
