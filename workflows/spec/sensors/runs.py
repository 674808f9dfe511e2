"""Sensors that wait for something inside Hyperdrive: the end of a run, or an event."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field

from workflows.spec.fields import Duration, Name, WorkflowPath
from workflows.spec.jobs.events import TopicPath
from workflows.spec.sensors.base import BaseSensor, Several


class RecurringSensor(BaseSensor):
    """Starts a run again as soon as the last one has ended."""

    kind: Literal["recurring"]
    runs_per_hour: int | None = Field(
        None, ge=1, le=3600, description="The most runs in any hour; by default the installation's setting, 8"
    )
    delay: Annotated[Duration, Field(le=timedelta(days=366))] = Field(
        timedelta(0), description="The rest between the end of a run and the next"
    )

    def describe(self) -> str:
        return "When the last run ends" + (f", at most {self.runs_per_hour} an hour" if self.runs_per_hour else "")


class WorkflowSensor(BaseSensor):
    """Starts a run when runs of other workflows end."""

    kind: Literal["workflow"]
    workflow: Several[WorkflowPath] = Field(description="One workflow's path, or several")
    status: Several[Literal["succeeded", "failed", "cancelled"]] = Field(
        ("succeeded",), description="How a run must end; one status or several"
    )
    require: Literal["any", "all"] = Field(
        "any", description="Fire for each such run, or once every listed workflow has had one since the last fire"
    )

    def sources(self, project: str) -> list[str]:
        return list(dict.fromkeys(path if "/" in path else f"{project}/{path}" for path in self.workflow))

    def describe(self) -> str:
        return f"When {(' and ' if self.require == 'all' else ' or ').join(self.workflow)} {' or '.join(self.status)}"


class EventSensor(BaseSensor):
    """Starts a run for each event that is sent on a topic."""

    kind: Literal["event"]
    topic: TopicPath
    event: Name = Field(description="The event's name within the topic")

    def describe(self) -> str:
        return f"On the event {self.event} of {self.topic}"
